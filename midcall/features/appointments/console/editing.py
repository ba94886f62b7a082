"""The pages on which staff book, move, edit and cancel an appointment."""

from collections.abc import Mapping
from uuid import uuid4

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from midcall.console.page import deployment
from midcall.console.sign_in import who
from midcall.engine.staff_writes import perform
from midcall.features.appointments import jobs
from midcall.features.appointments.bookings import Booking
from midcall.features.appointments.console import booking_form
from midcall.features.appointments.console.shared import Mistake, book, calendar, clock, page
from midcall.features.appointments.console.timetable import working_day
from midcall.features.appointments.front_desk import WARNINGS
from midcall.features.appointments.stranded import BOOKED, CHANGED
from midcall.store.search import LAST_ID
from midcall.store.writes import Write
from midcall.translation import _, translated


def add_to(console: Blueprint) -> None:
    row, both = f"/agenda/<int(max={LAST_ID}):row_id>", ["GET", "POST"]
    console.add_url_rule("/agenda/new", view_func=agenda_new, methods=both)
    console.add_url_rule(row, view_func=agenda_appointment, methods=both)
    console.add_url_rule(f"{row}/cancel", view_func=agenda_cancel, methods=["POST"])


def agenda_new() -> ResponseReturnValue:
    return _save(None) if request.method == "POST" else _page(None, booking_form.blank())


def agenda_appointment(row_id: int) -> ResponseReturnValue:
    booking = _find(row_id)
    if request.method == "POST":
        return _save(booking)
    if booking.state == "cancelled" and (latest := _latest(booking)).id != booking.id:
        return redirect(url_for(".agenda_appointment", row_id=latest.id))
    return _page(booking, booking_form.filled(booking))


def agenda_cancel(row_id: int) -> ResponseReturnValue:
    booking = _find(row_id)
    values = {
        "name": booking.name,
        "when": booking_form.seen_start(booking),
        "appointment": booking.id,
        "entered_by": who(),
    }
    write = perform(deployment(), jobs.cancellation_by_staff, _request_id(), values, booking.caller)
    if write.state == "done":
        return _to_agenda("cancelled", booking)
    return _not_done(write, booking, booking_form.filled(booking))


def _save(old: Booking | None) -> ResponseReturnValue:
    try:
        values, phone = booking_form.read(old)
    except Mistake as mistake:
        return _page(old, request.form, str(mistake)), 400
    values["entered_by"] = who()
    write = perform(deployment(), jobs.booking_by_staff, _request_id(), values, phone)
    if write.state == "done" and (booking := book().rows.made_by(write.key)):
        book().stranded.review_one(booking)
        return _to_agenda("changed" if old else "booked", booking)
    return _not_done(write, old, request.form)


def _not_done(write: Write, old: Booking | None, form: Mapping[str, str]) -> ResponseReturnValue:
    if write.state != "failed":
        return redirect(url_for(".agenda", day=form.get("day"), did="unknown"), 303)
    reason = deployment().store.ledger.result(write)
    if not reason:
        cause = translated(write.error or "")
        problem = _("Nothing was changed, because the calendar failed: %(cause)s.", cause=cause)
        return _page(old, form, problem), 503
    if warnings := [translated(each) for each in WARNINGS if each in reason]:
        return _page(old, form, " ".join(warnings), can_overrule=True), 409
    now = old and _latest(old)
    if now and now != old:  # What was typed would undo a colleague's or a caller's change.
        form = booking_form.filled(now)
    return _page(now, form, translated(reason)), 409


def _page(
    booking: Booking | None,
    form: Mapping[str, str],
    problem: str = "",
    *,
    can_overrule: bool = False,
) -> str:
    card = booking and book().stranded.todo(booking.id or 0)
    return page(
        "agenda_appointment",
        booking=booking,
        form=form,
        problem=problem,
        overrule=booking_form.slot_of(form) if can_overrule else "",
        request_id=request.form.get("request") or uuid4().hex,
        inputs=booking_form.inputs(),
        most_chars=booking_form.MOST_CHARS,
        card=card if card and not card.handled_at else None,
        history=_history(booking) if booking else [],
        windows=[
            f"{clock(start)}–{clock(end)}" for start, end, _jobs in calendar().arrival_windows
        ],
    )


def _find(row_id: int) -> Booking:
    return book().rows.get(row_id) or abort(404, _("That appointment is no longer on record."))


def _latest(booking: Booking) -> Booking:
    return book().rows.latest(booking.lasting_id) or booking


def _history(booking: Booking) -> list[Mapping[str, object]]:
    """Each of its versions, with the colleague who made it and the one who cancelled it."""
    deed = """SELECT who FROM actions WHERE target = 'appointment:' || appointments.id AND action"""
    sql = f"""SELECT created_at, starts_at, resource, platform, call_id,
        ({deed} IN (?2, ?3)) AS made_by, ({deed} = 'cancel') AS cancelled_by
        FROM appointments WHERE (id = ?1 OR first_id = ?1) AND state <> 'held' ORDER BY id"""
    given = booking.lasting_id, BOOKED, CHANGED
    return list(map(dict, deployment().store.database.rows(sql, given)))


def _request_id() -> str:
    """The same for every submission of one form, so that a double tap is one write."""
    return request.form.get("request", "")[:64] or uuid4().hex


def _to_agenda(did: str, booking: Booking) -> ResponseReturnValue:
    day = working_day(booking.starts_at)
    return redirect(url_for(".agenda", day=day, did=did, id=booking.id), 303)
