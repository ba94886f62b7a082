"""Keeping lookups' results for a call, so that any process can answer from them."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pydantic_core import to_json

from midcall.engine.deployment import Deployment
from midcall.engine.leases import LEASE_S
from midcall.store.answers import Question
from midcall.store.writer import MaybeStored, NotStored
from midcall.toolbox.call import Call, Customer
from midcall.toolbox.errors import Unavailable
from midcall.toolbox.lookup import Lookup
from midcall.toolbox.run import running

POLL_S = 0.01
# A lookup that has failed is left to the caller's own question for this long.
FAILED_S = 60
_NO_DATABASE = (sqlite3.Error, NotStored, MaybeStored)

Arguments = tuple[object, ...]


class CallLookups:
    """Those of one call, for one run. Only lookups about `customer`, or about nobody, are kept."""

    def __init__(self, deployment: Deployment, call: Call, customer: Customer | None) -> None:
        self._deployment = deployment
        self._answers = deployment.store.answers
        self._call = call
        self.customer = customer
        self.claimed: str | None = None
        self.expected: list[tuple[Lookup, Arguments]] = []
        self.has_proof = False
        self.used: set[str] = set()
        """The names of the lookups that this run did not have to read."""

    def get(self, lookup: Lookup, arguments: Arguments) -> str:
        """The kept result, or else one that is read now and kept."""
        if (text := self.find(lookup, arguments, wait=True)) is not None:
            return text
        # Whoever has begun to read it in this very moment is joined too.
        return (
            self.read(lookup, arguments)
            or self.find(lookup, arguments, wait=True)
            or lookup.read(*arguments)
        )

    def find(self, lookup: Lookup, arguments: Arguments, wait: bool) -> str | None:
        """Raises `Unavailable` if the run's time ends while it waits."""
        if not (question := self._question(lookup, arguments)):
            return None
        with suppress(sqlite3.Error):  # A read does not depend on the database.
            while found := self._answers.result(question, self._changed_at(lookup)):
                if found.text is not None:
                    self.used.add(lookup.name)
                if not (found.in_flight and wait):
                    return found.text
                if time.monotonic() >= running().limit:
                    raise Unavailable(f"{lookup.system} did not answer in time")
                time.sleep(POLL_S)
        return None

    def is_due(self, lookup: Lookup, arguments: Arguments) -> bool:
        """Whether it is neither kept for another turn, nor being read, nor has just failed."""
        question = self._question(lookup, arguments)
        return question is not None and not self._answers.has_result(
            question, self._changed_at(lookup), lookup.early_s
        )

    def read(self, lookup: Lookup, arguments: Arguments) -> str | None:
        """Read it and keep it. None, unread, if another has it or it cannot be kept."""
        started_at = self._deployment.clock.time()
        try:
            question, changed_at = self._question(lookup, arguments), self._changed_at(lookup)
            if not question or changed_at >= started_at:
                return None
            if not self._answers.claim(question, started_at, changed_at, LEASE_S, lookup.early_s):
                return None
        except _NO_DATABASE:
            return None
        with self._reading(question, started_at):
            text = lookup.read(*arguments)
        self._settle(question, started_at, text, started_at + lookup.max_age_s)
        return text

    @contextmanager
    def _reading(self, question: Question, started_at: float) -> Iterator[None]:
        try:
            with self._deployment.leases.held(question, started_at):
                yield
        except BaseException:
            # What never left, for want of room, can be tried again at once.
            pause_s = FAILED_S if running().traces else 0
            self._settle(question, started_at, None, self._deployment.clock.time() + pause_s)
            raise

    def _settle(
        self, question: Question, started_at: float, text: str | None, until: float
    ) -> None:
        self._answers.settle(question, started_at, text, until)
        with suppress(*_NO_DATABASE):
            self._deployment.store.database.flush(0.25)

    def _question(self, lookup: Lookup, arguments: Arguments) -> Question | None:
        """None for what is not kept, so that not even its speed tells of another customer."""
        call, own = self._call, self.customer and self.customer.id
        is_anothers = any(isinstance(each, Customer) and each.id != own for each in arguments)
        if is_anothers or call.id is None or lookup.system not in self._deployment.looked_up:
            return None
        about = [
            each.language if isinstance(each, Call) else own if isinstance(each, Customer) else each
            for each in arguments
        ]
        parts = to_json([call.platform, call.caller, lookup.system, lookup.name, about]).decode()
        return Question(call.id, self._deployment.store.vault.digest(parts))

    def _changed_at(self, lookup: Lookup) -> float:
        """Until when what was read may have been changed, by any write or by one in this call."""
        return self._answers.changed_at(
            lookup.system, self._call.id or "", self._deployment.own_writes
        )
