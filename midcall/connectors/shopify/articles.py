"""Shopify's product variants, with their stock and price."""

from collections.abc import Callable, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any

from midcall.business.articles import Article, ArticlePage, Articles, Price, Quote, Stock
from midcall.clock import Clock
from midcall.speech import Money
from midcall.toolbox.call import Customer

Json = dict[str, Any]

SCOPE = "read_products"
# About 400 points, which the slowest plan gives back in four seconds.
VARIANTS = """query($after: String) {
  productVariants(first: 200, after: $after, query: "product_status:ACTIVE") {
    nodes { id title sku product { title status publishedAt hasOnlyDefaultVariant } }
    pageInfo { hasNextPage endCursor }
  }
}"""
# Three points for each variant.
_QUOTED = """{
  price availableForSale sellableOnlineQuantity inventoryPolicy inventoryItem { tracked }
  product { status publishedAt }
}"""


class ShopifyArticles(Articles):
    """`Articles` with one for each variant of a published product."""

    list_prices_in = "shopify"

    def __init__(self, shop: str, query: Callable[..., Json], clock: Clock) -> None:
        self._shop = shop
        self._query = query
        self._clock = clock

    @property
    def source(self) -> str:
        return self._shop

    def page(self, cursor: str | None) -> ArticlePage:
        found = self._query(VARIANTS, after=cursor)["productVariants"]
        articles = [_article(node) for node in found["nodes"] if self._is_listed(node["product"])]
        more = found["pageInfo"]
        return ArticlePage(articles, more["endCursor"] if more["hasNextPage"] else None)

    def quote(self, article: Article, quantity: Decimal, customer: Customer | None) -> Quote | None:
        return self.quotes([article]).get(article.id)

    def quotes(self, articles: Sequence[Article]) -> dict[str, Quote]:
        ids = {f"v{n}": each.id for n, each in enumerate(articles)}
        data = self._query(variants_query(list(ids)), **ids)
        return {
            article_id: _quote(variant, data["shop"])
            for name, article_id in ids.items()
            if (variant := data[name]) and self._is_listed(variant["product"])
        }

    def warnings(self, sample: Article) -> list[str]:
        self.quote(sample, Decimal(1), None)
        return []

    def _is_listed(self, product: Json) -> bool:
        """Callers hear only of what any visitor can see, so not of next week's launch."""
        since = product["publishedAt"]
        is_published = since and datetime.fromisoformat(since).timestamp() <= self._clock.time()
        return product["status"] == "ACTIVE" and bool(is_published)


def variants_query(names: Sequence[str]) -> str:
    """Each name is that of a variable with a variant's id, and of that variant in the reply."""
    variables = ", ".join(f"${name}: ID!" for name in names)
    variants = "\n".join(f"{name}: productVariant(id: ${name}) {_QUOTED}" for name in names)
    return f"query({variables}) {{ shop {{ currencyCode taxesIncluded }} {variants} }}"


def _article(node: Json) -> Article:
    product = node["product"]
    kind = "" if product["hasOnlyDefaultVariant"] else node["title"]
    return Article(node["id"], f"{product['title']} {kind}", node["sku"] or "")


def _quote(variant: Json, shop: Json) -> Quote:
    money = Money(Decimal(variant["price"]), shop["currencyCode"])
    price = Price(money, before_tax=not shop["taxesIncluded"]) if money.amount else None
    return Quote(_stock(variant), price)


def _stock(variant: Json) -> Stock:
    can_be_bought = variant["availableForSale"]
    if not variant["inventoryItem"]["tracked"]:
        return Stock(can_be_bought)
    count = Decimal(max(variant["sellableOnlineQuantity"], 0))
    can_wait = variant["inventoryPolicy"] == "CONTINUE" and can_be_bought
    return Stock(can_be_bought and count > 0, count, "to_order" if can_wait else None)
