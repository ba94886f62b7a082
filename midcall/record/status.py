"""One snapshot of how a deployment is doing, the same from any process."""

from dataclasses import dataclass

from midcall.engine.deployment import Deployment
from midcall.engine.relay import HEARTBEAT_S
from midcall.record import todos
from midcall.store import state
from midcall.store.state import Rejection
from midcall.systems.budget import ceiling

# A restart of the worker fits well within this.
SILENT_S = 12 * HEARTBEAT_S
# A due write normally starts within a second.
BEHIND_S = 60
REJECTIONS_S = 24 * 3600


@dataclass(frozen=True)
class SystemStatus:
    """One system's error budget and outage."""

    name: str
    errors: int
    """In the last hour."""
    errors_allowed: int | None
    """The count at which we stop asking it; None if it has no budget."""
    frees_in_s: float
    """Until its oldest error no longer counts."""
    down_since: float | None
    """Since when callers have heard only failures from it."""
    cause: str | None

    @property
    def spent(self) -> bool:
        return self.errors_allowed is not None and self.errors >= self.errors_allowed

    @property
    def nearly_spent(self) -> bool:
        """Only the share that is kept for callers on the line is left."""
        allowed = self.errors_allowed
        return allowed is not None and self.errors >= ceiling(allowed + 1, live=False)


@dataclass(frozen=True)
class Snapshot:
    """The systems, the queue, the worker and what waits for a person, at one moment."""

    at: float
    systems: list[SystemStatus]
    queued: int
    """Writes waiting for the worker, including those held or backing off."""
    queue_age_s: float
    """How long the oldest write that could start has been waiting."""
    heartbeat_age_s: float | None
    """None if no worker has ever run."""
    queue: str | None
    """How the worker last ran jobs: `rq` or `direct`."""
    attention: dict[str, int]
    """What needs a person: `unknown`, `failed` and `late` writes, and features' items."""
    rejections: list[Rejection]
    """Refused requests of the last 24 hours."""
    reconnect: dict[str, str]
    """Systems whose connection must be renewed, each with the reason."""

    @property
    def worker_silent(self) -> bool:
        return self.heartbeat_age_s is None or self.heartbeat_age_s > SILENT_S

    @property
    def queue_behind(self) -> bool:
        return self.queue_age_s > BEHIND_S

    @property
    def needs_a_person(self) -> int:
        return sum(self.attention.values())

    @property
    def waiting(self) -> str:
        """What needs a person, in words."""
        return ", ".join(f"{kind} ({count})" for kind, count in self.attention.items())


def snapshot(deployment: Deployment) -> Snapshot:
    """Read it from the database. No system is asked."""
    store, now = deployment.store, deployment.clock.time()
    heartbeat = store.facts.get("worker.heartbeat")
    oldest = [store.ledger.get(ids[0]) for ids in store.ledger.due(1).values() if ids]
    return Snapshot(
        at=now,
        systems=_systems(deployment),
        queued=state.queued(store.database),
        queue_age_s=max((now - w.due_at for w in oldest if w and w.due_at), default=0.0),
        heartbeat_age_s=None if heartbeat is None else max(0.0, now - heartbeat),
        queue=store.facts.get("worker.queue"),
        attention=state.attention(store.database) | todos.count_open(deployment),
        rejections=state.rejections(store.database, now - REJECTIONS_S),
        reconnect=state.reconnects(store.database),
    )


def _systems(deployment: Deployment) -> list[SystemStatus]:
    outages, statuses = state.outages(deployment.store.database), []
    limits = {name: system.errors_per_hour for name, system in deployment.systems.items()}
    for name, limit in sorted((limits | dict.fromkeys(deployment.services)).items()):
        use = deployment.store.budgets.use(name)
        allowed = ceiling(limit, live=True) if limit else None
        since, cause = outages.get(name, (None, None))
        statuses.append(SystemStatus(name, use.errors, allowed, use.frees_in_s, since, cause))
    return statuses
