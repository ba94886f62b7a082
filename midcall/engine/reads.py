"""Answering a read: from one in flight, from an answer that is waiting, or afresh."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from pydantic_core import to_json

from midcall.engine.context import InvocationContext
from midcall.engine.deployment import Deployment
from midcall.engine.inflight_reads import InflightRead, InflightReads
from midcall.engine.running_read import RunningRead
from midcall.store.answers import Answer, Question
from midcall.store.writer import MaybeStored, NotStored
from midcall.toolbox.errors import Busy
from midcall.toolbox.reply import Reply, Source, Status

# Long enough for "could you try again?", short enough to be current.
LATE_S = 60
POLL_S = 0.005


class Reads:
    """Answers invocations of reads, so that one question reaches a system only once at a time."""

    def __init__(self, deployment: Deployment) -> None:
        self._deployment = deployment
        self._answers = deployment.store.answers
        self._inflight = InflightReads(self._answers)

    def start(self, context: InvocationContext) -> Callable[[], Reply]:
        """Begin without blocking. The function returned gives the reply by the deadline."""
        if context.call.id is None:
            return self.afresh(context)
        question = self._question(context, context.call.id)
        with suppress(sqlite3.Error):  # A read does not depend on the database.
            if inflight := self._inflight.get(question):
                if not self._answers.outdated(question.call_id, inflight.read.started_at):
                    return partial(self._join, context, inflight)
            elif waiting := self._answers.find(question):
                return partial(self._collect, context, question, waiting.ready)
        return self.afresh(context, question)

    def afresh(
        self, context: InvocationContext, question: Question | None = None
    ) -> Callable[[], Reply]:
        if context.remaining_s <= 0:
            return partial(_timeout, context)
        read = RunningRead(self._deployment, context)
        inflight = self._inflight.add(InflightRead(question, read)) if question else None
        return partial(self._finish, context, read, inflight)

    def ahead(self, context: InvocationContext, call_id: str, keep_s: float) -> Reply | None:
        """Read what has not been asked yet, and keep the answer for the question to come."""
        read = RunningRead(self._deployment, context, live=False)
        inflight = self._inflight.add(InflightRead(self._question(context, call_id), read))
        self._inflight.keep_for_later(inflight, Source.PREFETCHED, keep_s)
        return self._see_out(read, inflight)

    def _question(self, context: InvocationContext, call_id: str) -> Question:
        """An answer is only ever given to the same caller and customer that it was read for."""
        call, customer = context.call, context.customer and context.customer.id
        parts = [
            call.platform,
            call.caller,
            call.language,
            customer,
            context.tool.name,
            context.values,
        ]
        return Question(call_id, self._deployment.store.vault.digest(to_json(parts).decode()))

    def _finish(
        self, context: InvocationContext, read: RunningRead, inflight: InflightRead | None
    ) -> Reply:
        reply = read.task.wait(context.deadline)
        goes_on = reply is None and self._let_finish(read, inflight)
        if inflight and not goes_on:
            self._inflight.finish(inflight, reply, used=True)
        return reply or _timeout(context)

    def _let_finish(self, read: RunningRead, inflight: InflightRead | None) -> bool:
        """Whether a read that missed its deadline is seen out, so that asking again is instant."""
        if read.is_spinning:
            read.interrupt()
            return False
        if inflight:
            self._inflight.keep_for_later(inflight, Source.LATE, LATE_S)
        try:
            self._deployment.pool.start(partial(self._see_out, read, inflight), "late")
        except Busy:
            return False
        return True

    def _see_out(self, read: RunningRead, inflight: InflightRead | None) -> Reply | None:
        reply = read.task.wait(read.run.limit + 0.1)
        if reply is None:
            read.interrupt()
        if inflight:
            self._inflight.finish(inflight, reply, used=False)
            self._deployment.store.database.flush()
        return reply

    def _join(self, context: InvocationContext, inflight: InflightRead) -> Reply:
        reply = inflight.read.task.wait(context.deadline)
        if reply is None or reply.status.failed:
            return self.afresh(context, inflight.question)()
        self._inflight.finish(inflight, reply, used=True)
        answer = Answer(reply._replace(source=inflight.source), inflight.read.notes)
        return _adopted(context, answer) or self.afresh(context, inflight.question)()

    def _collect(self, context: InvocationContext, question: Question, ready: bool) -> Reply:
        """Take an answer from the database, if need be once another process has read it."""
        awaited = None
        with suppress(sqlite3.Error, NotStored, MaybeStored):
            if not ready:  # It may be a read of our own that has just ended.
                self._deployment.store.database.flush(context.wait_s(0.25))
            while waiting := self._answers.find(question, awaited):
                started_at, wait_s = waiting.started_at, context.wait_s(0.25)
                if self._answers.outdated(question.call_id, started_at):
                    break
                if not waiting.ready:
                    awaited = started_at
                elif answer := self._answers.take(question, started_at, awaited, wait_s):
                    if reply := _adopted(context, answer):
                        return reply
                    break
                if context.remaining_s <= 0:
                    break
                time.sleep(POLL_S)
        return self.afresh(context, question)()


def _adopted(context: InvocationContext, answer: Answer) -> Reply | None:
    """Make another invocation's answer this one's, with what it adds to the memory.

    None if it has waited, and used a part of the memory that has changed since.
    """
    memory = context.call.memory
    if answer.reply.source is not Source.JOINED and not memory.agrees_with(answer.notes):
        return None
    memory.adopt(answer.notes)
    return answer.reply


def _timeout(context: InvocationContext) -> Reply:
    return context.fail(Status.TIMEOUT, "failure.timeout", "the deadline passed")
