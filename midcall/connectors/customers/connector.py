"""`Customers` from a table."""

from collections.abc import Iterator
from datetime import date, datetime
from functools import cached_property, partial

from midcall.business.customers import Customers
from midcall.connectors.customers.directory import SOURCE, Directory
from midcall.connectors.customers.settings import CUSTOMERS, CustomersSettings
from midcall.features.tables.place import Place
from midcall.features.tables.settings import TABLES
from midcall.features.verification.settings import VERIFICATION
from midcall.settings import SettingsError
from midcall.systems.connector import Connector, Finding, Wiring
from midcall.tables import Current, File, Source, TableError, name_rows
from midcall.toolbox.call import Customer


class CustomerTable(Connector, Customers):
    """Finds customers in a file or a `[tables.NAME]`, which is indexed anew when it changes."""

    def __init__(self, wiring: Wiring, settings: CustomersSettings) -> None:
        self._wiring = wiring
        self._settings = settings
        self._examined: Directory | None = None
        if settings.table and settings.table not in TABLES.of(wiring.settings):
            raise SettingsError(f"Setting customers.table: there is no [tables.{settings.table}].")

    @cached_property
    def _directory(self) -> Current[Directory]:
        """Made at its first use, since the connector of its table may be made after this one."""
        wiring, columns = self._wiring, self._settings.columns
        facts = VERIFICATION.of(wiring.settings).facts
        fields = dict.fromkeys(["id", "name", "phone", *facts])
        required = [column for field in fields for column in columns.of(field)]
        country, dated = wiring.settings.country, "birth_date" in facts
        build = partial(Directory, columns=columns, country=country, dated=dated)
        return Current(self._source(), required, build, wiring.clock)

    def _source(self) -> Source:
        if self._settings.file:
            return File(self._wiring.settings.path(self._settings.file))
        places = self._wiring.find_all(Place)
        return next(place for place in places if place.name == self._settings.table).source()

    def by_phone(self, number: str) -> list[Customer]:
        return self._directory.get().by_phone(number, self._today())

    def by_number(self, number: str) -> Customer | None:
        return self._directory.get().by_number(number, self._today())

    def warm(self) -> None:
        """Read a changed file during the greeting."""
        self._directory.get()

    def probe(self) -> str:
        directory = self._examined = self._directory.get()
        if not (count := directory.count()):
            raise TableError(f"{directory.name} has no usable row below its header")
        return f"{directory.name} lists {count} customer{'s' * (count > 1)}"

    def findings(self) -> Iterator[Finding]:
        if directory := self._examined:
            for flaw, rows in directory.flaws(self._today()).items():
                yield Finding("warning", SOURCE, f"{directory.name}, {name_rows(rows)}: {flaw}.")

    def _today(self) -> date:
        return datetime.fromtimestamp(
            self._wiring.clock.time(), self._wiring.settings.timezone
        ).date()


def connect(wiring: Wiring) -> Connector:
    settings = CUSTOMERS.of(wiring.settings)
    assert settings
    return CustomerTable(wiring, settings)
