"""Replies and lookups' results that wait for their question, in whichever process it comes."""

from collections.abc import Sequence
from typing import NamedTuple

import orjson
from msgspec import structs

from midcall.store.database import Database
from midcall.store.vault import Vault
from midcall.toolbox.memory import Notes
from midcall.toolbox.reply import Reply, Source, Status

# A newer read of the same question takes the row over, so each step names its read.
_OF_READ = "call_id = ? AND question = ? AND started_at = ?"
_KEEP = f"UPDATE answers SET status = ?, reply = ?, expires_at = ? WHERE {_OF_READ}"
# An answer is still there for whoever saw its read in flight, however soon it expired.
_AVAILABLE = "(expires_at > ? OR (started_at = ? AND status IS NOT NULL))"
# What seems to start in the future was read before the clock was set back, so its age is unknown.
_CURRENT = """call_id = ?1 AND question = ?2
    AND started_at > ?3 AND started_at <= ?4 AND expires_at > ?4"""
_CHANGED_AT = "SELECT value FROM facts WHERE name = 'changed.' || :system"
# A write that is under way can change something at any moment.
_OWN_WRITE_AT = """SELECT iif(state IN ('running', 'unknown'), 9e99, updated_at) FROM writes_by_call
    WHERE call_id = :call_id AND tool IN (SELECT value FROM json_each(:tools))"""


class Question(NamedTuple):
    """Identifies a read: its call, and a digest of who asked for what."""

    call_id: str
    digest: str


class Waiting(NamedTuple):
    """A stored read, which is still in flight until it is `ready`."""

    started_at: float
    ready: bool


class Answer(NamedTuple):
    reply: Reply
    notes: Notes
    """What it adds to the call's memory, once it is given."""


class Result(NamedTuple):
    """Of a lookup."""

    in_flight: bool
    text: str | None
    """None while it is in flight, and if it has failed."""


class Answers:
    """The table `answers`. Replies are sealed, and each row expires by itself."""

    def __init__(self, database: Database, vault: Vault) -> None:
        self._database = database
        self._vault = vault
        self._now = database.clock.time

    def reserve(self, question: Question, for_s: float, most: int | None = None) -> bool:
        """True for the first to ask, unless `most` are reserved under its `call_id` already."""
        if self.find(question):
            return False
        sql = """INSERT OR IGNORE INTO answers SELECT ?1, ?2, 'prefetched', ?3, ?4, NULL, NULL
            WHERE ?5 IS NULL
                OR (SELECT count(*) FROM answers WHERE call_id = ?1 AND expires_at > ?3) < ?5"""
        given = (*question, self._now(), self._now() + for_s, most)
        return self._database.commit(lambda db: db.execute(sql, given).rowcount, durable=False) == 1

    def release(self, question: Question) -> None:
        self._database.later("DELETE FROM answers WHERE call_id = ? AND question = ?", question)

    def claim(
        self, question: Question, started_at: float, changed_at: float, for_s: float, early_s: float
    ) -> bool:
        """Become the one who reads a lookup. False if `has_result`, unless that is a failure."""
        sql = """INSERT INTO answers VALUES (?, ?, 'prefetched', ?, ?, NULL, NULL)
            ON CONFLICT DO UPDATE SET started_at = excluded.started_at,
                expires_at = excluded.expires_at, status = NULL, reply = NULL
            WHERE expires_at <= excluded.started_at OR started_at <= ? OR status = 'error'
                OR (status = 'ok' AND expires_at <= ?)"""
        given = (*question, started_at, started_at + for_s, changed_at, started_at + early_s)
        return (
            self._database.commit(
                lambda db: db.execute(sql, given).rowcount, durable=False, wait_s=0.25
            )
            == 1
        )

    def renew(self, question: Question, started_at: float, for_s: float) -> None:
        sql = f"UPDATE answers SET expires_at = ? WHERE {_OF_READ} AND status IS NULL"
        self._database.later(sql, (self._now() + for_s, *question, started_at))

    def settle(self, question: Question, started_at: float, text: str | None, until: float) -> None:
        """Keep a lookup's result; None says that it has failed."""
        ending = (Status.ERROR, None) if text is None else (Status.OK, self._vault.seal(text))
        self._database.later(_KEEP, (*ending, until, *question, started_at))

    def result(self, question: Question, changed_at: float) -> Result | None:
        """None unless it was begun after `changed_at`, and is not too old."""
        sql = f"SELECT status IS NULL, reply FROM answers WHERE {_CURRENT}"
        for in_flight, sealed in self._database.rows(sql, (*question, changed_at, self._now())):
            return Result(bool(in_flight), sealed and self._vault.unseal(sealed))
        return None

    def has_result(self, question: Question, changed_at: float, early_s: float) -> bool:
        """Whether `result` gives one. A good one that expires within `early_s` does not count."""
        sql = f"""SELECT 1 FROM answers WHERE {_CURRENT}
            AND (status IS NOT 'ok' OR expires_at > ?4 + ?5)"""
        return bool(self._database.value(sql, (*question, changed_at, self._now(), early_s)))

    def note_change(self, system: str, within_s: float) -> None:
        """The system has changed, or may do so within so many seconds."""
        self._database.later(
            """INSERT INTO facts VALUES ('changed.' || ?, ?)
            ON CONFLICT DO UPDATE SET value = max(value, excluded.value)""",
            (system, self._now() + within_s),
        )

    def changed_at(self, system: str, call_id: str, tools: Sequence[str]) -> float:
        """The last change to a system, or the last write in a call by one of these tools."""
        times = f"{_CHANGED_AT} UNION ALL {_OWN_WRITE_AT}" if tools else _CHANGED_AT
        given = {"system": system, "call_id": call_id, "tools": orjson.dumps(tools).decode()}
        return self._database.value(f"SELECT max(value) FROM ({times})", given) or 0.0

    def expect(self, question: Question, started_at: float, source: Source, for_s: float) -> None:
        """Announce a read in flight, so that its question can wait for it."""
        self._database.later(
            """INSERT INTO answers VALUES (?, ?, ?, ?, ?, NULL, NULL) ON CONFLICT DO UPDATE SET
                source = excluded.source, started_at = excluded.started_at,
                expires_at = excluded.expires_at, status = NULL, reply = NULL
            WHERE excluded.started_at >= started_at""",
            (*question, source, started_at, self._now() + for_s),
        )

    def keep(
        self, question: Question, started_at: float, reply: Reply, for_s: float, notes: Notes
    ) -> None:
        # A reply is one line, so its notes can follow on a second.
        second = orjson.dumps(structs.asdict(notes), default=list).decode()
        sealed = self._vault.seal(f"{reply.text}\n{second}")
        until = self._now() + for_s
        self._database.later(_KEEP, (reply.status, sealed, until, *question, started_at))

    def drop(self, question: Question, started_at: float) -> None:
        self._database.later(f"DELETE FROM answers WHERE {_OF_READ}", (*question, started_at))

    def find(self, question: Question, awaited: float | None = None) -> Waiting | None:
        """`awaited` is the start of the read that this asker saw in flight, if any."""
        sql = f"""SELECT started_at, status IS NOT NULL FROM answers
            WHERE call_id = ? AND question = ? AND {_AVAILABLE}"""
        rows = self._database.rows(sql, (*question, self._now(), awaited))
        return Waiting(*rows[0]) if rows else None

    def take(
        self, question: Question, started_at: float, awaited: float | None, wait_s: float
    ) -> Answer | None:
        """After this, the answer is only for those who waited for it."""
        sql = f"""UPDATE answers SET expires_at = 0
            WHERE {_OF_READ} AND {_AVAILABLE} AND status IS NOT NULL
            RETURNING reply, status, source"""
        given = (*question, started_at, self._now(), awaited)
        rows = self._database.commit(
            lambda db: db.execute(sql, given).fetchall(), durable=False, wait_s=wait_s
        )
        for sealed, status, source in rows:
            text, _, notes = self._vault.unseal(sealed).partition("\n")
            loaded = Notes.load(orjson.loads(notes)) if notes else Notes()  # Format 2 had none.
            return Answer(Reply(text, Status(status), Source(source)), loaded)
        return None

    def outdated(self, call_id: str, since: float) -> bool:
        """Whether a write in the call may have changed what a read started at `since` saw."""
        sql = (
            "SELECT 1 FROM writes_by_call WHERE call_id = ? AND kind <> 'handler'"
            " AND (updated_at >= ? OR state IN ('running', 'unknown'))"
        )
        return bool(self._database.value(sql, (call_id, since)))

    def prune(self) -> None:
        self._database.later("DELETE FROM answers WHERE expires_at < ?", [self._now()])
