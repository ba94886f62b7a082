"""What is free: who is on duty, less the calendars' events and our own rows."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from itertools import islice

from midcall.features.appointments.booking_rules import DAY, BookingRules, Opening, Wish
from midcall.features.appointments.calendar_reads import CalendarReads
from midcall.features.appointments.host import proposed_id
from midcall.features.appointments.occupancy import Occupancy, reach
from midcall.features.appointments.offers import is_at, named
from midcall.features.appointments.settings import CalendarSettings
from midcall.features.appointments.stored import StoredBookings
from midcall.settings.dated_hours import DatedHours
from midcall.settings.spans import DAY_MINUTES, to_minutes
from midcall.speech import Window
from midcall.toolbox.call import Call

# Working days in each look at the calendars: most callers need only the first.
STRIDES = (1, 5, 25, 100, None)


class Vacancies:
    """Gives the openings that are free for a wish, each with only those who can take it."""

    def __init__(
        self,
        calendar: CalendarSettings,
        rules: BookingRules,
        reads: CalendarReads,
        rows: StoredBookings,
    ) -> None:
        self._calendar = calendar
        self._rules = rules
        self._reads = reads
        self._rows = rows

    def around(self, call: Call, wish: Wish, when: datetime) -> list[Opening]:
        """Those of the working day that a moment belongs to."""
        hours = self._rules.hours()
        day = self._rules.day_of(when, wish, hours)
        return self.among(call, wish, self._rules.openings(call, wish, day, hours))

    def among(self, call: Call, wish: Wish, openings: Sequence[Opening]) -> list[Opening]:
        return self._first_free(call, wish, [openings]) if openings else []

    def first_in(self, call: Call, wish: Wish, window: Window) -> list[Opening]:
        """Those in the window, on its first working day that has any within the horizon."""
        days = self._working_days(call, wish, window)
        for stride in STRIDES:
            batch = list(islice(days, stride))
            if batch and (free := self._first_free(call, wish, batch)):
                return free
        return []

    def _working_days(self, call: Call, wish: Wish, window: Window) -> Iterator[list[Opening]]:
        hours, today, wanted = self._rules.hours(), call.now.date(), named(window)
        first = max(window.first, today) - DAY
        last = min(window.last or date.max, self._rules.last_day(call))

        def fits(day: date, opening: Opening) -> bool:
            start = self._rules.start_of(opening.slot)
            if any(is_at(start, each) for each in wanted):
                return True
            if start.date() == day or day < today:
                return window.fits(start)
            # A night is part of the day on which it began, and not of the next.
            minute = DAY_MINUTES + 60 * start.hour + start.minute
            is_asked = any(s.holds(day) and s.start <= minute < s.end for s in window.stretches)
            return (
                is_asked and window.fits(day) and not any(s.covers(start) for s in window.excepted)
            )

        for day in (first + timedelta(days=n) for n in range((last - first).days + 1)):
            if _may_fit(window, day, hours):
                openings = self._rules.openings(call, wish, day, hours)
                if fitting := [each for each in openings if fits(day, each)]:
                    yield fitting

    def _first_free(
        self, call: Call, wish: Wish, days: Sequence[Sequence[Opening]]
    ) -> list[Opening]:
        """Neither the appointment being moved nor this write's own earlier try is in its way."""
        slots = [opening.slot for day in days for opening in day]
        start, end = reach(self._calendar, min(slots).start, max(slot.end for slot in slots))
        events, accepted = self._reads.look(wish, start, end)
        old = wish.moving
        own = {old and old.event_id, proposed_id(call.write_key or "")}
        events = {who: [e for e in events[who] if not e.id or e.id not in own] for who in events}
        uses = self._rows.uses(start, end, call.write_key, old.id if old else None)
        occupancy = Occupancy(self._calendar, wish, uses, events)

        def as_accepted(opening: Opening) -> Opening:
            start = opening.slot.start
            return opening._replace(
                resources=[r for r in opening.resources if start in accepted[r]]
            )

        for openings in days:
            left = map(occupancy.left_of, map(as_accepted, openings) if accepted else openings)
            if free := list(filter(None, left)):
                return free
        return []


def _may_fit(window: Window, day: date, hours: DatedHours) -> bool:
    """False if the business is shut at all the hours asked for, which spares each shift."""
    spans = to_minutes(hours.on(day))
    has_night = any(closes >= DAY_MINUTES for _, closes in spans)
    if not (window.fits(day) or (has_night and window.fits(day + DAY))):
        return False
    spans += to_minutes(hours.on(day - DAY))  # A shift can begin in the night before.
    return any(
        each.start < closes + night and opens + night < each.end
        for opens, closes in spans
        for each in window.stretches
        for night in (-DAY_MINUTES, 0, DAY_MINUTES)
        if night <= 0 or each.end < 2 * DAY_MINUTES
    )
