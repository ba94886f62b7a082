"""Entering a sales order, once.

Exact may ignore the ID that we choose, so the order also carries a mark in its description, and
either one finds it again among the customer's newest.
"""

from collections.abc import Sequence
from contextlib import suppress

from midcall.business.articles import Article, OrderLine, OrderRejected, PlacedOrder, SalesOrders
from midcall.business.customers import Customers
from midcall.connectors.exact import odata, scopes
from midcall.connectors.exact.articles import ExactArticles
from midcall.connectors.exact.customers import ExactCustomers
from midcall.connectors.exact.desk import REJECTED, TITLE_CHARS, identity
from midcall.connectors.exact.odata import Row
from midcall.connectors.exact.orders import CANCELLED, OPEN, ORDERS
from midcall.connectors.exact.quota import Forbidden
from midcall.speech import Money, Reference
from midcall.toolbox.call import Customer
from midcall.toolbox.system import RequestFailed

LINES = "salesorder/SalesOrderLines"
AWAITING, AUTOMATIC = 0, 1
# One page.
NEWEST = 60

_FIELDS = """OrderID OrderNumber Description Status ApprovalStatus
    AmountFCExclVat Currency WarehouseID"""
_NEWEST_FIRST = "OrderDate desc,OrderNumber desc"


class ExactSalesOrders(ExactArticles, SalesOrders):
    """Exact's articles, where orders can also be entered for them."""

    def is_divisible(self, article: Article) -> bool:
        return bool(article.details["divisible"])

    def last_lines(self, customer: Customer) -> list[OrderLine]:
        last = next((row for row in self._newest(customer) if row["Status"] != CANCELLED), None)
        return self._lines(last["OrderNumber"]) if last else []

    def place(
        self, key: str, customer: Customer, lines: Sequence[OrderLine], title: str
    ) -> PlacedOrder:
        chosen, mark = identity("order", key)
        record: Row = {
            "OrderID": chosen,
            "OrderedBy": customer.id,
            "OrderDate": f"{self.today()}T00:00:00",
            "Description": f"{title[: TITLE_CHARS - len(mark) - 1]} {mark}",
            "SalesOrderLines": [
                {"Item": line.article_id, "Quantity": float(line.quantity)} for line in lines
            ],
        }
        return _placed(self._create(key, customer, record))

    def placed(self, key: str, customer: Customer) -> PlacedOrder | None:
        row = _with_key(self._newest(customer), key)
        return _placed(row) if row else None

    def ordering_warnings(self) -> list[str]:
        found = []
        if not isinstance(self.wiring.find(Customers), ExactCustomers):
            found.append("Callers are not verified against Exact Online, so they cannot order.")
        with suppress(Forbidden):  # Exact's own check reports that rights cannot be asked.
            if not self.api.permits("POST", ORDERS):
                advice = scopes.advice(scopes.CREATING + ORDERS)
                found.append(f"Exact Online does not let us create orders. {advice}")
        try:
            if row := self._orders(f"Status eq {OPEN}", top=1):
                self._lines(row[0]["OrderNumber"])
        except Forbidden as refusal:
            return [*found, f"Callers cannot order. {refusal}"]
        if row and row[0]["ApprovalStatus"] == AUTOMATIC:
            found.append(
                "Exact Online approves sales orders automatically, so a caller's order is open at "
                "once. To check each one first, turn on the approval of sales orders in Exact."
            )
        return found

    def _create(self, key: str, customer: Customer, record: Row) -> Row:
        response = self.api.create(ORDERS, record, allow=REJECTED, whole=True)
        complaint = None
        if response.status_code not in REJECTED:
            (row,) = odata.page(response).rows
            if row.get("OrderNumber"):
                return row
        elif not (complaint := odata.complaint(response)):
            raise RequestFailed(f"exact answered {response.status_code}", response)
        newest = self._newest(customer)
        if made := _with_key(newest, key):
            return made
        if complaint is None:
            raise RequestFailed("exact took the order, but does not show it")
        # Some editions may want to be told the warehouse.
        warehouse = next((row["WarehouseID"] for row in newest if row["WarehouseID"]), None)
        if warehouse and response.status_code == 500 and "WarehouseID" not in record:
            return self._create(key, customer, record | {"WarehouseID": warehouse})
        raise OrderRejected(complaint)

    def _newest(self, customer: Customer) -> list[Row]:
        return self._orders(f"OrderedBy eq {odata.guid(customer.id)}", NEWEST)

    def _orders(self, where: str, top: int) -> list[Row]:
        return self.api.page(ORDERS, _FIELDS, where, top=top, order=_NEWEST_FIRST).rows

    def _lines(self, number: int) -> list[OrderLine]:
        fields = "LineNumber Item ItemDescription Quantity DeliveryStatus"
        with self.api.expendable(LINES):
            rows = self.api.rows(LINES, fields, f"OrderNumber eq {number}")
        # Below zero it is a trade-in.
        return [
            OrderLine(row["Item"], row["ItemDescription"] or "", quantity)
            for row in sorted(rows, key=lambda row: row["LineNumber"] or 0)
            if (quantity := odata.quantity(row["Quantity"])) > 0
            and row["DeliveryStatus"] != CANCELLED
        ]


def _with_key(rows: list[Row], key: str) -> Row | None:
    chosen, mark = identity("order", key)
    ours = (row for row in rows if row["OrderID"] == str(chosen) or mark in str(row["Description"]))
    return next(ours, None)


def _placed(row: Row) -> PlacedOrder:
    amount, currency = row.get("AmountFCExclVat"), row.get("Currency")
    return PlacedOrder(
        Reference(row["OrderNumber"]),
        Money(odata.amount(amount), currency.strip()) if amount and currency else None,
        awaits_approval=row.get("ApprovalStatus") == AWAITING,
        is_cancelled=row.get("Status") == CANCELLED,
    )
