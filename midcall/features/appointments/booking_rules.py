"""What the settings allow: which service, with whom and where, starting when."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta, tzinfo
from functools import cache, lru_cache, partial
from typing import NamedTuple

from midcall.features.appointments.bookings import Booking, as_said
from midcall.features.appointments.settings import CALENDAR
from midcall.settings.dated_hours import DatedHours
from midcall.settings.hours import Minutes
from midcall.settings.spans import DAY_MINUTES, to_minutes
from midcall.speech import name_key
from midcall.systems.connector import Wiring
from midcall.toolbox.call import Call
from midcall.toolbox.errors import Refused
from midcall.translation import N_

DAY = timedelta(days=1)


class Wish(NamedTuple):
    """What an appointment is to be, whenever it starts."""

    service: str
    length_s: float
    resources: Sequence[str]
    """Those that would do, in order of preference."""
    moving: Booking | None = None
    """The appointment whose place it takes."""
    rooms: Sequence[str] = ()
    """The same for the room that it takes besides. Empty if it needs none."""
    party_size: int | None = None

    def keeps(self, start: float) -> bool:
        """Whether the appointment whose place it takes occupies all that, if it starts then."""
        old = self.moving
        return bool(
            old
            and (old.starts_at, old.service, old.party_size)
            == (start, self.service, self.party_size)
            and (old.is_window or old.ends_at == start + self.length_s)
            and old.resource in self.resources
            and old.room in ("", *self.rooms)
        )


class Slot(NamedTuple):
    """A period that can be booked, in Unix seconds."""

    start: float
    end: float
    jobs: int = 1
    """How many appointments one resource can have in it."""
    is_window: bool = False


class Opening(NamedTuple):
    """A slot, with the resources and rooms that could take it, in order of preference."""

    slot: Slot
    resources: Sequence[str]
    rooms: Sequence[str]


class _Shift(NamedTuple):
    """In minutes after a day's midnight."""

    opens: int
    closes: int
    latest_end: int
    """Later than `closes` if the next day's first shift follows on at midnight."""


class BookingRules:
    """Answers from the settings and the hours alone, without looking at what is booked.

    A method's `hours` is one version of them for a whole search or page. Without it, the current
    ones count.
    """

    def __init__(self, wiring: Wiring) -> None:
        self._calendar = calendar = CALENDAR.of(wiring.settings)
        self._zone = wiring.settings.timezone
        self._now = wiring.clock.time
        self.hours = wiring.store.hours.current
        self.resources = calendar.resources
        self.rooms = calendar.shared_rooms
        self._all = {**self.resources, **self.rooms}
        # Every search goes through the same days. A change of hours is another `DatedHours`.
        self._roster = lru_cache(maxsize=256)(self._make_roster)

    def gives(self, resource: str, service: str) -> bool:
        """Anyone may carry on with a service that has left the settings since it was booked."""
        own = resource in self._all and self._all[resource].services
        listed = service in self._calendar.services
        return not (own and listed) or name_key(service) in map(name_key, own)

    def candidates(
        self, service: str, party_size: int | None = None, preferred: Sequence[str] = ()
    ) -> tuple[list[str], list[str]]:
        """The resources and the rooms that would do: the fewest seats first, then the preferred."""
        seats = {name: room.seats or 0 for name, room in self._calendar.rooms.items()}

        def ranked(names: Iterable[str]) -> list[str]:
            able = [name for name in names if self.gives(name, service)]
            able = [name for name in able if not 0 < seats.get(name, 0) < (party_size or 0)]
            return sorted(able, key=lambda name: (seats.get(name, 0), name not in preferred))

        return ranked(self.resources), ranked(self.rooms)

    def needs_room(self, service: str) -> bool:
        return any(self.gives(room, service) for room in self.rooms)

    def on_duty(self, resource: str, day: date, hours: DatedHours | None = None) -> Minutes:
        """The shifts that a resource or room begins on a day.

        One that has left the settings has the hours of the business.
        """
        hours = hours or self.hours()
        known = self._all.get(resource)
        return hours.on_duty(resource, known.hours, day) if known else to_minutes(hours.on(day))

    def duty(
        self, resource: str, day: date, hours: DatedHours | None = None
    ) -> list[tuple[float, float]]:
        """As instants, the shifts in which an appointment that starts on a day can lie."""
        hours = hours or self.hours()
        return [
            self._period(began, shift)
            for began in (day - DAY, day)
            for shift in self._shifts(resource, began, hours)
        ]

    def is_on_duty(self, resource: str, start: float, end: float) -> bool:
        """Whether one shift holds all of a period."""
        return any(
            a <= start and end <= b for a, b in self.duty(resource, self.local(start).date())
        )

    def working(self, resources: Iterable[str], start: float, end: float) -> list[str]:
        """Those that are on duty for all of a period."""
        return [each for each in resources if self.is_on_duty(each, start, end)]

    def day_of(self, when: datetime, wish: Wish, hours: DatedHours) -> date:
        """The day on which the shift began that has this moment: for a night, the day before."""
        minute, before = DAY_MINUTES + 60 * when.hour + when.minute, when.date() - DAY
        shifts = (each for who in wish.resources for each in self.on_duty(who, before, hours))
        return before if any(minute < closes for _, closes in shifts) else when.date()

    def windows(self, day: date, hours: DatedHours | None = None) -> list[Slot]:
        """A day's arrival windows. One is cut to the opening hours if over half of it is left."""
        spans = to_minutes((hours or self.hours()).on(day)) if self._calendar.windows else []
        at = partial(_instant, self._zone, day)
        return [
            Slot(at(max(first, opens)), at(min(last, closes)), jobs, is_window=True)
            for first, last, jobs in self._calendar.arrival_windows
            for opens, closes in spans
            if 2 * (min(last, closes) - max(first, opens)) > last - first
        ]

    def window_at(self, instant: float) -> Slot | None:
        day = self.local(instant).date()
        days = (day, day - DAY) if self._calendar.windows else ()
        return next((w for d in days for w in self.windows(d) if w.start <= instant < w.end), None)

    def slot_at(self, wish: Wish, start: float) -> Slot:
        """The window that opens then, or else the wish's own length from then."""
        window = self.window_at(start)
        if window and window.start == start:
            return window
        return Slot(start, start + wish.length_s, window.jobs if window else 1)

    def last_day(self, call: Call) -> date:
        return call.now.date() + timedelta(days=self._calendar.horizon_days)

    def check_horizon(self, call: Call, day: date) -> None:
        if day > (last := self.last_day(call)):
            cause = N_("That day is further ahead than callers can book")
            raise Refused(call.say("agenda.too_far", last=last), cause=cause)

    def earliest(self, call: Call) -> float:
        return call.now.timestamp() + 60 * self._calendar.notice_minutes

    def is_within_notice(self, booking: Booking) -> bool:
        """Whether it starts too soon for its caller to move or cancel it."""
        notice_s = self._calendar.cancel_notice.total_seconds()
        return notice_s > 0 and booking.starts_at < self._now() + notice_s

    def openings(self, call: Call, wish: Wish, day: date, hours: DatedHours) -> list[Opening]:
        """The slots of the shifts that begin on a day, in order, with who is on duty for each."""
        earliest, end = self.earliest(call), _instant(self._zone, self.last_day(call), DAY_MINUTES)
        wanted = Wish(wish.service, wish.length_s, tuple(wish.resources), rooms=tuple(wish.rooms))
        return [
            each for each in self._roster(wanted, day, hours) if earliest <= each.slot.start < end
        ]

    def local(self, instant: float) -> datetime:
        return datetime.fromtimestamp(instant, self._zone)

    def start_of(self, it: Slot | Booking) -> datetime:
        """As it is said: an arrival window with its end."""
        if isinstance(it, Booking):
            return it.start(self._zone)
        return as_said(it.start, it.end if it.is_window else None, self._zone)

    def _make_roster(self, wish: Wish, day: date, hours: DatedHours) -> list[Opening]:
        slots_in = cache(partial(self._slots, wish, day, hours))
        on_duty = dict[Slot, list[str]]()
        for resource in wish.resources:
            for shift in self._shifts(resource, day, hours):
                for slot in slots_in(shift):
                    on_duty.setdefault(slot, []).append(resource)
        rooms = [
            (room, *self._period(day, shift))
            for room in (wish.rooms if on_duty else ())
            for shift in self._shifts(room, day, hours)
        ]
        return [
            Opening(slot, who, [room for room, a, b in rooms if a <= slot.start and slot.end <= b])
            for slot, who in sorted(on_duty.items())
        ]

    def _shifts(self, resource: str, day: date, hours: DatedHours) -> list[_Shift]:
        def latest_end(closes: int) -> int:
            after = self.on_duty(resource, day + DAY, hours) if closes == DAY_MINUTES else []
            return closes + next((end for start, end in after if start == 0), 0)

        return [_Shift(a, b, latest_end(b)) for a, b in self.on_duty(resource, day, hours)]

    def _period(self, day: date, shift: _Shift) -> tuple[float, float]:
        return _instant(self._zone, day, shift.opens), _instant(self._zone, day, shift.latest_end)

    def _slots(self, wish: Wish, day: date, hours: DatedHours, shift: _Shift) -> list[Slot]:
        """Steps go by the wall clock and lengths by real time, which differ twice a year."""
        opens, closes = self._period(day, shift)
        if self._calendar.windows:
            return [w for w in self.windows(day, hours) if opens <= w.start and w.end <= closes]
        minutes = range(shift.opens, shift.closes, self._calendar.step_of(wish.service))
        starts = [_instant(self._zone, day, m) for m in minutes if _is_clear(self._zone, day, m)]
        return [Slot(at, at + wish.length_s) for at in starts if at + wish.length_s <= closes]


def _wall_clock(zone: tzinfo, day: date, minute: int) -> datetime:
    return datetime.combine(day, time(), zone) + timedelta(minutes=minute)


@lru_cache(maxsize=4096)
def _instant(zone: tzinfo, day: date, minute: int) -> float:
    return _wall_clock(zone, day, minute).timestamp()


@lru_cache(maxsize=4096)
def _is_clear(zone: tzinfo, day: date, minute: int) -> bool:
    """A time that the clock change skips or repeats cannot be agreed on by ear."""
    at = _wall_clock(zone, day, minute)
    return at.utcoffset() == at.replace(fold=1).utcoffset()
