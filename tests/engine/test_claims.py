"""How a request stands to earlier writes, where several of them have a say."""

import pytest

from midcall.engine.attempt import VISIBLE_S
from midcall.limits import ANSWER_S
from midcall.toolbox.call import Invocation, Line
from tests.engine.test_confirmed_writes import FRIDAY, THURSDAY, bookings  # noqa: F401
from tests.engine.test_queued_writes import sent, tools  # noqa: F401


@pytest.fixture
def desk(box, erp, bookings, tools, open_desk):  # noqa: F811
    def send(item: str) -> None:
        """Send."""
        erp.post("/items", json=item)

    for name, declare in {
        "order": box.confirmed_write(),
        "agree": box.confirmed_write(read_back=True),
        "agree_too": box.confirmed_write(read_back=True),
        "wish": box.queued_write(after_call=True),
    }.items():
        send.__name__ = name
        declare(send)
    return open_desk()


@pytest.fixture
def unheard(desk, server):
    """Thursday is booked, and the caller has only heard that it is not confirmed."""
    server.fail("act_then_drop")
    desk.ask("book", when=THURSDAY)
    desk.work()


def test_a_redelivery_hears_its_own_write_whatever_came_before_and_after(desk, server):
    desk.ask("book", when="some time", id="first"), desk.log()
    first = desk.ask("book", when=THURSDAY, id="first")
    desk.ask("cancel", when=THURSDAY)
    assert desk.ask("book", when=THURSDAY, id="first") == first
    assert len(sent(server)) == 1


def test_a_reused_invocation_id_hears_nothing_of_its_write(desk):
    desk.ask("book", when=THURSDAY, id="same")
    assert "Booked" not in desk.ask("book", when=FRIDAY, id="same").say


def test_empty_invocation_ids_are_not_one_id(desk, server):
    for item in ("lamp", "bell"):
        desk.engine.answer([Invocation(Line("vapi", "c1"), "order", {"item": item}, "")])
    assert sent(server) == ["lamp", "bell"]


def test_an_open_write_is_asked_about_until_it_ends_and_holds_up_no_other(desk, server, clock):
    server.fail("reset")
    desk.ask("book", when=THURSDAY)
    assert desk.ask("order", item="lamp").status == "ok"
    clock.advance(VISIBLE_S)
    assert desk.ask("book", when=THURSDAY).status == "unconfirmed"


def test_an_unheard_success_is_simply_confirmed_after_other_writes(desk, unheard):
    desk.ask("order", item="lamp")
    assert desk.ask("book", when=THURSDAY) == ("Found for Eva.", "ok")


def test_an_unheard_success_can_be_cancelled_at_once(desk, server, unheard):
    assert desk.ask("cancel", when=THURSDAY).status == "ok"


def test_an_unheard_success_that_staff_have_undone_is_not_announced(
    desk,
    bookings,  # noqa: F811
    clock,
    unheard,
):
    bookings.clear()
    clock.advance(VISIBLE_S)
    assert desk.ask("book", when=FRIDAY).status == "ok"


def test_each_doubt_has_its_own_question(desk):
    desk.ask("order", item="lamp"), desk.ask("order", item="bell")
    assert "something else since" in desk.ask("order", item="lamp").say
    assert "much like that in this call" in desk.ask("order", item="a bell").say


def test_a_held_write_is_asked_for_again_without_a_question(desk, server):
    assert {desk.ask("wish", item=item).status for item in ("lamp", "bell", "lamp")} == {"queued"}
    desk.event("call.ended")
    desk.work()
    assert sorted(sent(server)) == ["bell", "lamp"]


def test_a_write_lines_up_behind_the_newest_open_one_on_its_subject(desk):
    for street in ("Mill Lane", "High Street", "Dock Road"):
        desk.ask("move", street=street)
    desk.ledger.resolve(3, "done", "someone")
    desk.ask("note", topic="Rent"), desk.ask("move", street="Quay")
    assert [write.after_id for write in desk.writes()] == [None, 1, 2, None, 2]


def test_a_write_after_the_call_s_end_keeps_its_lease(desk, server, clock, threads):
    desk.event("call.ended")
    server.fail("hang")
    reply = threads.submit(desk.ask, "order", item="lamp")
    server.wait_for(1)
    clock.advance(1)
    desk.ledger.expire_leases(doubt_s=0)
    assert desk.states() == ["running"]
    server.release()
    assert reply.result().status == "ok"


def test_a_read_back_withdraws_none_of_another_tool(desk):
    desk.ask("agree", item="lamp"), desk.ask("agree_too", item="bell")
    assert desk.ask("agree", item="lamp", confirmed=True).status == "ok"


def test_a_yes_to_the_values_is_no_yes_to_a_second_time(desk, server):
    for call in ("c1", "c2"):
        desk.ask("agree", item="lamp", call=call)
    desk.ask("agree", item="lamp", confirmed=True)
    assert "a second time?" in desk.ask("agree", item="lamp", call="c2", confirmed=True).say
    assert sent(server) == ["lamp"]


def test_only_a_yes_that_comes_too_soon_prolongs_the_wait(desk, clock):
    desk.ask("order", item="lamp")
    for answer in (True, False, True):
        reply = desk.ask("order", item="lamp", call="redial", confirmed=answer)
        clock.advance(0.75 * ANSWER_S)
    assert reply.status == "ok"
