"""Whether an event type can be booked by phone."""

from collections.abc import Iterator

from midcall.clock import Clock
from midcall.connectors.calcom.api import Api, Json
from midcall.systems.hints import hinting
from midcall.toolbox.errors import Unavailable

KEPT_S = 300
# What a booking of ours answers, or Cal.com fills in.
_ANSWERED = {
    "name",
    "email",
    "notes",
    "attendeePhoneNumber",
    "rescheduleReason",
    "title",
    "location",
}
_WHOSE = "event type {} must exist, and the key's user must own it, host it or be its team's admin"


class EventTypes:
    """Reads event types, and keeps each for `KEPT_S`."""

    def __init__(self, api: Api, clock: Clock) -> None:
        self._api = api
        self._clock = clock
        self._kept: dict[str, tuple[float, Json]] = {}

    def read(self, type_id: str) -> Json:
        """Ask Cal.com now. It shows an event type only to those who can see its bookings."""
        with hinting(dict.fromkeys((403, 404), _WHOSE.format(type_id))):
            event_type: Json = self._api.send("GET", f"event-types/{type_id}")
        self._kept[type_id] = self._clock.monotonic() + KEPT_S, event_type
        return event_type

    def get(self, type_id: str) -> Json:
        """As it was within the last few minutes."""
        until, event_type = self._kept.get(type_id, (0, {}))
        return event_type if event_type and self._clock.monotonic() < until else self.read(type_id)

    def require(self, type_id: str, minutes: int) -> None:
        """Raise `Unavailable`, naming the fix, unless it gives one plain booking of this length."""
        if obstacles := list(_obstacles(self.get(type_id), minutes)):
            raise Unavailable(f"Cal.com's event type {type_id} {'; it '.join(obstacles)}")


def limits(event_type: Json) -> Iterator[str]:
    """What works, but not as a caller would hope."""
    if _is_on(event_type.get("confirmationPolicy")):
        yield 'requires confirmation, so callers hear "not confirmed yet" and need a call back'
    for key, what in (("disableCancelling", "cancelling"), ("disableRescheduling", "moving")):
        if (event_type.get(key) or {}).get("disabled"):
            yield f"has {what} switched off, which may keep callers from it too"
    if "attendeePhoneNumber" in _required(event_type):
        yield "requires a phone number, so callers who withhold theirs cannot book"


def _obstacles(event_type: Json, minutes: int) -> Iterator[str]:
    # A move can put a booking back to the default length, so other lengths are of no use.
    if (length := event_type["lengthInMinutes"]) != minutes:
        yield f"lasts {length} minutes, not {minutes}: change either, or see calendar.event_types"
    unfit = {
        "is recurring": _is_on(event_type.get("recurrence")),
        "has seats": _is_on(event_type.get("seats")),
        "asks for payment": event_type.get("price"),
        "verifies the booker's e-mail": event_type.get("requiresBookerEmailVerification"),
    }
    yield from (f"{what}: switch that off" for what, is_so in unfit.items() if is_so)
    if questions := sorted(_required(event_type) - _ANSWERED):
        yield f"requires answers to {', '.join(questions)}: make those optional"


def _required(event_type: Json) -> set[str]:
    fields = event_type.get("bookingFields", ())
    return {each["slug"] for each in fields if each.get("required") and not each.get("hidden")}


def _is_on(option: Json | None) -> bool:
    return bool(option and not option.get("disabled"))
