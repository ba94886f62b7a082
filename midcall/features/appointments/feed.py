"""Appointments as iCalendar."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta

from icalendar import Calendar, Event, Timezone, TimezoneStandard

from midcall.features.appointments.bookings import Booking
from midcall.features.appointments.host import detail_lines
from midcall.toolbox.reply import one_line


def calendar(business: str, bookings: Sequence[Booking], digest: Callable[[str], str]) -> bytes:
    """`digest` keeps this deployment's UIDs apart from any other's."""
    feed = Calendar()
    feed.add("prodid", "-//midcall//agenda//EN")
    feed.add("version", "2.0")
    feed.add("x-wr-calname", one_line(business) or "Appointments")
    feed.add("refresh-interval", timedelta(minutes=15), {"value": "DURATION"})
    for booking in bookings:
        feed.add_component(_event(booking, digest))
    if not bookings:  # RFC 5545 wants at least one component.
        feed.add_component(_utc())
    content: bytes = feed.to_ical()
    return content


def _event(booking: Booking, digest: Callable[[str], str]) -> Event:
    """A move or a correction is a new row here, and a later version of the same event there."""
    event = Event()
    event.add("uid", digest(f"appointment {booking.lasting_id}"))
    event.add("sequence", (booking.id or 0) - booking.lasting_id)
    event.add("dtstamp", datetime.fromtimestamp(booking.created_at, UTC))
    event.add("dtstart", datetime.fromtimestamp(booking.starts_at, UTC))
    event.add("dtend", datetime.fromtimestamp(booking.ends_at, UTC))
    party = f"{booking.party_size}×" if booking.party_size else ""
    about = filter(None, (booking.name, party, booking.service, booking.resource, booking.room))
    event.add("summary", one_line(", ".join(about)))
    if details := "\n".join(map(one_line, filter(None, [booking.caller, *detail_lines(booking)]))):
        event.add("description", details)
    return event


def _utc() -> Timezone:
    zone, always = Timezone(), TimezoneStandard()
    zone.add("tzid", "UTC")
    always.add("dtstart", datetime.fromisoformat("1970-01-01"))
    always.add("tzoffsetfrom", timedelta(0))
    always.add("tzoffsetto", timedelta(0))
    zone.add_component(always)
    return zone
