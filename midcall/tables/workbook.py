"""The bytes of an Excel or OpenDocument workbook, as a table."""

import pickle
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

from midcall.tables.cells import Cell, as_cell
from midcall.tables.table import HEADER_WITHIN, Table, TableError, column_key, missing_from

# With -P, this folder's numbers.py does not hide Python's own.
_OPENER = [sys.executable, "-P", str(Path(__file__).with_name("workbook_cells.py"))]


def read_workbook(name: str, data: bytes, required: Collection[str], tab: str | None) -> Table:
    """Without `tab`, the one visible tab that has the required columns.

    Raises TableError, or OSError if no process can be started.
    """
    process = Popen(_OPENER, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
    try:
        return _Book(name, process, data).table(required, tab)
    finally:
        with suppress(BrokenPipeError), process:
            process.kill()


class _Book:
    """A workbook that is open in another process."""

    def __init__(self, name: str, process: "Popen[bytes]", data: bytes) -> None:
        assert process.stdin and process.stdout
        self._name = name
        self._requests, self._answers = process.stdin, process.stdout
        self._send(data)
        self._is_visible: dict[str, bool] = self._receive()

    def table(self, required: Collection[str], tab: str | None) -> Table:
        def lacks(tab: str) -> int:
            rows = self._rows(tab, HEADER_WITHIN)
            missing = (len(missing_from(row, required)) for row in rows)
            return min(missing, default=len(required) + 1)

        if not self._is_visible:
            raise TableError(f"{self._name} is damaged: it has no tab. Save it again")
        lacking = {each: lacks(each) for each in self._tabs(tab)}
        if len(fitting := [each for each in lacking if not lacking[each]]) > 1:
            both = " and ".join(fitting)
            raise TableError(f"{self._name} has those columns in {both}. Set `tab` to one")
        return Table(self._name, self._rows(min(lacking, key=lacking.__getitem__)), required)

    def _tabs(self, tab: str | None) -> list[str]:
        tabs = list(self._is_visible)
        if tab is None:
            return [each for each in tabs if self._is_visible[each]] or tabs
        if named := [each for each in tabs if column_key(each) == column_key(tab)]:
            return named
        raise TableError(f"{self._name} has no tab {tab!r}, only {', '.join(tabs)}")

    def _rows(self, tab: str, most: int | None = None) -> Iterator[list[Cell]]:
        self._send((tab, most))
        while batch := self._receive():
            yield from (list(map(as_cell, row)) for row in batch)

    def _send(self, request: object) -> None:
        with suppress(BrokenPipeError):  # The answer's absence says so.
            pickle.dump(request, self._requests)
            self._requests.flush()

    def _receive(self) -> Any:
        try:
            answer = pickle.load(self._answers)
        except (EOFError, pickle.UnpicklingError):
            fix = "Delete any cells far below or beside the table, or save it as CSV"
            raise TableError(f"{self._name} is damaged or too large to open. {fix}") from None
        if isinstance(answer, str):
            fix = "Save it again as an Excel workbook, without a password"
            raise TableError(f"{self._name} cannot be opened: {answer}. {fix}")
        return answer
