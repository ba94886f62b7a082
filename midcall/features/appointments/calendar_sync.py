"""Keeping our rows and the outside calendar's events in step. Rows follow their events."""

from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce
from operator import call
from typing import Any, TypeVar

from midcall.features.appointments.booking_rules import Wish
from midcall.features.appointments.bookings import Appointments, Booking
from midcall.features.appointments.entered import Entered
from midcall.features.appointments.host import (
    Entry,
    Host,
    detail_lines,
    proposed_id,
    title,
    without_notes,
)
from midcall.features.appointments.settings import CALENDAR
from midcall.features.appointments.snapshots import Plan, Snapshot, current_plan
from midcall.systems.connector import Wiring
from midcall.toolbox.errors import Unavailable
from midcall.toolbox.lookup import Lookup
from midcall.toolbox.run import running
from midcall.toolbox.system import RequestFailed

T = TypeVar("T")
R = TypeVar("R")

AT_ONCE = 16
# An event that staff shrank to a moment is still an appointment.
SHORTEST_S = 300
# Staff drag a missed appointment to a later day, so the recent past is followed too.
BACK_S = 7 * 86400
# How much of the calendars is read ahead in a call, and the most that a write reads at once.
AHEAD_S = 36 * 86400
# The weeks up to here are read next, apart, so that no question about the first waits for them.
LATER_S = 100 * 86400
# A working day, with its night and its buffers, lies within this of any of its moments.
AROUND_S = 2 * 86400


class CalendarSync:
    """Without a host, and for rows made before there was one, our table is all there is.

    The same goes for a row whose calendar has left the settings, until its event is seen again.
    """

    def __init__(self, host: Host | None, rows: Appointments, wiring: Wiring) -> None:
        calendar = CALENDAR.of(wiring.settings)
        self._host = host
        self._rows = rows
        self._now = wiring.clock.time
        self._horizon_s = 86400 * (calendar.horizon_days + 1)
        self._entered = Entered(wiring.settings)
        self.addresses = {name: calendar.address(name) for name in calendar.resources}
        self.on_correction: Callable[[Booking], object] = lambda _: None
        system = host.systems[0].name if host else ""
        self.coming_weeks = Lookup(self._coming_weeks, system, "calendar")
        self._later_weeks = Lookup(self._weeks_after, system, "later weeks")

    def lookups(self) -> list[Lookup]:
        """What a call reads ahead. Where the host decides the starts, later events are no help."""
        if (host := self._host) is None:
            return []
        has_later = not host.decides_starts and self._horizon_s + AROUND_S > AHEAD_S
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

    def _snapshot(self, start: float, end: float) -> Snapshot | None:
        """What is known of a period, or of a part of it."""
        if plan := current_plan.get():
            return plan.snapshot
        split = self._now() + AHEAD_S - AROUND_S / 2
        wanted = [self.coming_weeks] * (start < split)
        wanted += [self._later_weeks] * (end > split and start < self._now() + LATER_S)
        kept = [Snapshot(*each) for lookup in wanted if (each := lookup.kept())]
        return reduce(Snapshot.plus, kept) if kept else None

    def _coming_weeks(self) -> Snapshot:
        return self._weeks(-AROUND_S, AHEAD_S)

    def _weeks_after(self) -> Snapshot:
        self.coming_weeks()  # Or the two would compete for the host's connections.
        return self._weeks(AHEAD_S - AROUND_S, LATER_S)

    def _weeks(self, from_s: float, until_s: float) -> Snapshot:
        start, end = self._now() + from_s, self._now() + min(until_s, self._horizon_s + AROUND_S)
        return self._snapshot_of(list(self.addresses), start, end)

    def _snapshot_of(self, resources: Sequence[str], start: float, end: float) -> Snapshot:
        return Snapshot.of(start, end, self._read(resources, start, end))

    def _read_as_planned(self, rows: Sequence[Booking]) -> None:
        """Read these bookings' calendars at their times, along with what a move would need."""
        resources = sorted({row.resource for row in rows} & self.addresses.keys())
        if (plan := current_plan.get()) and not plan.snapshot and resources:
            old = rows[0]
            likely = Wish(old.service, old.ends_at - old.starts_at, resources, old)
            self._read_around(plan, likely, [row.starts_at for row in rows])

    def _read_around(self, plan: Plan, wish: Wish, times: Sequence[float] = ()) -> None:
        """All that the plan lacks for a wish, and its calendars at `times`, side by side.

        Another calendar that cannot be read does not keep the write from going ahead.
        """
        host, around = self._host, (plan.start - AROUND_S, plan.start + AROUND_S)
        others = [each for each in self.addresses if each not in {*wish.resources, *plan.followed}]
        plan.followed.update(self.addresses)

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

    def _read(self, resources: Sequence[str], start: float, end: float) -> dict[str, list[Entry]]:
        host = self._host
        if host is None:
            return {resource: [] for resource in resources}
        # Rows first: one that is booked while we read must not be taken for deleted.
        expected = self._rows.at_rest(start, end)
        found = side_by_side(lambda resource: host.busy(resource, start, end), resources)
        busy = dict(zip(resources, found, strict=True))
        entries = {who: {Entry(*e[:3]): e for e in each} for who, each in busy.items()}
        seen = {known for each in found for e in each for known in (e.id, e.former_id) if known}

        def is_contradicted(row: Booking) -> bool:
            if row.missing or not self.reaches(row):
                return row.event_id in seen
            if row.resource not in self.addresses:  # Renamed, so it may be in any calendar.
                return row.event_id in seen or len(resources) == len(self.addresses)
            entry = entries.get(row.resource, {}).get(entry_of(row))
            return self._entered.followed(row, entry) != row if entry else row.resource in entries

        side_by_side(self._refresh, _followed(filter(is_contradicted, expected)))
        self._adopt(busy, {row.event_id for row in expected})
        older = [row for row in expected if row.calendar is None and row.event_id]
        seen_at = [row for row in older if entry_of(row) in entries.get(row.resource, ())]
        self._rows.note_calendars([(self.addresses[row.resource], row.id) for row in seen_at])
        return busy

    def follow(self, start: float, end: float) -> bool:
        """Bring our rows of a period in line with all calendars. False if there are none."""
        return self._host is not None and bool(self.busy(list(self.addresses), start, end))

    def follow_around_plan(self, wish: Wish) -> bool:
        """The same around the time that a write will take. Its `look` shares this read."""
        if self._host and (plan := current_plan.get()):
            self._read_around(plan, wish)
            return True
        return False

    def follow_ahead(self, days: float) -> bool:
        """The same from now on, to the horizon at most."""
        now = self._now()
        return self.follow(now, now + min(86400 * days, self._horizon_s))

    def follow_all(self) -> None:
        """The same from the recent past to the horizon, or to the last row if that is later."""
        now = self._now()
        rows = self._rows.at_rest(now - BACK_S, float("inf")) if self._host else []
        start = min([now, *(row.starts_at for row in rows[:1])])
        self.follow(start, max([now + self._horizon_s, *(row.ends_at for row in rows)]))

    def refresh(self, rows: Iterable[Booking]) -> bool:
        """Follow what staff have done to these bookings' events. False if no row has changed."""
        if not (self._host and (followed := _followed(rows))):
            return False
        self._read_as_planned(followed)
        times = [row.starts_at for row in followed]
        if snapshot := self._snapshot(min(times), max(times)):
            followed = [
                row
                for row in followed
                if row.missing or not snapshot.shows(row.resource, entry_of(row))
            ]
        return any(side_by_side(self._refresh, followed)) or snapshot is not None

    def reaches(self, booking: Booking) -> bool:
        """Whether it has an event, in a calendar that the settings still name."""
        if self._host is None or booking.event_id is None:
            return False
        if booking.calendar is None:  # It is of an older format.
            return booking.resource in self.addresses
        return booking.calendar in self.addresses.values()

    def event_id(
        self, key: str, resource: str, old: Booking | None, service: str = ""
    ) -> str | None:
        """A move within one calendar keeps its event."""
        if self._host is None:
            return None
        stays = old and old.resource == resource and self.reaches(old)
        if old and stays and self._host.can_keep_event(old, service):
            return old.event_id
        return proposed_id(key)

    def place(self, new: Booking, old: Booking | None) -> None:
        """Turn a hold into a booking. Raises `Taken` if the host refuses the time."""
        if self._host is None:
            return
        if old and old.event_id == new.event_id:
            event_id = self._host.move(new) if entry_of(old) != entry_of(new) else None
        elif not (event_id := self._host.add(self._with_what_staff_wrote(new, old))):
            if not (found := self.locate(new)):
                raise RequestFailed("the calendar refused the event, or has deleted it before")
            event_id = found.event_id
        self._complete(new, old, event_id)

    def settle(self, held: Booking) -> bool:
        """Whether an unknown `place` reached the calendar. If so, finish it."""
        if not self.reaches(held):
            raise Unavailable("its calendar is no longer in the settings")
        old, found = self._rows.get(held.replaces), self.locate(held)
        same_event = old and old.event_id == held.event_id
        if not found or (same_event and _times(found) != _times(held)):
            return False
        self._complete(held, old, found.event_id)
        return True

    def remove(self, booking: Booking) -> None:
        if self._host and self.reaches(booking) and booking.resource in self.addresses:
            self._host.remove(booking)

    def locate(self, booking: Booking) -> Booking | None:
        """The booking as its event now stands, in whichever calendar.

        None if it is gone, which can only be told of a calendar that we still reach.
        """
        host = self._host
        if host is None or booking.event_id is None:
            return booking
        own = [each for each in self.addresses if each == booking.resource]
        for resources in (own, [each for each in self.addresses if each not in own]):
            entries = side_by_side(host.find, [replace(booking, resource=r) for r in resources])
            for resource, entry in zip(resources, entries, strict=True):
                if entry:
                    return self._as_found(booking, resource, entry)
        if not self.reaches(booking):
            return booking
        # A calendar that we have lost access to answers "not found" as well.
        side_by_side(host.check, own or list(self.addresses))
        return None

    def _adopt(self, busy: dict[str, list[Entry]], known: Container[str | None]) -> None:
        now = self._now()
        found = [
            (resource, entry)
            for resource, entries in busy.items()
            for entry in entries
            if entry.id not in known and entry.ends_at > max(now, entry.starts_at)
            if self._entered.may_be_one(entry)
        ]
        ids = [each for _, entry in found for each in (entry.id, entry.former_id) if each]
        new = self._rows.unknown_events(ids) if ids else ()
        bookings = [
            self._entered.booking(resource, self.addresses[resource], entry, now)
            for resource, entry in found
            if entry.id in new and (entry.former_id or entry.id) in new
        ]
        self._rows.adopt(list(filter(None, bookings)))

    def _with_what_staff_wrote(self, new: Booking, old: Booking | None) -> Booking:
        """For a new event that takes the place of one which staff entered."""
        entry = (
            self._host.find(old) if self._host and old and old.title and self.reaches(old) else None
        )
        written = " ".join(without_notes(entry.text).split()) if entry else ""
        return replace(new, note="; ".join(filter(None, [new.note, written])))

    def _as_found(self, booking: Booking, resource: str, entry: Entry) -> Booking:
        return replace(
            self._entered.followed(booking, entry),
            state="booked" if booking.missing else booking.state,
            missing=False,
            resource=resource,
            event_id=entry.id or booking.event_id,
            calendar=self.addresses[resource],
            starts_at=entry.starts_at,
            ends_at=max(entry.ends_at, entry.starts_at + SHORTEST_S),
        )

    def _refresh(self, row: Booking) -> bool:
        truth = self.locate(row) or replace(row, state="cancelled", missing=True)
        if truth != row:
            self._rows.correct(row, truth)
            self.coming_weeks.outdate()
            self.on_correction(truth)
        return truth != row

    def _complete(self, new: Booking, old: Booking | None, event_id: str | None) -> None:
        """`event_id` is the id that the event of `new` has now, if the host told us."""
        placed = replace(new, event_id=event_id or new.event_id)
        if old and old.event_id != new.event_id:
            self.remove(old)
        elif (
            self._host
            and old
            and (title(old), detail_lines(old)) != (title(new), detail_lines(new))
        ):
            placed = replace(placed, event_id=self._host.rename(placed) or placed.event_id)
        self._rows.confirm(placed)


def _asked(resource: str, wish: Wish) -> tuple[object, ...]:
    """All that a host's start times depend on."""
    return resource, wish.service, wish.moving and (wish.moving.event_id, wish.moving.resource)


def _if_possible(read: Callable[[], object]) -> None:
    with suppress(Unavailable, RequestFailed):
        read()


def _followed(rows: Iterable[Booking]) -> list[Booking]:
    return [row for row in rows if row.event_id and (row.state == "booked" or row.missing)]


def _times(booking: Booking) -> tuple[float, float]:
    return booking.starts_at, booking.ends_at


def entry_of(booking: Booking) -> Entry:
    return Entry(booking.event_id, booking.starts_at, booking.ends_at)


def side_by_side(job: Callable[[T], R], items: Sequence[T]) -> list[R]:
    results: list[R] = []
    for first in range(0, len(items), AT_ONCE):
        run, batch = running(), items[first : first + AT_ONCE]
        results += run.outside.together(run, [partial(job, item) for item in batch])
    return results
