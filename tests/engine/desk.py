"""The engine's front door: requests to `/tools`, signed by the Standard Webhooks SDK."""

import json
from datetime import UTC, datetime
from typing import NamedTuple
from uuid import uuid4

from standardwebhooks import Webhook

from midcall import Customer
from midcall.business.customers import Customers
from midcall.store.writes import Write
from midcall.systems.connector import Connector
from midcall.toolbox.call import Event
from tests.twins import twin_of

SECRET = "whsec_dGVzdC1zZWNyZXQtb2YtdHdlbnR5LWZvdXI="
CALLER = "+31655501234"
EVA, TIM = Customer("1", "Eva", "list"), Customer("2", "Tim", "list")


class Directory(Connector, Customers):
    def by_phone(self, number):
        return {CALLER: [EVA], "+31205550100": [EVA, TIM]}.get(number, [])

    def by_number(self, number):
        return None


class Heard(NamedTuple):
    say: str
    status: str


def signed(body, now, invocation_id=None):
    text, invocation_id = json.dumps(body), invocation_id or uuid4().hex
    signature = Webhook(SECRET).sign(invocation_id, datetime.fromtimestamp(now, UTC), text)
    headers = {
        "content-type": "application/json",
        "webhook-id": invocation_id,
        "webhook-timestamp": str(int(now)),
        "webhook-signature": signature,
    }
    return text, headers


def lookup(box, system, name="look", deadline_s=0.2):
    def look(number: str = "") -> str:
        """Look."""
        system.get("/record", params={"number": number}).json()
        return "Found."

    look.__name__ = name
    box.read(deadline_s=deadline_s)(look)


class Desk:
    def __init__(self, bench, app=None):
        self.bench = bench
        self.app = app or bench.app
        self.engine = self.app.extensions["midcall"]
        self.deployment = self.engine.deployment
        self.database = self.deployment.store.database
        self.ledger = self.deployment.store.ledger

    def twin(self, box):
        """Another process's share of this deployment: only the database file is in common."""
        return Desk(self.bench, twin_of(self.bench, box))

    def ask(self, tool, /, *, call="c1", id=None, caller=CALLER, **arguments):
        body = {"call_id": call, "caller": caller, "tool": tool, "arguments": arguments}
        text, headers = signed(body, self.deployment.clock.time(), id)
        response = self.app.test_client().post("/tools", data=text, headers=headers)
        assert response.status_code == 200, response.text
        return Heard(response.json["say"], response.json["status"])

    def event(self, type, call="c1", **details):
        self.engine.receive([Event(type, "tools", call, CALLER, **details)])

    def work(self, after_s=0):
        self.deployment.clock.advance(after_s)
        self.bench.work()

    def writes(self) -> list[Write]:
        self.database.flush()
        ids = self.database.rows("SELECT id FROM writes ORDER BY id")
        return [self.ledger.get(write_id) for (write_id,) in ids]

    def states(self):
        return [write.state for write in self.writes()]

    def log(self):
        self.database.flush()
        return self.database.rows("SELECT * FROM invocations ORDER BY id")
