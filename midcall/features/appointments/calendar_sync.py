"""Keeping our rows and the outside calendar's events in step. Rows follow their events."""

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import replace

from midcall.features.appointments.bookings import Booking
from midcall.features.appointments.calendar_reads import CalendarReads
from midcall.features.appointments.host import (
    Entry,
    Host,
    detail_lines,
    proposed_id,
    side_by_side,
    title,
    without_notes,
)
from midcall.features.appointments.settings import CALENDAR
from midcall.features.appointments.staff_events import StaffEvents
from midcall.features.appointments.stored import StoredBookings
from midcall.systems.connector import Wiring
from midcall.toolbox.errors import Unavailable
from midcall.toolbox.system import RequestFailed

# An event that staff shrank to a moment is still an appointment.
SHORTEST_S = 300
# Staff drag a missed appointment to a later day, so the recent past is followed too.
BACK_S = 7 * 86400


class CalendarSync:
    """Gives bookings their events, and corrects our rows when staff have changed an event.

    Without a host, and for rows made before there was one, our table is all there is. The same goes
    for a row whose calendar has left the settings, until its event is seen again.
    """

    def __init__(self, host: Host | None, rows: StoredBookings, wiring: Wiring) -> None:
        calendar = CALENDAR.of(wiring.settings)
        self._host = host
        self._rows = rows
        self._now = wiring.clock.time
        self._staff_events = StaffEvents(wiring.settings)
        self.addresses = {name: calendar.address(name) for name in calendar.resources}
        self.on_correction: Callable[[Booking], object] = lambda _: None
        self.reads = CalendarReads(host, self._read, wiring)

    def _read(self, resources: Sequence[str], start: float, end: float) -> dict[str, list[Entry]]:
        """Ask the calendars themselves, and bring our rows in line with what they hold."""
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
            return (
                self._staff_events.followed(row, entry) != row if entry else row.resource in entries
            )

        side_by_side(self._refresh, _followed(filter(is_contradicted, expected)))
        self._adopt(busy, {row.event_id for row in expected})
        older = [row for row in expected if row.calendar is None and row.event_id]
        seen_at = [row for row in older if entry_of(row) in entries.get(row.resource, ())]
        self._rows.note_calendars([(self.addresses[row.resource], row.id) for row in seen_at])
        return busy

    def follow_all(self) -> None:
        """Bring our rows in line from the recent past to the horizon, or to the last of them."""
        now = self._now()
        rows = self._rows.at_rest(now - BACK_S, float("inf")) if self._host else []
        start = min([now, *(row.starts_at for row in rows[:1])])
        self.reads.follow(start, max([now + self.reads.horizon_s, *(row.ends_at for row in rows)]))

    def refresh(self, rows: Iterable[Booking]) -> bool:
        """Follow what staff have done to these bookings' events. False if no row has changed."""
        if not (self._host and (followed := _followed(rows))):
            return False
        if snapshot := self.reads.snapshot_at(followed):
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
            if self._staff_events.may_be_one(entry)
        ]
        ids = [each for _, entry in found for each in (entry.id, entry.former_id) if each]
        new = self._rows.unknown_events(ids) if ids else ()
        bookings = [
            self._staff_events.booking(resource, self.addresses[resource], entry, now)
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
            self._staff_events.followed(booking, entry),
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
            self.reads.coming_weeks.outdate()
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


def _followed(rows: Iterable[Booking]) -> list[Booking]:
    return [row for row in rows if row.event_id and (row.state == "booked" or row.missing)]


def _times(booking: Booking) -> tuple[float, float]:
    return booking.starts_at, booking.ends_at


def entry_of(booking: Booking) -> Entry:
    return Entry(booking.event_id, booking.starts_at, booking.ends_at)
