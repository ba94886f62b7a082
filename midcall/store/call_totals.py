"""Calls counted by day. A trigger adds each one as it is indexed."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from midcall.store.database import Database


class Counted(NamedTuple):
    """What counts of one call."""

    day: int
    closed: bool
    cause: str | None


def by_day(database: Database, since: float, until: float) -> list[sqlite3.Row]:
    """Each day's start, calls, those outside opening hours, and those left unmet."""
    sql = "SELECT day, calls, closed, unmet FROM call_totals WHERE day >= ? AND day < ?"
    return database.rows(sql, (since, until))


def by_cause(database: Database, since: float, until: float) -> dict[str, int]:
    """Of the calls that are still on record: a tool's own cause might name a person."""
    # Skips from cause to cause along the index, so that only the period's calls are counted.
    sql = """WITH RECURSIVE known (name) AS (
            SELECT min(cause) FROM calls WHERE cause IS NOT NULL UNION ALL
            SELECT (SELECT min(cause) FROM calls WHERE cause > name) FROM known WHERE name NOT NULL
        )
        SELECT name, (
            SELECT count(*) FROM calls INDEXED BY calls_by_cause
            WHERE cause = name AND started_at >= ? AND started_at < ?
        ) FROM known"""
    return {cause: calls for cause, calls in database.rows(sql, (since, until)) if calls}


def add_without_id(db: sqlite3.Connection, calls: Iterable[Counted]) -> None:
    """An invocation without a call id is a call of its own, of which the ending is not known."""
    db.executemany(
        """INSERT INTO call_totals VALUES (?, 1, ?, 0)
        ON CONFLICT DO UPDATE SET calls = calls + 1, closed = closed + excluded.closed""",
        [call[:2] for call in calls],
    )
