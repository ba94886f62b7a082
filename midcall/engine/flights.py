"""This process's reads in flight, and telling the other processes of them."""

import math
import sqlite3
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

from midcall.engine.reading import Reading
from midcall.store.answers import Answers, Question
from midcall.threads import try_to_start
from midcall.toolbox.reply import Reply, Source

# A read that ends sooner than this is not announced.
ANNOUNCE_S = 0.05
# An announcement lapses unless it is renewed, so nobody waits long for a process that has died.
LEASE_S = 1.0


@dataclass(slots=True, eq=False)
class Flight:
    question: Question
    reading: Reading
    source: Source = Source.JOINED
    """What the answer is to whoever else gets it."""
    keep_s: float = 0
    """How long the answer waits for a question that has not come yet."""
    announced_at: float = -math.inf


class Flights:
    def __init__(self, answers: Answers) -> None:
        self._answers = answers
        self._flights: dict[Question, Flight] = {}
        self._lock = threading.RLock()
        self._watching = False

    def get(self, question: Question) -> Flight | None:
        return self._flights.get(question)

    def add(self, flight: Flight) -> Flight:
        with self._lock:
            if not self._watching:
                watch = threading.Thread(target=self._watch, name="flights", daemon=True)
                self._watching = try_to_start(watch)
            self._flights[flight.question] = flight
        return flight

    def put_by(self, flight: Flight, source: Source, keep_s: float) -> None:
        """Nobody waits for it now, so its answer is to wait for the question."""
        with self._lock:
            flight.source, flight.keep_s = source, keep_s
            self._announce(flight)

    def land(self, flight: Flight, reply: Reply | None, *, used: bool) -> None:
        """Pass on how it ended. An answer that was `used` goes only to those already waiting."""
        with self._lock:
            if self._flights.get(flight.question) is flight:
                del self._flights[flight.question]
            if used:
                flight.keep_s = 0
            if flight.announced_at == -math.inf:
                return
            started_at = flight.reading.started_at
            if reply and not reply.status.failed:
                self._answers.keep(flight.question, started_at, reply, flight.keep_s)
            else:
                self._answers.drop(flight.question, started_at)

    def _watch(self) -> None:
        while True:
            time.sleep(ANNOUNCE_S)
            # Without a database there is nobody to tell, and reads go on.
            with self._lock, suppress(sqlite3.Error, RuntimeError):
                if not self._flights:
                    self._watching = False
                    return
                for flight in [*self._flights.values()]:
                    self._review(flight, time.monotonic())

    def _review(self, flight: Flight, now: float) -> None:
        if reply := flight.reading.task.result:  # Its request may be waiting for another tool.
            self.land(flight, reply, used=False)
        elif now >= max(flight.reading.run.started + ANNOUNCE_S, flight.announced_at + LEASE_S / 2):
            self._announce(flight)

    def _announce(self, flight: Flight) -> None:
        flight.announced_at = time.monotonic()
        self._answers.expect(flight.question, flight.reading.started_at, flight.source, LEASE_S)
