"""Whatever a vendor answers, the caller hears no raw value, and a write happens once."""

import re
from contextlib import suppress
from datetime import date
from unittest.mock import patch

import pytest

from midcall.features.sales.sync import DOUBLINGS
from midcall.toolbox.system import RequestFailed
from tests.business.conftest import *  # noqa: F403
from tests.business.helpers import ANNA, states, work_through
from tests.business.vendors import ExactDivision, HubSpotAccount, ShopifyShop, WooCommerceShop
from tests.calendar.conftest import *  # noqa: F403
from tests.calendar.desk import EVA, TEN, TWO, book, booked, cancel, move
from tests.calendar.test_entered import enter
from tests.fuzz.spoiling import RAW, is_grant, spoiling
from tests.fuzz.words import anything
from tests.sales.helpers import copy_articles

ORDER = ("order_status", {"number": "5001", "postcode": "1012 AB"})
VERIFY = ("verify_caller", {"postcode": "1012 AB"})


def now_and_then(fuzz):
    return lambda request: not is_grant(request) and fuzz.random() < 0.6


def is_a_change(request):
    is_a_read = request.method in ("GET", "REPORT", "PROPFIND") or "search" in request.path
    return not (is_a_read or is_grant(request))


def spoil_and_ask(fuzz, bench, server, questions):
    """Each round is one call, in which one of the vendor's answers is spoilt."""

    def call():
        bench.deployment.clock.advance(60)
        bench.work()
        call = bench.call(ANNA)
        replies = [call.ask(tool, **arguments) for tool, arguments in questions]
        bench.wait()
        return replies

    def holds(_):
        with spoiling(fuzz, server, now_and_then(fuzz)):
            replies = call()
            assert not any(RAW.search(reply.text) for reply in replies), replies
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


def test_anything_that_staff_write_in_an_event(fuzz, business, google, clock):
    bench = business(google, "services = { check-up = 30 }")
    written = ["Check-up: Eva Smit, tel. 06-1234 5678", "Dr. Zoë O'Neil (+31 6 12345678) - new"]

    def holds(texts):
        enter(google, *texts)
        clock.advance(301), clock.jump(-301)
        bench.work()
        reply = bench.call(EVA).ask("list_appointments", name="Eva Smit")
        assert reply.status in ("ok", "refused", "question") and not RAW.search(reply.text), reply
        assert book(bench.call(), TEN, "Jan Bos").status == "refused"

    fuzz.check(holds, lambda: [fuzz.mangled(written), anything(fuzz, "en")], 6)


@pytest.mark.parametrize("name", ["google", "microsoft", "calcom"])
def test_a_calendar_s_answer_to_a_change(fuzz, request, business, name, clock):
    bench = business(host := request.getfixturevalue(name))

    def holds(spoilt_step):
        call, now = bench.call(), clock.time()
        steps = [(book, TEN, [TEN]), (move, TEN, [TWO]), (cancel, TWO, [])]
        for step, when, standing in steps:
            is_wanted = is_a_change if step is spoilt_step else lambda _: False
            with spoiling(fuzz, host.server, is_wanted, kept=("id", "uid")):
                if (reply := step(call, when)).status != "ok":
                    work_through(bench, clock, rounds=2)
                assert booked(bench) == [event[0] for event in host.events()] == standing, reply
        clock.advance(60)
        clock.jump(now - clock.time())

    fuzz.check(holds, lambda: fuzz.choice([book, move, cancel]), 2)


@pytest.mark.parametrize("name", ["microsoft", "calcom"])
def test_a_booking_whose_answer_has_no_id_is_found_again(request, business, name, clock):
    bench = business(host := request.getfixturevalue(name))
    handle = host.server.handle

    def without_id(request):
        response = handle(request)
        if is_a_change(request):
            response.body = re.sub(r'"(u?id)": "[^"]*"', r'"\1": -1', response.body)
        return response

    with patch.object(host.server, "handle", without_id):
        book(call := bench.call())
    work_through(bench, clock, rounds=2)
    assert (cancel(call).status, host.events()) == ("ok", [])


@pytest.mark.parametrize("desk", [ExactDivision, HubSpotAccount])
def test_a_desk_s_answer_to_a_filing(fuzz, request, desk, clock):
    desk = desk(request.getfixturevalue)
    anna, bench = desk.add_customer(1001, ANNA, "1012 AB"), desk.start()

    def holds(_):
        before = len(desk.filed())
        with spoiling(fuzz, desk.server, is_a_change):
            bench.call().verify(anna).ask(
                "create_ticket", subject=f"No {before}", description="Leak"
            )
            work_through(bench, clock, rounds=2)
            assert (len(desk.filed()), states(bench)[-1]) == (before + 1, "done")

    fuzz.check(holds, lambda: None, 2)


@pytest.mark.parametrize("name", ["shopify", "woocommerce", "exact"])
def test_articles(fuzz, request, name):
    """A spoilt page does not keep the next sweep from putting the list right."""
    if name == "exact":
        vendor = ExactDivision(request.getfixturevalue)
        vendor.server.sample()
    else:
        vendor = {"shopify": ShopifyShop, "woocommerce": WooCommerceShop}[name](
            request.getfixturevalue
        )
        vendor.server.scopes = ("read_orders", "read_products")
        vendor.server.add_product("Verse gist", "2.50", {"Klein": 4})
    bench = vendor.start("[sales]")

    def stock():
        return bench.call().ask("check_stock", article="verse gist", quantity=2)

    def holds(_):
        with spoiling(fuzz, vendor.server, now_and_then(fuzz)):
            with suppress(Exception):  # The worker logs it.
                copy_articles(bench)
            assert not RAW.search(stock().text)
        for _ in range(DOUBLINGS + 1):  # In the end it gives up the place that it had reached.
            with suppress(RequestFailed):
                copy_articles(bench)
        assert stock().text == usual

    copy_articles(bench)
    usual = stock().text
    assert usual.startswith("We have")
    fuzz.check(holds, lambda: None, 2)
