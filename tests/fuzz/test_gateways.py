"""Whatever an SMS gateway answers, a text goes at most once, and one in doubt reaches a person."""

import json

import pytest

from midcall.sandbox import Response
from tests.business.helpers import work_through
from tests.calendar.desk import EVA
from tests.fuzz.spoiling import spoiling
from tests.texts.conftest import *  # noqa: F403
from tests.texts.test_gateway import CHECK, PLAIN, SMSAPI, carrier  # noqa: F401
from tests.texts.test_tools import own

LAST = """SELECT writes.state, attention IS NOT NULL, texts.state FROM writes, texts
    WHERE writes.id = (SELECT max(id) FROM writes) AND texts.id = (SELECT max(id) FROM texts)"""
SENT = ("done", False, "sent")
REFUSALS = [{"error": 103, "message": "No credit"}, {"success": False, "error": {"code": 7}}]


def send(bench):
    """One more text, on another day. Gives how its write and its row have ended."""
    clock = bench.deployment.clock
    clock.advance(3 * 86_400)
    assert bench.call(EVA).ask("send_code").status == "ok"
    work_through(bench, clock)
    return tuple(*bench.deployment.store.database.rows(LAST))


def test_twilio(fuzz, practice, twilio, caplog):
    bench = practice(box=own).bench

    def holds(what):
        twilio.messages.clear()
        twilio.unsubscribed = {EVA} if what == "refusal" else set()
        if what == "check":
            twilio.fail("act_then_drop", method="POST")
        with spoiling(fuzz, twilio, lambda request: (request.method == "GET") == (what == "check")):
            ended = send(bench)
            assert twilio.token not in caplog.text
            if what == "refusal":
                assert ended in (("done", False, "skipped"), ("failed", True, "failed"))
                bench.deployment.store.database.change("DELETE FROM text_stops")
            else:
                # A list that lacks the text is believed.
                assert ended == SENT and len(twilio.messages) in (1, 1 + (what == "check"))

    fuzz.check(holds, lambda: fuzz.choice(["yes", "refusal", "check"]), 8)


@pytest.mark.parametrize("toml", [SMSAPI, PLAIN + CHECK], ids=["repeat_when", "check"])
def test_a_declared_gateway(fuzz, deploy, carrier, toml, caplog):  # noqa: F811
    bench = deploy(own, toml, MIDCALL_SMS_URL=carrier.url, MIDCALL_SMS_TOKEN="t0p-secret")

    def holds(refusal):
        carrier.sent.clear()
        if refusal:
            carrier.fail(Response.json(*refusal), method="POST")
        with spoiling(fuzz, carrier, lambda request: not refusal):
            ended = send(bench)
            assert len(carrier.sent) <= 1 and "t0p-secret" not in caplog.text
            if refusal and not carrier.sent:
                assert ended == ("failed", True, "failed")
            else:
                assert ended == SENT and carrier.sent

    def make():
        odd = fuzz.spoiled(json.dumps(fuzz.choice(REFUSALS)))
        return fuzz.choice([None, (odd, fuzz.choice([400, 409, 422]))])

    fuzz.check(holds, make, 4)
