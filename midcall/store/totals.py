"""Invocations counted by period, tool, status and latency."""

import sqlite3
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from midcall.store.database import Database
from midcall.store.log import NO_TOOL_CAUSE

Period = Literal["hour", "day", "ever"]

# Upper bounds; the last bucket has none. Stored totals refer to these by position.
BUCKETS_MS = (5, 10, 25, 50, 100, 250, 500, 1000, 1500, 2000, 2500, 3000, 4000, 5000, 8000)
# A model can name any tool, and totals must hold nothing that a stranger chose.
NO_TOOL = "(no such tool)"

# A write's row is logged with its claim and amended with its reply: one that is running, or
# a queued one that repeats an earlier request. After two minutes its process has died.
UNSETTLED = """(
    write_id IS NOT NULL AND abs(at - :now) < 120 AND (
        status = 'running' OR status = 'queued' AND source = 'fresh' AND EXISTS (
            SELECT 1 FROM invocations_by_call AS earlier WHERE earlier.call_id = invocations.call_id
                AND earlier.id < invocations.id AND earlier.write_id = invocations.write_id
        )
    )
)"""
_OPENS_CALL = """call_id IS NOT NULL AND source <> 'ahead' AND NOT EXISTS (
    SELECT 1 FROM invocations_by_call AS earlier
    WHERE earlier.call_id = invocations.call_id AND earlier.id < invocations.id
        AND earlier.platform = invocations.platform AND earlier.source <> 'ahead'
)"""
# By the quarter of an hour, since every zone's hours and days start on one.
_COUNT = f"""
    SELECT CAST(at / 900 AS INTEGER) * 900,
        iif(error = '{NO_TOOL_CAUSE}', '{NO_TOOL}', tool), status, source,
        {" + ".join(f"(latency_ms > {bound})" for bound in BUCKETS_MS)},
        count(*), sum({_OPENS_CALL}), sum(latency_ms)
    FROM invocations NOT INDEXED WHERE {{}} GROUP BY 1, 2, 3, 4, 5
"""
_IN_BUCKET = "coalesce(sum(number) FILTER (WHERE bucket = {}), 0)"
_HISTOGRAMS = f"""
    SELECT start, tool, status, source, sum(calls), sum(latency_ms),
        total(latency_ms) FILTER (WHERE bucket = {len(BUCKETS_MS)}),
        {", ".join(_IN_BUCKET.format(bucket) for bucket in range(len(BUCKETS_MS) + 1))}
    FROM {{}} GROUP BY 1, 2, 3, 4
"""


class Total(NamedTuple):
    """The invocations of one period, tool, status, source and latency bucket."""

    start: int
    tool: str
    status: str
    source: str
    bucket: int
    number: int
    calls: int
    latency_ms: float


class Histogram(NamedTuple):
    """The invocations of one period, tool, status and source."""

    start: int
    tool: str
    status: str
    source: str
    calls: int
    latency_ms: float
    slowest_ms: float
    """The latency of those in the last bucket, together."""
    buckets: Sequence[int]


def between(database: Database, period: Period, since: float, until: float) -> list[Histogram]:
    """Stored totals and the log's uncounted end, in one statement so that they fit together."""
    rest = (
        f"id > (SELECT through FROM progress) AND at >= :since AND at < :until AND NOT {UNSETTLED}"
    )
    stored = "totals WHERE period = :period AND start >= :since AND start < :until"
    sql = f"""WITH uncounted ({", ".join(Total._fields)}) AS ({_COUNT.format(rest)})
        {_HISTOGRAMS.format(stored)} UNION ALL {_HISTOGRAMS.format("uncounted")}"""
    given = {"period": period, "since": since, "until": until, "now": database.clock.time()}
    return [Histogram._make((*row[:7], row[7:])) for row in database.rows(sql, given)]


def count(database: Database, first_id: int, last_id: int) -> list[Total]:
    rows = database.rows(_COUNT.format("id BETWEEN ? AND ?"), (first_id, last_id))
    return [Total(*row) for row in rows]


def add(db: sqlite3.Connection, totals: Iterable[tuple[Period, Total]]) -> None:
    """Add each total to its period's stored one, within the caller's transaction."""
    db.executemany(
        """INSERT INTO totals VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
            number = number + excluded.number, calls = calls + excluded.calls,
            latency_ms = latency_ms + excluded.latency_ms""",
        [(period, *total) for period, total in totals],
    )
