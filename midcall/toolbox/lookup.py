"""Data that is read before a caller asks, and then answers their questions for a few minutes."""

from collections.abc import Callable
from inspect import signature
from typing import Any, NewType, Protocol, get_type_hints

import orjson
from pydantic_core import to_json

from midcall.toolbox.call import Call, Customer
from midcall.toolbox.errors import DeclarationError
from midcall.toolbox.run import current_run

# A greeting, a verification and a few questions fit well within this.
MAX_AGE_S = 180
# What expires within this of a reply is read again then, since the next question takes a while.
TURN_S = 15
# In the log, this precedes a lookup's name where a tool's would stand. No tool can be named so.
LOGGED_AS = "lookup:"

CallerId = NewType("CallerId", str)
"""For a connector's lookup: the number that is calling. A call without one skips the lookup."""


class Lookup:
    """A function that reads one system, and whose result a call keeps.

    Called in a read, it gives the kept result, waits for one that is being read, or else runs.
    Anywhere else, as in a write, it always runs. The result is given as JSON has it.
    One that takes more than `Call`, `Customer` or `CallerId` is read ahead only by `expect`.

    `most_a_minute` is how often all calls together may have it read ahead. Without it, `expect`
    counts as a caller's word, of which only a few in an hour may stay unproven.
    """

    def __init__(
        self,
        function: Callable[..., object],
        system: str,
        name: str,
        max_age_s: float = MAX_AGE_S,
        most_a_minute: int | None = None,
    ) -> None:
        self.function = function
        self.system = system
        self.name = name
        self.max_age_s = max_age_s
        self.early_s = early_s(max_age_s)
        self.most_a_minute = most_a_minute
        hints = get_type_hints(function)
        self.takes = [hints.get(each) for each in signature(function).parameters]
        """The type of each parameter."""

    def __call__(self, *arguments: object) -> Any:
        keeper = _keeper()
        return orjson.loads(keeper.get(self, arguments) if keeper else self.read(*arguments))

    def read(self, *arguments: object) -> str:
        """Run it, and give its result as JSON text."""
        return to_json(self.function(*arguments)).decode()

    def kept(self, *arguments: object, wait: bool = True) -> Any:
        """The kept result, or None. It never runs; with `wait` it joins one being read."""
        keeper = _keeper()
        text = keeper and keeper.find(self, arguments, wait)
        return orjson.loads(text) if text else None

    def expect(self, *arguments: object) -> None:
        """Have it read ahead with these arguments, once the running read has replied."""
        if keeper := _keeper():
            keeper.expected.append((self, arguments))

    def outdate(self) -> None:
        """Drop what any call keeps of this system: it has turned out to have changed."""
        if run := current_run.get(None):
            run.outside.outdate(self.system)

    def check_takes(self) -> None:
        """Raise `DeclarationError` unless the server can supply all that it takes."""
        if not all(each in (Call, Customer) for each in self.takes):
            raise DeclarationError(
                f"Lookup {self.name}: it is read before any question, so it can take only "
                "`customer: Customer` and `call: Call`."
            )
        if not 0 < self.max_age_s <= 3600:
            raise DeclarationError(f"Lookup {self.name}: max_age_s is above 0 and at most 3600.")


class Keeper(Protocol):
    """What one read's call keeps. Results are JSON text."""

    customer: Customer | None
    claimed: str | None
    expected: list[tuple[Lookup, tuple[object, ...]]]
    has_proof: bool

    def get(self, lookup: Lookup, arguments: tuple[object, ...]) -> str: ...

    def find(self, lookup: Lookup, arguments: tuple[object, ...], wait: bool) -> str | None: ...


def early_s(max_age_s: float) -> float:
    """How long before it expires something may be read again."""
    return min(TURN_S, max_age_s / 2)


def verified_customer() -> Customer | None:
    """The customer whose lookups the running read may be answered from."""
    keeper = _keeper()
    return keeper.customer if keeper else None


def expect_customer(number: str) -> None:
    """The caller claims this customer number, and has yet to prove it."""
    if keeper := _keeper():
        keeper.claimed = number


def note_proof() -> None:
    """The caller has proven their right to what was expected, so it was no stranger's word."""
    if keeper := _keeper():
        keeper.has_proof = True


def _keeper() -> Keeper | None:
    run = current_run.get(None)
    return run.keeper if run else None
