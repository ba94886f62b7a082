"""Testing tools as a caller reaches them: real validation, deadlines, ledger and worker.

def test_it_says_when_we_open():
    with Bench(box) as bench:
        assert "nine" in bench.call().ask("opening_hours").text
"""

import atexit
import os
from collections.abc import Collection, Mapping
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self
from uuid import uuid4

from midcall.clock import Clock
from midcall.engine.engine import Engine
from midcall.engine.relay import Relay
from midcall.factory import create_app
from midcall.settings import load_settings
from midcall.settings.load import variables_of
from midcall.systems.fence import Fence
from midcall.toolbox.box import Toolbox
from midcall.toolbox.call import Customer, Event, EventType, Invocation, Line
from midcall.toolbox.reply import Reply


class FakeClock(Clock):
    """Time that moves only when it is told to."""

    def __init__(self, start: datetime) -> None:
        self._time = start.timestamp()
        self._monotonic = 0.0

    def time(self) -> float:
        return self._time

    def monotonic(self) -> float:
        return self._monotonic

    def advance(self, seconds: float) -> None:
        self._time += seconds
        self._monotonic += seconds

    def jump(self, seconds: float) -> None:
        """Set the wall clock without any time passing."""
        self._time += seconds


class Conversation:
    """One phone call."""

    def __init__(self, engine: Engine, line: Line) -> None:
        self._engine = engine
        self.line = line

    def ask(self, tool: str, /, **arguments: Any) -> Reply:
        (reply,) = self._engine.answer([Invocation(self.line, tool, arguments, uuid4().hex)])
        _fail_if_fenced_off(self._engine)
        return reply

    def verify(self, customer: Customer) -> Self:
        """Skip the verification, for a test that is about something else."""
        deployment = self._engine.deployment
        deployment.store.calls.verify(deployment.call(self.line), customer)
        return self

    def event(self, type: EventType, **details: Any) -> None:
        platform, call_id, caller, *_ = self.line
        self._engine.receive([Event(type, platform, call_id or "", caller, **details)])
        if type == "call.started":
            self._engine.expect(self.line)


class Bench:
    """A deployment with a database of its own. It reads no settings but those it is given.

    For `env()`, the variables in `env` go before those of the current folder. A system
    that may be real is reached only if `allow` has its name; else the test fails, and says so.
    """

    def __init__(
        self,
        box: Toolbox,
        toml: str = "",
        env: Mapping[str, str] | None = None,
        clock: Clock | None = None,
        *,
        allow: Collection[str] = (),
    ) -> None:
        self._folder = TemporaryDirectory(prefix="midcall-", ignore_cleanup_errors=True)
        self.home = Path(self._folder.name)
        (self.home / "midcall.toml").write_text(toml, encoding="utf-8")
        found = variables_of(Path.cwd(), os.environ)
        given = {name: found[name] for name in found if not name.startswith("MIDCALL_")}
        self.app = create_app(box, load_settings(self.home, {**given, **(env or {})}), clock)
        self.engine: Engine = self.app.extensions["midcall"]
        self.deployment = self.engine.deployment
        self.deployment.outside.fence = Fence(Path.cwd(), toml, (env or {}).values(), allow)
        self._relay = Relay(self.deployment)

    def call(self, caller: str | None = None, language: str | None = None) -> Conversation:
        return Conversation(self.engine, Line("test", uuid4().hex, caller, language))

    def work(self) -> None:
        """Be the worker until nothing is due or running: writes, handlers, checks, chores."""
        self.wait()
        self._relay.upkeep()
        self.wait()
        while self._relay.dispatch():
            self.wait()

    def wait(self, timeout_s: float = 10) -> None:
        """Wait for what is running in the background, and for its record."""
        self.deployment.rest(timeout_s)
        self.deployment.store.database.flush()
        _fail_if_fenced_off(self.engine)

    def close(self) -> None:
        atexit.unregister(self.deployment.close)
        self.deployment.close(timeout_s=0.2)
        self._folder.cleanup()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _fail_if_fenced_off(engine: Engine) -> None:
    """The tool has only heard that its system is down, which would leave the test's author lost."""
    fence = engine.deployment.outside.fence
    if fence and fence.refusals:
        first, fence.refusals = fence.refusals[0], []
        raise AssertionError(first)
