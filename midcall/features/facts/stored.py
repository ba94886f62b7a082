"""What staff have written in the console, and the topics that callers asked about in vain."""

import sqlite3
from typing import NamedTuple

from midcall.store.actions import record_action
from midcall.store.database import Database
from midcall.store.ledger import NotAllowed
from midcall.translation import _


class Edit(NamedTuple):
    """What staff wrote for one topic in one language."""

    topic: str
    language: str
    text: str
    basis: str
    """It counts while this holds: the settings' text that it replaced or translated, or a day."""
    who: str
    at: float


class Unanswered(NamedTuple):
    """A topic that had no answer, and in how many calls it was asked about."""

    topic: str
    calls: int
    last_at: float


class StoredFacts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def edits(self, topic: str | None = None) -> list[Edit]:
        """Those of one topic, or of all."""
        where, given = ("", []) if topic is None else ("WHERE topic = ?", [topic])
        rows = self._database.rows(
            f"SELECT {', '.join(Edit._fields)} FROM fact_edits {where}", given
        )
        return [Edit(*row) for row in rows]

    def save(self, edit: Edit, seen_at: float) -> None:
        """Store an edit; an empty text removes it.

        Raises `NotAllowed` if a colleague has written something else since the edit at `seen_at`.
        """

        def save(db: sqlite3.Connection) -> None:
            mine = "fact_edits WHERE topic = :topic AND language = :language"
            given = edit._asdict() | {"seen_at": seen_at}
            newer = f"SELECT who FROM {mine} AND at > :seen_at AND text <> :text"
            if row := db.execute(newer, given).fetchone():
                raise NotAllowed(
                    _("%(who)s has changed this since you opened the page.", who=row["who"])
                )
            db.execute(f"DELETE FROM {mine}", given)
            if edit.text:
                db.execute("INSERT INTO fact_edits VALUES (?, ?, ?, ?, ?, ?)", edit)
            record_action(db, edit.at, edit.who, "edited", f"fact:{edit.topic}", edit.text)

        self._database.commit(save)

    def note_unanswered(self, topic: str, platform: str, call_id: str, at: float) -> None:
        sql = "INSERT OR IGNORE INTO unanswered_topics VALUES (?, ?, ?, ?)"
        self._database.later(sql, (topic, platform, call_id, at))

    def unanswered(self) -> list[Unanswered]:
        """The most wanted first, also those that have been given an answer since."""
        sql = "SELECT topic, count(*), max(at) FROM unanswered_topics GROUP BY 1"
        return [Unanswered(*row) for row in self._database.rows(f"{sql} ORDER BY 2 DESC, 3 DESC")]
