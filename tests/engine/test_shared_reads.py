"""One read can answer its question twice: while it is in flight, or once it comes late."""

import threading
import time
from functools import partial

import pytest

from midcall.engine import inflight_reads, reads, running_read
from midcall.sandbox import Response
from midcall.store.answers import Question
from midcall.toolbox.call import Invocation, Line
from midcall.toolbox.memory import Notes
from midcall.toolbox.reply import Reply, Source
from tests.engine.desk import CALLER, lookup
from tests.waiting import until

LINE = Line("tools", "c1", CALLER)


@pytest.fixture(autouse=True)
def a_write(box):
    @box.queued_write()
    def note() -> None:
        """Note."""


def ask_briefly(desk):
    (reply,) = desk.engine.answer([Invocation(LINE, "look", {})], ceiling_s=0.5)
    return reply


def on_finding_a_read(desk, monkeypatch, step):
    """Take the step when a question has found an earlier read, but not yet used it."""
    answers = desk.deployment.store.answers
    outdated = answers.outdated

    def after_the_step(*given):
        step()
        return outdated(*given)

    monkeypatch.setattr(answers, "outdated", after_the_step)


def test_a_repeated_question_joins_the_read_in_flight(box, erp, server, open_desk):
    lookup(box, erp, deadline_s=5)
    desk, invocation = open_desk(), Invocation(Line("vapi", "c1"), "look", {})
    replies = desk.engine.answer([invocation, invocation])
    assert [reply.source for reply in replies] == ["fresh", "joined"]
    assert len(server.requests) == 1


def test_callers_without_a_call_id_share_nothing(box, erp, server, open_desk, caplog):
    lookup(box, erp, deadline_s=0.5)
    desk = open_desk()
    server.fail("hang")
    assert desk.ask("look", call=None).status == "timeout"
    assert desk.ask("look", call=None).status == "ok"
    server.release()
    desk.bench.wait()
    desk.ask("look", call=None)
    assert len(server.requests) == 3
    assert not caplog.records


class TestReadInThisProcess:
    @pytest.fixture
    def runs(self):
        return []

    @pytest.fixture
    def desk(self, box, erp, server, open_desk, runs, monkeypatch):
        """Its question has missed the deadline, and the read is still in flight."""
        monkeypatch.setattr(running_read, "GRACE_S", 30)

        @box.read(deadline_s=10)
        def look() -> str:
            """Look."""
            runs.append(len(runs) + 1)
            return f"Reading {runs[-1]}: {erp.get('/record').status_code}."

        desk = open_desk()
        server.fail("hang")
        assert ask_briefly(desk).status == "timeout"
        return desk

    def test_a_write_in_the_call_outdates_it(self, desk):
        desk.ask("note")
        assert desk.ask("look").say == "Reading 2: 200."

    def test_a_repeat_that_runs_out_of_time_starts_nothing(self, desk, server, runs):
        assert ask_briefly(desk).status == "timeout"
        server.release()
        desk.bench.wait()
        assert runs == [1]

    def test_it_is_read_anew_if_it_fails(self, desk, server, monkeypatch):
        responses = iter([Response(500), Response(200)])
        monkeypatch.setattr(server, "handle", lambda request: next(responses))
        on_finding_a_read(desk, monkeypatch, server.release)
        assert desk.ask("look").say == "Reading 2: 200."


def test_a_late_read_that_never_ends_is_stopped(box, open_desk, monkeypatch):
    monkeypatch.setattr(running_read, "GRACE_S", 0)
    stopped = threading.Event()

    @box.read()
    def look() -> str:
        """Wait for ever."""
        try:
            while True:
                time.sleep(0.02)
        finally:
            stopped.set()

    assert ask_briefly(open_desk()).status == "timeout"
    assert stopped.wait(5)


class TestReadInAnotherProcess:
    @pytest.fixture
    def desk(self, box, erp, open_desk):
        lookup(box, erp, deadline_s=10)
        unblocked = threading.Event()

        @box.read(deadline_s=30)
        def blocked() -> str:
            """Wait."""
            return str(unblocked.wait(30))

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
            on_finding_a_read(other, monkeypatch, waiting.set)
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

    def test_whoever_waits_for_it_keeps_their_own_deadline(self, first, desk, box):
        assert ask_briefly(desk.twin(box)).status == "timeout"
        assert not first.done()

    def test_an_outdated_read_does_not_answer_for_a_newer_one(self, desk, clock):
        answers, question = desk.deployment.store.answers, Question("c1", "digest")
        answers.expect(question, clock.time() + 1, Source.JOINED, 10)
        answers.expect(question, clock.time(), Source.LATE, 10)
        answers.keep(question, clock.time(), Reply("Old."), 10, Notes())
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
        clock.advance(inflight_reads.LEASE_S)
        assert other.result() == [("Found.", "ok", "fresh")]
        assert not first.done()

    def test_a_living_process_renews_its_word(self, first, desk, clock):
        clock.advance(inflight_reads.LEASE_S)
        sql = "SELECT 1 FROM answers WHERE expires_at > ?"
        until(lambda: desk.database.value(sql, [clock.time()]))


class TestLateAnswer:
    @pytest.fixture
    def desk(self, box, erp, server, open_desk):
        lookup(box, erp, deadline_s=0.3)

        @box.event("call.started")
        def welcome() -> None:
            pass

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

    def test_taking_it_leaves_the_calls_other_answers(self, desk, server):
        server.fail("hang")
        assert desk.ask("look", number="7").status == "timeout"
        server.release()
        desk.bench.wait()
        assert [desk.ask("look").status, desk.ask("look", number="7").status] == ["ok", "ok"]
        assert len(server.requests) == 2

    def test_whoever_loses_the_race_for_it_gets_a_new_read(self, desk, box, monkeypatch):
        on_finding_a_read(desk, monkeypatch, partial(desk.twin(box).ask, "look"))
        (reply,) = desk.engine.answer([Invocation(LINE, "look", {})])
        assert reply == ("Found.", "ok", "fresh")

    def test_a_handler_in_the_call_leaves_it(self, desk, server):
        desk.event("call.started")
        assert len(desk.writes()) == 1
        desk.ask("look")
        assert len(server.requests) == 1

    def test_it_expires(self, desk, server, clock):
        clock.advance(reads.LATE_S)
        desk.ask("look")
        assert len(server.requests) == 2

    def test_a_write_in_the_call_drops_it(self, desk, server):
        desk.ask("note")
        desk.ask("look")
        assert len(server.requests) == 2
