"""Each vendor's stand-in behind the same few verbs, for the contract suites."""

from datetime import datetime, time

from midcall import Customer
from midcall.connectors.exact.stand_in import ExactOnline
from tests.exact import helpers as exact
from tools import box


class Vendor:
    def __init__(self, fixture):
        self.server = fixture(self.name)
        self.start = fixture(f"with_{self.name}")


class ShopifyShop(Vendor):
    name = "shopify"

    def add_order(self, number, postcode, shipped_on=(), cancelled=False):
        when = datetime.fromtimestamp(self.server.clock()).astimezone() if cancelled else None
        order = self.server.add_order(f"#{number}", postcode=postcode, cancelled=when)
        for day in shipped_on:
            self.server.add_fulfillment(order, shipped=datetime.combine(day, time(12)))


class WooCommerceShop(Vendor):
    name = "woocommerce"

    def add_order(self, number, postcode, shipped_on=(), cancelled=False):
        status = "cancelled" if cancelled else "completed" if shipped_on else None
        order = self.server.add_order(number, postcode=postcode or "", status=status)
        for day in shipped_on:
            self.server.add_tracking(order, day)


class HubSpotAccount(Vendor):
    name = "hubspot"

    def add_customer(self, number, phone, postcode):
        values = {"phone": phone, "zip": postcode, "customer_number": str(number)}
        return Customer(self.server.add_contact(firstname="Anna", **values), "Anna", self.name)

    def filed(self):
        return [str(record) for record in (self.server.notes | self.server.tickets).values()]

    def spoil_filing(self, fault):
        self.server.fail(fault, method="POST")


class ExactDivision:
    name = "exact"

    def __init__(self, fixture):
        self.server = fixture("serve")(ExactOnline)
        self._deploy = fixture("deploy")

    def start(self, toml=""):
        bench = self._deploy(box, toml, **exact.environment(self.server))
        exact.authorise(bench.deployment, self.server)
        bench.work()
        return bench

    def add_customer(self, number, phone, postcode):
        self._account = self.server.add_customer(number, "Anna", phone=phone, postcode=postcode)
        return exact.customer(self._account)

    def add_order(self, number, postcode, shipped_on=(), cancelled=False):
        self.add_customer(number, None, postcode)
        self.add_own_order(number, shipped_on, cancelled)

    def add_own_order(self, number, shipped_on=(), cancelled=False):
        """An order of the customer who was added last."""
        status = "cancelled" if cancelled else None
        self.server.add_order(self._account, number, status, shipped_on=shipped_on)

    def filed(self):
        posts = [r for r in self.server.requests if r.method == "POST" and r.status == 201]
        return [str(request.json()) for request in posts]

    def spoil_filing(self, fault):
        self.server.fail(fault, method="POST", path="/api/v1")
