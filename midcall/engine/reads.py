"""Answering a read: from one in flight, from an answer that is waiting, or afresh."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from pydantic_core import to_json

from midcall.engine.asked import Asked
from midcall.engine.deployment import Deployment
from midcall.engine.flights import Flight, Flights
from midcall.engine.reading import Reading
from midcall.store.answers import Question
from midcall.store.writer import MaybeStored, NotStored
from midcall.toolbox.errors import Busy
from midcall.toolbox.reply import Reply, Source, Status

# Long enough for "could you try again?", short enough to be current.
LATE_S = 60
POLL_S = 0.005


class Reads:
    def __init__(self, deployment: Deployment) -> None:
        self._deployment = deployment
        self._answers = deployment.store.answers
        self._flights = Flights(self._answers)

    def start(self, asked: Asked) -> Callable[[], Reply]:
        """Begin without blocking. The function returned gives the reply by the deadline."""
        if asked.call.id is None:
            return self.afresh(asked)
        question = self._question(asked, asked.call.id)
        with suppress(sqlite3.Error):  # A read does not depend on the database.
            if flight := self._flights.get(question):
                if not self._answers.outdated(question.call_id, flight.reading.started_at):
                    return partial(self._join, asked, flight)
            elif waiting := self._answers.find(question):
                return partial(self._collect, asked, question, waiting.ready)
        return self.afresh(asked, question)

    def afresh(self, asked: Asked, question: Question | None = None) -> Callable[[], Reply]:
        if asked.remaining_s <= 0:
            return partial(_timeout, asked)
        reading = Reading(self._deployment, asked)
        flight = self._flights.add(Flight(question, reading)) if question else None
        return partial(self._finish, asked, reading, flight)

    def ahead(self, asked: Asked, call_id: str, keep_s: float) -> Reply | None:
        """Read what has not been asked yet, and keep the answer for the question to come."""
        reading = Reading(self._deployment, asked, live=False)
        flight = self._flights.add(Flight(self._question(asked, call_id), reading))
        self._flights.put_by(flight, Source.PREFETCHED, keep_s)
        return self._see_out(reading, flight)

    def _question(self, asked: Asked, call_id: str) -> Question:
        """An answer is only ever given to the same caller and customer that it was read for."""
        call, customer = asked.call, asked.customer and asked.customer.id
        parts = [call.platform, call.caller, call.language, customer, asked.tool.name, asked.values]
        return Question(call_id, self._deployment.store.vault.digest(to_json(parts).decode()))

    def _finish(self, asked: Asked, reading: Reading, flight: Flight | None) -> Reply:
        reply = reading.task.wait(asked.deadline)
        goes_on = reply is None and self._let_finish(reading, flight)
        if flight and not goes_on:
            self._flights.land(flight, reply, used=True)
        return reply or _timeout(asked)

    def _let_finish(self, reading: Reading, flight: Flight | None) -> bool:
        """Whether a read that missed its deadline is seen out, so that asking again is instant."""
        if reading.is_spinning:
            reading.interrupt()
            return False
        if flight:
            self._flights.put_by(flight, Source.LATE, LATE_S)
        try:
            self._deployment.pool.start(partial(self._see_out, reading, flight), "late")
        except Busy:
            return False
        return True

    def _see_out(self, reading: Reading, flight: Flight | None) -> Reply | None:
        reply = reading.task.wait(reading.run.limit + 0.1)
        if reply is None:
            reading.interrupt()
        if flight:
            self._flights.land(flight, reply, used=False)
            self._deployment.store.database.flush()
        return reply

    def _join(self, asked: Asked, flight: Flight) -> Reply:
        reply = flight.reading.task.wait(asked.deadline)
        if reply is None or reply.status.failed:
            return self.afresh(asked, flight.question)()
        self._flights.land(flight, reply, used=True)
        return reply._replace(source=flight.source)

    def _collect(self, asked: Asked, question: Question, ready: bool) -> Reply:
        """Take an answer from the database, if need be once another process has read it."""
        awaited = None
        with suppress(sqlite3.Error, NotStored, MaybeStored):
            if not ready:  # It may be a read of our own that has just ended.
                self._deployment.store.database.flush(asked.wait_s(0.25))
            while waiting := self._answers.find(question, awaited):
                started_at, wait_s = waiting.started_at, asked.wait_s(0.25)
                if self._answers.outdated(question.call_id, started_at):
                    break
                if not waiting.ready:
                    awaited = started_at
                elif reply := self._answers.take(question, started_at, awaited, wait_s):
                    return reply
                if asked.remaining_s <= 0:
                    break
                time.sleep(POLL_S)
        return self.afresh(asked, question)()


def _timeout(asked: Asked) -> Reply:
    return asked.fail(Status.TIMEOUT, "failure.timeout", "the deadline passed")
