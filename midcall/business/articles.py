"""What is for sale: the list of articles, their stock and price, and ordering them."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from decimal import Decimal
from types import MappingProxyType
from typing import Any, Literal, NamedTuple

from midcall.speech import Money, Reference
from midcall.toolbox.call import Customer, Provided


class Article(NamedTuple):
    """One thing that can be bought, so each variant of a product is one."""

    id: str
    name: str
    code: str = ""
    unit: str = ""
    """What it is counted in, as it is said. Empty where that goes without saying."""
    details: Mapping[str, Any] = MappingProxyType({})
    """JSON for the connector's own use."""


class ArticlePage(NamedTuple):
    articles: Sequence[Article]
    next: str | None = None
    """Where to go on, or None at the end. It is stored, and may be used by another process."""


class Stock(NamedTuple):
    available: bool
    free: Decimal | None = None
    """How many can be sold, if the system counts them."""
    more: Literal["to_order", "expected"] | None = None
    """Whether what is lacking can be ordered all the same, or is on its way."""


class Price(NamedTuple):
    each: Money
    before_tax: bool = False
    unit: str = ""


class Quote(NamedTuple):
    """Either part is None where the system does not tell."""

    stock: Stock | None
    price: Price | None


class Articles(Provided, ABC):
    """The worker copies the list, and calls ask only about a few articles of it."""

    has_own_prices = False
    """Whether each customer has their own prices, which nobody else may hear."""
    list_prices_in = ""
    """The name of its system, if a quote is the same for every customer and quantity. Quotes are
    then read ahead: by `quotes` at a call's start, and while a caller chooses between articles."""
    rest_per_page_s: float = 30
    """A list of many pages is read less often than hourly, by this much for each page."""

    @property
    @abstractmethod
    def source(self) -> str:
        """Names the list. A copy that was made under another name is not used."""

    @abstractmethod
    def page(self, cursor: str | None) -> ArticlePage:
        """A few seconds' worth of the articles that callers may hear of."""

    @abstractmethod
    def quote(self, article: Article, quantity: Decimal, customer: Customer | None) -> Quote | None:
        """As it is now. None if the article is no longer for sale."""

    def quotes(self, articles: Sequence[Article]) -> dict[str, Quote]:
        """By id, as many list prices as one round of a few requests gives. The first matter most.

        An article that is left out is asked about when a caller names it.
        """
        return {}

    def warnings(self, sample: Article) -> list[str]:
        """For `midcall doctor`: ask what callers would, and say what they will miss and why."""
        return []

    def warm(self) -> None:
        """A call has started: fetch what every quote needs."""


class OrderLine(NamedTuple):
    article_id: str
    name: str
    quantity: Decimal


class PlacedOrder(NamedTuple):
    number: Reference
    total: Money | None = None
    """Before tax."""
    awaits_approval: bool = False
    is_cancelled: bool = False


class OrderRejected(Exception):
    """The system said no, and made no order. Its words are for staff."""


class SalesOrders(Articles):
    """A system that takes orders for its own articles."""

    @abstractmethod
    def knows(self, customer: Customer) -> bool:
        """Whether this is one of its own customers."""

    @abstractmethod
    def last_lines(self, customer: Customer) -> list[OrderLine]:
        """What they ordered last, leaving out what was cancelled."""

    @abstractmethod
    def place(
        self, key: str, customer: Customer, lines: Sequence[OrderLine], title: str
    ) -> PlacedOrder:
        """Enter an order at the system's own prices, unapproved. Raises `OrderRejected`."""

    @abstractmethod
    def placed(self, key: str, customer: Customer) -> PlacedOrder | None:
        """The order that was entered with this key. Raises if that cannot be told."""

    def is_divisible(self, article: Article) -> bool:
        """Whether part of a unit can be ordered."""
        return False

    def ordering_warnings(self) -> list[str]:
        """As `warnings`, without making an order."""
        return []
