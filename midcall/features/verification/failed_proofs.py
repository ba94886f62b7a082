"""Failed attempts at a proof. All text here is a digest."""

import sqlite3
from collections.abc import Mapping

from midcall.store.actions import record_action
from midcall.store.database import Database
from midcall.translation import N_

Limits = Mapping[str, int]
"""What an attempt counts against, each with the most that it allows."""

_OTHERS = "SELECT count(*) FROM guesses WHERE target = ? AND at > ? AND attempt <> ?"
_LOCKS = "FROM lockouts WHERE call_id = ? AND platform = ?"


class FailedProofs:
    """Counts failures within the last `window_s`, and keeps each call's locks and answers."""

    def __init__(self, database: Database, window_s: float) -> None:
        self._database = database
        self._window_s = window_s
        self._now = database.clock.time

    def spend(self, attempt: str, sources: Limits, targets: Limits) -> set[str]:
        """Count an attempt as failed before it is judged, and return the targets it may try.

        Every source must have room. A full target is left out, and stays locked no longer for it.
        """
        now = self._now()
        since = now - self._window_s

        def with_room(db: sqlite3.Connection, limits: Limits) -> set[str]:
            return {
                name
                for name, most in limits.items()
                if db.execute(_OTHERS, (name, since, attempt)).fetchone()[0] < most
            }

        def count(db: sqlite3.Connection) -> set[str]:
            if with_room(db, sources) != sources.keys():
                return set()
            allowed = with_room(db, targets)
            db.execute("DELETE FROM guesses WHERE attempt = ?", [attempt])
            db.executemany(
                "INSERT INTO guesses (target, at, attempt) VALUES (?, ?, ?)",
                [(name, now, attempt) for name in (*sources, *allowed)],
            )
            return allowed

        return self._database.commit(count)

    def refund(self, attempt: str) -> None:
        """It was right. Earlier failures stand, or each real call would give a stranger more."""
        self._database.commit(
            lambda db: db.execute("DELETE FROM guesses WHERE attempt = ?", [attempt]).rowcount,
            durable=False,
        )

    def full(self, limits: Limits) -> bool:
        since = self._now() - self._window_s
        return any(
            self._database.value(_OTHERS, (name, since, "")) >= most
            for name, most in limits.items()
        )

    def note_locks(self, platform: str, call_id: str, limits: Limits) -> None:
        for target, most in limits.items():
            row = call_id, platform, target, most, self._now()
            self._database.later("REPLACE INTO lockouts VALUES (?, ?, ?, ?, ?)", row)

    def locks(self, platform: str, call_id: str) -> Limits:
        """Those that a call ran into, whether or not they still hold."""
        rows = self._database.rows(f"SELECT target, most {_LOCKS}", (call_id, platform))
        return {row["target"]: row["most"] for row in rows}

    def lift(self, platform: str, call_id: str, who: str) -> None:
        """Forget the guesses behind a call's locks."""

        def lift(db: sqlite3.Connection) -> None:
            sql = f"DELETE FROM guesses WHERE target IN (SELECT target {_LOCKS})"
            if db.execute(sql, (call_id, platform)).rowcount:
                record_action(db, self._now(), who, N_("lifted a lock"), "verification")

        self._database.commit(lift)

    def note_given(self, call: str, answer: str) -> None:
        self._database.later(
            "INSERT OR IGNORE INTO given_proofs VALUES (?, ?, ?)", (call, answer, self._now())
        )

    def given(self, call: str) -> set[str]:
        rows = self._database.rows("SELECT answer FROM given_proofs WHERE call = ?", [call])
        return {answer for (answer,) in rows}

    def prune(self, given_s: float) -> None:
        self._database.change("DELETE FROM guesses WHERE at <= ?", [self._now() - self._window_s])
        self._database.change("DELETE FROM given_proofs WHERE at <= ?", [self._now() - given_s])
