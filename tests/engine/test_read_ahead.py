import sqlite3

import pytest

from midcall import Customer, Toolbox
from midcall.engine.leases import LEASE_S
from midcall.engine.lookups import FAILED_S
from midcall.engine.outside import IN_FLIGHT_S
from midcall.engine.read_ahead import MOST_UNPROVEN
from midcall.record import timeline, totals
from midcall.toolbox.call import Line
from midcall.toolbox.errors import DeclarationError
from midcall.toolbox.lookup import MAX_AGE_S, TURN_S
from tests.engine.desk import CALLER, EVA, TIM


@pytest.fixture
def desk(box, server, open_desk, directory):
    erp = box.system("erp", url=server.url, errors_per_hour=10)

    @box.read_ahead(erp)
    def repairs(customer: Customer) -> dict[str, str]:
        erp.get(f"/repairs/{customer.id}")
        return {"7": f"the tandem of {customer.name}", "8": "a bell"}

    @box.read()
    def repair(customer: Customer, number: str = "7") -> str:
        """Repair."""
        return f"It is {repairs(customer)[number]}."

    @box.read()
    def evas() -> str:
        """Eva's, for anyone."""
        return repairs(EVA)["8"]

    @box.read()
    def hello() -> str:
        """Hello."""
        return "Hello."

    @box.confirmed_write()
    def order(outdates: bool = True) -> None:
        """Order."""
        erp.post("/orders", outdates=outdates)

    @box.confirmed_write()
    def collect(customer: Customer) -> str:
        """Collect."""
        return repairs(customer)["8"]

    return open_desk()


def ring(desk, call="c1", verified=EVA, wait=True):
    line = Line("tools", call, CALLER)
    desk.engine.expect(line)
    if wait:
        desk.bench.wait()
    if verified:
        desk.deployment.store.calls.verify(desk.deployment.call(line), verified)


def ask(desk, tool, **arguments):
    """The reply, once what it set off has been read too."""
    heard = desk.ask(tool, **arguments)
    desk.deployment.rest(10)
    desk.database.flush()
    return heard


def reads(server):
    return sum(request.method == "GET" for request in server.requests)


def test_any_question_is_answered_from_it_in_any_process(desk, box, server):
    ring(desk)
    other = desk.twin(box)
    assert ask(other, "repair", number="8").say == "It is a bell."
    assert ask(desk, "repair").say == ask(other, "repair").say == "It is the tandem of Eva."
    assert reads(server) == 1
    assert [row["source"] for row in desk.log()] == ["ahead", *["prefetched"] * 3]


def test_without_a_start_the_first_invocation_sets_it_off(desk, server):
    ask(desk, "hello")
    ask(desk, "hello")
    assert [request.path for request in server.requests] == ["/repairs/1"]


def test_one_that_is_being_read_is_joined_from_another_process(desk, box, server, threads):
    server.fail("hang")
    ring(desk, wait=False)
    server.wait_for(1)
    reply = threads.submit(desk.twin(box).ask, "repair")
    with pytest.raises(TimeoutError):
        reply.result(0.2)
    server.release()
    assert (reply.result().status, reads(server)) == ("ok", 1)


def test_nobody_waits_for_a_process_that_has_died(desk, box, server, clock, monkeypatch):
    monkeypatch.setattr(desk.deployment.store.answers, "renew", lambda *_: None)
    server.fail("hang")
    ring(desk, wait=False)
    server.wait_for(1)
    clock.advance(LEASE_S)
    assert desk.twin(box).ask("repair").status == "ok"
    server.release()


def test_it_is_for_the_verified_customer_of_that_call_alone(desk, server):
    ring(desk, verified=None)
    assert ask(desk, "repair").status == "unverified"
    ask(desk, "evas")
    assert reads(server) == 2, "a quick reply would say whose number this is"
    ring(desk, verified=TIM)
    assert ask(desk, "repair").say == "It is the tandem of Tim."
    ring(desk, "c2")
    assert reads(server) == 4


def test_it_is_sealed_and_not_in_the_log(desk):
    ring(desk)
    assert desk.database.value("SELECT count(reply) FROM answers") == 1
    with sqlite3.connect(desk.database.path) as db:
        assert "tandem" not in "".join(db.iterdump())


def test_its_age_is_bounded(desk, server, clock):
    ring(desk)
    clock.advance(MAX_AGE_S - 1)
    ask(desk, "repair")
    clock.advance(MAX_AGE_S)
    ask(desk, "repair")
    assert [row["source"] for row in desk.log() if row["tool"] == "repair"] == [
        "prefetched",
        "fresh",
    ]


@pytest.mark.parametrize(("left_s", "source"), [(TURN_S + 1, "fresh"), (TURN_S, "prefetched")])
def test_a_reply_renews_what_would_expire_before_the_next_question(desk, clock, left_s, source):
    ring(desk)
    clock.advance(MAX_AGE_S - left_s)
    ask(desk, "hello")
    clock.advance(left_s)
    ask(desk, "repair")
    assert desk.log()[-1]["source"] == source


@pytest.mark.parametrize(
    ("call", "outdates", "is_dropped"),
    [("c2", True, True), ("c2", False, False), ("c1", False, True)],
)
def test_a_change_to_its_system_or_a_write_in_its_call_drops_it(
    desk, box, server, clock, call, outdates, is_dropped
):
    ring(desk)
    clock.advance(1)
    assert desk.twin(box).ask("order", call=call, caller=None, outdates=outdates).status == "ok"
    clock.advance(1)
    ask(desk, "repair")
    assert reads(server) == 1 + is_dropped


def test_nothing_is_kept_while_a_lost_request_may_yet_change_it(desk, server, clock):
    ring(desk)
    server.fail("reset")
    assert ask(desk, "order", call="c2", caller=None).status == "unconfirmed"
    for wait_s, total in [(1, 2), (1, 3), (IN_FLIGHT_S, 4), (1, 4)]:
        clock.advance(wait_s)
        ask(desk, "repair")
        assert reads(server) == total


def test_a_write_reads_for_itself(desk, server):
    ring(desk)
    assert ask(desk, "collect").say == "a bell"
    assert reads(server) == 2


def test_a_failure_is_no_answer_and_is_not_repeated_ahead(desk, server, clock):
    server.fail(500, times=2)
    ring(desk)
    ask(desk, "hello")
    assert reads(server) == 1
    clock.advance(FAILED_S)
    ask(desk, "hello")
    assert (ask(desk, "repair").status, reads(server)) == ("ok", 3)


def test_its_errors_are_not_on_the_callers_account(desk, server):
    server.fail(400, times=None)
    for n in range(5):
        ring(desk, f"c{n}")
    assert reads(server) == 3
    server.heal()
    assert ask(desk, "repair").status == "ok"


def test_a_forged_number_soon_sets_off_nothing_and_its_owner_always_does(desk, server):
    for n in range(MOST_UNPROVEN + 2):
        ring(desk, f"own{n}")
        ask(desk, "hello", call=f"own{n}")
    server.requests.clear()
    for n in range(MOST_UNPROVEN + 2):
        ring(desk, f"forged{n}", verified=None)
    assert reads(server) == MOST_UNPROVEN


def test_the_totals_count_its_replies_and_have_no_tool_for_it(desk):
    ring(desk)
    ask(desk, "repair")
    desk.work()
    tallies = totals.ever(desk.deployment)
    assert {name: each.prefetch_hits for name, each in tallies.items()} == {"repair": 1}


def test_it_cannot_take_what_only_a_question_has():
    box = Toolbox()
    erp = box.system("erp", url="http://localhost")
    with pytest.raises(DeclarationError, match="before any question"):

        @box.read_ahead(erp)
        def repairs(number: str) -> None: ...


def test_a_calls_page_shows_it_without_calling_it_wasted(desk):
    ring(desk)
    ask(desk, "repair")
    (key,) = timeline.named(desk.deployment, "c1")
    (shown,) = timeline.timeline(desk.deployment, key).prefetches
    assert (shown.name, shown.wasted) == ("repairs", False)
