"""A strict stand-in for HubSpot's contacts, notes and tickets, at `/crm/objects/2026-09`.

Search lags writes, while reads by id and associations do not. It finds phones by their digits
without the country code. Only the properties asked for come back, all as text or null. A note needs
`hs_timestamp`, a ticket a pipeline stage, and equal ones pile up. Associations are read in a batch,
oldest first, and having none is an error inside a 207. A batch read takes 100 ids, keeps no order,
and is a 207 if any is missing. The limits are 100 requests in ten seconds and five searches a
second; searches have no rate headers.
"""

import re
import time
from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, datetime
from itertools import count
from typing import Any
from uuid import uuid4

import phonenumbers

from midcall.sandbox.messages import Json, Refusal, Request, Response
from midcall.sandbox.server import Clock, StandIn

ROOT = "/crm/objects/2026-09/"
# Per type: the properties that a read gives by default, and the others.
PROPERTIES = {
    "contacts": ("firstname lastname email", "phone mobilephone zip company city country"),
    "notes": ("", "hs_timestamp hs_note_body hubspot_owner_id"),
    "tickets": (
        "subject content hs_pipeline hs_pipeline_stage hs_ticket_priority",
        "source_type hubspot_owner_id",
    ),
}
REQUIRED = {"contacts": (), "notes": ("hs_timestamp",), "tickets": ("hs_pipeline_stage",)}
ASSOCIATION_TYPES = {
    ("notes", "contacts"): 202,
    ("contacts", "notes"): 201,
    ("tickets", "contacts"): 16,
    ("contacts", "tickets"): 15,
    ("notes", "tickets"): 228,
    ("tickets", "notes"): 227,
}
SEARCHABLE_PHONES = {
    "hs_searchable_calculated_phone_number": "phone",
    "hs_searchable_calculated_mobile_number": "mobilephone",
}
MAX_TEXT = 65536
NO_ASSOCIATIONS = "crm.associations.NO_ASSOCIATIONS_FOUND"
_ASSOCIATIONS = re.compile(r"/crm/associations/2026-09/(\w+)/(\w+)/batch/read")


def _error(status: int, category: str, message: str, **more: object) -> Refusal:
    body = {"status": "error", "message": message, "correlationId": str(uuid4())}
    return Refusal(Response.json(body | {"category": category} | more, status))


def _invalid(message: str) -> Refusal:
    return _error(400, "VALIDATION_ERROR", message)


def _too_many(policy: str) -> Refusal:
    message = f"You have reached your {policy.lower()} limit."
    return _error(429, "RATE_LIMITS", message, errorType="RATE_LIMIT", policyName=policy)


def _page(items: list[Any], options: Json, default: int, most: int) -> Json:
    after, limit = str(options.get("after", 0)), str(options.get("limit", default))
    if not (after.isdecimal() and limit.isdecimal() and int(limit) <= most):
        raise _invalid(f"after must be a cursor, and limit at most {most}.")
    stop = int(after) + int(limit)
    more = {"paging": {"next": {"after": str(stop)}}} if stop < len(items) else {}
    return {"results": items[int(after) : stop], **more}


class HubSpot(StandIn):
    """`contacts`, `notes` and `tickets` hold each record's properties by id.

    Not known for sure, so either can be had: whether a searchable phone keeps a typed trunk 0, and
    how a batch without inputs is answered.
    """

    def __init__(
        self,
        *,
        clock: Clock = time.time,
        token: str = "sandbox-token",
        region: str = "NL",
        search_lag_s: float = 10,
        keeps_trunk_zero: bool = False,
    ) -> None:
        super().__init__(clock=clock)
        self.token = token
        self.region = region
        self.search_lag_s = search_lag_s
        self.keeps_trunk_zero = keeps_trunk_zero
        self.pipelines = {"0": ["1", "2", "3", "4"]}  # stages by pipeline
        self.forbidden: set[str] = set()  # types that the key has no scope for
        self.read_only: set[str] = set()  # types that it may not create
        self.empty_batch_status = 201  # or 400
        self.association_page = 500
        self.properties = {kind: set(" ".join(both).split()) for kind, both in PROPERTIES.items()}
        self.records: dict[str, dict[str, Json]] = {kind: {} for kind in PROPERTIES}
        self.contacts, self.notes, self.tickets = self.records.values()
        self._ids = count(901)
        self._indexed_at: dict[str, float] = {}
        self._links: defaultdict[str, list[str]] = defaultdict(list)
        self._recent: defaultdict[str, list[float]] = defaultdict(list)

    def add_contact(self, *, indexed: bool = True, **properties: str) -> str:
        """Add a contact and return its id. Any new property name becomes a custom property."""
        self.properties["contacts"] |= properties.keys()
        key = self._store("contacts", properties, [])
        if indexed:
            self._indexed_at[key] = 0
        return key

    def add_ticket(self, contact: str, subject: str, content: str = "") -> str:
        return self._store("tickets", {"subject": subject, "content": content}, [contact])

    def associated(self, key: str, kind: str) -> list[str]:
        """The ids of this record's contacts, notes or tickets."""
        return [other for other in self._links[key] if other in self.records[kind]]

    def throttle(self, times: int | None = 1, policy: str = "TEN_SECONDLY_ROLLING") -> None:
        self.fail(_too_many(policy).response, times)

    def handle(self, request: Request) -> Response:
        if request.bearer != self.token:
            raise _error(401, "INVALID_AUTHENTICATION", "Authentication credentials not found.")
        if request.path.endswith("/search"):
            self._spend("SECONDLY", 5, 1)
            return self._route(request)
        remaining = self._spend("TEN_SECONDLY_ROLLING", 100, 10)
        response = self._route(request)
        rates = {"Max": 100, "Remaining": remaining, "Interval-Milliseconds": 10_000}
        response.headers |= {f"X-HubSpot-RateLimit-{name}": str(n) for name, n in rates.items()}
        return response

    def _spend(self, policy: str, limit: int, window_s: float) -> int:
        now = self.clock()
        recent = self._recent[policy] = [t for t in self._recent[policy] if t > now - window_s]
        if len(recent) >= limit:
            raise _too_many(policy)
        recent.append(now)
        return limit - len(recent)

    def _route(self, request: Request) -> Response:
        if route := _ASSOCIATIONS.fullmatch(request.path):
            return self._associations(route[1], route[2], request.json()["inputs"])
        if request.path == "/crm/pipelines/2026-09/tickets":
            return Response.json({"results": list(map(self._pipeline, self.pipelines))})
        kind, *rest = request.path.removeprefix(ROOT).split("/")
        creates = request.method == "POST" and rest in ([], ["batch", "create"])
        if kind in self.forbidden or (creates and kind in self.read_only):
            raise _error(403, "MISSING_SCOPES", "This app lacks a required scope.")
        query, posted = request.query, request.method == "POST"
        body = request.fields(otherwise=_invalid("Invalid input JSON.")) if posted else {}
        names = query["properties"].split(",") if "properties" in query else None
        match (request.method, *rest) if kind in self.records else ():
            case ("POST",):
                return Response.json(self._create(kind, body), 201)
            case ("POST", "search"):
                return Response.json(self._search(kind, body))
            case ("POST", "batch", "read"):
                return self._batch(kind, body)
            case ("POST", "batch", "create") if body.get("inputs") == []:
                if self.empty_batch_status == 400:
                    raise _invalid("No inputs.")
                return Response.json(self._completed([]), self.empty_batch_status)
            case ("GET",):
                shown = [self._show(kind, key, names) for key in self.records[kind]]
                return Response.json(_page(shown, query, 10, 100))
            case ("GET", key) if key in self.records[kind]:
                return Response.json(self._show(kind, key, names))
        raise _error(404, "OBJECT_NOT_FOUND", "resource not found")

    def _associations(self, kind: str, other: str, inputs: list[Json]) -> Response:
        (asked,) = inputs
        label = {"category": "HUBSPOT_DEFINED", "typeId": ASSOCIATION_TYPES[kind, other]}
        links = [
            {"toObjectId": found, "associationTypes": [label | {"label": None}]}
            for found in self.associated(asked["id"], other)
        ]
        if not links:
            error = {"category": "OBJECT_NOT_FOUND", "subCategory": NO_ASSOCIATIONS}
            return Response.json(self._completed([]) | {"numErrors": 1, "errors": [error]}, 207)
        page = _page(links, asked, self.association_page, self.association_page)
        result = {"from": {"id": asked["id"]}, "to": page.pop("results")} | page
        return Response.json(self._completed([result]))

    def _pipeline(self, key: str) -> Json:
        shared = {"archived": False, "displayOrder": 0}
        common = shared | dict.fromkeys(("createdAt", "updatedAt"), self._now())
        stage = common | {"metadata": {}, "writePermissions": "CRM_PERMISSIONS_ENFORCEMENT"}
        stages = [stage | {"id": each, "label": f"Stage {each}"} for each in self.pipelines[key]]
        return common | {"id": key, "label": "Support", "stages": stages}

    def _completed(self, results: list[Json]) -> Json:
        times = dict.fromkeys(("startedAt", "completedAt"), self._now())
        return {"status": "COMPLETE", "results": results} | times

    def _create(self, kind: str, body: Json) -> Json:
        given = body.get("properties")
        if not isinstance(given, dict):
            raise _invalid("Invalid input JSON: properties is required.")
        values = {name: str(value) for name, value in given.items() if value is not None}
        if not all(values.get(name) for name in REQUIRED[kind]):
            raise _invalid(f"Some required properties were not set: {', '.join(REQUIRED[kind])}")
        for name, value in values.items():
            if problem := self._problem(kind, name, value, values):
                raise _invalid(f"Property values were not valid: {name}: {problem}")
        links = [self._target(kind, link) for link in body.get("associations") or []]
        return self._show(kind, self._store(kind, values, links), list(values))

    def _problem(self, kind: str, name: str, value: str, values: dict[str, str]) -> str | None:
        if name not in self.properties[kind]:
            return "PROPERTY_DOESNT_EXIST"
        if len(value) > MAX_TEXT:
            return "TOO_LONG"
        instant = r"\d+|\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)"
        if name == "hs_timestamp" and not re.fullmatch(instant, value):
            return "INVALID_DATE"
        options = {
            "hs_pipeline_stage": self.pipelines.get(values.get("hs_pipeline", "0"), []),
            "hs_ticket_priority": ["LOW", "MEDIUM", "HIGH", "URGENT"],
            "source_type": ["CHAT", "EMAIL", "FORM", "PHONE"],
        }
        return None if value in options.get(name, [value]) else "INVALID_OPTION"

    def _target(self, kind: str, link: Json) -> str:
        key = str(link.get("to", {}).get("id"))
        other = next((name for name, records in self.records.items() if key in records), "")
        number = ASSOCIATION_TYPES.get((kind, other))
        expected = {"associationCategory": "HUBSPOT_DEFINED", "associationTypeId": number}
        if number is None or link.get("types") != [expected]:
            raise _invalid("one or more associations are not valid")
        return key

    def _store(self, kind: str, values: dict[str, str], links: list[str]) -> str:
        key = str(next(self._ids))
        self.records[kind][key] = values | {"hs_object_id": key, "hs_createdate": self._now()}
        self._indexed_at[key] = self.clock() + self.search_lag_s
        for other in links:
            self._links[key].append(other)
            self._links[other].append(key)
        return key

    def _show(self, kind: str, key: str, names: list[str] | None) -> Json:
        record = self.records[kind][key]
        known = [n for n in names or PROPERTIES[kind][0].split() if n in self.properties[kind]]
        values = {name: record.get(name) for name in (*known, "hs_object_id", "hs_createdate")}
        times = dict.fromkeys(("createdAt", "updatedAt"), record["hs_createdate"])
        return {"id": key, "properties": values, "archived": False} | times

    def _batch(self, kind: str, body: Json) -> Response:
        inputs = body.get("inputs")
        if not isinstance(inputs, list) or len(inputs) > 100:
            raise _invalid("inputs must be a list of at most 100 ids.")
        keys = [str(item.get("id")) for item in inputs]
        found = [key for key in reversed(keys) if key in self.records[kind]]
        results = [self._show(kind, key, body.get("properties")) for key in found]
        reply = self._completed(results)
        if missing := [key for key in keys if key not in found]:
            error = {"status": "error", "category": "OBJECT_NOT_FOUND", "context": {"ids": missing}}
            reply |= {"numErrors": 1, "errors": [error | {"message": "Some are missing."}]}
        return Response.json(reply, 207 if missing else 200)

    def _search(self, kind: str, body: Json) -> Json:
        groups = [group.get("filters", []) for group in body.get("filterGroups", [])]
        if len(groups) > 5 or any(len(g) > 6 for g in groups) or sum(map(len, groups)) > 18:
            raise _invalid("At most 5 groups of 6 filters, and 18 filters in all.")
        tests = [[self._test(kind, each) for each in group] for group in groups] or [[]]
        found = [
            self._show(kind, key, body.get("properties"))
            for key, record in self.records[kind].items()
            if self._indexed_at[key] <= self.clock()
            and any(all(passes(record) for passes in group) for group in tests)
        ]
        return {"total": len(found)} | _page(found, body, 10, 200)

    def _test(self, kind: str, test: Json) -> Callable[[Json], bool]:
        """A filter as a function of a record. Only EQ, IN and CONTAINS_TOKEN are modelled."""
        name, operator = test.get("propertyName", ""), test.get("operator", "")
        one = [test.get("value")]
        values = {"EQ": one, "CONTAINS_TOKEN": one, "IN": test.get("values")}.get(operator)
        known = SEARCHABLE_PHONES.get(name, name) in {*self.properties[kind], "hs_object_id"}
        if not (known and values and all(values)):
            raise _invalid("There was a problem with the request.")
        wanted = [str(value).lower() for value in values]
        if operator == "CONTAINS_TOKEN":
            return lambda record: wanted[0] in re.findall(r"\w+", self._indexed(record, name))
        return lambda record: self._indexed(record, name) in wanted

    def _indexed(self, record: Json, name: str) -> str:
        if name not in SEARCHABLE_PHONES:
            return str(record.get(name, "")).lower()
        typed = record.get(SEARCHABLE_PHONES[name], "")
        try:
            number = phonenumbers.parse(typed, self.region)
        except phonenumbers.NumberParseException:
            return ""
        trunk = "0" if self.keeps_trunk_zero and re.match(r"\(?0[1-9]", typed) else ""
        return trunk + phonenumbers.national_significant_number(number)

    def _now(self) -> str:
        return f"{datetime.fromtimestamp(self.clock(), UTC):%FT%T}.000Z"
