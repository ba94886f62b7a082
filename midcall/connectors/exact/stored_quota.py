"""How many calls Exact Online has left for us, as all processes see it."""

import sqlite3
from typing import NamedTuple

from midcall.store.database import Database

MINUTE_S, DAY_S = 60, 86400
# Until a reply says otherwise.
DOCUMENTED = {MINUTE_S: 60, DAY_S: 5000}
# A count is not worth keeping a caller waiting for.
WAIT_S = 0.25

_SET = "REPLACE INTO exact_quota VALUES (?, ?, ?, ?)"
_OBSERVE = """
    UPDATE exact_quota SET
        allowed = ?2,
        used = CASE WHEN ?4 > reset_at THEN ?3 ELSE max(used, ?3) END,
        reset_at = ?4
    WHERE span_s = ?1
"""


class QuotaWindow(NamedTuple):
    """The calls allowed and used in the current minute or day."""

    span_s: int
    allowed: int
    used: int
    reset_at: float


class Pause(NamedTuple):
    """An endpoint that no process asks until then. An empty one stands for all."""

    endpoint: str
    until: float
    cause: str


class StoredQuota:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._now = database.clock.time

    def take(self, share: float) -> QuotaWindow | None:
        """Count one call, or return the window of which that `share` is used up."""

        def take(db: sqlite3.Connection) -> QuotaWindow | None:
            stored = {row[0]: QuotaWindow(*row) for row in db.execute("SELECT * FROM exact_quota")}
            windows = [self._current(span_s, stored.get(span_s)) for span_s in (DAY_S, MINUTE_S)]
            for window in windows:
                if window.used >= window.allowed * share:
                    return window
            db.executemany(_SET, [each._replace(used=each.used + 1) for each in windows])
            return None

        return self._database.commit(take, durable=False, wait_s=WAIT_S)

    def give_back(self) -> None:
        self._database.later("UPDATE exact_quota SET used = max(0, used - 1)", ())

    def observe(self, window: QuotaWindow) -> None:
        """Replies overtake each other, so within one window the count only rises."""
        if window.reset_at > self._now():
            self._database.later(_OBSERVE, window)

    def pause(self, pause: Pause) -> None:
        sql = "REPLACE INTO exact_pauses VALUES (?, ?, ?)"
        self._database.commit(lambda db: db.execute(sql, pause), durable=False, wait_s=WAIT_S)

    def pauses(self) -> list[Pause]:
        sql = "SELECT * FROM exact_pauses WHERE until > ? ORDER BY until DESC"
        return [Pause(*row) for row in self._database.rows(sql, [self._now()])]

    def forget(self) -> None:
        """After new consent, which may be for another user or division."""
        self._database.change("DELETE FROM exact_pauses")
        self._database.change("DELETE FROM exact_quota")

    def _current(self, span_s: int, stored: QuotaWindow | None) -> QuotaWindow:
        now = self._now()
        # A reset far ahead was recorded before the clock was set back.
        if stored and now < stored.reset_at < now + 2 * span_s:
            return stored
        allowed = stored.allowed if stored else DOCUMENTED[span_s]
        return QuotaWindow(span_s, allowed, 0, (now // span_s + 1) * span_s)
