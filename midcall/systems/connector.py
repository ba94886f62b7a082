"""What a feature or connector is in a running deployment, besides the protocols that it serves."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeVar

from midcall.clock import Clock
from midcall.extensions import Extension, parts
from midcall.settings import Settings
from midcall.store.store import Store
from midcall.store.writes import Write
from midcall.toolbox.call import Call, Provided
from midcall.toolbox.service import Service
from midcall.toolbox.system import System
from midcall.toolbox.wording import Wording

P = TypeVar("P", bound=Provided)


class Chore(NamedTuple):
    """Work that the worker does at start and then at intervals, within thirty seconds."""

    name: str
    every_s: float
    run: Callable[[], object]


class Finding(NamedTuple):
    """A line of `midcall doctor`."""

    level: Literal["ok", "warning", "problem"]
    subject: str
    text: str
    """For a warning or a problem, this includes the fix."""


class Connector:
    """What a folder's `connect(wiring)` returns.

    Making one asks nothing of the outside: every process does it at start-up.
    """

    name = ""
    """What `midcall doctor` calls it, if not by its folder's name."""
    systems: Sequence[System] = ()
    services: Sequence[Service[Any]] = ()
    chores: Sequence[Chore] = ()
    provides: Sequence[Provided] = ()
    """What tools can ask for besides the connector itself."""
    second_choice_for: Sequence[type[Provided]] = ()
    """Protocols that it serves only where no other connector does."""

    def probe(self) -> str | None:
        """Check the connection, and say what was found. A failure's message says how to fix it."""
        return None

    def declines(self, wanted: type[Provided]) -> bool:
        """Whether it cannot serve one of its protocols in this deployment."""
        return False

    def findings(self) -> Iterable[Finding]:
        """Whatever else `midcall doctor` should say, without asking the outside."""
        return ()

    def warm(self) -> None:
        """A call has started: get tokens and connections ready for its first question."""

    def write_settled(self, write: Write) -> None:
        """A person has just said that a write is done or failed. Outside requests work here."""


@dataclass
class Wiring:
    """What connectors are made from, and those made so far."""

    settings: Settings
    store: Store
    clock: Clock
    wording: Wording
    offer: Callable[[Call], str]
    """The phrase that offers a caller a person: a callback, or a transfer if one can be made."""
    connectors: dict[str, Connector] = field(default_factory=dict)

    def connect(self, extensions: Iterable[Extension]) -> None:
        """Make the connector of each extension that has one, in order."""
        for extension, module in parts(extensions, "connector"):
            connector: Connector = module.connect(self)
            self.connectors[connector.name or extension.name] = connector

    def find(self, wanted: type[P]) -> P | None:
        """The connector that serves a protocol, or that is of a class; None if there is none."""
        return next(iter(self.find_all(wanted)), None)

    def find_all(self, wanted: type[P]) -> list[P]:
        """Every such connector, the preferred one first."""
        connectors = sorted(
            (each for each in self.connectors.values() if not each.declines(wanted)),
            key=lambda each: wanted in each.second_choice_for,
        )
        offered: Iterable[object] = (it for each in connectors for it in (each, *each.provides))
        return [each for each in offered if isinstance(each, wanted)]
