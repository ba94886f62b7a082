"""Finding invocations and calls. Results come a page at a time, so no reader holds the file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from sqlite3 import Row
from typing import NamedTuple

from midcall.store.database import Database
from midcall.store.log import LOOP_CAUSE
from midcall.store.records import LOGGED, Logged
from midcall.store.totals import UNSETTLED
from midcall.toolbox.reply import Status

FAILED = "failed"
"""Stands for every status in which something went wrong on our side."""
FAILURES = tuple(status.value for status in Status if status.failed)
WRONG = "wrong"
"""Stands for every invocation that ended in a no, whoever was at fault."""
NOES = (*FAILURES, "refused", "declined", "unchanged")
ANY_CAUSE = "any"

_STATUSES = {
    FAILED: f"status IN {FAILURES}",
    WRONG: f"(status IN {NOES} OR status = 'ok' AND error NOT NULL OR error = '{LOOP_CAUSE}')",
}

LAST_ID = 2**63 - 1
PAGE = 100


@dataclass(frozen=True)
class Search:
    """The conditions of a search. One that is empty matches everything."""

    caller: str = ""
    tool: str = ""
    status: str = ""
    since: float | None = None
    until: float | None = None
    words: frozenset[str] = frozenset()
    cause: str = ""
    """For calls only: why the caller did not get what they came for, or `ANY_CAUSE`."""


class FoundCall(NamedTuple):
    """A call that matches."""

    platform: str
    call_id: str
    started_at: float


_FOUND = ", ".join(FoundCall._fields)


class Finder:
    """Runs one `Search`. The index has the log up to the id `through`."""

    def __init__(self, database: Database, search: Search, digests: str) -> None:
        """`digests` are the terms that a row in the index must have."""
        self._database = database
        self._search = search
        self._given = vars(search) | {"digests": digests}
        self.through: int = database.value("SELECT through FROM progress")

    def indexed(self, after_id: int, newest_first: bool) -> Iterator[Logged]:
        """The matching invocations above `after_id` that the worker has indexed."""
        first, last = self._span("invocation_terms")
        ids = max(first, after_id + 1), min(last, self.through)
        if self._given["digests"]:
            sql = f"""SELECT {LOGGED} FROM invocation_terms
                CROSS JOIN invocations ON id = invocation_terms.rowid
                WHERE invocation_terms MATCH :digests AND {self._where(by_caller=True)}"""
            rows = self._pages(sql, "invocation_terms.rowid", ids, newest_first)
        else:
            sql = f"SELECT {LOGGED} FROM invocations WHERE {self._where(by_caller=True)}"
            rows = self._pages(sql, "id", ids, newest_first)
        return (Logged(*row) for row in rows)

    def unindexed(self, after_id: int, newest_first: bool) -> Iterator[Logged]:
        """The end of the log. Its words are not checked."""
        sql = f"SELECT {LOGGED} FROM invocations WHERE {self._where(by_caller=True)}"
        rows = self._pages(sql, "id", (max(after_id, self.through) + 1, LAST_ID), newest_first)
        return (Logged(*row) for row in rows)

    def of_call(self, platform: str, call_id: str) -> list[Logged]:
        """A call's invocations of the tool, status and time searched for."""
        sql = f"""SELECT {LOGGED} FROM invocations_by_call
            WHERE call_id = :call_id AND platform = :platform AND {self._where()} ORDER BY id"""
        given = self._given | {"platform": platform, "call_id": call_id}
        return [Logged(*row) for row in self._database.rows(sql, given)]

    def indexed_calls(self, invoked: bool) -> Iterator[FoundCall]:
        """The calls with the digests, about newest first."""
        sql = f"""SELECT id, {_FOUND} FROM call_terms CROSS JOIN calls ON id = call_terms.rowid
            WHERE call_terms MATCH :digests AND indexed AND {self._call_where(invoked)}"""
        rows = self._pages(sql, "call_terms.rowid", self._span("call_terms"))
        return (FoundCall(*row[1:]) for row in rows)

    def latest_calls(self, most: int) -> list[FoundCall]:
        """By their start and their cause alone."""
        index = "calls_by_cause" if self._search.cause not in ("", ANY_CAUSE) else "calls_by_time"
        sql = f"""SELECT {_FOUND} FROM calls INDEXED BY {index}
            WHERE indexed AND {self._when("started_at")} AND {self._cause()}
            ORDER BY started_at DESC LIMIT :most"""
        return [FoundCall(*row) for row in self._database.rows(sql, self._given | {"most": most})]

    def any_without_id(self) -> bool:
        sql = f"""SELECT 1 FROM invocations_by_call
            WHERE call_id IS NULL AND {self._when("+at")} LIMIT 1"""
        return bool(self._database.value(sql, self._given))

    def _where(self, by_caller: bool = False) -> str:
        # The + keeps SQLite from an index that is not in the order of ids.
        search, conditions = self._search, ["source <> 'ahead'", self._when("+at")]
        if search.caller and by_caller:
            conditions.append("caller = :caller")
        if search.tool:
            conditions.append("tool = :tool")
        if search.status:
            conditions.append(_STATUSES.get(search.status, "status = :status"))
        return " AND ".join(conditions)

    def _call_where(self, invoked: bool) -> str:
        """Unless it must have `invoked` a tool, a call also counts by when it started."""
        has_invocation = f"""EXISTS (SELECT 1 FROM invocations_by_call
            WHERE call_id = calls.call_id AND platform = calls.platform AND {self._where()})"""
        if invoked or self._search.tool or self._search.status:
            return f"{self._cause()} AND {has_invocation}"
        return f"{self._cause()} AND ({self._when('+started_at')} OR {has_invocation})"

    def _cause(self) -> str:
        return {"": "TRUE", ANY_CAUSE: "cause NOT NULL"}.get(self._search.cause, "cause = :cause")

    def _when(self, column: str) -> str:
        bounds = {
            f"{column} >= :since": self._search.since,
            f"{column} < :until": self._search.until,
        }
        return " AND ".join(sql for sql, bound in bounds.items() if bound is not None) or "TRUE"

    def _span(self, terms: str) -> tuple[int, int]:
        if self._search.since is None and self._search.until is None:
            return 0, LAST_ID
        ((first, last),) = self._database.rows(
            """SELECT min(first_id), max(last_id) FROM spans WHERE terms = :terms
                AND hour > coalesce(:since / 3600.0 - 1, -1e9)
                AND hour < coalesce(:until / 3600.0, 1e9)""",
            self._given | {"terms": terms},
        )
        return first or 0, last or -1

    def _pages(
        self, sql: str, key: str, ids: tuple[int, int] = (0, LAST_ID), newest_first: bool = True
    ) -> Iterator[Row]:
        order = "DESC" if newest_first else "ASC"
        sql = f"{sql} AND {key} BETWEEN :first AND :last ORDER BY {key} {order} LIMIT {PAGE}"
        bounds: Mapping[str, int] = {"first": ids[0], "last": ids[1]}
        while bounds["first"] <= bounds["last"]:
            rows = self._database.rows(sql, {**self._given, **bounds})
            yield from rows
            if len(rows) < PAGE:
                return
            reached = rows[-1]["id"]
            bounds = {
                **bounds,
                **({"last": reached - 1} if newest_first else {"first": reached + 1}),
            }


def newest_id(database: Database) -> int:
    return database.value("SELECT max(id) FROM invocations") or 0


def unsettled_ids(database: Database, after_id: int) -> set[int]:
    """The rows whose reply is still to be filled in."""
    sql = f"SELECT id FROM invocations WHERE id > :after_id AND {UNSETTLED}"
    return {
        row[0] for row in database.rows(sql, {"after_id": after_id, "now": database.clock.time()})
    }
