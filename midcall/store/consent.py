"""The caller's yes to a question about a write.

It is a row and not a token: a model need only repeat the values and set a flag.
"""

import sqlite3
from enum import Enum, auto

from msgspec import Struct, structs

from midcall import limits
from midcall.store.writes import Write

# A model that has not passed on an answer by then never will, and the caller is offered a way out.
MOST_TIMES = 2

_OF_TOOL = "call_id = :call_id AND platform = :platform AND tool = :tool"
_THIS = f"{_OF_TOOL} AND details = :details"


class CallerAnswer(Struct, frozen=True):
    """What an invocation says to a question that may have been asked before it."""

    confirmed: bool | None
    request: str
    """Names the HTTP request, within which no caller can have answered."""
    invocation_id: str | None


class Consent(Enum):
    """Whether a write that needs the caller's yes has it."""

    GIVEN = auto()
    WANTED = auto()  # Ask the caller.
    WITHHELD = auto()  # Asking again would be a loop.


def consent(
    db: sqlite3.Connection, new: Write, answer: CallerAnswer, repeats: Write | None
) -> Consent:
    """Spend the caller's yes to exactly these values, or note that they are now asked for it.

    With `repeats`, the question is whether they want it as well as that earlier write. Without,
    it is whether the values are right, and it withdraws the values of earlier requests.
    """
    given = structs.asdict(answer) | {
        "call_id": new.call_id,
        "platform": new.platform,
        "tool": new.tool,
        "details": f"{new.details} {repeats.id}" if repeats else new.details,
        "at": new.created_at,
    }
    asked = db.execute(f"SELECT * FROM read_backs WHERE {_THIS}", given).fetchone()
    if asked and _is_same_turn(asked, answer):
        return Consent.WANTED
    if asked and answer.confirmed and _is_too_soon(asked, new.created_at):
        # However long it keeps this up, the caller has had no turn.
        db.execute(f"UPDATE read_backs SET at = :at WHERE {_THIS}", given)
    elif asked and answer.confirmed and not asked["withdrawn"]:
        db.execute(f"DELETE FROM read_backs WHERE {_THIS}", given)
        return Consent.GIVEN
    if asked and repeats and answer.confirmed is False:
        return Consent.WITHHELD
    times = asked["times"] if asked else 0
    # A yes to withdrawn values shows that the model can answer, which is worth one more try.
    if times >= MOST_TIMES + bool(answer.confirmed):
        return Consent.WITHHELD
    if not repeats:
        sql = f"UPDATE read_backs SET withdrawn = 1 WHERE {_OF_TOOL} AND request <> :request"
        db.execute(sql, given)
    db.execute(
        "INSERT OR REPLACE INTO read_backs VALUES"
        " (:call_id, :platform, :tool, :details, :invocation_id, :request, :at, :times, 0, :yes)",
        given | {"times": times + 1, "yes": bool(answer.confirmed)},
    )
    return Consent.WANTED


def _is_same_turn(asked: sqlite3.Row, answer: CallerAnswer) -> bool:
    redelivered = answer.invocation_id and asked["invocation_id"] == answer.invocation_id
    return bool(redelivered or asked["request"] == answer.request)


def _is_too_soon(asked: sqlite3.Row, now: float) -> bool:
    """A model that said yes before the question says it again, faster than a caller can answer."""
    return bool(asked["presumed"]) and 0 <= now - asked["at"] < limits.ANSWER_S
