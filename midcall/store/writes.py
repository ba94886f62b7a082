"""A row of `writes`."""

import os
import sqlite3
from typing import Literal, Self

from msgspec import Struct, field, structs

from midcall import limits

State = Literal["queued", "running", "done", "failed", "unknown"]
Told = Literal["nothing", "accepted", "unconfirmed", "outcome"]


def _new_key() -> str:
    """A random UUID. `str(uuid4())` would be a fiftieth of all the work for a queued write."""
    h = os.urandom(16).hex()
    return f"{h[:8]}-{h[8:12]}-4{h[13:16]}-a{h[17:20]}-{h[20:]}"


class Write(Struct):
    """One intended change, in any state from queued to settled. `schema.sql` has the columns."""

    platform: str
    call_id: str
    caller: str | None
    language: str
    tool: str
    kind: str
    created_at: float
    updated_at: float
    due_at: float | None
    key: str = field(default_factory=_new_key)
    state: State = "queued"
    told: Told = "accepted"
    attempt: int = 0
    customer: str | None = None
    arguments: str = "{}"
    secret: str | None = None
    intent: str = ""
    details: str = ""
    subjects: str = ""
    held: bool = False
    after_id: int | None = None
    event_id: int | None = None
    # The rest is not given when a write is inserted.
    id: int = 0
    result: str | None = None
    error: str | None = None
    requests: str | None = None
    doubt_s: float = 0
    handled_at: float | None = None
    attention: str | None = None

    @property
    def settled(self) -> bool:
        return self.state in ("done", "failed")

    @property
    def party(self) -> str | None:
        """What links it to other calls: the number, or else the verified customer."""
        return self.caller or self.customer

    @property
    def has_subject(self) -> bool:
        """Whether its tool says what it touches."""
        return self.subjects != self.intent

    def touches(self, other: Self) -> bool:
        return not set(self.subjects.split()).isdisjoint(other.subjects.split())


_NAMES = Write.__struct_fields__
_GIVEN = _NAMES[: _NAMES.index("id")]
_INSERT = f"INSERT INTO writes ({', '.join(_GIVEN)}) VALUES ({', '.join('?' * len(_GIVEN))})"

COLUMNS = ", ".join(_NAMES)

# How long a request from the same number may be a redial. The index `writes_recent` has it too.
REDIAL_S = 1800
_PERIOD = f"CAST(created_at / {REDIAL_S} AS INTEGER)"
_OF_PARTY = f"""writes INDEXED BY writes_recent
    WHERE kind <> 'handler' AND coalesce(caller, customer) = ?2 AND {_PERIOD}"""
# For an IN list SQLite would build a table each time, while a caller waits.
_ANY_BEFORE = f"""
    SELECT 1 FROM writes INDEXED BY writes_halves WHERE settled = 0 AND call_id = ?1 UNION ALL
    SELECT 1 FROM writes INDEXED BY writes_halves WHERE settled = 1 AND call_id = ?1 UNION ALL
    SELECT 1 FROM {_OF_PARTY} = ?3 UNION ALL SELECT 1 FROM {_OF_PARTY} = ?3 - 1 LIMIT 1
"""
# A switchboard can put one number on every call, so there is a bound.
_OF_OTHER_CALLS = f"""SELECT {COLUMNS} FROM {_OF_PARTY} IN (?3, ?3 - 1)
    AND (call_id, platform) <> (?1, ?4) AND created_at > ?5
    ORDER BY {_PERIOD} DESC, id DESC LIMIT {2 * limits.WRITES_PER_CALL}"""


def insert(db: sqlite3.Connection, write: Write) -> Write:
    write.id = db.execute(_INSERT, structs.astuple(write)[: len(_GIVEN)]).lastrowid or 0
    return write


def of_call(db: sqlite3.Connection, platform: str, call_id: str) -> list[Write]:
    """A call's writes, newest first."""
    sql = (
        f"SELECT {COLUMNS} FROM writes_by_call WHERE call_id = ? AND platform = ? ORDER BY id DESC"
    )
    return [Write(*row) for row in db.execute(sql, (call_id, platform))]


def before(db: sqlite3.Connection, new: Write) -> tuple[list[Write], list[Write]]:
    """The writes of this call, and the caller's in other calls within `REDIAL_S`. Newest first."""
    given = (new.call_id, new.party, int(new.created_at / REDIAL_S))
    # Most have neither, and a query for thirty columns is slow even when it finds nothing.
    if not db.execute(_ANY_BEFORE, given).fetchone():
        return [], []
    rows = db.execute(_OF_OTHER_CALLS, (*given, new.platform, new.created_at - REDIAL_S))
    return of_call(db, new.platform, new.call_id), [Write(*row) for row in rows]
