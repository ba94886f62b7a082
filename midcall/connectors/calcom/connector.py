"""Cal.com, which decides what is free, and gives a booking a new uid whenever it moves."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial
from math import inf

import phonenumbers

from midcall.connectors.calcom.api import PAGE, Api, Json, is_live
from midcall.connectors.calcom.event_types import EventTypes, limits
from midcall.connectors.calcom.settings import CALENDAR
from midcall.features.appointments.booking_rules import BookingRules, Wish
from midcall.features.appointments.bookings import Booking
from midcall.features.appointments.host import (
    AHEAD_S,
    DAY_S,
    Entry,
    Host,
    Taken,
    has_proposed_id,
    instant,
    notes,
    side_by_side,
    stamp,
    title,
)
from midcall.systems.connector import Connector, Finding, Wiring
from midcall.toolbox.errors import Unavailable
from midcall.toolbox.lookup import Lookup
from midcall.toolbox.system import RequestFailed

# The key in a booking's metadata that holds the proposed id. A move keeps it.
MARK = "midcall"
# How many lists of free times are read ahead in a minute, and of bookings. Cal.com allows 120.
AHEAD_A_MINUTE = 30
# It asks a connected Google calendar about 90 days at a time, with a margin of its own. A longer
# period would slow the one request that a question about tomorrow waits for too.
TWELVE_WEEKS_S = 86 * DAY_S
# Once those hold more than a page of someone's bookings, calls read only five weeks for this long.
FULL_S = 3600
_PENDING = "the booking awaits confirmation in Cal.com"
_NOT_FREE = ("already has booking", "not available", "no_available_users", "can't be booked at")

Run = tuple[int, int, int]
"""Start times at equal distances, as the arguments of `range`."""


class CalCom(Host):
    """A `Host` whose calendars are event types, and whose events are their bookings."""

    name = "cal.com"
    decides_starts = True
    ahead_a_minute = AHEAD_A_MINUTE

    def __init__(self, wiring: Wiring) -> None:
        self._calendar = calendar = CALENDAR.of(wiring.settings)
        self._api = Api(calendar)
        self.systems = [self._api.system]
        self._event_types = EventTypes(self._api, wiring.clock)
        self._types_of = {who: sorted(calendar.event_types_of(who)) for who in calendar.resources}
        self._owners = {each: who for who, ids in self._types_of.items() for each in ids}
        self._longest_s = 60 * max(map(calendar.minutes_of, ("", *calendar.services)))
        self._rules = BookingRules(wiring)
        self._clock = wiring.clock
        self._zone = wiring.settings.timezone
        self._warnings: list[str] = []
        self._full_until = -inf
        most = AHEAD_A_MINUTE // len(self._owners)
        self._coming = Lookup(self._coming_starts, self.name, "free times", most_a_minute=most)

    def lookups(self, asked_as: type) -> Sequence[Lookup]:
        return [self._coming]

    def ahead_s(self) -> float:
        return AHEAD_S if self._clock.monotonic() < self._full_until else TWELVE_WEEKS_S

    def starts(self, resource: str, wish: Wish, start: float, end: float) -> set[float]:
        type_id, old = self._calendar.event_type(resource, wish.service), wish.moving
        self._event_types.require(type_id, self._calendar.minutes_of(wish.service))
        if old and old.resource == resource and self.can_keep_event(old, wish.service):
            return set(self._slots(type_id, start, end, bookingUidToReschedule=old.event_id or ""))
        if end < self._clock.time() + self.ahead_s() and (kept := self._coming.kept()):
            first, last, by_type = kept
            if first <= start and end <= last:
                runs = (range(*run) for run in by_type[type_id] if run[0] <= end and run[1] > start)
                return {at for run in runs for at in run}
        return set(self._slots(type_id, start, end))

    def _coming_starts(self) -> tuple[float, float, dict[str, list[Run]]]:
        """A period, and by event type the start times in it."""
        start, end = self._clock.time() - DAY_S, self._clock.time() + self.ahead_s()
        found = side_by_side(partial(self._slots, start=start, end=end), list(self._owners))
        return start, end, dict(zip(self._owners, map(_runs, found), strict=True))

    def _slots(self, type_id: str, start: float, end: float, **more: str) -> list[float]:
        # It counts start times from the start of the period, so only whole days always agree.
        first, last = (datetime.fromtimestamp(at, self._zone).date() for at in (start, end))
        start, end = instant(first, self._zone), instant(last + timedelta(days=1), self._zone)
        query = {"eventTypeId": type_id, "start": stamp(start), "end": stamp(end - 1), **more}
        days = self._api.send("GET", "slots", params=query | {"timeZone": self._zone.key})
        return [_instant(slot["start"]) for slots in days.values() for slot in slots]

    def busy(self, resource: str, start: float, end: float) -> list[Entry]:
        """Its bookings. A pending one counts, though Cal.com may still offer its time."""
        # Only those that lie wholly within the period are listed.
        period = {
            "afterStart": stamp(start - self._longest_s),
            "beforeEnd": stamp(end + self._longest_s),
        }
        entries = list(map(_entry, self._bookings(resource, period)))
        far = self._clock.time() + TWELVE_WEEKS_S
        if sum(each.starts_at < far for each in entries) > PAGE:
            self._full_until = self._clock.monotonic() + FULL_S
        return entries

    def find(self, booking: Booking) -> Entry | None:
        if not (found := self._current(booking)):
            return None
        if found["status"] == "accepted":
            return _entry(found)
        if booking.state == "held" and _instant(found["start"]) > self._clock.time():
            raise Unavailable(_PENDING)  # Neither made nor failed, so its check comes back.
        return None

    def add(self, booking: Booking) -> str:
        attendee = {
            "name": title(booking),
            "email": self._calendar.attendee_email,
            "timeZone": self._zone.key,
        }
        if booking.caller and _is_valid(booking.caller):  # The notes have it in any case.
            attendee["phoneNumber"] = booking.caller
        body = {
            "eventTypeId": int(self._calendar.event_type(booking.resource, booking.service)),
            "attendee": attendee,
            "bookingFieldsResponses": {"notes": notes(booking)},
            "metadata": {MARK: booking.event_id},
        }
        return self._take("bookings", body, booking)

    def can_keep_event(self, booking: Booking, service: str) -> bool:
        event_type, who = self._calendar.event_type, booking.resource
        is_same = event_type(who, booking.service) == event_type(who, service)
        return is_same and self._is_in(booking, who)

    def move(self, booking: Booking) -> str:
        body = {"reschedulingReason": _summary(booking)}
        return self._take(f"bookings/{booking.event_id}/reschedule", body, booking)

    def rename(self, booking: Booking) -> str | None:
        """An attendee's name is fixed. A move to the same time shows staff the new one."""
        found = self._current(booking)
        if found and found.get("reschedulingReason") == _summary(booking):
            return None
        try:
            return self.move(booking)
        except Taken:
            raise Unavailable("Cal.com does not move a booking to its own time") from None

    def remove(self, booking: Booking) -> None:
        """Its last known uid is tried first. The answer tells if that has been moved since."""
        if not has_proposed_id(booking) and self._cancel(booking.event_id, allow=[400, 404]):
            return
        if found := self._current(booking):
            self._cancel(found["uid"])
        else:
            self.check(booking.resource)

    def _cancel(self, uid: str | None, allow: Sequence[int] = ()) -> bool:
        body = {"cancellationReason": "Cancelled through midcall"}
        ended = self._api.send("POST", f"bookings/{uid}/cancel", json=body, allow=allow)
        if ended and is_live(ended):
            raise RequestFailed("Cal.com does not confirm the cancellation")
        return bool(ended and not ended.get("rescheduledToUid"))

    def check(self, resource: str) -> None:
        side_by_side(self._event_types.read, self._types_of[resource])

    def warm(self) -> None:
        side_by_side(self._event_types.get, list(self._owners))

    def probe(self) -> str:
        self._warnings = [
            f"Event type {type_id} {limit}."
            for type_id in self._owners
            for limit in limits(self._event_types.read(type_id))
        ]
        for resource in self._types_of:
            self._warnings += self._probe(resource)
        return "the key's user can manage each event type, and the coming four weeks can be read"

    def findings(self) -> list[Finding]:
        return [Finding("warning", self.name, each) for each in dict.fromkeys(self._warnings)]

    def _probe(self, resource: str) -> Iterator[str]:
        period = self._clock.time(), self._clock.time() + 28 * DAY_S
        self.busy(resource, *period)
        services = self._calendar.services or [""]
        for service in (each for each in services if self._rules.gives(resource, each)):
            wish = Wish(service, 60 * self._calendar.minutes_of(service), [resource])
            starts = self.starts(resource, wish, *period)
            about = f"Event type {self._calendar.event_type(resource, service)}"
            if not starts:
                yield f"{about} has no free time in the coming four weeks: check its availability."
            on_duty = partial(self._rules.is_on_duty, resource)
            if unused := sum(not on_duty(at, at + wish.length_s) for at in starts):
                yield f"{about} has {unused} free times outside [hours], which callers do not get."

    def _is_in(self, booking: Booking, resource: str) -> bool:
        return booking.calendar == self._calendar.address(resource)

    def _bookings(self, resource: str, query: Json) -> list[Json]:
        return self._api.bookings(query | {"eventTypeIds": ",".join(self._types_of[resource])})

    def _current(self, booking: Booking) -> Json | None:
        """Its live booking with this resource, after however many moves."""
        if has_proposed_id(booking):
            # The margin is for a difference between the clocks.
            since = {"afterCreatedAt": stamp(booking.created_at - 3600)}
            recent = self._bookings(booking.resource, since)
            return next((each for each in recent if _mark(each) == booking.event_id), None)
        uid = booking.event_id
        while found := uid and self._api.send("GET", f"bookings/{uid}", allow=[404]):
            if is_live(found):
                owner = self._owners.get(str(found.get("eventTypeId")))
                # An event type may have left `event_types` since.
                stays = owner is None and self._is_in(booking, booking.resource)
                return dict(found) if stays or owner == booking.resource else None
            uid = found.get("rescheduledToUid")
        return None

    def _take(self, path: str, body: Json, booking: Booking) -> str:
        """Ask for a booking's time, and give the uid of what Cal.com has accepted for it."""
        try:
            made = self._api.send("POST", path, json=body | {"start": stamp(booking.starts_at)})
        except RequestFailed as error:
            is_conflict = error.response and error.response.status_code == 409
            if is_conflict or (error.rejected and any(each in str(error) for each in _NOT_FREE)):
                raise Taken from None
            raise
        if made["status"] != "accepted":
            raise RequestFailed(_PENDING)
        if not (isinstance(uid := made["uid"], str) and uid.strip()):
            raise RequestFailed("Cal.com does not name the booking")
        return uid


def _runs(starts: Iterable[float]) -> list[Run]:
    """Each question decodes all that its call keeps, so a free day is three numbers."""
    runs: list[list[int]] = []
    for at in sorted({*map(int, starts)}):
        if runs and (len(run := runs[-1]) == 1 or at - run[-1] == run[1] - run[0]):
            run.append(at)
        else:
            runs.append([at])
    return [(run[0], run[-1] + 1, run[1] - run[0] if run[1:] else 1) for run in runs]


def _entry(booking: Json) -> Entry:
    times = _instant(booking["start"]), _instant(booking["end"])
    if booking["status"] != "accepted":
        return Entry(None, *times)
    entry = Entry(booking["uid"], *times, former_id=booking.get("rescheduledFromUid"))
    match booking["attendees"]:
        # One person's own booking, made elsewhere, which they may manage by phone.
        case [{"name": name, "phoneNumber": str(number)} as attendee] if not (
            _mark(booking) or booking.get("recurringBookingUid") or "seatUid" in attendee
        ):
            return entry._replace(title=name, text=number)
    return entry


def _is_valid(number: str) -> bool:
    """Cal.com refuses a whole booking over a number that its country's plan does not have."""
    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(number))
    except phonenumbers.NumberParseException:
        return False


def _mark(booking: Json) -> str | None:
    return dict(booking.get("metadata") or {}).get(MARK)


def _summary(booking: Booking) -> str:
    return f"{title(booking)}\n{notes(booking)}"


def _instant(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def connect(wiring: Wiring) -> Connector:
    return CalCom(wiring)
