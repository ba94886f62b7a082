"""`appointments`: what callers have booked."""

from datetime import datetime, timedelta
from uuid import uuid4

import click

from midcall.cli.context import operator, with_engine
from midcall.cli.output import echo_json, echo_table, json_option
from midcall.engine.engine import Engine
from midcall.engine.staff_writes import perform
from midcall.features.appointments.bookings import Booking
from midcall.features.appointments.connector import AppointmentBook
from midcall.features.appointments.jobs import cancellation_by_staff
from midcall.features.appointments.stored import StoredBookings
from midcall.store.search import LAST_ID

_ALWAYS = ["id", "start", "minutes", "state", "name", "caller"]
_IF_USED = ["service", "resource", "room", "party_size", "note"]
_COLUMNS = ["state", "name", "caller", *_IF_USED, "customer_id", "call_id", "event_id"]


@click.group(invoke_without_command=True)
@click.option("--day", type=click.DateTime(["%Y-%m-%d"]), help="Only this day, also a past one.")
@click.option("--all", "everything", is_flag=True, help="Also past and cancelled ones.")
@click.option("--stranded", is_flag=True, help="Those that need a person, each with its cause.")
@json_option
@with_engine
def appointments(
    engine: Engine, day: datetime | None, everything: bool, stranded: bool, as_json: bool
) -> None:
    """List the coming appointments."""
    if click.get_current_context().invoked_subcommand:
        return
    deployment = engine.deployment
    if stranded:
        _list_stranded(engine, as_json)
        return
    start, end = 0 if everything else deployment.clock.time(), float("inf")
    if day:
        midnight = day.replace(tzinfo=deployment.settings.timezone)
        start, end = midnight.timestamp(), (midnight + timedelta(days=1)).timestamp()
    bookings = StoredBookings(deployment.store.database).listed(start, end, cancelled=everything)
    book = deployment.wiring.find(AppointmentBook)
    rows = [_row(engine, book, booking, as_json) for booking in bookings]
    if as_json:
        echo_json(rows)
    else:
        used = [name for name in _IF_USED if any(row[name] for row in rows)]
        echo_table(rows, _ALWAYS + used, "No appointments.")


@appointments.command()
@click.argument("appointment_id", metavar="ID", type=click.IntRange(1, LAST_ID))
@with_engine
def cancel(engine: Engine, appointment_id: int) -> None:
    """Cancel an appointment, also in the outside calendar. The caller is not told."""
    deployment = engine.deployment
    book = deployment.wiring.find(AppointmentBook)
    booking = book.rows.get(appointment_id) if book else None
    if book is None or booking is None:
        raise click.ClickException(f"There is no appointment {appointment_id}.")
    if booking.state != "booked":
        raise click.ClickException(f"Appointment {appointment_id} is {booking.state}, not booked.")
    values = {
        "name": booking.name,
        "when": book.rules.local(booking.starts_at),
        "appointment": booking.id,
        "entered_by": operator(),
    }
    write = perform(deployment, cancellation_by_staff, uuid4().hex, values, booking.caller)
    if write.state == "failed":
        raise click.ClickException(f"Nothing was cancelled: {write.result or write.error}")
    if write.state != "done":
        raise click.ClickException(
            f"The calendar has not confirmed it. The worker will find out; see write {write.id}."
        )
    click.echo(f"Appointment {appointment_id} is cancelled.")


def _list_stranded(engine: Engine, as_json: bool) -> None:
    book = engine.deployment.wiring.find(AppointmentBook)
    rows = [
        _row(engine, book, booking, as_json) | {"cause": todo.body}
        for todo in (book.stranded.listed(LAST_ID) if book else ())
        if book and (booking := book.rows.get(todo.id))
    ]
    if as_json:
        echo_json(rows)
    else:
        echo_table(rows, [*_ALWAYS, "cause"], "No appointment needs a person.")


def _row(
    engine: Engine, book: AppointmentBook | None, booking: Booking, as_json: bool
) -> dict[str, object]:
    start = datetime.fromtimestamp(booking.starts_at, engine.deployment.settings.timezone)
    return {
        "id": booking.id,
        "start": start if as_json else f"{start:%a %Y-%m-%d %H:%M}",
        "minutes": round((booking.ends_at - booking.starts_at) / 60),
        **{name: getattr(booking, name) for name in _COLUMNS},
        "is_window": bool(booking.is_window),
        "fields": book.fields.values(booking) if book else {},
    }


COMMANDS = [appointments]
