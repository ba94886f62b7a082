"""The `texts` table, and the numbers that want none."""

import sqlite3
from dataclasses import dataclass, fields
from typing import Literal

from midcall.store.actions import record_action
from midcall.store.store import Store
from midcall.store.writer import Parameters

TextKind = Literal["confirmation", "reminder", "absence", "message", "reply"]
State = Literal["waiting", "sending", "sent", "delivered", "failed", "skipped", "received"]


@dataclass(frozen=True)
class Text:
    """A row of `texts`. Its `key` is a digest of its occasion, which gets one text."""

    key: str
    kind: TextKind
    caller: str
    """Whom it goes to; of a reply, who sent it."""
    at: float
    platform: str = ""
    call_id: str = ""
    body: str = ""
    """Sealed. Empty until it is written, which for an appointment is just before it is sent."""
    appointment: int | None = None
    starts_at: float | None = None
    state: State = "waiting"
    cause: str = ""
    gateway_id: str | None = None
    """None until the gateway has taken it."""
    for_staff: bool = False
    handled_at: float | None = None
    handled_by: str | None = None
    id: int | None = None


_NAMES = [each.name for each in fields(Text)]
_SELECT = f"SELECT {', '.join(_NAMES)} FROM texts WHERE"
_INSERT = f"INSERT INTO texts ({', '.join(_NAMES)}) VALUES (:{', :'.join(_NAMES)})"
_OPEN = "for_staff AND handled_at IS NULL"


def insert(db: sqlite3.Connection, text: Text) -> None:
    """Does nothing if its key has a text already."""
    db.execute(f"{_INSERT} ON CONFLICT (key) DO NOTHING", vars(text))


def by_key(db: sqlite3.Connection, key: str) -> Text | None:
    row = db.execute(f"{_SELECT} key = ?", [key]).fetchone()
    return Text(*row) if row else None


class StoredTexts:
    """Reads and updates texts. Once the gateway has one, only a report changes its state."""

    def __init__(self, store: Store) -> None:
        self._database = store.database
        self._vault = store.vault
        self._now = store.database.clock.time

    def get(self, key: str) -> Text | None:
        return next(iter(self._select("key = ?", [key])), None)

    def by_id(self, text_id: int) -> Text | None:
        return next(iter(self._select("id = ?", [text_id])), None)

    def has(self, key: str) -> bool:
        return bool(self._database.value("SELECT 1 FROM texts WHERE key = ?", [key]))

    def of_call(self, platform: str, call_id: str) -> list[Text]:
        return self._select("call_id = ? AND platform = ? ORDER BY id", [call_id, platform])

    def of_number(self, number: str) -> list[Text]:
        return self._select("caller = ? ORDER BY at", [number])

    def newest(self, most: int) -> list[Text]:
        return self._select("TRUE ORDER BY id DESC LIMIT ?", [most])

    def open(self, most: int) -> list[Text]:
        """Those that wait for a person, newest first."""
        ids = f"SELECT id FROM texts INDEXED BY texts_open WHERE {_OPEN}"
        return self._select(f"id IN ({ids}) ORDER BY id DESC LIMIT ?", [most])

    def count_open(self) -> dict[TextKind, int]:
        rows = self._database.rows(f"SELECT kind, count(*) FROM texts WHERE {_OPEN} GROUP BY 1")
        return {row[0]: row[1] for row in rows}

    def body(self, text: Text) -> str:
        return text.body and self._vault.unseal(text.body)

    def begin(self, text: Text, body: str) -> bool:
        """Note what is about to be sent, for its check. False if it has gone, or been forgotten."""
        sql = """UPDATE texts SET state = 'sending', cause = '', body = ?, at = ?
            WHERE key = ? AND gateway_id IS NULL"""
        return self._database.change(sql, [self._vault.seal(body), self._now(), text.key]) == 1

    def accepted(self, key: str, gateway_id: str) -> None:
        """The gateway has it. Its report may have been quicker, and then stands."""
        sql = "UPDATE texts SET state = 'sent', gateway_id = ? WHERE key = ? AND gateway_id IS NULL"
        self._database.change(sql, [gateway_id, key])

    def not_sent(self, text: Text, state: State, cause: str = "") -> None:
        sql = "UPDATE texts SET state = ?, cause = ?, at = ? WHERE key = ? AND gateway_id IS NULL"
        self._database.change(sql, [state, cause, self._now(), text.key])

    def leave_to_staff(self, text: Text, body: str, cause: str) -> None:
        sql = """UPDATE texts SET state = 'skipped', for_staff = TRUE, body = ?, cause = ?
            WHERE key = ? AND gateway_id IS NULL"""
        self._database.change(sql, [self._vault.seal(body), cause, text.key])

    def drop(self, text: Text) -> None:
        """Delete one that has not gone, so that its occasion can have another."""
        self._database.change("DELETE FROM texts WHERE key = ? AND gateway_id IS NULL", [text.key])

    def reported(self, key: str, gateway_id: str, state: State, cause: str = "") -> None:
        """Take a delivery report. They repeat and overtake each other, so an outcome is final."""
        self._database.change(
            """UPDATE texts SET state = ?1, cause = ?2, for_staff = ?1 = 'failed', gateway_id = ?3
            WHERE key = ?4 AND (gateway_id IS NULL OR state = 'sent')""",
            [state, cause, gateway_id, key],
        )

    def mark_handled(self, text_id: int, who: str, note: str) -> bool:
        """False if it does not wait for a person."""

        def handle(db: sqlite3.Connection) -> bool:
            sql = f"UPDATE texts SET handled_at = ?, handled_by = ? WHERE id = ? AND {_OPEN}"
            if changed := db.execute(sql, [self._now(), who, text_id]).rowcount == 1:
                record_action(db, self._now(), who, "handled", f"text:{text_id}", note)
            return changed

        return self._database.commit(handle)

    def is_stopped(self, number: str) -> bool:
        sql = "SELECT 1 FROM text_stops WHERE number = ?"
        return bool(self._database.value(sql, [self._vault.digest(number)]))

    def stop(self, number: str) -> None:
        sql = "INSERT OR IGNORE INTO text_stops VALUES (?)"
        self._database.change(sql, [self._vault.digest(number)])

    def allow(self, number: str) -> None:
        sql = "DELETE FROM text_stops WHERE number = ?"
        self._database.change(sql, [self._vault.digest(number)])

    def _select(self, where: str, parameters: Parameters) -> list[Text]:
        return [Text(*row) for row in self._database.rows(f"{_SELECT} {where}", parameters)]
