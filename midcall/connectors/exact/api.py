"""One request to Exact: with a token, within the quota, and with its refusals understood."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar, Unpack

from midcall.connectors.exact import odata, scopes
from midcall.connectors.exact.odata import Page, Row
from midcall.connectors.exact.quota import EVERYTHING, Forbidden, Quota
from midcall.connectors.exact.settings import ExactSettings
from midcall.connectors.exact.stored_tokens import Grant
from midcall.connectors.exact.tokens import Tokens
from midcall.systems.connector import Wiring
from midcall.toolbox.errors import Unavailable
from midcall.toolbox.run import running
from midcall.toolbox.system import Options, RequestFailed, Response, System

T = TypeVar("T")

NAME = "exact"
RIGHTS = "users/UserHasRights"
COUNTED_STATUSES = (400, 401, 403, 404)
# Rights seldom change, and each 403 is one of the hour's ten errors.
FORBIDDEN_S = 3600
THROTTLED_S = 5
_UNDERSTOOD = (401, 403, 429)


class Api:
    """Reads and creates records in the connected division. Each request is sent once."""

    def __init__(self, settings: ExactSettings, wiring: Wiring) -> None:
        self.system = System(
            NAME,
            settings.site(wiring.settings.country),
            headers={"Accept": "application/json"},
            errors_per_hour=10,
            error_statuses=COUNTED_STATUSES,
        )
        self.tokens = Tokens(self.system, settings, wiring)
        self.quota = Quota(wiring.store.database)
        self._pinned = settings.division

    @property
    def division(self) -> int | None:
        return self._pinned or self.tokens.grants.division()

    def page(
        self,
        endpoint: str,
        select: str,
        where: str | None = None,
        *,
        top: int | None = None,
        order: str | None = None,
        division: int | str | None = None,
    ) -> Page:
        query = {"$select": ",".join(select.split()), "$filter": where}
        params = query | {"$orderby": order, "$top": top}
        path = self._path(endpoint, division)
        return odata.page(self._send("GET", endpoint, path, params=params))

    def follow(self, endpoint: str, link: str) -> Page:
        return odata.page(self._send("GET", endpoint, link))

    def rows(
        self, endpoint: str, select: str, where: str | None = None, division: int | None = None
    ) -> list[Row]:
        """All rows of an endpoint such as "crm/Accounts", with the space-separated fields in
        `select`, that the OData filter `where` lets through. Write its values with `odata`.

        Raises `Forbidden` without the right, and `Unavailable` or `RequestFailed` if any page
        fails: part of a balance is a wrong balance.
        """
        rows, link = self.page(endpoint, select, where, division=division)
        while link:
            more, link = self.follow(endpoint, link)
            rows += more
        return rows

    def first(
        self, endpoint: str, select: str, where: str | None = None, order: str | None = None
    ) -> Row | None:
        """As `rows`, but only the first by the `$orderby` in `order`, or None.

        Use this in place of a key in the path, which is a counted error if it does not exist.
        """
        return next(iter(self.page(endpoint, select, where, top=1, order=order).rows), None)

    def create(
        self,
        endpoint: str,
        record: Row,
        allow: Sequence[int],
        *,
        whole: bool = False,
        outdates: bool = True,
    ) -> Response:
        """POST a record, once. With `whole`, the reply has all its fields.

        Unless `outdates` is False, what was read ahead of invoices and orders is dropped.

        A status in `allow` is returned: Exact rejects a record with a 500. Raises as `rows` does,
        but a missing right to create does not stop reads of the endpoint.
        """
        headers = {"Prefer": "return=representation"} if whole else {}
        path, name = self._path(endpoint), scopes.CREATING + endpoint
        return self._send(
            "POST", name, path, allow, json=record, headers=headers, outdates=outdates
        )

    def call(self, function: str, literals: Mapping[str, str]) -> list[Row]:
        """One of the `read/` functions, which callers can do without."""
        with self.expendable(function):
            response = self._send("GET", function, self._path(function), params=literals)
        return odata.page(response).rows

    def describe(self, metadata: str) -> Response:
        """A service's `$metadata`, which is XML."""
        headers = {"Accept": "application/xml"}
        with self.expendable(metadata):
            return self._send("GET", metadata, self._path(metadata), headers=headers)

    def permits(self, method: str, endpoint: str) -> bool:
        """Whether the user has a right. Unlike a 403, this "no" is not a counted error."""
        params = {"endpoint": odata.text(scopes.plain(endpoint)), "action": odata.text(method)}
        with self.expendable(RIGHTS):
            (row,) = odata.page(self._send("GET", RIGHTS, self._path(RIGHTS), params=params)).rows
        return bool(row["UserHasRights"])

    @contextmanager
    def expendable(self, endpoint: str) -> Iterator[None]:
        """For an endpoint that callers can do without: a 400 or 404 becomes `Forbidden`, like a
        403, so that a query which Exact does not take costs one error an hour."""
        try:
            yield
        except RequestFailed as error:
            if (status := error.response and error.response.status_code) not in (400, 404):
                raise
            cause = f"Exact Online does not take midcall's query on {endpoint} ({status})."
            raise self.quota.pause(endpoint, FORBIDDEN_S, cause) from None

    def _path(self, endpoint: str, division: int | str | None = None) -> str:
        if not (division := division or self.division):
            raise Unavailable("Exact Online is not connected. Run `midcall connect exact`.")
        return f"/api/v1/{division}/{endpoint}"

    def _send(
        self,
        method: str,
        endpoint: str,
        path: str,
        also: Sequence[int] = (),
        **options: Unpack[Options],
    ) -> Response:
        grant = self.tokens.grant()
        self.quota.take(endpoint, running().live, running().ahead)
        options["allow"] = (*also, *_UNDERSTOOD)
        bearer = {"Authorization": f"Bearer {grant.access_token}"}
        options["headers"] = {**(options.get("headers") or {}), **bearer}
        try:
            response = self.system.request(method, path, **options)
        except Unavailable:  # It never left. An outage must not use up the day.
            self.quota.counts.give_back()
            raise
        except RequestFailed as error:
            if error.response:
                self.quota.observe(error.response)
            raise
        self.quota.observe(response)
        if response.status_code in _UNDERSTOOD:
            raise self._refusal(endpoint, grant, response)
        return response

    def _refusal(self, endpoint: str, grant: Grant, response: Response) -> Unavailable:
        if response.status_code == 401:
            self.tokens.grants.note_refusal(grant)
            return Unavailable("exact refused the access token")
        if response.status_code == 429:
            wait_s = odata.integer(response.headers.get("retry-after", "")) or THROTTLED_S
            return self.quota.pause(EVERYTHING, min(wait_s, FORBIDDEN_S), "exact asked us to wait")
        if "WrongDivision" in response.text + response.headers.get("reason", ""):
            cause = (
                f"The connected user cannot open division {self.division} in Exact Online. "
                "Check exact.division, and run `midcall connect exact`."
            )
            return self.quota.pause(EVERYTHING, FORBIDDEN_S, cause)
        cause = f"Exact Online forbids {endpoint}. {scopes.advice(endpoint)}"
        return self.quota.pause(endpoint, FORBIDDEN_S, cause)


def together(*jobs: Callable[[], Any]) -> list[Any]:
    """Each job's result, in order. Two requests in a row take longer than a caller waits."""
    run = running()
    return run.outside.together(run, jobs)


def if_permitted(read: Callable[[], T]) -> T | None:
    """What `read` gives, or None if Exact forbids it. For what only adds to an answer."""
    with suppress(Forbidden):
        return read()
    return None
