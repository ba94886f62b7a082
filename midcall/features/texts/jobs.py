"""What the worker does for texts. The agent sees none of it."""

from datetime import datetime

from midcall import Call, Refused, Toolbox
from midcall.business.agenda import AppointmentEvent
from midcall.business.desk import write_key
from midcall.features.appointments.bookings import Booking
from midcall.features.appointments.connector import AppointmentBook
from midcall.features.texts.notices import Notices
from midcall.features.texts.sender import Sender
from midcall.translation import N_

box = Toolbox()

CHANGED = N_("The appointment has changed since its page was opened")
TOO_LATE = N_("The appointment is too soon to be cancelled by its link")


@box.job()
def send_text(call: Call, sender: Sender, kind: str, text_key: str) -> str | None:
    """`kind` is there for whoever reads the record."""
    return sender.send(call, text_key)


@send_text.check
def was_sent(call: Call, sender: Sender, text_key: str) -> bool:
    return sender.was_sent(call, text_key)


@box.event("appointment.booked", repeatable=True)
def text_after_booking(event: AppointmentEvent, notices: Notices) -> None:
    notices.confirm(event)


@box.event("appointment.moved", repeatable=True)
def text_after_moving(event: AppointmentEvent, notices: Notices) -> None:
    notices.confirm(event)


@box.event("appointment.changed", repeatable=True)
def text_after_changing(event: AppointmentEvent, notices: Notices) -> None:
    notices.confirm(event)


@box.event("appointment.cancelled", repeatable=True)
def text_after_cancelling(event: AppointmentEvent, notices: Notices) -> None:
    notices.confirm(event)


@box.job()
def cancel_by_link(call: Call, book: AppointmentBook, appointment: int, start: str) -> None:
    """`start` is the time that the page showed."""
    book.sync.refresh(filter(None, [book.rows.latest(appointment)]))
    row = book.rows.latest(appointment)
    if row is None or row.starts_at != datetime.fromisoformat(start).timestamp():
        raise Refused(CHANGED, cause=CHANGED)
    if row.state == "booked":
        if is_too_late(book, row, call.now):
            raise Refused(TOO_LATE, cause=TOO_LATE)
        book.withdraw(row, write_key(call))


@cancel_by_link.check
def was_cancelled(call: Call, book: AppointmentBook) -> bool:
    return book.cancelled(call) is not None


def is_too_late(book: AppointmentBook, booking: Booking, now: datetime) -> bool:
    return book.rules.is_within_notice(booking) or booking.starts_at <= now.timestamp()


# The names and arguments above as the console shows them, for its translations.
TITLES = (
    N_("Send text"), N_("Kind"), N_("Text key"), N_("Cancel by link"), N_("Appointment"),
    N_("Start"), N_("Text after booking"), N_("Text after moving"), N_("Text after changing"),
    N_("Text after cancelling"),
)  # fmt: skip
