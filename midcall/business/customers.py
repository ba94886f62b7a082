"""Who the business's customers are."""

from abc import ABC, abstractmethod

from midcall.business.facts import Fact
from midcall.toolbox.call import Customer, Provided


def customer_target(customer: Customer) -> str:
    """A customer's name in `Proofs`, be they reached by phone, by number or through an order."""
    return f"customer {customer.source} {customer.id}"


class Customers(Provided, ABC):
    """Results carry the facts to verify by, and prove nothing about who is calling."""

    facts: frozenset[Fact] = frozenset({"postcode", "birth_date"})
    """Those that the system has a place for."""

    @abstractmethod
    def by_phone(self, number: str) -> list[Customer]:
        """Everyone who has this E.164 number. A switchboard can be shared."""

    @abstractmethod
    def by_number(self, number: str) -> Customer | None:
        """The customer with this customer number."""

    def expect_number(self, number: str) -> None:
        """The caller is being asked to prove this number, which is time to read it ahead."""
