"""Google Sheets, through a service account that the sheets are shared with."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime
from string import digits
from typing import Any, Unpack

from midcall.connectors._google.account import ServiceAccount
from midcall.connectors.sheets.settings import SHEETS, TABLES
from midcall.declared.mistakes import mistake
from midcall.features.tables.place import Place
from midcall.systems.connector import Connector, Wiring
from midcall.tables import Cell, Source, Table, TableError
from midcall.tables.cells import as_cell
from midcall.tables.table import HEADER_WITHIN, Header
from midcall.toolbox.system import Options, RequestFailed, Response, System

SCOPE = "spreadsheets"
READING_SCOPE = "spreadsheets.readonly"

_ALL = "A:ZZ"
_VALUES = re.compile(rb'"values"\s*:\s*\[\s*(?=\[)')
_ROW = re.compile(rb'\[(?:[^"\]]++|"(?:[^"\\]++|\\.)*+")*+\]')
_COMMA = re.compile(rb"\s*,\s*")
# As they are, not as they are shown: rounded, or with day and month in somebody's order.
_UNFORMATTED = {"valueRenderOption": "UNFORMATTED_VALUE", "prettyPrint": "false"}
# Or a caller's words could become a formula, and a phone number a sum.
_AS_TEXT = {"valueInputOption": "RAW"}


class Sheets(Connector):
    """Provides a `Sheet` for each table with `sheet`. It may write only if a tool adds rows."""

    def __init__(self, wiring: Wiring) -> None:
        settings = wiring.settings
        names = [name for name, table in TABLES.of(settings).items() if table.sheet]
        calendar = getattr(settings, "calendar", None)
        key_file = SHEETS.of(settings).key_file or getattr(calendar, "key_file", None)
        if key_file is None:
            raise mistake("sheets.key_file", "give the JSON key of a Google service account")
        writes = any(tool.row and tool.table in names for tool in settings.tools.values())
        scope = SCOPE if writes else READING_SCOPE
        path = settings.path(key_file)
        self.account = ServiceAccount(path, "sheets.key_file", scope, wiring.clock)
        self.api = System("google-sheets", SHEETS.of(settings).url)
        self.systems = [self.api, self.account.system]
        self.provides = [Sheet(name, wiring, self) for name in names]

    def warm(self) -> None:
        self.account.bearer.token()


class Sheet(Place):
    """A `Place` that copies one tab, again after `refresh`."""

    def __init__(self, name: str, wiring: Wiring, google: Sheets) -> None:
        super().__init__(name, wiring)
        self.id = str(TABLES.of(wiring.settings)[name].sheet_id)
        self.inserter = SheetInserter(self)
        self._google = google
        self._undated: set[str] = set()

    def source(self) -> Source:
        return self._fetching(self._table)

    def _table(self, required: Collection[str]) -> Table:
        """A date comes as a count of days, so Google is asked once what a column's numbers are."""
        table, wanted = Table(self.name, self.cells(_ALL), required), self.wanted
        for column in wanted.untyped - wanted.dated - wanted.counting_days - self._undated:
            if any(not isinstance(cell, str) for _, cell in table.column(column)):
                top = _address(table.header.place(column) or 0, table.header.row.number + 1)
                rows = self.cells(f"{top}:{top.rstrip(digits)}", dates="FORMATTED_STRING")
                if all(isinstance(cell, str) for row in rows for cell in row):
                    wanted.counting_days.add(column)
                else:
                    self._undated.add(column)
        return table

    def cells(self, area: str, dates: str = "SERIAL_NUMBER") -> Iterator[list[Cell]]:
        """Rows end at their last cell that is not empty."""
        try:
            response = self.send("GET", area, params=_UNFORMATTED | {"dateTimeRenderOption": dates})
        except RequestFailed as error:
            raise self.explained(error, "read") from None
        return _rows(response)

    def send(
        self, method: str, area: str, action: str = "", **options: Unpack[Options]
    ) -> Response:
        tab = self.settings.tab
        area = "'{}'!{}".format(tab.replace("'", "''"), area) if tab else area
        options["path_args"] = {"sheet": self.id, "area": area}
        path = "/v4/spreadsheets/{sheet}/values/{area}" + action
        return self._google.account.bearer.request(self._google.api, method, path, **options)

    def explained(self, error: RequestFailed, done: str) -> Exception:
        """With its fix, if it is a refusal that staff can lift."""
        role = "a viewer" if done == "read" else "an editor"
        fixes = {
            400: "check `tab`, that it is a Google Sheet and no uploaded Excel file, "
            "and that the cells are not protected",
            403: f"share it with {self._google.account.email} as {role}, "
            "and enable the Sheets API in that account's project",
            404: "check its address",
        }
        fix = error.response and fixes.get(error.response.status_code)
        return TableError(f"the sheet {self.name} cannot be {done}: {fix}") if fix else error


class SheetInserter:
    """The `Inserter` of a sheet. It reads the header for every row, since staff move columns."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet

    def add(self, cells: Mapping[str, object], key_column: str) -> None:
        header = self._header(cells, key_column)
        if header.place(key_column) is None:
            header = self._add_column(cells, key_column)
        placed = {header.place(column): _written(value) for column, value in cells.items()}
        # Google starts the row under the first column of the table around the cell that we name.
        start = next(at for at, name in enumerate(header.row.cells) if name != "")
        row = [placed.get(at, "") for at in range(start, max(filter(None, placed), default=0) + 1)]
        query = _AS_TEXT | {"insertDataOption": "INSERT_ROWS"}
        corner = _address(start, header.row.number)
        reply = self._change("POST", corner, ":append", params=query, json={"values": [row]})
        if reply.get("updates", {}).get("updatedRows") != 1:
            raise RequestFailed("Google does not confirm the row")

    def holds(self, key_column: str, key: str) -> bool:
        """In any column, since staff may have renamed ours."""
        return any(key in row for row in self._sheet.cells(_ALL))

    def examine(self, columns: Collection[str], key_column: str) -> None:
        self._header(columns, key_column)

    def _header(self, columns: Collection[str], key_column: str) -> Header:
        top = self._sheet.cells(f"1:{HEADER_WITHIN}")
        return Header(self._sheet.name, top, _without(columns, key_column))

    def _add_column(self, columns: Collection[str], key_column: str) -> Header:
        """To the right of everything, so that it takes no column of staff's notes."""
        rows = list(self._sheet.cells(_ALL))
        header = Header(self._sheet.name, iter(rows), _without(columns, key_column))
        if header.place(key_column) is None:
            number, width = header.row.number, max(map(len, rows[header.row.number - 1 :]))
            # Doing this twice is harmless, so its failure leaves no doubt about the row.
            body = {"values": [[key_column]]}
            self._change("PUT", _address(width, number), params=_AS_TEXT, json=body, changes=False)
            rows[number - 1] += [*[""] * (width - len(rows[number - 1])), key_column]
        return Header(self._sheet.name, iter(rows), columns)

    def _change(
        self, method: str, area: str, action: str = "", **options: Unpack[Options]
    ) -> dict[str, Any]:
        try:
            response = self._sheet.send(method, area, action, **options)
        except RequestFailed as error:
            raise self._sheet.explained(error, "changed") from None
        if not isinstance(reply := response.json(), dict):
            raise RequestFailed("the reply is not Google's", response)
        return reply


def _rows(response: Response) -> Iterator[list[Cell]]:
    """One at a time: decoded at once, a large sheet would double the process's memory."""
    content = response.content
    if not (more := _VALUES.search(content)):
        if not (isinstance(reply := response.json(), dict) and "range" in reply):
            raise RequestFailed("the reply is not a range of cells", response)
        return
    while more:
        found = _ROW.match(content, more.end())
        written = found[0] if found else b""
        try:
            row = json.loads(written.decode(errors="replace"))
        except ValueError:
            raise RequestFailed("the reply is not JSON", response) from None
        yield list(map(as_cell, row))
        more = _COMMA.match(content, more.end() + len(written))
    if not content[-100:].rstrip().endswith(b"}"):
        raise RequestFailed("the reply is cut short", response)


def _without(columns: Collection[str], key_column: str) -> list[str]:
    return [column for column in columns if column != key_column]


def _written(value: object) -> object:
    return f"{value:%Y-%m-%d %H:%M}" if isinstance(value, datetime) else value


def _address(column: int, row: int) -> str:
    """Such as "AB3". `column` counts from 0."""
    letters = ""
    while column >= 0:
        letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
    return f"{letters}{row}"


def connect(wiring: Wiring) -> Connector:
    return Sheets(wiring)
