"""Stock and price from Shopify and WooCommerce, and changes to their orders."""

import pytest

from midcall.connectors.woocommerce import connector as woocommerce_connector
from midcall.connectors.woocommerce.articles import LISTS_AT_ONCE
from midcall.features.sales import quotes
from midcall.operations.doctor import examine_deployment
from midcall.sandbox import Response
from midcall.systems import guard
from midcall.toolbox.errors import Busy
from midcall.toolbox.system import RequestFailed
from tests.business.helpers import items
from tests.sales.helpers import copy_articles, examine, shop_environment
from tests.talking import say
from tools import box


def stock(bench, article, **more):
    return bench.call().ask("check_stock", article=article, **more).text


def test_stock_and_price_are_told_by_variant(shop, open_shop):
    shop.add_product("Shirt", "59.00", {"Blue / S": 4, "Blue / M": 0})
    shop.add_product("Gift wrap", "2.50", None)
    shop.add_product("Sample", "0.00", 1)
    bench = open_shop(shop)
    price = "The price is fifty-nine euros"
    assert stock(bench, "blue shirt S") == f"We have Shirt Blue S in stock. {price}."
    assert stock(bench, "blue shirt M").startswith("We don't have Shirt Blue M in stock")
    assert stock(bench, "blue shirt S", quantity=4).endswith(
        f"enough of Shirt Blue S in stock. {price} each."
    )
    assert "we have only four" in stock(bench, "blue shirt S", quantity="five")
    assert "can't see how many" in stock(bench, "gift wrap", quantity=3)
    assert stock(bench, "sample").endswith("I can't see the price.")
    assert examine(bench) == ("4 articles, copied 0 min ago", [])


def test_a_long_list_is_copied_whole(shop, open_shop):
    shop.add_product("Screw", "1", {f"{n} mm": 1 for n in range(210)})
    for n in range(105):
        shop.add_product(f"Cap {n}", "1", {"Red": 1} if n % 10 == 0 else 1)
    assert examine(open_shop(shop))[0].startswith("315 articles")


def test_a_shop_that_fails_is_never_out_of_stock(shop, open_shop):
    shop.add_product("Towel", "5", 1)
    bench = open_shop(shop)
    shop.fail(503, times=None)
    assert bench.call().ask("check_stock", article="towel").status == "unavailable"


@pytest.mark.parametrize("page", [{}, [{}]])
def test_a_page_that_is_not_understood_drops_no_article_and_is_not_asked_for_at_once(
    woocommerce, open_shop, clock, page
):
    woocommerce.add_product("Towel", "5", 1)
    bench = open_shop(woocommerce)
    woocommerce.requests.clear()
    woocommerce.fail(Response.json(page))
    for seconds in (3600, 30):
        clock.advance(seconds)
        bench.work()
    assert len(woocommerce.requests) == 1
    assert stock(bench, "towel").startswith("We have Towel in stock")


def test_without_the_table_nothing_is_offered_or_asked(shop, deploy):
    bench = deploy(box, **shop_environment(shop))
    bench.work()
    assert not {"check_stock", "request_order_change"} & bench.deployment.tools.keys()
    assert shop.requests == []


def test_shopify_tells_only_of_what_visitors_can_see(shopify, open_shop):
    hidden = [{"status": "DRAFT"}, {"status": "UNLISTED"}, {"publishedAt": None}]
    for fields in [*hidden, {"publishedAt": "2027-04-01T00:00:00Z"}]:
        shopify.add_product("Secret", "5", 1, **fields)
    (towel,) = shopify.add_product("Towel", "5.00", 0)
    bench = open_shop(shopify)
    assert "can't find" in stock(bench, "secret")
    towel["inventoryPolicy"], shopify.taxes_included = "CONTINUE", False
    assert stock(bench, "towel").endswith("still order it. The price is five euros before tax.")
    shopify.variants.clear()
    assert "no longer sell" in stock(bench, "towel")


def test_a_missing_scope_is_named_and_leaves_orders_alone(shopify, deploy, clock):
    shopify.scopes = ("read_orders",)
    shopify.add_order("#1042", postcode="1012 AB")
    shopify.add_product("Towel", "5", 1)
    bench = deploy(box, "[sales]", **shop_environment(shopify))
    for _ in range(20):
        bench.work()
        clock.advance(30)
    assert len(shopify.requests) == 4
    assert bench.call().ask("order_status", number="1042", postcode="1012AB").status == "ok"
    with pytest.raises(RequestFailed, match="read_products"):
        examine(bench)
    shopify.scopes += ("read_products",)
    assert "yet to copy" in examine(bench)[0]
    bench.work()
    assert "in stock" in stock(bench, "towel")


def test_woocommerce_prices_follow_its_tax_settings(woocommerce, open_shop):
    (towel,) = woocommerce.add_product("Towel", "5", 0)
    woocommerce.add_product("Secret", "5", 1, catalog_visibility="hidden")
    towel.update(stock_status="onbackorder", backorders_allowed=True)
    woocommerce.settings["tax"]["woocommerce_prices_include_tax"] = "no"
    bench = open_shop(woocommerce)
    assert "can't find" in stock(bench, "secret")
    assert stock(bench, "towel").endswith("still order it. The price is five euros before tax.")
    woocommerce.settings["general"] = {
        "woocommerce_currency": "GBP",
        "woocommerce_calc_taxes": "no",
    }
    assert stock(copy_articles(bench), "towel").endswith("five pounds.")
    woocommerce.may_manage = False
    assert "shop manager" in examine(bench)[1][0]
    assert stock(bench, "towel").endswith("I can't see the price.")
    woocommerce.api_enabled = False
    assert "can't reach" in stock(bench, "towel")
    woocommerce.api_enabled, woocommerce.products = True, {}
    assert "no longer sell" in stock(bench, "towel")


@pytest.fixture
def ordered(shop, open_shop):
    for number in (1042, 1043):
        shop.add_order(f"#{number}" if hasattr(shop, "token") else number, postcode="1012 AB")
    return open_shop(shop)


def request(call, **values):
    asked = call.ask("request_order_change", **values)
    assert asked.status == "read_back", asked
    assert call.ask("request_order_change", **values, confirmed=True).status == "queued"
    return asked.text


def test_a_proof_given_earlier_counts_for_that_order_alone(ordered):
    call = ordered.call("+31655501234")
    call.ask("order_status", number="1042", postcode="1012 AB")
    assert "new address" in call.ask("request_order_change", change="address").text
    assert "Kerkstraat" in request(call, change="address", details="Kerkstraat 2, Utrecht")
    request(call, change="return", number="ten forty-two", details="The towel")
    other = call.ask("request_order_change", change="return", number="1043", details="All")
    assert other.text == "What is the postcode on the order?"
    ordered.work()
    assert {(item.subject, item.body, item.phone) for item in items(ordered)} == {
        ("New address, order 1042", "10:00 Kerkstraat 2, Utrecht", "+31655501234"),
        ("Return, order 1042", "The towel", "+31655501234"),
    }


def test_a_corrected_address_is_one_item(ordered, clock):
    call = ordered.call()
    request(call, change="address", number="1042", postcode="1012 AB", details="Kerkstraat 2")
    ordered.work()
    clock.advance(60)
    request(call, change="address", details="Kerkstraat 20")
    ordered.work()
    assert [item.body for item in items(ordered)] == ["10:00 Kerkstraat 2\n10:01 Kerkstraat 20"]
    assert "1012" not in str(
        [*map(tuple, ordered.deployment.store.database.rows("SELECT arguments FROM writes"))]
    )


def test_a_stranger_files_nothing_and_learns_nothing(ordered):
    wish = {"change": "address", "details": "Elsewhere 1", "confirmed": True}
    replies = [
        ordered.call().ask("request_order_change", number=number, postcode="9999 ZZ", **wish)
        for number in ("1042", "8888")
    ]
    ordered.work()
    assert (replies[0], replies[0].status, items(ordered)) == (replies[1], "refused", [])


def test_an_order_that_has_left_keeps_its_address(woocommerce, open_shop):
    woocommerce.add_order(1042, postcode="1012 AB", status="completed")
    woocommerce.add_order(1043, postcode="1012 AB", status="cancelled")
    call = open_shop(woocommerce).call()
    wish = {"postcode": "1012 AB", "details": "Kerkstraat 2"}
    moved = call.ask("request_order_change", change="address", number="1042", **wish)
    returned = call.ask("request_order_change", change="return", number="1043", **wish)
    assert "already left" in moved.text
    assert "was cancelled" in returned.text


@pytest.mark.parametrize("toml", ["[sales]", "[sales]\ntake_orders = true"])
def test_the_doctor_says_which_system_is_missing(deploy, toml):
    findings = examine_deployment(deploy(box, toml).deployment)
    (problem,) = (each for each in findings if each.subject == "sales")
    assert (problem.level, "[exact]" in problem.text) == ("problem", True)


@pytest.fixture
def long_list(monkeypatch):
    monkeypatch.setattr(quotes, "SHORT_LIST", 1)


def ring(bench):
    call = bench.call()
    call.event("call.started")
    bench.wait()
    return call


def sources(call, *articles):
    return [call.ask("check_stock", article=each).source for each in articles]


def test_a_short_list_is_read_during_the_greeting_and_kept_a_minute(shop, open_shop, clock):
    shop.add_product("Shirt", "59.00", {"Blue": 4, "White": 0})
    shop.add_product("Towel", "12.50", None)
    call = ring(bench := open_shop(shop))
    clock.advance(59)
    for article in ("blue shirt", "white shirt", "towel"):
        reply = call.ask("check_stock", article=article, quantity=5)
        assert reply == (stock(bench, article, quantity=5), "ok", "prefetched")
    clock.advance(1)
    assert sources(call, "towel") == ["fresh"]


def test_of_a_long_list_only_what_was_asked_last_is_read(shop, open_shop, long_list, monkeypatch):
    monkeypatch.setattr(quotes, "LIKELY", 2)
    for name in ("Towel", "Apron", "Candle", "Basket"):
        shop.add_product(name, "5", 1)
    bench = open_shop(shop)
    assert sources(ring(bench), "towel", "apron", "candle") == ["fresh"] * 3
    bench.wait()
    heard = sources(ring(bench), "basket", "towel", "apron", "candle")
    assert heard == ["fresh", "fresh", "prefetched", "prefetched"]


def test_what_has_left_the_shop_since_its_list_was_copied_is_not_quoted(shop, open_shop):
    (towel,) = shop.add_product("Towel", "5", 1)
    bench = open_shop(shop)
    towel.get("product", towel)["status"] = "DRAFT"
    assert "no longer sell" in ring(bench).ask("check_stock", article="towel").text


def test_a_question_does_not_wait_for_the_likely_articles(shopify, open_shop):
    shopify.add_product("Towel", "5", 1)
    bench = open_shop(shopify)
    ring(bench)  # From now on, the start of a call sends only that one request.
    shopify.fail("hang")
    (call := bench.call()).event("call.started")
    shopify.wait_for(lambda: shopify.in_flight == 1)
    assert call.ask("check_stock", article="towel")[1:] == ("ok", "fresh")
    shopify.release()


def test_a_rush_of_calls_leaves_shopify_s_points_to_callers(shopify, open_shop):
    shopify.add_product("Screw", "1", {f"{n} mm": 1 for n in range(quotes.LIKELY + 1)})
    bench = open_shop(shopify)
    calls = [ring(bench) for _ in range(quotes.LIKELY_A_MINUTE + 3)]
    heard = [call.ask("check_stock", article="screw 50 mm")[1:] for call in calls]
    assert heard == [("ok", "prefetched")] * quotes.LIKELY_A_MINUTE + [("ok", "fresh")] * 3


def test_woocommerce_is_sent_only_a_few_lists_at_once(woocommerce, open_shop):
    names = ["Towel", "Apron", "Candle", "Basket", "Mug"][: LISTS_AT_ONCE + 1]
    for name in names:
        woocommerce.add_product(name, "5", 1 if name == "Towel" else {"Red": 1})
    heard = sources(ring(open_shop(woocommerce)), *names)
    assert heard == ["prefetched", "fresh", *["prefetched"] * (LISTS_AT_ONCE - 1)]


def test_a_list_that_finds_no_connection_leaves_the_others(woocommerce, open_shop, monkeypatch):
    monkeypatch.setattr(woocommerce_connector, "CONCURRENCY", 2)
    monkeypatch.setattr(guard, "PATIENCE_S", 0)
    woocommerce.add_product("Towel", "5", 1)
    woocommerce.add_product("Apron", "5", {"Red": 1})
    ring(bench := open_shop(woocommerce))
    examine(bench)
    take = guard.ConcurrencyCap.take

    def take_or_let_go(*arguments):
        try:
            take(*arguments)
        except Busy:
            woocommerce.heal()
            raise

    monkeypatch.setattr(guard.ConcurrencyCap, "take", take_or_let_go)
    woocommerce.fail("hang")
    assert sorted(sources(ring(bench), "towel", "apron")) == ["fresh", "prefetched"]


def test_stock_is_read_while_the_caller_chooses_and_kept_a_minute(
    shop, open_shop, clock, long_list
):
    shop.add_product("Shirt", "59.00", {"Blue": 4, "White": 0})
    bench = open_shop(shop)
    call = bench.call()
    assert say(call, "check_stock", article="shirt").status == "question"
    reply = say(call, "check_stock", article="the blue one", quantity=5)
    assert reply == (stock(bench, "blue shirt", quantity=5), "ok", "prefetched")
    clock.advance(60)
    assert say(call, "check_stock", article="blue shirt").source == "fresh"
