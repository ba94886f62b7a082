"""Printing records. What callers and systems wrote stays text in a terminal."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence

import click
from pydantic_core import to_jsonable_python
from tabulate import tabulate

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(value: object) -> str:
    """One line, with control characters shown instead of obeyed."""
    text = "" if value is None else str(value)
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def echo_json(value: object) -> None:
    click.echo(json.dumps(to_jsonable_python(value), indent=2))


def echo_table(rows: Iterable[Mapping[str, object]], columns: Sequence[str], empty: str) -> None:
    """`empty` is said, on stderr, when there are no rows."""
    cells = [[printable(row[column]) for column in columns] for row in rows]
    headers = [column.replace("_", " ").upper() for column in columns]
    click.echo(
        tabulate(cells, headers, "plain", disable_numparse=True) if cells else empty, err=not cells
    )
