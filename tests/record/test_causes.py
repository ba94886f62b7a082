"""Staff are told why a caller got a no, and nobody else is."""

import os
import re
from itertools import count

import pytest

from midcall import Call, Refused, Toolbox
from midcall.connectors.shopify.stand_in import Shopify
from midcall.testing import Conversation
from midcall.toolbox.call import Line
from tests.business.helpers import ANNA, BRAM
from tests.console.visitor import PASSWORD, Visitor
from tests.record.shop import call, listed
from tools import box as shipped


@pytest.fixture
def own(deploy):
    box = Toolbox()

    @box.read(prefetch=True)
    def bread(call: Call) -> str:
        """Say whether there is bread."""
        call.explain("The oven is broken")
        return "Not today."

    @box.confirmed_write()
    def order(item: str = "") -> str:
        """Order."""
        if not item:
            raise Refused("What is it for?")
        raise Refused("We cannot take that order.", cause="The account is on hold")

    return deploy(box)


@pytest.fixture
def webshop(deploy, clock):
    with Shopify(clock=clock.time) as shop:
        shop.add_order("#5017", postcode="1012 AB")
        env = {"MIDCALL_SHOPIFY_SHOP": shop.url, "MIDCALL_SHOPIFY_TOKEN": shop.token}
        yield deploy(shipped, MIDCALL_CONSOLE_PASSWORD=PASSWORD, **env)


def logged(bench):
    bench.wait()
    return listed(bench, "calls", "list")[::-1]


def test_a_cause_reaches_the_record_and_not_the_reply(own):
    talk = call(own, "one")
    own.engine.expect(talk.line)
    own.wait()
    replies = [talk.ask("bread"), talk.ask("order"), talk.ask("order", item="rye")]
    assert [each.text for each in replies] == [
        "Not today.",
        "What is it for?",
        "We cannot take that order.",
    ]
    bread, question, order = logged(own)
    assert (bread["source"], bread["error"]) == ("prefetched", "The oven is broken")
    assert question["status"] == "question"
    assert (order["status"], order["error"]) == ("refused", "The account is on hold")


def test_noes_that_sound_alike_have_their_own_causes_and_a_lock_can_be_lifted(webshop):
    def ask(n, number, postcode):
        talk = call(webshop, f"c{n}", f"+3165550100{n}")
        return talk.ask("order_status", number=number, postcode=postcode)

    replies = [ask(0, "9999", "1012 AB"), *(ask(n, "5017", f"999{n} ZZ") for n in range(1, 6))]
    replies.append(ask(6, "5017", "1012 AB"))
    assert len(set(replies)) == 1
    unknown, *wrong, locked = (row["error"] for row in logged(webshop))
    assert unknown == "There is no order with that number"
    assert set(wrong) == {"The postcode did not match"}
    assert "is locked" in locked
    staff = Visitor(webshop)
    staff.sign_in()
    assert "Lift the lock" not in staff.get("/call?platform=test&id=c1").text
    assert "Lift the lock" in staff.get("/call?platform=test&id=c6").text
    staff.submit("/unlock", platform="another", id="c6")
    assert "Lift the lock" in staff.get("/call?platform=test&id=c6").text
    for _tap in range(2):
        assert "The lock is gone" in staff.submit("/unlock", platform="test", id="c6").text
    assert staff.get("/history").text.count("lifted a lock") == 1
    assert ask(7, "5017", "1012 AB").status == "ok"
    tried = staff.submit(
        "/try?tool=order_status", **{"argument.number": "9", "argument.postcode": "1012 AB"}
    )
    assert "There is no order with that number" in tried.text
    assert not re.search("1012|Pass the", tried.text)


def test_a_caller_who_is_locked_out_can_be_let_back_in(webshop):
    def ask(n, number, postcode):
        return call(webshop, f"c{n}").ask("order_status", number=number, postcode=postcode)

    for n in range(10):
        ask(n, f"10{n}", "9999 ZZ")
    assert ask(10, "5017", "1012 AB").status == "refused"
    assert "number is locked" in logged(webshop)[-1]["error"]
    staff = Visitor(webshop)
    staff.sign_in()
    staff.submit("/unlock", platform="test", id="c10")
    assert ask(11, "5017", "1012 AB").status == "ok"


@pytest.fixture
def cause_of(deploy, tmp_path):
    """Of a try at verifying, in a call of its own unless one is named."""
    rows = f"id,name,phone,postcode\n1,Anna,{ANNA},1012 AB\n2,Cees,,\n"
    (file := tmp_path / "customers.csv").write_text(rows)
    os.utime(file, (0, 0))  # A file that was just written is waited for.
    bench, ids = deploy(shipped, MIDCALL_CUSTOMERS_FILE=str(file)), count()

    def cause_of(caller, postcode, number=None, **line):
        talk = Conversation(bench.engine, Line("test", line.get("id", f"c{next(ids)}"), caller))
        talk.ask("verify_caller", postcode=postcode, customer_number=number)
        bench.wait()
        newest = "SELECT error FROM invocations WHERE tool = 'verify_caller' ORDER BY id DESC"
        return bench.deployment.store.database.value(newest)

    return cause_of


def test_each_way_to_fail_a_verification_has_its_cause(cause_of):
    assert cause_of(ANNA, "1012 AB") is None
    assert cause_of(BRAM, "1012 AB") == "No customer has the caller’s phone number"
    assert cause_of(BRAM, "1012 AB", "9") == "No customer has that customer number"
    assert "missing from your system" in cause_of(BRAM, "1012 AB", "2")
    assert [cause_of(ANNA, f"200{n} AA", id="one") for n in range(4)] == [
        *["The postcode did not match"] * 3,
        "Too many wrong answers in this call",
    ]


@pytest.mark.parametrize("caller", [BRAM, None])
def test_a_caller_is_called_locked_only_once_they_are(cause_of, caller):
    for number in range(10, 19):
        cause_of(caller, "1012 AB", number)
    assert cause_of(caller, "1012 AB", "1") is None
    cause_of(caller, "1012 AB", "19")
    assert "number is locked" in cause_of(caller, "1012 AB", "1")
    assert "in this call" in cause_of(caller, "1012 AB", "1", id=None)


def test_an_ignored_argument_is_on_record_unless_it_could_be_a_secret(shop):
    talk = call(shop, "one")
    extra = {"guests": 14, "diet": ["coeliac"], "userPin": "1", "card": {"n": "2"}, "post_code": 3}
    talk.ask("reserve", item="table", confirmed=True, **extra)
    talk.ask("stock", item="rye", number="4321")
    talk.ask("log_in", word="sesame")
    assert [row["heard"]["(ignored)"] for row in logged(shop)] == [
        {"guests": "14", "diet": "coeliac", "userPin": "•••", "card": "•••", "post_code": "•••"},
        {"number": "•••"},
        {"word": "•••"},
    ]
