"""A small deployment whose tools end in every way that the record must show."""

import json
import threading
from typing import Annotated

from midcall import Day, Refused, Sensitive, Toolbox, Unavailable
from midcall.business.inbox import Inbox
from midcall.business.invoices import Invoices
from midcall.testing import Conversation
from midcall.toolbox.call import Call, Line, Turn

ANNA, BRAM = "+31655501234", "+31205550142"


def toolbox(done=None):
    box, done = Toolbox(), [] if done is None else done
    box.system("erp", "http://127.0.0.1:1", errors_per_hour=10)

    @box.read()
    def stock(item: str, pin: Annotated[str, Sensitive] = "") -> str:
        """Say whether an item is in stock."""
        if item == "broken":
            raise Unavailable("the warehouse is offline")
        if item == "caviar":
            raise Refused("We do not sell that.")
        return f"We have {item}."

    @box.read(prefetch=True)
    def offers() -> str:
        """Say what is on offer."""
        return "Bread is on offer."

    @box.read(prefetch=True)
    def queue() -> str:
        """Say how busy it is."""
        return "It is quiet."

    @box.read()
    def debts(invoices: Invoices) -> str:
        """Needs a system that is not set up."""

    @box.confirmed_write(key="item")
    def reserve(item: str, day: Day | None = None) -> str:
        """Put an item aside."""
        done.append(item)
        if item == "doubt" and done.count(item) == 1:
            raise RuntimeError("the line went dead")
        return "It is put aside."

    @box.queued_write(key="topic")
    def ring_back(call: Call, inbox: Inbox, topic: str, note: str = "") -> None:
        """Ask for a callback."""
        if topic == "nothing":
            raise Refused("That is no topic.")
        inbox.file(call, "callback", topic, note, customer=None, phone=call.caller, name="")

    return box


def held_booking():
    """A toolbox whose one write says when it has started, and waits to be told to finish."""
    box, started, finish = Toolbox(), threading.Event(), threading.Event()

    @box.confirmed_write()
    def book() -> str:
        """Book."""
        started.set()
        finish.wait(5)
        return "Booked."

    return box, started, finish


def call(bench, call_id, caller=ANNA):
    return Conversation(bench.engine, Line("test", call_id, caller))


def hang_up(conversation, *said, summary=None):
    turns = [Turn("caller", text) for text in said]
    conversation.event("call.ended", transcript=turns, summary=summary)


def run(bench, *arguments):
    return bench.app.test_cli_runner().invoke(args=arguments, catch_exceptions=False)


def listed(bench, *arguments):
    result = run(bench, *arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)
