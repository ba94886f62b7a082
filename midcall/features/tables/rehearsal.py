"""Tables in a rehearsal, which never adds a row to a real one."""

from collections.abc import Collection, Mapping
from pathlib import Path

from midcall.declared.mistakes import mistake
from midcall.engine.deployment import Deployment
from midcall.features.tables.place import Place
from midcall.rehearsal.stand_ins import Furnish, Sandbox
from midcall.settings import Settings
from midcall.tables import Cell, File, TableError
from midcall.tables.table import missing_from


class DiscardingInserter:
    """Accepts rows in a real table's place, and keeps only their keys, for checks."""

    def __init__(self) -> None:
        self._keys: set[object] = set()

    def add(self, cells: Mapping[str, object], key_column: str) -> None:
        self._keys.add(cells[key_column])

    def holds(self, key_column: str, key: str) -> bool:
        return key in self._keys

    def examine(self, columns: Collection[str], key_column: str) -> None:
        pass


def stand_in(sandbox: Sandbox) -> Furnish | None:
    """In the sandbox, a connector stands in for its own kind of place."""
    if not sandbox.everything:
        return _withhold_rows
    for name, keys in sandbox.named("tables").items():
        if "sample" in keys and keys.keys() & {"file", "url", "url_env"}:
            sandbox.override_named("tables", name, file=Path(str(keys["sample"])))
            if variable := keys.get("url_env"):
                sandbox.supply(variable, "https://example.invalid")
    return None


def sample(place: Place, settings: Settings) -> list[list[Cell]]:
    """The header and rows of its `sample`, with any other column that tools use."""
    rows: list[list[Cell]] = [[]]
    if place.settings.sample:
        file = File(settings.path(place.settings.sample), place.settings.tab)
        try:
            table = file.read(place.wanted.columns)
        except TableError as error:
            raise mistake(f"tables.{place.name}.sample", str(error)) from None
        rows = [list(row.cells) for row in (table.header.row, *table.rows())] if table else rows
    for column in place.wanted.columns | place.added:
        rows[0] += missing_from(rows[0], [column])
    return rows


def _withhold_rows(deployment: Deployment) -> None:
    for place in deployment.wiring.find_all(Place):
        if place.inserter:
            place.inserter = DiscardingInserter()
