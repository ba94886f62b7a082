"""Where callback requests, tickets and call notes go for a person to act on."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal

from midcall.toolbox.call import Call, Customer, Provided


@dataclass(frozen=True)
class Filing:
    """A callback request, ticket or note, as it is handed to a desk."""

    key: str
    """The write's key, by which it can be found again."""
    kind: Literal["callback", "ticket", "note"]
    subject: str
    body: str
    customer: Customer | None = None
    """Only ever a verified one. It may come from another connector's directory."""
    phone: str | None = None
    name: str = ""


def write_key(call: Call) -> str:
    """The key of the running write, by which its check finds what it made."""
    if call.write_key is None:
        raise RuntimeError("only a write, a handler or a check can change something")
    return call.write_key


class Desk(Provided, ABC):
    """An outside system that takes filings."""

    @abstractmethod
    def file(self, filing: Filing) -> None:
        """Create it there, marked with its key."""

    @abstractmethod
    def has(self, filing: Filing) -> bool:
        """Whether an attempt to file it went through. Raises if that cannot be told."""
