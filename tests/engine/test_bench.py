"""What a user's test can reach. The "real" system is one more server on this machine."""

import sqlite3
from contextlib import closing

import pytest

from midcall import Toolbox, env
from midcall.sandbox import AnySystem
from midcall.systems.transport import Transport
from midcall.testing import Bench
from tests.operations.mail_server import mail_server

REFUSED = r"does not reach erp.*allow=\['erp'\]"


@pytest.fixture
def real(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with AnySystem() as real:
        (tmp_path / ".env").write_text(f"ERP_URL={real.url}/api")
        yield real


def toolbox(url):
    box = Toolbox()
    erp = box.system("erp", url)

    @box.read_ahead(erp)
    def stock() -> None:
        erp.get("/stock")

    @box.read()
    def look() -> str:
        """Look."""
        stock()
        return "Found."

    @box.queued_write()
    def order() -> None:
        """Order."""
        erp.post("/orders")

    return box


def test_the_system_in_dot_env_is_not_reached_and_the_test_says_why(real):
    with Bench(toolbox(env("ERP_URL"))) as bench:
        call = bench.call()
        call.event("call.started")
        bench.wait()  # Reading ahead fails no test that is about something else.
        with pytest.raises(AssertionError, match=REFUSED):
            call.ask("look")
    with pytest.raises(AssertionError, match=REFUSED), Bench(toolbox(env("ERP_URL"))) as bench:
        bench.call().ask("order")
        bench.work()
    assert real.connections == 0


@pytest.mark.parametrize("env", [{}, {"OWNER": "eva@erp.invalid"}])
def test_nor_is_another_host(monkeypatch, env):
    sent = []
    monkeypatch.setattr(Transport, "perform", lambda _, request, *limits: sent.append(request))
    box = toolbox("https://erp.invalid")
    with pytest.raises(AssertionError, match=REFUSED), Bench(box, env=env) as bench:
        bench.call().ask("look")
    assert sent == []


def test_a_stand_in_is_reached_and_so_is_what_the_test_names(real, monkeypatch):
    for named in ({"allow": ["erp"]}, {"env": {"ERP_URL": real.url}}):
        with Bench(toolbox(env("ERP_URL")), **named) as bench:
            assert bench.call().ask("look").text == "Found."
    with AnySystem() as stand_in:
        monkeypatch.setenv("ERP_URL", stand_in.url)
        with Bench(toolbox(env("ERP_URL"))) as bench:
            assert bench.call().ask("look").text == "Found."
    assert (len(real.requests), len(stand_in.requests)) == (2, 1)


def test_the_deployments_own_settings_reach_no_database_or_mail_server(real, tmp_path):
    with closing(sqlite3.connect(tmp_path / "crm.db")) as db, mail_server() as mailbox:
        db.execute("CREATE TABLE leads (source, write_key)")
        toml = f"""
            tables.leads.sql = "sqlite:///{tmp_path}/crm.db"
            [alerts]
            email_to = ["desk@example.com"]
            smtp_host = "127.0.0.1"
            smtp_port = {mailbox.env["MIDCALL_ALERTS_SMTP_PORT"]}
            [tools.note]
            description = "Note a lead."
            kind = "confirmed"
            table = "leads"
            row.source = "phone"
        """
        (tmp_path / "midcall.toml").write_text(toml)
        with Bench(Toolbox(), toml) as bench:
            with pytest.raises(AssertionError, match="does not reach sql-leads"):
                bench.call().ask("note")
            alerted = bench.app.test_cli_runner().invoke(args=["alerts", "test"])
        assert "does not reach smtp" in alerted.output
        assert db.execute("SELECT * FROM leads").fetchall() == []


def test_a_service_connects_only_if_the_test_names_it():
    box, opened = Toolbox(), []
    erp = box.service("erp", opened.append)

    @box.read()
    def look() -> str:
        """Look."""
        return erp.read(lambda _: "Found.")

    with pytest.raises(AssertionError, match=REFUSED), Bench(box) as bench:
        bench.call().ask("look")
    assert opened == []
    with Bench(box, allow=["erp"]) as bench:
        assert bench.call().ask("look").text == "Found."
