"""Where an order is."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from midcall.speech import Reference
from midcall.toolbox.call import Customer, Provided


@dataclass(frozen=True)
class Parcel:
    """Days are in the business's zone, and None where the system does not know."""

    shipped_on: date | None = None
    arrives_on: date | None = None
    delivered_on: date | None = None
    carrier: str | None = None


@dataclass(frozen=True)
class Order:
    number: Reference
    state: Literal["unpaid", "open", "on_hold", "partly_shipped", "shipped", "cancelled", "unknown"]
    parcels: list[Parcel] = field(default_factory=list)
    planned_on: date | None = None
    owner: Customer | None = None
    """Whose it is, where the system has customers of its own."""
    postcodes: list[str] = field(default_factory=list, repr=False)
    """Any one of these, with the number, proves the right to hear about it."""


class Orders(Provided, ABC):
    @abstractmethod
    def order(self, number: str) -> Order | None:
        """Anyone's order. The tool must check the caller's right to it."""

    def latest_order(self, customer: Customer) -> Order | None:
        """None also where the system cannot tell which orders are this customer's."""
        return None
