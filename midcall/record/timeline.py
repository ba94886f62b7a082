"""One call from start to end: what was asked, what was said, and what really happened."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from midcall.business.todos import Todo
from midcall.engine.deployment import Deployment
from midcall.record import todos
from midcall.record.search import Key
from midcall.store.calls import load_customer
from midcall.store.records import Action, CallRow, Logged, Records
from midcall.store.search import FAILURES
from midcall.store.store import Store
from midcall.store.writes import Write
from midcall.toolbox.call import Customer, Turn
from midcall.toolbox.lookup import LOGGED_AS


class WriteHistory(NamedTuple):
    """A write, and what people did about it."""

    write: Write
    actions: list[Action]


class LoggedPrefetch(NamedTuple):
    """A read that was made ahead, and whether an invocation used it."""

    row: Logged
    used: bool | None
    """None for a lookup: the log does not say which replies came from it."""

    @property
    def name(self) -> str:
        return self.row.tool.removeprefix(LOGGED_AS)

    @property
    def wasted(self) -> bool:
        return self.used is False


@dataclass
class Timeline:
    """All that the record has on one call."""

    key: Key
    invocations: list[Logged]
    prefetches: list[LoggedPrefetch] = field(default_factory=list)
    changes: dict[int, WriteHistory] = field(default_factory=dict)
    items: dict[str, Todo] = field(default_factory=dict)
    """What its writes left for a person, by their key."""
    events: dict[str, float] = field(default_factory=dict)
    row: CallRow | None = None
    summary: str | None = None
    item_actions: dict[str, list[Action]] = field(default_factory=dict)
    """What people did about `items`, by the same keys."""

    @property
    def started_at(self) -> float:
        heard_of = [self.row.started_at] if self.row else []
        return min([*heard_of, *(each.at for each in self._log)])

    @property
    def caller(self) -> str | None:
        callers = [self.row and self.row.caller, *(each.caller for each in self._log)]
        return next(filter(None, callers), None)

    @property
    def customer(self) -> Customer | None:
        return load_customer(self.row.customer) if self.row else None

    @property
    def failures(self) -> int:
        return sum(each.status in FAILURES for each in self.invocations)

    @property
    def needs_a_person(self) -> bool:
        waits = any(item.handled_at is None for item in self.items.values())
        return waits or any(change.write.attention for change in self.changes.values())

    @property
    def afterwards(self) -> list[WriteHistory]:
        """The writes that no invocation asked for, such as those of event handlers."""
        asked = {each.write_id for each in self.invocations}
        return [change for write_id, change in self.changes.items() if write_id not in asked]

    def transcript(self, store: Store) -> list[Turn]:
        return store.calls.transcript(self.row.transcript) if self.row else []

    @property
    def _log(self) -> list[Logged]:
        return [*self.invocations, *(prefetch.row for prefetch in self.prefetches)]


def timeline(deployment: Deployment, key: Key) -> Timeline | None:
    """A call's timeline, or None if nothing of it is on record."""
    store, records = deployment.store, Records(deployment.store.database)
    if key.call_id is None:
        alone = records.invocation(key.row_id or 0)
        return Timeline(key._replace(platform=alone.platform), [alone]) if alone else None
    call = key.platform, key.call_id
    log, row = records.invocations(*call), records.call(*call)
    if not log and not row:
        return None
    items = {item.key: item for item in todos.of_call(deployment, *call)}
    return Timeline(
        key,
        [each for each in log if each.source != "ahead"],
        _prefetches(log),
        {write.id: change(deployment, write) for write in records.writes_of(*call)},
        items,
        records.events(*call),
        row,
        store.vault.unseal(row.summary) if row and row.summary else None,
        {name: records.actions(item.target) for name, item in items.items()},
    )


def change(deployment: Deployment, write: Write) -> WriteHistory:
    return WriteHistory(write, Records(deployment.store.database).actions(f"write:{write.id}"))


def named(
    deployment: Deployment, typed: str, most: int = 6, platform: str | None = None
) -> list[Key]:
    """The calls with this id or, failing that, those whose id starts with it."""
    keys = [Key(*each) for each in Records(deployment.store.database).calls_starting(typed, most)]
    keys = [key for key in keys if key.call_id == typed] or keys
    return [key for key in keys if platform in (None, key.platform)]


def _prefetches(log: list[Logged]) -> list[LoggedPrefetch]:
    hits = Counter(each.tool for each in log if each.source == "prefetched")
    prefetches = []
    for row in log:
        if row.source == "ahead" and row.tool.startswith(LOGGED_AS):
            prefetches.append(LoggedPrefetch(row, None))
        elif row.source == "ahead":
            prefetches.append(LoggedPrefetch(row, hits[row.tool] > 0))
            hits[row.tool] -= 1
    return prefetches
