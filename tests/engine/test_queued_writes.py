from datetime import datetime
from uuid import UUID

import pytest

from midcall import Call, Event, Moment, Toolbox
from midcall.engine import attempt, write_checker
from midcall.engine.relay import Relay
from midcall.store.ledger import NotAllowed
from midcall.toolbox.call import Turn


@pytest.fixture
def tools(box, erp):
    @box.queued_write(key=["topic"], say="I'll pass on {topic}.")
    def note(call: Call, topic: str, text: str = "") -> None:
        """Note."""
        erp.post("/notes", json={"id": call.write_key, "text": text})

    @box.queued_write(subject="address", repeatable=True)
    def move(street: str) -> None:
        """Move."""
        erp.put("/address", json=street)

    @box.queued_write(subject="reminder", after_call=True)
    def remind(when: Moment) -> None:
        """Remind."""
        erp.post("/reminders", json=when)

    @box.queued_write(key=[], after_call=True)
    def rate(stars: int) -> None:
        """Rate."""
        erp.post("/ratings", json=stars)

    return box.tools


@pytest.fixture
def desk(tools, open_desk):
    return open_desk()


def sent(server):
    return [request.json() for request in server.requests if request.body]


def test_it_answers_at_once_and_the_worker_does_it_once(desk, server):
    assert desk.ask("note", topic="Rent") == ("I'll pass on Rent.", "queued")
    assert desk.ask("note", topic="Rent").status == "queued"
    assert not server.requests
    desk.work()
    assert desk.ask("note", topic="Rent") == ("I'll pass on Rent.", "queued")
    desk.work()
    key = desk.writes()[0].key
    assert sent(server) == [{"id": key, "text": ""}]
    assert str(UUID(key, version=4)) == key


def test_a_repeat_in_other_letters_hears_the_original_reply(desk):
    assert desk.ask("note", topic="Rent") == desk.ask("note", topic="rent.")


def test_a_correction_that_comes_too_late_says_so(desk, server):
    desk.ask("note", topic="rent", text="first")
    assert desk.ask("note", topic="rent", text="second").status == "unchanged"
    desk.work()
    assert [each["text"] for each in sent(server)] == ["first"]


def test_an_unavailable_system_is_tried_later_under_the_same_key(desk, server):
    server.fail(429)
    desk.ask("note", topic="rent")
    desk.work()
    desk.work(after_s=0.5)
    assert (desk.states(), len(server.requests)) == (["queued"], 1)
    desk.work(after_s=1)
    assert desk.states() == ["done"]
    assert len({each["id"] for each in sent(server)}) == 1


def test_out_of_attempts_it_goes_to_a_person(desk, server):
    server.fail(429, times=None)
    desk.ask("note", topic="rent")
    for _ in range(attempt.ATTEMPTS + 2):
        desk.work(after_s=attempt.LONGEST_BACKOFF_S)
    assert desk.writes()[0].attention == "failed"
    assert len(server.requests) == attempt.ATTEMPTS


@pytest.mark.parametrize(("fault", "attention"), [(400, "failed"), (500, "unknown")])
def test_a_rejected_or_unknown_write_is_never_sent_again(desk, server, fault, attention):
    server.fail(fault)
    desk.ask("note", topic="rent")
    for _ in range(3):
        desk.work(after_s=1000)
    assert desk.writes()[0].attention == attention
    assert len(server.requests) == 1


def test_it_runs_again_once_its_check_shows_that_it_never_happened(tools, open_desk, server):
    tools["note"].check(never_happened)
    desk = open_desk()
    server.fail(500)
    desk.ask("note", topic="rent")
    desk.work()
    desk.work()
    assert desk.states() == ["unknown"]
    desk.work(after_s=attempt.VISIBLE_S)
    desk.work(after_s=1)
    assert (desk.states(), len(server.requests)) == (["done"], 2)


def test_checks_grow_ever_rarer_so_that_they_spare_the_system(tools, erp, open_desk, server):
    tools["note"].check(lambda call: erp.get("/notes").json())
    desk = open_desk()
    server.fail(500, times=None)
    desk.ask("note", topic="rent")
    for _ in range(40):
        desk.work(after_s=1)
    assert [request.method for request in server.requests] == ["POST"] + ["GET"] * 6


def never_happened() -> None:
    return None


def test_a_repeatable_write_is_repeated_but_not_for_ever(desk, server):
    server.fail("reset", times=None)
    desk.ask("move", street="Mill Lane")
    for _ in range(3 * write_checker.ATTEMPTS):
        desk.work(after_s=1000)
    assert (desk.states(), len(server.requests)) == (["failed"], write_checker.ATTEMPTS)


def test_writes_on_one_subject_keep_their_order_through_a_retry(desk, server):
    server.fail(429)
    desk.ask("move", street="Mill Lane")
    desk.ask("move", street="High Street")
    desk.work()
    desk.work(after_s=2)
    assert sent(server) == ["Mill Lane", "Mill Lane", "High Street"]


def test_a_repeatable_write_cannot_overtake_its_successor(desk, server):
    server.fail("reset")
    desk.ask("move", street="Mill Lane")
    desk.ask("move", street="High Street")
    desk.work()
    desk.work()
    desk.work(after_s=attempt.IN_FLIGHT_S - 1)
    assert sent(server) == ["Mill Lane"]
    desk.work(after_s=2)
    desk.work(after_s=2)
    assert sent(server) == ["Mill Lane", "Mill Lane", "High Street"]


def test_tomorrow_is_fixed_when_it_is_asked(desk, server, clock):
    clock.advance(13 * 3600 + 58 * 60)
    desk.ask("remind", when="tomorrow 14:00")
    clock.advance(300)
    desk.event("call.ended")
    desk.work()
    assert datetime.fromisoformat(sent(server)[0]).isoformat() == "2027-03-02T14:00:00+01:00"


def test_a_held_write_waits_for_the_end_and_the_last_correction_wins(desk, server):
    for hour in (9, 11, 9, 15):
        assert desk.ask("remind", when=f"2027-03-04T{hour:02}:00").status == "queued"
    desk.work(after_s=600)
    assert not server.requests
    desk.event("call.ended")
    desk.work()
    assert sent(server) == ["2027-03-04T15:00:00+01:00"]
    assert not any(write.attention for write in desk.writes())


def test_a_held_write_takes_a_corrected_detail_and_ignores_another_platform_s_end(desk, server):
    desk.engine.receive([Event("call.ended", "vapi", "c1")])
    for stars in (2, 4, 4):
        desk.ask("rate", stars=stars)
        desk.work()
    desk.event("call.ended")
    desk.work()
    assert (sent(server), desk.states()) == ([4], ["failed", "done"])


def test_a_call_that_never_ends_releases_its_writes_on_a_timer(desk, server):
    desk.ask("remind", when="2027-03-04T09:00")
    desk.work(after_s=3600)
    assert desk.states() == ["done"]


def test_state_only_advances_when_the_end_overtakes_the_start(desk):
    desk.event("call.ended")
    desk.event("call.started")
    desk.ask("remind", when="2027-03-04T09:00")
    desk.work()
    assert desk.states() == ["done"]


def test_a_handler_runs_once_with_all_that_is_known(box, tools, open_desk, threads):
    seen = []

    @box.event("call.ended")
    def archive(event: Event) -> None:
        seen.append(event)

    desk, turns = open_desk(), [Turn("caller", "Hello")]
    desk.ask("note", topic="rent")
    list(threads.map(lambda _: desk.event("call.ended", raw={"n": 1}), range(8)))
    desk.event("call.analysed", transcript=turns, summary="Asked about rent.")
    desk.work()
    (event,) = seen
    assert (event.raw, event.transcript, event.summary) == ({"n": 1}, turns, "Asked about rent.")
    assert event.exchanges == [("note", "queued", "I'll pass on rent.")]


def test_a_slow_tool_does_not_hold_up_another(desk, server):
    server.fail("hang", times=None, path="/notes")
    for call in range(100):
        desk.ask("note", topic="rent", call=f"c{call}")
    desk.ask("move", street="Mill Lane")
    Relay(desk.deployment).dispatch()
    server.wait_for(lambda: any(request.status for request in server.requests))
    assert [request.path for request in server.requests if request.status] == ["/address"]


def without_text(topic: str) -> None:
    """Note."""


def with_another(topic: str, text: str, urgency: int) -> None:
    """Note."""


@pytest.mark.parametrize("changed", [None, without_text, with_another])
def test_a_deploy_that_breaks_a_queued_write_hands_it_to_a_person(desk, server, changed):
    desk.ask("note", topic="rent", text="Ring after five.")
    box = Toolbox()
    if changed:
        changed.__name__ = "note"
        box.queued_write()(changed)
    deployed = desk.twin(box).deployment
    Relay(deployed).dispatch()
    deployed.close(5)
    assert desk.writes()[0].attention == "failed"
    desk.ledger.retry(1, "someone")
    desk.work()
    assert sent(server)[0]["text"] == "Ring after five."


def test_a_person_cannot_retry_what_the_caller_has_since_repeated(desk, server):
    server.fail(400)
    desk.ask("note", topic="rent")
    desk.work()
    desk.ask("note", topic="rent")
    desk.work()
    for write_id in (1, 2):
        with pytest.raises(NotAllowed):
            desk.ledger.retry(write_id, "someone")
