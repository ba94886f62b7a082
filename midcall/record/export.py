"""The log as a file, a row at a time."""

import csv
import json
import re
from collections.abc import Iterable
from typing import IO

from midcall.record.views import View
from midcall.store.records import Logged

# Where a spreadsheet would start a formula. In many countries it also splits cells at ";".
_FORMULA = re.compile(r'(^|;)(?=[\s"]*[-=+@－＝＋＠])')
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]+")


def write_json_lines(rows: Iterable[View], file: IO[str]) -> None:
    file.writelines(f"{json.dumps(row)}\n" for row in rows)


def write_csv(rows: Iterable[View], file: IO[str]) -> None:
    # Without the byte-order mark, Excel reads UTF-8 in the machine's own code page.
    file.write("\ufeff")
    writer = csv.writer(file)
    writer.writerow(Logged._fields)
    writer.writerows([_cell(row[column]) for column in Logged._fields] for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, dict | list):
        value = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str):
        return value
    return _FORMULA.sub(r"\1'", _CONTROLS.sub(" ", value))
