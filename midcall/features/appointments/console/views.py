"""The agenda by day and by week, and its search."""

from collections.abc import Sequence
from datetime import date, timedelta
from functools import cache, partial
from pathlib import Path

from flask import Blueprint, Response, request, url_for
from flask.typing import ResponseReturnValue

from midcall.console.page import deployment, whole_number
from midcall.engine.error_reports import EXPECTED, cause
from midcall.features.appointments.bookings import Booking
from midcall.features.appointments.console import finding, subscription
from midcall.features.appointments.console.shared import book, calendar, clock, page, read_day
from midcall.features.appointments.console.timetable import (
    MOST_ROWS,
    ROW_MINUTES,
    Timetable,
    axis,
    working_day,
)
from midcall.features.appointments.host import Entry
from midcall.store.search import LAST_ID
from midcall.translation import N_, _

FOUND_SHOWN = 50
# The page is still of use without the outside calendar, so it does not wait long.
OUTSIDE_S = 3.0
ROOMS = "rooms"
NOTICES = {
    "booked": N_("Booked: %(name)s, %(when)s."),
    "changed": N_("Saved: %(name)s, %(when)s."),
    "cancelled": N_("Cancelled: %(name)s, %(when)s."),
}


def add_to(console: Blueprint) -> None:
    console.add_url_rule("/agenda", view_func=agenda)
    console.add_url_rule("/agenda/search", view_func=agenda_search)
    console.add_url_rule("/agenda.css", view_func=agenda_style)


def agenda() -> ResponseReturnValue:
    day = read_day(request.args.get("day", "")) or working_day(deployment().clock.time())
    is_week = request.args.get("view") == "week"
    first = day - timedelta(days=day.weekday() if is_week else 0)
    table = Timetable(first, first + timedelta(days=6 if is_week else 0))
    who = request.args.get("who", "")
    resources = _chosen(who, table)
    values = {
        "day": day,
        "is_week": is_week,
        "step": timedelta(days=len(table.days)),
        "who": who,
        "table": table,
        "resources": resources,
        "link": partial(_link, day=day, view="week" if is_week else None, who=who or None),
        "clock": cache(clock),
        "done": _done(),
        "is_in_doubt": request.args.get("did") == "unknown",
        "feed": subscription.address(),
    }
    to_check = book().stranded.waiting
    if is_week and len(resources) > 1:
        return page("agenda_week", counts=table.counts(), to_check=to_check(), **values)
    outside, problem = _outside(resources, table)
    columns = table.columns(resources, outside)
    return page(
        "agenda_columns",
        columns=columns,
        axis=axis(columns),
        row_minutes=ROW_MINUTES,
        problem=problem,
        to_check=to_check(),  # After the look outside, which may have found more.
        **values,
    )


def agenda_search() -> ResponseReturnValue:
    typed = request.args.get("q", "").strip()
    found = finding.find(typed, FOUND_SHOWN + 1)
    return page(
        "agenda_search", typed=typed, found=found[:FOUND_SHOWN], has_more=found[FOUND_SHOWN:]
    )


def agenda_style() -> ResponseReturnValue:
    """Pages may have no styles of their own, so each row that a block can span has a class."""
    rows = (
        f".from-{n} {{ grid-row-start: {n + 1} }} .to-{n} {{ grid-row-end: {n + 1} }}\n"
        for n in range(whole_number("rows", 0, 0, MOST_ROWS) + 1)
    )
    count = f".timetable {{ --rows: {whole_number('rows', 0, 1, MOST_ROWS)} }}\n"
    fixed = Path(__file__).with_name("agenda.css").read_text(encoding="utf-8")
    return Response([fixed, count, "".join(rows)], mimetype="text/css")


def _chosen(who: str, table: Timetable) -> list[str]:
    """`who` is a member of staff or a room, all the rooms, or else all who can be booked."""
    settings = calendar()
    if who and (who in settings.resources or who in settings.rooms):
        return [who]
    if who == ROOMS and settings.rooms:
        return list(settings.rooms)
    # Somebody who has left the settings may still have appointments.
    others = {name for name, _day in table.counts()} - {*settings.resources, *settings.rooms}
    return [*settings.resources, *sorted(others)]


def _outside(resources: Sequence[str], table: Timetable) -> tuple[dict[str, list[Entry]], str]:
    """What the outside calendars hold, or else why that is not known."""
    hosted = [each for each in resources if book().sync.addresses.get(each)]
    read = partial(book().sync.reads.busy, hosted, *table.period)
    try:
        return deployment().run_task(read, OUTSIDE_S, live=True) if hosted else {}, ""
    except EXPECTED as error:
        return {}, _(
            "The outside calendar cannot be read, so a time that looks free may be taken:"
            " %(cause)s.",
            cause=cause(error),
        )


def _done() -> tuple[str, Booking] | None:
    """What the form that led here did."""
    notice = NOTICES.get(request.args.get("did", ""))
    booking = book().rows.get(whole_number("id", 0, 0, LAST_ID)) if notice else None
    return (notice, booking) if notice and booking else None


def _link(*, day: date | None, view: str | None, who: str | None) -> str:
    return url_for(".agenda", day=day, view=view, who=who)
