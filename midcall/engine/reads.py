"""Answering a read: from one in flight, from an answer that is waiting, or afresh."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from pydantic_core import to_json

from midcall.engine.asked import Asked
from midcall.engine.deployment import Deployment
from midcall.engine.reading import GRACE_S, Reading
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
        self._in_flight: dict[Question, Reading] = {}

    def start(self, asked: Asked) -> Callable[[], Reply]:
        """Begin without blocking. The function returned gives the reply by the deadline."""
        if asked.call.id is None:
            return self.afresh(asked)
        question = self.question(asked, asked.call.id)
        with suppress(sqlite3.Error):  # A read does not depend on the database.
            if reading := self._in_flight.get(question):
                if not self._answers.outdated(question.call_id, reading.started_at):
                    return partial(self._join, asked, question, reading)
            elif self._answers.find(question):
                return partial(self._collect, asked, question)
        return self.afresh(asked, question)

    def afresh(self, asked: Asked, question: Question | None = None) -> Callable[[], Reply]:
        if asked.remaining_s <= 0:
            return partial(_timeout, asked)
        reading = Reading(self._deployment, asked)
        if question:
            self._in_flight[question] = reading
        return partial(self._finish, asked, question, reading)

    def question(self, asked: Asked, call_id: str) -> Question:
        """An answer is only ever given to the same caller and customer that it was read for."""
        call, customer = asked.call, asked.customer and asked.customer.id
        parts = [call.platform, call.caller, call.language, customer, asked.tool.name, asked.values]
        return Question(call_id, self._deployment.store.vault.digest(to_json(parts).decode()))

    def put_by(self, question: Question | None, reading: Reading, for_s: float) -> Reply | None:
        """See a read to its end, and keep its answer for the question to come."""
        reply = reading.task.wait(reading.run.limit + 0.1)
        if reply is None:
            reading.interrupt()
        if question:
            if reply and not reply.status.failed:
                self._answers.keep(question, reply, for_s)
            else:
                self._answers.drop(question)
            self._land(question, reading)
            self._deployment.store.database.flush()
        return reply

    def _finish(self, asked: Asked, question: Question | None, reading: Reading) -> Reply:
        if reply := reading.task.wait(asked.deadline):
            self._land(question, reading)
            return reply
        if reading.is_spinning:
            reading.interrupt()
            self._land(question, reading)
            return _timeout(asked)
        if question:
            self._answers.expect(question, Source.LATE, reading.started_at, GRACE_S + 1)
        try:
            self._deployment.pool.start(partial(self.put_by, question, reading, LATE_S), "late")
        except Busy:
            self._land(question, reading)
        return _timeout(asked)

    def _join(self, asked: Asked, question: Question, reading: Reading) -> Reply:
        reply = reading.task.wait(asked.deadline)
        if reply is None or reply.status.failed:
            return self.afresh(asked, question)()
        self._answers.drop(question)
        self._land(question, reading)
        return reply._replace(source=Source.JOINED)

    def _collect(self, asked: Asked, question: Question) -> Reply:
        with suppress(sqlite3.Error, NotStored, MaybeStored):
            while waiting := self._answers.find(question):
                if self._answers.outdated(question.call_id, waiting.started_at):
                    break
                if waiting.ready and (reply := self._answers.take(question, asked.wait_s(0.25))):
                    return reply
                if asked.remaining_s <= 0:
                    break
                time.sleep(POLL_S)
        return self.afresh(asked, question)()

    def _land(self, question: Question | None, reading: Reading) -> None:
        if question and self._in_flight.get(question) is reading:
            self._in_flight.pop(question, None)


def _timeout(asked: Asked) -> Reply:
    return asked.fail(Status.TIMEOUT, "failure.timeout", "the deadline passed")
