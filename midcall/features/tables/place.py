"""Where the rows of one `[tables.NAME]` are. A connector `provides` places of its own kind."""

from collections.abc import Collection, Mapping
from typing import Protocol

from midcall.features.tables.settings import TABLES
from midcall.features.tables.version import SearchKey, Version, Wanted
from midcall.systems.connector import Wiring
from midcall.tables import Current, Fetched, File, Source, Table
from midcall.tables.fetched import Fetch
from midcall.toolbox.call import Provided
from midcall.toolbox.lookup import early_s
from midcall.toolbox.system import RequestFailed


class RowRefused(RequestFailed):
    """The row breaks one of the table's own rules, and was not added."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause, rejected=True)


class Inserter(Protocol):
    """Adds rows. `key_column` holds each row's write key, by which it is found again."""

    def add(self, cells: Mapping[str, object], key_column: str) -> None:
        """Add one row in one attempt. Raises RowRefused, or what an outside request does."""

    def holds(self, key_column: str, key: str) -> bool:
        """Asked of the table itself, never of a copy."""

    def examine(self, columns: Collection[str], key_column: str) -> None:
        """Raise Unavailable, with the fix, unless such a row could be added. Changes nothing."""


class Place(Provided):
    """Where one table's rows are. A subclass gives `source`, and may set `inserter`.

    Reads are answered from a copy of the whole table, unless it overrides `version`.
    """

    inserter: Inserter | None = None

    def __init__(self, name: str, wiring: Wiring) -> None:
        self.name = name
        self.settings = TABLES.of(wiring.settings)[name]
        self.refresh_s = self.settings.refresh.total_seconds()
        self.wanted = Wanted()
        self.added: dict[str, None] = {}
        """The columns that tools write to."""
        self._wiring = wiring
        self._fetched: list[Fetched] = []
        self._copy = Current(self.source(), self.wanted.columns, self._version, wiring.clock)

    def source(self) -> Source:
        """The whole table, for one more reader."""
        raise NotImplementedError

    def version(self, key: SearchKey, value: str, most: int) -> Version:
        """One that has the rows which `Version.find` should give for these."""
        return self._copy.get()

    def warm(self) -> None:
        self._copy.get()

    def renew(self) -> None:
        """As `warm`, but a copy that would be too old for the next question is fetched now."""
        for source in self._fetched:
            source.expire(early_s(self.refresh_s))
        self.warm()

    def examine(self) -> Version:
        """For the doctor: all of the table that is worth a look. Raises TableError."""
        return self._copy.get()

    def changed(self) -> None:
        """This process has added a row, which its next read should find."""
        for source in self._fetched:
            source.expire()

    def _fetching(self, fetch: Fetch) -> Fetched:
        self._fetched.append(source := Fetched(fetch, self.refresh_s, self._wiring.clock))
        return source

    def _version(self, table: Table, wanted: Wanted | None = None) -> Version:
        return Version(table, wanted or self.wanted, self._wiring.settings, self.settings.decimal)


class FilePlace(Place):
    """A CSV file or workbook on disk, read again when it changes."""

    def source(self) -> Source:
        assert self.settings.file
        return File(self._wiring.settings.path(self.settings.file), self.settings.tab)
