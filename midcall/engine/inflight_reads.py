"""This process's reads in flight, and telling the other processes of them."""

import math
import sqlite3
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

from midcall.engine.leases import LEASE_S
from midcall.engine.running_read import RunningRead
from midcall.store.answers import Answers, Question
from midcall.threads import try_to_start
from midcall.toolbox.reply import Reply, Source

# A read that ends sooner than this is not announced.
ANNOUNCE_S = 0.05


@dataclass(slots=True, eq=False)
class InflightRead:
    question: Question
    read: RunningRead
    source: Source = Source.JOINED
    """What the answer is to whoever else gets it."""
    keep_s: float = 0
    """How long the answer waits for a question that has not come yet."""
    announced_at: float = -math.inf


class InflightReads:
    """Lets a repeated question join its read. One that takes long is announced in the database."""

    def __init__(self, answers: Answers) -> None:
        self._answers = answers
        self._inflight: dict[Question, InflightRead] = {}
        self._lock = threading.RLock()
        self._watching = False

    def get(self, question: Question) -> InflightRead | None:
        return self._inflight.get(question)

    def add(self, inflight: InflightRead) -> InflightRead:
        with self._lock:
            if not self._watching:
                watch = threading.Thread(target=self._watch, name="flights", daemon=True)
                self._watching = try_to_start(watch)
            self._inflight[inflight.question] = inflight
        return inflight

    def keep_for_later(self, inflight: InflightRead, source: Source, keep_s: float) -> None:
        """Nobody waits for it now, so its answer is to wait for the question."""
        with self._lock:
            inflight.source, inflight.keep_s = source, keep_s
            self._announce(inflight)

    def finish(self, inflight: InflightRead, reply: Reply | None, *, used: bool) -> None:
        """Pass on how it ended. An answer that was `used` goes only to those already waiting."""
        with self._lock:
            if self._inflight.get(inflight.question) is inflight:
                del self._inflight[inflight.question]
            if used:
                inflight.keep_s = 0
            if inflight.announced_at == -math.inf:
                return
            started_at = inflight.read.started_at
            if reply and not reply.status.failed:
                notes = inflight.read.notes
                self._answers.keep(inflight.question, started_at, reply, inflight.keep_s, notes)
            else:
                self._answers.drop(inflight.question, started_at)

    def _watch(self) -> None:
        while True:
            time.sleep(ANNOUNCE_S)
            # Without a database there is nobody to tell, and reads go on.
            with self._lock, suppress(sqlite3.Error, RuntimeError):
                if not self._inflight:
                    self._watching = False
                    return
                for inflight in [*self._inflight.values()]:
                    self._review(inflight, time.monotonic())

    def _review(self, inflight: InflightRead, now: float) -> None:
        if reply := inflight.read.task.result:  # Its request may be waiting for another tool.
            self.finish(inflight, reply, used=False)
        elif now >= max(
            inflight.read.run.started + ANNOUNCE_S, inflight.announced_at + LEASE_S / 2
        ):
            self._announce(inflight)

    def _announce(self, inflight: InflightRead) -> None:
        inflight.announced_at = time.monotonic()
        self._answers.expect(inflight.question, inflight.read.started_at, inflight.source, LEASE_S)
