"""Whatever a vendor answers, the caller hears no raw value."""

import json
import re
from datetime import date

import pytest

from midcall.sandbox import Response
from tests.business.conftest import *  # noqa: F403
from tests.business.helpers import ANNA
from tests.business.vendors import ExactDivision, HubSpotAccount, ShopifyShop, WooCommerceShop
from tests.calendar.conftest import *  # noqa: F403

ORDER = ("order_status", {"number": "5001", "postcode": "1012 AB"})
VERIFY = ("verify_caller", {"postcode": "1012 AB"})


def spoil(fuzz, response):
    if "json" in response.headers["Content-Type"]:
        return json.dumps(fuzz.spoiled(response.body))
    parts = re.split(r"(href>[^<]*</)", response.body.decode())  # An address stays as it is.
    at = fuzz.randrange(0, len(parts), 2)
    return "".join([*parts[:at], fuzz.mangled([parts[at]]), *parts[at + 1 :]])


def spoil_and_ask(fuzz, bench, server, questions):
    """Each round is one call, in which one of the vendor's answers is spoilt."""
    clock, handle, spoilt = bench.deployment.clock, server.handle, []

    def spoiling(request):
        del request.headers["Accept-Encoding"]
        response = handle(request)
        if response.body and not spoilt and "token" not in request.path and fuzz.random() < 0.6:
            spoilt.append(body := spoil(fuzz, response))
            return Response(response.status, body, response.headers)
        return response

    def call():
        clock.advance(60)
        bench.work()
        call = bench.call(ANNA)
        replies = [call.ask(tool, **arguments) for tool, arguments in questions]
        bench.wait()
        return replies

    def holds(_):
        spoilt.clear()
        server.handle = spoiling
        replies = call()
        server.handle = handle
        for reply in replies:
            assert not re.search(r"[\d{}\[\]]|\b(None|True|null|nan)\b", reply.text), spoilt
        return replies[-1].status == "ok"

    assert {reply.status for reply in call()} == {"ok"}
    fuzz.check(holds, lambda: None, 4)


@pytest.mark.parametrize("shop", [ShopifyShop, WooCommerceShop])
def test_a_shop(fuzz, request, shop):
    shop = shop(request.getfixturevalue)
    shop.add_order(5001, "1012 AB", shipped_on=[date(2027, 2, 26)])
    spoil_and_ask(fuzz, shop.start(), shop.server, [ORDER])


def test_hubspot(fuzz, request):
    crm = HubSpotAccount(request.getfixturevalue)
    crm.add_customer(1001, ANNA, "1012 AB")
    spoil_and_ask(fuzz, crm.start(), crm.server, [VERIFY])


def test_exact(fuzz, request):
    erp = ExactDivision(request.getfixturevalue)
    erp.add_customer(1001, ANNA, "1012 AB")
    erp.add_own_order(5001, shipped_on=[date(2027, 2, 26)])
    erp.server.add_invoice(erp.server.tables["Accounts"][0], 7001, 777, on=date(2027, 2, 1))
    spoil_and_ask(
        fuzz, erp.start(), erp.server, [VERIFY, ("last_invoice", {}), ("balance", {}), ORDER]
    )


@pytest.mark.parametrize("name", ["caldav", "google", "microsoft", "calcom"])
def test_a_calendar(fuzz, request, business, name):
    bench = business(host := request.getfixturevalue(name))
    host.add("2027-03-04T10:00")
    spoil_and_ask(fuzz, bench, host.server, [("free_slots", {"when": "4 March"})])
