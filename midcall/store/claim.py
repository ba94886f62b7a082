"""Deciding, under the write lock, whether a request for a write is a new one."""

import sqlite3
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from midcall import limits
from midcall.store import log, writes
from midcall.store.calls import HAS_ENDED
from midcall.store.log import Entry
from midcall.store.writes import Write


class Verdict(Enum):
    NEW = auto()
    REPEAT = auto()  # The same request: answer from its write.
    CORRECTION = auto()  # The same intent with other details, which come too late.
    BLOCKED = auto()  # An earlier write must settle first.
    UNHEARD = auto()  # An earlier write succeeded, and the caller has not heard so.
    CONFLICT = auto()  # Its invocation id or call id was used for something else.
    READ_BACK = auto()
    TOO_MANY = auto()


class Claim(NamedTuple):
    verdict: Verdict
    write: Write
    """The write that the verdict is about: the new one, or the earlier one."""
    log_id: int | None = None


class ReadBack(NamedTuple):
    confirmed: bool
    request: str
    """Names the HTTP request, within which no caller can have answered."""


def claim(db: sqlite3.Connection, new: Write, entry: Entry, read_back: ReadBack | None) -> Claim:
    history = writes.of_call(db, new.platform, new.call_id)
    verdict, write, _ = _redelivered(db, new, entry, history) or _compare(new, history)
    if write.caller != new.caller:  # Some platforms do not sign the call id.
        return Claim(Verdict.CONFLICT, write)
    if verdict is Verdict.NEW:
        if read_back and not _agreed(db, new, entry, read_back):
            return Claim(Verdict.READ_BACK, new)
        write = _insert(db, new, history)
    if verdict in (Verdict.NEW, Verdict.REPEAT, Verdict.CORRECTION, Verdict.UNHEARD):
        return Claim(verdict, write, log.link(db, entry, write.id, new.details))
    return Claim(verdict, write)


def _redelivered(
    db: sqlite3.Connection, new: Write, entry: Entry, history: list[Write]
) -> Claim | None:
    """The same invocation again belongs to its own write, whatever has happened since."""
    if not history or not entry.invocation_id:
        return None
    seen = db.execute(
        "SELECT write_id, details FROM invocations_by_call"
        " WHERE call_id = ? AND platform = ? AND invocation_id = ? AND write_id IS NOT NULL",
        (new.call_id, new.platform, entry.invocation_id),
    ).fetchone()
    write = next((write for write in history if seen and write.id == seen["write_id"]), None)
    if write is None:
        return None
    if seen["details"] != new.details:
        return Claim(Verdict.CONFLICT, write)
    return _same_intent(new, write) if write.intent == new.intent else Claim(Verdict.UNHEARD, write)


def _compare(new: Write, history: list[Write]) -> Claim:
    standing = [write for write in history if write.state != "failed"]
    # Only the subject's newest write is replayed: after book and cancel, book is new again.
    newest = next((write for write in standing if write.touches(new)), None)
    if newest and newest.intent == new.intent:
        same = _same_intent(new, newest)
        if same.verdict is Verdict.REPEAT or not _replaces(new, newest):
            return same
    if new.kind == "confirmed":
        # "Then try Friday" would make two bookings while Thursday may have gone through.
        for write in standing:
            if write.tool != new.tool and not write.touches(new):
                continue
            if not write.settled:
                return Claim(Verdict.BLOCKED, write)
            if write.tool == new.tool and write.told != "outcome":
                return Claim(Verdict.UNHEARD, write)
    return Claim(Verdict.TOO_MANY if len(history) >= limits.WRITES_PER_CALL else Verdict.NEW, new)


def _same_intent(new: Write, earlier: Write) -> Claim:
    return Claim(Verdict.REPEAT if earlier.details == new.details else Verdict.CORRECTION, earlier)


def _replaces(new: Write, earlier: Write) -> bool:
    """While a write is held for the call's end, the caller's last word on it wins."""
    return earlier.held and earlier.tool == new.tool and earlier.touches(new)


def _insert(db: sqlite3.Connection, new: Write, history: list[Write]) -> Write:
    for earlier in history:
        if _replaces(new, earlier):
            db.execute(
                "UPDATE writes SET state = 'failed', told = 'outcome', held = 0, due_at = NULL,"
                " error = 'replaced by the caller''s correction' WHERE id = ?",
                [earlier.id],
            )
        elif new.after_id is None and not earlier.settled and earlier.touches(new):
            new = replace(new, after_id=earlier.id)
    if new.held and db.execute(HAS_ENDED, (new.call_id, new.platform)).fetchone():
        new = replace(new, held=False, due_at=new.created_at)
    return writes.insert(db, new)


def _agreed(db: sqlite3.Connection, new: Write, entry: Entry, read_back: ReadBack) -> bool:
    """Spend the caller's agreement to exactly these values, or note that we now ask for it."""
    place = (new.call_id, new.platform, new.tool)
    if read_back.confirmed:
        spent = db.execute(
            "DELETE FROM read_backs WHERE call_id = ? AND platform = ? AND tool = ?"
            " AND details = ? AND request <> ? AND coalesce(invocation_id <> ?, TRUE)",
            (*place, new.details, read_back.request, entry.invocation_id),
        )
        if spent.rowcount:
            return True
    db.execute(
        "INSERT OR REPLACE INTO read_backs VALUES (?, ?, ?, ?, ?, ?, ?)",
        (*place, new.details, entry.invocation_id, read_back.request, new.created_at),
    )
    return False
