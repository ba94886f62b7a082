"""Reading the record by its keys: one call, its writes, and what people did."""

from collections.abc import Sequence
from typing import NamedTuple

from midcall.store.database import Database
from midcall.store.writes import COLUMNS, Write


class Logged(NamedTuple):
    """A row of `invocations`."""

    id: int
    at: float
    platform: str
    call_id: str | None
    invocation_id: str | None
    caller: str | None
    language: str
    tool: str
    heard: str
    arguments: str | None
    status: str
    source: str
    reply: str
    latency_ms: float
    requests: str
    error: str | None
    write_id: int | None


class CallRow(NamedTuple):
    """A row of `calls`. Its transcript and summary are sealed."""

    id: int
    platform: str
    call_id: str
    caller: str | None
    started_at: float
    ended_at: float | None
    transcript: str | None
    summary: str | None
    customer: str | None


class ChangedCall(NamedTuple):
    """A call that has changed since the worker indexed it, with how it was counted then."""

    platform: str
    call_id: str
    caller: str | None
    started_at: float
    day: int | None
    closed: bool
    cause: str | None


class Action(NamedTuple):
    """A row of `actions`: what a person did to a `target` such as "write:12"."""

    at: float
    who: str
    action: str
    target: str
    note: str


LOGGED = ", ".join(Logged._fields)
CALL_ROW = ", ".join(CallRow._fields)

_OF_CALL = "call_id = ? AND platform = ?"
_IN_ORDER_OF_CALL = (
    "invocations WHERE filed = 0 AND",
    "invocations WHERE filed = 1 AND",
    "calls WHERE",
)
_UNFILED = "invocations NOT INDEXED WHERE id > (SELECT through FROM progress)"
_PENDING = f"""SELECT platform, call_id, coalesce(calls.caller, heard.caller),
        min(at, coalesce(started_at, at)) AS start, day, closed, cause
    FROM (
        SELECT platform, call_id, max(caller) AS caller, min(at) AS at FROM (
            SELECT platform, call_id, caller, started_at AS at
            FROM calls INDEXED BY calls_to_index WHERE NOT indexed
            UNION ALL SELECT platform, call_id, caller, at FROM {_UNFILED} AND call_id IS NOT NULL
        ) GROUP BY 1, 2
    ) AS heard LEFT JOIN calls USING (platform, call_id) ORDER BY start DESC"""
# Each of these has a partial index, which SQLite uses only for a literal.
_WRITES = {
    "all": "writes",
    "attention": "writes INDEXED BY writes_for_a_person WHERE attention IS NOT NULL",
    "done": "writes WHERE state = 'done'",
} | {
    state: f"writes WHERE id IN (SELECT id FROM writes INDEXED BY writes_{state}"
    f" WHERE state = '{state}' ORDER BY id DESC LIMIT :most)"
    for state in ("queued", "running", "unknown", "failed")
}


class Records:
    """Queries for the console and the commands. None of them writes."""

    def __init__(self, database: Database) -> None:
        self._rows = database.rows

    def invocation(self, row_id: int) -> Logged | None:
        rows = self._rows(f"SELECT {LOGGED} FROM invocations WHERE id = ?", [row_id])
        return Logged(*rows[0]) if rows else None

    def invocations(self, platform: str, call_id: str) -> list[Logged]:
        """A call's log, prefetches included, oldest first."""
        sql = f"SELECT {LOGGED} FROM invocations_by_call WHERE {_OF_CALL} ORDER BY at, id"
        return [Logged(*row) for row in self._rows(sql, (call_id, platform))]

    def call(self, platform: str, call_id: str) -> CallRow | None:
        rows = self._rows(f"SELECT {CALL_ROW} FROM calls WHERE {_OF_CALL}", (call_id, platform))
        return CallRow(*rows[0]) if rows else None

    def pending_calls(self) -> list[ChangedCall]:
        """The newest first. Some have no row in `calls` yet."""
        return [ChangedCall(*row) for row in self._rows(_PENDING)]

    def pending_without_id(self) -> list[float]:
        """The times of the invocations without a call id that the worker has yet to count."""
        return [row[0] for row in self._rows(f"SELECT at FROM {_UNFILED} AND call_id IS NULL")]

    def calls_starting(self, prefix: str, most: int) -> list[tuple[str, str]]:
        """The platform and id of calls whose id starts so. An exact match comes first."""
        sql = " UNION ".join(
            f"SELECT * FROM (SELECT DISTINCT call_id, platform FROM {place}"
            " call_id BETWEEN :prefix AND :prefix || char(1114111) LIMIT :most)"
            for place in _IN_ORDER_OF_CALL
        )
        rows = self._rows(f"{sql} ORDER BY 1 LIMIT :most", {"prefix": prefix, "most": most})
        return [(platform, call_id) for call_id, platform in rows]

    def events(self, platform: str, call_id: str) -> dict[str, float]:
        sql = f"SELECT type, at FROM events WHERE {_OF_CALL} ORDER BY at, id"
        return {row["type"]: row["at"] for row in self._rows(sql, (call_id, platform))}

    def writes_of(self, platform: str, call_id: str) -> list[Write]:
        sql = f"SELECT {COLUMNS} FROM writes_by_call WHERE {_OF_CALL} ORDER BY id"
        return [Write(*row) for row in self._rows(sql, (call_id, platform))]

    def writes(self, which: str, most: int) -> list[Write]:
        """The newest writes: `all`, those in one state, or those that need `attention`."""
        sql = f"SELECT {COLUMNS} FROM {_WRITES[which]} ORDER BY id DESC LIMIT :most"
        return [Write(*row) for row in self._rows(sql, {"most": most})]

    def actions(self, target: str) -> list[Action]:
        sql = f"SELECT {', '.join(Action._fields)} FROM actions WHERE target = ? ORDER BY id"
        return [Action(*row) for row in self._rows(sql, [target])]

    def latest_actions(
        self, most: int, words: Sequence[str], before: int
    ) -> list[tuple[int, Action]]:
        """Those that changed something, by id, with each word in the note or the person's name."""
        has_words = " AND instr(lower(who || ' ' || note), lower(?))" * len(words)
        sql = f"""SELECT id, {", ".join(Action._fields)} FROM actions
            WHERE id < ? AND target <> 'console' {has_words} ORDER BY id DESC LIMIT ?"""
        return [(row[0], Action(*row[1:])) for row in self._rows(sql, [before, *words, most])]
