"""Appointments that no longer stand as their caller was told, listed until a person has seen to it.

Nothing here changes an appointment. A cause is worked out afresh from the settings and the rows,
so its card goes by itself when the change is undone.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime
from functools import cache, partial
from hashlib import sha256
from operator import attrgetter
from types import MappingProxyType

from midcall.business.todos import Todo, Todos
from midcall.features.appointments.booking_rules import BookingRules
from midcall.features.appointments.bookings import OUTSIDE, Booking, wall_clock
from midcall.features.appointments.calendar_sync import CalendarSync
from midcall.features.appointments.settings import CALENDAR
from midcall.features.appointments.stored import StoredBookings
from midcall.settings.dated_hours import BUSINESS, DatedHours
from midcall.store.actions import record_action
from midcall.store.ledger import NotAllowed
from midcall.store.writer import MaybeStored, NotStored
from midcall.systems.connector import Finding, Wiring
from midcall.translation import N_, _, moment, translated

CAUSES = {
    "missing": N_(
        "Its event was deleted from the calendar, or made all-day or a series. Its time is free,"
        " and it stands again if the event comes back."
    ),
    "shifted": N_("It is now at %(now)s, but the caller was told %(agreed)s."),
    "resource": N_("It is with %(resource)s, who is no longer in the settings."),
    "room": N_("Its room is no longer in the settings."),
    "calendar": N_("It is not in the calendar that the settings now name."),
    "left": N_("It was cancelled or moved. Delete it from any calendar that still shows it."),
    "service": N_("It is for %(service)s, which is no longer offered there."),
    "hours": N_("It is outside the hours, or on a day off."),
    "away": N_("It falls in an absence, a closure or other hours that were marked in the agenda."),
    "overlap": N_("It overlaps another appointment."),
}
NAMED_BY_DOCTOR = 5
# Recorded actions, as they follow a name.
BOOKED, CHANGED = N_("booked an appointment"), N_("changed an appointment")

_REVIEWED = "appointments.reviewed"
_OPEN = "stranded IS NOT NULL AND stranded IS NOT dealt_with"
# All that is wrong is that its event was moved or deleted, which staff mostly do on purpose.
_IN_CALENDAR = "(stranded = 'missing' OR stranded GLOB 'shifted@*' AND stranded NOT GLOB '* *')"
_STRANDED = "appointments INDEXED BY appointments_stranded"
_OWN_CARD = f"""{_OPEN} AND NOT (
    {_IN_CALENDAR} AND (SELECT count(*) FROM {_STRANDED} WHERE {_OPEN} AND {_IN_CALENDAR}) > 1
)"""
_CARDS = """SELECT appointments.id, coalesce(stranded, dealt_with), stranded_at, handled.at, who
    FROM appointments LEFT JOIN actions AS handled ON handled.id = (
        SELECT max(id) FROM actions WHERE target = 'appointment:' || appointments.id
        AND action = 'handled' AND coalesce(stranded, dealt_with) = dealt_with
    ) WHERE coalesce(stranded, dealt_with) IS NOT NULL"""
_NOTE = """UPDATE appointments SET stranded = :causes, stranded_at = :now
    WHERE id = :id AND (state = 'booked' OR missing)"""
_PLACE = ("starts_at", "ends_at", "resource", "room", "service")
_ACCEPT = "UPDATE appointments SET dealt_with = :causes WHERE id = :id"
_INHERIT = """UPDATE appointments SET (agreed, dealt_with) = (
    SELECT agreed, dealt_with FROM appointments WHERE id = :old
) WHERE id = :id"""


class Stranded(Todos):
    """Notes each coming appointment's `CAUSES`, and gives a card for those that have any."""

    source = "appointment"
    kinds = MappingProxyType({"stranded": N_("Check appointment")})

    def __init__(
        self, wiring: Wiring, rules: BookingRules, rows: StoredBookings, sync: CalendarSync
    ) -> None:
        self._database = wiring.store.database
        self._facts = wiring.store.facts
        self._hours = wiring.settings.hours
        self._now = wiring.clock.time
        self._calendar = CALENDAR.of(wiring.settings)
        self._zone = wiring.settings.timezone
        self._rules = rules
        self._rows = rows
        self._sync = sync
        self._reviewed = False

    def review(self, start: float = 0, end: float = float("inf")) -> None:
        """Bring the list up to date for the coming appointments in a period.

        Call it after changing anything that `BookingRules.on_duty` goes by.
        """
        now = self._now()
        period = [max(start, now), end]
        noted = self._database.rows(
            f"SELECT id, stranded FROM {_STRANDED} WHERE stranded IS NOT NULL"
        )
        before: dict[int | None, str] = {row[0]: row[1] for row in noted}
        changes = [
            {"id": row.id, "causes": causes or None, "now": now}
            for row, causes in self._causes(self._rows.at_rest(*period), *period)
            if causes != before.get(row.id, "")
        ]
        if changes:
            self._database.commit(lambda db: db.executemany(_NOTE, changes).rowcount)
        if (start, end) == (0, float("inf")):
            self._facts.note(_REVIEWED, self._settings_digest())

    def review_one(self, booking: Booking) -> None:
        self.review(booking.starts_at, booking.ends_at)

    def note_entered(self, booking: Booking, who: str) -> None:
        """Staff have booked or changed it. What is odd about a time that they chose gets no card,
        but a card about its time outlasts an edit of anything else."""
        old, place = self._rows.get(booking.replaces), attrgetter(*_PLACE)
        causes = dict(self._causes([booking], booking.starts_at, booking.ends_at))[booking]
        sql = _INHERIT if old and place(old) == place(booking) else _ACCEPT

        def note(db: sqlite3.Connection) -> None:
            db.execute(sql, {"id": booking.id, "old": booking.replaces, "causes": causes or None})
            action = CHANGED if old else BOOKED
            record_action(db, self._now(), who, action, f"appointment:{booking.id}")

        self._database.commit(note)

    def listed(self, most: int) -> list[Todo]:
        """Every one that waits, soonest first, also those that share a card."""
        self._review_once()
        return self._cards(f"{_OPEN} ORDER BY starts_at LIMIT ?", most)

    def waiting(self) -> set[int]:
        """The ids of all that `listed` can give."""
        self._review_once()
        return {row[0] for row in self._database.rows(f"SELECT id FROM {_STRANDED} WHERE {_OPEN}")}

    def sharing_a_card(self) -> list[Todo]:
        """Those that were moved or deleted in the outside calendar, if there are several."""
        found = self._cards(f"{_OPEN} AND {_IN_CALENDAR} ORDER BY starts_at")
        return found if len(found) > 1 else []

    def count_sharing(self) -> int:
        sql = f"SELECT count(*) FROM {_STRANDED} WHERE {_OPEN} AND NOT ({_OWN_CARD})"
        return int(self._database.value(sql))

    def count_open(self) -> dict[str, int]:
        self._review_once()
        sql = f"SELECT count(*) FROM {_STRANDED} WHERE {_OWN_CARD}"
        return {"stranded": count} if (count := self._database.value(sql)) else {}

    def open(self, most: int) -> list[Todo]:
        self._review_once()
        return self._cards(f"{_OWN_CARD} ORDER BY starts_at LIMIT ?", most)

    def todo(self, todo_id: int) -> Todo | None:
        return next(iter(self._cards("appointments.id = ?", todo_id)), None)

    def of_call(self, platform: str, call_id: str) -> list[Todo]:
        return self._cards("call_id = ? AND platform = ?", call_id, platform)

    def mark_handled(self, todo_id: int, who: str, note: str = "") -> None:
        def handle(db: sqlite3.Connection) -> bool:
            sql = f"UPDATE appointments SET dealt_with = stranded WHERE id = ? AND {_OPEN}"
            if changed := db.execute(sql, [todo_id]).rowcount == 1:
                record_action(db, self._now(), who, "handled", f"appointment:{todo_id}", note)
            return changed

        if not self._database.commit(handle):
            found = self.todo(todo_id)
            raise NotAllowed(
                _("That appointment was already dealt with by %(who)s.", who=found.handled_by)
                if found and found.handled_by
                else _("That appointment no longer needs a person.")
            )

    def findings(self) -> Iterator[Finding]:
        """The soonest few for `doctor`, and how many more there are."""
        for todo in self.listed(NAMED_BY_DOCTOR):
            who = f"{todo.name}, {todo.phone or 'number withheld'}"
            fix = "Undo the change, or tell the caller and mark it in the console."
            yield Finding("warning", "appointments", f"{todo.subject} ({who}): {todo.body} {fix}")
        if (more := len(self.waiting()) - NAMED_BY_DOCTOR) > 0:
            text = f"{more} more need a person. `midcall appointments --stranded` lists them all."
            yield Finding("warning", "appointments", text)

    def _review_once(self) -> None:
        """Settings change only with a restart, so this shows a change before the worker does."""
        if not self._reviewed:
            self._reviewed = True
            if self._facts.get(_REVIEWED) != self._settings_digest():
                with suppress(NotStored, MaybeStored):
                    self.review()

    def _settings_digest(self) -> str:
        return sha256(repr((self._calendar, self._hours, self._zone)).encode()).hexdigest()

    def _causes(
        self, rows: Sequence[Booking], start: float, end: float
    ) -> Iterator[tuple[Booking, str]]:
        """Each row with the keys of its `CAUSES`, between spaces."""
        if rows and end != float("inf"):  # Their neighbours may lie outside the period.
            start, end = rows[0].starts_at, max(row.ends_at for row in rows)
            overlapping = _overlapping(self._rows.at_rest(start, end))
        else:
            overlapping = _overlapping(rows)
        hours = self._rules.hours()
        duty = cache(partial(self._rules.duty, hours=hours))
        for row in rows:
            shown = wall_clock(row.starts_at, self._zone)
            day = date.fromisoformat(shown[:10])
            is_off_duty = not all(
                any(a <= row.starts_at and row.ends_at <= b for a, b in duty(name, day))
                for name in row.occupies
            )
            change = is_off_duty and self._change_behind(row, hours)
            found = {
                # With its time, so that a second shift is listed again.
                f"shifted@{shown}": not row.is_as_agreed(self._zone),
                "resource": row.resource and row.resource not in self._rules.resources,
                "room": row.room and row.room not in self._rules.rooms,
                "calendar": not self._is_in_its_calendar(row),
                "service": row.service and not self._is_offered(row),
                "hours": is_off_duty and not change,
                f"away@{change}": change,
                "overlap": row.id in overlapping and not self._calendar.windows,
            }
            if row.platform == OUTSIDE:  # Staff made it as it is, and we told nobody of it.
                yield row, f"away@{change}" if change and not row.missing else ""
            else:
                yield row, "missing" if row.missing else " ".join(filter(found.get, found))

    def _change_behind(self, row: Booking, hours: DatedHours) -> int:
        """The id of the latest change of hours that bears on it, or 0."""
        local = datetime.fromtimestamp(row.starts_at, self._zone)
        start = local.hour * 60 + local.minute
        end = start + (row.ends_at - row.starts_at) / 60
        bearing = (
            change.id
            for resource in (BUSINESS, row.resource, row.room)
            for change in hours.changes_on(resource, local.date())
            if not (change.is_away and change.times)
            or any(leaves < end and returns > start for leaves, returns in change.times)
        )
        return max(bearing, default=0)

    def _is_in_its_calendar(self, row: Booking) -> bool:
        is_built_in = self._calendar.kind == "built-in"
        return row.event_id is None if is_built_in else self._sync.reaches(row)

    def _is_offered(self, row: Booking) -> bool:
        listed = row.service in self._calendar.services
        return listed and self._rules.gives(row.resource, row.service)

    def _cards(self, where: str, *parameters: object) -> list[Todo]:
        return [
            self._card(booking, *rest)
            for row_id, *rest in self._database.rows(f"{_CARDS} AND {where}", parameters)
            if (booking := self._rows.get(row_id))
        ]

    def _card(
        self, row: Booking, causes: str, at: float, handled_at: float | None, by: str | None
    ) -> Todo:
        now = wall_clock(row.starts_at, self._zone)
        values = {
            "now": moment(datetime.fromisoformat(now)),
            "agreed": moment(datetime.fromisoformat(row.agreed or now)),
            "resource": row.resource,
            "service": row.service,
        }
        body = (translated(CAUSES[cause.split("@")[0]]) % values for cause in causes.split())
        subject = _("Appointment %(id)s on %(when)s", id=row.id, when=values["agreed"])
        return Todo(
            source=self.source,
            id=row.id or 0,
            kind="stranded",
            at=at,
            subject=f"{subject}, {row.resource}" if row.resource else subject,
            body=" ".join(body),
            name=row.name,
            phone=row.caller,
            platform=row.platform,
            call_id=row.call_id,
            key=row.key,
            handled_at=handled_at,
            handled_by=by,
        )


def _overlapping(rows: Sequence[Booking]) -> set[int | None]:
    """The ids of those that share time in one resource or room. `rows` go by their start."""
    found, running = set[int | None](), defaultdict[str, list[Booking]](list)
    for row in (row for row in rows if not row.missing):
        for name in row.occupies:
            earlier = [other for other in running[name] if other.ends_at > row.starts_at]
            running[name] = [*earlier, row]
            if earlier:
                found.update(each.id for each in running[name])
    return found
