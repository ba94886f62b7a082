import shutil
from datetime import timedelta
from pathlib import Path

import pytest

from midcall import Call, Event, Toolbox, platforms
from midcall.business import AppointmentEvent, Inbox, Schedule
from midcall.sandbox import AnySystem

EXAMPLES = Path(__file__).parents[2] / "examples"


def script(*steps, top=""):
    listed = ", ".join(f"{{ {step} }}" for step in steps)
    return f'now = 2027-03-01T10:00:00\n{top}\n[[call]]\ncaller = "+31655501234"\nstep = [{listed}]'


BOOK = 'tool = "book_appointment", arguments = { when = "${thursday}T10:00", name = "Anna" }'


@pytest.mark.parametrize(
    "business", sorted(path.parent.name for path in EXAMPLES.glob("*/rehearsal.toml"))
)
def test_each_example_plays_as_scripted(rehearsed, tmp_path, business):
    shutil.copytree(EXAMPLES / business, tmp_path, dirs_exist_ok=True)
    read = lambda name: (EXAMPLES / business / name).read_text(encoding="utf-8")  # noqa: E731
    code, output = rehearsed(read("rehearsal.toml"), toml=read("midcall.toml"))

    assert code == 0 and output.endswith("all as scripted."), output


@pytest.mark.parametrize("platform", platforms.NAMES)
def test_a_script_plays_in_any_dialect_and_leaves_nothing_behind(rehearsed, tmp_path, platform):
    steps = [f'{BOOK}, expect = "fourth of March"', f"{BOOK}, same_as_before = true"]
    code, output = rehearsed(script(*steps), "--platform", platform)

    assert code == 0 and "2 steps played" in output, output
    assert not list(tmp_path.glob("midcall.db*"))


@pytest.mark.parametrize(
    ("step", "miss"),
    [
        (f'{BOOK}, expect = "Friday"', 'it does not say "Friday"'),
        (f'{BOOK}, expect = "Thurs"', 'it does not say "Thurs"'),
        (f'{BOOK}, never = "BOOKED"', 'it says "BOOKED"'),
        (f'{BOOK}, status = "refused"', "the status is ok, not refused"),
        (f'{BOOK}, source = "repeat"', "the reply is fresh, not repeat"),
        (f"{BOOK}, same_as_before = true", "it differs"),
        (f"{BOOK}, within_ms = 0.001", "it took longer than 0.001 ms"),
        ('tool = "book_appointment"', "the status is question"),
        ('tool = "bok"', "there is no such tool"),
    ],
)
def test_a_miss_is_named_and_fails_the_run(rehearsed, step, miss):
    code, output = rehearsed(script(step))

    assert code == 1 and miss in output and "1 missed" in output


def test_a_write_that_is_accepted_but_then_fails_is_a_miss(rehearsed):
    box = Toolbox()

    @box.queued_write()
    def leave_note(inbox: Inbox) -> None:
        """Leave a note."""
        raise KeyError

    code, output = rehearsed(script('tool = "leave_note"'), box=box)

    assert code == 1 and "it was accepted but is not done" in output


def test_a_job_for_another_day_is_no_miss(rehearsed):
    box = Toolbox()

    @box.job()
    def chase() -> None:
        raise KeyError

    @box.queued_write()
    def watch(call: Call, schedule: Schedule) -> None:
        """Chase it in two days."""
        schedule.add(call, chase, "it", call.now + timedelta(days=2))

    code, output = rehearsed(script('tool = "watch"'), box=box)

    assert code == 0 and "chase · scheduled" in output, output


def test_real_systems_are_read_but_written_to_only_when_told(rehearsed):
    box, archived = Toolbox(), []
    with AnySystem() as real:
        erp = box.system("erp", url=real.url)

        @box.read()
        def look() -> str:
            """Look."""
            erp.get("/look")
            return "Seen."

        @box.confirmed_write()
        def change(inbox: Inbox) -> None:
            """Change."""
            erp.post("/change")

        @box.event("call.ended")
        def archive(event: Event) -> None:
            archived.append(event)

        steps = script('tool = "look"', 'tool = "change"', 'event = "call.ended"')
        assert rehearsed(steps, box=box)[1].endswith("1 step played, 2 skipped.")
        assert [request.path for request in real.requests] == ["/look"] and not archived

        assert rehearsed(steps, "--write", box=box)[0] == 0
        assert real.requests[-1].path == "/change" and len(archived) == 1


def test_a_write_by_unseen_means_is_skipped_and_an_empty_run_does_not_pass(rehearsed):
    box, sent = Toolbox(), []

    @box.queued_write()
    def send_mail() -> None:
        """Send mail."""
        sent.append(True)

    code, output = rehearsed(script('tool = "send_mail"'), box=box)

    assert code == 1 and "--write allows that" in output and not sent


@pytest.mark.parametrize("way", ["a service", "a handler's file"])
def test_so_is_one_that_takes_a_connector_and_has_other_means_too(rehearsed, tmp_path, way):
    box, file = Toolbox(), tmp_path / "changed"
    box.include("appointments")
    if way == "a service":
        crm = box.service("crm", lambda timeout_s: file.touch())

        @box.confirmed_write()
        def book_appointment(inbox: Inbox) -> None:
            """Book it in the CRM."""
            crm.change(bool)
    else:

        @box.event("appointment.booked")
        def note(event: AppointmentEvent) -> None:
            file.touch()

    code, output = rehearsed(script(BOOK), box=box)

    assert code == 1 and "--write allows that" in output and not file.exists()


def test_the_sandbox_stands_in_for_woocommerce_and_caldav(rehearsed):
    toml = """timezone = "Europe/Amsterdam"
    woocommerce.url = "https://shop.invalid"
    calendar = { kind = "CalDAV", url = "https://dav.invalid/desk/", user = "desk" }"""
    order = 'tool = "order_status", arguments = { number = "5017", postcode = "1012AB" }'
    code, output = rehearsed(script(f'{order}, expect = "shipped"', BOOK), "--sandbox", toml=toml)

    assert code == 0 and output.endswith("all as scripted."), output


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("[[call", [], "not valid TOML"),
        ("", [], "call: it is missing"),
        (script('tool = "x", expects = "y"'), [], "call 1, step 1, expects: there is no such key"),
        (script('says = "Hello"'), [], "either a `tool` or an `event`"),
        (script('event = "call.ended", expect = "y"'), [], "an event gets no reply"),
        (script('tool = "x", says.nl = "Hallo"'), [], "nothing for the language 'en'"),
        (script('tool = "x", fail.exact = "hang"'), [], "no stand-in named 'exact'"),
        (script(BOOK), ["--platform=skype"], "'skype' is not one of"),
        (script(BOOK), ["--url=https://voice.invalid"], "Set MIDCALL_TOOLS_SECRET"),
    ],
)
def test_a_mistake_in_a_script_is_named(rehearsed, text, options, cause):
    code, output = rehearsed(text, *options)

    assert code == 1 and cause in output


def test_a_secret_is_never_sent_over_plain_http(rehearsed, monkeypatch):
    monkeypatch.setenv("MIDCALL_VAPI_SECRET", "a-secret-of-some-length")
    code, output = rehearsed(script(BOOK), "--url=http://voice.invalid")

    assert code == 1 and "must start with https://" in output


@pytest.mark.parametrize(("deployments", "options"), [("nl", []), ("en", ["--language=nl-BE"])])
def test_a_table_by_language_follows_the_language_of_the_call(rehearsed, deployments, options):
    step = 'tool = "opening_hours"\nexpect = { en = "Monday", nl = "maandag" }'
    toml = f'language = "{deployments}"'
    code, output = rehearsed(f"[[call]]\n[[call.step]]\n{step}", *options, toml=toml)

    assert code == 0 and "maandag" in output
