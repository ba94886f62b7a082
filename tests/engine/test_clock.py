"""A system here still stalls when its reply is checked. `bench/` measures how punctually."""

import socket
import sys
import threading
import time

import pytest

from midcall import Call, limits
from midcall.engine import flights, reading, reads
from midcall.sandbox import AnySystem, Response
from midcall.store.answers import Question
from midcall.systems.breaker import FAILURES_IN_A_ROW, PROBE_S
from midcall.toolbox.call import Invocation, Line
from midcall.toolbox.reply import Reply, Source
from tests.engine.desk import CALLER
from tests.waiting import until

LINE = Line("tools", "c1", CALLER)


def lookup(box, system, name="look", deadline_s=0.2):
    def look(number: str = "") -> str:
        """Look."""
        system.get("/record", params={"number": number}).json()
        return "Found."

    look.__name__ = name
    box.read(deadline_s=deadline_s)(look)


@pytest.mark.parametrize("fault", ["hang", "drip"])
def test_the_reply_leaves_while_the_system_stalls(box, erp, server, open_desk, fault):
    lookup(box, erp)
    server.fail(fault)
    reply = open_desk().ask("look")
    assert reply.status == "timeout"
    assert reply.say.endswith("Shall I have someone call you back?")
    assert (server.in_flight, len(server.requests)) == (1, 1)


def test_the_reply_leaves_during_a_tls_stall(box, open_desk):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        lookup(box, box.system("erp", url=f"https://127.0.0.1:{silent.getsockname()[1]}"))
        assert "put you through" in open_desk("transfer = true").ask("look").say


def test_a_read_stuck_in_python_is_answered_and_then_stopped(box, open_desk, monkeypatch):
    monkeypatch.setattr(reading, "GRACE_S", 60 if sys.platform == "linux" else 0)
    stopped = threading.Event()

    @box.read(deadline_s=0.5)
    def spin() -> str:
        """Spin."""
        try:
            while True:
                pass
        finally:
            stopped.set()

    assert open_desk().ask("spin").status == "timeout"
    assert stopped.wait(5)


@pytest.mark.parametrize("fault", ["html", "endless", "reset", 500, 404])
def test_a_broken_answer_is_spoken_as_a_failure(box, erp, server, open_desk, fault):
    lookup(box, erp, deadline_s=5)
    server.fail(fault)
    assert open_desk().ask("look").status == "unavailable"
    assert len(server.requests) == 1


@pytest.mark.parametrize("method", ["get", "post"])
@pytest.mark.parametrize("fault", ["act_then_drop", "reset"])
def test_a_reused_connection_that_drops_is_not_sent_to_again(
    box, erp, server, open_desk, method, fault
):
    @box.read()
    def twice() -> str:
        """Twice."""
        getattr(erp, method)("/first")
        getattr(erp, method)("/second")
        return "Both."

    server.fail(fault, path="/second")
    assert open_desk().ask("twice").status == "unavailable"
    assert [request.path for request in server.requests] == ["/first", "/second"]


def test_a_write_that_never_left_has_certainly_failed(box, open_desk):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        erp = box.system("erp", url=f"http://127.0.0.1:{closed.getsockname()[1]}")

        @box.confirmed_write()
        def pay() -> None:
            """Pay."""
            erp.post("/payments")

        assert "nothing has changed" in open_desk().ask("pay").say


@pytest.mark.parametrize("result", [None, "", {"iban": "NL02"}])
def test_a_record_is_never_read_out(box, open_desk, result):
    @box.read()
    def raw() -> str:
        """Raw."""
        return result

    assert open_desk().ask("raw").status == "error"


def test_a_reply_is_one_line_of_bounded_length(box, open_desk):
    @box.read()
    def ramble() -> str:
        """Ramble."""
        return "One\nline\x1b. " * 1000

    say = open_desk().ask("ramble").say
    assert say.isprintable()
    assert limits.REPLY_CHARS - 20 < len(say) <= limits.REPLY_CHARS


def test_lookups_in_one_request_and_in_one_tool_run_side_by_side(box, open_desk):
    everyone = threading.Barrier(4, timeout=5)

    @box.read()
    def both(call: Call, side: str) -> str:
        """Both."""
        call.together(everyone.wait, everyone.wait)
        return side

    invocations = [Invocation(Line("vapi", "c1"), "both", {"side": side}) for side in "ab"]
    assert [reply.text for reply in open_desk().engine.answer(invocations)] == ["a", "b"]


def test_nothing_runs_for_a_request_that_waited_out_its_deadline(box, erp, server, open_desk):
    lookup(box, erp)
    invocation = Invocation(Line("vapi", "c1"), "look", {})
    (reply,) = open_desk().engine.answer([invocation], arrived=time.monotonic() - 1)
    assert reply.status == "busy"
    assert not server.requests


def test_a_full_system_is_busy_and_leaves_another_alone(box, server, open_desk, threads):
    with AnySystem() as calendar:
        lookup(box, box.system("erp", url=server.url, concurrency=2), deadline_s=0.4)
        lookup(box, box.system("calendar", url=calendar.url), "slots", deadline_s=5)
        desk = open_desk()
        server.fail("hang", times=None)
        hung = [threads.submit(desk.ask, "look", call=f"c{n}") for n in range(2)]
        server.wait_for(2)
        assert desk.ask("look", call="third").status in ("busy", "timeout")
        assert desk.ask("slots").status == "ok"
        assert {each.result().status for each in hung} == {"timeout"}
    server.heal()
    desk.bench.wait()
    assert len(server.requests) == 2
    assert desk.ask("look", call="later").status == "ok"


def test_the_breaker_opens_probes_and_closes(box, erp, server, open_desk, clock):
    lookup(box, erp, deadline_s=5)
    desk = open_desk()
    server.fail(503, times=FAILURES_IN_A_ROW + 1)
    for _ in range(20):
        assert desk.ask("look").status == "unavailable"
    assert len(server.requests) == FAILURES_IN_A_ROW
    clock.advance(PROBE_S)
    desk.ask("look")
    desk.ask("look")
    assert len(server.requests) == FAILURES_IN_A_ROW + 1
    clock.advance(PROBE_S)
    assert [desk.ask("look").status for _ in range(2)] == ["ok", "ok"]


def test_a_system_that_says_when_to_come_back_is_left_alone(box, erp, server, open_desk, clock):
    lookup(box, erp, deadline_s=5)
    desk = open_desk()
    server.fail(Response(429, headers={"Retry-After": "30"}))
    desk.ask("look")
    clock.advance(29)
    assert desk.ask("look").status == "unavailable"
    clock.advance(1)
    assert desk.ask("look").status == "ok"
    assert len(server.requests) == 2


def test_a_repeated_question_joins_the_read_in_flight(box, erp, server, open_desk):
    lookup(box, erp, deadline_s=5)
    desk, invocation = open_desk(), Invocation(Line("vapi", "c1"), "look", {})
    replies = desk.engine.answer([invocation, invocation])
    assert [reply.source for reply in replies] == ["fresh", "joined"]
    assert len(server.requests) == 1


class TestReadInAnotherProcess:
    @pytest.fixture
    def desk(self, box, erp, open_desk):
        lookup(box, erp, deadline_s=10)
        unblocked = threading.Event()

        @box.read(deadline_s=30)
        def blocked() -> str:
            """Wait."""
            return str(unblocked.wait(30))

        @box.queued_write()
        def note() -> None:
            """Note."""

        desk = open_desk()
        desk.unblock = unblocked.set
        return desk

    @pytest.fixture
    def first(self, desk, server, threads):
        """The reply to a question whose read hangs, and has been announced."""
        server.fail("hang")
        reply = threads.submit(desk.ask, "look")
        server.wait_for(1)
        until(lambda: desk.database.value("SELECT 1 FROM answers"))
        yield reply
        server.release()

    @pytest.fixture
    def join(self, desk, box, threads, monkeypatch):
        """Ask the same in yet another process, and return once that is waiting."""

        def join():
            other, waiting = desk.twin(box), threading.Event()
            answers = other.deployment.store.answers
            outdated = answers.outdated
            monkeypatch.setattr(answers, "outdated", lambda *all: waiting.set() or outdated(*all))
            reply = threads.submit(other.engine.answer, [Invocation(LINE, "look", {})])
            assert waiting.wait(5)
            return reply

        return join

    def test_all_who_ask_meanwhile_share_it(self, first, join, server):
        others = [join(), join()]
        server.release()
        assert first.result().say == "Found."
        assert [each.result() for each in others] == [[("Found.", "ok", "joined")]] * 2
        assert len(server.requests) == 1

    def test_whoever_asks_afterwards_gets_a_new_read(self, first, desk, box, server):
        server.release()
        first.result()
        desk.ask("look")
        desk.database.flush()
        desk.twin(box).ask("look")
        assert len(server.requests) == 3

    def test_a_write_in_the_call_outdates_it(self, first, desk, box, server):
        desk.ask("note")
        assert desk.twin(box).ask("look").status == "ok"
        assert not first.done()

    def test_an_outdated_read_does_not_answer_for_a_newer_one(self, desk, clock):
        answers, question = desk.deployment.store.answers, Question("c1", "digest")
        answers.expect(question, clock.time() + 1, Source.JOINED, 10)
        answers.expect(question, clock.time(), Source.LATE, 10)
        answers.keep(question, clock.time(), Reply("Old."), 10)
        desk.database.flush()
        assert not answers.find(question).ready

    def test_it_is_passed_on_while_its_request_waits_for_another(self, desk, join, server, threads):
        asked = [Invocation(LINE, "blocked", {}), Invocation(LINE, "look", {})]
        server.fail("hang")
        both = threads.submit(desk.engine.answer, asked)
        server.wait_for(1)
        until(lambda: desk.database.value("SELECT count(*) FROM answers") == 2)
        other = join()
        server.release()
        assert other.result() == [("Found.", "ok", "joined")]
        assert not both.done()
        desk.unblock()

    def test_it_is_read_anew_if_it_fails(self, first, join, server, monkeypatch):
        other, responses = join(), iter([Response(500), Response(200, b"{}")])
        monkeypatch.setattr(server, "handle", lambda request: next(responses))
        server.release()
        assert first.result().status == "unavailable"
        assert other.result() == [("Found.", "ok", "fresh")]

    def test_nobody_waits_for_a_process_that_has_died(self, first, join, desk, clock, monkeypatch):
        other = join()
        monkeypatch.setattr(desk.deployment.store.answers, "expect", lambda *all: None)
        desk.database.flush()
        clock.advance(flights.LEASE_S)
        assert other.result() == [("Found.", "ok", "fresh")]
        assert not first.done()

    def test_a_living_process_renews_its_word(self, first, desk, clock):
        clock.advance(flights.LEASE_S)
        sql = "SELECT 1 FROM answers WHERE expires_at > ?"
        until(lambda: desk.database.value(sql, [clock.time()]))


class TestLateAnswer:
    @pytest.fixture
    def desk(self, box, erp, server, open_desk):
        lookup(box, erp, deadline_s=0.3)

        @box.queued_write()
        def note() -> None:
            """Note."""

        desk = open_desk()
        server.fail("hang")
        assert desk.ask("look").status == "timeout"
        server.release()
        desk.bench.wait()
        return desk

    def test_any_process_gives_it_once(self, desk, box, server):
        assert desk.twin(box).ask("look").status == "ok"
        assert len(server.requests) == 1
        desk.ask("look")
        assert len(server.requests) == 2

    @pytest.mark.parametrize("other", [{"call": "c2"}, {"caller": "+31655509999"}, {"number": "7"}])
    def test_it_is_only_for_its_own_question(self, desk, server, other):
        desk.ask("look", **other)
        assert len(server.requests) == 2

    def test_it_expires(self, desk, server, clock):
        clock.advance(reads.LATE_S)
        desk.ask("look")
        assert len(server.requests) == 2

    def test_a_write_in_the_call_drops_it(self, desk, server):
        desk.ask("note")
        desk.ask("look")
        assert len(server.requests) == 2
