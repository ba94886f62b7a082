"""Whatever a model passes to a shipped tool, the caller hears words, and nothing crashes."""

import re

import pytest

from midcall.connectors.exact.stand_in import ExactOnline
from midcall.speech import LANGUAGES
from tests.business.helpers import ANNA
from tests.calendar.desk import TEN, book, clinic
from tests.calendar.hosts import BuiltIn
from tests.exact.helpers import authorise, customer, environment
from tests.fuzz.fuzzer import VALUES
from tests.fuzz.words import anything
from tests.sales.helpers import copy_articles
from tests.strangers.conftest import serve  # noqa: F401
from tests.transfers.practice import PRACTICE
from tools import box

BUSINESS = f"""
[calendar]
{clinic(BuiltIn())}
[sales]
take_orders = true
[facts]
parking = "Parking is free."
{PRACTICE}"""
USUAL = {
    "when": "Thursday at ten",
    "to": "2027-03-04T14:00",
    "name": "Eva Smit",
    "service": "check-up",
    "staff": "Dr. Smit",
    "article": "verse gist",
    "items": [{"article": "verse gist", "quantity": "three"}],
    "number": "7001",
    "customer_number": "1001",
    "postcode": "1012 AB",
    "topic": "parking",
}
EXTREMES = [
    *(
        day + time + zone
        for day in ("0000-00-00", "0001-01-01", "1969-12-31", "2029-02-28", "9999-12-31")
        for time, zone in [("", ""), ("T00:00", "+23:59"), ("T23:59", "-23:59"), ("T24:00", "")]
    ),
    *("in 99 years", "99 years ago at 10", "in 999 days and 99 hours", "31 December 2099 at 24:00"),
]


@pytest.fixture
def exact(serve):  # noqa: F811
    return serve(ExactOnline).sample()


def test_any_arguments(fuzz, deploy, exact, clock):
    bench = deploy(box, BUSINESS, **environment(exact))
    authorise(bench.deployment, exact)
    tools = copy_articles(bench).deployment.tools
    book(bench.call(ANNA), TEN, service="check-up")

    def odd(usual, code):
        if isinstance(usual, list) and fuzz.random() < 0.8:
            return [{name: odd(value, code) for name, value in usual[0].items()}]
        ways = [anything(fuzz, code), fuzz.mangled([str(usual)]), usual, fuzz.choice(VALUES)]
        return fuzz.choice(ways)

    def make():
        tool, code = tools[fuzz.choice(sorted(tools))], fuzz.choice(LANGUAGES)
        names = list(tool.arguments.schema()["properties"])
        arguments = {name: USUAL[name] for name in names if name in USUAL}
        for name in fuzz.sample(names, min(len(names), fuzz.randint(1, 2))):
            arguments[name] = odd(USUAL.get(name, ""), code)
        return tool.name, arguments, code, fuzz.random() < 0.5

    def holds(given):
        tool, arguments, code, is_verified = given
        clock.advance(5)  # Exact counts requests by the minute.
        call = bench.call(ANNA, code)
        if is_verified:
            call.verify(customer(exact.tables["Accounts"][0]))
        reply = call.ask(tool, **arguments)
        assert reply.status != "error" and not re.search(r"\d", reply.text), reply
        return reply.status == "ok"

    assert fuzz.check(holds, make, 50) > 0.05


def test_an_extreme_date_is_a_question_or_a_refusal_through_every_tool(deploy):
    bench = deploy(box, "[calendar]")
    for when in EXTREMES:
        for tool in ("free_slots", "book_appointment", "move_appointment", "cancel_appointment"):
            reply = bench.call().ask(tool, when=when, to=when, name="Eva", when_said=when)
            assert reply.status in ("question", "refused"), (tool, when)
            assert not re.search(r"\d", reply.text)
