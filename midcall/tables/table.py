"""Rows under a header."""

import sqlite3
import threading
import weakref
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import count, islice
from typing import Any, NamedTuple, Protocol

import orjson

from midcall.speech import name_key
from midcall.tables.cells import Cell, plain
from midcall.toolbox.errors import Unavailable

HEADER_WITHIN = 30
"""How many rows of titles and notes may stand above the header."""
MOST_ROWS = 1_000_000

_BATCH = 500
_ROWS_NAMED = 5


class TableError(Unavailable):
    """A table cannot be used. The text names the cause and the fix, and is never said."""


class Row(NamedTuple):
    number: int
    """As a spreadsheet shows it."""
    cells: Sequence[Cell]


class Header:
    """Columns are named without regard to case, accents, spaces or punctuation."""

    def __init__(
        self, name: str, rows: Iterator[Sequence[Cell]], required: Collection[str]
    ) -> None:
        """Takes `rows` up to the first that has every required column, or raises TableError."""
        self._name = name
        seen: list[Sequence[Cell]] = []
        for cells in islice(rows, HEADER_WITHIN):
            seen.append(cells)
            if not missing_from(cells, required):
                self.row = Row(len(seen), cells)
                self._keys = list(map(column_key, cells))
                return
        if all(map(_is_empty, seen)):
            raise TableError(f"{name} is empty. It needs a header with {', '.join(required)}")
        # Only the row's number is given: without a header, it would hold someone's details.
        best = min(seen, key=lambda cells: (len(missing_from(cells, required)), -len(cells)))
        raise TableError(
            f"{name} has no column {' or '.join(map(repr, missing_from(best, required)))} "
            f"in row {seen.index(best) + 1}. Rename the column, or give its name in the settings"
        )

    def place(self, column: str) -> int | None:
        """Counted from 0. Raises TableError if two columns have that name."""
        key = column_key(column)
        if self._keys.count(key) > 1:
            raise TableError(f"{self._name} has two columns named {column!r}. Rename one")
        return self._keys.index(key) if key in self._keys else None

    def reader(self, column: str) -> Callable[[Row], Cell]:
        """Gives a row's cell, trimmed. All are empty if there is no such column."""
        at = self.place(column)
        return lambda row: plain(row.cells[at]) if at is not None and at < len(row.cells) else ""


class Table:
    """One version of a table. Safe to share between threads.

    Its rows are in a nameless SQLite file, so that a large table takes no more memory than a small
    one.
    """

    def __init__(
        self, name: str, grid: Iterable[Sequence[Cell]], required: Collection[str]
    ) -> None:
        """Raises TableError unless a row near the top has every required column."""
        self.name = name
        self.header = Header(name, rest := iter(grid), required)
        self.width = len(self.header.row.cells)
        """Of the widest row."""
        self.too_wide: int | None = None
        """The number of the first row that has something beyond the header's last cell."""
        self.last = self.header.row
        self._digest = sha256(orjson.dumps(self.header.row.cells))
        self._lock = threading.Lock()
        self._indexes = count()
        self._db = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._db.close)
        # The operating system's cache serves as well, and is not the process's own memory.
        self._db.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -256")
        self._db.execute("CREATE TABLE rows (number INTEGER PRIMARY KEY, cells TEXT)")
        self.size = self._db.executemany(
            "INSERT INTO rows VALUES (?, ?)", self._kept(rest)
        ).rowcount

    @property
    def digest(self) -> bytes:
        """Equal for versions that hold the same."""
        return self._digest.digest()

    def rows(self) -> Iterator[Row]:
        after = 0
        while batch := self._select("WHERE number > ? ORDER BY number LIMIT ?", after, _BATCH):
            yield from batch
            after = batch[-1].number

    def row(self, number: int) -> Row:
        return self._select("WHERE number = ?", number)[0]

    def column(self, column: str) -> Iterator[tuple[int, Cell]]:
        """Each row's number and its cell, except where that is empty."""
        if (at := self.header.place(column)) is None:
            return
        query = (
            f"SELECT number, coalesce(json_extract(cells, '$[{at}]'), '') FROM rows "
            f"WHERE number > ? ORDER BY number LIMIT {_BATCH}"
        )
        after = 0
        while batch := self._fetch(query, after):
            yield from ((number, cell) for number, each in batch if (cell := plain(each)) != "")
            after = batch[-1][0]

    def index(self, keys: Iterable[tuple[str, int]]) -> Callable[[str, int], list[Row]]:
        """From keys and row numbers, a function that gives at most so many rows for a key."""
        name = f"keys_{next(self._indexes)}"
        self._db.execute(f"CREATE TABLE {name} (key TEXT, number INTEGER)")
        self._db.executemany(f"INSERT INTO {name} VALUES (?, ?)", keys)
        self._db.execute(f"CREATE INDEX {name}_by_key ON {name} (key, number)")
        where = f"JOIN {name} USING (number) WHERE key = ? ORDER BY {name}.number LIMIT ?"
        return lambda key, most: self._select(where, key, most)

    def _kept(self, rest: Iterable[Sequence[Cell]]) -> Iterator[tuple[int, str]]:
        first, header = self.header.row
        for number, cells in enumerate(rest, first + 1):
            if number > MOST_ROWS:
                raise TableError(f"{self.name} has over {MOST_ROWS:,} rows. Leave out the old ones")
            if cells == header or _is_empty(cells):
                continue
            if len(cells) > len(header) and not _is_empty(cells[len(header) :]):
                self.width, self.too_wide = max(self.width, len(cells)), self.too_wide or number
            self.last = Row(number, cells)
            self._digest.update(stored := orjson.dumps(cells))
            yield number, stored.decode()

    def _select(self, clause: str, *values: Any) -> list[Row]:
        found = self._fetch(f"SELECT number, cells FROM rows {clause}", *values)
        return [Row(number, orjson.loads(cells)) for number, cells in found]

    def _fetch(self, query: str, *values: Any) -> list[Any]:
        with self._lock:
            return self._db.execute(query, values).fetchall()


class Source(Protocol):
    """Where a table comes from. `version` and `read` raise TableError."""

    def version(self) -> Hashable:
        """A value that changes when the table may have. It is asked for at every lookup."""

    def changed_s(self) -> float:
        """How long ago the table last changed; infinite if that is not known."""

    def read(self, required: Collection[str]) -> Table | None:
        """The table, or None if it may still be being written."""


def column_key(name: Cell) -> str:
    """A column named "#" or "%" has nothing but its sign."""
    return name_key(str(name)) or str(name).strip()


def missing_from(header: Sequence[Cell], required: Collection[str]) -> list[str]:
    keys = set(map(column_key, header))
    return [column for column in required if column_key(column) not in keys]


def name_rows(numbers: Sequence[int]) -> str:
    """For the doctor: "rows 2, 3, 5, 7, 11 and 40 more"."""
    more = f" and {len(numbers) - _ROWS_NAMED} more" * (len(numbers) > _ROWS_NAMED)
    return f"row{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:_ROWS_NAMED]))}{more}"


def _is_empty(cells: Sequence[Cell]) -> bool:
    return not any(str(cell).strip() for cell in cells)
