"""What callers hear about their invoices."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from midcall import Customer
from midcall.sandbox import Response
from midcall.speech import LANGUAGES
from tests.exact.helpers import authorise, environment, live, sent
from tools import box

JANUARY, FEBRUARY, PAYDAY = date(2027, 1, 5), date(2027, 2, 10), date(2027, 2, 15)
SEVEN = "Invoice seven, of the tenth of February, is for one hundred euros."
DUE = "Payment is due on Friday, the twelfth of March."


def status(call, number=7):
    return call.ask("invoice_status", number=str(number)).text


def test_the_last_invoice_is_the_newest_bill_that_was_sent(exact, smit, call):
    exact.add_invoice(smit, 9, 10, on=JANUARY)
    exact.add_invoice(smit, 6, 20, on=FEBRUARY)
    exact.add_invoice(smit, 7, 90.75, on=FEBRUARY, direct=True)
    exact.add_invoice(smit, 10, 30, draft=True)
    exact.add_invoice(smit, 11, 40, credit_note=True)
    exact.add_invoice(exact.add_customer(1002), 12, 50)
    exact.add_unmatched_payment(smit, 60)
    assert call.ask("last_invoice").text == (
        "Your last invoice, of the tenth of February, is for ninety euros and seventy-five "
        f"cents. It is still open. {DUE}"
    )


def test_a_customer_without_invoices_hears_that(call):
    assert call.ask("last_invoice").text == "I can't find any invoices for you."
    assert call.ask("balance").text == "You have no outstanding balance."


@pytest.mark.parametrize("external", [False, True])
def test_an_invoice_is_followed_from_open_to_paid(exact, smit, call, external):
    exact.add_invoice(smit, 7, 100, on=FEBRUARY, external=external)
    assert status(call) == f"{SEVEN} It is still open. {DUE}"
    exact.pay(7, 40, on=FEBRUARY)
    part = "Part of it has been settled, which leaves sixty euros to pay."
    assert status(call) == f"{SEVEN} {part} {DUE}"
    exact.pay(7, on=PAYDAY)
    # Without a payment date or a bank line, a write-off would look the same.
    word = "paid" if exact.quirks.has_last_payment_date else "settled"
    assert status(call).startswith(f"{SEVEN} It was {word} on the fifteenth of February")
    assert f"was {word}" in call.ask("last_invoice").text


@pytest.mark.parametrize("paid", [None, 40])
def test_what_a_credit_note_settled_is_never_called_paid(exact, smit, call, paid):
    exact.add_invoice(smit, 7, 100, on=FEBRUARY, paid=paid)
    exact.pay(7, by_credit_note=True)
    word = "credited" if exact.quirks.has_transaction_type and not paid else "settled"
    assert word in status(call) and "paid" not in status(call)


@pytest.mark.parametrize("external", [False, True])
def test_a_credit_note_is_in_the_customers_favour(exact, smit, call, external):
    exact.add_invoice(smit, 7, 25, on=FEBRUARY, credit_note=True, external=external)
    assert status(call).endswith("of the tenth of February, for twenty-five euros in your favour.")
    assert call.ask("balance").text == "You have twenty-five euros in credit with us."


def test_an_overdue_invoice_and_one_in_collection_sound_different(exact, smit, call):
    exact.add_invoice(smit, 7, 100, on=FEBRUARY, due=PAYDAY)
    assert status(call).endswith("Payment was due on the fifteenth of February.")
    exact.tables["Receivables"][0]["Status"] = 40
    assert status(call) == f"{SEVEN} We are collecting one hundred euros by direct debit."


def test_a_reversed_or_missing_payment_record_is_not_guessed_at(exact, smit, call):
    unknown = f"{SEVEN} I can't see whether it has been paid."
    exact.add_invoice(smit, 7, 100, on=FEBRUARY, paid_on=PAYDAY)
    exact.tables["Receivables"][-1]["TransactionIsReversal"] = True
    assert status(call) == unknown
    exact.tables["Receivables"].clear()
    assert status(call) == unknown


def test_an_invoice_from_other_software_is_found_by_its_printed_number(exact, smit, call):
    exact.add_invoice(smit, 555, 100, on=FEBRUARY, external=True, your_ref="WEB-0007")
    exact.add_invoice(smit, 556, 5, external=True, your_ref="INV 20270000000123")
    assert status(call) == f"{SEVEN} It is still open. {DUE}"
    assert "five euros" in status(call, 20270000000123)


def test_anothers_invoice_sounds_like_one_that_does_not_exist(exact, call):
    missing, asked = status(call), sorted(request.path for request in exact.requests)
    exact.add_invoice(exact.add_customer(1002), 7, 100, your_ref="7")
    exact.requests.clear()
    assert status(call) == missing == "I can't find an invoice with number seven for you."
    assert sorted(request.path for request in exact.requests) == asked
    assert not any("AmountFC" in request.response.body for request in exact.requests)


def test_nothing_is_asked_for_a_stranger_or_for_another_systems_customer(exact, bench):
    for tool in ("last_invoice", "balance"):
        assert bench.call("+31655501234").ask(tool).status == "unverified"
        assert bench.call().verify(Customer("1", "A", "hubspot")).ask(tool).status == "unavailable"
    assert exact.requests == []


def test_no_number_that_a_caller_gives_is_a_counted_error(exact, bench, connector, smit):
    exact.add_invoice(smit, 7, 100)
    owner = live(bench, connector.by_number, "1001")
    for number in ["0", "2147483648", "9" * 4000, "7'", "7 or 1 eq 1", "-7", "٧", "", "7\0"]:
        assert live(bench, connector.invoice, owner, number) is None
        assert live(bench, connector.order, number) is None
        assert live(bench, connector.by_number, number) is None
        assert live(bench, connector.by_phone, number) == []
    assert exact.errors == []


def test_a_balance_keeps_currencies_apart(exact, smit, call):
    exact.add_invoice(smit, 1, 100, paid=40.1)
    exact.add_invoice(smit, 2, 500, paid_on=PAYDAY)
    exact.add_unmatched_payment(smit, 9.9)
    exact.add_invoice(smit, 3, 20, currency="GBP", rate=1.2)
    exact.add_invoice(smit, 4, 5, currency="USD", rate=0.9, credit_note=True)
    exact.add_invoice(smit, 5, 8, currency="CHF")
    exact.add_unmatched_payment(smit, 8, "CHF")
    assert call.ask("balance").text == (
        "Your outstanding balance is fifty euros and twenty pounds. "
        "You have five dollars in credit with us."
    )
    assert "is for twenty pounds" in status(call, 3)


def test_a_balance_is_every_page_or_none(exact, smit, call):
    for number in range(1, 1201):
        exact.add_invoice(smit, number, 0.1, external=True)
    assert call.ask("balance").text == "Your outstanding balance is one hundred and twenty euros."
    exact.fail(sent(exact, "Receivables")[0].response)
    exact.fail("html")
    assert call.ask("balance").status == "unavailable"


def test_a_long_history_is_asked_narrowly_from_then_on(exact, bench, smit, call, clock):
    for number in range(100, 1101):
        exact.add_invoice(smit, number, 1, on=date(2020, 1, 1), external=True)
    exact.add_invoice(smit, 7, 100, on=FEBRUARY, paid=40)
    assert "sixty euros" in call.ask("last_invoice").text
    bench.wait()
    exact.requests.clear()
    assert "sixty euros" in call.ask("last_invoice").text and "sixty euros" in status(call)
    assert len(exact.requests) == 4
    exact.tables["SalesInvoices"].clear()
    clock.advance(200 * 86400)
    authorise(bench.deployment, exact)
    assert "sixty euros" in call.ask("last_invoice").text


@pytest.mark.parametrize(
    ("tool", "arguments", "requests"),
    [("last_invoice", {}, 2), ("invoice_status", {"number": "7"}, 2), ("balance", {}, 1)],
)
def test_an_answer_takes_one_round_of_requests(exact, smit, call, tool, arguments, requests):
    exact.add_invoice(smit, 7, 100, on=date(2019, 1, 1))
    exact.fail("hang", requests)
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(call.ask, tool, **arguments)
        exact.wait_for(requests)
        exact.release()
        assert "one hundred euros" in reply.result().text
    assert len(exact.requests) == requests


@pytest.mark.parametrize("fault", ["html", "reset", 500, Response.json({"d": {}})])
def test_a_failure_never_passes_for_an_empty_answer(exact, smit, call, fault):
    exact.add_invoice(smit, 7, 100)
    for tool, path in [("balance", ""), ("last_invoice", "Sales"), ("last_invoice", "Receiv")]:
        exact.fail(fault, path=path)
        assert call.ask(tool).status == "unavailable"


def test_receivables_that_we_may_not_see_are_not_a_clear_balance(exact, smit, call):
    exact.add_invoice(smit, 7, 100)
    exact.forbidden.add("Receivables")
    assert call.ask("balance").status == "unavailable"


def test_a_clear_balance_takes_one_request_while_the_worker_runs(exact, bench, smit, call):
    exact.add_invoice(smit, 7, 100, paid_on=PAYDAY)
    bench.work()
    exact.requests.clear()
    assert call.ask("balance").text == "You have no outstanding balance."
    assert len(exact.requests) == 1


def test_prefetched_answers_need_no_request_after_the_greeting(exact, bench, smit):
    exact.add_invoice(smit, 7, 100)
    bench.work()
    call = bench.call("+31655501234")
    call.event("call.started")
    bench.wait()
    exact.requests.clear()
    assert call.ask("verify_caller", postcode="1012 AB").status == "ok"
    assert [call.ask(tool).source for tool in ("last_invoice", "balance")] == ["prefetched"] * 2
    assert exact.requests == []


def test_every_language_has_its_own_words_for_all_of_it(bench):
    voices = [bench.deployment.wording.voice(code) for code in LANGUAGES]
    ours = ("invoice.", "balance.", "ask.invoice_status.")
    names = [name for name in voices[0].phrases if name.startswith(ours)]
    assert names
    for name in names:
        assert len({voice.phrases[name] for voice in voices}) == len(voices), name


def test_invoices_are_not_offered_to_the_customers_of_another_list(deploy, exact):
    offered = deploy(box, 'customers.file = "list.csv"', **environment(exact)).deployment.tools
    assert "order_status" in offered and "balance" not in offered
