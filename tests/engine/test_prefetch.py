import pytest

from midcall import Call, Customer
from midcall.toolbox.call import Line
from midcall.toolbox.lookup import MAX_AGE_S
from tests.engine.desk import CALLER, EVA, TIM


@pytest.fixture
def desk(box, server, open_desk, directory):
    erp = box.system("erp", url=server.url, errors_per_hour=10)

    @box.read(prefetch=True)
    def balance(call: Call, customer: Customer) -> str:
        """Balance."""
        erp.get(f"/balance/{customer.id}")
        return f"For {customer.name}."

    @box.read()
    def broken() -> str:
        """Broken."""
        return erp.get("/broken").text

    @box.queued_write()
    def pay() -> None:
        """Pay."""

    return open_desk()


def start(desk, caller=CALLER, verified=EVA, wait=True):
    line = Line("tools", "c1", caller)
    desk.engine.expect(line)
    if wait:
        desk.bench.wait()
    if verified:
        desk.deployment.store.calls.verify(desk.deployment.call(line), verified)


def test_the_answer_is_ready_in_any_process_and_used_once(desk, box, server):
    start(desk)
    start(desk)
    other = desk.twin(box)
    assert other.ask("balance") == ("For Eva.", "ok")
    assert len(server.requests) == 1
    other.ask("balance")
    assert [row["source"] for row in other.log()] == ["ahead", "prefetched", "fresh"]


def test_an_answer_that_was_kept_before_an_upgrade_is_given(desk):
    start(desk)
    sealed = desk.deployment.store.vault.seal("As format two kept it.")
    desk.database.change("UPDATE answers SET reply = ? WHERE reply IS NOT NULL", [sealed])
    assert desk.ask("balance") == ("As format two kept it.", "ok")


def test_a_question_waits_for_a_prefetch_in_flight(desk, server, threads):
    server.fail("hang")
    start(desk, wait=False)
    server.wait_for(1)
    desk.database.flush()
    reply = threads.submit(desk.ask, "balance")
    server.release()
    assert reply.result().say == "For Eva."
    assert len(server.requests) == 1


def test_it_is_released_only_to_the_customer_it_was_read_for(desk):
    start(desk, verified=None)
    assert desk.ask("balance").status == "unverified"
    start(desk, verified=TIM)
    assert desk.ask("balance").say == "For Tim."
    assert desk.ask("balance", call="c2").status == "unverified"
    assert desk.ask("balance", caller="+31655509999").status == "unverified"
    assert not any("Eva" in row["reply"] for row in desk.log())


@pytest.mark.parametrize("caller", ["anonymous", "+31205550100", "+31655509999"])
def test_nothing_is_read_for_a_withheld_shared_or_unknown_number(desk, server, caller):
    start(desk, caller, verified=None)
    assert not server.requests


def test_it_expires(desk, server, clock):
    start(desk)
    clock.advance(MAX_AGE_S)
    desk.ask("balance")
    assert len(server.requests) == 2


def test_a_write_in_the_call_drops_it(desk, server):
    start(desk)
    desk.ask("pay")
    desk.ask("balance")
    assert len(server.requests) == 2


def test_a_failed_prefetch_is_not_an_answer(desk, server):
    server.fail(500)
    start(desk)
    assert desk.ask("balance").status == "ok"


def test_it_leaves_the_error_reserve_to_callers(desk, server):
    server.fail(400, times=6)
    for n in range(6):
        desk.ask("broken", caller=f"+3165550990{n}")
    desk.bench.wait()
    start(desk)
    assert len(server.requests) == 6
    assert desk.ask("balance").status == "ok"


def test_a_verification_ends_with_its_call_or_after_hours(desk, clock):
    start(desk)
    clock.advance(5 * 3600)
    assert desk.ask("balance").status == "unverified"
    start(desk)
    desk.event("call.ended")
    assert desk.ask("balance").status == "unverified"
