"""What stands in the way of a person's retry, and what an earlier attempt may still change."""

from contextlib import nullcontext

import pytest

from midcall import Event
from midcall.store.ledger import MaybeRedone, NotAllowed, Outcome


@pytest.fixture
def desk(box, erp, open_desk):
    def send(item: str) -> None:
        """Send."""
        erp.post("/items", json=item)

    for name in ("order", "cancel"):
        send.__name__ = name
        box.queued_write(subject="item:{item}", knows_repeats=True)(send)

    @box.event("call.analysed")
    def file(event: Event) -> None:
        erp.post("/notes")

    return open_desk()


@pytest.mark.parametrize(
    ("tool", "item", "call", "fails", "refusal"),
    [
        ("cancel", "lamp", "c1", False, NotAllowed),
        ("cancel", "lamp", "c1", True, None),
        ("order", "bell", "c1", False, None),
        ("cancel", "lamp", "later", False, MaybeRedone),
        ("cancel", "lamp", "later", True, None),
        ("cancel", "bell", "later", False, None),
    ],
)
def test_only_what_may_replace_it_stands_in_the_way(desk, server, tool, item, call, fails, refusal):
    server.fail(400, times=1 + fails)
    desk.ask("order", item="lamp"), desk.work()
    desk.ask(tool, item=item, call=call), desk.work()
    with pytest.raises(refusal) if refusal else nullcontext():
        desk.ledger.retry(1, "someone")
    assert desk.states()[0] == ("failed" if refusal else "queued")


def test_another_call_s_handler_replaces_none(desk, server):
    server.fail(400)
    for call in ("c1", "later"):
        desk.event("call.analysed", call), desk.work()
    desk.ledger.retry(1, "someone")
    assert desk.states() == ["queued", "done"]


def test_there_is_no_retry_of_nothing(desk):
    with pytest.raises(NotAllowed, match="no write 7"):
        desk.ledger.retry(7, "someone")


def test_news_of_an_earlier_attempt_changes_nothing(desk, clock):
    def lost_attempt():
        (write,) = desk.ledger.start([1], lease_s=1)
        clock.advance(2)
        desk.ledger.expire_leases(doubt_s=0)
        return write

    desk.ask("order", item="lamp")
    first = lost_attempt()
    desk.ledger.retry(1, "someone")
    lost_attempt()
    before = desk.writes()
    assert not desk.ledger.finish(first, Outcome("failed"))
    desk.ledger.check_again(first, None)
    assert desk.writes() == before


def test_a_check_that_ends_after_a_person_s_retry_leaves_it_due(desk, clock):
    desk.ask("order", item="lamp")
    (write,) = desk.ledger.start([1], lease_s=1)
    clock.advance(2)
    desk.ledger.expire_leases(doubt_s=0)
    desk.ledger.retry(1, "someone")
    desk.ledger.check_again(write, None)
    assert len(desk.ledger.start([1], lease_s=1)) == 1
