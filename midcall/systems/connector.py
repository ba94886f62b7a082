"""What a connector is, besides the protocols that it serves."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from midcall.clock import Clock
from midcall.settings import Settings
from midcall.store.store import Store
from midcall.toolbox.call import Provided
from midcall.toolbox.system import System

P = TypeVar("P", bound=Provided)


class Chore(NamedTuple):
    """Work that the worker does at start and then at intervals, within thirty seconds."""

    name: str
    every_s: float
    run: Callable[[], object]


class Connector:
    """Making one asks nothing of the outside: every process does it at start-up."""

    systems: Sequence[System] = ()
    chores: Sequence[Chore] = ()
    second_choice_for: Sequence[type[Provided]] = ()
    """Protocols that it serves only where no other connector does."""

    def probe(self) -> str | None:
        """One cheap read, and what it found. A failure's message says how to fix it."""
        return None

    def warm(self) -> None:
        """A call has started: get tokens and connections ready for its first question."""


@dataclass
class Wiring:
    """What connectors are made from, and those made so far."""

    settings: Settings
    store: Store
    clock: Clock
    connectors: dict[str, Connector] = field(default_factory=dict)

    def find(self, wanted: type[P]) -> P | None:
        """The first connector that serves a protocol."""
        connectors: Iterable[object] = sorted(
            self.connectors.values(), key=lambda each: wanted in each.second_choice_for
        )
        return next((each for each in connectors if isinstance(each, wanted)), None)
