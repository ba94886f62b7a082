"""The writes behind the agenda's forms. The worker checks and retries them as it does a tool's."""

from datetime import datetime
from typing import Annotated

import orjson

from midcall.features.appointments.bookings import Owner
from midcall.features.appointments.connector import AppointmentBook
from midcall.features.appointments.fields import NoteAndFields
from midcall.features.appointments.front_desk import FrontDesk, StaffRequest
from midcall.toolbox.box import Toolbox
from midcall.toolbox.call import Call
from midcall.toolbox.spoken import Sensitive
from midcall.translation import N_

box = Toolbox()

# The names and arguments below as the console shows them, for its translations.
TITLES = (
    N_("Booking by staff"),
    N_("Cancellation by staff"),
    N_("Entered by"),
    N_("Anyway"),
    N_("Appointment"),
    N_("Was at"),
    N_("Fields"),
)


@box.job()
def booking_by_staff(
    call: Call,
    book: AppointmentBook,
    name: str,
    when: datetime,
    minutes: int,
    entered_by: str,
    service: str = "",
    staff: str = "",
    room: str = "",
    party_size: int | None = None,
    note: str = "",
    fields: Annotated[str, Sensitive] = "",
    appointment: int | None = None,
    was_at: datetime | None = None,
    anyway: bool | None = None,
) -> None:
    """Book a time, in place of an `appointment` if one is given. `fields` is JSON."""
    desk = FrontDesk(book, call, entered_by)
    if desk.is_placed():  # A person may retry a write that did happen.
        return
    old = desk.current(appointment, was_at) if appointment else None
    # A customer's proof opens their appointments, so one that passes to another number is no more.
    customer_id = old.customer_id if old and old.caller in (None, call.caller) else None
    desk.place(
        StaffRequest(when, minutes, service, staff, room, party_size),
        Owner(name, call.caller, customer_id),
        NoteAndFields(note, orjson.loads(fields or "{}")),
        old,
        anyway=bool(anyway),
    )


@booking_by_staff.check
def was_booked(call: Call, book: AppointmentBook, entered_by: str) -> bool:
    return FrontDesk(book, call, entered_by).is_placed()


@box.job()
def cancellation_by_staff(
    call: Call, book: AppointmentBook, name: str, when: datetime, appointment: int, entered_by: str
) -> None:
    """`name` is only for whoever must look into an unknown outcome."""
    FrontDesk(book, call, entered_by).cancel(appointment, when)


@cancellation_by_staff.check
def was_cancelled(call: Call, book: AppointmentBook, entered_by: str) -> bool:
    return FrontDesk(book, call, entered_by).is_cancelled()
