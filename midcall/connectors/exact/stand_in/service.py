"""Exact's front door: routes, authentication, limits and writes.

Data lives at `/api/v1/{division}/{service}/{Entity}`, and is XML unless JSON is asked for. A
division that is not the user's is a 403 that says WrongDivision. Activities can be created but not
changed, and equal ones pile up. A rejected record is a 500. Without `Prefer: return=representation`
the reply to a POST has little but the key. Maintenance is an HTML page with status 200.
"""

import re
import time
from datetime import UTC, datetime
from urllib.parse import unquote
from uuid import UUID, uuid4

from midcall.connectors.exact.stand_in import entities, odata
from midcall.connectors.exact.stand_in.books import OPEN
from midcall.connectors.exact.stand_in.entities import Entity
from midcall.connectors.exact.stand_in.limits import COUNTED_STATUSES, Allowance, ErrorLimit
from midcall.connectors.exact.stand_in.logistics import Logistics
from midcall.connectors.exact.stand_in.oauth import OAuth, Tokens
from midcall.connectors.exact.stand_in.odata import Row, error
from midcall.connectors.exact.stand_in.quirks import Quirks
from midcall.connectors.exact.stand_in.reads import CollectionRead
from midcall.sandbox.messages import Request, Response
from midcall.sandbox.server import HTML_PAGE, Clock, StandIn

_ROUTE = re.compile(r"/api/v1/(?P<division>[0-9]+|current)/(?P<name>[\w/$]+)(?:\((?P<key>.*)\))?")
_BLOCKED = "Blocked: too many errors in the past hour."


class ExactOnline(StandIn, Logistics):
    """All records are in `division`; any other of the user's `divisions` is empty."""

    def __init__(
        self,
        quirks: Quirks | None = None,
        *,
        clock: Clock = time.time,
        division: int = 7001,
        client_id: str = "sandbox-client",
        client_secret: str = "sandbox-secret",
        minute_limit: int = 60,
        day_limit: int = 5000,
    ) -> None:
        StandIn.__init__(self, clock=clock)
        Logistics.__init__(self, quirks or Quirks(), clock)
        self.client_id = client_id
        self.client_secret = client_secret
        self.division = self.current_division = division
        self.divisions = {division: "Sample Trading"}
        self.maintenance = False
        self.forbidden: set[str] = set()  # entities without module or rights, as "SalesOrders"
        self.unscoped: set[str] = set()  # entities that the app has no scope for: always a 403
        self.read_only: set[str] = set()  # entities that the user may not create
        self.errors: list[Request] = []  # every request that counted toward a block
        self.oauth = OAuth(client_id, client_secret, self.quirks, clock)
        self.minute = Allowance("X-RateLimit-Minutely", minute_limit, 60, clock)
        self.day = Allowance("X-RateLimit", day_limit, 86400, clock)
        self.tasks = self.tables["Tasks"]
        self.notes = self.tables["CommunicationNotes"]
        self._error_limit = ErrorLimit(self.quirks, clock)
        self._endpoints = entities.endpoints(self.quirks)
        self._user = {"UserID": str(uuid4()), "FullName": "Front desk", "UserName": "desk"}

    @property
    def blocked(self) -> bool:
        return self._error_limit.blocks()

    @property
    def ever_blocked(self) -> bool:
        return bool(self._error_limit.blocked_until)

    def issue_tokens(self, age_s: float = 0) -> Tokens:
        """A pair as if consent had been given `age_s` ago. It voids the last refresh token."""
        return self.oauth.issue(age_s)

    def handle(self, request: Request) -> Response:
        if self.maintenance:
            return Response(200, HTML_PAGE, {"Content-Type": "text/html; charset=utf-8"})
        if (request.method, request.path) == ("GET", "/api/oauth2/auth"):
            return self.oauth.consent(request)
        is_token = (request.method, request.path) == ("POST", "/api/oauth2/token")
        if not is_token and not self.oauth.accepts(request.bearer):
            return Response(401, headers={"WWW-Authenticate": 'Bearer error="invalid_token"'})
        if self._error_limit.blocks(_endpoint(request)):
            raise error(self.quirks.block_status, _BLOCKED)
        return self.oauth.token(request) if is_token else self._metered(request)

    def answered(self, request: Request) -> None:
        response = request.response
        if response and response.status in COUNTED_STATUSES and _BLOCKED not in str(response.body):
            self.errors.append(request)
            self._error_limit.count(_endpoint(request))

    def _metered(self, request: Request) -> Response:
        route = _ROUTE.fullmatch(unquote(request.path))
        if route is None:
            raise error(404, "Resource not found.")
        division = int(route["division"].replace("current", str(self.current_division)))
        if division not in self.divisions:
            raise error(403, "Forbidden - WrongDivision", Reason="WrongDivision")
        if self.in_flight > (self.quirks.max_concurrent or self.in_flight):
            return Response(429)
        for allowance in (self.day, self.minute):
            allowance.check(division, self.quirks.retry_after)
        for allowance in (self.day, self.minute):
            allowance.spend(division)
        response = self._resource(request, route, division)
        response.headers |= self.day.headers(division) | self.minute.headers(division)
        return response

    def _resource(self, request: Request, route: re.Match[str], division: int) -> Response:
        name = route["name"].lower()
        if name == "users/userhasrights":
            return Response.json({"d": {"UserHasRights": self._has_rights(request.query)}})
        if name.startswith("read/logistics/") and request.method == "GET":
            return self._function(request, route["name"].rpartition("/")[2])
        known = {"me": entities.ME} if route["division"] == "current" else self._endpoints
        if name not in known:
            raise error(404, f"Resource not found for the segment '{route['name']}'.")
        entity = known[name]
        creating = request.method == "POST" and entity.title and not route["key"]
        if request.method != "GET" and not creating:
            raise error(405, "Method not allowed.")
        hidden = set() if self.quirks.missing_rights_look_empty else self.forbidden
        if entity.table in self.unscoped | (
            self.forbidden | self.read_only if creating else hidden
        ):
            raise error(403, "Forbidden")
        url = self.url + request.path.partition("(")[0]
        read = CollectionRead(entity, url, request.query, self.quirks)
        data: object
        if creating:
            data = read.show(self._create(request, entity, division))
        else:
            rows = self._rows(entity, division)
            if name.endswith("byaccount"):
                rows = _of_account(rows, request.query.get("accountId", ""))
            data = read.one(rows, route["key"]) if route["key"] else read.page(rows)
        status = self.quirks.created_status if creating else 200
        if "application/json" not in request.headers.get("Accept", ""):
            feed = '<?xml version="1.0"?><feed xmlns="http://www.w3.org/2005/Atom"/>'
            return Response(status, feed, {"Content-Type": "application/atom+xml"})
        return Response.json({"d": data}, status)

    def _function(self, request: Request, name: str) -> Response:
        functions = {"StockPosition": self.stock_position, "SalesItemPrice": self.sales_item_price}
        if name == "$metadata":
            if request.headers.get("Accept") == "application/json":
                raise error(415, "Unsupported media type requested.")
            return Response(200, self.metadata(), {"Content-Type": "application/xml"})
        if name not in functions:
            raise error(404, f"Resource not found for the segment '{name}'.")
        if name in self.unscoped | self.forbidden:
            raise error(403, "Forbidden")
        rows = functions[name](request.query)
        return Response.json({"d": rows if self.quirks.bare_list_with_top else {"results": rows}})

    def _has_rights(self, query: dict[str, str]) -> bool:
        if "UserHasRights" in self.unscoped:
            raise error(403, "Forbidden")
        endpoint, action = (odata.literal(query.get(name, "")) for name in ("endpoint", "action"))
        if not (endpoint and action and endpoint[1] in self._endpoints):
            raise error(400, "Bad Request - Error in query syntax.")
        lacking = self.forbidden | (self.read_only if action[1] == "post" else set())
        lacking |= self.unscoped if self.quirks.rights_know_scopes else set()
        return self._endpoints[endpoint[1]].table not in lacking

    def _rows(self, entity: Entity, division: int) -> list[Row]:
        if entity is entities.ME:
            return [self._user | {"CurrentDivision": self.current_division}]
        if entity is entities.DIVISIONS:
            names = self.divisions.items()
            return [{"Code": code, "Description": name, "Currency": "EUR"} for code, name in names]
        if entity.table in self.forbidden:
            return []
        if entity is entities.RECEIVABLES_LIST and division == self.division:
            return self.open_items()
        return self.tables[self._table(entity.table, division)]

    def _table(self, name: str, division: int) -> str:
        return name if division == self.division else f"{division}/{name}"

    def _create(self, request: Request, entity: Entity, division: int) -> Row:
        """Store a record, and return as much of it as the reply shows."""
        sent = request.fields(otherwise=error(400, "Error processing request stream."))
        lines = sent.pop("SalesOrderLines", None) if entity.table == "SalesOrders" else None
        row: Row = {name: _decode(name, value, entity) for name, value in sent.items()}
        for field, table in (("Account", "Accounts"), ("Contact", "Contacts")):
            others = self.tables[self._table(table, division)]
            if row.get(field) and not any(other["ID"] == row[field] for other in others):
                raise error(500, f"Invalid reference: {field}")
        limit = self.quirks.title_limit
        if limit and len(row.get(entity.title or "") or "") > limit:
            raise error(500, f"{entity.title} is too long: at most {limit} characters.")
        table = self._table(entity.table, division)
        key = entity.key
        chosen = row.pop(key, None)
        if chosen and self.quirks.keeps_ids:
            if any(other[key] == chosen for other in self.tables[table]):
                raise error(self.quirks.repeat_status, "Data already exists.")
            row[key] = chosen
        if entity.table == "SalesOrders":
            row = self.complete_order(row, lines)
        else:
            row = self.insert(table, {"Status": OPEN} | row | {"HID": len(self.tables[table]) + 1})
        if request.headers["Prefer"] == "return=representation":
            return row | {"TaskType": None}
        return {key: row[key]}


def _endpoint(request: Request) -> str:
    return unquote(request.path).partition("(")[0].lower()


def _of_account(rows: list[Row], argument: str) -> list[Row]:
    account = odata.literal(argument)
    if account is None or account[0] is not UUID:
        raise error(400, "Bad Request - Error in query syntax.")
    return [row for row in rows if row["AccountId"] == account[1]]


def _decode(name: str, value: object, entity: Entity) -> object:
    kind = entity.fields[odata.require_field(name, entity.fields)]
    wrong = error(400, f"Error reading the value of property '{name}'.")
    if value is None or type(value) is kind:
        return value
    if kind is UUID and isinstance(value, str) and re.fullmatch(odata.GUID, value):
        return value.lower()
    if kind is datetime and isinstance(value, str):
        try:
            return datetime.fromisoformat(value).replace(tzinfo=UTC)
        except ValueError:
            raise wrong from None
    raise wrong
