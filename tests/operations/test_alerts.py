import threading

import pytest

from midcall.sandbox import AnySystem
from midcall.settings import SettingsError
from tests.certificates import self_signed
from tests.operations.mail_server import mail_server, only_desk
from tests.operations.shop import rows, run
from tests.twins import twin_of

ANNA = "+31612345678"


@pytest.fixture
def slack():
    with AnySystem() as slack:
        slack.texts = lambda: [r.json()["text"] for r in slack.requests if r.status == 200]
        yield slack


@pytest.fixture
def watched(deploy, box, slack):
    return lambda **env: deploy(box, MIDCALL_ALERTS_WEBHOOK_URL=f"{slack.url}/T0/secret", **env)


@pytest.fixture
def pass_time(clock):
    """Let a worker run for this long."""

    def pass_time(bench, seconds, step_s=30):
        for _ in range(seconds // step_s + 1):
            bench.work()
            clock.advance(step_s)

    return pass_time


def test_a_quiet_deployment_sends_nothing(watched, slack, pass_time):
    bench = watched()
    bench.call().ask("note", text="fine")
    pass_time(bench, 300)
    assert slack.requests == []
    assert not any(name.startswith("alert") for name in bench.deployment.tools)


def test_callbacks_come_once_in_one_message_as_text(watched, slack, pass_time):
    bench = watched()
    bench.call(ANNA).ask("callback", topic="<!channel> & <http://x|pay>", name="@here Anna")
    bench.work()  # Writes that are due together run side by side, and either could be item 1.
    bench.call().ask("callback", topic="Invoice")
    pass_time(bench, 300)
    (text,) = slack.texts()
    assert text.splitlines() == [
        "[midcall] New callback (inbox item 1), and 1 more",
        f"New callback (inbox item 1). @\u200bhere Anna, {ANNA}, "
        "&lt;!channel&gt; &amp; &lt;http://x|pay&gt;",
        "New callback (inbox item 2). Invoice",
    ]
    assert ANNA not in str(rows(bench, "SELECT * FROM writes WHERE tool GLOB 'alert_by_*'"))


def test_details_can_be_kept_out(watched, slack, pass_time):
    bench = watched(MIDCALL_ALERTS_DETAILS="no")
    bench.call(ANNA).ask("callback", topic="Rash", name="Anna")
    pass_time(bench, 120)
    assert slack.texts()[0].endswith("\nNew callback (inbox item 1).")


def test_only_a_write_that_no_check_settles_is_reported(watched, slack, pass_time):
    bench = watched()
    bench.call(ANNA).ask("note", text="crash")
    bench.call().ask("checked_note", text="crash")
    pass_time(bench, 120)
    assert slack.requests == []
    pass_time(bench, 300)
    (text,) = slack.texts()
    assert text.splitlines()[1:] == [
        f"Write 1 needs a person. note may or may not have happened. {ANNA}"
    ]


def test_an_outage_is_one_message_and_its_writes_another_when_it_ends(
    box, watched, slack, pass_time
):
    with AnySystem() as stand_in:
        erp = box.system("erp", stand_in.url, errors_per_hour=20)

        @box.confirmed_write()
        def order() -> None:
            """Order."""
            erp.post("/orders")

        bench = watched()
        stand_in.fail(503, times=None)
        for _ in range(5):
            bench.call().ask("order")
        for _ in range(8):
            pass_time(bench, 60, step_s=60)
            bench.call().ask("order")
        pass_time(bench, 180, step_s=60)
        (text,) = slack.texts()
        assert text.startswith("[midcall] erp is not answering\n")
        stand_in.heal()
        pass_time(bench, 0)
        assert bench.call().ask("order").status == "ok"
        pass_time(bench, 120)
    _, aftermath = slack.texts()
    assert aftermath.count("needs a person. order") == 13
    assert "error budget of erp is nearly spent" in aftermath


def test_a_condition_is_reported_again_only_after_it_has_cleared(watched, slack, pass_time):
    bench = watched()
    for reason, seconds in [("Run connect.", 120), ("", 60), ("Run connect.", 120), ("", 1200)]:
        bench.deployment.store.facts.set("reconnect.exact", reason)
        pass_time(bench, seconds, step_s=60)
    (text,) = slack.texts()
    assert "The connection to exact must be renewed. Run connect." in text
    bench.deployment.store.facts.set("reconnect.exact", "Run connect.")
    pass_time(bench, 120, step_s=60)
    assert len(slack.texts()) == 2


def test_failing_signatures_are_reported_but_one_stray_request_is_not(watched, slack, pass_time):
    bench = watched(MIDCALL_RETELL_SECRET="the-right-secret-of-retell")
    for expected in (0, 0, 1, 1):
        assert bench.app.test_client().post("/retell", json={}).status_code == 401
        pass_time(bench, 90)
        assert len(slack.texts()) == expected
    bench.app.extensions["midcall.alerter"].stop.set()
    assert "MIDCALL_RETELL_SECRET" in slack.texts()[0]


def test_an_alert_outlasts_an_outage_of_its_channel(watched, slack, pass_time):
    bench = watched()
    slack.fail(503, times=6)
    bench.call().ask("callback", topic="Invoice")
    pass_time(bench, 600, step_s=60)
    assert len(slack.texts()) == 1


def test_an_alert_that_fails_for_good_raises_no_alert(watched, slack, pass_time):
    bench = watched()
    slack.fail(404, times=None)
    bench.call().ask("callback", topic="Invoice")
    pass_time(bench, 3000, step_s=300)
    assert len(slack.requests) == 1
    assert rows(bench, "SELECT attention FROM writes WHERE tool GLOB 'alert_by_*'") == [("failed",)]


def test_web_processes_report_a_silent_worker_once(box, watched, slack, clock):
    bench = watched()
    bench.work()
    apps = [bench.app, twin_of(bench, box)]
    for _ in range(8):
        clock.advance(45)
        threads = [threading.Thread(target=a.extensions["midcall.alerter"].stand_in) for a in apps]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    bench.wait()
    apps[1].extensions["midcall"].deployment.close(5)
    (text,) = slack.texts()
    assert text.startswith("[midcall] The worker is silent\n")


def test_serving_starts_the_watch_and_a_command_does_not(watched, slack, clock, monkeypatch):
    monkeypatch.setattr("midcall.operations.alerts.EVERY_S", 0.01)
    before, bench = set(threading.enumerate()), watched()

    def watchers():
        return [each for each in set(threading.enumerate()) - before if each.name == "alerter"]

    assert run(bench, "status").output
    assert watchers() == []
    bench.app.extensions["midcall.alerter"].look()
    clock.advance(61)
    for _ in range(2):
        bench.app.test_client().get("/healthz")
    (watcher,) = watchers()
    slack.wait_for(1)
    bench.app.extensions["midcall.alerter"].stop.set()
    watcher.join()


def test_a_mail_is_plain_text_whatever_the_caller_says(deploy, box, pass_time):
    with mail_server() as mailbox:
        bench = deploy(box, 'name = "Café Zoë"', **mailbox.env)
        bench.call(ANNA).ask("callback", topic="Hé\r\n.\r\nBcc: x@example.com", name="<b>Anna")
        mailbox.answer = "451 Try later"
        pass_time(bench, 90)
        mailbox.answer = "250 OK"
        pass_time(bench, 90)
    (mail,) = mailbox.mails
    assert mailbox.recipients == [["desk@example.com", "owner@example.com"]]
    assert (mail["Subject"], mail["Bcc"]) == ("[Café Zoë] New callback (inbox item 1)", None)
    assert mail.get_content_type() == "text/plain"
    assert f"<b>Anna, {ANNA}, Hé . Bcc: x@example.com" in mail.get_content()


@pytest.mark.filterwarnings("ignore:Requiring AUTH", "ignore:Session.login_data")
@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_mail_is_encrypted_verified_and_logged_in(deploy, box, tmp_path, security):
    pem = tmp_path / "mail.pem"
    options = {"tls_context" if security == "starttls" else "ssl_context": self_signed(pem)}
    options |= {"auth_required": True, "auth_require_tls": security == "starttls"}
    with mail_server(authenticator=only_desk, **options) as mailbox:

        def send(password, trust):
            toml = f'[alerts]\nsmtp_security = "{security}"\nsmtp_user = "desk"\n'
            toml += f'smtp_ca_file = "{pem}"' if trust else ""
            bench = deploy(box, toml, MIDCALL_ALERTS_SMTP_PASSWORD=password, **mailbox.env)
            result = run(bench, "alerts", "test")
            assert result.exit_code == (0 if mailbox.mails else 1)
            return result.output

        assert "certificate verify failed" in send("open", trust=False)
        assert "refuses alerts.smtp_user or its password" in send("shut", trust=True)
        assert send("open", trust=True) == "Sent by email.\n"
    assert [mail["Subject"] for mail in mailbox.mails] == ["[midcall] Test alert"]


def test_a_test_alert_says_what_is_wrong(bench, watched, slack):
    assert "No alerts are set up" in run(bench, "alerts", "test").output
    slack.fail(403)
    result = run(watched(), "alerts", "test")
    assert result.exit_code == 1
    assert "answered 403" in result.output
    assert "secret" not in result.output


@pytest.mark.parametrize(
    ("table", "fix"),
    [
        ('email_to = "desk@example.com"', "both email_to and smtp_host"),
        ('email_to = "desk"', "not an e-mail address"),
        ('smtp_host = "smtp.example.com:587"', "the port is smtp_port"),
        ('webhook_url = "hooks.example/T0"', "starting with https://"),
        ('smtp_user = "a"\nsmtp_password = "b"\nsmtp_security = "none"', "in clear"),
    ],
)
def test_a_mistake_in_the_settings_names_the_fix(deploy, box, table, fix):
    with pytest.raises(SettingsError, match=fix):
        deploy(box, f"[alerts]\n{table}")
