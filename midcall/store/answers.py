"""Answers that wait for their question, so that any process can give them."""

from typing import NamedTuple

from midcall.store.database import Database
from midcall.store.vault import Vault
from midcall.toolbox.reply import Reply, Source, Status

_WHERE = "call_id = ? AND question = ?"


class Question(NamedTuple):
    call_id: str
    digest: str


class Waiting(NamedTuple):
    started_at: float
    ready: bool


class Answers:
    def __init__(self, database: Database, vault: Vault) -> None:
        self._database = database
        self._vault = vault
        self._now = database.clock.time

    def reserve(self, question: Question, for_s: float) -> bool:
        """True for the first process to ask, so that a call's prefetching happens once."""
        sql = "INSERT OR IGNORE INTO answers VALUES (?, ?, 'prefetched', ?, ?, NULL, NULL)"
        given = (*question, self._now(), self._now() + for_s)
        return self._database.commit(lambda db: db.execute(sql, given).rowcount, durable=False) == 1

    def expect(self, question: Question, source: Source, started_at: float, for_s: float) -> None:
        """Announce a read in flight, so that its question can wait for it."""
        self._database.later(
            "INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?, ?, NULL, NULL)",
            (*question, source, started_at, self._now() + for_s),
        )

    def keep(self, question: Question, reply: Reply, for_s: float) -> None:
        self._database.later(
            f"UPDATE answers SET status = ?, reply = ?, expires_at = ? WHERE {_WHERE}",
            (reply.status, self._vault.seal(reply.text), self._now() + for_s, *question),
        )

    def drop(self, question: Question) -> None:
        self._database.later(f"DELETE FROM answers WHERE {_WHERE}", question)

    def find(self, question: Question) -> Waiting | None:
        sql = (
            f"SELECT started_at, status IS NOT NULL FROM answers WHERE {_WHERE} AND expires_at > ?"
        )
        rows = self._database.rows(sql, (*question, self._now()))
        return Waiting(*rows[0]) if rows else None

    def take(self, question: Question, wait_s: float) -> Reply | None:
        """Each answer is given once."""
        sql = f"""DELETE FROM answers WHERE {_WHERE} AND status IS NOT NULL
            RETURNING reply, status, source"""
        rows = self._database.commit(
            lambda db: db.execute(sql, question).fetchall(), durable=False, wait_s=wait_s
        )
        for text, status, source in rows:
            return Reply(self._vault.unseal(text), Status(status), Source(source))
        return None

    def outdated(self, call_id: str, since: float) -> bool:
        """Whether a write in the call may have changed what a read started at `since` saw."""
        sql = (
            "SELECT 1 FROM writes WHERE call_id = ? AND kind <> 'handler'"
            " AND (updated_at >= ? OR state IN ('running', 'unknown'))"
        )
        return bool(self._database.value(sql, (call_id, since)))

    def prune(self) -> None:
        self._database.later("DELETE FROM answers WHERE expires_at < ?", [self._now()])
