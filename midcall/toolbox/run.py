"""One execution of a tool: its clock, and what it has done to the outside so far."""

from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from msgspec import Struct, field

if TYPE_CHECKING:
    from midcall.toolbox.lookup import Keeper


@dataclass(slots=True)
class Trace:
    """One outside request, for the log. It has no outcome while it is in flight."""

    system: str
    method: str
    path: str
    start_ms: float
    duration_ms: float | None = None
    status: int | None = None
    error: str | None = None


class Party(NamedTuple):
    """On whose account a request is made: a number across its calls, or else one call."""

    id: str
    withheld: bool


class Outside(Protocol):
    """What the engine lends a running tool."""

    environment: Mapping[str, str]
    """The deployment's variables."""
    systems: Mapping[Any, Any]
    """Its own version of each declared system."""

    def admit(self, name: str, url: str) -> None:
        """Ask before connecting by other means than these. In a test it raises `Unavailable`."""

    def send(self, run: "Run", request: Any) -> Any: ...

    def use(self, run: "Run", service: Any, work: Callable[[Any], Any], changes: bool) -> Any: ...

    def together(self, run: "Run", jobs: Sequence[Callable[[], Any]]) -> list[Any]: ...

    def outdate(self, system: str) -> None: ...


class Run(Struct):
    """The deadline and the traces of one execution. Times are `time.monotonic()`."""

    outside: Outside
    started: float
    deadline: float
    """When the reply leaves, whatever the tool is doing."""
    limit: float
    """When its outside requests are cut off. Later than the deadline, to learn their outcome."""
    live: bool
    """A caller is waiting, so this outranks queued work and reading ahead."""
    traces: list[Trace] = field(default_factory=list)
    changed: bool = False
    """A request changed something, or may have."""
    unclear: bool = False
    """Such a request got neither a yes nor a no."""
    in_flight: bool = False
    """The system may even still be working on it."""
    acceptances: list[tuple[Any, Any]] = field(default_factory=list)
    """Each such request that got a 2xx, with its response."""
    party: Party | None = None
    """None for work that no caller asked for."""
    at_end: list[Callable[[BaseException | None], object]] = field(default_factory=list)
    """Each is told what the work raised, if anything."""
    keeper: "Keeper | None" = None
    """What its call keeps of lookups. Only a read has it."""
    ahead: bool = False
    """It reads a lookup that a caller may come to wait for."""


current_run: ContextVar[Run] = ContextVar("current_run")


def running() -> Run:
    """The run that this code is part of. Raises `RuntimeError` outside one."""
    try:
        return current_run.get()
    except LookupError:
        raise RuntimeError(
            "Outside requests need a running tool, whose deadline they take. "
            "To make several at once, use call.together() instead of your own threads."
        ) from None


def note_change(*, once_per_key: bool = False) -> None:
    """Say that the running write has changed something by other means than a request.

    If it fails after this, its caller does not hear that nothing changed. With `once_per_key`,
    another attempt would not do it twice, so queued work is still tried again.
    """
    if (run := current_run.get(None)) and (run.live or not once_per_key):
        run.changed = True
