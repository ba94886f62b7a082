"""A customer's own price, as Exact itself works it out from agreements and price lists."""

import re
from datetime import date
from decimal import Decimal
from functools import lru_cache, partial
from xml.etree.ElementTree import ParseError, fromstring

from midcall.business.articles import Article, Price
from midcall.connectors.exact import odata
from midcall.connectors.exact.api import FORBIDDEN_S, NAME, Api, together
from midcall.speech import Money
from midcall.toolbox.call import Customer
from midcall.toolbox.lookup import Lookup
from midcall.toolbox.system import RequestFailed

PRICE = "read/logistics/SalesItemPrice"
METADATA = "read/logistics/$metadata"

# What a parameter stands for, by a part of its name. The first that fits counts: itemQuantity.
_MEANINGS = {
    "quantity": "quantity|qty",
    "unit": "unit",
    "currency": "currency",
    "day": "date",
    "customer": "(customer|account)(id)?$",
    "item": "item(id)?$",
}
_SITE_CURRENCIES = {"uk": "GBP", "com": "USD"}


class CustomerPrices:
    """Asks Exact for a price, with parameter names from the service's own description.

    A misnamed parameter would be ignored, and the list price pass for the customer's own. The names
    are read once in each process.
    """

    def __init__(self, api: Api) -> None:
        self._api = api
        self._parameters: dict[str, str] = {}
        self._currency_of = lru_cache(1024)(self._read_currency)
        self.currency = Lookup(self._currency, NAME, "currency")
        """A price is asked in it, and both requests in a row can outlast the deadline."""

    def price(
        self, article: Article, quantity: Decimal, buyer: Customer, day: date
    ) -> Price | None:
        """Raises `Forbidden` if Exact does not let us ask."""
        parameters, currency = together(self.parameters, partial(self.currency, buyer))
        values = {
            "item": odata.guid(article.id),
            "customer": odata.guid(buyer.id),
            "quantity": f"{quantity:f}",
            "unit": odata.text(article.details["unit"]),
            "day": f"datetime'{day}T00:00:00'",
            "currency": odata.text(currency),
        }
        rows = self._api.call(PRICE, {name: values[each] for name, each in parameters.items()})
        # Exact has zero for an article that nobody has priced.
        if len(rows) != 1 or not (rows[0]["PriceExcludingVAT"] and rows[0]["CurrencyCode"]):
            return None
        (row,) = rows
        amount = round(Decimal(str(row["PriceExcludingVAT"])), 5).normalize()
        money = Money(amount, row["CurrencyCode"].strip())
        return Price(money, before_tax=True, unit=row["UnitDescription"] or article.unit)

    def parameters(self) -> dict[str, str]:
        """What each of the function's parameters stands for, by its name."""
        if not self._parameters:
            meanings = {name: _meaning(name) for name in self._names()}
            if not (all(meanings.values()) and {"item", "customer"} <= {*meanings.values()}):
                cause = f"midcall does not know the parameters of {PRICE}: {', '.join(meanings)}."
                raise self._api.quota.pause(METADATA, FORBIDDEN_S, cause)
            self._parameters = meanings
        return self._parameters

    def _names(self) -> list[str]:
        response = self._api.describe(METADATA)
        try:
            root = fromstring(response.content)
        except ParseError:
            root = None
        if root is None or not root.tag.endswith("Edmx"):
            raise RequestFailed("exact sent a page instead of data, as it does in maintenance")
        found = root.iterfind(".//{*}FunctionImport[@Name='SalesItemPrice']/{*}Parameter")
        return [each.get("Name", "") for each in found]

    def _currency(self, customer: Customer) -> str:
        return self._currency_of(customer.id)

    def _read_currency(self, account: str) -> str:
        row = self._api.first("crm/Accounts", "SalesCurrency", f"ID eq {odata.guid(account)}")
        usual = _SITE_CURRENCIES.get(self._api.system.url.rpartition(".")[2], "EUR")
        return ((row and row["SalesCurrency"]) or "").strip() or usual


def _meaning(name: str) -> str:
    return next((each for each, part in _MEANINGS.items() if re.search(part, name.lower())), "")
