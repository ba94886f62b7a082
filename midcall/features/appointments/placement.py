"""Taking a slot: first in our own table, and then in the outside calendar."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime
from math import inf

from midcall.business.agenda import OFFERED
from midcall.business.desk import write_key
from midcall.features.appointments.booking_rules import DAY, BookingRules, Opening, Slot, Wish
from midcall.features.appointments.bookings import CONSOLE, Booking, Owner, wall_clock
from midcall.features.appointments.calendar_sync import CalendarSync
from midcall.features.appointments.fields import Fields, NoteAndFields
from midcall.features.appointments.host import Taken
from midcall.features.appointments.occupancy import Occupancy, reach
from midcall.features.appointments.offers import from_day, nearest
from midcall.features.appointments.settings import CALENDAR
from midcall.features.appointments.stored import Obstacle, StoredBookings, Use
from midcall.features.appointments.vacancies import Vacancies
from midcall.speech import AnyOf
from midcall.systems.connector import Wiring
from midcall.toolbox.call import Call
from midcall.toolbox.errors import Refused, Unavailable
from midcall.translation import N_

CHANGING = "another write is changing that appointment"


class Placement:
    """Books a `Wish` at a time, in place of `wish.moving` if any.

    Without `details`, a moved booking keeps its own.
    """

    def __init__(
        self,
        wiring: Wiring,
        rules: BookingRules,
        rows: StoredBookings,
        sync: CalendarSync,
        fields: Fields,
    ) -> None:
        self._calendar = CALENDAR.of(wiring.settings)
        self._zone = wiring.settings.timezone
        self._clock = wiring.clock
        self._rules = rules
        self._rows = rows
        self._sync = sync
        self._fields = fields
        self.vacancies = Vacancies(self._calendar, rules, sync.reads, rows)

    def place(
        self,
        call: Call,
        wish: Wish,
        when: datetime,
        owner: Owner,
        details: NoteAndFields | None = None,
    ) -> Booking:
        """Book for a caller, or raise why not with the nearest times.

        The hours and the calendars are read now, whatever the caller was offered earlier.
        """
        window = self._rules.window_at(when.timestamp())
        start = window.start if window else when.timestamp()
        if wish.keeps(when.timestamp()):
            start = when.timestamp()
        free = self._free(call, wish, self._rules.local(start))
        opening = next((each for each in free if each.slot.start == start), None)
        if opening is None:
            if when in call.offered(ever=True):  # It must not be offered again.
                self._sync.reads.coming_weeks.outdate()
            raise self._why_not(call, wish, when, free)
        if start != when.timestamp() and self._rules.local(start) not in call.offered(ever=True):
            raise call.ask("agenda.window", times=AnyOf([self._rules.start_of(opening.slot)]))
        if wish.moving is None:
            details = self._fields.complete(call, details or NoteAndFields())
        wanted = self._booking(call, wish, opening.slot, owner, details)
        match self._take(wanted, wish, opening, self._calendar.max_per_caller):
            case Booking() as booking:
                return booking
            case Obstacle.TAKEN:  # Losing a race means that `free` is out of date.
                raise self._why_not(call, wish, when, None)
            case Obstacle.TOO_MANY:
                cause = N_("The caller has as many appointments as one caller may book")
                raise Refused(call.say("agenda.too_many"), cause=cause)
            case Obstacle.CHANGING:
                raise Unavailable(CHANGING)

    def take(
        self,
        call: Call,
        wish: Wish,
        start: float,
        owner: Owner,
        details: NoteAndFields | None = None,
    ) -> Booking | Obstacle:
        """Book for staff: at any time that is free, without the hours and limits of callers."""
        wanted = Opening(self._rules.slot_at(wish, start), wish.resources, wish.rooms)
        for opening in _own(wish, start) or self.vacancies.among(call, wish, [wanted]):
            return self._take(
                self._booking(call, wish, opening.slot, owner, details), wish, opening
            )
        return Obstacle.TAKEN

    def _free(self, call: Call, wish: Wish, when: datetime) -> list[Opening]:
        """Those around a time. An appointment can always keep the time that it has."""
        start, old = when.timestamp(), wish.moving
        if not (old and old.starts_at == start):
            self._rules.check_horizon(call, when.date())
            return self.vacancies.around(call, wish, when)
        slot = self._rules.slot_at(wish, start)
        working = (self._rules.working(each, *slot[:2]) for each in (wish.resources, wish.rooms))
        return (
            _own(wish, start)
            or self.vacancies.among(call, wish, [Opening(slot, *working)])
            or self.vacancies.around(call, wish, when)
        )

    def _take(
        self, wanted: Booking, wish: Wish, opening: Opening, most: float = inf
    ) -> Booking | Obstacle:
        def choose(uses: Sequence[Use]) -> Booking | None:
            left: Opening | None = opening
            if not wish.keeps(wanted.starts_at):
                left = Occupancy(self._calendar, wish, uses, {}).left_of(opening)
            if left is None:
                return None
            resource = left.resources[0]
            event_id = self._sync.event_id(wanted.key, resource, wish.moving, wish.service)
            return replace(
                wanted,
                state="held" if event_id else "booked",
                resource=resource,
                room=next(iter(left.rooms), ""),
                event_id=event_id,
                calendar=self._sync.addresses.get(resource),
            )

        period = reach(self._calendar, wanted.starts_at, wanted.ends_at)
        taken = self._rows.take(wanted, period, choose, most)
        if isinstance(taken, Obstacle):
            return taken
        try:
            self._sync.place(taken, wish.moving)
        except Taken:
            return Obstacle.TAKEN
        return replace(taken, state="booked")

    def _booking(
        self, call: Call, wish: Wish, slot: Slot, owner: Owner, details: NoteAndFields | None
    ) -> Booking:
        """All but its resource and room, which are chosen under the write lock."""
        key, old = write_key(call), wish.moving
        if details is None:
            details = NoteAndFields(old.note, self._fields.values(old)) if old else NoteAndFields()
        return Booking(
            key=key,
            changed_by=key,
            state="held",
            resource="",
            service=wish.service,
            starts_at=slot.start,
            ends_at=slot.end,
            is_window=slot.is_window,
            party_size=wish.party_size,
            platform=call.platform,
            call_id=call.id or "",
            language=old.language if old and call.platform == CONSOLE else call.language,
            created_at=self._clock.time(),
            replaces=old.id if old else None,
            first_id=old.lasting_id if old else None,
            title=old.title if old else None,
            agreed=wall_clock(slot.start, self._zone),
            **owner._asdict(),
            **self._fields.columns(details, old),
        )

    def _why_not(
        self, call: Call, wish: Wish, when: datetime, same_day: Sequence[Opening] | None
    ) -> Refused:
        """With the nearest free times: that day's, else the next day's with any, else any."""
        own = wish.moving and wish.moving.starts_at
        refused = (own, when.timestamp())

        def others(free: Sequence[Opening]) -> list[datetime]:
            return [self._rules.start_of(o.slot) for o in free if o.slot.start not in refused]

        def since(day: date) -> list[datetime]:
            return others(self.vacancies.first_in(call, wish, from_day(day)))

        if same_day is None:
            same_day = self.vacancies.around(call, wish, when)
        later = self._rules.day_of(when, wish, self._rules.hours()) + DAY
        free = others(same_day) or since(later) or since(call.now.date())
        said = [self._cause(call, wish, when), *[call.say("agenda.kept")] * bool(wish.moving)]
        if not free:
            return Refused(" ".join([*said, call.say("agenda.nothing_near")]))
        times = AnyOf(nearest(free, when))
        return Refused(" ".join([*said, call.say("agenda.nearest", times=times)]))

    def _cause(self, call: Call, wish: Wish, when: datetime) -> str:
        if not self._rules.hours().is_open(when):
            call.explain(N_("The business is closed at that time"))
            return call.say("agenda.closed", when=when)
        if when.timestamp() < self._rules.earliest(call):
            call.explain(N_("That time is too soon to book"))
            return call.say("agenda.too_soon", when=when)
        call.explain(N_("That time is not free"))
        others = [name for name in self._calendar.staff if name not in wish.resources]
        others = [name for name in others if self._rules.gives(name, wish.service)]
        # A search is for anyone, but a move stays with its member of staff.
        if others and wish.moving and when in call.offered():
            for opening in self.vacancies.around(call, wish._replace(resources=others), when):
                if opening.slot.start == when.timestamp():
                    return call.say("agenda.only_with", options=AnyOf(opening.resources[:OFFERED]))
        return call.say("agenda.taken", when=when)


def _own(wish: Wish, start: float) -> list[Opening]:
    """What the appointment has already, if that is all that the wish needs."""
    old = wish.moving
    if not (old and wish.keeps(start)):
        return []
    slot = Slot(old.starts_at, old.ends_at, is_window=bool(old.is_window))
    return [Opening(slot, [old.resource], [old.room] if old.room else [])]
