"""A strict stand-in for Google Calendar's API, version 3. Recurring events are not modelled.

The events scope does not cover freeBusy. A calendar that cannot be read is an `errors` entry inside
freeBusy's 200. Busy periods are merged and cut to the range asked for. An event's id is 5 to 1024
of `a-v0-9`, and a repeat is a 409, but overlaps are accepted. A deleted event can still be fetched,
as `cancelled`; deleting it again is a 410. Attendees need domain-wide delegation. Times come back
in the calendar's zone, whatever zone they were sent in.
"""

import re
import secrets
import time
from datetime import UTC, date, datetime
from typing import Literal
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from midcall.connectors._google.stand_in import GoogleApi
from midcall.sandbox.messages import Json, Refusal, Request, Response
from midcall.sandbox.server import Clock

Role = Literal["writer", "reader", "freeBusyReader"]

_EVENTS = re.compile(r"/calendar/v3/calendars/([^/]+)/events(?:/([^/]+))?")
_WRITE_SCOPES = {"calendar", "calendar.events"}
_READ_SCOPES = _WRITE_SCOPES | {"calendar.readonly", "calendar.events.readonly"}
_BUSY_SCOPES = {"calendar", "calendar.readonly", "calendar.freebusy", "calendar.events.freebusy"}


def _error(status: int, reason: str, message: str, domain: str = "global") -> Refusal:
    detail = {"domain": domain, "reason": reason, "message": message}
    body = {"error": {"code": status, "message": message, "errors": [detail]}}
    return Refusal(Response.json(body, status))


def _instant(text: object, zone: str | None = None) -> datetime:
    """An RFC 3339 time, which needs seconds, and an offset unless a zone comes with it."""
    try:
        if isinstance(text, str) and re.match(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d", text):
            moment = datetime.fromisoformat(text)
            if moment.tzinfo or zone:
                return moment.replace(tzinfo=moment.tzinfo or ZoneInfo(str(zone))).astimezone(UTC)
    except (ValueError, KeyError):
        pass
    raise _error(400, "badRequest", "Bad Request")


def _merged(old: Json, patch: Json) -> Json:
    """Patch semantics: objects merge, null removes, anything else replaces."""
    new = old | patch
    for name, value in patch.items():
        if isinstance(value, dict) and isinstance(old.get(name), dict):
            new[name] = _merged(old[name], value)
    return {name: value for name, value in new.items() if value is not None}


class GoogleCalendar(GoogleApi):
    """Serves `/token` and `/calendar/v3`. One calendar, `calendar_id`, is shared at the start.

    Not known for sure, so either can be had: whether a deleted event's id stays taken, whether a
    calendar with `errors` also has an empty `busy`, and whether one that is shared as free/busy
    only gives a list without events or a 403.
    """

    def __init__(
        self,
        *,
        clock: Clock = time.time,
        calendar_id: str = "desk@example.com",
        zone: str = "Europe/Amsterdam",
        delegation: bool = False,
        page_size: int = 250,
        deleted_ids_stay_taken: bool = True,
        busy_beside_errors: bool = True,
    ) -> None:
        super().__init__(clock=clock, delegation=delegation)
        self.calendar_id = calendar_id
        self.zone = ZoneInfo(zone)
        self.page_size = page_size
        self.deleted_ids_stay_taken = deleted_ids_stay_taken
        self.busy_beside_errors = busy_beside_errors
        self.free_busy_lists_nothing = False
        self.roles: dict[str, Role] = {}
        self.calendars: dict[str, dict[str, Json]] = {}
        self.share(calendar_id)

    def share(self, calendar: str, role: Role = "writer") -> None:
        self.roles[calendar] = role
        self.calendars.setdefault(calendar, {})

    def unshare(self, calendar: str | None = None) -> None:
        del self.roles[calendar or self.calendar_id]

    def add_event(self, start: date, end: date, calendar: str = "", **fields: object) -> Json:
        """Add an event between aware datetimes, or over whole days with an exclusive end."""
        kind = "dateTime" if isinstance(start, datetime) else "date"
        times = {"start": {kind: start.isoformat()}, "end": {kind: end.isoformat()}}
        return self._insert(calendar or self.calendar_id, times | fields)

    def events(self, calendar: str = "") -> list[Json]:
        """The events that are not cancelled."""
        events = self.calendars[calendar or self.calendar_id].values()
        return [event for event in events if event["status"] != "cancelled"]

    def throttle(self, times: int | None = 1, status: int = 403) -> None:
        refusal = _error(status, "rateLimitExceeded", "Rate Limit Exceeded", "usageLimits")
        self.fail(refusal.response, times, path="/calendar/")

    def handle(self, request: Request) -> Response:
        if (request.method, request.path) == ("POST", "/token"):
            return self.grant(request)
        if (request.method, request.path) == ("POST", "/calendar/v3/freeBusy"):
            self._authorize(request, _BUSY_SCOPES)
            return Response.json(self._free_busy(_body(request)))
        route = _EVENTS.fullmatch(request.path)
        self._authorize(request, _READ_SCOPES if request.method == "GET" else _WRITE_SCOPES)
        if route is None or (calendar := unquote(route[1])) not in self.roles:
            raise _error(404, "notFound", "Not Found")
        lists_nothing = self.roles[calendar] == "freeBusyReader" and self.free_busy_lists_nothing
        allowed = ("writer", "reader") if request.method == "GET" else ("writer",)
        if self.roles[calendar] not in allowed and not (lists_nothing and request.method == "GET"):
            raise _error(403, "requiredAccessLevel", "More access is needed.", "calendar")
        if route[2]:
            return self._event(request, calendar, route[2])
        if request.method == "POST":
            return Response.json(self._insert(calendar, _body(request)))
        if request.method == "GET":
            return Response.json(self._list(calendar, request.query))
        raise _error(404, "notFound", "Not Found")

    def _authorize(self, request: Request, sufficient: set[str]) -> None:
        scopes = self.scopes(request.bearer)
        if not scopes:
            raise _error(401, "authError", "Invalid Credentials")
        if not scopes & sufficient:
            raise _error(403, "insufficientPermissions", "Insufficient authentication scopes.")

    def _free_busy(self, body: Json) -> Json:
        start, end = _instant(body.get("timeMin")), _instant(body.get("timeMax"))
        if end <= start:
            raise _error(400, "timeRangeEmpty", "The specified time range is empty.", "calendar")
        if (end - start).days > 92:
            raise _error(400, "timeRangeTooLong", "The requested time range is too long.")
        calendars: Json = {}
        for name in (item.get("id") for item in body.get("items", [])):
            if name in self.roles:
                calendars[name] = {"busy": self._busy(name, start, end)}
            else:
                calendars[name] = {"errors": [{"domain": "global", "reason": "notFound"}]}
                calendars[name] |= {"busy": []} if self.busy_beside_errors else {}
        return {"kind": "calendar#freeBusy", "calendars": calendars}

    def _busy(self, calendar: str, start: datetime, end: datetime) -> list[Json]:
        opaque = [e for e in self.events(calendar) if e.get("transparency") != "transparent"]
        periods: list[list[datetime]] = []
        for first, last in sorted(map(self._span, opaque)):
            first, last = max(first, start), min(last, end)
            if periods and first < last and first <= periods[-1][1]:
                periods[-1][1] = max(periods[-1][1], last)
            elif first < last:
                periods.append([first, last])
        return [{"start": f"{a:%FT%TZ}", "end": f"{b:%FT%TZ}"} for a, b in periods]

    def _insert(self, calendar: str, body: Json) -> Json:
        key = body.get("id") or secrets.token_hex(13)
        if not re.fullmatch(r"[a-v0-9]{5,1024}", str(key)):
            raise _error(400, "invalid", "Invalid resource id value.")
        known = self.calendars[calendar].get(key)
        if known and (known["status"] != "cancelled" or self.deleted_ids_stay_taken):
            raise _error(409, "duplicate", "The requested identifier already exists.")
        defaults = {"kind": "calendar#event", "status": "confirmed", "created": self._now()}
        return self._store(calendar, defaults | body | {"id": key})

    def _event(self, request: Request, calendar: str, key: str) -> Response:
        event = self.calendars[calendar].get(key)
        if event is None or request.method not in ("GET", "PATCH", "DELETE"):
            raise _error(404, "notFound", "Not Found")
        if request.headers.get("If-Match", "*") not in ("*", event["etag"]):
            raise _error(412, "conditionNotMet", "Precondition Failed")
        if request.method == "PATCH":
            event = self._store(calendar, _merged(event, _body(request)) | {"id": key})
        if request.method != "DELETE":
            return Response.json(event)
        if event["status"] == "cancelled":
            raise _error(410, "deleted", "Resource has been deleted")
        self._store(calendar, event | {"status": "cancelled"})
        return Response(204)

    def _store(self, calendar: str, event: Json) -> Json:
        start, end = self._span(event)
        if end < start:
            raise _error(400, "timeRangeEmpty", "The specified time range is empty.", "calendar")
        if event.get("attendees") and not self.delegation:
            message = "Attendees need domain-wide delegation."
            raise _error(403, "forbiddenForServiceAccounts", message, "calendar")
        for side, moment in (("start", start), ("end", end)):
            if "dateTime" in event[side]:
                local = {"dateTime": moment.astimezone(self.zone).isoformat()}
                event[side] = {"timeZone": self.zone.key} | event[side] | local
        event |= {"etag": f'"{secrets.randbits(50)}"', "updated": self._now()}
        self.calendars[calendar][event["id"]] = event
        return event

    def _list(self, calendar: str, query: dict[str, str]) -> Json:
        events = self.events(calendar)
        if query.get("showDeleted", "").lower() == "true":
            events = list(self.calendars[calendar].values())
        if "timeMin" in query:
            after = _instant(query["timeMin"])
            events = [event for event in events if self._span(event)[1] > after]
        if "timeMax" in query:
            before = _instant(query["timeMax"])
            events = [event for event in events if self._span(event)[0] < before]
        if "privateExtendedProperty" in query:
            name, _, value = query["privateExtendedProperty"].partition("=")
            events = [event for event in events if _private(event).get(name) == value]
        if query.get("orderBy") == "startTime":
            if query.get("singleEvents", "").lower() != "true":
                raise _error(400, "badRequest", "This ordering needs singleEvents.")
            events.sort(key=self._span)
        token, size = query.get("pageToken", "0"), query.get("maxResults", "250")
        if not (token.isdecimal() and size.isdecimal() and int(size)):
            raise _error(400, "invalid", "Invalid pageToken or maxResults.")
        stop = int(token) + min(int(size), self.page_size)
        role = self.roles[calendar]
        events = [] if role == "freeBusyReader" else events
        page = {"kind": "calendar#events", "timeZone": self.zone.key, "accessRole": role}
        more = {"nextPageToken": str(stop)} if stop < len(events) else {}
        return page | more | {"items": events[int(token) : stop]}

    def _span(self, event: Json) -> tuple[datetime, datetime]:
        return self._edge(event, "start"), self._edge(event, "end")

    def _edge(self, event: Json, side: str) -> datetime:
        edge = event.get(side)
        if not isinstance(edge, dict) or ("date" in edge) == ("dateTime" in edge):
            raise _error(400, "required", f"Missing {side} time.")
        if "date" in edge:
            return _instant(f"{edge['date']}T00:00:00", self.zone.key)
        return _instant(edge["dateTime"], edge.get("timeZone"))

    def _now(self) -> str:
        return f"{datetime.fromtimestamp(self.clock(), UTC):%FT%T}.000Z"


def _body(request: Request) -> Json:
    return request.fields(otherwise=_error(400, "parseError", "Parse Error"))


def _private(event: Json) -> Json:
    return dict(event.get("extendedProperties", {}).get("private", {}))
