"""The one way in: platforms, the CLI, the console and tests all ask here."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from midcall import limits
from midcall.business.proofs import Proofs, verifies
from midcall.engine.context import InvocationContext
from midcall.engine.deployment import Deployment
from midcall.engine.error_reports import cause, report
from midcall.engine.languages import follow_language
from midcall.engine.notes import conclude, has_notes
from midcall.engine.questions import about_argument, with_true_status
from midcall.engine.read_ahead import ReadAhead
from midcall.engine.reads import Reads
from midcall.engine.sensitive import masked, sensitive_values
from midcall.engine.writes import Writes
from midcall.speech import caller_id
from midcall.store.log import NO_TOOL_CAUSE
from midcall.store.writes import Write
from midcall.toolbox.arguments import Invalid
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
    """Turns invocations into replies and events into queued handlers. Threads share one."""

    def __init__(self, deployment: Deployment) -> None:
        self.deployment = deployment
        self._store = deployment.store
        self._reads = Reads(deployment)
        self._writes = Writes(deployment)
        self._ahead = ReadAhead(deployment, self._reads)
        self._offer = deployment.offer
        self._sensitive = {
            name for tool in deployment.tools.values() for name in tool.arguments.sensitive
        }

    def answer(
        self,
        invocations: Sequence[Invocation],
        arrived: float | None = None,
        ceiling_s: float = limits.DEADLINE_S,
        *,
        goes_on: bool = False,
    ) -> list[Reply]:
        """A reply to each of one request's invocations, on one clock. Never raises.

        `arrived` is the request's `time.monotonic()`, and `ceiling_s` the most that its
        platform waits. Reads run side by side; writes run in order. If the call `goes_on`,
        what it may ask next is read ahead.
        """
        arrived = time.monotonic() if arrived is None else arrived
        request = f"{os.getpid()}:{time.monotonic_ns()}"
        contexts = [self._context_of(invocation, arrived, ceiling_s) for invocation in invocations]
        pending, may_verify = {}, False
        for context in contexts:
            pending[context] = self._start(context, request, may_verify)
            may_verify = may_verify or verifies(context.tool)
        # The reads are running already, so writes go first, unless a read may yet verify for one.
        in_order = contexts if may_verify else sorted(contexts, key=_is_read)
        replies = {context: _guarded(context, pending[context]) for context in in_order}
        if any(map(has_notes, replies.items())):
            replies = conclude(self._store, {context: replies[context] for context in contexts})
        for context in contexts:
            self._log(context, replies[context])
        if goes_on and self.deployment.lookups:
            self._ahead.replied(contexts)
        return [replies[context] for context in contexts]

    def preview(
        self, invocation: Invocation, customer: Customer | None = None
    ) -> tuple[Reply, str | None]:
        """Run a read for an operator, as any customer, and leave it out of the log.

        Gives the reply, and the cause that the log would have had.
        """
        context = self._context_of(invocation, time.monotonic(), limits.DEADLINE_S)
        if not _is_read(context):
            raise ValueError(f"{invocation.tool} is a write")
        context.customer = customer
        refusal = self._understand(context) or self._unverified(context)
        reply = refusal or _guarded(context, lambda: self._reads.afresh(context)())
        return with_true_status(context, reply), context.entry(reply).error

    def receive(self, events: Sequence[Event]) -> None:
        """Store events and queue their handlers. Raises if they could not be stored."""
        country = self.deployment.settings.country
        events = [replace(event, caller=caller_id(event.caller, country)) for event in events]
        self._store.calls.receive(list(map(self._masked, events)), self._handlers, EVENT_WAIT_S)

    def expect(self, line: Line) -> None:
        """A call is starting: get ready for its questions, without waiting."""
        self._ahead.call_started(line)

    def _masked(self, event: Event) -> Event:
        if event.type == "call.started":
            return event
        self._store.database.flush(EVENT_WAIT_S / 2)  # The last invocation may be moments old.
        values = self._store.calls.sensitive(event.platform, event.call_id)
        return masked(event, values) if values else event

    def _context_of(
        self, invocation: Invocation, arrived: float, ceiling_s: float
    ) -> InvocationContext:
        tool = self.deployment.tools.get(invocation.tool, _NO_SUCH_TOOL)
        deadline = arrived + min(tool.deadline_s, ceiling_s)
        call = self.deployment.call(invocation.line)
        if len(self.deployment.settings.languages) > 1:
            follow_language(self.deployment, call, invocation)
        return InvocationContext(
            invocation, call, tool, arrived, deadline, self._offer, sensitive=self._sensitive
        )

    def _start(self, context: InvocationContext, request: str, after_proof: bool) -> Pending:
        try:
            if refusal := self._understand(context):
                return lambda: refusal
            # An earlier invocation of this request may yet change who the customer is.
            if after_proof and (context.tool.customer or verifies(context.tool)):
                return lambda: self._begin(context, request)()
            return self._begin(context, request)
        except Exception as error:
            return partial(_failure, context, error)

    def _begin(self, context: InvocationContext, request: str) -> Pending:
        if context.tool.customer:
            context.customer = self._store.calls.verified(context.call)
        if refusal := self._unverified(context):
            return lambda: refusal
        if _is_read(context):
            return self._reads.start(context)
        return partial(self._writes.answer, context, request)

    def _unverified(self, context: InvocationContext) -> Reply | None:
        if not context.tool.requires_customer or context.customer is not None:
            return None
        if proofs := self.deployment.wiring.find(Proofs):
            return Reply(proofs.challenge(context.call), Status.UNVERIFIED)
        return context.say(Status.UNVERIFIED, "failure.unverified")

    def _understand(self, context: InvocationContext) -> Reply | None:
        """Fill in the values, or give the reply that ends the invocation here."""
        if context.tool is _NO_SUCH_TOOL:
            return context.fail(Status.ERROR, "failure.no_tool", NO_TOOL_CAUSE)
        if context.remaining_s <= 0:
            return context.fail(Status.BUSY, "failure.busy", "it waited too long for a thread")
        call, sent, settings = context.call, context.invocation.arguments, self.deployment.settings
        try:
            if context.invocation.unreadable and (
                wanted := [*context.tool.arguments.by_name.values()]
            ):
                raise Invalid(wanted[0], "the arguments are not a JSON object")
            hours = self.deployment.store.hours.current
            starts = partial(self.deployment.fixed_starts, context.tool)
            hearing = Hearing(call, settings, sent, context.invocation.id, {}, hours, starts)
            context.values, context.understood = context.tool.arguments.hear(hearing), True
        except Invalid as invalid:
            return about_argument(context, invalid)
        return None

    def _log(self, context: InvocationContext, reply: Reply) -> None:
        try:
            if context.log_id is None:
                self._store.log.add(context.entry(reply))
            elif reply != context.logged:
                self._store.log.amend(context.log_id, context.entry(reply))
            if context.tool.arguments.sensitive and context.call.id:
                self._store.calls.note_sensitive(context.call, sensitive_values(context))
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


def _is_read(context: InvocationContext) -> bool:
    return context.tool.kind is Kind.READ


def _guarded(context: InvocationContext, finish: Pending) -> Reply:
    try:
        return finish()
    except Exception as error:
        return _failure(context, error)


def _failure(context: InvocationContext, error: Exception) -> Reply:
    if isinstance(error, Busy):
        return context.fail(Status.BUSY, "failure.busy", cause(error))
    report(context.tool.name, error)
    if context.log_id:  # Its write exists, so "failed" might be untrue.
        return context.fail(Status.UNCONFIRMED, "write.unconfirmed", cause(error))
    return context.fail(Status.ERROR, "failure.error", cause(error))
