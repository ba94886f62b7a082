"""One version of a table, ready for the reads that tools make of it."""

import re
from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from typing import Literal, NamedTuple

from midcall.matching import NameIndex
from midcall.settings import Settings
from midcall.speech import caller_id
from midcall.tables import (
    Cell,
    DateColumn,
    NumberColumn,
    Row,
    Table,
    code_key,
    phone_ending,
    phones_in,
)

How = Literal["code", "name", "phone", "email", "day"]

_TELLING_SIGN = re.compile(r"[+#]|(?<=\d)[-.,/ ]+(?=\d)")


class SearchKey(NamedTuple):
    """A column, and how a caller's value is compared with it."""

    column: str
    how: How


@dataclass
class Wanted:
    """What the declared tools need of one table. It is complete once they have all started."""

    columns: dict[str, None] = field(default_factory=dict)
    keys: set[SearchKey] = field(default_factory=set)
    """Those that rows are found by."""
    dated: set[str] = field(default_factory=set)
    untyped: set[str] = field(default_factory=set)
    """Those that are said as they stand."""
    counting_days: set[str] = field(default_factory=set)
    """Those of them whose numbers have turned out to be dates. Their text stays text."""


class Version:
    """A table's rows as they were read once, with an index for each of the `wanted` keys."""

    def __init__(self, table: Table, wanted: Wanted, settings: Settings, point: str | None) -> None:
        """Raises TableError if a wanted column is there twice, or its dates cannot be read."""
        self.table = table
        self._country = settings.country
        self._readers = {column: table.header.reader(column) for column in wanted.columns}
        self.dates = {
            column: DateColumn(
                f"{table.name}, column {column!r}", table.column(column), self._country
            )
            for column in wanted.dated
        }
        self.counting_days = wanted.dated | wanted.counting_days
        self.numbers = {
            column: NumberColumn(partial(table.column, column), point) for column in wanted.columns
        }
        self._indexes = {key: table.index(self._entries(key)) for key in wanted.keys}
        self._names = {
            key: _named(table.column(key.column), settings.language)
            for key in wanted.keys
            if key.how == "name"
        }

    def cell(self, row: Row, column: str) -> Cell:
        return self._readers[column](row)

    def find(self, key: SearchKey, value: str, most: int) -> list[Row]:
        """At most so many rows that may have the value. For a name, those that fit it best."""
        rows = self._indexes[key](_key_of(key.how, value), most)
        if rows or key.how != "name":
            return rows
        index, numbers = self._names[key]
        return [self.table.row(numbers[at]) for at in index.find(value, most).positions]

    def has(self, row: Row, key: SearchKey, value: str) -> bool:
        """Whether the row's cell is this value, however it was typed."""
        cell = self.cell(row, key.column)
        if key.how == "phone":
            return value in (caller_id(each, self._country) for each in phones_in(cell))
        return _key_of(key.how, value) in self._keys(key, cell)

    def _entries(self, key: SearchKey) -> Iterator[tuple[str, int]]:
        cells = self.table.column(key.column)
        return ((each, number) for number, cell in cells for each in self._keys(key, cell))

    def _keys(self, key: SearchKey, cell: Cell) -> Iterable[str]:
        if key.how == "phone":
            return set(map(phone_ending, phones_in(cell)))
        if key.how == "day":
            with suppress(ValueError):
                if isinstance(when := self.dates[key.column].when(cell), date):
                    return [f"{when:%Y-%m-%d}"]
            return ()
        return filter(None, [_key_of(key.how, str(cell))])


def whole_name_key(name: str) -> str:
    """Equal for spellings of one name, but not for "1.5 mm" and "15 mm", or "Pro" and "Pro+"."""
    return code_key(_TELLING_SIGN.sub(lambda sign: "plus" if sign[0] == "+" else "sign", name))


def _key_of(how: How, value: str) -> str:
    return _KEYS.get(how, str.casefold)(value)


def _named(cells: Iterable[tuple[int, Cell]], language: str) -> tuple[NameIndex, "array[int]"]:
    """An index of the names, and the row number at each of its positions."""
    numbers = array("I")

    def names() -> Iterator[str]:
        for number, cell in cells:
            numbers.append(number)
            yield str(cell)

    return NameIndex(names(), language), numbers


_KEYS: dict[How, Callable[[str], str]] = {
    "code": code_key,
    "name": whole_name_key,
    "phone": phone_ending,
}
