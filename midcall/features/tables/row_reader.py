"""A row as the reply that a declared tool's fields and cases pick from."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from midcall.declared.fields import Pick
from midcall.declared.source import Outline
from midcall.features.tables.version import Version, Wanted
from midcall.settings.declared import DeclaredField
from midcall.speech import name_key
from midcall.tables import Cell, Row, from_serial, one_line, whole

_DATED = ("day", "moment", "time")


class _CellReader(NamedTuple):
    column: str
    read: Callable[[Version, Cell], object]
    """Gives a cell that is not empty as JSON would have it, or raises ValueError with the cause."""


class RowReader:
    """Reads the cells that one tool uses, each as its field or condition needs it.

    `of` has a key for each column that a condition names, and one for each field. `declaration` is
    the tool's own, with its fields picking those keys.
    """

    def __init__(self, tool: Outline, wanted: Wanted) -> None:
        given = tool.given
        self._entries: dict[str, _CellReader] = {}
        fields = {name: self._field(name, field) for name, field in given.fields.items()}
        self.declaration = given.model_copy(update={"fields": fields})
        conditions = {f"cases.{n}.when": case.when for n, case in enumerate(given.cases)}
        conditions |= {key: getattr(given, key) for key in ("not_found_when", "refused_when")}
        self._tested = _compared([Pick(f"{tool.key}.{k}", c) for k, c in conditions.items() if c])
        for column, literals in self._tested.items():
            self._entries[column] = _CellReader(column, partial(_as_compared, column, literals))
        wanted.columns.update(dict.fromkeys(entry.column for entry in self._entries.values()))
        wanted.dated |= {field.pick for field in given.fields.values() if field.type in _DATED}
        wanted.untyped |= {
            field.pick
            for field in given.fields.values()
            if field.type == "text" and not field.words
        }

    def of(self, version: Version, row: Row) -> dict[str, object]:
        """A cell that is empty is null, and so is a field's that cannot be read."""
        record = dict.fromkeys(self._entries)
        for key, (column, read) in self._entries.items():
            with suppress(ValueError):
                if (cell := version.cell(row, column)) != "":
                    record[key] = read(version, cell)
        return record

    def flaws(self, version: Version, row: Row, *, deciding: bool = False) -> Iterator[str]:
        """What is wrong with its cells; with `deciding`, only with those that conditions test."""
        for key, (column, read) in self._entries.items():
            try:
                if (key in self._tested or not deciding) and (cell := version.cell(row, column)):
                    read(version, cell)
            except ValueError as flaw:
                yield f"column {column!r} {flaw}"

    def _field(self, name: str, field: DeclaredField) -> DeclaredField:
        entries = {"pick": _CellReader(field.pick, partial(_as_field, field))}
        if field.currency_pick:
            entries["currency_pick"] = _CellReader(field.currency_pick, lambda _, cell: str(cell))
        self._entries |= {f"{option} of {name}": entry for option, entry in entries.items()}
        return field.model_copy(update={each: json.dumps(f"{each} of {name}") for each in entries})


def _as_field(field: DeclaredField, version: Version, cell: Cell) -> object:
    if field.type in _DATED:
        return version.dates[field.pick].when(cell).isoformat()
    if field.type in ("number", "money"):
        return str(version.numbers[field.pick].number(cell, field.currency))
    if field.words:
        return _spelled_as(cell, list(field.words), strictly=True)
    if field.type == "text":
        if isinstance(cell, str):
            return one_line(cell)
        when = from_serial(cell) if field.pick in version.counting_days else None
        return when.isoformat() if when else cell
    return one_line(whole(cell))


def _as_compared(column: str, literals: list[object], version: Version, cell: Cell) -> object:
    """As what it is compared with: a number, a truth, or a text in that case and spacing."""
    if any(type(each) in (int, float) for each in literals):
        return float(version.numbers[column].number(cell))
    if any(isinstance(each, bool) for each in literals):
        return _spelled_as(cell, ["true", "1", "false", "0"], strictly=True) in ("true", "1")
    return _spelled_as(cell, [each for each in literals if isinstance(each, str)])


def _spelled_as(cell: Cell, texts: list[str], *, strictly: bool = False) -> str:
    """Staff type "Done" on one day and "done." on the next."""
    text = one_line(cell)
    if text in texts:
        return text
    alike = [each for each in texts if name_key(each) and name_key(each) == name_key(text)]
    if strictly and len(alike) != 1:
        raise ValueError(f"is none of {', '.join(texts)}")
    return alike[0] if len(alike) == 1 else text


def _compared(conditions: list[Pick]) -> dict[str, list[object]]:
    """The columns that conditions name, each with the values that it is compared with."""
    columns: dict[str, list[object]] = {}
    for condition in conditions:
        for node in condition.nodes("field"):
            columns.setdefault(node["value"], [])
        for comparison in condition.nodes("comparator"):
            literals = [node["value"] for node in condition.nodes("literal", comparison)]
            for side in comparison["children"]:
                if side["type"] == "field":  # Two columns are only ever ordered as numbers.
                    columns[side["value"]] += literals or [0] * (
                        comparison["value"] not in ("eq", "ne")
                    )
    return columns
