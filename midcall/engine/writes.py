"""Answering a write: claim it, then run it, replay it or decline."""

import time
from functools import partial
from typing import Any

import orjson
from msgspec import structs
from pydantic_core import to_json

from midcall.engine.attempt import LEASE_S, VISIBLE_S, WRITE_S, Attempt
from midcall.engine.context import InvocationContext
from midcall.engine.deployment import Deployment
from midcall.engine.error_reports import cause
from midcall.engine.job import Job, restore, stored_values
from midcall.engine.outside import within
from midcall.engine.preparing import prepare
from midcall.engine.read_back import agreement, ask_again, is_read_back, note_agreement, read_back
from midcall.store.calls import dump_customer, load_customer
from midcall.store.claim import DOUBTS, Claim, ClaimTerms, Verdict
from midcall.store.consent import CallerAnswer
from midcall.store.ledger import Outcome
from midcall.store.writer import MaybeStored, NotStored
from midcall.store.writes import State, Write
from midcall.toolbox.errors import Busy
from midcall.toolbox.intent import intent_of, resembles
from midcall.toolbox.memory import Notes
from midcall.toolbox.reply import Reply, Source, Status
from midcall.toolbox.tool import Kind
from midcall.translation import N_

POLL_S = 0.01
# A database that stays locked for longer than this is not worth a caller's silence.
LOCKED_S = 3.0

# Verdicts that end the matter: the status, the phrase, and the cause for the operator.
_ENDINGS = {
    Verdict.CONFLICT: (Status.DECLINED, "write.declined", N_("an id in it was reused")),
    Verdict.TOO_MANY: (Status.DECLINED, "write.declined", N_("too many writes in one call")),
    Verdict.NOT_AGREED: (
        Status.DECLINED,
        "write.declined",
        N_("the read-back was never confirmed"),
    ),
    Verdict.NOT_AGAIN: (Status.UNCHANGED, "write.not_again", N_("a second time was not confirmed")),
}
# It leaves most of the deadline for doing the write again.
RECHECK_S = 2.0


class Writes:
    """Answers invocations of confirmed and queued writes, each of which runs at most once."""

    def __init__(self, deployment: Deployment) -> None:
        self._deployment = deployment
        self._vault = deployment.store.vault
        self._ledger = deployment.store.ledger

    def answer(self, context: InvocationContext, request: str) -> Reply:
        """The reply, by the deadline. `request` names the HTTP request that it came in."""
        if context.call.id is None:
            # Without an id, strangers' requests would count as repeats of each other.
            return context.fail(
                Status.DECLINED, "write.declined", N_("the platform sent no call id")
            )
        if context.tool.preparer and (refusal := prepare(self._deployment, context)):
            return refusal
        context.tool.arguments.check_storable(context.values, self._deployment.settings.timezone)
        try:
            return self._decide(context, context.call.id, self._terms(context, request))
        except NotStored as error:
            return context.fail(Status.UNAVAILABLE, "write.failed", f"not stored: {error}")
        except MaybeStored as error:
            return context.fail(Status.UNCONFIRMED, "write.unconfirmed", cause(error))

    def _decide(self, context: InvocationContext, call_id: str, terms: ClaimTerms) -> Reply:
        queued = context.tool.kind is Kind.QUEUED
        if not queued and context.remaining_s <= 0:
            return context.fail(Status.BUSY, "failure.busy", "no time was left to start it")
        foreseen = _accepted(context, context.values) if queued else Reply("", Status.RUNNING)
        verdict, write, _ = self._claim(context, call_id, terms, foreseen)
        match verdict:
            case Verdict.NEW:
                note_agreement(context)
                return foreseen if queued else self._run(context, write)
            case Verdict.REPEAT:
                return self._replay(context, write)._replace(source=Source.REPEAT)
            case Verdict.CORRECTION:
                return _unchanged(context, self._replay(context, write))
            case Verdict.BLOCKED:
                if self._wait_while(context, write, ("queued", "running")).settled:
                    return self._decide(context, call_id, terms)
                return context.fail(
                    Status.DECLINED, "write.blocked", f"write {write.id} is unsettled"
                )
            case Verdict.UNHEARD:
                earlier = self._replay(context, write).text
                return _around(context, Status.DECLINED, "write.unheard", earlier, "write.as_well")
            case Verdict.RECHECK:
                holds = {
                    **(terms.holds or {}),
                    write.id: holds_now(self._deployment, context, write),
                }
                return self._decide(context, call_id, structs.replace(terms, holds=holds))
            case Verdict.READ_BACK:
                return read_back(context)
            case _ if verdict in DOUBTS:
                return ask_again(context, verdict, write)
            case _:
                return context.fail(*_ENDINGS[verdict])

    def _terms(self, context: InvocationContext, request: str) -> ClaimTerms:
        tool, invocation = context.tool, context.invocation
        return ClaimTerms(
            CallerAnswer(agreement(context), request, invocation.id),
            partial(self._resembles, context),
            is_read_back(context),
            not tool.asks_again,
            tool.knows_repeats,
            {} if tool.kind is Kind.CONFIRMED and (tool.rechecker or tool.checker) else None,
        )

    def _resembles(self, context: InvocationContext, earlier: Write) -> bool:
        tool = context.tool
        if tool.requires_customer and load_customer(earlier.customer) != context.customer:
            return False
        values = orjson.loads(to_json(context.values))
        return resembles(tool, values, stored_values(self._vault, earlier), context.call.language)

    def _claim(
        self, context: InvocationContext, call_id: str, terms: ClaimTerms, reply: Reply
    ) -> Claim:
        entry, wait_s = context.entry(reply), context.wait_s(LOCKED_S)
        claim = self._ledger.claim(self._draft(context, call_id), entry, terms, wait_s)
        if claim.log_id:
            context.log_id, context.logged = claim.log_id, reply
        return claim

    def _draft(self, context: InvocationContext, call_id: str) -> Write:
        tool, call, digest = context.tool, context.call, self._vault.digest
        intent, now = (
            intent_of(tool, context.values, context.customer),
            self._deployment.clock.time(),
        )
        key = digest(intent.key)
        write = Write(
            call.platform, call_id, call.caller, call.language, tool.name, str(tool.kind),
            created_at=now, updated_at=now, due_at=now,
            customer=dump_customer(context.customer) if context.customer else None,
            arguments=context.records()[1] or "{}",
            intent=key,
            details=digest(intent.details),
            subjects=" ".join(map(digest, intent.subjects)) or key,
        )  # fmt: skip
        if tool.arguments.sensitive:
            write.secret = self._vault.seal(to_json(context.values).decode())
        if tool.kind is Kind.CONFIRMED:
            write.state, write.told, write.attempt = "running", "nothing", 1
            write.due_at = now + context.remaining_s + LEASE_S
        elif tool.after_call:
            write.held, write.due_at = True, now + self._deployment.settings.hold_minutes * 60
        return write

    def _run(self, context: InvocationContext, write: Write) -> Reply:
        deployment, tool, call = self._deployment, context.tool, context.call
        run = context.run = deployment.new_run(
            context.arrived, context.deadline, WRITE_S, live=True
        )
        call.write_key = write.key
        job = Job(tool, call, context.values, deployment.supplies(call, context.customer))
        attempt = Attempt(self._ledger, write, job, run)
        try:
            deployment.pool.start(partial(self._perform, attempt, context), tool.name).wait(
                context.deadline
            )
        except Busy as error:
            self._ledger.finish(write, Outcome("failed", error=cause(error)), told=True)
            return context.fail(Status.BUSY, "failure.busy", cause(error))
        outcome = attempt.outcome or Outcome("running", error="the deadline passed")
        context.error = outcome.error
        return self._report(context, write, outcome.state, outcome.result)

    def _perform(self, attempt: Attempt, context: InvocationContext) -> None:
        """A write that is done after its reply has left still notes what it did."""
        attempt.perform()
        kept = context.call.memory.notes.kept
        if (
            kept
            and context.remaining_s <= 0
            and attempt.outcome
            and attempt.outcome.state == "done"
        ):
            self._deployment.store.memories.add(context.call, [Notes(kept=kept)], LOCKED_S)

    def _replay(self, context: InvocationContext, write: Write) -> Reply:
        if write.kind == "confirmed":
            write = self._wait_while(context, write, ("running",))
        elif write.state not in ("unknown", "failed"):
            return _accepted(context, restore(self._deployment, write).values)
        return self._report(context, write, write.state, self._ledger.result(write))

    def _report(
        self, context: InvocationContext, write: Write, state: State, result: str | None
    ) -> Reply:
        """Say where a write stands, and note what was said."""
        if write.kind == "confirmed":
            self._ledger.tell(write, "outcome" if state in ("done", "failed") else "unconfirmed")
        if state == "done":
            context.call.memory.notes.cause = None  # Whatever stood in its way, it is done.
            return Reply(result) if result else context.say(Status.OK, "write.done")
        if state == "failed" and result:
            context.error = context.error or write.error
            return Reply(result, Status.REFUSED)
        if state == "failed":
            return context.fail(Status.UNAVAILABLE, "write.failed")
        return context.fail(Status.UNCONFIRMED, "write.unconfirmed")

    def _wait_while(
        self, context: InvocationContext, write: Write, states: tuple[State, ...]
    ) -> Write:
        """The write may be running in another process, so the database is asked."""
        while write.state in states and not write.held and context.remaining_s > POLL_S:
            time.sleep(POLL_S)
            write = self._ledger.get(write.id) or write
        return write


def _accepted(context: InvocationContext, values: dict[str, Any]) -> Reply:
    return context.say(Status.QUEUED, context.tool.say, **values)


def _unchanged(context: InvocationContext, earlier: Reply) -> Reply:
    """A plain replay would let the caller believe that their correction was made."""
    if earlier.status is Status.QUEUED:
        return context.fail(Status.UNCHANGED, "write.unchanged")
    if earlier.status is Status.OK:
        offer = context.offer(context.call)
        return _around(context, Status.UNCHANGED, "write.unchanged", earlier.text, offer)
    return earlier


def _around(
    context: InvocationContext, status: Status, before: str, earlier: str, after: str
) -> Reply:
    return Reply(f"{context.call.say(before)} {earlier} {context.call.say(after)}", status)


def holds_now(deployment: Deployment, context: InvocationContext, write: Write) -> bool:
    """False only if the tool's `still_holds`, or else its check, says no in time."""
    tool = context.tool
    # So soon after, a check's "not found" may only mean that the system does not show it yet.
    is_settling = deployment.clock.time() - write.updated_at < VISIBLE_S
    check = tool.rechecker or (None if is_settling else tool.checker)
    if check is None:
        return True
    until = time.monotonic() + min(RECHECK_S, context.remaining_s / 2)
    run = context.run = deployment.new_run(context.arrived, until, 0, live=True)

    def ask() -> bool:
        job = restore(deployment, write)
        return bool(within(run, partial(check.run, job.values, job.supplies)))

    return deployment.pool.start(ask, tool.name).wait(until) is not False
