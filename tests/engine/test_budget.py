from concurrent.futures import as_completed
from contextlib import closing
from functools import partial

import pytest

from midcall import RequestFailed, Unavailable
from midcall.sandbox import Response
from midcall.store.budgets import WINDOW_S
from midcall.systems import budget
from tests.waiting import until


@pytest.fixture
def desk(box, server, open_desk):
    erp = box.system("erp", url=server.url, errors_per_hour=10)
    server.handler = lambda request: Response(400) if request.path == "/bad" else {}

    @box.read(deadline_s=5)
    def look(path: str) -> str:
        """Look."""
        erp.get(path)
        return "Found."

    @box.queued_write()
    def note() -> None:
        """Note."""
        erp.post("/bad")

    return open_desk()


def number(n):
    return f"+316555077{n:02}"


def errors(server):
    return sum(request.path == "/bad" for request in server.requests)


def test_it_stops_before_the_tenth_error_whatever_succeeds_in_between(desk, server):
    good = []
    for n in range(11):
        desk.ask("look", path="/bad", caller=number(n))
        good.append(desk.ask("look", path="/good").status)
    assert errors(server) == 9
    assert good == ["ok"] * 8 + ["unavailable"] * 3
    assert "budget" in desk.log()[-1]["error"]


def test_it_outlasts_a_restart_and_returns_after_the_hour(desk, box, server, clock):
    for n in range(9):
        desk.ask("look", path="/bad", caller=number(n))
    desk.deployment.close()
    restarted = desk.twin(box)
    clock.advance(3599)
    assert restarted.ask("look", path="/good").status == "unavailable"
    clock.advance(WINDOW_S - 3599)
    assert restarted.ask("look", path="/good").status == "ok"


def test_requests_in_flight_count_across_processes(desk, box, server, threads):
    desks = [desk, desk.twin(box)] * 10
    server.fail("hang", times=None)
    replies = [
        threads.submit(each.ask, "look", path="/bad", call=f"c{n}", caller=number(n))
        for n, each in enumerate(desks)
    ]
    server.wait_for(9)
    next(as_completed(replies))
    server.heal()
    assert {reply.result().status for reply in replies} == {"busy", "unavailable"}
    assert errors(server) == 9


def test_successes_spend_nothing(desk, threads):
    replies = threads.map(lambda n: desk.ask("look", path="/good", call=f"c{n}"), range(60))
    assert {reply.status for reply in replies} == {"ok"}
    desk.deployment.close()
    assert desk.deployment.store.budgets.use("erp").total == 0


def test_a_run_of_successes_shares_a_permit_and_an_idle_one_returns(desk, monkeypatch):
    monkeypatch.setattr(budget, "TERM_S", 60)
    monkeypatch.setattr(budget, "IDLE_S", 0.5)
    for _ in range(5):
        desk.ask("look", path="/good")
    assert desk.database.value("SELECT seq FROM sqlite_sequence WHERE name = 'budget'") < 5
    until(lambda: desk.deployment.store.budgets.use("erp").total == 0, timeout_s=5)


def test_work_that_no_caller_waits_for_keeps_no_permit(desk, monkeypatch):
    monkeypatch.setattr(budget, "TERM_S", 60)
    desk.deployment.run_task(partial(desk.deployment.systems["erp"].get, "/good"))
    desk.database.flush()
    assert desk.deployment.store.budgets.use("erp").total == 0


def test_the_permits_of_a_dead_process_become_errors(desk, clock):
    for _ in range(9):
        desk.deployment.store.budgets.reserve("erp", 9, wait_s=5)
    clock.advance(100)
    assert desk.ask("look", path="/good").status == "unavailable"


def test_without_the_database_reads_go_on_until_the_first_error(desk, server):
    with closing(desk.database.connect()) as other:
        other.execute("BEGIN EXCLUSIVE")
        paths = ["/good", "/good", "/bad", "/bad"]
        assert [desk.ask("look", path=p).status for p in paths] == [
            "ok",
            "ok",
            "unavailable",
            "busy",
        ]
    desk.database.flush()
    assert desk.deployment.store.budgets.use("erp").errors == errors(server) == 1


def test_queued_work_leaves_a_reserve_for_callers(desk, server, clock):
    desk.ask("look", path="/good")
    for call in range(12):
        desk.ask("note", call=f"c{call}", caller=number(call))
    desk.work()
    assert errors(server) == 6
    assert sorted(desk.states()) == ["failed"] * 6 + ["queued"] * 6
    assert desk.ask("look", path="/good").status == "ok"
    assert {w.due_at - clock.time() for w in desk.writes() if w.state == "queued"} == {WINDOW_S}
    desk.work(after_s=WINDOW_S)
    assert errors(server) == 12


@pytest.fixture
def lasting_permits(monkeypatch):
    monkeypatch.setattr(budget, "TERM_S", 60)
    monkeypatch.setattr(budget, "IDLE_S", 5)


def test_a_permit_that_is_handed_on_lifts_no_limit(desk, server, lasting_permits):
    for n in (1, 1, 1, 2, 3, 4):
        desk.ask("look", path="/bad", caller=number(n))
    assert desk.ask("look", path="/good", caller=number(5)).status == "ok"
    assert desk.ask("look", path="/bad", caller=number(1)).status == "unavailable"
    with pytest.raises(Unavailable):
        desk.deployment.run_task(partial(desk.deployment.systems["erp"].get, "/bad"))
    assert errors(server) == 6


def test_an_error_beside_a_permit_that_lies_idle(desk, server, threads, lasting_permits):
    server.fail("hang", path="/bad")
    failing = threads.submit(desk.ask, "look", path="/bad")
    server.wait_for(1)
    desk.ask("look", path="/good")
    server.release()
    assert failing.result().status == "unavailable"
    assert desk.ask("look", path="/good").status == "ok"


def test_an_error_while_the_budget_is_read_counts(desk, server, monkeypatch):
    budgets = desk.deployment.store.budgets

    def overtaken(system):
        monkeypatch.undo()
        use = budgets.use(system)
        desk.ask("look", path="/bad", call="another")
        return use

    for _ in range(2):
        desk.ask("look", path="/bad")
    monkeypatch.setattr(budgets, "use", overtaken)
    desk.ask("look", path="/bad")
    assert errors(server) == 3


def test_a_success_frees_only_its_own_place_in_a_share(desk, server, threads):
    desk.ask("look", path="/bad")
    server.fail("hang", times=None, path="/bad")
    replies = [threads.submit(desk.ask, "look", path="/bad")]
    server.wait_for(2)
    desk.ask("look", path="/good")
    replies += [threads.submit(desk.ask, "look", path="/bad", call=call) for call in "ab"]
    until(lambda: errors(server) > 3 or any(reply.done() for reply in replies))
    assert errors(server) == 3
    server.heal()


def test_an_outage_is_not_held_against_all_who_withhold_their_number(desk, server):
    server.fail(503, times=3)
    for n in range(3):
        desk.ask("look", path="/good", call=f"c{n}", caller=None)
    desk.ask("look", path="/good")
    for n in range(3):
        desk.ask("look", path="/bad", caller=number(n))
    assert desk.deployment.store.budgets.use("erp").errors == 6
    assert desk.ask("look", path="/good", call="later", caller=None).status == "ok"


def test_work_for_no_caller_counts_beside_theirs(desk):
    desk.ask("look", path="/bad")
    with pytest.raises(RequestFailed):
        desk.deployment.run_task(partial(desk.deployment.systems["erp"].get, "/bad"))
    assert desk.deployment.store.budgets.use("erp").errors == 2


def test_without_the_database_nothing_is_risked_once_half_is_spent(desk):
    for n in range(4):
        desk.ask("look", path="/bad", caller=number(n))
    with closing(desk.database.connect()) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert desk.ask("look", path="/good").status == "busy"
