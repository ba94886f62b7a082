"""Reading the outside calendars as seldom as is safe: ahead in a call, and once in a write."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial, reduce
from operator import call
from typing import Any, NamedTuple, Self

from midcall.features.appointments.booking_rules import Wish
from midcall.features.appointments.bookings import Booking
from midcall.features.appointments.host import AHEAD_S, Entry, Host, side_by_side
from midcall.features.appointments.settings import CALENDAR
from midcall.systems.connector import Wiring
from midcall.toolbox.errors import Unavailable
from midcall.toolbox.lookup import Lookup
from midcall.toolbox.system import RequestFailed

# The later weeks are read apart, so that no question about the first waits for them. They reach
# past the half-yearly visit, or half as far if the first weeks have more events than this.
HALF_YEAR_S, FEW_EVENTS = 200 * 86400, 500
# A working day, with its night and its buffers, lies within this of any of its moments.
AROUND_S = 2 * 86400

Read = Callable[[Sequence[str], float, float], dict[str, list[Entry]]]
"""Asks these resources' calendars what they hold in a period."""


class Snapshot(NamedTuple):
    """What some calendars held in a period. Reading it brought our rows in line with it."""

    start: float
    end: float
    events: Mapping[str, Sequence[Sequence[Any]]]
    """By resource, each one's id, start and end: nothing of what staff wrote."""

    @classmethod
    def of(cls, start: float, end: float, busy: Mapping[str, Sequence[Entry]]) -> Self:
        return cls(start, end, {who: [list(e[:3]) for e in each] for who, each in busy.items()})

    def plus(self, other: "Snapshot") -> "Snapshot":
        """With the events of another period. It covers that too, if no gap lies between them."""
        events = {
            who: [list(e) for e in dict.fromkeys(map(tuple, [*each, *other.events[who]]))]
            for who, each in self.events.items()
        }
        if other.start > self.end or other.end < self.start:
            return Snapshot(self.start, self.end, events)
        return Snapshot(min(self.start, other.start), max(self.end, other.end), events)

    def covers(self, resources: Sequence[str], start: float, end: float) -> bool:
        return self.start <= start and end <= self.end and self.events.keys() >= set(resources)

    def busy(self, resources: Sequence[str], start: float, end: float) -> dict[str, list[Entry]]:
        return {
            who: [Entry(*e) for e in self.events[who] if e[1] <= end and e[2] >= start]
            for who in resources
        }

    def shows(self, resource: str, entry: Entry) -> bool:
        return list(entry[:3]) in self.events.get(resource, ())


@dataclass
class WritePlan:
    """The time that the running write is about to take, and what it has read around that."""

    start: float
    snapshot: Snapshot | None = None
    followed: set[str] = field(default_factory=set)
    """The resources whose calendars were looked at around it."""
    starts: dict[tuple[object, ...], Container[float]] = field(default_factory=dict)
    """The start times around it, of a host that decides those."""


current_plan: ContextVar[WritePlan | None] = ContextVar("current_plan", default=None)


@contextmanager
def planning(start: float) -> Iterator[None]:
    """Within this, one read checks both the appointment to be changed and its new time."""
    token = current_plan.set(WritePlan(start))
    try:
        yield
    finally:
        current_plan.reset(token)


class CalendarReads:
    """Tells what the calendars hold, from a snapshot if one covers the question, else by `read`."""

    def __init__(self, host: Host | None, read: Read, wiring: Wiring) -> None:
        calendar = CALENDAR.of(wiring.settings)
        self._host = host
        self._read = read
        self._now = wiring.clock.time
        self._resources = list(calendar.resources)
        self.horizon_s = 86400 * (calendar.horizon_days + 1)
        system = host.systems[0].name if host else ""
        most = host.ahead_a_minute // len(self._resources) if host and host.ahead_a_minute else None
        self.coming_weeks = Lookup(self._coming_weeks, system, "calendar", most_a_minute=most)
        self._later_weeks = Lookup(self._weeks_after, system, "later weeks")

    def lookups(self) -> list[Lookup]:
        """What a call reads ahead. Events are no help past the starts that a host decides."""
        if (host := self._host) is None:
            return []
        has_later = not host.decides_starts and self.horizon_s + AROUND_S > AHEAD_S
        return [self.coming_weeks, *[self._later_weeks] * has_later, *host.lookups(Host)]

    def look(
        self, wish: Wish, start: float, end: float
    ) -> tuple[dict[str, list[Entry]], dict[str, Container[float]]]:
        """`busy` for a wish, and by resource the only start times, if the host decides those."""
        host, busy = self._host, partial(self.busy, wish.resources, start, end)
        if host is None or not host.decides_starts:
            return busy(), {}
        plan = current_plan.get()
        is_near = plan and plan.start - AROUND_S <= start and end <= plan.start + AROUND_S
        known = plan.starts if plan and is_near else {}

        def offered(resource: str) -> Container[float]:
            read = known.get(_asked(resource, wish))
            return host.starts(resource, wish, start, end) if read is None else read

        reads: list[Callable[[], Any]] = [busy, *(partial(offered, r) for r in wish.resources)]
        entries, *starts = side_by_side(call, reads)
        return entries, dict(zip(wish.resources, starts, strict=True))

    def busy(self, resources: Sequence[str], start: float, end: float) -> dict[str, list[Entry]]:
        """What the calendars hold in a period. Our rows are brought in line with it.

        A read may be answered from what was read ahead; a write only from what it read itself.
        """
        snapshot = self._snapshot(start, end) if self._host else None
        if snapshot and snapshot.covers(resources, start, end):
            return snapshot.busy(resources, start, end)
        return self._read(resources, start, end)

    def follow(self, start: float, end: float) -> bool:
        """Bring our rows of a period in line with all calendars. False if there are none."""
        return self._host is not None and bool(self.busy(self._resources, start, end))

    def follow_around_plan(self, wish: Wish) -> bool:
        """The same around the time that a write will take. Its `look` shares this read."""
        if self._host and (plan := current_plan.get()):
            self._read_around(plan, wish)
            return True
        return False

    def follow_ahead(self, days: float) -> bool:
        """The same from now on, to the horizon at most."""
        now = self._now()
        return self.follow(now, now + min(86400 * days, self.horizon_s))

    def snapshot_at(self, rows: Sequence[Booking]) -> Snapshot | None:
        """What is known at these bookings' times. A write reads that now, with its new time."""
        resources = sorted({row.resource for row in rows} & {*self._resources})
        times = [row.starts_at for row in rows]
        if (plan := current_plan.get()) and not plan.snapshot and resources:
            old = rows[0]
            likely = Wish(old.service, old.ends_at - old.starts_at, resources, old)
            self._read_around(plan, likely, times)
        return self._snapshot(min(times), max(times))

    def _snapshot(self, start: float, end: float) -> Snapshot | None:
        """What is known of a period, or of a part of it."""
        if plan := current_plan.get():
            return plan.snapshot
        split = self._now() + self._ahead_s() - AROUND_S / 2
        wanted = [self.coming_weeks] * (start < split)
        wanted += [self._later_weeks] * (end > split and start < self._now() + HALF_YEAR_S)
        kept = [Snapshot(*each) for lookup in wanted if (each := lookup.kept())]
        return reduce(Snapshot.plus, kept) if kept else None

    def _coming_weeks(self) -> Snapshot:
        return self._weeks(-AROUND_S, self._ahead_s())

    def _ahead_s(self) -> float:
        return self._host.ahead_s() if self._host else 0

    def _weeks_after(self) -> Snapshot:
        # One after the other, or the two would compete for the host's connections.
        count = sum(map(len, Snapshot(*self.coming_weeks()).events.values()))
        until_s = HALF_YEAR_S if count <= FEW_EVENTS else HALF_YEAR_S / 2
        return self._weeks(AHEAD_S - AROUND_S, until_s)

    def _weeks(self, from_s: float, until_s: float) -> Snapshot:
        start, end = self._now() + from_s, self._now() + min(until_s, self.horizon_s + AROUND_S)
        return self._snapshot_of(self._resources, start, end)

    def _snapshot_of(self, resources: Sequence[str], start: float, end: float) -> Snapshot:
        return Snapshot.of(start, end, self._read(resources, start, end))

    def _read_around(self, plan: WritePlan, wish: Wish, times: Sequence[float] = ()) -> None:
        """All that the plan lacks for a wish, and its calendars at `times`, side by side.

        Another calendar that cannot be read does not keep the write from going ahead.
        """
        host, around = self._host, (plan.start - AROUND_S, plan.start + AROUND_S)
        others = [who for who in self._resources if who not in {*wish.resources, *plan.followed}]
        plan.followed.update(self._resources)

        def read_wanted() -> None:
            if plan.snapshot and plan.snapshot.covers(wish.resources, *around):
                return
            moments = [plan.start, *times]
            spans = [moments] if max(moments) - min(moments) < AHEAD_S else [[at] for at in moments]
            snapshots = side_by_side(
                lambda at: self._snapshot_of(
                    wish.resources, min(at) - AROUND_S, max(at) + AROUND_S
                ),
                spans,
            )
            plan.snapshot = reduce(Snapshot.plus, snapshots)

        def read_starts(resource: str) -> None:
            if host and (asked := _asked(resource, wish)) not in plan.starts:
                plan.starts[asked] = host.starts(resource, wish, *around)

        spare: list[Callable[[], object]] = [partial(self._read, others, *around)] * bool(others)
        if host and host.decides_starts:
            spare += [partial(read_starts, resource) for resource in wish.resources]
        reads: list[Callable[[], None]] = [read_wanted, *(partial(_if_possible, r) for r in spare)]
        side_by_side(call, reads)


def _asked(resource: str, wish: Wish) -> tuple[object, ...]:
    """All that a host's start times depend on."""
    return resource, wish.service, wish.moving and (wish.moving.event_id, wish.moving.resource)


def _if_possible(read: Callable[[], object]) -> None:
    with suppress(Unavailable, RequestFailed):
        read()
