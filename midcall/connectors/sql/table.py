"""A table or query in a database. Its rows are read at every lookup, and never copied."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from functools import partial
from itertools import chain
from typing import Any

import sqlalchemy as sql
from sqlalchemy.types import NullType

from midcall.connectors.sql.database import SqlDatabase
from midcall.connectors.sql.settings import TABLES
from midcall.features.tables.place import Place, RowRefused
from midcall.features.tables.version import SearchKey, Version, Wanted
from midcall.systems.connector import Wiring
from midcall.tables import Cell, Current, Source, Table, TableError, code_key
from midcall.tables.cells import as_cell
from midcall.tables.table import column_key

# The most values of one column that are kept, to find them by sound or without their dashes.
MOST_VALUES = 250_000
ROWS_EXAMINED = 1000
_BATCH = 2000

Columns = dict[str, Any]


class SqlTable(Place):
    """A `Place` that selects only the rows that a read asks for."""

    def __init__(self, name: str, wiring: Wiring, database: SqlDatabase) -> None:
        super().__init__(name, wiring)
        self._database = database
        self._query = TABLES.of(wiring.settings)[name].query
        self.inserter = None if self._query else SqlInserter(self, database)
        self._known: Columns = {}
        self._spellings: dict[SearchKey, Current[Version]] = {}

    def source(self) -> Source:
        return self._fetching(partial(self._select, narrow=lambda query, _: query, many=True))

    def version(self, key: SearchKey, value: str, most: int) -> Version:
        """An identifier is first tried as it was said, which needs no list of the column."""
        said: list[Cell] = [value, value.upper(), code_key(value).upper()]
        table = self._having(key, said, most) if key.how == "code" else None
        if not (table and table.size):
            stored = [row.cells[0] for row in self._spelled(key).find(key, value, most)]
            if stored or not table:
                table = self._having(key, stored or said, most)
        return self._version(table, Wanted(self.wanted.columns, {key}, self.wanted.dated))

    def warm(self) -> None:
        self._database.read(lambda connection: self.columns(connection, self.wanted.columns))
        for key in self.wanted.keys:
            if key.how != "code":
                self._spelled(key)

    def examine(self) -> Version:
        self.warm()
        return self._version(self._select(self.wanted.columns, lambda q, _: q.limit(ROWS_EXAMINED)))

    def columns(self, connection: sql.Connection, names: Collection[str]) -> Columns:
        """The database's own columns for the names in the settings. Raises TableError."""
        if any(column_key(name) not in self._known for name in names):
            nothing: sql.Select[Any] = sql.select(sql.literal_column("*")).select_from(
                self._rows(())
            )
            with connection.execute(nothing.where(sql.false())) as result:
                self._known = {column_key(each.name): each for each in self._rows(result.keys()).c}
        known = self._known
        if missing := [name for name in names if column_key(name) not in known]:
            has = ", ".join(column.name for column in known.values())
            raise TableError(f"the table {self.name} has no column {missing[0]!r}, only {has}")
        return {name: known[column_key(name)] for name in names}

    def _rows(self, names: Iterable[str]) -> sql.FromClause:
        if not self._query:
            return sql.table(self.name, *map(sql.column, names))
        # A colon would be taken for a parameter, and a last comment would swallow the bracket.
        text = self._query.rstrip("; \n").replace(":", r"\:") + "\n"
        return sql.text(text).columns(*map(sql.column, names)).subquery("source")

    def _having(self, key: SearchKey, values: Iterable[Cell], most: int) -> Table:
        def narrow(query: sql.Select[Any], columns: Columns) -> sql.Select[Any]:
            bound = [_untyped(value) for value in dict.fromkeys(values)]
            return query.where(columns[key.column].in_(bound)).limit(most)

        select = partial(self._select, self.wanted.columns)
        with suppress(RowRefused):
            return select(narrow)
        with suppress(RowRefused):
            # With no row to read, only the query itself or the values asked for can be at fault.
            nothing = select(lambda query, _: query.limit(0))
            try:
                select(lambda query, columns: narrow(query, columns).limit(0))
            except RowRefused:  # Letters for a column of numbers are no row's.
                return nothing
        raise TableError(
            f"the table {self.name} has a value that cannot be read or computed, "
            "such as an infinite date. Convert it with `query`"
        )

    def _spelled(self, key: SearchKey) -> Version:
        """The values that a column has, as they are stored."""
        if key not in self._spellings:
            wanted = Wanted({key.column: None}, {key}, {key.column} if key.how == "day" else set())
            source = self._fetching(partial(self._values, key))
            build = partial(self._version, wanted=wanted)
            self._spellings.setdefault(
                key, Current(source, [key.column], build, self._wiring.clock)
            )
        return self._spellings[key].get()

    def _values(self, key: SearchKey, required: Collection[str]) -> Table:
        def distinct(query: sql.Select[Any], columns: Columns) -> sql.Select[Any]:
            return query.distinct().order_by(columns[key.column]).limit(MOST_VALUES + 1)

        table = self._select(required, distinct, many=True)
        if table.size <= MOST_VALUES:
            return table
        if key.how == "code":
            return self._table(required, ())
        raise TableError(
            f"the table {self.name} has over {MOST_VALUES:,} values of {key.column!r} to search. "
            "Narrow it with `query`"
        )

    def _select(
        self,
        names: Collection[str],
        narrow: Callable[[sql.Select[Any], Columns], sql.Select[Any]],
        *,
        many: bool = False,
    ) -> Table:
        def select(connection: sql.Connection) -> Table:
            columns = self.columns(connection, names)
            once = {column.name: column for column in columns.values()}
            query = narrow(sql.select(*once.values()), columns)
            # Or the driver holds all rows at once. A lookup's few are not worth a cursor.
            options = {"yield_per": _BATCH} if many else {}
            with connection.execute(query, execution_options=options) as rows:
                return self._table(once, (list(map(as_cell, row)) for row in rows))

        return self._database.read(select)

    def _table(self, names: Iterable[str], rows: Iterable[list[Cell]]) -> Table:
        header: list[Cell] = list({column_key(name): name for name in names}.values())
        return Table(self.name, chain([header], rows), ())


class SqlInserter:
    """The `Inserter` of a table, which must have a column for the write key."""

    def __init__(self, table: SqlTable, database: SqlDatabase) -> None:
        self._table = table
        self._database = database

    def add(self, cells: Mapping[str, object], key_column: str) -> None:
        def insert(connection: sql.Connection) -> None:
            columns = self._columns(connection, cells, key_column)
            values = {columns[name]: _untyped(self._written(each)) for name, each in cells.items()}
            connection.execute(columns[key_column].table.insert().values(values))

        self._database.change(insert)

    def holds(self, key_column: str, key: str) -> bool:
        def find(connection: sql.Connection) -> bool:
            column = self._columns(connection, [key_column], key_column)[key_column]
            query = sql.select(column)
            return connection.execute(query.where(column == _untyped(key))).first() is not None

        return self._database.read(find)

    def examine(self, columns: Collection[str], key_column: str) -> None:
        self._database.read(lambda connection: self._columns(connection, columns, key_column))

    def _columns(self, connection: sql.Connection, names: Collection[str], key: str) -> Columns:
        self._table.columns(connection, [name for name in names if name != key])
        try:
            return self._table.columns(connection, names)
        except TableError:
            raise TableError(
                f"the table {self._table.name} needs a column by which a new row is found again: "
                f"ALTER TABLE {self._table.name} ADD {key} VARCHAR(36)"
            ) from None

    def _written(self, value: object) -> object:
        """In the business's zone. PostgreSQL uses the offset only for a column that has zones."""
        if not isinstance(value, datetime):
            return value
        has_zones = self._database.engine.dialect.name == "postgresql"
        return (value if has_zones else value.replace(tzinfo=None)).isoformat(" ", "seconds")


def _untyped(value: object) -> sql.BindParameter[Any]:
    """A parameter that the database reads as its column's type, so that an index serves."""
    return sql.bindparam(None, value, NullType())
