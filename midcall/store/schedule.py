"""Jobs for later: rows of `writes` whose `intent` is the digest of their job and key."""

import sqlite3

from msgspec import structs

from midcall.store import writes
from midcall.store.calls import HAS_ENDED
from midcall.store.writes import Write

# The platform of work that belongs to no call.
NO_CALL = "midcall"

_KEYED = "kind = 'handler' AND intent <> '' AND intent = ?"
_LAST_UNSETTLED = """SELECT max(id) FROM (
    SELECT id FROM writes WHERE state = 'queued' AND tool = ?1 AND subjects = ?2 UNION ALL
    SELECT id FROM writes WHERE state = 'running' AND tool = ?1 AND subjects = ?2 UNION ALL
    SELECT id FROM writes WHERE state = 'unknown' AND tool = ?1 AND subjects = ?2
)"""


def add(db: sqlite3.Connection, write: Write) -> None:
    """Store it in place of one that waits under its key, and not at all if one has started.

    One that is `held` starts when its call ends, or at once if that has ended.
    """
    cancel(db, write.intent)
    if write.held and db.execute(HAS_ENDED, (write.call_id, write.platform)).fetchone():
        write = structs.replace(write, held=False, due_at=write.created_at)
    if not db.execute(f"SELECT 1 FROM writes WHERE {_KEYED}", [write.intent]).fetchone():
        writes.insert(db, write)


def add_in_turn(db: sqlite3.Connection, write: Write) -> None:
    """Store it, to start once its tool's earlier writes with the same `subjects` have settled."""
    write.after_id = db.execute(_LAST_UNSETTLED, [write.tool, write.subjects]).fetchone()[0]
    writes.insert(db, write)


def cancel(db: sqlite3.Connection, intent: str) -> bool:
    """Also between attempts: a write is only queued again if it certainly did not happen."""
    sql = f"DELETE FROM writes WHERE {_KEYED} AND +state = 'queued'"
    return db.execute(sql, [intent]).rowcount == 1
