"""Tables through Retell's route, small and large: python -m bench.tables [DATABASE_URL ...]

It makes and drops the tables bench_parts and bench_leads in each database that it is given.
Times are medians on the wall clock.
"""

import csv
import json
import os
import random
import sys
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, time
from uuid import uuid4

import openpyxl
import sqlalchemy as sql
from tabulate import tabulate

from midcall import platforms
from midcall.connectors.sheets.stand_in import GoogleSheets
from midcall.sandbox import AnySystem, Response
from midcall.testing import Bench
from midcall.toolbox.call import Invocation, Line
from tools import box

HEADER = ["number", "part", "price", "due", "shelf"]
SHEET = "s" * 30
TOOLS = """
[facts]
parking = "Park behind the church. It costs €2.50."
[tools.by_number]
description = "Find a part."
table = "bench_parts"
match = { number = "{number}" }
arguments.number = "reference"
fields.price = { pick = "price", type = "money", currency = "EUR" }
fields.due = { pick = "due", type = "day" }
say = "It costs {price}, and is due {due:on}."
[tools.by_name]
description = "Find a part."
table = "bench_parts"
match = { part = "{part}" }
arguments.part = "text"
fields.price = { pick = "price", type = "money", currency = "EUR" }
say = "{part} costs {price}."
"""
ADD = """
[tools.add]
description = "Note a lead."
kind = "confirmed"
table = "bench_leads"
row = { wish = "{wish}" }
arguments.wish = "text"
"""


def parts(count):
    """Names of one of 40 things, one of 5,000 made-up brands, and one of 500 sizes."""
    chance = random.Random(1)

    def word():
        return "".join(chance.choice("bdfgklmnprstv") + chance.choice("aiou") for _ in range(4))

    things, brands = [word() for _ in range(40)], [word() for _ in range(5000)]
    for number in range(count):
        name = f"{things[number % 40]} {brands[number // 20]} {number % 500}"
        yield [f"P{number:06}", name, number % 900 + 0.95, "2027-03-04", f"A{number % 70}"]


# Each place gives its settings, and a function that replaces its rows.


@contextmanager
def csv_file(folder):
    def fill(rows):
        with file.open("w", newline="") as out:
            csv.writer(out).writerows([HEADER, *rows])
        os.utime(file, (0, 0))

    file = folder / "parts.csv"
    yield f"file = '{file}'", fill


@contextmanager
def workbook(folder):
    def fill(rows):
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        for row in [HEADER, *rows]:
            sheet.append(row)
        book.save(file)
        os.utime(file, (0, 0))

    file = folder / "parts.xlsx"
    yield f"file = '{file}'", fill


@contextmanager
def address(folder):
    answer = lambda _: Response(200, (folder / "parts.csv").read_bytes())  # noqa: E731
    with csv_file(folder) as (_, fill), AnySystem(answer) as server:
        yield f"url = '{server.url}'", fill


@contextmanager
def sheet(folder):
    def fill(rows):
        google.share(SHEET, [HEADER, *rows])
        google.share(SHEET, [["wish"]], "leads")

    with GoogleSheets() as google:
        (key := folder / "key.json").write_text(json.dumps(google.key_file()))
        settings = (
            f"sheet = '{SHEET}'\n[tables.bench_leads]\nsheet = '{SHEET}'\ntab = 'leads'\n"
            f"[sheets]\nurl = '{google.url}'\nkey_file = '{key}'\n{ADD}"
        )
        yield settings, fill


@contextmanager
def database(url, folder):
    def fill(rows):
        with engine.begin() as connection:
            values = [dict(zip(HEADER, map(str, row), strict=True)) for row in rows]
            connection.execute(table.delete())
            connection.execute(table.insert(), values)

    url, tables, text = url or f"sqlite:///{folder}/parts.db", sql.MetaData(), sql.String(60)
    columns = [sql.Column(name, text, index=name in HEADER[:2]) for name in HEADER]
    table = sql.Table("bench_parts", tables, *columns)
    sql.Table("bench_leads", tables, sql.Column("wish", text), sql.Column("write_key", text))
    engine = sql.create_engine(url)
    tables.create_all(engine, checkfirst=False)
    try:
        yield f"sql = '{url}'\n[tables.bench_leads]\nsql = '{url}'\n{ADD}", fill
    finally:
        tables.drop_all(engine)


def measure(settings, rows):
    retell = platforms.load("retell")
    secret = retell.new_secret()
    toml = f"[tables.bench_parts]\npublic = true\nrefresh = '1h'\n{settings}\n{TOOLS}"
    with Bench(box, toml, {retell.secret_variable: secret.ours}) as bench:
        client = bench.app.test_client()

        def ms(tool, **arguments):
            invocation = Invocation(Line("retell", uuid4().hex), tool, arguments)
            path, headers, body = retell.compose(invocation, secret.theirs, time())
            started = perf_counter()
            response = client.post(path, headers=headers, data=body)
            assert response.headers["Midcall-Status"] == "ok", response.text
            return (perf_counter() - started) * 1000

        started = perf_counter()
        bench.deployment.run_task(bench.deployment.wiring.connectors["tables"].warm)
        reading_s = perf_counter() - started
        # In another order than the table's, and without the size: never the exact name.
        spoken = [" ".join(row[1].split()[1::-1]) for row in rows]
        return [
            reading_s,
            median(ms("by_number", number=row[0]) for row in rows),
            median(ms("by_name", part=name) for name in spoken),
            median(ms("add", wish=name) for name in spoken) if ADD in settings else None,
            median(ms("business_info", topic="parking") for _ in rows),
        ]


def places(urls):
    files = {"CSV": csv_file, "Workbook": workbook, "Address": address, "Sheet": sheet}
    return files | {url.split(":")[0] or "sqlite": partial(database, url) for url in ["", *urls]}


if __name__ == "__main__":
    results = []
    for size in (100, 100_000):
        rows = list(parts(size))
        for name, place in places(sys.argv[1:]).items():
            with TemporaryDirectory() as folder, place(Path(folder)) as (settings, fill):
                fill(rows)
                results.append([name, size, *measure(settings, rows[:: size // 50])])
    headers = ["Place", "Rows", "Reading, s", "By number, ms", "By name, ms", "Adding, ms"]
    print(tabulate(results, [*headers, "business_info, ms"], "github", floatfmt=".1f"))
