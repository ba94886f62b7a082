"""Letting a caller prove something, without letting a stranger guess it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from datetime import date

from midcall.business.facts import Fact
from midcall.toolbox.call import Call, Customer, Provided
from midcall.toolbox.errors import Refused
from midcall.toolbox.tool import Tool

STAFF_PLATFORMS = frozenset({"console", "terminal"})
"""Where staff try tools. What they get wrong there counts against no real caller or customer."""

Known = Mapping[str, Mapping[Fact, Sequence[str | date | None]]]
"""By target, the values that are right for each fact, as they are stored."""


class Proofs(Provided, ABC):
    """Failed attempts are capped per call, per caller ID and per target, across processes."""

    trusts_caller_id: bool

    @abstractmethod
    def prove(
        self, call: Call, claim: str, answer: str, facts: Mapping[str, Iterable[str | None]]
    ) -> list[str]:
        """The targets for which `answer` is right. If there are none, an attempt has been spent.

        `claim` is what the caller says is theirs, such as "order 1042". A target is a record that
        this could mean. `facts` maps each target's name to its right answers, and is empty if
        there is no such record. Give a record the same name however it was found. Fetch the facts
        first, so that an outage costs the caller no attempt, and normalise both sides alike.

        A locked or missing target gives the same result as a wrong answer. The same
        claim and answer in the same call are one attempt, however often they arrive.
        """

    @abstractmethod
    def judge(
        self, call: Call, claim: str, said: Mapping[Fact, str], known: Known, need: int = 1
    ) -> dict[str, set[Fact]]:
        """As `prove`, for words that may have been misheard: by target, the facts that fit.

        Each fact is judged by itself. All of `said` is one attempt, which is spent unless `need`
        facts are right. With several targets, it is spent unless all the facts are right.
        """

    @abstractmethod
    def challenge(self, call: Call) -> str:
        """What to tell a caller who must be verified first. It asks for the configured facts."""

    @abstractmethod
    def retry(self, call: Call, question: str, again: Sequence[Fact] = ()) -> Refused:
        """What to raise after a miss: the question, and how to spell or key in each of `again`.

        A caller who has run out of attempts, or keeps repeating one, is offered a callback.
        """

    @abstractmethod
    def exhausted(self, call: Call) -> bool:
        """Whether this caller can prove nothing more. It tells nothing about any target."""

    @abstractmethod
    def verify(self, call: Call, customer: Customer) -> None:
        """From now on, tools that take a `Customer` run for this one. It takes a call id."""

    @abstractmethod
    def conceal(self, call: Call, text: str) -> str:
        """The text without the facts that were given in this call, written or spoken."""


def verifies(tool: Tool) -> bool:
    """Whether it may change who the customer is. One that takes a `Customer` only acts for them."""
    return Proofs in tool.takes and Customer not in tool.takes
