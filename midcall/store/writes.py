"""A row of `writes`."""

import sqlite3
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Literal, Self
from uuid import uuid4

State = Literal["queued", "running", "done", "failed", "unknown"]
Told = Literal["nothing", "accepted", "unconfirmed", "outcome"]


@dataclass(slots=True)
class Write:
    platform: str
    call_id: str
    caller: str | None
    language: str
    tool: str
    kind: str
    created_at: float
    updated_at: float
    due_at: float | None
    key: str = field(default_factory=lambda: str(uuid4()))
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

    def touches(self, other: Self) -> bool:
        return not set(self.subjects.split()).isdisjoint(other.subjects.split())


_NAMES = [each.name for each in fields(Write)]
_GIVEN = _NAMES[: _NAMES.index("id")]
_INSERT = f"INSERT INTO writes ({', '.join(_GIVEN)}) VALUES ({', '.join('?' * len(_GIVEN))})"
_given = attrgetter(*_GIVEN)

COLUMNS = ", ".join(_NAMES)


def insert(db: sqlite3.Connection, write: Write) -> Write:
    write.id = db.execute(_INSERT, _given(write)).lastrowid or 0
    return write


def of_call(db: sqlite3.Connection, platform: str, call_id: str) -> list[Write]:
    """A call's writes, newest first."""
    # Most calls have none, and a query for thirty columns is slow even when it finds nothing.
    if not db.execute("SELECT 1 FROM writes_by_call WHERE call_id = ?", [call_id]).fetchone():
        return []
    sql = (
        f"SELECT {COLUMNS} FROM writes_by_call WHERE call_id = ? AND platform = ? ORDER BY id DESC"
    )
    return [Write(*row) for row in db.execute(sql, (call_id, platform))]
