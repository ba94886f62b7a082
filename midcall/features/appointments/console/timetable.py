"""Laying out the days of staff or rooms side by side, on one axis of time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from math import ceil
from typing import Literal, NamedTuple

from midcall.console.page import deployment
from midcall.features.appointments.bookings import Booking
from midcall.features.appointments.console.shared import book, calendar, local
from midcall.features.appointments.host import Entry
from midcall.settings.dated_hours import BUSINESS, DatedHours, HourChange, without
from midcall.settings.hours import Minutes
from midcall.settings.spans import DAY_MINUTES, to_minutes

ROW_MINUTES = 5
# Of the free times that can be clicked. Any other can be typed.
FINEST_STEP = 15
MOST_ROWS = 2 * DAY_MINUTES // ROW_MINUTES
_DAY = timedelta(days=1)


class Block(NamedTuple):
    """Times are by the wall clock, in minutes after the midnight that begins the column's day."""

    start: int
    end: int
    kind: Literal["booking", "busy", "free"]
    booking: Booking | None = None


class Column(NamedTuple):
    """One resource's day: its shifts, the changes to those, and what to draw."""

    resource: str
    day: date
    duty: Minutes
    changes: list[HourChange]
    blocks: list[Block]


class Timetable:
    """The days from `first` to `last`. A day lasts until the night that it began is over."""

    def __init__(self, first: date, last: date) -> None:
        self.days = [first + n * _DAY for n in range((last - first).days + 1)]
        self.hours: DatedHours = deployment().store.hours.current()
        self._zone = deployment().settings.timezone
        self._calendar = calendar()
        self._rules = book().rules
        self._edges = {day: self._begins(day) for day in (*self.days, last + _DAY)}
        self.period = self._edges[first], self._edges[last + _DAY]

    def columns(self, resources: Sequence[str], outside: Mapping[str, list[Entry]]) -> list[Column]:
        """For each day and resource. `outside` is what their outside calendars hold."""
        rows = book().rows.standing(*self.period)
        own = {each: [row for row in rows if each in row.occupies] for each in resources}
        return [
            self._column(resource, day, own[resource], outside.get(resource, ()))
            for day in self.days
            for resource in resources
        ]

    def counts(self) -> dict[tuple[str, date], int]:
        """How many appointments start on each day, by resource."""
        counts = defaultdict[tuple[str, date], int](int)
        sql = """SELECT resource, room, count(*) FROM appointments WHERE state = 'booked'
            AND ends_at BETWEEN ?1 AND ?2 + 86400 AND starts_at >= ?1 AND starts_at < ?2
            GROUP BY resource, room"""
        for day in self.days:
            period = self._edges[day], self._edges[day + _DAY]
            for resource, room, count in deployment().store.database.rows(sql, period):
                for each in {resource, room or resource}:
                    counts[each, day] += count
        return counts

    def duty(self, resource: str, day: date) -> Minutes:
        """One that has left the settings has none."""
        is_known = resource in self._rules.resources or resource in self._rules.rooms
        return self._rules.on_duty(resource, day, self.hours) if is_known else []

    def changes(self, resource: str, day: date) -> list[HourChange]:
        return [] if resource == BUSINESS else self.hours.changes_on(resource, day)

    def _column(
        self, resource: str, day: date, rows: Sequence[Booking], outside: Iterable[Entry]
    ) -> Column:
        first, last = self._edges[day], self._edges[day + _DAY]
        ours = {row.event_id for row in rows if row.event_id}

        def minutes(each: Booking | Entry) -> tuple[int, int]:
            start = _minute(day, max(each.starts_at, first))
            return start, max(_minute(day, min(each.ends_at, last)), start + ROW_MINUTES)

        duty = self.duty(resource, day)
        blocks = [
            Block(*minutes(row), "booking", row)
            for row in rows
            if row.starts_at < last and row.ends_at > first
        ]
        # What an event takes outside the hours would only stretch the page.
        events = [minutes(e) for e in outside if e.id not in ours and e.overlaps(first, last)]
        blocks += [Block(*span, "busy") for span in _within(duty, events)]
        blocks += [Block(*span, "free") for span in self._free(day, duty, blocks)]
        blocks.sort(key=lambda block: block[:2])
        return Column(resource, day, duty, self.changes(resource, day), blocks)

    def _free(self, day: date, duty: Minutes, taken: Sequence[Block]) -> Iterator[tuple[int, int]]:
        """The start times that are left, or else the arrival windows that have place."""
        if not self._calendar.windows:
            buffer_of = self._calendar.buffer_of
            used = [(a, b + buffer_of(row.service if row else "")) for a, b, _, row in taken]
            yield from _steps(
                without(duty, used), duty, max(self._calendar.step_of(""), FINEST_STEP)
            )
        for window in self._rules.windows(day, self.hours):
            start, end = _minute(day, window.start), _minute(day, window.end)
            jobs = [1 if row else window.jobs for a, b, _, row in taken if a < end and b > start]
            if sum(jobs) < window.jobs and not without([(start, end)], duty):
                yield start, end

    def _begins(self, day: date) -> float:
        night = max((end for _, end in to_minutes(self.hours.on(day - _DAY))), default=0)
        midnight = datetime.combine(day, time(), self._zone)
        return (midnight + timedelta(minutes=max(night - DAY_MINUTES, 0))).timestamp()


def working_day(instant: float) -> date:
    """The day with which a moment is shown."""
    day = local(instant).date()
    return day - _DAY if instant < Timetable(day, day).period[0] else day


def axis(columns: Sequence[Column]) -> range:
    """The start of each hour that the columns need, in minutes."""
    blocks = [block for column in columns for block in column.blocks]
    start = min((block.start for block in blocks), default=0) // 60 * 60
    return range(start, ceil(max((block.end for block in blocks), default=0) / 60) * 60, 60)


def _minute(day: date, instant: float) -> int:
    at = local(instant)
    return (at.date() - day).days * DAY_MINUTES + at.hour * 60 + at.minute


def _within(spans: Minutes, limits: Minutes) -> Minutes:
    return without(spans, without(spans, limits))


def _steps(free: Minutes, duty: Minutes, step: int) -> Iterator[tuple[int, int]]:
    """Free spans, cut at the start times that callers are offered."""
    for start, end in free:
        opens = max(opens for opens, _ in duty if opens <= start)
        cuts = [start, *(at for at in range(opens, end, step) if at > start), end]
        yield from ((a, b) for a, b in pairwise(cuts) if b - a >= ROW_MINUTES)
