"""Where an order is."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any, Literal

from midcall.business.customers import customer_target
from midcall.speech import Reference, name_key
from midcall.toolbox.call import Customer, Provided
from midcall.toolbox.lookup import Lookup
from midcall.toolbox.system import System

Stage = Literal["packed", "sent", "to_collect", "delivered", "trouble"]
State = Literal[
    "unpaid",
    "open",
    "on_hold",
    "shipping",  # It has parcels, and the system does not say whether those are all.
    "partly_shipped",
    "shipped",
    "completed",  # With nothing to ship: collected, or downloaded.
    "cancelled",
    "refunded",
    "unknown",
]


@dataclass(frozen=True)
class Parcel:
    """Days are in the business's zone, and None where the system does not know."""

    shipped_on: date | None = None
    arrives_on: date | None = None
    delivered_on: date | None = None
    carrier: str | None = None
    stage: Stage = "sent"
    """A parcel with `delivered_on` is delivered, whatever this says."""


@dataclass(frozen=True)
class Order:
    number: Reference
    state: State
    parcels: list[Parcel] = field(default_factory=list)
    planned_on: date | None = None
    owner: Customer | None = None
    """Whose it is, where the system has customers of its own."""
    postcodes: list[str] = field(default_factory=list, repr=False)
    """Any one of these, with the number, proves the right to hear about it."""

    @property
    def target(self) -> str:
        """Its name in `Proofs`. A customer's every order would otherwise give more guesses."""
        return customer_target(self.owner) if self.owner else f"order {self.number}"

    def belongs_to(self, customer: Customer) -> bool:
        return self.target == customer_target(customer)


class Orders(Provided, ABC):
    """The orders in a shop or an ERP."""

    @abstractmethod
    def order(self, number: str) -> Order | None:
        """Anyone's order. The tool must check the caller's right to it."""

    def expect(self, number: str) -> None:
        """The caller is being asked for this order's postcode, which is time to read it ahead."""

    def latest_order(self, customer: Customer) -> Order | None:
        """None also where the system cannot tell which orders are this customer's."""
        return None


class KeptOrders(Orders):
    """An order is read ahead while its postcode is asked, and then kept for the call."""

    system: System

    @abstractmethod
    def read_order(self, number: str) -> Order | None:
        """As `order`, from the system itself. It has no owner."""

    def lookups(self, asked_as: type) -> Sequence[Lookup]:
        return [self._numbered] if asked_as is Orders else super().lookups(asked_as)

    def order(self, number: str) -> Order | None:
        if not (kept := self._numbered(number)):
            return None
        parcels = [Parcel(**_with_days(each)) for each in kept["parcels"]]
        kept |= {"number": Reference(kept["number"]), "parcels": parcels}
        return Order(**_with_days(kept))

    def expect(self, number: str) -> None:
        self._numbered.expect(number)

    @cached_property
    def _numbered(self) -> Lookup:
        return Lookup(self.read_order, self.system.name, "order")


def _with_days(kept: dict[str, Any]) -> dict[str, Any]:
    return kept | {k: date.fromisoformat(v) for k, v in kept.items() if v and k.endswith("_on")}


def digits_of(number: str) -> str:
    return re.sub("[^0-9]", "", number)


def meant(number: str, found: Iterable[Order]) -> Order | None:
    """The one order of a loose search that a caller means. They may drop or mishear a prefix."""
    found = list(found)
    for key in (name_key, digits_of):
        if matches := [order for order in found if key(order.number) == key(number)]:
            return matches[0] if len(matches) == 1 else None
    return None
