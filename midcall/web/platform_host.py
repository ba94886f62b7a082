"""The engine as a platform's file sees it, for the length of one request."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial

from msgspec import Struct

from midcall import limits
from midcall.business.transfers import Outcome, Transfers
from midcall.engine import greeting
from midcall.engine.engine import Engine
from midcall.engine.error_reports import EXPECTED, report
from midcall.engine.languages import follow_language
from midcall.platforms import Platform
from midcall.platforms.common.agent import Agent
from midcall.platforms.common.api import Api
from midcall.platforms.common.definition import Target
from midcall.platforms.common.link import Link
from midcall.platforms.common.target import secret_of, target_of
from midcall.platforms.common.transfer import NO_DESTINATION
from midcall.platforms.common.wire import Json, Rejected
from midcall.store import call_aliases
from midcall.store.writer import MaybeStored, NotStored
from midcall.toolbox.call import Event, Invocation, Line
from midcall.toolbox.errors import Busy
from midcall.toolbox.reply import Reply, Status
from midcall.toolbox.schema import Schema
from midcall.toolbox.tool import Tool
from midcall.web.arrival import Arrival
from midcall.web.body import too_large
from midcall.web.scrub import scrub

# How far back in a conversation its last tool call is looked for.
_ALIASES = 200
# A platform waits ten seconds, and a failure must still be stored and said.
_DIAL_S = 6
_DIALLED = "The call is being transferred. Say nothing more."


class PlatformHost(Struct):
    """Implements `Host`. A new one is made for each request."""

    engine: Engine
    platform: Platform
    arrival: Arrival
    payload: Json
    size: int
    statuses: str = ""

    @property
    def tools(self) -> Mapping[str, Tool]:
        return self.engine.deployment.tools

    @property
    def agent_id(self) -> str | None:
        deployment, name = self.engine.deployment, self.platform.name
        return deployment.settings.agent.ids.get(name) or Link.load(deployment, name).id

    @property
    def now(self) -> datetime:
        return self.engine.deployment.now()

    def schema(self, tool: Tool, language: str | None) -> Schema:
        return self.engine.deployment.schema(tool, language)

    def call_known_as(self, names: Sequence[str], earlier: Sequence[str]) -> str | None:
        store = self.engine.deployment.store
        now, before = (
            [store.vault.digest(f"{self.platform.name} {name}") for name in each[-_ALIASES:]]
            for each in (names, earlier)
        )
        try:
            return call_aliases.call_known_as(store.database, now, before)
        except (NotStored, MaybeStored):
            return None

    def answer(self, invocations: Sequence[Invocation]) -> list[Reply]:
        if self.size > limits.BODY_BYTES:  # It came to an address that also takes events.
            raise too_large(limits.BODY_BYTES)
        if self.arrival.abandoned:  # The caller has been told that it failed.
            raise Rejected(408, "the platform gave up while the request waited for a thread")
        replies = self.engine.answer(
            invocations, self.arrival.at, self.platform.ceiling_s, goes_on=True
        )
        self.statuses = ", ".join([reply.status for reply in replies])
        return replies

    def finds_colleague(self, tool: str) -> bool:
        return tool in self.engine.deployment.transfer_tools

    def destination(self, line: Line, reply: Reply | None = None) -> str | None:
        if not self._transfers or (reply and reply.status is not Status.OK):
            return None
        return self._transfers.destination(self.engine.deployment.call(line))

    def put_through(self, line: Line, dial: Callable[[Api, str], bool]) -> str:
        deployment = self.engine.deployment
        if not (number := self.destination(line)):
            return NO_DESTINATION
        agent = Agent(deployment, self.platform, Link.load(deployment, self.platform.name))
        try:
            is_taken = dial(agent.during_call(_DIAL_S), number)
        except EXPECTED as error:
            report("a transfer", error)
            is_taken = False
        self._report_transfer(line, "connected" if is_taken else "failed")
        if is_taken:
            return _DIALLED
        call = deployment.call(line)
        follow_language(deployment, call, Invocation(line, "", {}))
        then = "transfer.will_ring" if call.caller else "offer.callback"
        return f"{call.say('transfer.failed')} {call.say(then)}"

    def target(self, url: str, language: str | None) -> Target:
        deployment, link = self.engine.deployment, Link(language=language)
        return target_of(deployment, self.platform, url, secret_of(deployment, self.platform), link)

    def receive(self, line: Line, events: Sequence[Event], transfer: Outcome | None) -> None:
        if transfer:
            self._report_transfer(line, transfer)
        self._store(events)
        if any(event.type == "call.started" for event in events):
            self._expect(line)

    def greet(self, line: Line) -> dict[str, str]:
        # The caller hears ringing until we answer, so even the database is left to a thread.
        with suppress(Busy):
            self.engine.deployment.pool.start(partial(self._note_start, line), "call start")
        return greeting.variables(self.engine.deployment, line)

    @property
    def _transfers(self) -> Transfers | None:
        return self.engine.deployment.transfers

    def _report_transfer(self, line: Line, outcome: Outcome) -> None:
        try:
            if self._transfers:
                self._transfers.report(self.engine.deployment.call(line), outcome)
        except Exception as error:
            report("storing a transfer's outcome", error)
            raise Rejected(503, "the transfer's outcome could not be stored") from None

    def _note_start(self, line: Line) -> None:
        self._expect(line)
        if line.call_id:  # Some platforms report a start in no other way.
            with suppress(Rejected):
                self._store([Event("call.started", line.platform, line.call_id, line.caller)])

    def _store(self, events: Sequence[Event]) -> None:
        secrets = self.engine.deployment.settings.secrets(self.platform.name)
        raw = scrub(self.payload, secrets)
        try:
            self.engine.receive([replace(event, raw=raw) for event in events])
        except Exception as error:
            report("storing an event", error)
            raise Rejected(503, "the event could not be stored") from None

    def _expect(self, line: Line) -> None:
        # A start can be delivered after its end, and would spend the systems' budgets for nobody.
        if not self.engine.deployment.store.calls.has_ended(line):
            self.engine.expect(line)
