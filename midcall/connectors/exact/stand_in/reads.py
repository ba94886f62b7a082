"""A GET on one of Exact's collections.

It needs `$select` or `$top=1`, and on some entities a `$filter` that names a listed field. Rows
come as `{"d": {"results": […], "__next": URL}}` or as a bare `{"d": […]}`; one row fetched by key
is `{"d": {…}}`. No match is an empty list.
"""

from collections.abc import Callable, Iterable
from itertools import dropwhile, islice
from urllib.parse import quote, urlencode
from uuid import UUID

from midcall.connectors.exact.stand_in import odata
from midcall.connectors.exact.stand_in.entities import Entity
from midcall.connectors.exact.stand_in.odata import Row, error
from midcall.connectors.exact.stand_in.quirks import Quirks

OPTIONS = {"$select", "$filter", "$orderby", "$top", "$skiptoken"}


class CollectionRead:
    """Applies one request's query options to rows. A bad option raises Exact's 400."""

    def __init__(self, entity: Entity, url: str, query: dict[str, str], quirks: Quirks) -> None:
        if unknown := sorted(name for name in query.keys() - OPTIONS if name.startswith("$")):
            raise error(400, f"The query parameter '{unknown[0]}' is not supported.")
        self._entity = entity
        self._url = url
        self._query = query
        self._quirks = quirks
        names = query["$select"].split(",") if "$select" in query else entity.fields
        self._selected = [odata.require_field(name.strip(), entity.fields) for name in names]

    def show(self, row: Row) -> Row:
        metadata = {
            "uri": f"{self._url}({self._key(row)})",
            "type": f"Exact.Web.Api.Models.{self._entity.table}",
        }
        values = {name: odata.encode(row.get(name)) for name in self._selected}
        if "Timestamp" in values and self._quirks.timestamp_is_text:
            values["Timestamp"] = str(values["Timestamp"])
        return {"__metadata": metadata} | values

    def one(self, rows: list[Row], key: str) -> object:
        if odata.literal(key) is None:
            raise error(400, "Bad Request - Error in query syntax.")
        for row in rows:
            if self._key(row) == key.lower():
                return self.show(row)
        if self._quirks.missing_key_is_404:
            raise error(404, f"Resource not found for the segment '{self._entity.table}'.")
        return {"results": []}

    def page(self, rows: list[Row]) -> object:
        query, size, top = self._query, self._entity.page_size, self._top()
        if "$select" not in query and top != 1:
            raise error(400, "Please add a $select or a $top=1 statement to the query string.")
        matches = self._filter()
        if self._entity.versioned:
            rows = sorted(rows, key=lambda row: row["Timestamp"])
        if "$orderby" in query:
            rows = odata.ordered(rows, query["$orderby"], self._entity.fields)
        last = top is not None and top <= size
        found = list(islice(filter(matches, self._resume(rows)), top if last else size + 1))
        shown = [self.show(row) for row in found[:size]]
        if last and self._quirks.bare_list_with_top and "$skiptoken" not in query:
            return shown
        if len(found) <= size:
            return {"results": shown}
        following = query | {"$skiptoken": self._key(found[size - 1])}
        if top:
            following["$top"] = str(top - size)
        link = f"{self._url}?{urlencode(following, safe='$,', quote_via=quote)}"
        return {"results": shown, "__next": link}

    def _top(self) -> int | None:
        text = self._query.get("$top")
        if text is not None and not text.isdecimal():
            raise error(400, f"Incorrect format for $top argument '{text}'.")
        return None if text is None else int(text)

    def _filter(self) -> Callable[[Row], object]:
        entity = self._entity
        parsed = odata.Filter(self._query.get("$filter", "true"), entity.fields)
        allowed = set(entity.filterable or entity.fields)
        if entity.must_filter and not parsed.names & allowed:
            raise error(
                400,
                "This endpoint has mandatory filtering applied. "
                f"$filter must name one of: {','.join(sorted(allowed))}.",
            )
        if refused := sorted(parsed.names - allowed):
            raise error(400, f"Filtering on these fields is not supported: {', '.join(refused)}")
        return parsed.matches

    def _resume(self, rows: list[Row]) -> Iterable[Row]:
        if "$skiptoken" not in self._query:
            return rows
        token, key = odata.literal(self._query["$skiptoken"]), self._entity.key
        if token and self._entity.versioned:
            return (row for row in rows if row[key] > token[1])
        if token is None or not any(row[key] == token[1] for row in rows):
            raise error(400, "The $skiptoken is not valid.")
        return islice(dropwhile(lambda row: row[key] != token[1], rows), 1, None)

    def _key(self, row: Row) -> str:
        value = row[self._entity.key]
        if self._entity.versioned:
            return f"{value}L"
        return f"guid'{value}'" if self._entity.fields[self._entity.key] is UUID else str(value)
