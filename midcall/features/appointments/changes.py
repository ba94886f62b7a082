"""A caller's request to book, correct or move, weighed against what they already have."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from typing import Any, NamedTuple

from midcall.business.agenda import Answer, Appointment, Asker
from midcall.features.appointments.booking_rules import BookingRules, Wish
from midcall.features.appointments.bookings import Booking, Owner
from midcall.features.appointments.calendar_reads import planning
from midcall.features.appointments.corrections import (
    amended,
    better_name,
    corrected,
    note_given,
    same_person,
)
from midcall.features.appointments.fields import PARTY_SIZE, POSTCODE, Fields, NoteAndFields
from midcall.features.appointments.ownership import PENDING, Candidates, Ownership, is_of_call
from midcall.features.appointments.placement import Placement
from midcall.features.appointments.settings import CALENDAR
from midcall.features.appointments.stored import StoredBookings
from midcall.features.appointments.wishes import Wishes
from midcall.systems.connector import Wiring
from midcall.toolbox.call import Call
from midcall.toolbox.errors import Refused
from midcall.toolbox.run import note_change
from midcall.translation import N_

_HAS_ONE = N_("The caller already has an appointment at that time")


class CallerRequest(NamedTuple):
    """What a caller asks to book, in their own words. What they left out is empty."""

    when: datetime
    service: str
    staff: str
    note: str
    extra: Mapping[str, Any]


class CallerChanges:
    """Books, corrects and moves for a caller. A no or a question is raised as `Refused`."""

    def __init__(
        self,
        wiring: Wiring,
        rules: BookingRules,
        rows: StoredBookings,
        fields: Fields,
        wishes: Wishes,
        ownership: Ownership,
        placement: Placement,
    ) -> None:
        self._calendar = CALENDAR.of(wiring.settings)
        self._offer = wiring.offer
        self._rules = rules
        self._rows = rows
        self._fields = fields
        self._wishes = wishes
        self._ownership = ownership
        self._placement = placement

    def book(self, asker: Asker, request: CallerRequest, answer: Answer) -> Appointment:
        """As `Agenda.book`, for a name that has been heard."""
        call, when = asker.call, request.when
        given = self._wishes.details(asker, request.note, request.extra)
        linked = self._ownership.linked(asker)
        mine = [row for row in linked.own if is_of_call(call, row) and row.key != call.write_key]
        with planning(when.timestamp()):
            just_booked = self._ownership.current(mine)
            if old := corrected(asker, self._start_for(when), just_booked, answer):
                booked = self._correct(asker, old, request, given, linked)
            else:
                booked = self._book_anew(asker, request, given, linked)
        note_given(call, given.note)
        kept = same_person(asker, [row for row in just_booked if row != old])
        return replace(booked, besides=self._rules.start_of(kept)) if kept else booked

    def move(
        self, asker: Asker, when: date, to: datetime, staff: str, party_size: int | None
    ) -> Appointment:
        call = asker.call
        with planning(to.timestamp()):
            old = self._ownership.one(asker, when)
            call.mention(self._rules.start_of(old))
            wish = self._wishes.change(call, old, staff, party_size=party_size)
            if wish.keeps(self._start_for(to).timestamp()):
                raise self._has_it(call, old)
            theirs = replace(asker, name=old.name)
            self._check_move(theirs, wish, to, self._ownership.linked(theirs))
            moved = self._place(call, wish, to, Owner(old.name, old.caller, old.customer_id))
        return replace(moved, previous=self._rules.start_of(old))

    def shown(self, call: Call, booking: Booking) -> Appointment:
        return Appointment(
            self._rules.start_of(booking),
            self._wishes.choices.name(booking.service, call.language),
            booking.resource if booking.resource in self._calendar.staff else "",
            booking.state != "held",
            booking.name,
            party_size=booking.party_size,
        )

    def check_notice(self, call: Call, booking: Booking) -> None:
        """A time that was agreed in this call can always be undone in it."""
        if not self._rules.is_within_notice(booking):
            return
        row = booking
        while is_of_call(call, row):
            before = self._rows.get(row.replaces)
            if before is None or before.starts_at != row.starts_at:
                return
            row = before
        said = call.say("agenda.too_late", when=self._rules.start_of(booking))
        cause = N_("The appointment is too soon to be moved or cancelled by phone")
        raise Refused(f"{said} {call.say(self._offer(call))}", cause=cause)

    def _start_for(self, when: datetime) -> datetime:
        """The time itself, or the start of the arrival window that it lies in."""
        window = self._rules.window_at(when.timestamp())
        return self._rules.start_of(window) if window else when

    def _book_anew(
        self, asker: Asker, request: CallerRequest, given: NoteAndFields, linked: Candidates
    ) -> Appointment:
        """Where an earlier call booked that very time for them, new details correct that."""
        call, when = asker.call, request.when
        needs = self._wishes.needs(call, request.extra)
        wish = self._wishes.new(call, request.service, request.staff, needs.get(PARTY_SIZE))
        start = self._start_for(when).timestamp()
        if theirs := self._in_the_way(asker, wish, when, linked):
            if (theirs.starts_at, theirs.service) != (start, wish.service):
                raise self._has_it(call, theirs)
            request = CallerRequest(when, "", "", request.note, needs)
            return self._correct(replace(asker, name=theirs.name), theirs, request, given, linked)
        if self._ownership.is_redial(asker, *self._rules.slot_at(wish, start)[:2]):
            raise Refused(call.say("agenda.yours_then"), cause=_HAS_ONE)
        if self._calendar.area:
            if POSTCODE not in needs:
                raise self._fields.question(call, POSTCODE)
            given = given._replace(fields={**given.fields, POSTCODE: needs[POSTCODE]})
        owner = Owner(asker.name, call.caller, asker.customer_id)
        return self._read_back(self._place(call, wish, when, owner, given), given)

    def _correct(
        self,
        asker: Asker,
        old: Booking,
        request: CallerRequest,
        given: NoteAndFields,
        linked: Candidates,
    ) -> Appointment:
        """Put a booking right: its name, time, service, member of staff or details."""
        call, when = asker.call, request.when
        if old.state == "held":
            raise self._has_it(call, old)
        self._wishes.check_area(call, given.fields)
        party_size = request.extra.get(PARTY_SIZE)
        wish = self._wishes.change(call, old, request.staff, request.service, party_size)
        name = better_name(asker.name, old.name, call)
        stored = NoteAndFields(old.note, self._fields.values(old))
        details = amended(call, stored, given)
        if self._start_for(when).timestamp() == old.starts_at:
            when = self._rules.local(old.starts_at)
        if not wish.keeps(when.timestamp()):
            self._check_move(asker, wish, when, linked)
        elif (name, details) == (old.name, stored):
            if old.replaces or not is_of_call(call, old):
                raise self._has_it(call, old)
            return self._read_back(self.shown(call, old), given)
        booked = self._place(call, wish, when, Owner(name, old.caller, old.customer_id), details)
        return replace(self._read_back(booked, given), previous=self._rules.start_of(old))

    def _read_back(self, booked: Appointment, given: NoteAndFields) -> Appointment:
        return replace(booked, note=given.note, fields=self._fields.sayable(given.fields))

    def _check_move(self, asker: Asker, wish: Wish, when: datetime, linked: Candidates) -> None:
        if wish.moving and wish.moving.starts_at != self._start_for(when).timestamp():
            self.check_notice(asker.call, wish.moving)
        if theirs := self._in_the_way(asker, wish, when, linked):
            raise self._has_it(asker.call, theirs)

    def _in_the_way(
        self, asker: Asker, wish: Wish, when: datetime, linked: Candidates
    ) -> Booking | None:
        """The asker's own at that time. A household can be in two places at once, a person not."""
        call, moving = asker.call, wish.moving and wish.moving.id
        start, end, *_ = self._rules.slot_at(wish, self._start_for(when).timestamp())

        def overlapping(rows: Sequence[Booking]) -> list[Booking]:
            others = [row for row in rows if row.id != moving and row.key != call.write_key]
            return [row for row in others if row.starts_at < end and row.ends_at > start]

        linked = self._ownership.linked_for_write(asker, wish, linked)
        own, unproven = map(overlapping, linked)
        if unproven := [row for row in unproven if not row.missing]:
            own += self._ownership.proven(asker, unproven)
        return same_person(asker, overlapping(self._ownership.current(own)))

    def _place(
        self,
        call: Call,
        wish: Wish,
        when: datetime,
        owner: Owner,
        details: NoteAndFields | None = None,
    ) -> Appointment:
        if wish.service:  # A refusal offers other times, which are for the same service.
            self._wishes.note_sought(call, wish)
        booked = self.shown(call, self._placement.place(call, wish, when, owner, details))
        note_change(once_per_key=True)
        self._wishes.fulfilled(call)
        call.mention(booked.start)
        return booked

    def _has_it(self, call: Call, booking: Booking) -> Refused:
        phrase = "agenda.yours" if booking.state == "booked" else "agenda.pending"
        call.mention(when := self._rules.start_of(booking))
        return Refused(
            call.say(phrase, when=when), cause=_HAS_ONE if booking.state == "booked" else PENDING
        )
