"""Orders and articles from Shopify's Admin GraphQL API."""

import json
from dataclasses import replace
from datetime import date, datetime
from typing import Any

from midcall.business.orders import KeptOrders, Order, Parcel, Stage, State, digits_of, meant
from midcall.connectors.shopify import articles
from midcall.connectors.shopify.settings import SHOPIFY, ShopifySettings
from midcall.speech import Reference, name_key
from midcall.systems.bearer import Bearer, Grant
from midcall.systems.connector import Connector, Finding, Wiring
from midcall.systems.hints import hinting
from midcall.toolbox.errors import Busy
from midcall.toolbox.system import RequestFailed, Response, System

Json = dict[str, Any]

API = "/admin/api/2026-10/graphql.json"
# A shop rarely changes how it names its orders.
NAMING_S = 3600

SHOP = "query { shop { name orderNumberFormatPrefix orderNumberFormatSuffix } }"
ORDERS = """query($search: String, $first: Int!) {
  orders(first: $first, query: $search) { nodes {
    id name cancelledAt displayFinancialStatus displayFulfillmentStatus
    shippingAddress { zip } billingAddress { zip }
    transactions(first: 10) { manualPaymentGateway }
    fulfillments(first: 20) {
      status displayStatus createdAt inTransitAt estimatedDeliveryAt deliveredAt
      trackingInfo(first: 1) { company }
    }
  } }
}"""
# It takes a scope of its own, so it is asked only about orders that may be collected.
PICKUP = """query($id: ID!) {
  order(id: $id) { fulfillmentOrders(first: 10) { nodes { status deliveryMethod { methodType } } } }
}"""
PICKUP_SCOPE = "read_merchant_managed_fulfillment_orders"

_FULFILMENT: dict[str, State] = {
    "FULFILLED": "shipped",
    "PARTIALLY_FULFILLED": "partly_shipped",
    "ON_HOLD": "on_hold",
}
_WAITING = ("UNFULFILLED", "IN_PROGRESS", "SCHEDULED", "OPEN", "PENDING_FULFILLMENT")
_PAYMENT: dict[str, State] = {
    "PENDING": "unpaid",
    "EXPIRED": "unpaid",
    "VOIDED": "unpaid",
    "REFUNDED": "refunded",
}
_STAGES: dict[str, Stage] = {
    "LABEL_PURCHASED": "packed",
    "LABEL_PRINTED": "packed",
    "READY_FOR_PICKUP": "to_collect",
    "PICKED_UP": "delivered",
    "DELIVERED": "delivered",
    "ATTEMPTED_DELIVERY": "trouble",
    "DELAYED": "trouble",
    "FAILURE": "trouble",
    "NOT_DELIVERED": "trouble",
}
_LOGIN = "check shopify.client_id and MIDCALL_SHOPIFY_CLIENT_SECRET, and that the app is installed"
_OTHER_ORGANISATION = (
    "this login works only for an app made in the shop's own organisation: make it in the shop's "
    "Dev Dashboard, or set MIDCALL_SHOPIFY_TOKEN"
)
_HINTS = {
    401: "check MIDCALL_SHOPIFY_TOKEN, and that the app is still installed",
    402: "the shop is frozen until its bill is paid",
    404: "check shopify.shop",
}


class Denied(RequestFailed):
    """The app lacks a scope."""


class Shopify(Connector, KeptOrders):
    """Serves `Orders` and provides `Articles`. It changes nothing in the shop."""

    def __init__(self, wiring: Wiring, settings: ShopifySettings) -> None:
        self._settings = settings
        self._zone = wiring.settings.timezone
        self._clock = wiring.clock
        self.system = System("shopify", settings.shop)
        self._bearer = Bearer(self._grant, wiring.clock)
        self._naming, self._naming_until = ("", ""), float("-inf")
        self._sees_pickups = True
        self.systems = [self.system]
        self.provides = [articles.ShopifyArticles(settings.shop, self.query, wiring.clock)]

    def read_order(self, number: str) -> Order | None:
        prefix, suffix = self._affixes()
        bare = name_key(number).removeprefix(name_key(prefix)).removesuffix(name_key(suffix))
        in_full = prefix + digits_of(number) + suffix
        names = [prefix + digits_of(bare) + suffix, in_full, f"#{digits_of(number)}", number]
        # Search syntax quotes as JSON does.
        terms = [f"name:{json.dumps(name, ensure_ascii=False)}" for name in dict.fromkeys(names)]
        nodes = self._nodes(" OR ".join(terms), first=10)
        found = list(map(self._order, nodes))
        order = meant(in_full if number.isdigit() else number, found) or meant(number, found)
        return order and self._with_pickup(order, nodes[found.index(order)])

    def probe(self) -> str:
        shop = self.query(SHOP)["shop"]["name"]
        for node in self._nodes(None, first=1):
            if self.order(node["name"].lstrip("#")) is None:
                raise RequestFailed(f"shopify's search does not find its order {node['name']}")
            self._sees_pickups = bool(self._deliveries(node))
            return f"{shop}: orders can be read"
        return f"{shop}: it shows no recent order"

    def findings(self) -> list[Finding]:
        text = f"If customers collect orders at the shop, give the app the scope {PICKUP_SCOPE}."
        return [] if self._sees_pickups else [Finding("warning", "shopify", text)]

    def warm(self) -> None:
        self._affixes()

    def _affixes(self) -> tuple[str, str]:
        """What the shop puts before and after a number, and callers leave out."""
        if self._clock.monotonic() >= self._naming_until:
            shop = self.query(SHOP)["shop"]
            self._naming = shop["orderNumberFormatPrefix"], shop["orderNumberFormatSuffix"]
            self._naming_until = self._clock.monotonic() + NAMING_S
        return self._naming

    def _nodes(self, search: str | None, first: int) -> list[Json]:
        return list(self.query(ORDERS, search=search, first=first)["orders"]["nodes"])

    def _with_pickup(self, order: Order, node: Json) -> Order:
        """One that is ready at the shop may have no fulfillment yet, and seem to be waiting."""
        begun = node["displayFulfillmentStatus"] == "IN_PROGRESS"
        if order.state != "open" or (node["shippingAddress"] and not begun):
            return order
        deliveries = self._deliveries(node)
        if deliveries == {("PICK_UP", "IN_PROGRESS")}:
            return replace(order, state="shipped", parcels=[Parcel(stage="to_collect")])
        return order if deliveries or node["shippingAddress"] else replace(order, state="unknown")

    def _deliveries(self, node: Json) -> set[tuple[str | None, str]]:
        """The method and status of each part of an order. Empty if the app may not see them."""
        try:
            parts = self.query(PICKUP, id=node["id"])["order"]["fulfillmentOrders"]["nodes"]
        except Denied:
            return set()
        return {
            ((part["deliveryMethod"] or {}).get("methodType"), part["status"])
            for part in parts
            if part["status"] != "CANCELLED"
        }

    def _order(self, node: Json) -> Order:
        parcels = [
            self._parcel(each)
            for each in node["fulfillments"]
            if each["status"] == "SUCCESS" and each["displayStatus"] != "LABEL_VOIDED"
        ]
        addresses = [node["shippingAddress"], node["billingAddress"]]
        postcodes = [address["zip"] for address in addresses if address and address["zip"]]
        name = Reference(node["name"].lstrip("#"))
        return Order(name, _state(node, parcels), parcels, postcodes=postcodes)

    def _parcel(self, fulfillment: Json) -> Parcel:
        carrier = next((each["company"] for each in fulfillment["trackingInfo"]), None)
        return Parcel(
            shipped_on=self._day(fulfillment["inTransitAt"] or fulfillment["createdAt"]),
            arrives_on=self._day(fulfillment["estimatedDeliveryAt"]),
            delivered_on=self._day(fulfillment["deliveredAt"]),
            carrier=None if carrier == "Other" else carrier,
            stage=_STAGES.get(fulfillment["displayStatus"], "sent"),
        )

    def _day(self, moment: str | None) -> date | None:
        return datetime.fromisoformat(moment).astimezone(self._zone).date() if moment else None

    def query(self, query: str, **variables: object) -> Json:
        """The `data` of a GraphQL query that only reads.

        Raises `Busy` when throttled, `Denied` for a missing scope, else as `System` does.
        """

        def ask(token: str) -> Response:
            body = {"query": query, "variables": variables}
            headers = {"X-Shopify-Access-Token": token}
            with hinting(_HINTS):
                return self.system.post(API, json=body, headers=headers, changes=False)

        token = self._settings.token
        reply = (ask(token.get_secret_value()) if token else self._bearer.send(ask)).json()
        # A refusal is a 200 too, and may come with part of the data.
        if errors := reply.get("errors"):
            raise _refusal(errors[0], query)
        data: Json = reply["data"]
        return data

    def _grant(self) -> Grant:
        secret = self._settings.client_secret
        form = {
            "grant_type": "client_credentials",
            "client_id": self._settings.client_id,
            "client_secret": secret and secret.get_secret_value(),
        }
        with hinting(_HINTS):
            path = "/admin/oauth/access_token"
            response = self.system.post(path, form=form, changes=False, allow=(400, 401, 403))
        if response.status_code != 200:
            fix = _OTHER_ORGANISATION if "shop_not_permitted" in response.text else _LOGIN
            raise RequestFailed(f"shopify answered {response.status_code}: {fix}")
        return Grant.of(response)


def _state(node: Json, parcels: list[Parcel]) -> State:
    if node["cancelledAt"]:
        return "cancelled"
    status = node["displayFulfillmentStatus"]
    if status in _WAITING:
        return _payment_state(node) or "open"
    to_collect = any(parcel.stage == "to_collect" for parcel in parcels)
    handed_over = status == "FULFILLED" and not node["shippingAddress"] and not to_collect
    if handed_over or status == "FULFILLMENT_NOT_REQUIRED":
        return _payment_state(node) or "completed"
    return _FULFILMENT.get(status, "unknown")


def _payment_state(node: Json) -> State | None:
    """What the payment says of an order, if it holds the order up or has undone it."""
    status = node["displayFinancialStatus"]
    # Cash on delivery and payment on account are pending too, and nothing waits for those.
    pays_later = all(each["manualPaymentGateway"] for each in node["transactions"])
    return None if status == "PENDING" and pays_later else _PAYMENT.get(status)


def _refusal(error: Json, query: str) -> Exception:
    match error.get("extensions", {}).get("code"):
        case "THROTTLED":
            return Busy("shopify is throttling this app")
        case "ACCESS_DENIED" if "productVariant" in query:
            return Denied(f"shopify denied access: give the app the scope {articles.SCOPE}")
        case "ACCESS_DENIED":
            fix = "give the app the scope read_orders, and access to customers' addresses"
            plan = "for an app made in the shop's admin, that depends on the shop's plan"
            return Denied(f"shopify denied access: {fix}; {plan}")
    return RequestFailed(f"shopify refused the query: {error.get('message')}")


def connect(wiring: Wiring) -> Connector:
    settings = SHOPIFY.of(wiring.settings)
    assert settings
    return Shopify(wiring, settings)
