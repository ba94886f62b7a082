"""Stock, a customer's own price and orders in Exact Online."""

from datetime import UTC, datetime
from functools import partial

import pytest

from midcall import Customer
from midcall.speech import LANGUAGES
from tests.business.helpers import states, work_through
from tests.exact.helpers import customer, sent
from tests.sales.helpers import copy_articles, examine
from tests.talking import say

YEAST = [{"article": "verse gist", "quantity": 3}]


@pytest.fixture
def bench(connect):
    return copy_articles(connect())


@pytest.fixture
def smit(exact):
    return exact.tables["Accounts"][0]


@pytest.fixture
def call(bench, smit):
    return bench.call("+31655501234").verify(customer(smit))


def order(call, items=(), **more):
    """The read-back, and the reply to the caller's yes."""
    ask = partial(call.ask, "place_order", items=list(items), **more)
    asked = ask()
    assert asked.status == "read_back", asked
    return asked.text, ask(confirmed=True)


def new_lines(exact):
    lines = exact.tables["SalesOrderLines"]
    return [(n["OrderNumber"], n["ItemDescription"], n["Quantity"]) for n in lines[2:]]


def test_only_a_verified_customer_hears_a_price_and_it_is_theirs(exact, bench, call, smit):
    exact.agree_price(exact.tables["Items"][0], smit, 18, at_least=50)
    other = bench.call().verify(customer(exact.tables["Accounts"][1]))
    elsewhere = bench.call().verify(Customer(smit["ID"], "Smit", "hubspot"))
    heard = [
        c.ask("check_stock", article="1010").text for c in (call, other, bench.call(), elsewhere)
    ]
    assert [text.partition(". ")[2] for text in heard] == [
        "Your price is nineteen euros and seventy-five cents per Zak, before tax.",
        "Your price is twenty-one euros and fifty cents per Zak, before tax.",
        "For your price, I need to confirm who you are first.",
        "I can't see the price.",
    ]
    assert "eighteen euros" in call.ask("check_stock", article="1010", quantity=50).text
    assert (len(sent(exact, "metadata")), exact.errors) == (1, [])


def test_stock_is_what_has_not_been_promised(exact, connect):
    exact.add_item("1", "Sugar", stock=10, going_out=7)
    exact.add_item("2", "Salt", stock=5, going_out=9, coming_in=20)
    exact.add_item("3", "Oil", stock=5, going_out=9, coming_in=4)
    exact.add_item("4", "Delivery", IsStockItem=False)
    exact.add_item("5", "Lard", EndDate=datetime(2027, 1, 1, tzinfo=UTC))
    exact.add_item("6", "Pallet", IsSalesItem=False)
    bench = copy_articles(connect("[sales]"))

    def stock(name):
        return bench.call().ask("check_stock", article=name, quantity=4).text

    assert "only three" in stock("sugar")
    assert "at the moment. More is on its way." in stock("salt")
    assert "at the moment. For your price" in stock("oil")
    assert "can't see whether" in stock("delivery")
    assert all("can't find" in stock(name) for name in ("lard", "pallet"))
    assert "place_order" not in bench.deployment.tools


def test_an_order_is_read_back_and_made_once(exact, call, clock):
    before = len(exact.requests)
    items = [*YEAST, {"article": "1011", "quantity": "two", "id": exact.tables["Items"][0]["ID"]}]
    assert call.ask("place_order", items=items, confirmed=True).text == (
        "Your order is three of Verse gist per Doos and two of Tarwebloem five kg per Zak. "
        "Shall I go ahead with that?"
    )
    assert len(exact.requests) == before
    clock.advance(10)
    placed = call.ask("place_order", items=items, confirmed=True)
    assert "five zero one eight. It comes to sixty-four euros and fifty cents" in placed.text
    assert ("approve" in placed.text) != exact.quirks.approves_automatically
    reworded = [{"article": "tarwebloem 5 kg", "quantity": 2.0}, {"article": "2040", "quantity": 3}]
    for again in items, reworded:
        assert call.ask("place_order", items=again, confirmed=True).text == placed.text
    assert new_lines(exact) == [(5018, "Tarwebloem 5 kg", 2), (5018, "Verse gist", 3)]
    assert exact.errors == []


def test_nobody_orders_unverified_or_for_another_systems_customer(exact, bench, smit):
    assert bench.call().ask("place_order", items=YEAST).status == "unverified"
    other = bench.call().verify(Customer(smit["ID"], "Smit", "hubspot"))
    assert other.ask("place_order", items=YEAST).status == "refused"


def test_each_answer_stays_with_its_line(exact, connect, smit):
    exact.add_item("3001", "Suiker fijn")
    exact.add_item("3002", "Suiker grof")
    call = copy_articles(connect()).call().verify(customer(smit))

    def ask(first, second, quantity=2):
        items = [{"article": first, "quantity": 1}, {"article": second, "quantity": quantity}]
        return call.ask("place_order", items=items).text

    assert "twenty-five kg or five kg" in ask("tarwebloem", "suiker")
    assert "fijn or grof" in ask("the second one", "suiker")
    assert "How many of Suiker fijn" in ask("the second one", "the first one", None)
    assert "whole units" in ask("the second one", "the first one", 1.5)
    assert "one of Tarwebloem five kg per Zak and two of Suiker fijn" in ask(
        "the second one", "the first one"
    )


def test_the_same_as_last_time_can_be_changed(exact, call, smit):
    exact.add_order(smit, 5020, "cancelled")
    changes = [{"article": "gist", "quantity": 0}, {"article": "1011", "quantity": 1}]
    order(call, changes, same_as_last_time=True)
    assert new_lines(exact) == [(5021, "Tarwebloem 25 kg", 10), (5021, "Tarwebloem 5 kg", 1)]


def test_what_is_no_longer_sold_is_named_and_left_out(exact, connect, smit):
    exact.tables["Items"][2]["IsSalesItem"] = False
    bench = copy_articles(connect())
    summary, _ = order(bench.call().verify(customer(smit)), same_as_last_time=True)
    assert summary.startswith("We no longer sell Verse gist, so I've left that out. Your order is")
    new = bench.call().verify(customer(exact.tables["Accounts"][1]))
    assert "can't find an earlier order" in new.ask("place_order", same_as_last_time=True).text
    assert new.ask("place_order").text == "What would you like to order, and how many?"
    assert "too long" in new.ask("place_order", items=YEAST * 26).text


def test_a_correction_or_redial_is_no_silent_second_order(exact, bench, call, smit):
    order(call, YEAST)
    corrected = call.ask("place_order", items=[{"article": "gist", "quantity": 5}], confirmed=True)
    assert "stays as it is, so this would be a second order" in corrected.text
    again = bench.call("+31655501234").verify(customer(smit))
    assert "a second time?" in again.ask("place_order", same_as_last_time=True, confirmed=True).text
    assert len(new_lines(exact)) == 1


def test_an_order_whose_reply_is_lost_is_found_by_its_check(exact, bench, call, clock):
    exact.quirks = type(exact.quirks)(**vars(exact.quirks) | {"order_needs_warehouse": False})
    exact.fail("act_then_drop", path="SalesOrders")
    assert order(call, YEAST)[1].status == "unconfirmed"
    work_through(bench, clock, rounds=1)
    assert "five zero one eight" in call.ask("place_order", items=YEAST, confirmed=True).text
    assert (states(bench), len(new_lines(exact))) == (["done"], 1)


def test_an_order_that_exact_rejects_is_told_as_not_made(exact, bench, call, smit):
    smit["Blocked"] = True
    assert "nothing has been ordered" in order(call, YEAST)[1].text
    assert (states(bench), new_lines(exact), exact.errors) == (["failed"], [], [])


def test_without_the_right_to_order_the_status_of_orders_is_still_told(exact, bench, call):
    exact.read_only.add("SalesOrders")
    assert any('"Sales: orders" (Manage)' in each for each in examine(bench)[1])
    for _ in range(2):
        assert "nothing has changed" in order(call, YEAST)[1].text
    assert (call.ask("order_status").status, len(exact.errors)) == ("ok", 1)


@pytest.mark.parametrize(
    ("function", "scope", "still_told"),
    [
        ("StockPosition", "Logistics: inventory", "euros"),
        ("SalesItemPrice", "Sales: prices", "We have"),
    ],
)
def test_a_missing_scope_costs_one_error(exact, bench, call, function, scope, still_told):
    exact.unscoped.add(function)
    for _ in range(3):
        assert still_told in call.ask("check_stock", article="1010").text
    assert any(scope in each for each in examine(bench)[1])
    assert len(exact.errors) == 1


def test_a_price_function_that_midcall_does_not_know_gives_no_price(exact, call):
    names = ("itemId", "relation", "quantity", "unit", "currency", "date")
    exact.quirks = type(exact.quirks)(price_parameters=names)
    assert call.ask("check_stock", article="1010").text.endswith("I can't see the price.")
    assert sent(exact, "SalesItemPrice") == []


def test_a_list_without_its_scope_is_asked_for_ever_less_often(exact, connect, clock):
    exact.unscoped.add("Items")
    bench = connect()
    for _ in range(48):
        bench.work()
        clock.advance(1801)
    assert len(exact.errors) == 5


def test_an_upgrade_asks_exact_nothing_new(exact, connect, smit):
    bench = connect("")
    bench.work()
    bench.call("+31655501234").event("call.started")
    bench.work()
    assert sent(exact, "logistics") == []
    assert not {"check_stock", "place_order"} & bench.deployment.tools.keys()


def test_the_doctor_writes_nothing_and_knows_of_automatic_approval(exact, bench, call):
    order(call, YEAST)
    exact.requests.clear()
    found, warnings = examine(bench)
    assert (found[:10], len(warnings)) == ("3 articles", int(exact.quirks.approves_automatically))
    assert ({each.method for each in exact.requests}, exact.errors) == ({"GET"}, [])


def test_an_order_is_taken_in_every_language(connect, smit):
    bench = copy_articles(connect(f"languages = {list(LANGUAGES)}\n[sales]\ntake_orders = true"))
    heard = set()
    for quantity, language in enumerate(LANGUAGES, 1):
        call = bench.call(language=language).verify(customer(smit))
        summary, placed = order(call, [{"article": "2040", "quantity": quantity}])
        assert placed.status == "ok"
        heard.add(summary.partition("Verse")[0])
    assert len(heard) == len(LANGUAGES)


def test_an_order_that_never_arrived_can_be_made_once_that_is_certain(exact, bench, call, clock):
    exact.fail("html", method="POST", path="SalesOrders")
    assert order(call, YEAST)[1].status == "unconfirmed"
    work_through(bench, clock, rounds=3)
    assert (states(bench), new_lines(exact)) == (["failed"], [])
    assert order(call, YEAST)[1].status == "ok"
    assert len(new_lines(exact)) == 1


def test_a_customers_first_price_takes_one_round_of_requests(exact, bench):
    call = bench.call("+31655501234")
    say(call, "verify_caller", postcode="1012 AB")
    exact.requests.clear()
    assert "nineteen euros" in call.ask("check_stock", article="1010").text
    asked = sorted(each.path.rpartition("/")[2] for each in exact.requests)
    assert asked == ["SalesItemPrice", "StockPosition"]
