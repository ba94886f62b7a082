"""A strict stand-in for the order and product queries of Shopify's Admin GraphQL API.

A token goes in `X-Shopify-Access-Token`; one from the client credentials grant lasts 86399 s. A
query that is wrong, not permitted or throttled is still a 200, with `errors`. A connection needs
`first`, 250 at most; `fulfillments` and `trackingInfo` are plain lists. Orders older than 60 days
are invisible without `read_all_orders`. A search by name may also find similar names, and a search
on a field that does not exist filters nothing. Only the fields in SCHEMA exist here.
"""

import re
import secrets
import time
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from midcall.connectors.shopify.stand_in_graphql import Field, Query, QueryError, Schema, select
from midcall.connectors.shopify.stand_in_products import Products
from midcall.sandbox.messages import Json, Refusal, Request, Response
from midcall.sandbox.server import Clock, StandIn

VERSION = "2026-10"
TOKEN_LIFE_S = 86399
BUCKET, RESTORE_PER_S, MAX_QUERY_COST = 2000, 100, 1000


def _scalars(names: str) -> dict[str, tuple[str | None, tuple[str, ...]]]:
    return dict.fromkeys(names.split(), (None, ()))


SCHEMA: Schema = {
    "QueryRoot": {
        "orders": ("OrderConnection", ("first", "after", "query", "sortKey", "reverse")),
        "order": ("Order", ("id",)),
        "shop": ("Shop", ()),
        "productVariants": ("ProductVariantConnection", ("first", "after", "query")),
        "productVariant": ("ProductVariant", ("id",)),
    },
    "ProductVariantConnection": {"nodes": ("ProductVariant", ()), "pageInfo": ("PageInfo", ())},
    "ProductVariant": _scalars("id title sku price availableForSale")
    | _scalars("sellableOnlineQuantity inventoryPolicy")
    | {"product": ("Product", ()), "inventoryItem": ("InventoryItem", ())},
    "Product": _scalars("title status publishedAt hasOnlyDefaultVariant"),
    "InventoryItem": _scalars("tracked"),
    "Shop": _scalars("id name ianaTimezone currencyCode taxesIncluded")
    | _scalars("orderNumberFormatPrefix orderNumberFormatSuffix"),
    "OrderConnection": {
        "nodes": ("Order", ()),
        "edges": ("OrderEdge", ()),
        "pageInfo": ("PageInfo", ()),
    },
    "OrderEdge": _scalars("cursor") | {"node": ("Order", ())},
    "PageInfo": _scalars("hasNextPage endCursor"),
    "Order": _scalars("id name number phone email createdAt processedAt cancelledAt closedAt")
    | _scalars("displayFinancialStatus displayFulfillmentStatus")
    | {
        "shippingAddress": ("MailingAddress", ()),
        "billingAddress": ("MailingAddress", ()),
        "fulfillments": ("Fulfillment", ("first",)),
        "fulfillmentOrders": ("FulfillmentOrderConnection", ("first",)),
        "transactions": ("OrderTransaction", ("first",)),
    },
    "OrderTransaction": _scalars("manualPaymentGateway"),
    "FulfillmentOrderConnection": {"nodes": ("FulfillmentOrder", ())},
    "FulfillmentOrder": _scalars("status") | {"deliveryMethod": ("DeliveryMethod", ())},
    "DeliveryMethod": _scalars("methodType"),
    "MailingAddress": _scalars("zip city countryCodeV2 name phone"),
    "Fulfillment": _scalars("id status displayStatus createdAt updatedAt")
    | _scalars("inTransitAt estimatedDeliveryAt deliveredAt")
    | {"trackingInfo": ("FulfillmentTrackingInfo", ("first",))},
    "FulfillmentTrackingInfo": _scalars("company number url"),
}
_TERM = re.compile(r'(?:(\w+):)?(?:"((?:[^"\\]|\\.)*)"|\'([^\']*)\'|(\S+))')


def _utc(moment: datetime | None) -> str | None:
    return f"{moment.astimezone(UTC):%FT%TZ}" if moment else None


def _cost(fields: list[Field]) -> int:
    """An object costs a point; a connection two, and its contents once per row asked for."""
    return sum(
        2 + _page_size(field.arguments) * _cost(field.fields)
        if field.name in ("orders", "fulfillmentOrders", "productVariants")
        else bool(field.fields) + _cost(field.fields)
        for field in fields
    )


def _page_size(arguments: Json) -> int:
    first = arguments.get("first")
    if not isinstance(first, int) or not 0 <= first <= 250:
        raise QueryError("you must provide first, and it cannot exceed 250", "BAD_REQUEST")
    return first


class Shopify(StandIn, Products):
    """`token` is a lasting access token; `client_id` and `client_secret` get a day's.

    Not known for sure, so either can be had: loose name matching, 200 or 429 when throttled, and
    whether fulfillment orders without their scope are denied or left out.
    """

    def __init__(
        self,
        *,
        clock: Clock = time.time,
        token: str = "sandbox-token",
        client_id: str = "sandbox-client",
        client_secret: str = "sandbox-secret",
        scopes: tuple[str, ...] = ("read_orders",),
        loose_names: bool = True,
        throttled_status: int = 200,
    ) -> None:
        StandIn.__init__(self, clock=clock)
        Products.__init__(self)
        self.taxes_included = True
        self.token = token
        self.client_id = client_id
        self.client_secret = client_secret
        self.scopes = scopes
        self.loose_names = loose_names
        self.throttled_status = throttled_status
        self.denies_fulfillment_orders = True
        self.same_organisation = True  # as the app, without which it gets no token
        self.tokens = {token: float("inf")}  # each with its expiry
        self.prefix, self.suffix = "#", ""  # of the names that the shop gives new orders
        self.orders: list[Json] = []
        self._full_at = 0.0  # when the cost bucket will have refilled

    def add_order(
        self,
        name: str,
        *,
        postcode: str | None = None,
        billing_postcode: str | None = None,
        created: datetime | None = None,
        cancelled: datetime | None = None,
        **fields: Any,
    ) -> Json:
        """Add an order named like `#1042`. Without `postcode` it has no shipping address."""
        billing_postcode = billing_postcode or postcode
        order = {
            "id": f"gid://shopify/Order/{5_000_001 + len(self.orders)}",
            "name": name,
            "number": int(re.sub(r"\D", "", name) or 0),
            "createdAt": _utc(created or self._now()),
            "processedAt": _utc(created or self._now()),
            "cancelledAt": _utc(cancelled),
            "displayFinancialStatus": "PAID",
            "displayFulfillmentStatus": "UNFULFILLED",
            "shippingAddress": {"zip": postcode} if postcode else None,
            "billingAddress": {"zip": billing_postcode} if billing_postcode else None,
            "fulfillments": [],
            "fulfillmentOrders": partial(self._fulfillment_orders, "SHIPPING", "OPEN"),
            "transactions": [{"manualPaymentGateway": False}],
        }
        self.orders.append(order | fields)
        return self.orders[-1]

    def add_fulfillment(
        self,
        order: Json,
        *,
        shipped: datetime | None = None,
        expected: datetime | None = None,
        delivered: datetime | None = None,
        company: str | None = None,
        tracking: str | None = None,
        partial: bool = False,
        **fields: Any,
    ) -> Json:
        """Ship a parcel: the last one, unless `partial`."""
        tracked = [{"company": company, "number": tracking}] if company or tracking else []
        under_way = "IN_TRANSIT" if tracked else "FULFILLED"
        parcel = {
            "id": f"gid://shopify/Fulfillment/{secrets.randbits(40)}",
            "status": "SUCCESS",
            "displayStatus": "DELIVERED" if delivered else under_way,
            "createdAt": _utc(shipped or self._now()),
            "updatedAt": _utc(self._now()),
            "estimatedDeliveryAt": _utc(expected),
            "deliveredAt": _utc(delivered),
            "trackingInfo": tracked,
        } | fields
        order["fulfillments"].append(parcel)
        if parcel["status"] == "SUCCESS":
            order["displayFulfillmentStatus"] = "PARTIALLY_FULFILLED" if partial else "FULFILLED"
        return parcel

    def set_pickup(self, order: Json, *, ready: bool) -> None:
        """Have it collected at the shop. Marking it as ready makes no fulfillment."""
        status = "IN_PROGRESS" if ready else "OPEN"
        order["fulfillmentOrders"] = partial(self._fulfillment_orders, "PICK_UP", status)
        order["shippingAddress"] = None

    def throttle(self, times: int | None = 1) -> None:
        self.fail(self._throttled(cost=1, available=0), times, path="graphql")

    def handle(self, request: Request) -> Response:
        if (request.method, request.path) == ("POST", "/admin/oauth/access_token"):
            return self._grant(request)
        route = re.fullmatch(r"/admin/api/\d{4}-(01|04|07|10)/graphql\.json", request.path)
        if not route or request.method != "POST":
            return Response.json({"errors": "Not Found"}, 404)
        if self.tokens.get(request.headers.get("X-Shopify-Access-Token", ""), 0) <= self.clock():
            return Response.json({"errors": "[API] Invalid API key or access token"}, 401)
        bad = Refusal(Response.json({"errors": {"query": "Required parameter missing"}}, 400))
        body = request.fields(otherwise=bad)
        if not isinstance(body.get("query"), str):
            raise bad
        try:
            return self._run(Query(body["query"], body.get("variables") or {}, SCHEMA))
        except QueryError as error:
            return Response.json({"errors": [error.entry]})

    def _grant(self, request: Request) -> Response:
        bad = Refusal(Response.json({"error": "invalid_request"}, 400))
        form = request.form() or request.fields(otherwise=bad)
        if form.get("grant_type") != "client_credentials":
            raise bad
        given = form.get("client_id"), form.get("client_secret")
        if given != (self.client_id, self.client_secret):
            return Response.json({"error": "invalid_client"}, 400)
        if not self.same_organisation:
            return Response.json({"error": "shop_not_permitted"}, 400)
        token = f"sandbox-{secrets.token_hex(16)}"
        self.tokens[token] = self.clock() + TOKEN_LIFE_S
        scope = ",".join(self.scopes)
        return Response.json({"access_token": token, "scope": scope, "expires_in": TOKEN_LIFE_S})

    def _run(self, query: Query) -> Response:
        cost, now = _cost(query.fields), self.clock()
        if cost > MAX_QUERY_COST:
            raise QueryError(f"Query cost is {cost}, above the limit", "MAX_COST_EXCEEDED")
        available = int(BUCKET - max(0, self._full_at - now) * RESTORE_PER_S)
        if cost > available:
            return self._throttled(cost, available)
        self._full_at = max(self._full_at, now) + cost / RESTORE_PER_S
        shop: Json = {
            "taxesIncluded": self.taxes_included,
            "id": "gid://shopify/Shop/1",
            "name": "Sample Shop",
        }
        shop |= {"ianaTimezone": "Europe/Amsterdam", "currencyCode": "EUR"}
        shop |= {"orderNumberFormatPrefix": self.prefix, "orderNumberFormatSuffix": self.suffix}
        root = {"orders": self._connection, "order": self._one, "shop": shop}
        root["productVariants"] = lambda given: self.variants_after(given, _page_size(given))
        data = select(root | {"productVariant": self.variant}, query.fields)
        body = {"data": data, "extensions": _meter(cost, available - cost)}
        return Response.json(body, headers={"X-Shopify-API-Version": VERSION})

    def _throttled(self, cost: int, available: int) -> Response:
        errors = [QueryError("Throttled", "THROTTLED").entry]
        body = {"errors": errors, "extensions": _meter(cost, available)}
        return Response.json(body, self.throttled_status)

    def _connection(self, arguments: Json) -> Json:
        if "read_orders" not in self.scopes:
            raise QueryError("Access denied for orders field.", "ACCESS_DENIED")
        oldest = "" if "read_all_orders" in self.scopes else _utc(self._now() - timedelta(days=60))
        search = str(arguments.get("query") or "")
        orders = [o for o in self.orders if o["createdAt"] >= oldest and self._found(o, search)]
        orders.sort(key=lambda order: order["createdAt"], reverse=bool(arguments.get("reverse")))
        cursors = [order["id"] for order in orders]
        after = arguments.get("after")
        if after and after not in cursors:
            raise QueryError("Invalid cursor for current pagination sort.", "BAD_REQUEST")
        rest = orders[cursors.index(after) + 1 :] if after else orders
        nodes = rest[: _page_size(arguments)]
        return {
            "nodes": nodes,
            "edges": [{"node": node, "cursor": node["id"]} for node in nodes],
            "pageInfo": {
                "hasNextPage": len(rest) > len(nodes),
                "endCursor": nodes[-1]["id"] if nodes else None,
            },
        }

    def _one(self, arguments: Json) -> Json | None:
        return next((order for order in self.orders if order["id"] == arguments["id"]), None)

    def _fulfillment_orders(self, method: str, status: str, arguments: Json) -> Json:
        if "read_merchant_managed_fulfillment_orders" in self.scopes:
            return {"nodes": [{"status": status, "deliveryMethod": {"methodType": method}}]}
        if self.denies_fulfillment_orders:
            raise QueryError("Access denied for fulfillmentOrders field.", "ACCESS_DENIED")
        return {"nodes": []}

    def _found(self, order: Json, search: str) -> bool:
        alternatives = [True]
        for term in _TERM.finditer(search):
            wanted = re.sub(r"\\(.)", r"\1", term[2] or term[3] or term[4] or "").lower()
            if term[0] == "OR":
                alternatives.append(True)
            elif term[0] != "AND" and term[1] in (None, "name"):
                alternatives[-1] &= self._is_named(order["name"].lower(), wanted)
        return any(alternatives)

    def _is_named(self, name: str, wanted: str) -> bool:
        name, wanted = name.lstrip("#"), wanted.lstrip("#")
        return wanted.strip("*") in name if self.loose_names or "*" in wanted else wanted == name

    def _now(self) -> datetime:
        return datetime.fromtimestamp(self.clock(), UTC)


def _meter(cost: int, available: int) -> Json:
    status = {
        "maximumAvailable": BUCKET,
        "currentlyAvailable": available,
        "restoreRate": RESTORE_PER_S,
    }
    return {"cost": {"requestedQueryCost": cost, "throttleStatus": status}}
