"""Who can be reached, and what the caller hears. The clock starts on Monday at ten."""

import pytest

from midcall import Toolbox, Unavailable
from midcall.settings import SettingsError
from midcall.speech import LANGUAGES
from tests.console.visitor import PASSWORD, Visitor
from tests.platforms.shop import CALLER, rows, run
from tests.transfers.practice import (
    BILLING,
    HOUR_S,
    OKAFOR,
    ONE,
    PRACTICE,
    RECEPTION,
    VISSER,
    states,
)

CALLBACK = "Shall I have someone call you back?"


@pytest.fixture
def box():
    box = Toolbox()
    box.include()

    @box.read()
    def look() -> str:
        """Fail."""
        raise Unavailable

    return box


@pytest.fixture
def bench(deploy, box):
    return deploy(box, PRACTICE, MIDCALL_CONSOLE_PASSWORD=PASSWORD)


def destination(bench, call):
    return bench.deployment.transfers.destination(bench.deployment.call(call.line))


@pytest.mark.parametrize(
    ("hours_later", "department", "number"),
    [
        (0, "the front desk", RECEPTION),
        (0, "Billing", BILLING),
        (2, "billing", None),
        (3, "", RECEPTION),
        (7, "reception", None),
        (0, "emergency", None),
        (7, "emergency", VISSER),
        (7, "it's urgent", VISSER),
        (7, "it's not urgent", None),
        (3, "a real person", RECEPTION),
        (7, "", None),  # The doctor is not woken for whoever wants a person.
        (24, "billing", None),
        (48, "billing", None),  # Its own hours, on a day when the practice is closed.
        (48 + 8, "emergency", VISSER),
        (48 + 17, "emergency", VISSER),  # Thursday at three is Wednesday's night.
        (72 + 7, "emergency", OKAFOR),
        (168 + 7, "emergency", None),  # The rota has run out.
    ],
)
def test_hours_and_rota_decide_who_is_rung(bench, clock, hours_later, department, number):
    clock.advance(hours_later * HOUR_S)
    call = bench.call(CALLER)
    reply = call.ask("find_colleague", department=department)
    assert destination(bench, call) == number
    assert ("I'll put you through" in reply.text, reply.text.endswith(CALLBACK)) == (
        bool(number),
        not number,
    )


def test_a_caller_hears_when_someone_is_back(bench, clock):
    clock.advance(32 * HOUR_S)
    said = bench.call(CALLER).ask("find_colleague").text
    assert "again this Thursday, the fourth of March, at nine" in said
    assert said.endswith(f"If it's an emergency, I can put you through to emergency. {CALLBACK}")


def test_in_doubt_it_asks_among_those_who_are_there(bench, clock):
    call = bench.call(CALLER)
    assert call.ask("find_colleague").text == "Shall I put you through to reception or billing?"
    assert call.ask("find_colleague", department="the second one").status == "ok"
    assert destination(bench, call) == BILLING
    clock.advance(3 * HOUR_S)
    asked = bench.call(CALLER).ask("find_colleague", department="Mr Jansen")
    assert asked.text == "I can put you through to reception. Shall I do that?"


def test_the_model_cannot_supply_a_number(bench):
    call = bench.call(CALLER)
    call.ask("find_colleague", department="+31900123456", phone="+31900123456")
    assert destination(bench, call) is None


def test_a_no_takes_back_an_earlier_yes_and_so_does_time(bench, clock):
    call = bench.call(CALLER)
    call.ask("find_colleague", department="billing")
    call.ask("find_colleague", department="emergency")
    assert destination(bench, call) is None
    call.ask("find_colleague", department="reception")
    clock.advance(301)
    assert destination(bench, call) is None


def test_a_caller_who_keeps_coming_back_is_not_sent_round_again(deploy, box, clock):
    bench = deploy(box, ONE)
    call, statuses = bench.call(CALLER), []
    for pause_s in (0, 2, 40, 2, 40):
        clock.advance(pause_s)
        statuses.append(call.ask("find_colleague").status)
    assert statuses == ["ok"] * 4 + ["refused"]
    assert len(states(bench)) == 2
    assert call.ask("look").text.endswith(CALLBACK)


@pytest.mark.parametrize("toml", [PRACTICE, "transfer = true"])
def test_a_failure_offers_a_transfer_only_when_one_can_be_made(deploy, box, clock, toml):
    bench = deploy(box, toml)
    in_browser = bench.call()
    in_browser.line = in_browser.line._replace(can_transfer=False)
    assert "put you through" in bench.call(CALLER).ask("look").text
    assert in_browser.ask("look").text.endswith(CALLBACK)
    clock.advance(8 * HOUR_S)
    assert bench.call(CALLER).ask("look").text.endswith(CALLBACK)


def test_without_the_tool_no_transfer_is_offered(deploy, box):
    box.leave_out("find_colleague")
    assert deploy(box, ONE).call(CALLER).ask("look").text.endswith(CALLBACK)


def test_it_speaks_each_language(bench, clock):
    for hours_later in (0, 8):
        clock.advance(hours_later * HOUR_S)
        calls = [bench.call(CALLER, code) for code in LANGUAGES]
        replies = [call.ask("find_colleague", department="billing") for call in calls]
        assert {reply.status for reply in replies} == {"refused" if hours_later else "ok"}
        assert len({reply.text for reply in replies}) == len(LANGUAGES)


@pytest.mark.parametrize(
    ("table", "fix"),
    [
        ('phone = "112"', "cannot be dialled"),
        ('phone = "+31205550110 ext. 12"', "without an extension"),
        ('hours = "9-17"', "give it a phone"),
        ('rota = [{ phone = "Visser" }]', "'Visser' cannot be dialled"),
        ('rota = [{ phone = "+31655500001", date = "1 March" }]', "dates"),
    ],
)
def test_a_mistake_in_the_settings_names_its_fix(deploy, box, table, fix):
    with pytest.raises(SettingsError, match=f"transfers.desk.*{fix}"):
        deploy(box, f"[transfers.desk]\n{table}")


def test_the_doctor_sees_the_rota_run_out(bench):
    said = run(bench, "doctor").stdout
    assert "can be reached now: reception, billing" in said
    assert "Nobody is on call for emergency on Monday 2027-03-08 at 17:00" in said


def test_the_colleague_sees_who_is_coming_and_the_call_shows_how_it_went(bench):
    call, sanne = bench.call(CALLER), Visitor(bench)
    sanne.sign_in()
    call.ask("find_colleague", department="billing", reason="<b>Invoice</b> 12", name="Anna Smit")
    page = sanne.get("/transfers")
    assert page.headers["Refresh"] == "3"
    for words in ("Being put through", "Anna Smit", "&lt;b&gt;Invoice", "06 55501234"):
        assert words in page.text
    bench.deployment.transfers.report(bench.deployment.call(call.line), "failed")
    bench.work()
    page = sanne.get(f"/call?platform=test&id={call.line.call_id}").text
    assert "The transfer failed" in page and "It waits for a colleague" in page


def test_forget_removes_a_callers_transfers(bench):
    bench.call(CALLER).ask("find_colleague", department="billing", name="Anna Smit")
    assert len(rows(bench, "transfers")) == 1
    run(bench, "forget", CALLER, "--yes")
    assert rows(bench, "transfers") == []
