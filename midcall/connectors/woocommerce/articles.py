"""WooCommerce's products and their variations, with stock and price."""

import json
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from functools import partial
from html import unescape
from typing import Any, NamedTuple

from midcall.business.articles import Article, ArticlePage, Articles, Price, Quote, Stock
from midcall.clock import Clock
from midcall.speech import Money
from midcall.systems.hints import hinting
from midcall.toolbox.call import Customer
from midcall.toolbox.errors import Busy
from midcall.toolbox.run import running
from midcall.toolbox.system import RequestFailed, Response, System

Json = dict[str, Any]

PAGE = 100
# Pages overlap, so that a product deleted meanwhile does not make us skip another.
STEP = 95
# Each product's variations take a request of their own.
PRODUCTS_AT_ONCE = 8
# The same goes for their stock, which every call reads ahead.
LISTS_AT_ONCE = 3
SETTINGS_S = 3600

_LISTED = "id,name,sku,type,status,catalog_visibility"
_QUOTED = "status,price,tax_status,manage_stock,stock_quantity,stock_status,backorders_allowed"


class Pricing(NamedTuple):
    currency: str
    before_tax: bool


class WooCommerceArticles(Articles):
    """`Articles` with one for each simple product and each variation. An id is its API path."""

    list_prices_in = "woocommerce"

    def __init__(self, system: System, hints: dict[int, str], clock: Clock) -> None:
        self._system = system
        self._hints = hints | {403: "the key's user may not read products, or a firewall objects"}
        self._clock = clock
        self._pricing: Pricing | None = None
        self._pricing_until = float("-inf")

    @property
    def source(self) -> str:
        return self._system.url

    def page(self, cursor: str | None) -> ArticlePage:
        """The cursor has the next offset, and the products whose variations are still to read."""
        waiting: list[list[Any]]
        offset, waiting = json.loads(cursor) if cursor else (0, [])
        articles: list[Article] = []
        if not waiting:
            listed = self._list("/products", _LISTED, offset=offset)
            shown = [each for each in listed if each["catalog_visibility"] != "hidden"]
            articles = [_article(each) for each in shown if each["type"] == "simple"]
            waiting = [[p["id"], p["name"], 0] for p in shown if p["type"] == "variable"]
            offset = offset + STEP if len(listed) == PAGE else None
        for _ in range(PRODUCTS_AT_ONCE):
            if waiting:
                product, name, done = waiting.pop(0)
                path = f"/products/{product}/variations"
                listed = self._list(path, "id,sku,attributes", offset=done)
                articles += [_variation(product, name, each) for each in listed]
                waiting += [[product, name, done + STEP]] if len(listed) == PAGE else []
        is_over = offset is None and not waiting
        return ArticlePage(articles, None if is_over else json.dumps([offset, waiting]))

    def quote(self, article: Article, quantity: Decimal, customer: Customer | None) -> Quote | None:
        run = running()
        record, pricing = run.outside.together(run, [lambda: self._one(article), self._settings])
        return _quote(record, pricing) if record and record["status"] == "publish" else None

    def quotes(self, articles: Sequence[Article]) -> dict[str, Quote]:
        """The simple products are one list, and so are each other product's variations."""
        ids: dict[str, list[str]] = {}
        for each in articles:
            path, _, number = each.id.rpartition("/")
            ids.setdefault(path, []).append(number)
        paths, run = sorted(ids, key=lambda path: path != "/products")[:LISTS_AT_ONCE], running()
        lists = run.outside.together(run, [partial(self._some, path, ids[path]) for path in paths])
        pricing = self._settings()
        return {
            f"{path}/{record['id']}": _quote(record, pricing)
            for path, records in zip(paths, lists, strict=True)
            for record in records
        }

    def warm(self) -> None:
        self._settings()

    def warnings(self, sample: Article) -> list[str]:
        self._pricing_until = float("-inf")
        self.quote(sample, Decimal(1), None)
        fix = "Make the key for a user who may manage WooCommerce, such as a shop manager."
        missed = "Callers hear no prices: the shop's currency and tax settings cannot be read."
        return [] if self._pricing else [f"{missed} {fix}"]

    def _list(self, path: str, fields: str, **which: object) -> list[Json]:
        params = {"status": "publish", "orderby": "id", "order": "asc", "_fields": fields}
        with hinting(self._hints):
            reply = self._system.get(path, params=params | {"per_page": PAGE, **which})
        return records_in(reply)

    def _some(self, path: str, ids: list[str]) -> list[Json]:
        """A list that finds no free connection does not cost us the others."""
        with suppress(Busy):
            return self._list(path, f"id,{_QUOTED}", include=",".join(ids))
        return []

    def _one(self, article: Article) -> Json | None:
        with hinting(self._hints):
            reply = self._system.get(article.id, params={"_fields": _QUOTED}, allow=[404])
        if reply.status_code != 404:
            return dict(reply.json())
        if not str(reply.json().get("code")).endswith("invalid_id"):
            raise RequestFailed(f"woocommerce answered 404: {self._hints[404]}", reply)
        return None

    def _settings(self) -> Pricing | None:
        """None if the key may not read them. A price without its currency is never said."""
        if self._clock.monotonic() >= self._pricing_until:
            general = self._group("general")
            is_taxed = general.get("woocommerce_calc_taxes") == "yes"
            included = (
                self._group("tax").get("woocommerce_prices_include_tax") if is_taxed else "yes"
            )
            currency = general.get("woocommerce_currency")
            self._pricing = Pricing(currency, included == "no") if currency and included else None
            self._pricing_until = self._clock.monotonic() + SETTINGS_S
        return self._pricing

    def _group(self, name: str) -> Json:
        params = {"_fields": "id,value"}
        reply = self._system.get(f"/settings/{name}", params=params, allow=(401, 403, 404))
        return {e["id"]: e.get("value") for e in reply.json()} if reply.status_code == 200 else {}


def records_in(reply: Response) -> list[Json]:
    """Raises `RequestFailed` for what is no list, which must not pass for an empty one."""
    if not isinstance(records := reply.json(), list):
        raise RequestFailed("woocommerce's reply is not a list", reply)
    return records


def _article(product: Json) -> Article:
    return Article(f"/products/{product['id']}", unescape(product["name"]), product["sku"])


def _variation(product: int, name: str, variation: Json) -> Article:
    words = [name, *(each["option"] for each in variation["attributes"])]
    path = f"/products/{product}/variations/{variation['id']}"
    return Article(path, unescape(" ".join(words)), variation["sku"])


def _quote(record: Json, pricing: Pricing | None) -> Quote:
    amount = Decimal(str(record["price"] or 0))
    if not (pricing and amount):
        return Quote(_stock(record), None)
    before_tax = pricing.before_tax and record["tax_status"] == "taxable"
    return Quote(_stock(record), Price(Money(amount, pricing.currency), before_tax))


def _stock(record: Json) -> Stock:
    status = record["stock_status"]
    # A variation that shares its product's stock has "parent" here, and the product's count.
    is_counted = record["manage_stock"] and record["stock_quantity"] is not None
    count = Decimal(str(max(record["stock_quantity"], 0))) if is_counted else None
    can_wait = status == "onbackorder" or (is_counted and record["backorders_allowed"])
    return Stock(status == "instock" and count != 0, count, "to_order" if can_wait else None)
