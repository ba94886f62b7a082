"""One deployment in one process: its settings, database, connectors and tools."""

import math
import time
from collections.abc import Callable, Sequence
from datetime import date, datetime
from functools import partial
from typing import TypeVar

from midcall import limits
from midcall.business.customers import Customers
from midcall.business.proofs import verifies
from midcall.business.transfers import Transfers, finds_colleague
from midcall.clock import Clock
from midcall.engine.error_reports import report
from midcall.engine.leases import Leases
from midcall.engine.outside import DeploymentOutside, SideThreads, within
from midcall.engine.pool import Pool
from midcall.engine.schedule import StoredSchedule
from midcall.engine.selection import own_systems, select
from midcall.settings import Settings
from midcall.settings.tables import in_use
from midcall.speech import caller_id, placeholders
from midcall.store.migrate import add_tables
from midcall.store.store import Store
from midcall.systems.client import Client
from midcall.systems.connector import Chore, Wiring
from midcall.toolbox.box import Toolbox
from midcall.toolbox.call import Call, Customer, Line, Provided
from midcall.toolbox.errors import DeclarationError
from midcall.toolbox.lookup import Lookup
from midcall.toolbox.memory import Memory
from midcall.toolbox.run import Run
from midcall.toolbox.schema import Schema, with_choices, with_languages
from midcall.toolbox.system import System
from midcall.toolbox.tool import Kind, Tool
from midcall.toolbox.wording import Wording

T = TypeVar("T")


class Deployment:
    """What the engine, the worker, the console and the commands share in one process."""

    def __init__(self, box: Toolbox, settings: Settings, clock: Clock) -> None:
        self.settings = settings
        self.clock = clock
        self.wording = Wording(settings, box.wording)
        self.extensions = in_use(settings)
        self.store = Store(settings, clock)
        for extension in self.extensions:
            add_tables(self.store.database.path, extension)
        self.pool = Pool(limits.THREADS)
        self._aside = SideThreads()
        self._client = Client(self.store.budgets, clock, self._aside)
        self.outside = DeploymentOutside(
            self._client, self.pool, settings.environment, self.store.answers
        )
        self.leases = Leases(self.store.answers)
        self.lookups: list[Lookup] = []
        """What is read ahead in each call."""
        self.looked_up = self.outside.looked_up
        self.own_writes: list[str] = []
        """The writes that are not shipped, and so may change anything."""
        self.wiring = Wiring(settings, self.store, clock, self.wording, self.offer)
        self.schedule = self.wiring.connectors["schedule"] = StoredSchedule(self.wiring)
        self.wiring.connect(self.extensions)
        connectors = self.wiring.connectors.values()
        self.systems: dict[str, System] = {s.name: s for c in connectors for s in c.systems}
        self.services = {s.name: s for c in connectors for s in c.services}
        self.chores: list[Chore] = [chore for each in connectors for chore in each.chores]
        self.tools: dict[str, Tool] = {}
        """What the agent is offered."""
        self.jobs: dict[str, Tool] = {}
        """What the worker can run: writes, handlers, and midcall's own work."""
        self.unserved: dict[str, str] = {}
        """Tools that are not offered, each with what it lacks."""
        self.transfer_tools: set[str] = set()
        """Those on offer that put a caller through."""
        self.transfers: Transfers | None = None
        self._last_limit = 0.0
        self.provided: dict[type, object] = {}
        self._can_verify = False
        self.left_out = box.left_out
        self.add(select(box, self.extensions, settings))

    def add(self, box: Toolbox) -> None:
        """Take on a box's tools, jobs and systems."""
        if taken := {*box.systems, *box.services} & {*self.systems, *self.services}:
            raise DeclarationError(f"There are two systems named {min(taken)}.")
        self.services |= box.services
        systems = own_systems(box, self.settings)
        self.outside.systems = {**self.outside.systems, **systems}
        self.systems |= {each.name: each for each in systems.values()}
        self._add_lookups(box.lookups)
        # Without a list of customers, a tool of the user's own may still verify one.
        self._can_verify |= self.wiring.find(Customers) is not None or any(
            verifies(tool) and not self._provide(tool) for tool in box.tools.values()
        )
        for name, tool in box.tools.items():
            if name in self.tools or name in self.jobs:
                raise DeclarationError(f"There are two tools named {name}.")
            if lacking := self._provide(tool):
                self.unserved[name] = lacking
                continue
            tool = tool.with_extra(self.provided)
            self._check_sentences(tool)
            if tool.kind is not Kind.READ:
                self.jobs[name] = tool
            if tool.event and tool.data:
                self.schedule.handlers[tool.event].append(name)
            if tool.kind is not Kind.HANDLER:
                self.tools[name] = tool
                self._note_lookups(tool)
                if finds_colleague(tool):
                    self.transfer_tools.add(name)
                    self.transfers = self.wiring.find(Transfers)

    def now(self) -> datetime:
        return datetime.fromtimestamp(self.clock.time(), self.settings.timezone)

    def call(self, line: Line) -> Call:
        """The `Call` that a tool is given for this line, as of now."""
        caller = caller_id(line.caller, self.settings.country)
        voice = self.wording.voice(line.language)
        platform, call_id = line.platform, line.call_id or None
        memory = Memory(partial(self.store.memories.load, platform, call_id, caller))
        now, can_transfer = self.now(), line.can_transfer
        return Call(platform, call_id, caller, now, voice, memory=memory, can_transfer=can_transfer)

    def offer(self, call: Call) -> str:
        """The phrase that offers a person: a transfer only if one can be made now. Never raises."""
        try:
            if self.transfers:
                is_there = self.transfers.can_offer(call)
            else:
                # The agent's own transfer can work on a phone call that ours cannot put through.
                has_own = self.settings.transfer and bool(call.can_transfer or call.caller)
                is_there = has_own and self.store.hours.current().is_open(call.now)
        except Exception as error:  # This follows a failure, which may be the database's.
            report("looking for a colleague", error)
            is_there = False
        return "offer.transfer" if is_there else "offer.callback"

    def supplies(self, call: Call, customer: Customer | None) -> dict[type, object]:
        """What a tool's function can ask for by annotation."""
        return {**self.provided, Call: call, Customer: customer}

    def choices(self, tool: Tool, language: str | None = None) -> dict[str, Sequence[str]]:
        """By argument, what the `Provided` that a tool asks for say that it can be."""
        code = self.wording.voice(language).language.code
        return {
            argument: names
            for each in self._provided_to(tool)
            for argument in tool.arguments.by_name
            if (names := each.choices(argument, code)) is not None
        }

    def fixed_starts(self, tool: Tool, day: date) -> list[datetime]:
        """The moments of a day to which the `Provided` that a tool asks for confine it, if any."""
        return [start for each in self._provided_to(tool) for start in each.fixed_starts(day)]

    def _provided_to(self, tool: Tool) -> list[Provided]:
        supplied = (self.provided.get(need.type) for need in tool.needs.values())
        return [each for each in supplied if isinstance(each, Provided)]

    def schema(self, tool: Tool, language: str | None = None) -> Schema:
        """A tool's parameters as this deployment shows them to a model."""
        schema = with_choices(tool.schema(), self.choices(tool, language))
        return with_languages(schema, self.settings.languages)

    def new_run(self, started: float, deadline: float, grace_s: float, *, live: bool) -> Run:
        self._last_limit = max(self._last_limit, deadline + grace_s)
        return Run(self.outside, started, deadline, deadline + grace_s, live)

    def run_task(
        self, work: Callable[[], T], limit_s: float = limits.DEADLINE_S, *, live: bool = False
    ) -> T:
        """Do work that makes outside requests but is no tool: a command, a chore, a probe."""
        now = time.monotonic()
        return within(self.new_run(now, now + limit_s, 0, live=live), work)

    def rest(self, timeout_s: float) -> None:
        """Wait for what is running, and give back the threads and permits that it used."""
        self.pool.drain(timeout_s)
        self._aside.pool.drain(0)
        self._client.rest()

    def close(self, timeout_s: float = math.inf) -> None:
        """Let running work finish within its own time limit, and put everything on disk."""
        self.rest(min(timeout_s, max(self._last_limit - time.monotonic(), 0) + 1))
        self._client.close()
        self.store.database.close()

    def _provide(self, tool: Tool) -> str | None:
        """Find what the tool asks for. Returns the name of what the settings do not provide."""
        parts = filter(None, (tool, tool.checker, tool.rechecker, tool.preparer))
        needs = [need for part in parts for need in part.needs.values()]
        # A system comes first, since it often brings its customers.
        for need in sorted(needs, key=lambda each: each.type is Customer):
            if need.type is Customer and not (need.optional or self._can_verify):
                return Customers.__name__
            if issubclass(need.type, Provided):
                self.provided[need.type] = self.wiring.find(need.type)
                if self.provided[need.type] is None and not need.optional:
                    return need.type.__name__
        return None

    def _note_lookups(self, tool: Tool) -> None:
        """Note what a read on offer has read ahead, or that a write can outdate anything."""
        if tool.kind is Kind.READ:
            for asked_as in tool.takes:
                if isinstance(provider := self.provided.get(asked_as), Provided):
                    self._add_lookups(provider.lookups(asked_as))
        elif not str(tool.function.__module__).startswith("midcall.features."):
            self.own_writes.append(tool.name)

    def _add_lookups(self, lookups: Sequence[Lookup]) -> None:
        self.lookups = list(dict.fromkeys([*self.lookups, *lookups]))
        self.looked_up.update(each.system for each in lookups)

    def _check_sentences(self, tool: Tool) -> None:
        voice = self.wording.voice()
        for sentence in (tool.filler, tool.say, tool.read_back):
            try:
                used = placeholders(voice.template(sentence)) if isinstance(sentence, str) else ()
            except (LookupError, ValueError) as error:
                raise DeclarationError(f"Tool {tool.name}: {error}.") from None
            for name in used:
                if (argument := tool.arguments.by_name.get(name)) is None:
                    raise DeclarationError(f"Tool {tool.name}: it has no argument {name!r}.")
                if argument.default is None and not argument.or_caller:
                    raise DeclarationError(
                        f"Tool {tool.name}: it says {name!r}, which can be None."
                    )
