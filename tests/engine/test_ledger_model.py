"""The real ledger against a small model of one call that books and cancels two slots."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from midcall.settings import load_settings
from midcall.store.claim import Verdict
from midcall.store.ledger import NotAllowed, Outcome
from midcall.store.log import Entry
from midcall.store.store import Store
from midcall.store.writes import Write
from midcall.testing import FakeClock
from tests.conftest import MONDAY

LEASE_S = 30
OPEN = ("queued", "running", "unknown")


@dataclass
class Modelled:
    id: int
    tool: str
    slot: str
    state: str
    attempt: int
    after: "Modelled | None"
    heard: bool = False


class Ledgers(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.clock = TemporaryDirectory(), FakeClock(MONDAY)
        self.store = Store(load_settings(Path(self.folder.name), {}), self.clock)
        self.ledger = self.store.ledger
        self.model: list[Modelled] = []
        self.delivered: dict[str, tuple[tuple[str, str], Modelled]] = {}
        self.attempts: list[tuple[Write, Modelled]] = []

    def teardown(self):
        self.store.database.close()
        self.folder.cleanup()

    @rule(
        tool=st.sampled_from(["book", "cancel", "note"]),
        slot=st.sampled_from("ab"),
        invocation=st.sampled_from([None, None, "i", "j"]),
    )
    def invoke(self, tool, slot, invocation):
        now, intent = self.clock.time(), f"{tool}:{slot}"
        new = Write("p", "c", None, "en", tool, "queued", now, now, now, subjects=slot)
        new.intent = new.details = intent
        if tool != "note":
            new.kind, new.state, new.told = "confirmed", "running", "nothing"
            new.attempt, new.due_at = 1, now + LEASE_S
        entry = Entry(
            now, "p", "c", invocation, None, "en", tool, "{}", "{}", "", "", "", 0, "[]", None
        )
        expected, about = self.foresee(tool, slot, invocation)
        verdict, write, _ = self.ledger.claim(new, entry, None, wait_s=5)
        assert verdict is expected
        if verdict is Verdict.NEW:
            about = Modelled(write.id, tool, slot, new.state, new.attempt, after=about)
            self.model.append(about)
            if about.state == "running":
                self.attempts.append((write, about))
        assert write.id == about.id
        if invocation and verdict in (Verdict.NEW, Verdict.REPEAT, Verdict.UNHEARD):
            self.delivered[invocation] = (tool, slot), about
        if verdict in (Verdict.REPEAT, Verdict.UNHEARD) and about.state == "done":
            self.ledger.tell(write, "outcome")
            about.heard = True

    def foresee(self, tool, slot, invocation):
        if invocation in self.delivered:
            asked, seen = self.delivered[invocation]
            if asked != (tool, slot):
                return Verdict.CONFLICT, seen
            return Verdict.REPEAT if seen.slot == slot else Verdict.UNHEARD, seen
        on_slot = [w for w in self.model if w.slot == slot and w.state != "failed"]
        if on_slot and on_slot[-1].tool == tool:
            return Verdict.REPEAT, on_slot[-1]
        if tool == "note":
            return Verdict.NEW, next((w for w in reversed(on_slot) if w.state in OPEN), None)
        for rival in reversed(self.model):
            if rival.state in OPEN and (rival.slot == slot or rival.tool == tool):
                return Verdict.BLOCKED, rival
            if (rival.state, rival.tool, rival.heard) == ("done", tool, False):
                return Verdict.UNHEARD, rival
        return Verdict.NEW, None

    @precondition(lambda self: self.model)
    @rule(data=st.data())
    def redis_delivers_any_id(self, data):
        write = data.draw(st.sampled_from(self.model))
        may_start = write.state == "queued" and not (write.after and write.after.state in OPEN)
        started = self.ledger.start([write.id, write.id], LEASE_S)
        assert len(started) == may_start
        if started:
            write.state, write.attempt = "running", write.attempt + 1
            self.attempts.append((started[0], write))

    @precondition(lambda self: self.attempts)
    @rule(data=st.data(), state=st.sampled_from(["done", "failed", "unknown", "queued"]))
    def any_attempt_reports_however_late(self, data, state):
        attempt, write = data.draw(st.sampled_from(self.attempts))
        counts = attempt.attempt == write.attempt and write.state in ("running", "unknown")
        assert self.ledger.finish(attempt, Outcome(state)) == counts
        if counts:
            write.state = state

    @precondition(lambda self: self.attempts)
    @rule(data=st.data())
    def a_slow_check_reports(self, data):
        attempt, write = data.draw(st.sampled_from(self.attempts))
        before = self.ledger.get(write.id).due_at
        self.ledger.check_again(attempt, None)
        counts = attempt.attempt == write.attempt and write.state == "unknown"
        assert self.ledger.get(write.id).due_at == (None if counts else before)

    @rule()
    def every_process_crashes(self):
        self.store.database.close()
        self.clock.advance(LEASE_S + 1)
        self.ledger.expire_leases(doubt_s=0)
        for write in self.model:
            if write.state == "running":
                write.state = "unknown"

    @precondition(lambda self: self.model)
    @rule(data=st.data())
    def a_person_retries(self, data):
        write = data.draw(st.sampled_from(self.model))
        waiting = {"failed", "queued"} if write.state == "unknown" else {"failed"}
        later = {w.state for w in self.model if w.id > write.id and w.slot == write.slot}
        if write.state in ("failed", "unknown") and later <= waiting:
            self.ledger.retry(write.id, "someone")
            write.state = "queued"
        else:
            with pytest.raises(NotAllowed):
                self.ledger.retry(write.id, "someone")

    @precondition(lambda self: self.model)
    @rule(data=st.data(), state=st.sampled_from(["done", "failed"]))
    def a_person_resolves(self, data, state):
        write = data.draw(st.sampled_from(self.model))
        if write.state == "running" or (write.state, state) == ("done", "failed"):
            with pytest.raises(NotAllowed):
                self.ledger.resolve(write.id, state, "someone")
        else:
            self.ledger.resolve(write.id, state, "someone")
            write.state = state

    @invariant()
    def the_ledger_agrees_and_shows_every_doubt(self):
        rows = self.store.database.rows("SELECT state, attempt, attention FROM writes ORDER BY id")
        assert [row[:2] for row in rows] == [(w.state, w.attempt) for w in self.model]
        assert all(attention for state, _, attention in rows if state == "unknown")


TestLedger = Ledgers.TestCase
TestLedger.settings = settings(max_examples=80, stateful_step_count=40)
