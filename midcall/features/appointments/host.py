"""What midcall needs from a service that hosts calendars."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Sequence
from datetime import UTC, date, datetime, time, tzinfo
from functools import partial
from html import escape
from typing import NamedTuple, TypeVar

import orjson

from midcall.features.appointments.booking_rules import Wish
from midcall.features.appointments.bookings import Booking
from midcall.systems.connector import Connector
from midcall.toolbox.call import Provided
from midcall.toolbox.run import running

T = TypeVar("T")
R = TypeVar("R")

AT_ONCE = 16
DAY_S = 86400
# How far a call first reads most calendars ahead, and the most that a write reads at once.
AHEAD_S = 36 * DAY_S

# A calendar's editor may have turned the lines into HTML.
_OUR_LINE = re.compile(
    r"(?:^|(?<=>))(?:▸ [^\n]*?|(?:\+\d+, )?midcall [^\s<]*)"
    r"(?:\r?\n|<br ?/?>|(?=</(?:p|div|span|html-blob)>)|\Z)",
    re.M,
)


class Entry(NamedTuple):
    """An event, or one occurrence of it. Times are Unix seconds."""

    id: str | None
    starts_at: float
    ends_at: float
    title: str = ""
    text: str = ""
    """What staff wrote besides, as plain text. These two are only for a single event at a time
    of day, whose `id` a `Host` can find, move and remove."""
    former_id: str | None = None
    """The id that it had before it was last moved, if that was another."""

    def overlaps(self, start: float, end: float) -> bool:
        return self.starts_at < end and self.ends_at > start


class Taken(Exception):
    """The host itself refused the time, and changed nothing."""


class Host(Connector, Provided, ABC):
    """What a connector implements for an outside calendar. `resource` says whose is meant.

    What cannot be read raises: it is never empty. A new booking has a `proposed_id`. A host that
    picks its own ids keeps that one in the event, to find it by when an answer is lost. A row takes
    whichever id its event is next reported with.
    """

    decides_starts = False
    """Whether only what `starts` gives can be booked."""
    ahead_a_minute: int | None = None
    """How many times in a minute `busy` may be asked ahead, if the host limits requests."""

    def ahead_s(self) -> float:
        """How far a call first reads it ahead. No later weeks follow if it `decides_starts`."""
        return AHEAD_S

    @abstractmethod
    def busy(self, resource: str, start: float, end: float) -> list[Entry]:
        """At least the occurrences that keep a part of this period from being booked."""

    def starts(self, resource: str, wish: Wish, start: float, end: float) -> Container[float]:
        """The start times in this period that it would accept, if it `decides_starts`."""
        raise NotImplementedError

    @abstractmethod
    def find(self, booking: Booking) -> Entry | None:
        """Its event, in its resource's calendar. None if deleted, or made all-day or a series."""

    @abstractmethod
    def add(self, booking: Booking) -> str | None:
        """Create its event and give the id. None if it was created before. Can raise `Taken`."""

    def can_keep_event(self, booking: Booking, service: str) -> bool:
        """Whether its event can become one for this service. If not, a new one replaces it."""
        return True

    @abstractmethod
    def move(self, booking: Booking) -> str | None:
        """Give its event the booking's times, and keep whatever staff have added to it.

        Gives the event's new id, if it got one. Can raise `Taken`.
        """

    @abstractmethod
    def rename(self, booking: Booking) -> str | None:
        """Give its event the booking's `title`, and a description that is `renoted`.

        Gives the event's new id, if it got one.
        """

    @abstractmethod
    def remove(self, booking: Booking) -> None:
        """Delete its event, if it is still there."""

    @abstractmethod
    def check(self, resource: str) -> None:
        """Raise `Unavailable`, naming the fix, unless the calendar can be used."""


def proposed_id(key: str) -> str:
    """Taken from the write's key, so that an event can be looked up and never exists twice."""
    return key.replace("-", "")


def has_proposed_id(booking: Booking) -> bool:
    return booking.event_id == proposed_id(booking.key)


def stamp(seconds: float) -> str:
    """An instant in RFC 3339, in UTC."""
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%SZ}"


def instant(edge: date, zone: tzinfo) -> float:
    """A whole day, or a time without a zone, is the business's own."""
    moment = edge if isinstance(edge, datetime) else datetime.combine(edge, time())
    return moment.replace(tzinfo=moment.tzinfo or zone).timestamp()


def title(booking: Booking) -> str:
    """One that staff wrote stays as it is."""
    about = ", ".join(map(str, filter(None, [booking.service, booking.party_size, booking.room])))
    return _plain(booking.title or (f"{booking.name} ({about})" if about else booking.name))


def notes(booking: Booking) -> str:
    """For staff, in no particular language: the number, and a line for each detail."""
    first = ", ".join(filter(None, [booking.caller, f"midcall {booking.call_id}"]))
    return "\n".join(map(_plain, [first, *(f"▸ {line}" for line in detail_lines(booking))]))


def detail_lines(booking: Booking) -> list[str]:
    fields = orjson.loads(booking.fields).items()
    lines = [f"{name.replace('_', ' ')}: {value}" for name, value in fields]
    return [*lines, booking.note] if booking.note else lines


def renoted(description: str, booking: Booking, *, html: bool = False) -> str:
    """An event's description with the booking's `notes` in place of earlier ones."""
    ours, theirs = notes(booking), without_notes(description)
    if html:
        ours = escape(ours)
    return f"{ours}\n{theirs}" if theirs else ours


def without_notes(description: str) -> str:
    return _OUR_LINE.sub("", description).strip()


def side_by_side(job: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """The result of `job` for each item, in order. Up to `AT_ONCE` run at the same time."""
    results: list[R] = []
    for first in range(0, len(items), AT_ONCE):
        run, batch = running(), items[first : first + AT_ONCE]
        results += run.outside.together(run, [partial(job, item) for item in batch])
    return results


def _plain(text: str) -> str:
    """One character that XML forbids would make a CalDAV server's every reply unreadable."""
    return "".join(filter(str.isprintable, text))
