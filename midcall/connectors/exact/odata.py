"""Exact's dialect of OData: literals on the way out, rows on the way in."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Any, NamedTuple
from uuid import UUID

from midcall.toolbox.system import RequestFailed, Response

Row = dict[str, Any]

_DATE = re.compile(r"/Date\((-?\d+)")
_INTEGER = re.compile(r"0*([0-9]{1,10})")


class Page(NamedTuple):
    """One reply's rows, and the link to the next page if there is one."""

    rows: list[Row]
    next: str | None = None


def text(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"


def guid(value: str) -> str:
    return f"guid'{UUID(value)}'"


def moment(seconds: float) -> str:
    return f"datetime'{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%S}'"


def integer(digits: str) -> int | None:
    """None for what no 32-bit field can hold: asking for it would be a counted error."""
    found = _INTEGER.fullmatch(digits)
    return int(found[1]) if found and int(found[1]) < 2**31 else None


def contains(field: str, part: str) -> str:
    return f"substringof({text(part)},{field}) eq true"


def any_of(conditions: Iterable[str]) -> str:
    return f"({' or '.join(conditions)})"


def day(value: str | None) -> date | None:
    """A day is sent as its midnight in UTC, whatever the company's zone."""
    found = _DATE.match(value or "")
    return date(1970, 1, 1) + timedelta(milliseconds=int(found[1])) if found else None


def amount(value: float) -> Decimal:
    """Amounts are doubles, and can arrive as 90.74999999999999."""
    return round(Decimal(str(value)), 2)


def quantity(value: float | None) -> Decimal:
    return round(Decimal(str(value or 0)), 3)


def page(response: Response) -> Page:
    """Any of the three shapes. What is none of them must never pass for "no rows"."""
    match document(response):
        case {"d": {"results": list(rows)} as data}:
            return Page(rows, data.get("__next"))
        case {"d": list(rows)}:
            return Page(rows)
        case {"d": dict(row)} if row:
            return Page([row])
    raise RequestFailed("exact sent a page instead of data, as it does in maintenance", response)


def complaint(response: Response) -> str | None:
    """The message of an error that Exact itself wrote, as opposed to a gateway."""
    match document(response):
        case {"error": {"message": {"value": str(message)}}}:
            return message
    return None


def document(response: Response) -> Any:
    try:
        return response.json()
    except RequestFailed:
        return None


def bare(rows: Iterable[Row]) -> list[Row]:
    """Without the address and type that each comes with, which are half of its size."""
    return [{name: value for name, value in row.items() if name != "__metadata"} for row in rows]
