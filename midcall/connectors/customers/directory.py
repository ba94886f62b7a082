"""One version of the customers' table, indexed for lookups."""

import re
from collections.abc import Iterator
from datetime import date

from midcall.connectors.customers.settings import Columns
from midcall.matching import postcode_key
from midcall.speech import caller_id, name_key
from midcall.tables import (
    DateColumn,
    Row,
    Table,
    code_key,
    one_line,
    phone_ending,
    phones_in,
    whole,
)
from midcall.toolbox.call import Customer

SOURCE = "customers"

_MOST_ROWS = 1000
_ROUNDED = re.compile(r"[0-9][.,][0-9]+E\+?[0-9]+", re.IGNORECASE)
# What systems put where nobody knows the date.
_NO_DATES = (date(1900, 1, 1), date(1901, 1, 1))


class Directory:
    """Finds customers by phone or id.

    Rows without an id are left out, and so are different people who have the same id.
    """

    def __init__(self, table: Table, columns: Columns, country: str | None, *, dated: bool) -> None:
        """Dates of birth are read only if `dated`."""
        self.name = table.name
        self._table = table
        self._country = country
        self._readers = {
            field: list(map(table.header.reader, columns.of(field)))
            for field in Columns.model_fields
            if dated or field != "birth_date"
        }
        where = f"{table.name}, column {columns.birth_date!r}"
        self._born = DateColumn(where, table.column(columns.birth_date) if dated else (), country)
        self._by_id = table.index((code_key(cell), at) for at, cell in table.column(columns.id))
        self._by_phone = table.index(
            (phone_ending(written), row.number)
            for row in table.rows()
            for written in phones_in(self._text(row, "phone"))
        )

    def count(self) -> int:
        return sum(row == self._first(self._text(row, "id")) for row in self._table.rows())

    def by_phone(self, number: str, today: date) -> list[Customer]:
        holders = {
            first.number: self._customer(first, row, today)
            for row in self._by_phone(phone_ending(number), _MOST_ROWS)
            if number in self._numbers(row) and (first := self._first(self._text(row, "id")))
        }
        return list(holders.values())

    def by_number(self, number: str, today: date) -> Customer | None:
        row = self._first(number)
        return self._customer(row, row, today) if row else None

    def flaws(self, today: date) -> dict[str, list[int]]:
        """What keeps customers from being found or verified, each with its rows' numbers."""
        rows: dict[str, list[int]] = {}
        for row in self._table.rows():
            for flaw in self._flaws(row, today):
                rows.setdefault(flaw, []).append(row.number)
        return rows

    def _flaws(self, row: Row, today: date) -> Iterator[str]:
        number, phone, postcode = (self._text(row, each) for each in ("id", "phone", "postcode"))
        if not code_key(number):
            yield "no id, so the row is left out"
        elif not self._first(number):
            yield "an id that another person has too, so both are left out"
        elif _ROUNDED.search(f"{number} {phone}"):
            yield "a number that a spreadsheet has rounded; format its column as text and retype it"
        elif phone_ending(phone) and not any(self._numbers(row)):
            hint = "" if self._country else "; set `region`"
            yield f"a phone number that cannot be dialled{hint}"
        if postcode and not postcode_key(whole(postcode)):
            yield "a postcode that is none"
        if self._text(row, "birth_date") and not self._birth_date(row, today):
            yield "a date of birth that is no whole date in the past"

    def _first(self, number: str) -> Row | None:
        """The first row with this id, if all that have it are about one person."""
        rows = self._by_id(key, _MOST_ROWS) if (key := code_key(number)) else []
        return rows[0] if len(rows) == 1 or len(set(map(self._person, rows))) == 1 else None

    def _customer(self, first: Row, row: Row, today: date) -> Customer:
        postcode, born = whole(self._text(row, "postcode")) or None, self._birth_date(row, today)
        name = one_line(self._text(row, "name"))
        return Customer(whole(self._text(first, "id")), name, SOURCE, postcode, born)

    def _birth_date(self, row: Row, today: date) -> date | None:
        cell = self._text(row, "birth_date")
        born = self._born.past(cell, today) if cell else None
        return None if born in _NO_DATES else born

    def _numbers(self, row: Row) -> list[str | None]:
        return [caller_id(each, self._country) for each in phones_in(self._text(row, "phone"))]

    def _person(self, row: Row) -> tuple[str, str]:
        return name_key(self._text(row, "name")), self._text(row, "birth_date")

    def _text(self, row: Row, field: str) -> str:
        """The cells of a field's columns, a line each."""
        return "\n".join(str(read(row)) for read in self._readers.get(field, ())).strip()
