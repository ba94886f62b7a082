"""Exact's items, with their stock and a customer's price."""

from collections.abc import Callable, Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import partial

from midcall.business.articles import Article, ArticlePage, Articles, Quote, Stock
from midcall.business.customers import Customers
from midcall.connectors.exact import odata
from midcall.connectors.exact.api import NAME, Api, if_permitted, together
from midcall.connectors.exact.customers import ExactCustomers
from midcall.connectors.exact.listings import ACCOUNTS, after_version
from midcall.connectors.exact.odata import Row
from midcall.connectors.exact.prices import CustomerPrices
from midcall.connectors.exact.quota import Forbidden
from midcall.connectors.exact.sync import SWEEP_S_PER_PAGE
from midcall.systems.connector import Wiring
from midcall.toolbox.call import Customer
from midcall.toolbox.lookup import Lookup

ITEMS = "sync/Logistics/Items"
STOCK = "read/logistics/StockPosition"

_FIELDS = """Timestamp ID Code Description Unit UnitDescription StartDate EndDate
    IsSalesItem IsStockItem IsFractionAllowedItem"""


class ExactArticles(Articles):
    """`Articles` for the items that are sold today. Only Exact's own customers get a price."""

    has_own_prices = True
    rest_per_page_s = SWEEP_S_PER_PAGE

    def __init__(self, api: Api, wiring: Wiring) -> None:
        self.api = api
        self.wiring = wiring
        self._prices = CustomerPrices(api)

    @property
    def source(self) -> str:
        return f"Division {self.api.division} in Exact Online"

    def lookups(self, asked_as: type) -> Sequence[Lookup]:
        has_customers = isinstance(self.wiring.find(Customers), ExactCustomers)
        return [self._prices.currency] if asked_as is Articles and has_customers else []

    def page(self, cursor: str | None) -> ArticlePage:
        with self.api.expendable(ITEMS):
            if cursor:
                rows, link = self.api.follow(ITEMS, cursor)
            else:
                rows, link = self.api.page(ITEMS, _FIELDS, after_version(1))
        today = self.today()
        return ArticlePage([_article(row) for row in rows if _is_sold(row, today)], link)

    def quote(self, article: Article, quantity: Decimal, customer: Customer | None) -> Quote:
        stock = partial(if_permitted, partial(self._stock, article))
        if not (customer and self.knows(customer)):
            return Quote(stock(), None)
        price = partial(self._prices.price, article, quantity, customer, self.today())
        return Quote(*together(stock, partial(if_permitted, price)))

    def knows(self, customer: Customer) -> bool:
        return customer.source == NAME

    def today(self) -> date:
        return datetime.fromtimestamp(
            self.wiring.clock.time(), self.wiring.settings.timezone
        ).date()

    def warm(self) -> None:
        if_permitted(self._prices.parameters)

    def warnings(self, sample: Article) -> list[str]:
        found = []
        checks: dict[str, Callable[[], object]] = {
            "Callers do not hear what is in stock.": partial(self._position, sample)
        }
        if account := self.api.first(ACCOUNTS.endpoint, "ID", ACCOUNTS.everyone):
            anyone = Customer(account["ID"], "", NAME)
            price = partial(self._prices.price, sample, Decimal(1), anyone, self.today())
            checks["Customers do not hear their prices."] = price
        for missed, check in checks.items():
            try:
                check()
            except Forbidden as refusal:
                found.append(f"{missed} {refusal}")
        return found

    def _stock(self, article: Article) -> Stock | None:
        # Of what is no stock item, Exact counts nothing, and would show zero.
        if not (row := article.details["stocked"] and self._position(article)):
            return None
        # What is planned to go out has been promised to others.
        free = odata.quantity(row["InStock"]) - odata.quantity(row["PlanningOut"])
        is_coming = odata.quantity(row["PlanningIn"]) + min(free, Decimal()) > 0
        return Stock(free > 0, max(free, Decimal()), "expected" if is_coming else None)

    def _position(self, article: Article) -> Row | None:
        return next(iter(self.api.call(STOCK, {"itemId": odata.guid(article.id)})), None)


def _is_sold(row: Row, today: date) -> bool:
    first, last = odata.day(row["StartDate"]) or date.min, odata.day(row["EndDate"]) or date.max
    return bool(row["IsSalesItem"]) and first <= today <= last


def _article(row: Row) -> Article:
    details = {
        "unit": (row["Unit"] or "").strip(),
        "stocked": bool(row["IsStockItem"]),
        "divisible": bool(row["IsFractionAllowedItem"]),
    }
    code, unit = (row["Code"] or "").strip(), row["UnitDescription"] or ""
    return Article(row["ID"], row["Description"] or "", code, unit, details)
