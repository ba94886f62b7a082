"""A strict stand-in for the orders and products of WooCommerce's REST API, version 3.

Basic authentication is accepted as a real site accepts it over HTTPS. An order is fetched by `id`,
which a plugin can make differ from the `number` that the customer knows. A missing order and a
missing API are both 404, told apart by `code`. A search matches parts of numbers and addresses,
newest first, and gives a bare array with the totals in headers. Times have no offset: `_gmt` ones
are UTC, the others the shop's. Parcels come from the Shipment Tracking plugin, as a `meta_data`
entry whose `date_shipped` is epoch seconds in a string; once its first entry is deleted, that list
is an object. WooCommerce's own fulfillments have a route only where that feature is on.

Product names come with HTML entities and prices as text. A variable product's variations are a
list of their own. The tax settings exist only while taxes are on.
"""

import math
import re
import secrets
import time
from base64 import b64encode
from calendar import timegm
from datetime import UTC, date, datetime
from html import escape
from itertools import count
from typing import Any
from zoneinfo import ZoneInfo

from midcall.sandbox.messages import Json, Refusal, Request, Response
from midcall.sandbox.server import Clock, StandIn

TRACKING_KEY = "_wc_shipment_tracking_items"
_CATALOGUE = re.compile(
    r"/wp-json/wc/v3/(?:products(?:/([0-9]+)(/variations(?:/([0-9]+))?)?)?|settings/(\w+))"
)


def _error(status: int, code: str, message: str) -> Refusal:
    body = {"code": code, "message": message, "data": {"status": status}}
    return Refusal(Response.json(body, status))


def _bounded(query: dict[str, str], name: str, default: int, most: float) -> int:
    text = query.get(name, str(default))
    if not text.isdecimal() or not 1 <= int(text) <= most:
        raise _error(400, "rest_invalid_param", f"Invalid parameter(s): {name}")
    return int(text)


def _trimmed(order: Json, query: dict[str, str]) -> Json:
    """Keep what `_fields` names; `billing.postcode` keeps all of `billing`."""
    names = {name.strip().partition(".")[0] for name in query.get("_fields", "").split(",")} - {""}
    return {name: value for name, value in order.items() if not names or name in names}


class WooCommerce(StandIn):
    """Serves `/wp-json/wc/v3`, unless `api_enabled` is turned off.

    Whether a search also covers a plugin's own numbers is up to the plugin: `numbers_searchable`.
    """

    def __init__(
        self,
        *,
        clock: Clock = time.time,
        key: str = "ck_sandbox",
        secret: str = "cs_sandbox",
        zone: str = "Europe/Amsterdam",
        numbers_searchable: bool = True,
    ) -> None:
        super().__init__(clock=clock)
        self.key = key
        self.secret = secret
        self.zone = ZoneInfo(zone)
        self.numbers_searchable = numbers_searchable
        self.api_enabled = True
        self.fulfillments: dict[int, list[Json]] | None = None  # by order; None: feature is off
        self.orders: dict[int, Json] = {}
        self.products: dict[int, Json] = {}
        self.variations: dict[int, dict[int, Json]] = {}  # by product
        self.settings = {  # by group; a key's user who may not manage the shop gets a 403
            "general": {"woocommerce_currency": "EUR", "woocommerce_calc_taxes": "yes"},
            "tax": {"woocommerce_prices_include_tax": "yes"},
        }
        self.may_manage = True
        self._ids = count(100_000)

    def add_product(
        self, name: str, price: str, stock: int | dict[str, int] | None, **fields: Any
    ) -> list[Json]:
        """Add a product, or its variations if `stock` has a count for each, as "Blue / S"."""
        shown: Json = {"name": escape(name, quote=False), "catalog_visibility": "visible"}
        product = self._for_sale(price, None if isinstance(stock, dict) else stock) | shown
        product |= {"type": "variable" if isinstance(stock, dict) else "simple"} | fields
        self.products[product["id"]] = product
        if not isinstance(stock, dict):
            return [product]
        variations: list[Json] = [
            self._for_sale(price, held)
            | {"attributes": [{"option": option} for option in kind.split(" / ")]}
            for kind, held in stock.items()
        ]
        self.variations[product["id"]] = {each["id"]: each for each in variations}
        return variations

    def add_order(
        self,
        id: int,
        *,
        number: str | None = None,
        status: str | None = None,
        postcode: str = "",
        billing_postcode: str | None = None,
        phone: str = "",
        created: datetime | None = None,
        completed: datetime | None = None,
        **fields: Any,
    ) -> Json:
        """Add an order. `postcode` is the shipping one, and by default the billing one too."""
        now = datetime.fromtimestamp(self.clock(), UTC)
        status = status or ("completed" if completed else "processing")
        order: Json = {
            "id": id,
            "number": number or str(id),
            "status": status,
            "currency": "EUR",
            "total": "49.95",
            "billing": {"postcode": billing_postcode or postcode, "phone": phone, "email": ""},
            "shipping": {"postcode": postcode, "phone": ""},
            "shipping_lines": [{"method_id": "flat_rate"}] if postcode else [],
            "meta_data": [{"id": 1, "key": "is_vat_exempt", "value": "no"}],
        }
        times = {
            "created": created or now,
            "paid": (created or now) if status in ("processing", "completed", "refunded") else None,
            "completed": completed or (now if status == "completed" else None),
        }
        for name, moment in times.items():
            for suffix, zone in (("", self.zone), ("_gmt", UTC)):
                order[f"date_{name}{suffix}"] = moment and f"{moment.astimezone(zone):%FT%T}"
        self.orders[id] = order | fields
        return self.orders[id]

    def add_tracking(
        self,
        order: Json,
        shipped: date | None,
        *,
        provider: str = "PostNL",
        tracking: str = "3SABC1234567",
        custom: bool = False,
    ) -> Json:
        """Add a parcel. A `custom` provider is one that the plugin does not list."""
        parcel = {
            "tracking_id": secrets.token_hex(16),
            "tracking_provider": "" if custom else provider,
            "custom_tracking_provider": provider if custom else "",
            "custom_tracking_link": "",
            "tracking_number": tracking,
            "date_shipped": str(timegm(shipped.timetuple())) if shipped else None,
        }
        meta = order["meta_data"]
        if not any(entry["key"] == TRACKING_KEY for entry in meta):
            meta.append({"id": len(meta) + 1, "key": TRACKING_KEY, "value": []})
        next(entry for entry in meta if entry["key"] == TRACKING_KEY)["value"].append(parcel)
        return parcel

    def delete_tracking(self, order: Json, position: int) -> None:
        """As the plugin does it: without renumbering, so that PHP writes an object."""
        entry = next(entry for entry in order["meta_data"] if entry["key"] == TRACKING_KEY)
        entry["value"] = {str(n): item for n, item in enumerate(entry["value"]) if n != position}

    def add_fulfillment(
        self, order: Json, shipped: datetime | None, provider: str, status: str | None
    ) -> None:
        """Without `shipped` it is a draft. `status` is the order's, if the API shows that."""
        meta = {"_shipment_provider": provider}
        meta |= {"_date_fulfilled": f"{shipped.astimezone(UTC):%F %T}"} if shipped else {}
        entries = [{"key": key, "value": value} for key, value in meta.items()]
        self.fulfillments = self.fulfillments or {}
        fulfillment = {"is_fulfilled": bool(shipped), "date_deleted": None, "meta_data": entries}
        self.fulfillments.setdefault(order["id"], []).append(fulfillment)
        order["meta_data"] += [{"key": "_fulfillment_status", "value": status}] if status else []

    def handle(self, request: Request) -> Response:
        is_served = self.api_enabled and request.method == "GET"
        if is_served and (found := _CATALOGUE.fullmatch(request.path)):
            self._authenticate(request)
            data = self._settings(found[4]) if found[4] else self._products(found, request.query)
            if isinstance(data, dict):
                return Response.json(_trimmed(data, request.query))
            return Response.json([_trimmed(each, request.query) for each in data])
        route = re.fullmatch(r"/wp-json/wc/v3/orders(?:/([0-9]+)(/fulfillments)?)?/?", request.path)
        switched_off = not self.api_enabled or (route and route[2] and self.fulfillments is None)
        if not route or switched_off or request.method != "GET":
            raise _error(404, "rest_no_route", "No route was found for this URL and method.")
        self._authenticate(request)
        if route[1] is None:
            return self._list(request.query)
        if int(route[1]) not in self.orders:
            raise _error(404, "woocommerce_rest_shop_order_invalid_id", "Invalid ID.")
        if route[2]:
            return Response.json((self.fulfillments or {}).get(int(route[1]), []))
        return Response.json(_trimmed(self.orders[int(route[1])], request.query))

    def _authenticate(self, request: Request) -> None:
        credentials = b64encode(f"{self.key}:{self.secret}".encode()).decode()
        if request.headers["Authorization"] != f"Basic {credentials}":
            raise _error(401, "woocommerce_rest_cannot_view", "Sorry, you cannot view this.")

    def _for_sale(self, price: str, held: int | None) -> Json:
        record = {"id": next(self._ids), "status": "publish", "sku": "", "price": price}
        stock = {"manage_stock": held is not None, "stock_quantity": held}
        status = {"stock_status": "outofstock" if held == 0 else "instock"}
        return record | stock | status | {"backorders_allowed": False, "tax_status": "taxable"}

    def _products(self, route: re.Match[str], query: dict[str, str]) -> Json | list[Json]:
        records = self.variations.get(int(route[1]), {}) if route[2] else self.products
        if wanted := route[3] if route[2] else route[1]:
            kind = "product_variation" if route[2] else "product"
            if int(wanted) not in records:
                raise _error(404, f"woocommerce_rest_{kind}_invalid_id", "Invalid ID.")
            return records[int(wanted)]
        found = [each for each in records.values() if query.get("status") in (None, each["status"])]
        if "include" in query:
            found = [each for each in found if str(each["id"]) in query["include"].split(",")]
        found.sort(key=lambda each: each["id"], reverse=query.get("order") != "asc")
        return found[int(query.get("offset", 0)) :][: _bounded(query, "per_page", 10, 100)]

    def _settings(self, group: str) -> list[Json]:
        if not self.may_manage:
            raise _error(403, "woocommerce_rest_cannot_view", "Sorry, you cannot list resources.")
        is_off = group == "tax" and self.settings["general"]["woocommerce_calc_taxes"] != "yes"
        if is_off or group not in self.settings:
            raise _error(404, "rest_setting_setting_group_invalid", "Invalid setting group.")
        return [{"id": name, "value": value} for name, value in self.settings[group].items()]

    def _list(self, query: dict[str, str]) -> Response:
        size, page = _bounded(query, "per_page", 10, 100), _bounded(query, "page", 1, math.inf)
        found = [order for order in self.orders.values() if self._matches(order, query)]
        found.sort(key=lambda order: (order["date_created_gmt"], order["id"]), reverse=True)
        totals = {"X-WP-Total": len(found), "X-WP-TotalPages": math.ceil(len(found) / size)}
        shown = [_trimmed(order, query) for order in found[(page - 1) * size : page * size]]
        return Response.json(shown, headers={name: str(n) for name, n in totals.items()})

    def _matches(self, order: Json, query: dict[str, str]) -> bool:
        statuses = query.get("status", "any").split(",")
        if order["status"] not in statuses and (order["status"] == "trash" or statuses != ["any"]):
            return False
        if "include" in query and str(order["id"]) not in query["include"].split(","):
            return False
        texts = [*order["billing"].values(), *order["shipping"].values()]
        texts += [order["number"]] if self.numbers_searchable else []
        search = query.get("search", "").lower()
        return search == str(order["id"]) or any(search in text.lower() for text in texts)
