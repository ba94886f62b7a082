"""The one way in: platforms, the CLI, the console and tests all ask here."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from midcall import limits
from midcall.business.proofs import verifies
from midcall.engine.asked import Asked
from midcall.engine.deployment import Deployment
from midcall.engine.faults import cause, report
from midcall.engine.prefetch import Prefetch
from midcall.engine.reads import Reads
from midcall.engine.writes import Writes
from midcall.speech import caller_id
from midcall.store.log import NO_TOOL_CAUSE
from midcall.store.writes import Write
from midcall.toolbox.arguments import Invalid, question
from midcall.toolbox.call import Customer, Event, Invocation, Line
from midcall.toolbox.errors import Busy
from midcall.toolbox.reply import Reply, Status
from midcall.toolbox.spoken import Hearing
from midcall.toolbox.tool import Kind, Tool

# Platforms wait ten seconds for an event to be acknowledged.
EVENT_WAIT_S = 5.0

Pending = Callable[[], Reply]


def no_such_tool() -> None:
    """Stands in for a tool that is not offered."""


_NO_SUCH_TOOL = Tool(no_such_tool, Kind.READ, deadline_s=1)


class Engine:
    def __init__(self, deployment: Deployment) -> None:
        self.deployment = deployment
        self._store = deployment.store
        self._reads = Reads(deployment)
        self._writes = Writes(deployment)
        self._prefetch = Prefetch(deployment, self._reads)
        self._offer = "offer.transfer" if deployment.settings.transfer else "offer.callback"

    def answer(
        self,
        invocations: Sequence[Invocation],
        arrived: float | None = None,
        ceiling_s: float = limits.DEADLINE_S,
    ) -> list[Reply]:
        """A reply to each of one request's invocations, on one clock. Never raises.

        `arrived` is the request's `time.monotonic()`, and `ceiling_s` the most that its
        platform waits. Reads run side by side; writes run in order.
        """
        arrived = time.monotonic() if arrived is None else arrived
        request = f"{os.getpid()}:{arrived}"
        all_asked = [self._ask(invocation, arrived, ceiling_s) for invocation in invocations]
        pending, may_verify = {}, False
        for asked in all_asked:
            pending[asked] = self._start(asked, request, may_verify)
            may_verify = may_verify or verifies(asked.tool)
        # The reads are running already, so writes go first, unless a read may yet verify for one.
        in_order = all_asked if may_verify else sorted(all_asked, key=_is_read)
        replies = {asked: _guarded(asked, pending[asked]) for asked in in_order}
        for asked in all_asked:
            self._log(asked, replies[asked])
        return [replies[asked] for asked in all_asked]

    def preview(self, invocation: Invocation, customer: Customer | None = None) -> Reply:
        """Run a read for an operator, as any customer, and leave it out of the log."""
        asked = self._ask(invocation, time.monotonic(), limits.DEADLINE_S)
        if not _is_read(asked):
            raise ValueError(f"{invocation.tool} is a write")
        asked.customer = customer
        if refusal := self._understand(asked) or _unverified(asked):
            return refusal
        return _guarded(asked, lambda: self._reads.afresh(asked)())

    def receive(self, events: Sequence[Event]) -> None:
        """Store events and queue their handlers. Raises if they could not be stored."""
        country = self.deployment.settings.country
        events = [replace(event, caller=caller_id(event.caller, country)) for event in events]
        self._store.calls.receive(events, self._handlers, EVENT_WAIT_S)

    def expect(self, line: Line) -> None:
        """A call is starting: get ready for its questions, without waiting."""
        self._prefetch.begin(line)

    def _ask(self, invocation: Invocation, arrived: float, ceiling_s: float) -> Asked:
        tool = self.deployment.tools.get(invocation.tool, _NO_SUCH_TOOL)
        deadline = arrived + min(tool.deadline_s, ceiling_s)
        call = self.deployment.call(invocation.line)
        return Asked(invocation, call, tool, arrived, deadline, self._offer)

    def _start(self, asked: Asked, request: str, after_proof: bool) -> Pending:
        try:
            if refusal := self._understand(asked):
                return lambda: refusal
            # An earlier invocation of this request may yet change who the customer is.
            if after_proof and (asked.tool.customer or verifies(asked.tool)):
                return lambda: self._begin(asked, request)()
            return self._begin(asked, request)
        except Exception as error:
            return partial(_failure, asked, error)

    def _begin(self, asked: Asked, request: str) -> Pending:
        if asked.tool.customer:
            asked.customer = self._store.calls.verified(asked.call)
        if refusal := _unverified(asked):
            return lambda: refusal
        if _is_read(asked):
            return self._reads.start(asked)
        return partial(self._writes.answer, asked, request)

    def _understand(self, asked: Asked) -> Reply | None:
        """Fill in the values, or give the reply that ends the invocation here."""
        if asked.tool is _NO_SUCH_TOOL:
            return asked.fail(Status.ERROR, "failure.no_tool", NO_TOOL_CAUSE)
        if asked.remaining_s <= 0:
            return asked.fail(Status.BUSY, "failure.busy", "it waited too long for a thread")
        call, sent, settings = asked.call, asked.invocation.arguments, self.deployment.settings
        try:
            if asked.invocation.unreadable and (wanted := [*asked.tool.arguments.by_name.values()]):
                raise Invalid(wanted[0], "the arguments are not a JSON object")
            hearing = Hearing(call.now, call.voice.language, settings, sent, call.caller)
            asked.values, asked.understood = asked.tool.arguments.hear(hearing), True
        except Invalid as invalid:
            asked.error = str(invalid)
            ask = question(invalid, asked.tool.name, call.voice.phrases)
            reply = asked.say(Status.QUESTION, ask.phrase, **ask.values)
            if invalid.missing or invalid.unclear:
                return reply
            return reply._replace(text=f"{call.say('ask_for.again')} {reply.text}")
        return None

    def _log(self, asked: Asked, reply: Reply) -> None:
        try:
            if asked.log_id is None:
                self._store.log.add(asked.entry(reply))
            elif reply != asked.logged:
                self._store.log.amend(asked.log_id, asked.entry(reply))
        except Exception as error:
            report("the log", error)

    def _handlers(self, event: Event) -> list[Write]:
        now, language = self.deployment.clock.time(), self.deployment.settings.language
        return [
            Write(
                event.platform,
                event.call_id,
                event.caller,
                language,
                name,
                "handler",
                now,
                now,
                now,
            )
            for name, job in self.deployment.jobs.items()
            if job.event == event.type
        ]


def _is_read(asked: Asked) -> bool:
    return asked.tool.kind is Kind.READ


def _unverified(asked: Asked) -> Reply | None:
    if asked.tool.requires_customer and asked.customer is None:
        return asked.say(Status.UNVERIFIED, "failure.unverified")
    return None


def _guarded(asked: Asked, finish: Pending) -> Reply:
    try:
        return finish()
    except Exception as error:
        return _failure(asked, error)


def _failure(asked: Asked, error: Exception) -> Reply:
    if isinstance(error, Busy):
        return asked.fail(Status.BUSY, "failure.busy", cause(error))
    report(asked.tool.name, error)
    if asked.log_id:  # Its write exists, so "failed" might be untrue.
        return asked.fail(Status.UNCONFIRMED, "write.unconfirmed", cause(error))
    return asked.fail(Status.ERROR, "failure.error", cause(error))
