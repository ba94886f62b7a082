"""The record of transfers."""

import sqlite3
from typing import Literal, NamedTuple

from midcall.business.transfers import Outcome
from midcall.store.database import Database

State = Literal["announced", "withdrawn"] | Outcome


class Transfer(NamedTuple):
    """A row of `transfers`. `name` is what the caller said, and `person` is who is rung."""

    id: int | None
    at: float
    platform: str
    call_id: str
    caller: str | None
    language: str
    name: str
    customer: str | None
    reason: str
    department: str
    person: str
    number: str
    state: State = "announced"


_SELECT = f"SELECT {', '.join(Transfer._fields)} FROM transfers"
_INSERT = f"""INSERT OR REPLACE INTO transfers ({", ".join(Transfer._fields)})
    VALUES ({", ".join("?" * len(Transfer._fields))})"""
_WITHDRAW = """UPDATE transfers SET state = 'withdrawn'
    WHERE call_id = ? AND platform = ? AND state = 'announced'"""


class StoredTransfers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of_call(self, platform: str, call_id: str | None) -> list[Transfer]:
        """The oldest first."""
        return self._transfers("WHERE call_id = ? AND platform = ? ORDER BY id", call_id, platform)

    def newest(self, most: int) -> list[Transfer]:
        return self._transfers("ORDER BY id DESC LIMIT ?", most)

    def announce(self, transfer: Transfer) -> None:
        """Make it its call's only announced one. With an id, it replaces that row."""

        def announce(db: sqlite3.Connection) -> None:
            db.execute(_WITHDRAW, (transfer.call_id, transfer.platform))
            db.execute(_INSERT, transfer)

        self._database.commit(announce)

    def withdraw(self, platform: str, call_id: str | None) -> None:
        self._database.change(_WITHDRAW, (call_id, platform))

    def settle(self, transfer: Transfer, outcome: Outcome) -> None:
        """A failure stands, also if a report that it overtook arrives at the same time."""
        sql = "UPDATE transfers SET state = ? WHERE id = ? AND state <> 'failed'"
        self._database.change(sql, (outcome, transfer.id))

    def _transfers(self, clause: str, *parameters: object) -> list[Transfer]:
        return [Transfer(*row) for row in self._database.rows(f"{_SELECT} {clause}", parameters)]
