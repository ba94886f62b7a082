"""A business with a calendar, and its callers."""

import json
import time
from uuid import uuid4

from midcall.toolbox.call import Invocation

EVA, OTHER = "+31612345678", "+31687654321"
TEN, ELEVEN, TWO = "2027-03-04T10:00", "2027-03-04T11:00", "2027-03-04T14:00"
THURSDAY = "this Thursday, the fourth of March"


def clinic(host, kind="staff"):
    return f"""
        [calendar.services]
        check-up = 30
        "root canal" = "1h30"
        [calendar.{kind}."Dr. Smit"]
        {host.setting("smit")}
        [calendar.{kind}."Dr. Jones"]
        {host.setting("jones")}
        services = ["Check up"]
        hours = {{ thursday = "10-14:30" }}
    """


def book(call, when=TEN, name="Eva Smit", **more):
    return call.ask("book_appointment", when=when, name=name, **more)


def move(call, when=TEN, to=TWO, **more):
    return call.ask("move_appointment", when=when, to=to, **more)


def cancel(call, when=TEN, **more):
    return call.ask("cancel_appointment", when=when, **more)


def hurried(bench, call, tool, **arguments):
    """Ask with a deadline short enough to wait for."""
    invocation = Invocation(call.line, tool, arguments, uuid4().hex)
    return bench.engine.answer([invocation], time.monotonic(), ceiling_s=0.6)[0]


def booked(bench):
    """The starts that the operator is shown as booked."""
    result = bench.app.test_cli_runner().invoke(args=["appointments", "--json"])
    return [row["start"][:16] for row in json.loads(result.stdout) if row["state"] == "booked"]
