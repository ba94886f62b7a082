"""The worker's loop: from the outbox in SQLite to the queue, and all that runs on a timer."""

import logging
import math
import threading
import time
from functools import partial
from typing import NamedTuple, Protocol

from midcall.engine.deployment import Deployment
from midcall.engine.error_reports import report
from midcall.engine.write_checker import WriteChecker
from midcall.engine.write_runner import WriteRunner
from midcall.systems.connector import Chore

log = logging.getLogger(__name__)

POLL_S = 0.025
# When one write of a batch ends, the others are about to: together they make room for a full one.
GATHER_S = 0.002
UPKEEP_S = 0.25
HEARTBEAT_S = 5
# Writes of one tool at once. Each tool has its own lane, so a slow one delays no other.
LANE = 32
# A job that has not started by now was lost, or Redis is frozen.
LOST_S = 0.5
# After that, this is how long the relay does the work itself before it tries Redis again.
DIRECT_S = 5.0


class Queue(Protocol):
    """What carries the ids of due writes from the relay to the `WriteRunner`."""

    def put(self, write_ids: list[int]) -> bool:
        """False if the queue cannot be reached."""


class SentBatch(NamedTuple):
    """A batch that the queue has taken, and the `time.monotonic()` at which it did."""

    write_ids: list[int]
    at: float


class Relay:
    """Hands due writes to `queue`, or straight to `runner` while there is none that works."""

    def __init__(self, deployment: Deployment) -> None:
        self._deployment = deployment
        self._store = deployment.store
        self._wake = threading.Event()
        self.runner = WriteRunner(deployment, self._wake.set)
        self.queue: Queue | None = None
        self._checker = WriteChecker(deployment)
        self._sent: dict[str, SentBatch] = {}
        self._direct_until = 0.0
        self._upkeep_at = 0.0
        self._chores = [
            *deployment.chores,
            Chore("heartbeat", HEARTBEAT_S, self._beat),
            Chore("answers", 5, self._store.answers.prune),
            Chore("checkpoint", 0.5, self._store.database.checkpoint),
        ]
        self._chore_at: dict[str, float] = {}

    def run(self, stop: threading.Event) -> None:
        """Call `dispatch` and `upkeep` until `stop` is set. An error is only logged."""
        while not stop.is_set():
            self._wake.clear()
            try:
                self.dispatch()
                if time.monotonic() >= self._upkeep_at:
                    self._upkeep_at = time.monotonic() + UPKEEP_S
                    self.upkeep()
            except Exception as error:  # A full disk may be emptied; the relay must be there.
                report("the relay", error)
                stop.wait(1)
            if self._wake.wait(POLL_S):
                time.sleep(GATHER_S)
        self.runner.close()

    def dispatch(self) -> bool:
        """Send due writes on their way. True if there were any."""
        due = {tool: ids for tool, ids in self._store.ledger.due(LANE).items() if ids}
        for tool, write_ids in due.items():
            sent = self._sent.get(tool)
            if sent and sent.write_ids[0] in write_ids:
                if time.monotonic() - sent.at < LOST_S:
                    continue
                self._go_direct()
            self._sent.pop(tool, None)
            if batch := write_ids[: max(0, LANE - self._deployment.pool.lanes[tool])]:
                self._send(tool, batch)
        # What is no longer due has started. It must not look lost when it comes round again.
        self._sent = {tool: sent for tool, sent in self._sent.items() if tool in due}
        return bool(due)

    def upkeep(self) -> None:
        """Expire leases, check unknown writes and start the chores that are due."""
        self._checker.tick()
        deployment, now = self._deployment, self._deployment.clock.monotonic()
        for name, every_s, run in self._chores:
            if now >= self._chore_at.get(name, -math.inf) and not deployment.pool.lanes[name]:
                self._chore_at[name] = now + every_s
                deployment.pool.start(partial(deployment.run_task, run), name)

    def _send(self, tool: str, write_ids: list[int]) -> None:
        if self.queue and self._on_redis:
            if self.queue.put(write_ids):
                self._sent[tool] = SentBatch(write_ids, time.monotonic())
                return
            self._go_direct()
        self.runner.perform(write_ids)

    @property
    def _on_redis(self) -> bool:
        return self.queue is not None and time.monotonic() >= self._direct_until

    def _go_direct(self) -> None:
        if self._on_redis:
            log.warning("Redis is not delivering; writes run directly meanwhile")
        self._direct_until = time.monotonic() + DIRECT_S

    def _beat(self) -> None:
        self._store.facts.note("worker.heartbeat", self._deployment.clock.time())
        self._store.facts.note("worker.queue", "rq" if self._on_redis else "direct")
