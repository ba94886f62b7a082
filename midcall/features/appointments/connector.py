"""The agenda that tools are given, and its upkeep."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime, time
from inspect import Parameter

from midcall.business.agenda import Agenda, Answer, Appointment, Asker, Given
from midcall.business.customers import Customers
from midcall.business.desk import write_key
from midcall.business.proofs import Proofs
from midcall.features.appointments.booking_rules import BookingRules
from midcall.features.appointments.bookings import Booking
from midcall.features.appointments.calendar_changes import CalendarChanges
from midcall.features.appointments.calendar_sync import CalendarSync
from midcall.features.appointments.changes import CallerChanges, CallerRequest
from midcall.features.appointments.events import Announcer
from midcall.features.appointments.fields import PARTY_SIZE, Fields
from midcall.features.appointments.host import Host, side_by_side
from midcall.features.appointments.offers import from_day
from midcall.features.appointments.ownership import Ownership
from midcall.features.appointments.placement import CHANGING, Placement
from midcall.features.appointments.prices import Prices
from midcall.features.appointments.settings import CALENDAR
from midcall.features.appointments.stored import StoredBookings
from midcall.features.appointments.stranded import Stranded
from midcall.features.appointments.wishes import Wishes
from midcall.settings import SettingsError
from midcall.speech import Between, Window
from midcall.speech.person_names import hear_name
from midcall.store.writes import Write
from midcall.systems.connector import Chore, Connector, Finding, Wiring
from midcall.toolbox.call import Call
from midcall.toolbox.errors import Unavailable
from midcall.toolbox.hearing import SPELLED
from midcall.toolbox.lookup import Lookup
from midcall.toolbox.reply import one_line
from midcall.toolbox.run import note_change

log = logging.getLogger(__name__)

UPKEEP_EVERY_S = 300


class AppointmentBook(Connector, Agenda):
    """The built-in `Agenda`: our own table, kept in step with any outside `Host`."""

    name = "calendar"

    def __init__(self, wiring: Wiring, host: Host | None) -> None:
        self._wiring = wiring
        self._zone = wiring.settings.timezone
        self._calendar = CALENDAR.of(wiring.settings)
        self._host = host
        self.rules = BookingRules(wiring)
        self.fields = Fields(wiring)
        self._wishes = Wishes(wiring, self.rules, self.fields)
        self.rows = StoredBookings(wiring.store.database, Announcer(wiring).announce)
        self.sync = CalendarSync(host, self.rows, wiring)
        self.placement = Placement(wiring, self.rules, self.rows, self.sync, self.fields)
        self._ownership = Ownership(wiring, self.rows, self.sync)
        self._changes = CallerChanges(
            wiring,
            self.rules,
            self.rows,
            self.fields,
            self._wishes,
            self._ownership,
            self.placement,
        )
        self.stranded = Stranded(wiring, self.rules, self.rows, self.sync)
        self.sync.on_correction = self.stranded.review_one
        self.provides = [self.stranded, CalendarChanges(self.stranded)]
        if any(service.price for service in self._calendar.services.values()):
            self.provides = [*self.provides, Prices(wiring.settings, self._wishes.choices)]
        self.chores = [Chore("calendar", UPKEEP_EVERY_S, self.upkeep)]

    def choices(self, argument: str, language: str) -> Sequence[str] | None:
        return self._wishes.choices.names(argument, language)

    def arguments(self, parameter: str) -> Sequence[Parameter]:
        return self.fields.arguments(parameter)

    def fixed_starts(self, day: date) -> Sequence[datetime]:
        local = self.rules.local
        return [Between.of(local(each.start), local(each.end)) for each in self.rules.windows(day)]

    def lookups(self, asked_as: type) -> Sequence[Lookup]:
        return self.sync.reads.lookups()

    def hours_on(self, day: date) -> Sequence[tuple[time, time]]:
        return self.rules.hours().on(day)

    def usual_hours(self, weekday: int) -> Sequence[tuple[time, time]]:
        return self._wiring.settings.hours.usual(weekday)

    def free(self, call: Call, day: date, service: str = "", staff: str = "") -> list[datetime]:
        return self.search(call, from_day(day), service, staff)

    def search(
        self, call: Call, window: Window, service: str = "", staff: str = "", *, needs: Given = None
    ) -> list[datetime]:
        party_size = self._wishes.needs(call, needs or {}).get(PARTY_SIZE)
        wish = self._wishes.new(call, service, staff, party_size)
        self.rules.check_horizon(call, window.first)
        if service or staff:
            self._wishes.note_sought(call, wish)
        free = self.placement.vacancies.first_in(call, wish, window)
        return [self.rules.start_of(each.slot) for each in free]

    def appointments(self, asker: Asker) -> list[Appointment]:
        self._admit(asker)
        call = asker.call
        own = [self._changes.shown(call, row) for row in self._ownership.all(asker)]
        call.mention(own[0].start if len(own) == 1 else None)
        call.offer(each.start for each in own)
        return own

    def book(
        self,
        asker: Asker,
        when: datetime,
        service: str = "",
        staff: str = "",
        *,
        answer: Answer = "by repeating",
        note: str = "",
        details: Given = None,
    ) -> Appointment:
        self._admit(asker)
        call = asker.call
        if not (name := hear_name(one_line(asker.name), call.voice.language)):
            raise call.ask("agenda.whose", otherwise=SPELLED)
        if done := self._done_before(call):
            return done
        request = CallerRequest(when, service, staff, one_line(note), details or {})
        return self._changes.book(replace(asker, name=name), request, answer)

    def move(
        self, asker: Asker, when: date, to: datetime, staff: str = "", *, party: Given = None
    ) -> Appointment:
        self._admit(asker)
        if done := self._done_before(asker.call):
            return done
        return self._changes.move(asker, when, to, staff, (party or {}).get(PARTY_SIZE))

    def cancel(self, asker: Asker, when: date) -> Appointment:
        self._admit(asker)
        booking = self._ownership.one(asker, when)
        self._changes.check_notice(asker.call, booking)
        self.withdraw(booking, write_key(asker.call))
        asker.call.mention(None)
        return self._changes.shown(asker.call, booking)

    def withdraw(self, booking: Booking, key: str, who: str | None = None) -> None:
        """Cancel a booking, for the write with this key or for a person."""
        if not self.rows.mark(booking, key):
            raise Unavailable(CHANGING)
        self.sync.remove(booking)
        self.rows.cancel(booking, who)
        note_change()

    def placed(self, call: Call) -> Appointment | None:
        booking = self.rows.made_by(write_key(call))
        if booking and booking.state == "held":
            is_there = self.sync.settle(booking)
            return self._changes.shown(call, replace(booking, state="booked")) if is_there else None
        for row in self._ownership.current([booking] if booking else []):
            if booking and row.is_as_agreed(self._zone) and row.resource == booking.resource:
                return self._changes.shown(call, row)
        return None

    def cancelled(self, call: Call) -> Appointment | None:
        booking = self.rows.changed_by(write_key(call))
        if booking is None or (booking.state == "booked" and self.sync.locate(booking)):
            return None
        self.rows.cancel(booking)
        return self._changes.shown(call, booking)

    def booked_again(self, call: Call) -> bool:
        gone = self.rows.changed_by(write_key(call))
        return gone is not None and any(
            (row.caller, row.name) == (gone.caller, gone.name)
            for row in self.rows.standing(gone.starts_at, gone.ends_at)
        )

    def write_settled(self, write: Write) -> None:
        """What a person says of a write holds at once. If they are wrong, the sync lists it."""
        made, changed = self.rows.made_by(write.key), self.rows.changed_by(write.key)
        if made and made.state == "held":
            self.rows.tidy()
        elif changed and not made and write.state == "done":
            self.rows.cancel(changed)

    def upkeep(self) -> None:
        """Follow the settings, and what staff did to events that no caller asks about."""
        self.rows.tidy()
        if count := self.rows.keep_agreed_times(self._zone):
            log.warning("The time zone changed: %d appointments keep their time of day", count)
        try:
            self.sync.follow_all()
        finally:
            self.stranded.review()

    def probe(self) -> str:
        if self._host is None:
            return "the built-in calendar"
        count = len(side_by_side(self._host.check, list(self.rules.resources)))
        return f"{count} {self._calendar.kind} calendar{'s' * (count > 1)} can be read"

    def findings(self) -> Iterable[Finding]:
        return self.stranded.findings()

    def _admit(self, asker: Asker) -> None:
        if self._calendar.require_verification and asker.customer is None:
            proofs = self._wiring.find(Proofs)
            raise asker.call.ask(proofs.challenge(asker.call) if proofs else "failure.unverified")

    def _done_before(self, call: Call) -> Appointment | None:
        """A person may retry a write that did happen."""
        booking = self.rows.made_by(write_key(call))
        if booking and booking.state == "held":  # Not every calendar would refuse a second event.
            return self.placed(call)
        return self._changes.shown(call, booking) if booking else None


def connect(wiring: Wiring) -> Connector:
    if CALENDAR.of(wiring.settings).require_verification and not wiring.find(Customers):
        raise SettingsError(
            "Setting calendar.require_verification: there are no customers to verify callers "
            'against. Add [customers] with file = "customers.csv", or a system that has them.'
        )
    return AppointmentBook(wiring, wiring.find(Host))
