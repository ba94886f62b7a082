"""Booking, changing and cancelling for staff: the same holds as callers, without their limits."""

from datetime import datetime
from typing import NamedTuple

from midcall.business.desk import write_key
from midcall.features.appointments.booking_rules import Wish
from midcall.features.appointments.bookings import Booking, Owner
from midcall.features.appointments.connector import AppointmentBook
from midcall.features.appointments.fields import NoteAndFields
from midcall.features.appointments.stored import Obstacle
from midcall.toolbox.call import Call
from midcall.toolbox.errors import Refused
from midcall.toolbox.run import note_change
from midcall.translation import N_

TAKEN = N_("That time is taken. Choose another time, member of staff or room.")
OUTDATED = N_("The appointment was changed or cancelled in the meantime. This is how it is now.")
CHANGING = N_("Another change to this appointment is not confirmed yet. Try again in a moment.")
NO_FIT = N_("No member of staff or room is meant for that. Choose one yourself.")
# What staff are told of, and can then overrule.
PAST = N_("That time has passed.")
OFF_DUTY = N_("That is outside the hours, or during an absence.")
UNSUITED = N_("That member of staff or room is not meant for this service or this many people.")
WARNINGS = (PAST, OFF_DUTY, UNSUITED)


class StaffRequest(NamedTuple):
    """What staff ask for. Without a member of staff or a room, any that suits will do."""

    start: datetime
    minutes: int
    service: str
    staff: str
    room: str
    party_size: int | None


class FrontDesk:
    """Does and checks one write of staff. A no is raised as `Refused`, with a text from above."""

    def __init__(self, book: AppointmentBook, call: Call, who: str) -> None:
        self._book = book
        self._rows = book.rows
        self._rules = book.rules
        self._call = call
        self._key = write_key(call)
        self._who = who

    def current(self, row_id: int, start: datetime | None) -> Booking:
        """A booked appointment as its calendar has it now, if it still starts when staff saw."""
        self._book.sync.refresh(filter(None, [self._rows.get(row_id)]))
        row = self._rows.get(row_id)
        if not (row and row.state == "booked" and start and row.starts_at == start.timestamp()):
            raise Refused(OUTDATED)
        return row

    def place(
        self,
        request: StaffRequest,
        owner: Owner,
        details: NoteAndFields,
        old: Booking | None,
        *,
        anyway: bool,
    ) -> None:
        """Book it, in place of `old` if any. `anyway` overrules the `WARNINGS`."""
        wish, warnings = self._wish(request, old)
        if warnings and not anyway:
            raise Refused(" ".join(warnings))
        start = request.start.timestamp()
        match self._book.placement.take(self._call, wish, start, owner, details):
            case Booking() as booking:
                note_change(once_per_key=True)
                self._book.stranded.note_entered(booking, self._who)
            case Obstacle.CHANGING:
                raise Refused(CHANGING)
            case _:
                raise Refused(TAKEN)

    def is_placed(self) -> bool:
        """Whether this write's booking was made. One that reached the calendar is finished."""
        booking = self._rows.made_by(self._key)
        if booking and booking.state == "held":
            if not self._book.sync.settle(booking):
                return False
            self._book.stranded.note_entered(booking, self._who)
        return booking is not None

    def cancel(self, row_id: int, start: datetime) -> None:
        if self.is_cancelled():  # A person may retry a write that did happen.
            return
        booking = self.current(row_id, start)
        if not self._rows.mark(booking, self._key):
            raise Refused(CHANGING)
        self._book.withdraw(booking, self._key, self._who)

    def is_cancelled(self) -> bool:
        """Whether this write's cancellation was made. One that reached the calendar is finished."""
        booking = self._rows.changed_by(self._key)
        if booking and booking.state == "booked":
            if self._book.sync.locate(booking):
                return False
            self._rows.cancel(booking, self._who)
        return booking is not None

    def _wish(self, request: StaffRequest, old: Booking | None) -> tuple[Wish, list[str]]:
        """With the warnings about it. There are none for what an appointment has already."""
        start, service, rules = request.start.timestamp(), request.service, self._rules
        preferred = [old.resource, old.room] if old else []
        able, able_rooms = rules.candidates(service, request.party_size, preferred)
        # Where there is no staff, the room is the resource.
        who, room = (
            (request.staff, request.room) if rules.rooms else (request.staff or request.room, "")
        )
        resources, rooms = [who] if who else able, [room] if room else able_rooms
        wish = Wish(service, 60 * request.minutes, resources, old, rooms, request.party_size)
        if wish.keeps(start) and old and room in ("", old.room):
            return wish, []
        is_known = {*resources} <= {*rules.resources} and {*rooms} <= {*rules.rooms}
        if not (resources and is_known) or (rules.needs_room(service) and not rooms):
            raise Refused(NO_FIT)
        end = rules.slot_at(wish, start).end
        working, open_rooms = rules.working(resources, start, end), rules.working(rooms, start, end)
        is_new_time = not old or old.starts_at != start
        found = {
            PAST: is_new_time and end <= self._call.now.timestamp(),
            OFF_DUTY: not working or (rooms and not open_rooms),
            UNSUITED: (who and who not in able) or (room and room not in able_rooms),
        }
        wish = wish._replace(resources=working or resources, rooms=open_rooms or rooms)
        return wish, [warning for warning in WARNINGS if found[warning]]
