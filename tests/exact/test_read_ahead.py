from datetime import date

import pytest

from midcall.engine.read_ahead import MOST_UNPROVEN
from tests.exact.helpers import sent
from tests.talking import say

SHIPPED = date(2027, 2, 10)
QUESTIONS = [
    ("last_invoice", {}),
    ("invoice_status", {"number": "7"}),
    ("invoice_status", {"number": "99"}),
    ("balance", {}),
    ("order_status", {}),
    ("order_status", {"number": "4"}),
    ("balance", {}),
]


@pytest.fixture(autouse=True)
def books(exact, bench, smit):
    exact.add_invoice(smit, 7, 100, on=date(2027, 1, 5), paid=40)
    exact.add_invoice(smit, 8, 50, paid_on=date(2027, 2, 20))
    exact.add_order(smit, 4, shipped_on=SHIPPED)
    exact.add_order(smit, 5)
    bench.work()
    exact.requests.clear()


def test_four_requests_answer_a_whole_call_as_exact_itself_would(exact, bench, call):
    other_phone = bench.call("+31655509999")
    assert say(other_phone, "verify_caller", customer_number="1001").status == "question"
    assert len(exact.requests) == 4
    say(other_phone, "verify_caller", postcode="1012 AB")
    say(other_phone, "request_callback", topic="A quote")
    bench.work()
    heard = [say(other_phone, tool, **arguments) for tool, arguments in QUESTIONS]
    assert [each.method for each in exact.requests] == ["GET"] * 4 + ["POST"]
    assert heard == [(call.ask(t, **a).text, "ok", "prefetched") for t, a in QUESTIONS]


def test_claiming_customer_numbers_soon_costs_nothing(exact, bench):
    for n in range(MOST_UNPROVEN + 3):
        stranger = bench.call(f"+316555099{n:02}")
        for _ in range(2):
            say(stranger, "verify_caller", customer_number="1001")
    assert len(exact.requests) == 4 * MOST_UNPROVEN


def test_it_stops_before_other_work_and_callers_do(exact, bench, call):
    exact.day.limit = 100
    exact.day.spend(exact.division, 62)
    call.ask("balance")
    bench.wait()
    exact.requests.clear()
    known = bench.call("+31655501234")
    say(known, "verify_caller", postcode="1012 AB")
    assert exact.requests == []
    assert say(known, "balance").status == "ok"


@pytest.mark.parametrize("number", ["4", "999"])
def test_an_order_is_read_while_its_postcode_is_asked_whether_or_not_it_exists(bench, number):
    stranger = bench.call("+31655509999")
    say(stranger, "order_status", number=number)
    reply = say(stranger, "order_status", number=number, postcode="3511 CD")
    assert reply.source == "prefetched" and "shipped" not in reply.text


def test_a_forged_number_makes_none_of_its_owners_orders_quicker(bench):
    forger = bench.call("+31655501234")
    forger.event("call.started")
    bench.wait()
    assert say(forger, "order_status", number="4", postcode="3511 CD").source == "fresh"


def test_an_order_whose_lines_did_not_fit_is_asked_for_by_itself(exact, bench, smit):
    exact.add_order(smit, 3, shipped_on=[SHIPPED] * 60 + [date(2027, 2, 11)])
    known = bench.call("+31655501234")
    say(known, "verify_caller", postcode="1012 AB")
    assert say(known, "order_status", number="4").source == "prefetched"
    assert "eleventh" in say(known, "order_status", number="3").text
    assert len(sent(exact, "GoodsDeliveryLines")) == 3
