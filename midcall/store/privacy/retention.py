"""Deleting what has been on record for long enough."""

from collections.abc import Iterator
from typing import NamedTuple

from midcall.store.database import Database
from midcall.store.named_values import NamedValues
from midcall.store.privacy.tables import PersonalTable, personal_tables

# Rows in one commit, which callers' writes have to share.
STEP = 200
# A shorter `retention_days` may be a slip, or a setting that went missing, so it waits this long.
GRACE_S = 7 * 86400

_LOWERED = "FROM facts WHERE name GLOB 'retention.lowered.*'"
# Only the call of the write that is being judged: very many others can have something open, and
# the search is repeated under the write lock.
_OPEN_IN_ITS_CALL = "SELECT call_id, platform FROM {} WHERE call_id = writes.call_id AND ({})"


class PendingRetention(NamedTuple):
    """A shorter `retention_days` that is not yet in force."""

    from_days: int
    in_force_at: float


def lowered(database: Database, days: int) -> PendingRetention | None:
    """Note what `retention_days` is now. None if that is in force."""
    facts, now = NamedValues(database), database.clock.time()
    in_force = int(facts.get("retention.days") or days)
    if days < in_force:
        at = float(facts.settle(f"retention.lowered.{days}", str(now + GRACE_S)))
        if now < at:
            return PendingRetention(in_force, at)
    if days != in_force or database.value(f"SELECT 1 {_LOWERED}"):
        put_in_force(database, days)
    return None


def put_in_force(database: Database, days: int) -> None:
    NamedValues(database).set("retention.days", str(days))
    database.change(f"DELETE {_LOWERED}")


def prune(database: Database, keep_s: float) -> Iterator[int]:
    """Delete in small steps, and yield how many rows each took. Stopping early loses nothing."""
    now = database.clock.time()
    given = {"now": now, "cutoff": now - keep_s}
    for table, expired in _conditions(personal_tables(database)):
        key = ", ".join(table.key)
        listed = ", ".join(f"value ->> {position}" for position in range(len(table.key)))
        # The search is a read, so it holds up nobody. The deletion asks again, under the lock.
        while keys := database.value(
            "SELECT nullif(json_group_array(json(it)), '[]') FROM"
            f" (SELECT json_array({key}) AS it FROM {table.name} WHERE {expired} LIMIT {STEP})",
            given,
        ):
            yield database.change(
                f"DELETE FROM {table.name}"
                f" WHERE ({key}) IN (SELECT {listed} FROM json_each(:keys)) AND {expired}",
                given | {"keys": keys},
            )


def _conditions(tables: list[PersonalTable]) -> Iterator[tuple[PersonalTable, str]]:
    """Each table, with the SQL that says whether one of its rows goes."""
    open_calls = [
        _OPEN_IN_ITS_CALL.format(
            "writes_by_call" if table.name == "writes" else table.name, table.rules.open
        )
        for table in tables
        if table.has_calls and table.rules.open
    ]
    target_exists = [
        f"target GLOB '{table.rules.target}:*' AND EXISTS (SELECT 1 FROM {table.name}"
        " WHERE id = substr(actions.target, instr(actions.target, ':') + 1))"
        for table in tables
        if table.rules.target
    ]
    for table in tables:
        expired = table.rules.expired.replace("{open_calls}", " UNION ALL ".join(open_calls))
        expired = expired.replace("{target_exists}", f"({' OR '.join(target_exists)})")
        yield table, f"({expired}) AND ({table.rules.open or 'FALSE'}) IS NOT TRUE"
