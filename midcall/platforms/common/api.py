"""A vendor's API, for real or as a dry run."""

from collections.abc import Callable, Container, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urlencode

from midcall.platforms.common.payload import tables, text
from midcall.platforms.common.wire import Json
from midcall.toolbox.system import Options, Response, System

NEW_ID = "<new id>"
"""In a dry run, the id of whatever would have been created."""
NOT_FOR_THIS_KEY = (401, 403, 404)

Runner = Callable[[Callable[[], Response]], Response]


class ApiRequest(NamedTuple):
    """A request that changes something on the platform, as a dry run prints it."""

    method: str
    url: str
    body: Json | None


class Api:
    """In a dry run nothing is written. Without `run` nothing is read either: the account is empty.

    A path's `{id}` is filled with `id`, and other keywords are the query.
    """

    def __init__(self, system: System, run: Runner | None, *, dry: bool) -> None:
        self.writes: list[ApiRequest] = []
        self._system = system
        self._run = run
        self._dry = dry

    def get(self, path: str, id: str = "", *, allow: Container[int] = (), **query: object) -> Any:
        """The reply's JSON; None if its status is one of `allow`."""
        if id == NEW_ID:
            return {}
        return self._request("GET", path, id, {"params": query, "allow": allow})

    def pages(
        self, path: str, items: str, next_page: str, parameter: str, allow: Container[int] = ()
    ) -> Iterator[Json]:
        """The items of a listing, where each page gives the `parameter` that asks for the next."""
        query: Json = {}
        while True:
            page = self.get(path, allow=allow, **query)
            yield from tables(page, items)
            query[parameter] = text(page, next_page)
            if not (query[parameter] and page.get("has_more")):
                return

    def create(self, path: str, body: Json, id_at: str = "id") -> str:
        """The id of what was created."""
        return str(self.send("POST", path, body, assume={id_at: NEW_ID})[id_at])

    def send(
        self,
        method: str,
        path: str,
        body: Json | None,
        id: str = "",
        *,
        assume: Json | None = None,
        allow: Container[int] = (),
        query: Mapping[str, object] | None = None,
    ) -> Any:
        """Write, and return the reply's JSON. A dry run returns `assume` in its place."""
        address = self._system.url + path.format(id=id) + (f"?{urlencode(query)}" if query else "")
        self.writes.append(ApiRequest(method, address, body))
        if self._dry:
            return assume
        options: Options = {"params": query or {}, "allow": allow}
        if body is not None:
            options["json"] = body
        return self._request(method, path, id, options)

    def _request(self, method: str, path: str, id: str, options: Options) -> Any:
        if self._run is None:
            return {}
        if id:
            options["path_args"] = {"id": id}
        response = self._run(partial(self._system.request, method, path, **options))
        return response.json() if response.content and response.status_code < 300 else None
