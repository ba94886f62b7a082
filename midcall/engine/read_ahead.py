"""Using the seconds in which people talk to read what the caller is likely to ask."""

import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple
from uuid import uuid4

from midcall.business.customers import Customers
from midcall.engine.context import InvocationContext, requests_of
from midcall.engine.deployment import Deployment
from midcall.engine.error_reports import cause, report
from midcall.engine.lookups import CallLookups
from midcall.engine.outside import within
from midcall.engine.reads import Reads
from midcall.store.answers import Question
from midcall.store.log import Entry
from midcall.toolbox.call import Call, Customer, Invocation, Line
from midcall.toolbox.errors import Busy, Refused, Unavailable
from midcall.toolbox.lookup import LOGGED_AS, MAX_AGE_S, CallerId, Keeper, Lookup
from midcall.toolbox.reply import Reply, Source, Status
from midcall.toolbox.run import Party
from midcall.toolbox.system import RequestFailed
from midcall.toolbox.tool import Tool

# Time for a lookup that waits for another, and then makes its own request.
READ_S = 10.0
# How many calls in an hour may have something read on a word that they never prove: for each
# customer's caller ID, for all customer numbers together, and for all other numbers together.
MOST_UNPROVEN = 8
HOUR_S = 3600
_CLAIMS, _EXPECTED = "customer numbers", "other numbers"


class _Reason(NamedTuple):
    """For whom something is read."""

    customer: Customer | None
    account: str | None
    """Whose share of a system's error budget pays for it. That is never a caller's own."""


class ReadAhead:
    """Both signs return at once. With no thread to spare, nothing is read."""

    def __init__(self, deployment: Deployment, reads: Reads) -> None:
        self._deployment = deployment
        self._reads = reads
        self._store = deployment.store
        self._warmed_at = -math.inf

    def call_started(self, line: Line) -> None:
        self._start(partial(self._at_start, line))

    def replied(self, contexts: Sequence[InvocationContext]) -> None:
        """Read what the call lacks by now, being new, newly verified or past a write."""
        keepers = [each.run.keeper for each in contexts if each.run and each.run.keeper]
        if contexts and contexts[-1].call.id:
            self._start(partial(self._after_reply, contexts[-1].call, keepers))

    def _start(self, work: Callable[[], object]) -> None:
        with suppress(Busy):
            self._deployment.pool.start(work, "read ahead")

    def _at_start(self, line: Line) -> None:
        deployment, call = self._deployment, self._deployment.call(line)
        # A platform can announce one call twice: by its hook and by its event.
        if call.id and not self._is_first(call, "start"):
            return
        self._warm()
        if call.id is None:
            return
        tools = [tool for tool in deployment.tools.values() if tool.prefetch]
        self._read_lookups(call, _Reason(None, None))
        for tool in (tool for tool in tools if not tool.customer):
            self._start(partial(self._prefetch, line, call.id, tool, None))
        personal = [tool for tool in tools if tool.customer]
        if (personal or self._has_personal) and (customer := self._by_caller_id(call)):
            self._read_on_caller_id(call, customer)
            for tool in personal:
                self._start(partial(self._prefetch, line, call.id, tool, customer))

    def _after_reply(self, call: Call, keepers: Sequence[Keeper]) -> None:
        if self._store.calls.has_ended(Line(call.platform, call.id)):
            return
        # Tokens and connections are each process's own, and another may have seen the start.
        if time.monotonic() > self._warmed_at + MAX_AGE_S:
            self._warm()
        self._read_lookups(call, _Reason(None, None))
        for keeper in keepers:
            self._read_expected(call, keeper)
        if not self._has_personal:
            return
        claimed = next(filter(None, (keeper.claimed for keeper in keepers)), None)
        if customer := self._store.calls.verified(call):
            for word in (_CLAIMS, customer.id):
                self._store.answers.release(self._allowance(call, word))
            self._read_lookups(call, _Reason(customer, customer.id))
        elif claimed:
            if customer := self._by_number(call, claimed):
                self._read_lookups(call, _Reason(customer, _CLAIMS))
        elif customer := self._by_caller_id(call):
            self._read_on_caller_id(call, customer)

    def _read_expected(self, call: Call, keeper: Keeper) -> None:
        if keeper.has_proof:
            self._store.answers.release(self._allowance(call, _EXPECTED))
        kept = CallLookups(self._deployment, call, None)
        for lookup, arguments in keeper.expected:
            is_word = lookup.most_a_minute is None
            if kept.is_due(lookup, arguments) and (not is_word or self._admit(call, _EXPECTED)):
                self._start(partial(self._read, call, _Reason(None, _EXPECTED), lookup, arguments))

    def _read_on_caller_id(self, call: Call, customer: Customer) -> None:
        if self._has_personal and self._admit(call, customer.id):
            self._read_lookups(call, _Reason(customer, customer.id))

    @property
    def _has_personal(self) -> bool:
        return any(Customer in lookup.takes for lookup in self._deployment.lookups)

    def _warm(self) -> None:
        deployment, self._warmed_at = self._deployment, time.monotonic()
        jobs: list[Callable[[], object]] = [c.warm for c in deployment.wiring.connectors.values()]
        jobs += [partial(s.get, s.warm) for s in deployment.systems.values() if s.warm is not None]
        for job in jobs:
            deployment.pool.start(partial(deployment.run_task, job), "warm")

    def _by_caller_id(self, call: Call) -> Customer | None:
        """A guess, made once a call. What is read for them is filed under their id, so only a
        call that is then verified as them can find it."""
        customers, caller = self._deployment.wiring.find(Customers), call.caller
        if not (customers and caller and self._is_first(call, "guess")):
            return None
        return self._search(partial(customers.by_phone, caller))

    def _by_number(self, call: Call, number: str) -> Customer | None:
        """A number counts before it is looked up, since that can cost a request too."""
        customers = self._deployment.wiring.find(Customers)
        if not (customers and self._admit(call, _CLAIMS)):
            return None
        return self._search(lambda: list(filter(None, [customers.by_number(number)])))

    def _search(self, search: Callable[[], list[Customer]]) -> Customer | None:
        try:
            found = self._deployment.run_task(search)
        except (Unavailable, RequestFailed):
            return None
        return replace(found[0], postcode=None, birth_date=None) if len(found) == 1 else None

    def _is_first(self, call: Call, step: str) -> bool:
        question = Question(call.id or "", f"{step} {call.platform}")
        return self._store.answers.reserve(question, MAX_AGE_S)

    def _admit(self, call: Call, word: str) -> bool:
        """True once for each call, while few calls have left this word unproven."""
        return self._store.answers.reserve(self._allowance(call, word), HOUR_S, MOST_UNPROVEN)

    def _allowance(self, call: Call, word: str) -> Question:
        digest = self._store.vault.digest
        return Question(f"unproven {digest(word)}", digest(f"{call.platform} {call.id}"))

    def _read_lookups(self, call: Call, reason: _Reason) -> None:
        """Start those about the customer that are due; without one, those about nobody."""
        keeper = CallLookups(self._deployment, call, reason.customer)
        known: dict[object, object] = {Call: call, Customer: reason.customer, CallerId: call.caller}
        for lookup in self._deployment.lookups:
            arguments = tuple(map(known.get, lookup.takes))
            is_wanted = (Customer in lookup.takes) == (reason.customer is not None)
            if is_wanted and all(arguments) and keeper.is_due(lookup, arguments):
                self._start(partial(self._read, call, reason, lookup, arguments))

    def _has_room(self, lookup: Lookup) -> bool:
        """Take one of the reads that it may have in a minute, in all processes together."""
        if lookup.most_a_minute is None:
            return True
        turn = Question(f"reads of {lookup.system} {lookup.name}", uuid4().hex)
        return self._store.answers.reserve(turn, 60, lookup.most_a_minute)

    def _read(
        self, call: Call, reason: _Reason, lookup: Lookup, arguments: tuple[Any, ...]
    ) -> None:
        if not self._has_room(lookup):
            return
        deployment, now, at = self._deployment, time.monotonic(), self._deployment.clock.time()
        run = deployment.new_run(now, now + READ_S, 0, live=False)
        run.keeper = keeper = CallLookups(deployment, call, reason.customer)
        run.ahead = True
        run.party = Party(f"ahead {reason.account or call.caller}", withheld=False)
        status, error = Status.OK, None
        try:
            if within(run, partial(keeper.read, lookup, arguments)) is None:
                return
        except Refused:
            status = Status.REFUSED
        except (Unavailable, RequestFailed) as failure:
            status, error = Status.UNAVAILABLE, cause(failure)
        except Exception as failure:
            report(lookup.name, failure)
            status, error = Status.ERROR, cause(failure)
        line = at, call.platform, call.id, None, call.caller, call.language
        ending = status.value, Source.AHEAD.value, "", round((time.monotonic() - now) * 1000, 1)
        self._store.log.add(
            Entry(
                *line, LOGGED_AS + lookup.name, "{}", "{}", *ending, requests_of(run, None), error
            )
        )

    def _prefetch(self, line: Line, call_id: str, tool: Tool, customer: Customer | None) -> None:
        """Run a whole tool, and keep its reply for one question."""
        deployment, now = self._deployment, time.monotonic()
        values = tool.arguments.restore({}, deployment.settings.timezone)
        context = InvocationContext(
            Invocation(line, tool.name, {}),
            deployment.call(line),
            tool,
            now,
            now + tool.deadline_s,
            deployment.offer,
            values,
            True,
            customer,
        )
        reply = self._reads.ahead(context, call_id, MAX_AGE_S)
        # Nobody has been verified yet, so the answer stays out of the call's record.
        status = reply.status if reply else Status.TIMEOUT
        self._store.log.add(context.entry(Reply("", status, Source.AHEAD)))
