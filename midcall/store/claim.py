"""Deciding, under the write lock, whether a request for a write is a new one."""

import sqlite3
from collections.abc import Callable, Mapping
from enum import Enum, auto
from typing import NamedTuple

from msgspec import Struct, structs

from midcall import limits
from midcall.store import log, writes
from midcall.store.calls import HAS_ENDED
from midcall.store.consent import CallerAnswer, Consent, consent
from midcall.store.log import Entry
from midcall.store.writes import Write


class Verdict(Enum):
    """How a request for a write stands to the earlier writes of its call and caller."""

    NEW = auto()
    REPEAT = auto()  # The same request: answer from its write.
    CORRECTION = auto()  # The same intent with other details, which come too late.
    BLOCKED = auto()  # An earlier write must settle first.
    UNHEARD = auto()  # An earlier write succeeded, and the caller has not heard so.
    RECHECK = auto()  # Find out whether an earlier write still holds, and claim again.
    CONFLICT = auto()  # Its invocation id or call id was used for something else.
    TOO_MANY = auto()
    # Questions, which only the caller can answer.
    READ_BACK = auto()  # Are these the right values?
    OVERTAKEN = auto()  # Asked before, but a later write may have undone it.
    REWORDED = auto()  # Asked before in other words, perhaps.
    REDIALLED = auto()  # Asked in another call from this number.
    GONE = auto()  # Asked before and done, but it no longer holds.
    # A question that is not put again.
    NOT_AGREED = auto()
    NOT_AGAIN = auto()


# A repeat and a new wish cannot be told apart.
DOUBTS = frozenset({Verdict.OVERTAKEN, Verdict.REWORDED, Verdict.REDIALLED, Verdict.GONE})
# The reply says how an earlier write ended.
_REPLAYS = (Verdict.REPEAT, Verdict.CORRECTION, Verdict.UNHEARD)


class Claim(NamedTuple):
    """What `claim` decided, and the row in which it logged the invocation, if it did."""

    verdict: Verdict
    write: Write
    """The write that the verdict is about: the new one, or the earlier one."""
    log_id: int | None = None


class ClaimTerms(Struct, frozen=True):
    """What a claim needs to know of the tool and the invocation."""

    answer: CallerAnswer
    resembles: Callable[[Write], bool]
    """Whether an earlier write of the same tool may be this request in other words."""
    read_back: bool = False
    knows_repeats: bool = False
    """The tool can be given a request that may be a repeat, so the caller is not asked."""
    takes_corrections: bool = False
    holds: Mapping[int, bool] | None = None
    """By id, whether writes that were rechecked still hold. None if the tool cannot tell."""

    def is_gone(self, write: Write) -> bool:
        return self.holds is not None and self.holds.get(write.id) is False


def claim(db: sqlite3.Connection, new: Write, entry: Entry, terms: ClaimTerms) -> Claim:
    """Judge `new` against earlier writes, within a transaction, and store it if it is new."""
    history, other_calls = writes.before(db, new)
    verdict, write, _ = _redelivered(db, new, entry, history) or _judge(
        new, history, other_calls, terms
    )
    # Some platforms do not sign the call id.
    if write.caller != new.caller:
        return Claim(Verdict.CONFLICT, write)
    repeats = write if verdict in DOUBTS else None
    if repeats or (verdict is Verdict.NEW and terms.read_back):
        match consent(db, new, terms.answer, repeats):
            case Consent.WANTED:
                return Claim(verdict if repeats else Verdict.READ_BACK, write)
            case Consent.WITHHELD:
                return Claim(Verdict.NOT_AGAIN if repeats else Verdict.NOT_AGREED, write)
        verdict = Verdict.NEW
    if verdict is Verdict.NEW:
        write = _insert(db, new, history)
    elif verdict not in _REPLAYS:
        return Claim(verdict, write)
    return Claim(verdict, write, log.link(db, entry, write.id, new.details))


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


def _judge(new: Write, history: list[Write], other_calls: list[Write], terms: ClaimTerms) -> Claim:
    if not history and not other_calls:
        return Claim(Verdict.NEW, new)
    standing = [write for write in history if write.state != "failed"]
    same = _asked_before(new, standing, terms)
    # What has to be waited for, or heard, comes before any question.
    found = same if same and same.verdict in _REPLAYS else _in_the_way(new, standing, terms)
    if found:
        is_checked = terms.holds is None or found.write.id in terms.holds
        is_stated = found.verdict in _REPLAYS and found.write.state == "done"
        return Claim(Verdict.RECHECK, found.write) if is_stated and not is_checked else found
    if len(history) >= limits.WRITES_PER_CALL:
        return Claim(Verdict.TOO_MANY, new)
    if terms.knows_repeats:
        return Claim(Verdict.NEW, new)
    earlier = [*standing, *(write for write in other_calls if write.state != "failed")]
    return same or _alike(new, earlier, terms) or Claim(Verdict.NEW, new)


def _asked_before(new: Write, standing: list[Write], terms: ClaimTerms) -> Claim | None:
    """Only the subject's newest write is replayed: after book and cancel, book is new again."""
    newest = next((write for write in standing if write.touches(new)), None)
    if newest is None or newest.intent != new.intent:
        return None
    if terms.is_gone(newest):
        return Claim(Verdict.GONE, newest)
    same = _same_intent(new, newest)
    if same.verdict is Verdict.CORRECTION and (terms.takes_corrections or _replaces(new, newest)):
        return None
    # A confirmed write that is still open is asked about until it ends, and that is no new wish.
    is_polled = newest.kind == "confirmed" and not newest.settled
    # A write that does not say what it touches may have undone anything, as may a near repeat.
    is_overtaken = any(
        not write.has_subject or (write.tool == new.tool and terms.resembles(write))
        for write in standing
        if write.id > newest.id
    )
    if is_overtaken and not is_polled:
        return None if newest.held else Claim(Verdict.OVERTAKEN, newest)
    return same


def _in_the_way(new: Write, standing: list[Write], terms: ClaimTerms) -> Claim | None:
    """Trying Friday instead would make two bookings while Thursday may have gone through."""
    if new.kind != "confirmed":
        return None
    for write in standing:
        if write.tool != new.tool and not write.touches(new):
            continue
        if not write.settled:
            return Claim(Verdict.BLOCKED, write)
        if write.tool == new.tool and write.told != "outcome" and not terms.is_gone(write):
            is_same = write.details == new.details
            return Claim(Verdict.REPEAT if is_same else Verdict.UNHEARD, write)
    return None


def _alike(new: Write, earlier: list[Write], terms: ClaimTerms) -> Claim | None:
    """The newest write that may be this request, unless a later one on its subject undid it."""
    for place, write in enumerate(earlier):
        in_this_call = (write.call_id, write.platform) == (new.call_id, new.platform)
        if write.tool != new.tool or (in_this_call and _replaces(new, write)):
            continue
        is_undone = any(
            later.touches(write) and (in_this_call or later.tool != write.tool)
            for later in earlier[:place]
        )
        if not is_undone and (write.intent == new.intent or terms.resembles(write)):
            return Claim(Verdict.REWORDED if in_this_call else Verdict.REDIALLED, write)
    return None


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
            new = structs.replace(new, after_id=earlier.id)
    if new.held and db.execute(HAS_ENDED, (new.call_id, new.platform)).fetchone():
        new = structs.replace(new, held=False, due_at=new.created_at)
    return writes.insert(db, new)
