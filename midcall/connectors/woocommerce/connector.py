"""Orders and articles from WooCommerce's REST API."""

import re
from base64 import b64encode
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Any

from midcall.business.orders import KeptOrders, Order, Parcel, State, digits_of, meant
from midcall.connectors.woocommerce.articles import WooCommerceArticles, records_in
from midcall.connectors.woocommerce.settings import WOOCOMMERCE, WooCommerceSettings
from midcall.speech import Reference
from midcall.systems.connector import Connector, Wiring
from midcall.systems.hints import hinting
from midcall.toolbox.system import RequestFailed, System

Json = dict[str, Any]

FIELDS = "id,number,status,date_completed_gmt,billing,shipping,shipping_lines,meta_data"
# Where the Shipment Tracking plugin, and those that copy it, keep an order's parcels.
TRACKING = "_wc_shipment_tracking_items"
# A shop rarely changes how it numbers its orders, or whether it uses fulfillments.
SETUP_S = 3600
# A shared host runs only a few PHP workers, and the shop's visitors need them too.
CONCURRENCY = 8

_STATES: dict[str, State] = {
    "pending": "unpaid",
    "failed": "unpaid",
    "processing": "open",
    "on-hold": "on_hold",
    "completed": "completed",
    "cancelled": "cancelled",
    "refunded": "refunded",
    # Added by tracking plugins.
    "shipped": "shipped",
    "partial-shipped": "partly_shipped",
}
# By the `_fulfillment_status` of WooCommerce's own fulfillments.
_FULFILLED: dict[str, State] = {"fulfilled": "shipped", "partially_fulfilled": "partly_shipped"}
_MOVED = "set woocommerce.url to the address that the site redirects to"
_HINTS = {
    301: _MOVED,
    302: _MOVED,
    401: "check the key and secret, that the host passes on the Authorization header, and that "
    "WordPress sees the request as HTTPS, which behind a proxy it may not",
    403: "the key's user may not read orders, or a firewall is in the way",
    404: 'check woocommerce.url, that WooCommerce is active, and that permalinks are not "Plain"',
}


class WooCommerce(Connector, KeptOrders):
    """Serves `Orders` and provides `Articles`. It changes nothing in the shop."""

    def __init__(self, wiring: Wiring, settings: WooCommerceSettings) -> None:
        self._zone = wiring.settings.timezone
        self._clock = wiring.clock
        login = f"{settings.key.get_secret_value()}:{settings.secret.get_secret_value()}"
        self.system = System(
            "woocommerce",
            f"{settings.url}/wp-json/wc/v3",
            headers={"Authorization": f"Basic {b64encode(login.encode()).decode()}"},
            concurrency=CONCURRENCY,
        )
        """The shop's REST API, logged in. Paths are below `/wp-json/wc/v3`."""
        self._sample: str | None = None
        self._sample_until = float("-inf")
        self._no_fulfillments_until = float("-inf")
        self.systems = [self.system]
        self.provides = [WooCommerceArticles(self.system, _HINTS, wiring.clock)]

    def read_order(self, number: str) -> Order | None:
        if not (digits := digits_of(number)):
            return None
        # A search is slow, so it is only for shops whose numbers are not their ids.
        found = None
        if sample := self._own_number():
            found = self._find(number, search=_punctuated(digits, sample), per_page=50)
        return found or self._find(number, include=digits)

    def probe(self) -> str:
        self._sample_until = float("-inf")
        if (sample := self._own_number()) and not self.order(sample):
            raise RequestFailed(
                f"woocommerce cannot find its order {sample}: "
                "the plugin that numbers orders must also extend order search"
            )
        for record in self._list(per_page=1, status="completed", _fields="number"):
            self.order(record["number"])
        return "orders can be read"

    def warm(self) -> None:
        self._own_number()

    def _own_number(self) -> str | None:
        """The newest order's number, if a plugin makes it differ from the id."""
        if self._clock.monotonic() >= self._sample_until:
            newest = self._list(per_page=1, _fields="id,number")
            self._sample = next((o["number"] for o in newest if o["number"] != str(o["id"])), None)
            self._sample_until = self._clock.monotonic() + SETUP_S
        return self._sample

    def _find(self, number: str, **filters: object) -> Order | None:
        listed = self._list(**filters, _fields=FIELDS)
        records = [each for each in listed if each["status"] != "checkout-draft"]
        found = list(map(_outline, records))
        order = meant(number, found)
        return order and self._with_parcels(order, records[found.index(order)])

    def _list(self, **params: object) -> list[Json]:
        with hinting(_HINTS):
            return records_in(self.system.get("/orders", params=params))

    def _with_parcels(self, order: Order, record: Json) -> Order:
        state, parcels, by_post = order.state, _tracked(record), _is_delivered_by_post(record)
        if not parcels and by_post and state in ("open", "completed"):
            parcels = self._fulfillments(record["id"])
        if state == "completed" and (parcels or by_post):
            state = "shipped"
            parcels = parcels or [Parcel(self._day(record["date_completed_gmt"]))]
        elif state == "open" and parcels:
            state = _FULFILLED.get(_meta(record).get("_fulfillment_status", ""), "shipping")
        return replace(order, state=state, parcels=parcels)

    def _fulfillments(self, order_id: int) -> list[Parcel]:
        """Those that have left. Most shops have the feature off, and are asked once an hour."""
        if self._clock.monotonic() < self._no_fulfillments_until:
            return []
        response = self.system.get(f"/orders/{order_id}/fulfillments", allow=(401, 403, 404))
        if response.status_code != 200:
            self._no_fulfillments_until = self._clock.monotonic() + SETUP_S
            return []
        listed = records_in(response)
        sent = [_meta(each) for each in listed if each["is_fulfilled"] and not each["date_deleted"]]
        return [
            Parcel(
                shipped_on=self._day(meta.get("_date_fulfilled")),
                carrier=_carrier(meta.get("_provider_name") or meta.get("_shipment_provider")),
            )
            for meta in sent
        ]

    def _day(self, utc: str | None) -> date | None:
        if not utc:
            return None
        moment = datetime.fromisoformat(utc)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(self._zone).date()


def _outline(record: Json) -> Order:
    """The order without its parcels."""
    postcodes = [record[address]["postcode"] for address in ("shipping", "billing")]
    number, state = (
        Reference(record["number"].lstrip("#")),
        _STATES.get(record["status"], "unknown"),
    )
    return Order(number, state, postcodes=list(filter(None, postcodes)))


def _meta(record: Json) -> Json:
    return {entry["key"]: entry["value"] for entry in record["meta_data"]}


def _tracked(record: Json) -> list[Parcel]:
    items = _meta(record).get(TRACKING) or []
    # PHP writes a list with a gap as an object, as after staff delete the first of two.
    items = items.values() if isinstance(items, dict) else items
    return [_parcel(each) for each in items if isinstance(each, dict)]


def _is_delivered_by_post(record: Json) -> bool:
    """The ids of core's three ways to collect, and of the plugins', all have "pickup" in them."""
    return any("pickup" not in line["method_id"] for line in record["shipping_lines"])


def _parcel(item: Json) -> Parcel:
    # The plugin stores a day as its midnight in UTC.
    stamp = str(item.get("date_shipped"))
    known = stamp.isdecimal() and int(stamp)
    return Parcel(
        shipped_on=datetime.fromtimestamp(int(stamp), UTC).date() if known else None,
        carrier=_carrier(item.get("custom_tracking_provider") or item.get("tracking_provider")),
    )


def _carrier(slug: str | None) -> str | None:
    return slug.replace("-", " ") if slug and slug != "other" else None


def _punctuated(digits: str, sample: str) -> str:
    """20270042 as 2027-0042, if the shop's numbers look like WC-2027-0107."""
    core = re.sub(r"^\D+|\D+$", "", sample)
    if len(digits_of(core)) != len(digits):
        return digits
    coming = iter(digits)
    return re.sub("[0-9]", lambda _: next(coming), core)


def connect(wiring: Wiring) -> Connector:
    settings = WOOCOMMERCE.of(wiring.settings)
    assert settings
    return WooCommerce(wiring, settings)
