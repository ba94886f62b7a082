"""Each kind of place, filled as its owner would fill it, and the tools that the tests declare."""

import csv
import io
import os
import time
from datetime import date

import openpyxl

from midcall.operations.doctor import examine_deployment
from midcall.sandbox import Response

REPAIRS = [
    ["Number", "Plate", "Customer", "Status", "Ready on", "Price"],
    [412, "AB-123-C", 1001, "waiting", date(2027, 3, 4), 1250.5],
    [413, "XY-987-Z", 1002, "Done", date(2027, 2, 26), 80],
]
REPAIR = """
[tools.repair]
description = "Say how a repair is going."
table = "it"
match = { Number = "{number}" }
arguments.number = "digits"
fields.state = { pick = "status", words = { waiting = "waiting for parts" } }
fields.ready = { pick = "Ready on", type = "day" }
fields.price = { pick = "Price", type = "money", currency = "EUR" }
say = "It is {state} until {ready}, and costs {price}."
not_found = "There is no repair {number}."
cases = [{ when = "Status == 'done'", say = "It is ready." }]
"""
WAITING = (
    "It is waiting for parts until this Thursday, the fourth of March, "
    "and costs one thousand two hundred and fifty euros and fifty cents."
)
PARTS = [["Part", "Price"], ["Brake pads, front", 45], ["Brake pads, rear", 38], ["Wiper", 9]]
PRICE = """
[tools.price]
description = "Say what a part costs."
table = "it"
match = { Part = "{part}" }
arguments.part = "text"
fields.price = { pick = "Price", type = "money", currency = "EUR" }
say = "{part}: {price}."
"""


def doctor(bench):
    findings = examine_deployment(bench.deployment)
    return " ".join(f"{f.level}: {f.text}" for f in findings if f.subject == "tables")


def as_csv(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue().encode()


class CsvFile:
    def __init__(self, path):
        self.path, self.settings = path, f"file = '{path}'"

    def fill(self, rows):
        self.save(as_csv(rows))

    def save(self, content, age_s=10):
        self.path.write_bytes(content if isinstance(content, bytes) else content.encode())
        os.utime(self.path, (time.time() - age_s,) * 2)


class Workbook(CsvFile):
    def fill(self, rows, **other_tabs):
        book = openpyxl.Workbook()
        for name, tab in {**other_tabs, "Rows": rows}.items():
            sheet = book.create_sheet(name)
            for row in tab:
                sheet.append(row)
        book.save(data := io.BytesIO())
        self.save(data.getvalue())


class Address:
    def __init__(self, server):
        self.server, self.settings = server, f"url = '{server.url}/it.csv?key=secret'"

    def fill(self, rows):
        self.content = as_csv(rows)

    def answer(self, request):
        return Response(200, self.content)


class Sheet:
    ID = "1AbCdEfGhIjKlMnOpQrStUvWxYz"

    def __init__(self, google, key_file):
        self.google = google
        self.settings = (
            f"sheet = 'https://docs.google.com/spreadsheets/d/{self.ID}/edit?gid=0#gid=0'\n"
            f"[sheets]\nkey_file = '{key_file}'\nurl = '{google.url}'"
        )

    def fill(self, rows, tab=None):
        self.grid = list(map(list, rows))
        self.google.share(self.ID, self.grid, tab)

    def rows(self):
        return self.grid[1:]


class Database:
    def __init__(self, url, connection, mark):
        self.url, self.settings = url, f"sql = '{url}'"
        self.execute, self._mark = connection.execute, mark

    def fill(self, rows):
        header, *rows = rows
        types = {int: "INTEGER", float: "NUMERIC(9, 2)", date: "DATE", str: "TEXT"}
        kinds = [types[type(cell)] for cell in (rows or [header])[0]]
        columns = ", ".join(f'"{name}" {kind}' for name, kind in zip(header, kinds, strict=True))
        self.execute("DROP TABLE IF EXISTS it")
        self.execute(f"CREATE TABLE it ({columns})")
        for row in rows:
            marks = ", ".join([self._mark] * len(row))
            self.execute(f"INSERT INTO it VALUES ({marks})", list(map(str, row)))

    def rows(self):
        return list(map(list, self.execute("SELECT * FROM it").fetchall()))
