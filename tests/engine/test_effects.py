"""What midcall says of a write whose tool can act by other means, or whose system says no."""

import os
import smtplib
import socket
import sqlite3
import threading
from contextlib import closing
from datetime import timedelta
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import pytest
from pydantic import BaseModel

from midcall import Call, Refused, Unavailable
from midcall.business.inbox import Inbox
from midcall.engine import writes
from midcall.operations.doctor import examine_deployment
from midcall.record.status import snapshot
from tests.operations.mail_server import mail_server


class Line(BaseModel):
    price: Decimal = Decimal(1)


class Part(NamedTuple):
    name: str = ""


class Mailer:
    @cached_property
    def send(self):
        return smtplib.SMTP


def plain_helper():
    return (
        Line(),
        timedelta(days=1),
        os.environ.get("X", "").replace("a", ""),
        Part(),
        sqlite3.Error,
    )


def through_a_class():
    return Mailer().send


def by_a_late_import():
    import subprocess

    return subprocess.run


def by_a_file():
    return Path("orders").write_text


def by_a_folder():
    return Path("orders").mkdir


def by_moving_a_file():
    return Path("orders").replace


@pytest.fixture
def down(box):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield box.system("down", url=f"http://127.0.0.1:{unused.getsockname()[1]}")


@pytest.fixture
def path(tmp_path):
    with closing(sqlite3.connect(path := str(tmp_path / "shop.db"))) as db:
        db.execute("CREATE TABLE orders (item TEXT UNIQUE)")
    return path


def stored(path):
    with closing(sqlite3.connect(path)) as db:
        return [item for (item,) in db.execute("SELECT item FROM orders")]


def findings(desk, subject):
    found = examine_deployment(desk.deployment)
    return [(each.level, each.text) for each in found if each.subject == subject]


@pytest.mark.parametrize(
    ("first", "state"),
    [
        (plain_helper, "queued"),
        (through_a_class, "unknown"),
        (by_a_late_import, "unknown"),
        (by_a_file, "unknown"),
        (by_a_folder, "unknown"),
        (by_moving_a_file, "unknown"),
    ],
)
def test_only_a_tool_without_other_means_is_tried_again(box, down, open_desk, first, state):
    @box.queued_write()
    def note() -> None:
        """Note."""
        first()
        down.post("/notes")

    desk = open_desk()
    desk.ask("note")
    desk.work()
    assert desk.states() == [state]
    assert any("box.service" in text for _, text in findings(desk, "note")) == (state == "unknown")


def test_a_repeatable_tool_is_tried_again_whatever_its_means(box, down, open_desk):
    @box.queued_write(repeatable=True)
    def note() -> None:
        """Note."""
        by_moving_a_file()
        down.post("/notes")

    desk = open_desk()
    desk.ask("note")
    desk.work()
    assert desk.states() == ["queued"]


def test_a_row_inserted_before_a_failure_is_not_denied_or_doubled(box, down, open_desk, path):
    db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)

    @box.confirmed_write()
    def order() -> None:
        """Order."""
        db.execute("INSERT INTO orders VALUES (random())")
        down.post("/orders")

    with closing(db):
        desk = open_desk()
        assert [desk.ask("order").status for _ in range(2)] == ["unconfirmed"] * 2
    assert len(stored(path)) == 1


def test_an_item_filed_before_a_failure_is_not_denied(box, down, open_desk):
    @box.confirmed_write()
    def complain(call: Call, inbox: Inbox) -> None:
        """Complain."""
        inbox.file(call, "ticket", "A complaint")
        down.post("/complaints")

    assert open_desk().ask("complain").status == "unconfirmed"


@pytest.mark.parametrize(("looks", "status"), [(False, "unconfirmed"), (True, "ok")])
def test_an_error_that_the_tool_never_read_is_no_success(
    box, erp, server, open_desk, looks, status
):
    server.handler = lambda request: {"success": False, "error": "already subscribed"}

    @box.confirmed_write()
    def subscribe() -> str:
        """Subscribe."""
        response = erp.post("/subscribers")
        return "You were subscribed already." if looks and response.json() else "Subscribed."

    assert open_desk().ask("subscribe").status == status


@pytest.mark.parametrize(("body", "status"), [("json", "unconfirmed"), ("form", "ok")])
def test_a_web_page_confirms_only_a_form(box, erp, server, open_desk, body, status):
    @box.confirmed_write()
    def subscribe() -> None:
        """Subscribe."""
        erp.post("/subscribers", **{body: {"name": "Eva"}})

    server.fail("html")
    assert open_desk().ask("subscribe").status == status


class TestService:
    @pytest.fixture
    def faults(self):
        return {}

    @pytest.fixture
    def desk(self, box, down, open_desk, path, faults):
        def connect(timeout_s):
            faults.get("connect", int)()
            return sqlite3.connect(path, timeout=timeout_s)

        shop = box.service("shop", connect, rejections=(sqlite3.IntegrityError,))

        def insert(db, item):
            db.execute("INSERT INTO orders VALUES (?)", [item])
            faults.get("work", int)()

        @box.confirmed_write(deadline_s=5, knows_repeats=True)
        def order(item: str, note: str = "") -> None:
            """Order."""
            shop.change(lambda db: insert(db, item))
            if note == "post":
                down.post("/orders")

        @box.queued_write()
        def order_later(item: str) -> None:
            """Order."""
            shop.change(lambda db: insert(db, item))

        @box.read()
        def count() -> str:
            """Count."""
            return f"{len(shop.read(lambda db: db.execute('SELECT 1 FROM orders').fetchall()))}."

        return open_desk()

    def test_a_change_is_committed_traced_and_examined(self, desk, path):
        assert desk.ask("order", item="lamp").status == "ok"
        assert (desk.ask("count").say, stored(path)) == ("1.", ["lamp"])
        assert '"method":"CHANGE"' in desk.log()[0]["requests"]
        assert findings(desk, "shop") == [("ok", "takes a connection")]
        assert not findings(desk, "order")

    @pytest.mark.parametrize(
        ("step", "error", "status"),
        [
            ("connect", ConnectionRefusedError(111, "Connection refused"), "unavailable"),
            ("work", Refused("No lamps."), "refused"),
            ("work", sqlite3.IntegrityError(), "unavailable"),
            ("work", sqlite3.OperationalError("password hunter2"), "unconfirmed"),
        ],
    )
    def test_only_what_is_certain_is_a_failure(self, desk, faults, step, error, status):
        faults[step] = raising(error)
        assert desk.ask("order", item="lamp").status == status
        assert "hunter2" not in desk.writes()[0].error

    def test_a_failure_after_a_change_is_unknown(self, desk):
        assert desk.ask("order", item="lamp", note="post").status == "unconfirmed"

    def test_queued_work_waits_until_it_can_connect(self, desk, faults, path):
        faults["connect"] = raising(Unavailable())
        desk.ask("order_later", item="lamp")
        desk.work()
        faults.clear()
        desk.work(after_s=2)
        assert stored(path) == ["lamp"]

    def test_an_outage_opens_the_breaker_and_shows(self, desk, faults):
        faults["connect"] = raising(OSError(113, "No route to host"))
        for _ in range(6):
            desk.ask("count")
        assert "breaker" in desk.log()[-1]["error"]
        (shop,) = [each for each in snapshot(desk.deployment).systems if each.name == "shop"]
        assert shop.cause == "No route to host"

    def test_a_connection_that_comes_too_late_is_not_used(self, desk, faults, path, monkeypatch):
        monkeypatch.setattr(writes, "WRITE_S", -4)  # Of the tool's five seconds, one is left.
        faults["connect"] = (connected := threading.Event()).wait
        assert desk.ask("order", item="lamp").status == "unavailable"
        connected.set()
        assert desk.ask("order", item="desk").status == "ok"
        assert stored(path) == ["desk"]


@pytest.mark.parametrize(
    ("answer", "then_post", "state", "mails"),
    [("250 OK", False, "done", 1), ("250 OK", True, "unknown", 1), ("554 No", False, "failed", 0)],
)
def test_a_mail_is_sent_once_whatever_follows(
    box, down, open_desk, answer, then_post, state, mails
):
    def connect(timeout_s):
        return smtplib.SMTP("127.0.0.1", port, "localhost", timeout_s)

    mail = box.service("mail", connect, rejections=(smtplib.SMTPDataError,))

    @box.queued_write()
    def send_brochure() -> None:
        """Send."""
        mail.change(lambda smtp: smtp.sendmail("a@example.com", "b@example.com", "Subject: Hi"))
        if then_post:
            down.post("/sent")

    with mail_server() as mailbox:
        port, mailbox.answer = int(mailbox.env["MIDCALL_ALERTS_SMTP_PORT"]), answer
        desk = open_desk()
        desk.ask("send_brochure")
        for _ in range(3):
            desk.work(after_s=300)
    assert (desk.states(), len(mailbox.mails)) == ([state], mails)


def raising(error):
    def fail():
        raise error

    return fail
