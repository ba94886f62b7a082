"""Finding all that the database has on one phone number, and erasing it.

The calls from that number go whole. Other people's calls stay, and lose only the number.
"""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from typing import Any, NamedTuple

import orjson
from cryptography.fernet import InvalidToken

from midcall.store.actions import record_action
from midcall.store.ledger import NotAllowed
from midcall.store.privacy import scrubbing
from midcall.store.privacy.tables import IN_THEIR_CALLS, PersonalTable, personal_tables
from midcall.store.store import Store
from midcall.store.vault import SEALED_START, Vault

ERASED = "(erased)"

# One that is unknown would be queued again by its check.
_STOP_WRITE = """UPDATE writes SET state = iif(state = 'queued', 'failed', state), held = 0,
    due_at = NULL, updated_at = :now, error = iif(
        state = 'queued', 'a phone number in it was forgotten before it was carried out', error
    ) WHERE id = :id AND state IN ('queued', 'unknown')"""


class Spellings(NamedTuple):
    """How one phone number is found in text."""

    pattern: re.Pattern[str]
    clues: list[re.Pattern[str]]
    """Much quicker. Text that has the pattern anywhere in it has one of these, once case-folded."""


class Findings(NamedTuple):
    """What the database has on one phone number."""

    calls: int
    rows: dict[str, int]
    """How many of each table are theirs."""
    open: list[tuple[PersonalTable, sqlite3.Row]]
    """Those of them that somebody still counts on."""
    mentions: list[tuple[PersonalTable, sqlite3.Row]]
    """Other people's rows in which the number stands. `is_open` is among their columns."""

    def mentioned_in(self, name: str) -> list[int]:
        """The ids of those rows in one table."""
        return [row["id"] for table, row in self.mentions if table.name == name]


class Erasure:
    """Finds and erases one number, on a connection of its own: it reads the whole record."""

    def __init__(self, store: Store, number: str, spellings: Spellings) -> None:
        self._now = store.database.clock.time()
        self._vault, self._number = store.vault, number
        self._unsealed = partial(_unsealed, store.vault)
        self._spellings, self._clues = spellings
        self._given = {"now": self._now, "number": number, "digest": store.vault.digest(number)}
        self._tables = personal_tables(store.database)
        self._db = db = store.database.connect(busy_s=scrubbing.BUSY_S)
        db.execute("PRAGMA secure_delete = ON")
        db.create_function("unsealed", 1, self._unsealed)
        db.create_function("mentions", -1, self._mentions)
        db.execute("CREATE TEMP TABLE their_calls (call_id, platform, UNIQUE (call_id, platform))")

    def find(self) -> Findings:
        """What is theirs, and where else the number stands. Deletes nothing."""
        mentions = [(table, row) for table in self._tables for row in self._mentioning(table)]
        for table, row in mentions:
            if table.has_calls and row["call_id"] and self._is_their_call(table, row):
                sql = "INSERT OR IGNORE INTO temp.their_calls VALUES (?, ?)"
                self._db.execute(sql, (row["call_id"], row["platform"]))
        theirs = [(t, row) for t in self._tables for row in self._select(t, _theirs(t))]
        going = {(table.name, _key(table, row)) for table, row in theirs}
        counts = {table.name: sum(each is table for each, _ in theirs) for table in self._tables}
        return Findings(
            self._db.execute("SELECT count(*) FROM temp.their_calls").fetchall()[0][0],
            {name: count for name, count in counts.items() if count},
            [(table, row) for table, row in theirs if row["is_open"]],
            [
                (table, row)
                for table, row in mentions
                if (table.name, _key(table, row)) not in going
            ],
        )

    def erase(self, found: Findings, who: str) -> None:
        """All or nothing. Raises `NotAllowed` while a write with the number is running."""
        db = self._db
        writes = found.mentioned_in("writes")
        db.execute("BEGIN IMMEDIATE")
        with db:
            self._require_none_running(writes)
            for table in self._tables:
                self._delete_theirs(table)
            for table, row in found.mentions:
                self._remove_number(table, _key(table, row))
            # It would be sent on with a hole in it. This hands it to a person.
            db.executemany(_STOP_WRITE, [{"id": each, "now": self._now} for each in writes])
            db.execute("UPDATE progress SET revision = revision + 1")
            record_action(db, self._now, who, "forget", "a number")
            scrubbing.require(db, self._now)

    def close(self) -> None:
        self._db.close()

    def _mentioning(self, table: PersonalTable) -> list[sqlite3.Row]:
        texts = [f"unsealed({c})" if c in table.rules.sealed else c for c in _texts(table)]
        return self._select(table, f"mentions({', '.join(texts)})")

    def _is_their_call(self, table: PersonalTable, row: sqlite3.Row) -> bool:
        """It came from the number, or from a withheld one by someone who gave this as theirs."""
        values = [self._unsealed(row[column]) for column in _texts(table)]
        callers = [row[name] for name in ("caller", "verified_caller") if name in table.columns]
        if any(callers):
            return self._number in callers
        gave_it = any(v == self._number or f'"{self._number}"' in str(v) for v in values)
        return gave_it and not self._db.execute(
            "SELECT caller FROM calls WHERE call_id = ?1 AND platform = ?2 AND caller <> ''"
            " UNION ALL SELECT caller FROM invocations_by_call"
            " WHERE call_id = ?1 AND platform = ?2 AND caller <> ''",
            (row["call_id"], row["platform"]),
        ).fetchall()  # fmt: skip

    def _require_none_running(self, mentioning: list[int]) -> None:
        """Its tool would go on to store, or send, what is being erased."""
        for write_id, is_theirs in self._db.execute(
            f"SELECT id, {IN_THEIR_CALLS} FROM writes WHERE state = 'running' AND due_at > :now",
            self._given,
        ).fetchall():
            if is_theirs or write_id in mentioning:
                raise NotAllowed(
                    f"Write {write_id} is running, so nothing was erased. Try again in a minute."
                )

    def _delete_theirs(self, table: PersonalTable) -> None:
        rules, theirs = table.rules, _theirs(table)
        statements = [f"DELETE FROM {table.name} WHERE {theirs}"]
        if rules.keep_open:
            statements.insert(
                0, f"UPDATE {table.name} SET {rules.keep_open} WHERE {theirs} AND ({rules.open})"
            )
        if rules.target:
            targets = f"SELECT '{rules.target}:' || id FROM {table.name} WHERE {theirs}"
            statements.insert(0, f"DELETE FROM actions WHERE target IN ({targets})")
        for statement in statements:
            self._db.execute(statement, self._given | {"erased": ERASED})

    def _remove_number(self, table: PersonalTable, key: tuple[Any, ...]) -> None:
        where = " AND ".join(f"{column} = ?" for column in table.key)
        # Read again under the lock, so that no later change to the row is undone.
        for row in self._db.execute(f"SELECT * FROM {table.name} WHERE {where}", key).fetchall():
            for column in _texts(table):
                text = self._unsealed(row[column])
                if not self._mentions(text):
                    continue
                rest: str | None = self._without_number(text)
                if rest == ERASED and not table.columns[column]["notnull"]:
                    rest = None
                elif rest and text != row[column]:
                    rest = self._vault.seal(rest)
                sql = f"UPDATE OR REPLACE {table.name} SET {column} = ? WHERE {where}"
                self._db.execute(sql, (rest, *key))

    def _without_number(self, text: str) -> str:
        """JSON stays JSON, also where the number stood in it without quotes."""

        def cleaned(value: Any) -> Any:
            if isinstance(value, dict):
                return {cleaned(name): cleaned(inner) for name, inner in value.items()}
            if isinstance(value, list):
                return list(map(cleaned, value))
            return self._spellings.sub(ERASED, str(value)) if self._mentions(value) else value

        if text.startswith(("{", "[")):
            with suppress(orjson.JSONDecodeError):
                text = orjson.dumps(cleaned(orjson.loads(text))).decode()
        return self._spellings.sub(ERASED, text)

    def _mentions(self, *values: object) -> bool:
        texts = [str(value) for value in values if value]
        together = " ".join(texts).casefold()
        has_clue = any(clue.search(together) for clue in self._clues)
        return has_clue and any(map(self._spellings.search, texts))

    def _select(self, table: PersonalTable, where: str) -> list[sqlite3.Row]:
        keys = ", ".join(f"{column} AS key_{column}" for column in table.key)
        return self._db.execute(
            f"SELECT *, {keys}, ({table.rules.open or 'FALSE'}) AS is_open"
            f" FROM {table.name} WHERE {where} ORDER BY {', '.join(table.key)}",
            self._given,
        ).fetchall()


def all_texts(store: Store) -> Iterator[str]:
    """Every value in which a phone number can stand, unsealed."""
    with closing(store.database.connect()) as db:
        for table in personal_tables(store.database):
            for row in db.execute(f"SELECT {', '.join(_texts(table)) or 'NULL'} FROM {table.name}"):
                yield from (str(_unsealed(store.vault, value)) for value in row if value)


def _unsealed(vault: Vault, stored: Any) -> Any:
    """A column can be sealed in some rows only."""
    with suppress(InvalidToken):
        if isinstance(stored, str) and stored.startswith(SEALED_START):
            return vault.unseal(stored)
    return stored


def _theirs(table: PersonalTable) -> str:
    ways = [IN_THEIR_CALLS] * table.has_calls + ["caller = :number"] * ("caller" in table.columns)
    return f"({table.rules.theirs or ' OR '.join(ways) or 'FALSE'})"


def _texts(table: PersonalTable) -> Iterator[str]:
    """The columns in which a number can stand."""
    return (name for name, c in table.columns.items() if c["type"] not in ("REAL", "INTEGER"))


def _key(table: PersonalTable, row: sqlite3.Row) -> tuple[Any, ...]:
    return tuple(row[f"key_{column}"] for column in table.key)
