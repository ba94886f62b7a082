"""A strict stand-in for Cal.com's API, version 2: event types, slots and bookings.

Each part needs its own `cal-api-version`. Unknown fields are refused. There is no idempotency key.
A move cancels the booking and makes another, with the same metadata and the event type's length.
A pending booking leaves its time on offer. A listing holds only what lies wholly in its period.
"""

import secrets
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

from midcall.sandbox.messages import Json, Refusal, Request, Response
from midcall.sandbox.server import Clock, StandIn

_VERSIONS = {"bookings": "2024-08-13", "slots": "2024-09-04", "event-types": "2024-06-14"}
_CODES = {400: "BadRequest", 401: "Unauthorized", 403: "Forbidden", 404: "NotFound"}
_NOT_FREE = "User either already has booking at this time or is not available"
_NEW = {"start", "eventTypeId", "attendee", "bookingFieldsResponses", "metadata"}


@dataclass
class EventType:
    """`host` names whose time it takes. Starts are `step` minutes apart, counted from `opens`
    or from the start of the period that is asked for.
    """

    host: str
    minutes: int = 30
    step: int = 30
    opens: timedelta = timedelta(0)
    closes: timedelta = timedelta(hours=24)
    options: Json = field(default_factory=dict)
    """More of what the API shows, such as `confirmationPolicy`."""


def _error(status: int, message: str) -> Refusal:
    error = {"code": f"{_CODES[status]}Exception", "message": message}
    return Refusal(Response.json({"status": "error", "error": error}, status))


def _success(data: object, status: int = 200, **more: object) -> Response:
    return Response.json({"status": "success", "data": data, **more}, status)


class CalDotCom(StandIn):
    """Not known for sure, so either can be had: whether a booking can move to its own time."""

    api_key = "cal_sandbox"

    def __init__(
        self,
        *,
        clock: Clock = time.time,
        zone: str = "Europe/Amsterdam",
        page_size: int = 250,
    ) -> None:
        super().__init__(clock=clock)
        self.zone = ZoneInfo(zone)
        self.page_size = page_size
        self.moves_in_place = True
        self.event_types: dict[int, EventType] = {}
        self.bookings: dict[str, Json] = {}
        self.elsewhere: list[tuple[datetime, datetime]] = []
        """Busy times in the hosts' connected calendars, which no listing shows."""

    def add_booking(
        self, type_id: int, start: datetime, minutes: int = 0, **fields: object
    ) -> Json:
        """As a host can, whatever is free."""
        kind = self.event_types[type_id]
        minutes, uid = minutes or kind.minutes, secrets.token_hex(11)
        policy = kind.options.get("confirmationPolicy", {"disabled": True})
        now = _stamp(datetime.fromtimestamp(self.clock(), UTC))
        self.bookings[uid] = {
            "title": "Appointment",
            "description": "",
            "attendees": [],
            "bookingFieldsResponses": {},
            "metadata": {},
            **fields,
            "id": len(self.bookings) + 1,
            "uid": uid,
            "status": "accepted" if policy.get("disabled") else "pending",
            "start": _stamp(start),
            "end": _stamp(start + timedelta(minutes=minutes)),
            "duration": minutes,
            "eventTypeId": type_id,
            "eventType": {"id": type_id, "slug": f"type-{type_id}"},
            "createdAt": now,
            "updatedAt": now,
        }
        return self.bookings[uid]

    def reschedule(self, uid: str, start: datetime, reason: str = "") -> Json:
        """As a host can, whatever is free."""
        old = self.bookings[uid]
        kept = {name: old[name] for name in ("attendees", "bookingFieldsResponses", "metadata")}
        link: Json = {"rescheduledFromUid": uid, "reschedulingReason": reason}
        new = self.add_booking(old["eventTypeId"], start, **kept | link)
        old |= {"status": "cancelled", "rescheduledToUid": new["uid"]}
        return new

    def handle(self, request: Request) -> Response:
        version, *path = request.path.strip("/").split("/")
        wanted = _VERSIONS.get(path[0]) if version == "v2" and path else None
        if not wanted or request.headers.get("cal-api-version") != wanted:
            raise _error(404, f"Cannot {request.method} {request.path}")
        if request.bearer != self.api_key:
            raise _error(401, "Invalid API key")
        match request.method, path:
            case "GET", ["event-types", type_id]:
                return _success(self._describe(type_id))
            case "GET", ["slots"]:
                return _success(self._slots(request.query))
            case "GET", ["bookings"]:
                return self._list(request.query)
            case "GET", ["bookings", uid]:
                return _success(self._booking(uid))
            case "POST", ["bookings"]:
                return _success(self._create(_body(request, _NEW)), 201)
            case "POST", ["bookings", uid, "reschedule"]:
                return _success(
                    self._move(uid, _body(request, {"start", "reschedulingReason"})), 201
                )
            case "POST", ["bookings", uid, "cancel"]:
                reason = _body(request, {"cancellationReason"})
                self._live(uid).update(reason, status="cancelled")
                return _success(self._booking(uid))
        raise _error(404, f"Cannot {request.method} {request.path}")

    def _type(self, type_id: object) -> EventType:
        if not (str(type_id).isdecimal() and int(str(type_id)) in self.event_types):
            raise _error(404, f"Event type with id {type_id} not found")
        return self.event_types[int(str(type_id))]

    def _describe(self, type_id: str) -> Json:
        kind = self._type(type_id)
        asked = [{"slug": slug, "required": True} for slug in ("name", "email")]
        usual = {"bookingFields": asked, "price": 0, "seats": {"disabled": True}}
        return {"id": int(type_id), "lengthInMinutes": kind.minutes} | usual | kind.options

    def _booking(self, uid: str) -> Json:
        if uid not in self.bookings:
            raise _error(404, f"Booking with uid={uid} was not found in the database")
        return self.bookings[uid]

    def _live(self, uid: str) -> Json:
        if self._booking(uid)["status"] in ("cancelled", "rejected"):
            raise _error(400, f"Booking with uid={uid} has been cancelled already")
        return self.bookings[uid]

    def _create(self, body: Json) -> Json:
        attendee = body.get("attendee", {})
        if not all(attendee.get(name) for name in ("name", "timeZone", "email")):
            raise _error(400, "attendee property is wrong")
        start = self._free_start(body.get("eventTypeId"), body, None)
        given = {
            name: body[name] for name in ("bookingFieldsResponses", "metadata") if name in body
        }
        return self.add_booking(body["eventTypeId"], start, attendees=[attendee], **given)

    def _move(self, uid: str, body: Json) -> Json:
        old = self._live(uid)
        start = self._free_start(old["eventTypeId"], body, uid)
        if _stamp(start) == old["start"] and not self.moves_in_place:
            raise _error(400, _NOT_FREE)
        return self.reschedule(uid, start, body.get("reschedulingReason", ""))

    def _free_start(self, type_id: object, body: Json, moving: str | None) -> datetime:
        kind, start = self._type(type_id), _moment(body.get("start"))
        if start not in self._free(kind, start, start + timedelta(minutes=kind.minutes), moving):
            raise _error(400, _NOT_FREE)
        return start

    def _slots(self, query: dict[str, str]) -> Json:
        kind, moving = self._type(query.get("eventTypeId")), query.get("bookingUidToReschedule")
        zone: tzinfo = ZoneInfo(query.get("timeZone", "UTC"))
        days = defaultdict[str, list[Json]](list)
        for at in self._free(kind, _moment(query.get("start")), _moment(query.get("end")), moving):
            text = at.astimezone(zone).isoformat(timespec="milliseconds")
            days[text[:10]].append({"start": text})
        return days

    def _free(
        self, kind: EventType, first: datetime, last: datetime, moving: str | None
    ) -> Iterator[datetime]:
        own = {type_id for type_id, each in self.event_types.items() if each.host == kind.host}
        since, until = _stamp(first), _stamp(last)
        busy = self.elsewhere + [
            (_moment(each["start"]), _moment(each["end"]))
            for uid, each in self.bookings.items()
            if each["end"] > since and each["start"] < until and each["eventTypeId"] in own
            if each["status"] == "accepted" and uid != moving
        ]
        length = timedelta(minutes=kind.minutes)
        day = first.astimezone(self.zone).replace(hour=0, minute=0, second=0)
        while day < last:
            near = [(a, b) for a, b in busy if a < day + kind.closes and b > day]
            at = max(day + kind.opens, first.astimezone(self.zone))
            while at + length <= day + kind.closes:
                fits = at <= last - length and at.timestamp() > self.clock()
                if fits and not any(a < at + length and b > at for a, b in near):
                    yield at
                at += timedelta(minutes=kind.step)
            day += timedelta(days=1)

    def _list(self, query: dict[str, str]) -> Response:
        take, skip = int(query.get("take", 100)), int(query.get("skip", 0))
        if not 1 <= take <= 250:
            raise _error(400, "take must not be greater than 250")
        statuses = set(query.get("status", "upcoming").split(","))
        found = [each for each in self.bookings.values() if statuses & self._statuses(each)]
        if "eventTypeIds" in query:
            ids = query["eventTypeIds"].split(",")
            found = [each for each in found if str(each["eventTypeId"]) in ids]
        for name, key in (("afterStart", "start"), ("afterCreatedAt", "createdAt")):
            least = _stamp(_moment(query[name])) if name in query else ""
            found = [each for each in found if each[key] >= least]
        if "beforeEnd" in query:
            most = _stamp(_moment(query["beforeEnd"]))
            found = [each for each in found if each["end"] <= most]
        stop = skip + min(take, self.page_size)
        pagination = {"totalItems": len(found), "hasNextPage": stop < len(found)}
        return _success(found[skip:stop], pagination=pagination)

    def _statuses(self, booking: Json) -> set[str]:
        """The values of the listing's `status` that find it."""
        if booking["status"] in ("cancelled", "rejected"):
            return {"cancelled"}
        if _moment(booking["end"]).timestamp() < self.clock():
            return {"past"}
        return {"upcoming", "unconfirmed"} if booking["status"] == "pending" else {"upcoming"}


def _body(request: Request, known: set[str]) -> Json:
    body = request.fields(otherwise=_error(400, "Bad Request Exception"))
    if unknown := body.keys() - known:
        raise _error(400, f"property {min(unknown)} should not exist")
    return body


def _moment(text: object) -> datetime:
    try:
        moment = datetime.fromisoformat(str(text))
    except ValueError:
        raise _error(400, f"{text} must be a valid ISO 8601 date string") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC)


def _stamp(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%FT%T}.000Z"
