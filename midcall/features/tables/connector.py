"""The `[tables.NAME]`, as a source for declared tools."""

from collections.abc import Iterator

from midcall.declared.mistakes import mistake, suggest
from midcall.declared.source import Exchange, Outline, ToolSource
from midcall.features.tables.place import FilePlace, Place
from midcall.features.tables.read import TableRead
from midcall.features.tables.settings import TABLES
from midcall.features.tables.url import UrlPlace
from midcall.features.tables.version import Version
from midcall.features.tables.write import TableWrite
from midcall.record.times import counted
from midcall.settings.declared import DeclaredRequest
from midcall.systems.connector import Connector, Finding, Wiring
from midcall.tables import TableError, name_rows
from midcall.toolbox.call import Provided
from midcall.toolbox.errors import Unavailable
from midcall.toolbox.lookup import MAX_AGE_S, Lookup
from midcall.toolbox.run import running
from midcall.toolbox.system import RequestFailed

# For each table. Google allows an account 60 reads of its sheets in a minute.
RENEWALS_A_MINUTE = 6

_HTTP_ONLY = {*DeclaredRequest.model_fields, "check", "refused_statuses", "owner", "public"}


class Tables(Connector, ToolSource, Provided):
    """Gives each declared tool that names a `table` its read or write, on that table's `Place`."""

    def __init__(self, wiring: Wiring) -> None:
        self._language = wiring.settings.language
        self._places = {place.name: place for place in wiring.find_all(Place)}
        self.provides = own = [
            (FilePlace if settings.file else UrlPlace)(name, wiring)
            for name, settings in TABLES.of(wiring.settings).items()
            if name not in self._places
        ]
        self._places |= {place.name: place for place in own}
        self.systems = [place.system for place in own if isinstance(place, UrlPlace)]
        # So that they are fetched between a call's questions, with or without a reported start.
        self._fetches = {
            name: Lookup(
                place.renew,
                f"table-{name}",
                name,
                min(place.refresh_s, MAX_AGE_S),
                RENEWALS_A_MINUTE,
            )
            for name, place in self._places.items()
            if not isinstance(place, FilePlace)
        }
        self._reads: dict[str, list[TableRead]] = {}
        self._writes: dict[str, list[TableWrite]] = {}
        self._examined: dict[str, Version] = {}

    def exchange(self, tool: Outline) -> Exchange | None:
        if (name := tool.given.table) is None:
            return None
        if name not in self._places:
            raise mistake(
                f"{tool.key}.table", f"there is no [tables.{name}]. {suggest(name, self._places)}"
            )
        if misplaced := tool.given.model_fields_set & _HTTP_ONLY:
            raise mistake(f"{tool.key}.{min(misplaced)}", "a tool on a table has no use for it")
        if tool.changes:
            self._writes.setdefault(name, []).append(write := TableWrite(tool, self._places[name]))
            return Exchange(write.run, write.names, write.check)
        read = TableRead(tool, self._places[name], self._language)
        self._reads.setdefault(name, []).append(read)
        return Exchange(read.run, read.names, lookup=self._fetches.get(name))

    def warm(self) -> None:
        """Read what has changed during the greeting."""
        run = running()
        run.outside.together(run, [self._places[name].warm for name in self._reads])

    def probe(self) -> str | None:
        """Every table is looked at, so that one run of the doctor shows all that is wrong."""
        found, problems = [], []
        for name in self._reads | self._writes:
            try:
                found.append(f"{name} {' and '.join(self._examine(name))}")
            except (Unavailable, RequestFailed) as error:
                problems.append(str(error))
        if problems:
            raise TableError(". ".join(problems))
        return "; ".join(found) or None

    def findings(self) -> Iterator[Finding]:
        for name, version in self._examined.items():
            flawed: dict[str, list[int]] = {}
            for row in version.table.rows():
                for flaw in {
                    f for each in self._reads[name] for f in each.reader.flaws(version, row)
                }:
                    flawed.setdefault(flaw, []).append(row.number)
            for flaw, rows in flawed.items():
                text = f"{version.table.name}, {name_rows(rows)}: {flaw}."
                yield Finding("warning", "tables", text)

    def _examine(self, name: str) -> Iterator[str]:
        if name in self._reads:
            version = self._examined[name] = self._places[name].examine()
            yield f"gave {counted(version.table.size, 'row')}"
        if name in self._writes:
            for write in self._writes[name]:
                write.examine()
            yield "has the columns for new rows"


def connect(wiring: Wiring) -> Connector:
    return Tables(wiring)
