"""Answering a write: claim it, then run it, replay it or decline."""

import time
from typing import Any

from pydantic_core import to_json

from midcall.engine.asked import Asked
from midcall.engine.attempt import LEASE_S, WRITE_S, Attempt
from midcall.engine.deployment import Deployment
from midcall.engine.faults import cause
from midcall.engine.job import Job, restore
from midcall.engine.read_back import read_back
from midcall.store.calls import dump_customer
from midcall.store.claim import Claim, ReadBack, Verdict
from midcall.store.ledger import Outcome
from midcall.store.writer import MaybeStored, NotStored
from midcall.store.writes import State, Write
from midcall.toolbox.errors import Busy
from midcall.toolbox.intent import intent_of
from midcall.toolbox.reply import Reply, Source, Status
from midcall.toolbox.tool import Kind

POLL_S = 0.01
# A database that stays locked for longer than this is not worth a caller's silence.
LOCKED_S = 3.0


class Writes:
    def __init__(self, deployment: Deployment) -> None:
        self._deployment = deployment
        self._vault = deployment.store.vault
        self._ledger = deployment.store.ledger

    def answer(self, asked: Asked, request: str) -> Reply:
        if asked.call.id is None:
            # Without an id, strangers' requests would count as repeats of each other.
            return asked.fail(Status.DECLINED, "write.declined", "the platform sent no call id")
        asked.tool.arguments.check_storable(asked.values, self._deployment.settings.timezone)
        try:
            return self._decide(asked, asked.call.id, request)
        except NotStored as error:
            return asked.fail(Status.UNAVAILABLE, "write.failed", f"not stored: {error}")
        except MaybeStored as error:
            return asked.fail(Status.UNCONFIRMED, "write.unconfirmed", cause(error))

    def _decide(self, asked: Asked, call_id: str, request: str) -> Reply:
        queued = asked.tool.kind is Kind.QUEUED
        if not queued and asked.remaining_s <= 0:
            return asked.fail(Status.BUSY, "failure.busy", "no time was left to start it")
        foreseen = _accepted(asked, asked.values) if queued else Reply("", Status.RUNNING)
        verdict, write, _ = self._claim(asked, call_id, request, foreseen)
        match verdict:
            case Verdict.NEW:
                return foreseen if queued else self._run(asked, write)
            case Verdict.REPEAT:
                return self._replay(asked, write)._replace(source=Source.REPEAT)
            case Verdict.CORRECTION:
                return _unchanged(asked, self._replay(asked, write))
            case Verdict.BLOCKED:
                if self._outwait(asked, write, ("queued", "running")).settled:
                    return self._decide(asked, call_id, request)
                return asked.fail(
                    Status.DECLINED, "write.blocked", f"write {write.id} is unsettled"
                )
            case Verdict.UNHEARD:
                earlier = self._replay(asked, write).text
                return _around(asked, Status.DECLINED, "write.unheard", earlier, "write.as_well")
            case Verdict.READ_BACK:
                return read_back(asked)
            case Verdict.CONFLICT:
                return asked.fail(Status.DECLINED, "write.declined", "an id in it was reused")
            case Verdict.TOO_MANY:
                return asked.fail(Status.DECLINED, "write.declined", "too many writes in one call")

    def _claim(self, asked: Asked, call_id: str, request: str, reply: Reply) -> Claim:
        confirmed = str(asked.invocation.arguments.get("confirmed")).lower() in ("true", "yes")
        agreement = ReadBack(confirmed, request) if asked.tool.read_back else None
        entry = asked.entry(reply)
        wait_s = asked.wait_s(LOCKED_S)
        claim = self._ledger.claim(self._draft(asked, call_id), entry, agreement, wait_s)
        if claim.log_id:
            asked.log_id, asked.logged = claim.log_id, reply
        return claim

    def _draft(self, asked: Asked, call_id: str) -> Write:
        tool, call, digest = asked.tool, asked.call, self._vault.digest
        intent, now = intent_of(tool, asked.values, asked.customer), self._deployment.clock.time()
        key = digest(intent.key)
        write = Write(
            call.platform, call_id, call.caller, call.language, tool.name, tool.kind.value,
            created_at=now, updated_at=now, due_at=now,
            customer=dump_customer(asked.customer) if asked.customer else None,
            arguments=asked.records()[1] or "{}",
            intent=key,
            details=digest(intent.details),
            subjects=" ".join(map(digest, intent.subjects)) or key,
        )  # fmt: skip
        if tool.arguments.sensitive:
            write.secret = self._vault.seal(to_json(asked.values).decode())
        if tool.kind is Kind.CONFIRMED:
            write.state, write.told, write.attempt = "running", "nothing", 1
            write.due_at = now + asked.remaining_s + LEASE_S
        elif tool.after_call:
            write.held, write.due_at = True, now + self._deployment.settings.hold_minutes * 60
        return write

    def _run(self, asked: Asked, write: Write) -> Reply:
        deployment, tool, call = self._deployment, asked.tool, asked.call
        run = asked.run = deployment.new_run(asked.arrived, asked.deadline, WRITE_S, live=True)
        call.write_key = write.key
        job = Job(tool, call, asked.values, deployment.supplies(call, asked.customer))
        attempt = Attempt(self._ledger, write, job, run)
        try:
            deployment.pool.start(attempt.perform, tool.name).wait(asked.deadline)
        except Busy as error:
            self._ledger.finish(write, Outcome("failed", error=cause(error)), told=True)
            return asked.fail(Status.BUSY, "failure.busy", cause(error))
        outcome = attempt.outcome or Outcome("running", error="the deadline passed")
        asked.error = outcome.error
        return self._report(asked, write, outcome.state, outcome.result)

    def _replay(self, asked: Asked, write: Write) -> Reply:
        if write.kind == "confirmed":
            write = self._outwait(asked, write, ("running",))
        elif write.state not in ("unknown", "failed"):
            return _accepted(asked, restore(self._deployment, write).values)
        return self._report(asked, write, write.state, self._ledger.result(write))

    def _report(self, asked: Asked, write: Write, state: State, result: str | None) -> Reply:
        """Say where a write stands, and note what was said."""
        if write.kind == "confirmed":
            self._ledger.tell(write, "outcome" if state in ("done", "failed") else "unconfirmed")
        if state == "done":
            return Reply(result) if result else asked.say(Status.OK, "write.done")
        if state == "failed" and result:
            return Reply(result, Status.REFUSED)
        if state == "failed":
            return asked.fail(Status.UNAVAILABLE, "write.failed")
        return asked.fail(Status.UNCONFIRMED, "write.unconfirmed")

    def _outwait(self, asked: Asked, write: Write, states: tuple[State, ...]) -> Write:
        """The write may be running in another process, so the database is asked."""
        while write.state in states and not write.held and asked.remaining_s > POLL_S:
            time.sleep(POLL_S)
            write = self._ledger.get(write.id) or write
        return write


def _accepted(asked: Asked, values: dict[str, Any]) -> Reply:
    return asked.say(Status.QUEUED, asked.tool.say, **values)


def _unchanged(asked: Asked, earlier: Reply) -> Reply:
    """A plain replay would let the caller believe that their correction was made."""
    if earlier.status is Status.QUEUED:
        return asked.fail(Status.UNCHANGED, "write.unchanged")
    if earlier.status is Status.OK:
        return _around(asked, Status.UNCHANGED, "write.unchanged", earlier.text, asked.offer)
    return earlier


def _around(asked: Asked, status: Status, before: str, earlier: str, after: str) -> Reply:
    return Reply(f"{asked.call.say(before)} {earlier} {asked.call.say(after)}", status)
