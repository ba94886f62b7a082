"""The `appointments` table: who holds which slot, decided under the write lock."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, fields, replace
from datetime import datetime, tzinfo
from enum import Enum, auto
from typing import cast

import orjson

from midcall.features.appointments.bookings import CONSOLE, Booking, Who, wall_clock
from midcall.store.actions import record_action
from midcall.store.database import Database
from midcall.store.writer import Parameters

Use = tuple[str, str, str, float, float, str | None]
"""As much of a booking as tells what it occupies: resource, room, service, start, end, event id."""
Announce = Callable[[sqlite3.Connection, Booking | None, Booking, Who], None]
"""Takes an appointment before and after a change, inside the transaction that makes it."""


class Obstacle(Enum):
    """Why a slot was not taken."""

    TAKEN = auto()
    TOO_MANY = auto()
    CHANGING = auto()  # Another write is moving or cancelling the appointment to be moved.


_NAMES = [each.name for each in fields(Booking)]
_COLUMNS = ", ".join(_NAMES)
_INSERT = f"INSERT INTO appointments ({_COLUMNS}) VALUES ({', '.join('?' * len(_NAMES))})"
_ITS_WRITE = """(
    SELECT writes.state FROM writes_by_call AS writes
    WHERE writes.call_id = appointments.call_id AND writes.key = appointments.key
)"""
# A hold lasts exactly as long as its write may have happened. The ledger alone judges that,
# so no crash can free a slot too early or leave it held.
_STANDS = f"(state = 'booked' OR state = 'held' AND {_ITS_WRITE} <> 'failed')"
_UNTOUCHED = """changed_by NOT IN (
    SELECT key FROM writes WHERE state = 'running'
    UNION ALL SELECT key FROM writes WHERE state = 'unknown'
)"""
_AT_REST = f"(state = 'booked' OR missing) AND {_UNTOUCHED}"
# Without its last part, the search would run through all that is booked after the period.
OVERLAPS = """ends_at > :start AND starts_at < :end
    AND ends_at <= :end + (SELECT max(ends_at - starts_at) FROM appointments)"""
_USES = f"""SELECT resource, room, service, starts_at, ends_at, event_id FROM appointments
    WHERE {OVERLAPS} AND {_STANDS} AND key IS NOT :key AND id IS NOT :old"""
# The + keeps SQLite from the index by time, which has everybody's coming appointments.
_LINKED = """+ends_at > :now AND (
    call_id = :call_id AND platform = :platform OR caller = :caller OR customer_id = :customer_id
)"""
# What stands in a calendar that we do not reach, only a person can take out of it.
_CANCEL = """UPDATE appointments SET state = 'cancelled', missing = 0,
    stranded = iif(stranded LIKE '%calendar%' OR stranded = 'left', 'left', NULL) WHERE id = ?"""
_MARK = f"""UPDATE appointments SET changed_by = :key
    WHERE id = :id AND state = 'booked' AND ({_UNTOUCHED} OR changed_by = :key)"""
_CORRECT = f"""UPDATE appointments SET state = :state, resource = :resource, calendar = :calendar,
    starts_at = :starts_at, ends_at = :ends_at, missing = :missing, event_id = :event_id,
    name = :name, caller = :caller, title = :title,
    dealt_with = iif(missing = :missing, dealt_with, NULL)
    WHERE id = :id AND changed_by = :seen AND {_AT_REST}"""
_UNKNOWN = """SELECT value FROM json_each(?)
    WHERE value NOT IN (SELECT event_id FROM appointments WHERE event_id IS NOT NULL)"""
_KEEP_AGREED = """UPDATE appointments
    SET starts_at = :start, ends_at = ends_at - starts_at + :start, agreed = :agreed
    WHERE id = :id AND starts_at = :was"""
# Between the zones that are furthest apart.
_WIDEST_SHIFT_S = 26 * 3600


class StoredBookings:
    """Reads and changes bookings. `announce` is told of each change, in its transaction."""

    def __init__(self, database: Database, announce: Announce = lambda *_: None) -> None:
        self._database = database
        self._announce = announce
        self._now = database.clock.time

    def get(self, booking_id: int | None) -> Booking | None:
        return next(iter(self._select("id = ?", [booking_id])), None)

    def latest(self, first_id: int) -> Booking | None:
        """An appointment after all its moves and corrections, also if it is cancelled."""
        rows = self._select("(id = ?1 OR first_id = ?1) AND state <> 'held'", [first_id])
        return max(rows, key=lambda row: row.id or 0, default=None)

    def made_by(self, key: str) -> Booking | None:
        return next(iter(self._select("key = ?", [key])), None)

    def changed_by(self, key: str) -> Booking | None:
        return next(iter(self._select("changed_by = ?", [key])), None)

    def standing(self, start: float, end: float) -> list[Booking]:
        """Those that keep others out of a period: the booked and the held."""
        return self._select(f"{OVERLAPS} AND {_STANDS}", {"start": start, "end": end})

    def uses(self, start: float, end: float, key: str | None, old: int | None) -> list[Use]:
        """The same for a search, less the write with this key and the row with that id."""
        rows = self._database.rows(_USES, {"start": start, "end": end, "key": key, "old": old})
        return cast(list[Use], rows)

    def at_rest(self, start: float, end: float) -> list[Booking]:
        """The booked and the missing ones in a period that no write is changing."""
        return self._select(f"{OVERLAPS} AND {_AT_REST}", {"start": start, "end": end})

    def listed(self, start: float, end: float, *, cancelled: bool) -> list[Booking]:
        where = f"{OVERLAPS} AND ({_STANDS} OR state = 'cancelled' AND :cancelled)"
        return self._select(where, {"start": start, "end": end, "cancelled": cancelled})

    def linked(
        self, platform: str, call_id: str | None, caller: str | None, customer_id: str | None
    ) -> list[Booking]:
        """The coming ones with this call, caller ID or customer, the missing ones too.

        That is no proof of a right.
        """
        given = {"platform": platform, "call_id": call_id, "caller": caller}
        given |= {"customer_id": customer_id}
        return self._select(f"{_LINKED} AND ({_STANDS} OR missing)", {**given, "now": self._now()})

    def untraced(self, start: float, end: float, caller: str | None, since: float) -> list[Booking]:
        """Those in a period, made since then, where their caller ID or this one is withheld."""
        where = f"{OVERLAPS} AND created_at >= :since AND (caller IS NULL OR :caller IS NULL)"
        given = {"start": start, "end": end, "caller": caller, "since": since}
        return self._select(f"{where} AND {_STANDS}", given)

    def take(
        self,
        wanted: Booking,
        period: tuple[float, float],
        choose: Callable[[Sequence[Use]], Booking | None],
        most: float,
    ) -> Booking | Obstacle:
        """Store what `choose` makes of a write's booking, given all else that stands in a period.

        `most` is how many coming appointments its caller may have.
        """

        def take(db: sqlite3.Connection) -> Booking | Obstacle:
            # A write that a person retries starts afresh.
            db.execute("DELETE FROM appointments WHERE key = ? AND state = 'held'", [wanted.key])
            if wanted.replaces is None and _count_linked(db, wanted, self._now()) >= most:
                return Obstacle.TOO_MANY
            given = {"start": period[0], "end": period[1], "key": wanted.key}
            chosen = choose(db.execute(_USES, given | {"old": wanted.replaces}).fetchall())
            taken = _hold(db, chosen) if chosen else Obstacle.TAKEN
            if isinstance(taken, Booking) and taken.state == "booked":
                self._confirm(db, taken)
            return taken

        return self._database.commit(take)

    def confirm(self, booking: Booking) -> None:
        """The event exists. Only now does a move let go of its old slot."""
        self._database.commit(lambda db: self._confirm(db, booking))

    def mark(self, booking: Booking, key: str) -> bool:
        """Reserve a booking for one write to change. False if another is changing it."""
        return self._database.change(_MARK, {"key": key, "id": booking.id}) == 1

    def cancel(self, booking: Booking, who: str | None = None) -> None:
        """`who` names the person, when it is no caller's doing."""

        def cancel(db: sqlite3.Connection) -> None:
            before = _read(db, booking.id)
            db.execute(_CANCEL, [booking.id])
            if before:
                after = replace(before, state="cancelled")
                self._announce(db, before, after, "staff" if who else "caller")
            if who:
                record_action(db, self._now(), who, "cancel", f"appointment:{booking.id}")

        self._database.commit(cancel)

    def correct(self, seen: Booking, truth: Booking) -> None:
        """Put a row right, unless a write has touched it since it was `seen`."""

        def correct(db: sqlite3.Connection) -> None:
            before = _read(db, seen.id)
            if db.execute(_CORRECT, vars(truth) | {"seen": seen.changed_by}).rowcount:
                self._announce(db, before, truth, "calendar")

        self._database.commit(correct)

    def unknown_events(self, event_ids: Iterable[str | None]) -> set[str]:
        """Those that no row has, whatever its state."""
        return {
            row[0] for row in self._database.rows(_UNKNOWN, [orjson.dumps([*event_ids]).decode()])
        }

    def adopt(self, bookings: Sequence[Booking]) -> None:
        """Store those that staff entered in the outside calendar, each event once."""
        by_event = {booking.event_id: booking for booking in reversed(bookings)}

        def adopt(db: sqlite3.Connection) -> None:
            for (event_id,) in db.execute(
                _UNKNOWN, [orjson.dumps([*by_event]).decode()]
            ).fetchall():
                row_id = db.execute(_INSERT, astuple(by_event[event_id])).lastrowid
                self._announce(db, None, replace(by_event[event_id], id=row_id), "calendar")

        if by_event:
            self._database.commit(adopt)

    def narrow_name(self, booking: Booking, name: str) -> Booking:
        """Keep only the name of what staff wrote, now that its caller has shown which it is."""
        if name != booking.name:
            sql = "UPDATE appointments SET name = ? WHERE id = ? AND name = ?"
            self._database.change(sql, [name, booking.id, booking.name])
        return replace(booking, name=name)

    def keep_agreed_times(self, zone: tzinfo) -> int:
        """After a change of zone, put those without an event back at the time that was agreed.

        Returns how many there were. Rows of an older format get their `agreed` time here.
        """
        coming = self._database.rows(
            """SELECT id, starts_at, agreed FROM appointments
            WHERE ends_at > ? AND state = 'booked' AND (event_id IS NULL OR agreed IS NULL)""",
            [self._now() - _WIDEST_SHIFT_S],
        )
        wrong = [
            {
                "id": row_id,
                "was": start,
                "start": _instant(agreed, zone) if agreed else start,
                "agreed": agreed or shown,
            }
            for row_id, start, agreed in coming
            if agreed != (shown := wall_clock(start, zone))
        ]
        if wrong:
            self._database.commit(lambda db: db.executemany(_KEEP_AGREED, wrong).rowcount)
        return sum(row["start"] != row["was"] for row in wrong)

    def note_calendars(self, found: Sequence[tuple[str | None, int | None]]) -> None:
        """Give rows of an older format, by id, the address at which their event was seen."""
        sql = "UPDATE appointments SET calendar = ? WHERE id = ? AND calendar IS NULL"
        if found:
            self._database.commit(lambda db: db.executemany(sql, found).rowcount)

    def tidy(self) -> None:
        """Drop the holds of failed writes, and confirm those that a person resolved as done."""
        for booking in self._select(f"state = 'held' AND {_ITS_WRITE} = 'done'", ()):
            self.confirm(booking)
        self._database.commit(_drop_failed_holds)

    def _confirm(self, db: sqlite3.Connection, booking: Booking) -> None:
        before = _read(db, booking.replaces)
        sql = """UPDATE appointments SET state = 'booked', event_id = ?
            WHERE id = ? AND state = 'held'"""
        is_new = db.execute(sql, [booking.event_id, booking.id]).rowcount
        db.execute(_CANCEL, [booking.replaces])
        if is_new:
            who: Who = "staff" if booking.platform == CONSOLE else "caller"
            self._announce(db, before, replace(booking, state="booked"), who)

    def _select(self, where: str, parameters: Parameters) -> list[Booking]:
        sql = f"SELECT {_COLUMNS} FROM appointments WHERE {where} ORDER BY starts_at, id"
        return [Booking(*row) for row in self._database.rows(sql, parameters)]


def _read(db: sqlite3.Connection, row_id: int | None) -> Booking | None:
    sql = f"SELECT {_COLUMNS} FROM appointments WHERE id = ?"
    row = row_id and db.execute(sql, [row_id]).fetchone()
    return Booking(*row) if row else None


def _instant(local: str, zone: tzinfo) -> float:
    return datetime.fromisoformat(local).replace(tzinfo=zone).timestamp()


def _drop_failed_holds(db: sqlite3.Connection) -> None:
    failed = f"appointments WHERE state = 'held' AND {_STANDS} IS NOT TRUE"
    # A row that a write has marked, and that has no successor, is one that the write cancels.
    db.execute(
        "UPDATE appointments SET changed_by = key"
        f" WHERE (id, changed_by) IN (SELECT replaces, key FROM {failed})"
    )
    db.execute(f"DELETE FROM {failed}")


def _hold(db: sqlite3.Connection, chosen: Booking) -> Booking | Obstacle:
    old = {"key": chosen.key, "id": chosen.replaces}
    if chosen.replaces and not db.execute(_MARK, old).rowcount:
        return Obstacle.CHANGING
    return replace(chosen, id=db.execute(_INSERT, astuple(replace(chosen, state="held"))).lastrowid)


def _count_linked(db: sqlite3.Connection, booking: Booking, now: float) -> int:
    sql = f"SELECT count(*) FROM appointments WHERE {_LINKED} AND {_STANDS}"
    return int(db.execute(sql, vars(booking) | {"now": now}).fetchone()[0])
