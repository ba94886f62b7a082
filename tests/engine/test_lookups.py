"""What is kept for a call is its own and current, and reading ahead does no needless work."""

import logging
import sqlite3
import threading
from collections import Counter

import pytest

from midcall import Call, Customer, Unavailable
from midcall.business.customers import Customers
from midcall.engine import running_read
from midcall.engine.read_ahead import MOST_UNPROVEN
from midcall.engine.runaways import runaways
from midcall.store.answers import Question
from midcall.systems.connector import Connector
from midcall.toolbox.call import Line
from midcall.toolbox.lookup import CallerId, Lookup, expect_customer
from midcall.toolbox.reply import Source
from tests.engine.desk import CALLER
from tests.engine.test_read_ahead import EVA, TIM, ask, ring
from tests.waiting import until


@pytest.fixture(autouse=True)
def nothing_crashes(caplog):
    """Nobody waits for what is read ahead, so only the log would tell."""
    yield
    assert not [each for each in caplog.get_records("call") if each.levelno >= logging.ERROR]


@pytest.fixture
def did(box, monkeypatch):
    """How often each thing was done. The box gets a directory, and a tool that reads nothing."""
    did = Counter()

    class Directory(Connector, Customers):
        def warm(self):
            did["warm"] += 1

        def by_phone(self, number):
            did["by_phone"] += 1
            return [EVA] if number == CALLER else []

        def by_number(self, number):
            return None

    monkeypatch.setattr(
        "midcall.systems.connector.Wiring.connect",
        lambda wiring, _: wiring.connectors.update(list=Directory()),
    )

    @box.read()
    def hello(number: str = "") -> str:
        """Hello."""
        expect_customer(number)
        return "Hello."

    return did


@pytest.fixture
def desk(box, erp, did, open_desk):
    @box.read_ahead(erp)
    def repairs(customer: Customer) -> str:
        if did["full"]:
            raise Unavailable("no room")
        did["read"] += 1
        erp.get("/repairs")
        return f"The tandem of {customer.name}."

    @box.read(deadline_s=1)
    def repair(customer: Customer, evas: bool = False) -> str:
        """Repair."""
        return repairs(EVA if evas else customer)

    @box.read()
    def peek(customer: Customer) -> str:
        """Peek."""
        return repairs.kept(customer) or "Nothing."

    @box.confirmed_write()
    def order() -> None:
        """Order."""

    return open_desk()


@pytest.fixture
def news(box, erp, did):
    """A lookup about nobody, and a tool that is answered from it."""

    @box.read_ahead(erp)
    def news() -> int:
        did["news"] += 1
        return erp.get("/news").status_code

    @box.read(deadline_s=0.2)
    def tell() -> str:
        """Tell."""
        return f"It is {news()}."


def test_another_customer_s_is_never_taken_for_the_caller_s_own(desk):
    ring(desk, verified=TIM)
    assert [ask(desk, "repair", evas=evas).say for evas in (True, False, True)] == [
        f"The tandem of {name}." for name in ("Eva", "Tim", "Eva")
    ]


def test_a_customer_is_known_by_their_id(desk, did):
    ring(desk, verified=Customer(EVA.id, "Eva Smit", "list"))
    assert (ask(desk, "repair").status, did["read"]) == ("ok", 1)


def test_what_was_read_before_the_clock_went_back_is_of_unknown_age(desk, did, clock):
    ring(desk)
    clock.jump(-60)
    assert (ask(desk, "repair").status, did["read"]) == ("ok", 2)


def test_a_late_renewal_of_its_lease_does_not_shorten_its_life(desk, did, clock):
    ring(desk)
    ((call_id, digest, started_at),) = desk.database.rows(
        "SELECT call_id, question, started_at FROM answers WHERE reply NOT NULL"
    )
    desk.deployment.store.answers.renew(Question(call_id, digest), started_at, 1)
    desk.database.flush()
    clock.advance(2)
    assert (ask(desk, "repair").status, did["read"]) == ("ok", 1)


def test_a_read_in_flight_cannot_be_taken(desk, clock):
    answers, question = desk.deployment.store.answers, Question("c1", "balance")
    answers.expect(question, clock.time(), Source.JOINED, 1)
    assert answers.take(question, clock.time(), None, wait_s=5) is None


def test_of_two_that_find_it_due_one_reads_it(desk, did, monkeypatch):
    monkeypatch.setattr(desk.deployment.store.answers, "has_result", lambda *_: False)
    ring(desk)
    ask(desk, "hello")
    assert did["read"] == [row["source"] for row in desk.log()].count("ahead") == 1


def test_a_reply_after_a_failed_one_is_on_record_as_fresh(desk, server):
    server.fail(500)
    ring(desk)
    ask(desk, "peek")
    assert desk.log()[-1]["source"] == "fresh"


def test_after_a_write_it_is_read_again(desk, did, clock):
    ring(desk)
    ask(desk, "order")
    clock.advance(1)
    ask(desk, "hello")
    assert did["read"] == 2


def test_what_found_no_room_is_read_at_the_next_sign(desk, did):
    did["full"] = True
    ring(desk)
    did["full"] = False
    ask(desk, "hello")
    assert did["read"] == 1


def test_the_owner_s_call_gives_forged_ones_no_more_room(desk, did):
    for n in range(MOST_UNPROVEN):
        ring(desk, f"forged{n}", verified=None)
    ring(desk)
    ask(desk, "hello")
    ring(desk, "forged again", verified=None)
    assert did["read"] == MOST_UNPROVEN + 1


def test_the_directory_is_asked_once_and_only_about_a_number(desk, did):
    for caller in ("+31655509999", None):
        desk.engine.expect(Line("tools", f"from {caller}", caller))
        for number in ("", "", "404"):
            ask(desk, "hello", call=f"from {caller}", caller=caller, number=number)
    assert (did["by_phone"], did["read"]) == (1, 0)


def test_with_nothing_personal_to_read_the_directory_is_not_asked(news, did, open_desk):
    ring(desk := open_desk(), verified=None)
    ask(desk, "hello")
    assert (did["by_phone"], did["news"]) == (0, 1)


def test_each_process_warms_up_once_for_a_call(desk, box, did):
    ring(desk), ring(desk)
    assert did["warm"] == 1
    other = desk.twin(box)
    ask(other, "hello"), ask(other, "hello")
    assert did["warm"] == 2


def test_without_a_call_id_it_only_warms_up_and_keeps_nothing(news, desk, did):
    ring(desk, None, verified=None), ring(desk, None, verified=None)
    assert did == {"warm": 2}
    assert desk.engine.answer([], goes_on=True) == []
    ask(desk, "tell", call=None), ask(desk, "tell", call=None)
    assert did == {"warm": 2, "news": 2}


def test_after_the_call_nothing_is_read(news, did, open_desk):
    (desk := open_desk()).event("call.ended")
    ask(desk, "hello")
    assert not did


def test_nobody_waits_past_their_own_limit(news, server, open_desk, monkeypatch):
    monkeypatch.setattr(running_read, "GRACE_S", 0)
    server.fail("hang")
    ring(desk := open_desk(), wait=False)
    server.wait_for(1)
    assert desk.ask("tell").status in ("timeout", "unavailable")
    until(lambda: not desk.deployment.pool.lanes["tell"], timeout_s=2)


def test_each_argument_has_its_own_and_uses_up_a_turn_for_a_minute(
    box, news, did, open_desk, clock
):
    stock = Lookup(lambda item: did.update([item]) or item, "erp", "stock", most_a_minute=2)

    @box.read()
    def look(item: str) -> str:
        """Look."""
        stock.expect(item)
        return stock.kept(item) or "Not yet."

    desk = open_desk()
    said = [ask(desk, "look", item=item).say for item in ("lamp", "lamp", "lamp", "bell", "bell")]
    assert said == ["Not yet.", "lamp", "lamp", "Not yet.", "bell"]
    assert [ask(desk, "look", item="horn").say for _ in range(2)] == ["Not yet."] * 2
    clock.advance(60)
    assert [ask(desk, "look", item="horn").say for _ in range(2)] == ["Not yet.", "horn"]


def test_what_takes_the_caller_id_is_not_read_for_a_withheld_one(desk, did):
    def contact(number: CallerId) -> None:
        did["contact"] += 1

    desk.deployment.lookups.append(Lookup(contact, "erp", "contact"))
    ask(desk, "hello", caller=None)
    ask(desk, "hello", call="c2")
    assert did["contact"] == 1


def test_a_system_whose_changes_are_not_followed_is_read_each_time(box, news, did, open_desk):
    undeclared = Lookup(lambda: did.update(["read"]), "depot", "stock")

    @box.read()
    def stock() -> str:
        """Stock."""
        return f"{undeclared()} {undeclared()}"

    ask(open_desk(), "stock")
    assert did["read"] == 2


def test_a_change_through_a_service_drops_what_was_read_from_it(box, did, open_desk, clock):
    shop = box.service("shop", lambda timeout_s: sqlite3.connect(":memory:"))

    @box.read_ahead(shop)
    def stock() -> None:
        did["read"] += 1

    @box.confirmed_write()
    def sell() -> None:
        """Sell."""
        shop.change(lambda db: db.execute("SELECT 1"))

    ring(desk := open_desk())
    ask(desk, "sell", call="c2")
    clock.advance(1)
    ask(desk, "hello")
    assert did["read"] == 2


@pytest.mark.parametrize(("takes_s", "status"), [(0, "ok"), (10, "timeout")])
def test_a_tool_for_anyone_is_run_ahead_once(box, did, open_desk, monkeypatch, takes_s, status):
    monkeypatch.setattr(running_read, "GRACE_S", 0)
    released = threading.Event()

    @box.read(prefetch=True, deadline_s=0.2)
    def bread() -> str:
        """Bread."""
        released.wait(takes_s)
        return "Rye."

    @box.read(prefetch=True)
    def balance(customer: Customer) -> str:
        """Balance."""
        return "None."

    ring(desk := open_desk(), wait=False)
    until(lambda: len(desk.log()) >= 2)
    released.set()
    desk.bench.wait()
    assert [row["status"] for row in desk.log() if row["tool"] == "bread"] == [status]


def test_a_thread_that_has_finished_is_no_longer_watched(box, open_desk):
    """Asking an ended thread for its processor time would crash the process."""
    threads = []

    @box.read()
    def both(call: Call) -> str:
        """Both."""
        threads.extend(call.together(threading.get_ident, threading.get_ident))
        return "Both."

    assert open_desk().ask("both").status == "ok"
    assert not runaways.by_thread.keys() & threads
