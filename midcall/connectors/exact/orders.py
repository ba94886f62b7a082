"""Sales orders, and the days on which their goods left."""

import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property, partial
from typing import Literal

from midcall.business.customers import Customers
from midcall.business.orders import Order, Orders, Parcel
from midcall.connectors.exact import odata
from midcall.connectors.exact.api import NAME, together
from midcall.connectors.exact.customers import ExactCustomers
from midcall.connectors.exact.odata import Row
from midcall.connectors.exact.quota import Forbidden
from midcall.speech import Reference
from midcall.systems.connector import Wiring
from midcall.toolbox.call import Customer
from midcall.toolbox.lookup import Lookup, verified_customer
from midcall.toolbox.run import running

ORDERS = "salesorder/SalesOrders"
DELIVERIES = "salesorder/GoodsDeliveryLines"
OPEN, PARTIAL, COMPLETE, CANCELLED = 12, 20, 21, 45

_STATES: dict[int, Literal["open", "partly_shipped", "shipped", "cancelled"]] = {
    OPEN: "open",
    PARTIAL: "partly_shipped",
    COMPLETE: "shipped",
    CANCELLED: "cancelled",
}
_FIELDS = "OrderNumber OrderedBy DeliveryDate Status DeliveryStatus"
_LINE_FIELDS = "DeliveryDate TrackingNumber"
# How many of a customer's orders are read ahead.
RECENT = 20


class ExactOrders(ExactCustomers, Orders):
    """The `Orders` part of `Exact`. An order's postcode is that of the account that ordered."""

    wiring: Wiring

    def lookups(self, asked_as: type) -> Sequence[Lookup]:
        if asked_as is Orders and self.wiring.find(Customers) is self:
            return [self._recent_orders, self._recent_deliveries]
        return super().lookups(asked_as)

    def order(self, number: str) -> Order | None:
        if (wanted := odata.integer(number)) is None:
            return None
        # Waiting for the recent ones, and then their deliveries, would take longer than asking.
        if customer := verified_customer():
            for row in self._recent_orders.kept(customer, wait=False) or ():
                if row["OrderNumber"] == wanted:
                    return _order(row, self._parcels(customer, row, in_time=True), customer)
        row, lines = self._numbered(wanted)
        return _order(row, _parcels(lines), self.by_id(row["OrderedBy"])) if row else None

    def expect(self, number: str) -> None:
        if (wanted := odata.integer(number)) is not None:
            self._numbered.expect(wanted)

    def latest_order(self, customer: Customer) -> Order | None:
        if customer.source != NAME:
            return None
        run, started = running(), time.monotonic()
        for row in self._recent_orders(customer):
            # Deliveries are found only by order number. A caller would rather hear "shipped"
            # without its day than a timeout.
            now = time.monotonic()
            in_time = now + 1.5 * (now - started) < (run.deadline if run.live else run.limit)
            return _order(row, self._parcels(customer, row, in_time=in_time), customer)
        return None

    @cached_property
    def _numbered(self) -> Lookup:
        def read(number: int) -> list[object]:
            return together(
                partial(self.api.first, ORDERS, _FIELDS, f"OrderNumber eq {number}"),
                partial(self._delivery_lines, number),
            )

        return Lookup(read, NAME, "order")

    @cached_property
    def _recent_orders(self) -> Lookup:
        def read(customer: Customer) -> list[Row]:
            where = f"OrderedBy eq {odata.guid(customer.id)}"
            newest = "OrderDate desc,OrderNumber desc"
            return odata.bare(self.api.page(ORDERS, _FIELDS, where, top=RECENT, order=newest).rows)

        return Lookup(read, NAME, "orders")

    @cached_property
    def _recent_deliveries(self) -> Lookup:
        def read(customer: Customer) -> dict[int, list[Row]]:
            shipped = filter(_has_shipped, self._recent_orders(customer))
            return self.deliveries_of([row["OrderNumber"] for row in shipped])

        return Lookup(read, NAME, "deliveries")

    def deliveries_of(self, numbers: Sequence[int]) -> dict[int, list[Row]]:
        """The lines of those orders, from the newest, whose lines all fit one page."""
        if not numbers:
            return {}
        where = odata.any_of(f"SalesOrderNumber eq {number}" for number in numbers)
        fields, order = f"SalesOrderNumber {_LINE_FIELDS}", "SalesOrderNumber desc"
        try:
            with self.api.expendable(DELIVERIES):
                lines, more = self.api.page(DELIVERIES, fields, where, order=order)
        except Forbidden:
            return {}
        cut_at = lines[-1]["SalesOrderNumber"] if more else -1
        return {
            number: odata.bare(line for line in lines if line["SalesOrderNumber"] == number)
            for number in numbers
            if number > cut_at
        }

    def _parcels(self, customer: Customer, row: Row, *, in_time: bool) -> list[Parcel]:
        if not _has_shipped(row):
            return []
        kept = self._recent_deliveries.kept(customer, wait=in_time) or {}
        lines = kept.get(str(number := row["OrderNumber"]))
        if lines is None and in_time:
            lines = self._delivery_lines(number)
        return _parcels(lines or [])

    def _delivery_lines(self, number: int) -> list[Row]:
        with suppress(Forbidden), self.api.expendable(DELIVERIES):
            return self.api.rows(DELIVERIES, _LINE_FIELDS, f"SalesOrderNumber eq {number}")
        return []


def _parcels(lines: list[Row]) -> list[Parcel]:
    """There is a line for every item, so lines that left together are one parcel."""
    parcels = {(odata.day(line["DeliveryDate"]), line["TrackingNumber"]) for line in lines}
    days = sorted((day for day, _ in parcels), key=lambda day: day or date.max)
    return [Parcel(shipped_on=day) for day in days]


def _has_shipped(row: Row) -> bool:
    return _status(row) in (PARTIAL, COMPLETE)


def _status(row: Row) -> int:
    """`Status` also moves when an order is invoiced, so it is only the second choice."""
    return CANCELLED if row["Status"] == CANCELLED else row["DeliveryStatus"] or row["Status"]


def _order(row: Row, parcels: list[Parcel], owner: Customer | None) -> Order:
    status = _status(row)
    return Order(
        Reference(row["OrderNumber"]),
        _STATES.get(status, "unknown"),
        parcels,
        planned_on=odata.day(row["DeliveryDate"]) if status in (OPEN, PARTIAL) else None,
        owner=owner,
        postcodes=[owner.postcode] if owner and owner.postcode else [],
    )
