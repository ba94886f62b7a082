"""Items, their stock and prices, and what Exact makes of a new sales order.

Two functions take their values as OData literals in the query: `StockPosition` and
`SalesItemPrice`. As any OData 2 service does, they ignore a parameter that they do not have. The
latter gives a customer's price agreement, or else the usual price.
"""

from datetime import datetime
from typing import Any, Self
from uuid import UUID

from midcall.connectors.exact.stand_in import odata
from midcall.connectors.exact.stand_in.books import ORDER_STATUS, Books
from midcall.connectors.exact.stand_in.odata import Row, error

WAREHOUSE = "5a0e7c1e-0000-4000-8000-000000000001"
_TYPES = {"Guid": (UUID,), "Double": (int, float), "String": (str,), "DateTime": (datetime,)}
_PRICE_TYPES = ("Guid", "Guid", "Double", "String", "String", "DateTime")
_EDMX = """<?xml version="1.0" encoding="utf-8"?>
<edmx:Edmx Version="1.0" xmlns:edmx="http://schemas.microsoft.com/ado/2007/06/edmx">
<edmx:DataServices><Schema xmlns="http://schemas.microsoft.com/ado/2008/09/edm"><EntityContainer>
<FunctionImport Name="StockPosition"><Parameter Name="itemId" Type="Edm.Guid"/></FunctionImport>
<FunctionImport Name="SalesItemPrice">{}</FunctionImport>
</EntityContainer></Schema></edmx:DataServices></edmx:Edmx>"""


class Logistics(Books):
    """The `Books` of a division that also sells items."""

    def add_item(
        self,
        code: str,
        name: str,
        price: float = 0,
        *,
        stock: float = 0,
        going_out: float = 0,
        coming_in: float = 0,
        unit: str = "Piece",
        **fields: Any,
    ) -> Row:
        row = {"Code": code, "Description": name, "Unit": unit[:8].lower(), "UnitDescription": unit}
        kind = {"IsSalesItem": True, "IsStockItem": True, "IsFractionAllowedItem": False}
        position = {"InStock": stock, "PlanningOut": going_out, "PlanningIn": coming_in}
        prices = {"prices": [(None, 1, price)]}
        return self.insert("Items", row | kind | position | prices | fields)

    def agree_price(self, item: Row, customer: Row, price: float, at_least: float = 1) -> None:
        item["prices"].append((customer["ID"], at_least, price))

    def add_line(self, order: Row, item: Row, quantity: float, **fields: Any) -> Row:
        number = order["OrderNumber"]
        before = sum(line["OrderNumber"] == number for line in self.tables["SalesOrderLines"])
        row = {"OrderID": order["OrderID"], "OrderNumber": number, "LineNumber": before + 1}
        row |= {"Item": item["ID"], "ItemDescription": item["Description"]}
        row |= {"Quantity": float(quantity), "DeliveryStatus": order["Status"]}
        return self.insert("SalesOrderLines", row | fields)

    def sample(self) -> Self:
        super().sample()
        smit, order = self.tables["Accounts"][0], self.tables["SalesOrders"][0]
        flour = self.add_item("1010", "Tarwebloem 25 kg", 21.5, stock=140, unit="Zak")
        self.add_item("1011", "Tarwebloem 5 kg", 5.25, stock=8, coming_in=60, unit="Zak")
        yeast = self.add_item("2040", "Verse gist", 18, stock=30, unit="Doos")
        self.agree_price(flour, smit, 19.75)
        self.add_line(order, flour, 10)
        self.add_line(order, yeast, 2)
        order["WarehouseID"] = WAREHOUSE
        return self

    def metadata(self) -> str:
        parameters = zip(self.quirks.price_parameters, _PRICE_TYPES, strict=True)
        return _EDMX.format(
            "".join(f'<Parameter Name="{n}" Type="Edm.{t}"/>' for n, t in parameters)
        )

    def stock_position(self, query: dict[str, str]) -> list[Row]:
        item = self._item(_argument(query, "itemId", "Guid"))
        names = ("InStock", "PlanningIn", "PlanningOut")
        return [{"ItemId": item["ID"]} | {n: float(item[n]) for n in names}] if item else []

    def sales_item_price(self, query: dict[str, str]) -> list[Row]:
        parameters = zip(self.quirks.price_parameters, _PRICE_TYPES, strict=True)
        item_id, account, quantity, _, currency, _ = (_argument(query, *p) for p in parameters)
        if not (item := self._item(item_id)):
            return []
        price = _price(item, account, quantity or 1)
        row = {"ItemId": item["ID"], "ItemCode": item["Code"], "UnitCode": item["Unit"]}
        row |= {"UnitDescription": item["UnitDescription"]}
        row |= {"PriceExcludingVAT": price, "PriceIncludingVAT": round(price * 1.09, 2)}
        return [row | {"CurrencyCode": (currency or "eur").upper()}]

    def complete_order(self, row: Row, lines: object) -> Row:
        """Store a posted order with its lines, or refuse it whole."""
        accounts = (each for each in self.tables["Accounts"] if each["ID"] == row.get("OrderedBy"))
        if not (customer := next(accounts, None)) or customer["Blocked"]:
            raise error(500, "Blocked or invalid: Ordered by")
        if not isinstance(lines, list) or not lines:
            raise error(500, "Mandatory: SalesOrderLines")
        if self.quirks.order_needs_warehouse and row.get("WarehouseID") != WAREHOUSE:
            raise error(500, "Mandatory: Warehouse")
        if any(line.keys() - {"Item", "Quantity", "NetPrice", "UnitCode"} for line in lines):
            raise error(400, "Error processing request stream.")
        wanted = [(item, n["Quantity"]) for n in lines if (item := self._item(n.get("Item")))]
        if len(wanted) != len(lines):
            raise error(500, "Invalid reference: Item")
        number = max((each["OrderNumber"] for each in self.tables["SalesOrders"]), default=0) + 1
        total = sum(_price(item, customer["ID"], count) * count for item, count in wanted)
        row |= {"AmountFCExclVat": total, "Currency": "EUR", "WarehouseID": WAREHOUSE}
        row |= {"ApprovalStatus": int(self.quirks.approves_automatically)}
        order = self.add_order(customer, number, **row)
        for item, count in wanted:
            self.add_line(order, item, count, DeliveryStatus=ORDER_STATUS["open"])
        return order

    def _item(self, item_id: object) -> Row | None:
        return next((each for each in self.tables["Items"] if each["ID"] == item_id), None)


def _argument(query: dict[str, str], name: str, kind: str) -> Any:
    if name not in query:
        return None
    given = odata.literal(query[name])
    if given is None or given[0] not in _TYPES[kind]:
        raise error(400, "Bad Request - Error in query syntax.")
    return given[1]


def _price(item: Row, account: object, quantity: float) -> float:
    fitting = [
        (whose is not None, at_least, price)
        for whose, at_least, price in item["prices"]
        if whose in (None, account) and max(quantity, 1) >= at_least
    ]
    return float(max(fitting)[2])
