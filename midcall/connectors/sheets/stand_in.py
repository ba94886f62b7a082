"""A strict stand-in for the values of Google Sheets, version 4.

Empty cells and rows at the end are dropped, and an empty range has no `values`. Cells come as text
unless they are asked for unformatted, and a date then as a count of days unless it is asked for as
text. A range without a tab is of the first. A write needs a `valueInputOption`, and USER_ENTERED
makes formulas and numbers of text. Appending writes below the run of rows at the range, from their
first column, and overwrites unless it is told to insert.
"""

import re
import time
from datetime import date
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote

from midcall.connectors._google.stand_in import GoogleApi
from midcall.sandbox.messages import Json, Refusal, Request, Response
from midcall.sandbox.server import Clock

Grid = list[list[Any]]

_VALUES = re.compile(r"/v4/spreadsheets/([^/]+)/values/([^/:]+)(:append)?")
_RANGE = re.compile(r"(?:'((?:[^']|'')+)'!)?([A-Z]*)(\d*)(?::([A-Z]*)(\d*))?")
_STATUSES = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 403: "PERMISSION_DENIED"}


class Formula(NamedTuple):
    text: str


class _Area(NamedTuple):
    grid: Grid
    name: str
    rows: slice
    columns: slice


def _error(code: int, message: str) -> Refusal:
    error = {"code": code, "message": message, "status": _STATUSES.get(code, "NOT_FOUND")}
    return Refusal(Response.json({"error": error}, code))


class GoogleSheets(GoogleApi):
    """Serves `/token` and `/v4/spreadsheets`."""

    def __init__(
        self,
        *,
        clock: Clock = time.time,
    ) -> None:
        super().__init__(clock=clock)
        self.books: dict[str, dict[str, Grid]] = {}
        self.roles: dict[str, Literal["writer", "reader"]] = {}

    def share(self, sheet: str, rows: Grid, tab: str | None = None) -> None:
        """Fill a tab, and make the service account an editor of its spreadsheet."""
        self.books.setdefault(sheet, {})[tab or "Sheet1"] = rows
        self.roles[sheet] = "writer"

    def handle(self, request: Request) -> Response:
        if request.path == "/token":
            return self.grant(request)
        route = _VALUES.fullmatch(request.path)
        if not route or request.method not in (("POST",) if route[3] else ("GET", "PUT")):
            raise _error(404, "Not found.")
        sheet = route[1]
        self._authorize(request, sheet)
        area = _area(self.books[sheet], unquote(route[2]))
        if request.method == "GET":
            return Response.json(_read(area, request.query))
        rows = _entered(request)
        if not route[3]:
            return Response.json({"spreadsheetId": sheet} | _write(area, rows))
        return Response.json(
            {"spreadsheetId": sheet, "updates": _append(area, rows, request.query)}
        )

    def _authorize(self, request: Request, sheet: str) -> None:
        reads = request.method == "GET"
        if not (scopes := self.scopes(request.bearer)):
            raise _error(401, "Request had invalid authentication credentials.")
        if not ("spreadsheets" in scopes or (reads and "spreadsheets.readonly" in scopes)):
            raise _error(403, "Request had insufficient authentication scopes.")
        if sheet not in self.books:
            raise _error(404, "Requested entity was not found.")
        if self.roles.get(sheet) not in (("writer", "reader") if reads else ("writer",)):
            raise _error(403, "The caller does not have permission")


def _area(book: dict[str, Grid], text: str) -> _Area:
    found = _RANGE.fullmatch(text)
    tab = found[1].replace("''", "'") if found and found[1] else next(iter(book))
    if not found or tab not in book:
        raise _error(400, f"Unable to parse range: {text}")
    _, left, top, right, bottom = found.groups()
    if right is None:
        right, bottom = left, top
    rows = slice(int(top or 1) - 1, int(bottom) if bottom else None)
    columns = slice(_column(left or "A") - 1, _column(right) or None)
    return _Area(book[tab], f"'{tab}'!{text.rpartition('!')[2]}", rows, columns)


def _column(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters[::-1]))


def _read(area: _Area, query: dict[str, str]) -> Json:
    as_text = query.get("valueRenderOption") != "UNFORMATTED_VALUE"
    dates_as_text = as_text or query.get("dateTimeRenderOption") == "FORMATTED_STRING"

    def rendered(cell: object) -> object:
        if isinstance(cell, date):
            return f"{cell:%m/%d/%Y}" if dates_as_text else (cell - date(1899, 12, 30)).days
        return str(cell) if as_text else cell

    rows = [_trimmed(row[area.columns], "") for row in area.grid[area.rows]]
    values = [list(map(rendered, row)) for row in _trimmed(rows, [])]
    return {"range": area.name, "majorDimension": "ROWS"} | ({"values": values} if values else {})


def _trimmed(items: list[Any], empty: object) -> list[Any]:
    while items and items[-1] == empty:
        items.pop()
    return items


def _entered(request: Request) -> Grid:
    rows: Grid = request.fields(_error(400, "Invalid JSON payload received.")).get("values", [])
    option = request.query.get("valueInputOption")
    if option not in ("RAW", "USER_ENTERED"):
        raise _error(400, "'valueInputOption' is required but not specified")
    return rows if option == "RAW" else [list(map(_as_typed, row)) for row in rows]


def _as_typed(cell: object) -> object:
    if isinstance(cell, str) and re.fullmatch(r"\+?\d+", cell):
        return int(cell)
    return Formula(cell) if isinstance(cell, str) and cell.startswith(("=", "+")) else cell


def _write(area: _Area, rows: Grid) -> Json:
    left = area.columns.start
    for number, cells in enumerate(rows, area.rows.start):
        area.grid.extend([] for _ in range(number + 1 - len(area.grid)))
        row = area.grid[number]
        row += [""] * (left - len(row))
        row[left : left + len(cells)] = cells
    return {"updatedRows": len(rows), "updatedCells": sum(map(len, rows))}


def _append(area: _Area, rows: Grid, query: dict[str, str]) -> Json:
    grid, top = area.grid, area.rows.start
    filled = [[at for at, cell in enumerate(row) if cell != ""] for row in grid[top:]]
    table = filled[: [*filled, []].index([])]
    below, left = top + len(table), min((row[0] for row in table), default=area.columns.start)
    if query.get("insertDataOption") == "INSERT_ROWS":
        grid[below:below] = [[] for _ in rows]
    return _write(area._replace(rows=slice(below, None), columns=slice(left, None)), rows)
