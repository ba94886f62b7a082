"""Reading and writing iCalendar (RFC 5545)."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, tzinfo
from functools import lru_cache
from typing import NamedTuple

import recurring_ical_events
from icalendar import Calendar, Event, vText

from midcall.connectors.caldav.repair import NO_SENSE, NO_ZONE, repair, rough_days
from midcall.features.appointments.bookings import Booking
from midcall.features.appointments.host import DAY_S, Entry, instant, notes, renoted, title
from midcall.toolbox.system import RequestFailed

WEEK_S = 7 * DAY_S
# How far the world's clocks are ahead of UTC, and behind it.
_AHEAD_S, _BEHIND_S = 14 * 3600, 12 * 3600
_ZONE = re.compile(rb"BEGIN:VTIMEZONE.*?END:VTIMEZONE\s*", re.DOTALL)
# What the libraries raise for a malformed file. The last two are for a zone named like a path.
_MALFORMED = (
    ValueError, LookupError, TypeError, AttributeError, OverflowError, OSError, RecursionError,
)  # fmt: skip


class File(NamedTuple):
    """One event or series, as a server stores it."""

    name: str
    data: bytes


class Reading(NamedTuple):
    """A file's occurrences in a period."""

    entries: tuple[Entry, ...]
    doubts: frozenset[str]
    """What had to be assumed, each completing "The event ..."."""


def utc(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def occurrences(file: File, start: float, end: float, zone: tzinfo) -> Reading:
    """At least those of a period that make their time busy.

    Raises `RequestFailed`, naming the file, if not even its day can be told.
    """
    with _readable(file):
        # In whole weeks, so that the next caller's period is the same.
        start, end = start // WEEK_S * WEEK_S, -(-end // WEEK_S) * WEEK_S
        known = _readings(file.data, zone)
        for first, last, (entries, doubts) in known.copy():
            if first <= start and end <= last:
                within = (
                    each for each in entries if each.starts_at <= end and each.ends_at >= start
                )
                return Reading(tuple(within), doubts)
        known.append((start, end, reading := _occurrences(file.data, start, end, zone)))
        return reading


def single(file: File, zone: tzinfo) -> Entry | None:
    """The event, if it is still one appointment at a time of day."""
    with _readable(file):
        calendar = _parse(file.data)
        event = calendar.events[0]
        if "RRULE" in event or "RDATE" in event or _says(event, "STATUS", "CANCELLED"):
            return None
        if repair(event, calendar):
            raise ValueError("its time is in doubt")
        is_timed = isinstance(event.start, datetime)
        return _with_texts(_entry(event, zone), calendar) if is_timed else None


def new(booking: Booking) -> bytes:
    event = Event()
    event.add("UID", booking.event_id)
    event.add("SUMMARY", title(booking))
    event.add("DESCRIPTION", notes(booking))
    _schedule(event, booking)
    calendar = Calendar()
    calendar.add("VERSION", "2.0")
    calendar.add("PRODID", "-//midcall//EN")
    calendar.add_component(event)
    return bytes(calendar.to_ical())


def moved(file: File, booking: Booking) -> bytes:
    return _edited(file, lambda event: _schedule(event, booking))


def renamed(file: File, booking: Booking) -> bytes:
    def rename(event: Event) -> None:
        description = renoted(str(event.get("DESCRIPTION", "")), booking)
        event.update(SUMMARY=vText(title(booking)), DESCRIPTION=vText(description))

    return _edited(file, rename)


def _edited(file: File, edit: Callable[[Event], None]) -> bytes:
    with _readable(file):
        calendar = _parse(file.data)
        event = calendar.events[0]
        event["SEQUENCE"] = int(event.get("SEQUENCE", 0)) + 1
        edit(event)
        return bytes(calendar.to_ical())


@lru_cache(maxsize=4096)
def _readings(data: bytes, zone: tzinfo) -> deque[tuple[float, float, Reading]]:
    """A file's last few, each with its period. A series is walked from its very first day."""
    return deque(maxlen=4)


def _occurrences(data: bytes, start: float, end: float, zone: tzinfo) -> Reading:
    """Each attempt blocks more than the one before."""
    for attempt in (data, _ZONE.sub(b"", data)):
        with suppress(*_MALFORMED):
            return _expanded(attempt, start, end, zone)
    first, last = rough_days(data)
    entry = Entry(None, instant(first, zone), instant(last, zone) if last else end)
    return Reading((entry,) * entry.overlaps(start, end), frozenset([NO_SENSE]))


def _expanded(data: bytes, start: float, end: float, zone: tzinfo) -> Reading:
    calendar = _parse(data)
    if not any(map(_is_busy, calendar.events)):
        return Reading((), frozenset())
    doubts = frozenset(doubt for event in calendar.events for doubt in repair(event, calendar))
    events = recurring_ical_events.of(calendar).between(utc(start), utc(end))
    entries = [_entry(event, zone) for event in events if _is_busy(event)]
    if not doubts:
        entries = [_with_texts(entry, calendar) for entry in entries]
    if NO_ZONE in doubts:
        entries = [Entry(e.id, e.starts_at - _AHEAD_S, e.ends_at + _BEHIND_S) for e in entries]
    return Reading(tuple(entries), doubts)


def _is_busy(event: Event) -> bool:
    return not _says(event, "STATUS", "CANCELLED") and not _says(event, "TRANSP", "TRANSPARENT")


def _schedule(event: Event, booking: Booking) -> None:
    event.pop("DURATION", None)
    times = {"DTSTAMP": booking.created_at, "DTSTART": booking.starts_at, "DTEND": booking.ends_at}
    for name, seconds in times.items():
        event.pop(name, None)
        event.add(name, utc(seconds))


def _parse(data: bytes) -> Calendar:
    """Only ever given bytes: the library would take a string for the name of a file."""
    calendar = Calendar.from_ical(data)
    if not isinstance(calendar, Calendar):
        raise ValueError("no VCALENDAR")
    return calendar


def _entry(event: Event, zone: tzinfo) -> Entry:
    start, end = sorted(instant(edge, zone) for edge in (event.start, event.end))
    return Entry(str(event.get("UID", "")), start, end)


def _with_texts(entry: Entry, calendar: Calendar) -> Entry:
    """With what staff wrote, if the file is one event at a time of day, and not a private one."""
    event, *others = calendar.events
    is_series = others or any(name in event for name in ("RRULE", "RDATE", "RECURRENCE-ID"))
    is_private = "CLASS" in event and not _says(event, "CLASS", "PUBLIC")
    if is_series or is_private or not isinstance(event.start, datetime):
        return entry
    text = "\n".join(str(event.get(name, "")) for name in ("DESCRIPTION", "LOCATION"))
    return entry._replace(title=str(event.get("SUMMARY", "")), text=text)


def _says(event: Event, name: str, value: str) -> bool:
    return str(event.get(name, "")).upper() == value


@contextmanager
def _readable(file: File) -> Iterator[None]:
    """An event that we cannot read may be at any time. The library's message could quote it."""
    try:
        yield
    except _MALFORMED as error:
        cause = f"the calendar event {file.name} cannot be read ({type(error).__name__})"
        raise RequestFailed(f"{cause}: delete it, or enter it anew") from None
