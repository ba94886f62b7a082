"""What a rehearsal and a replay read from the record."""

from typing import NamedTuple

from midcall.store.calls import load_customer
from midcall.store.database import Database
from midcall.store.log import Entry
from midcall.toolbox.call import Customer

# How the id of every rehearsed call begins.
REHEARSED = "rehearsal-"


class Verification(NamedTuple):
    """The last verification in a call."""

    customer: Customer
    caller: str | None
    at: float


class LaterWrite(NamedTuple):
    """A write that runs after its reply."""

    tool: str
    state: str
    error: str | None


def invocations(database: Database, call_id: str) -> list[Entry]:
    """What was asked in a call, on any platform, in order."""
    rows = database.rows(
        f"SELECT {', '.join(Entry._fields)} FROM invocations_by_call"
        " WHERE call_id = ? AND source <> 'ahead' ORDER BY at, id",
        [call_id],
    )
    return [Entry(*row) for row in rows]


def verification(database: Database, platform: str, call_id: str) -> Verification | None:
    """The call's last verification, or None if nobody was verified in it."""
    for stored, caller, at in database.rows(
        "SELECT customer, verified_caller, verified_at FROM calls"
        " WHERE call_id = ? AND platform = ?",
        [call_id, platform],
    ):
        if customer := load_customer(stored):
            return Verification(customer, caller, at)
    return None


def afterwards(database: Database, call_id: str, now: float) -> list[LaterWrite]:
    """A call's queued writes, handlers and jobs, oldest first. A job for later is `scheduled`."""
    rows = database.rows(
        """SELECT tool, CASE WHEN held THEN 'held'
            WHEN state = 'queued' AND attempt = 0 AND due_at > ? THEN 'scheduled'
            ELSE state END, error
        FROM writes_by_call WHERE call_id = ? AND kind <> 'confirmed' ORDER BY id""",
        [now, call_id],
    )
    return [LaterWrite(*row) for row in rows]
