"""What is read ahead from the shops and from HubSpot."""

from datetime import date

import pytest

from midcall.engine.read_ahead import MOST_UNPROVEN
from tests.business.helpers import ANNA, stranger
from tests.business.vendors import ShopifyShop, WooCommerceShop
from tests.talking import say


@pytest.fixture(params=[ShopifyShop, WooCommerceShop])
def shop(request):
    shop = request.param(request.getfixturevalue)
    shop.add_order(1042, "1012 AB", [date(2027, 2, 28)])
    return shop


def where(bench, n, number, postcode):
    call = bench.call(stranger(n))
    assert say(call, "order_status", number=number).status == "question"
    return say(call, "order_status", number=number, postcode=postcode)


def test_an_order_is_read_while_its_postcode_is_asked_whether_or_not_it_exists(shop):
    bench = shop.start()
    live = bench.call().ask("order_status", number="1042", postcode="1012 AB")
    assert "shipped yesterday" in live.text
    assert where(bench, 1, "1042", "1012 AB") == (live.text, "ok", "prefetched")
    wrong, absent = where(bench, 2, "1042", "3511 CD"), where(bench, 3, "99", "3511 CD")
    assert wrong == absent and wrong[1:] == ("refused", "prefetched")


@pytest.mark.parametrize(("postcode", "last"), [("1012 AB", "prefetched"), ("3511 CD", "fresh")])
def test_only_order_numbers_that_stay_unproven_use_up_the_hour(request, postcode, last):
    shop = ShopifyShop(request.getfixturevalue)
    bench = shop.start()
    for n in range(MOST_UNPROVEN + 1):
        shop.add_order(2000 + n, "1012 AB")
        reply = where(bench, n, str(2000 + n), postcode)
    assert reply.source == last


@pytest.mark.parametrize(("caller", "status"), [(ANNA, "ok"), (stranger(1), "refused")])
def test_hubspot_is_searched_during_the_greeting_for_anyone(hubspot, with_hubspot, caller, status):
    hubspot.add_contact(phone=ANNA, zip="1012 AB")
    bench = with_hubspot()
    call = bench.call(caller)
    call.event("call.started")
    bench.wait()
    assert call.ask("verify_caller", postcode="1012 AB")[1:] == (status, "prefetched")
    assert len(hubspot.requests) == 1


def test_a_customer_number_is_searched_while_its_postcode_is_asked(hubspot, with_hubspot):
    hubspot.add_contact(customer_number="1001", zip="1012 AB")
    call = with_hubspot().call()
    say(call, "verify_caller", customer_number="1001")
    assert say(call, "verify_caller", postcode="1012 AB")[1:] == ("ok", "prefetched")
    assert len(hubspot.requests) == 1
