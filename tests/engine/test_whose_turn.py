"""One request can verify a caller and act for them. Each invocation sees what came before it."""

import threading

import pytest

from midcall import Call, Customer
from midcall.business.proofs import Proofs
from midcall.toolbox.call import Invocation, Line

LINE = Line("vapi", "c1", "+31655501234")


@pytest.fixture
def ask(box, open_desk):
    acted = threading.Event()

    @box.read()
    def verify(call: Call, proofs: Proofs, name: str) -> str:
        """Take the caller's word, but let anything that is in a hurry go first."""
        if name == "Tim":
            acted.wait(0.1)
        proofs.verify(call, Customer(name, name, "test"))
        return "Verified."

    def whose(customer: Customer) -> str:
        """Say for whom it ran."""
        acted.set()
        return customer.name

    def change(customer: Customer) -> str:
        """The same, as a write."""
        return whose(customer)

    @box.read()
    def order(proofs: Proofs, customer: Customer | None) -> str:
        """Take proofs without verifying anyone, and wait for the lookup beside it."""
        return "Side by side." if acted.wait(3) else "Alone."

    box.read()(whose)
    box.confirmed_write()(change)
    engine = open_desk().engine

    def ask(*requests):
        asked = [
            Invocation(LINE, "verify", {"name": each})
            if each.istitle()
            else Invocation(LINE, each, {})
            for each in requests
        ]
        return [reply.text for reply in engine.answer(asked)]

    return ask


@pytest.mark.parametrize("tool", ["whose", "change"])
@pytest.mark.parametrize("before", [[], ["Eva"]])
def test_what_follows_a_verification_is_for_the_new_customer(ask, tool, before):
    for name in before:
        ask(name)
    assert ask("Tim", tool) == ["Verified.", "Tim"]


@pytest.mark.parametrize("tool", ["whose", "change"])
def test_what_precedes_it_is_for_the_old_one(ask, tool):
    ask("Eva")
    assert ask(tool, "Noor") == ["Eva", "Verified."]


def test_verifications_keep_their_order(ask):
    assert ask("Tim", "change", "Noor", "whose")[1::2] == ["Tim", "Noor"]


def test_lookups_for_one_customer_still_run_side_by_side(ask):
    ask("Eva")
    assert ask("order", "whose") == ["Side by side.", "Eva"]
