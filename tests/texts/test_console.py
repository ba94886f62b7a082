import re

import pytest

from tests.calendar.desk import ELEVEN, OTHER, TWO
from tests.console.visitor import PASSWORD, Visitor
from tests.running.conftest import rehearsed  # noqa: F401
from tests.texts.practice import words


@pytest.fixture
def molar(practice):
    molar = practice(MIDCALL_CONSOLE_PASSWORD=PASSWORD)
    molar.staff = Visitor(molar.bench)
    molar.staff.sign_in()
    return molar


def test_staff_text_everyone_whom_a_closure_strands_once(molar):
    molar.booked(), molar.booked(ELEVEN, OTHER, "nl"), molar.booked(TWO, "+31205550123")
    molar.booked("2027-03-05T10:00", "+31611223344")
    page = molar.staff.submit("/agenda/hours", who="*", first="2027-03-04", kind="away").text
    assert "Send 2 texts" in page and "not a mobile" in page

    ids = re.findall(r'name="id" value="(\d+)"', page)
    for _ in range(2):
        page = molar.staff.submit("/texts/stranded", id=[*ids, "4"]).text
    assert "Send 2 texts" not in page and "Waiting to be sent" in page
    molar.staff.submit("/agenda/1/handled")
    dutch, english = sorted(molar.new_texts())
    assert "4 maart om 11:00 kan helaas niet doorgaan" in dutch
    assert "4 March at 10:00 can't go ahead" in english
    assert molar.at("2027-03-03T15:00") == []


def test_a_closure_leaves_the_reminders_of_other_times(molar):
    molar.booked(), molar.booked(TWO, OTHER)
    molar.staff.submit("/agenda/hours", who="*", first="2027-03-04", start="10:00", end="11:00")
    (reminder,) = molar.at("2027-03-03T14:00")
    assert "14:00" in reminder


def test_nobody_is_told_of_a_closure_without_a_number_or_after_their_start(molar, clock):
    molar.booked("2027-03-01T14:00"), molar.booked("2027-03-01T15:00", None)
    molar.booked("2027-03-01T16:00", OTHER)
    molar.staff.submit("/agenda/hours", who="*", first="2027-03-01", kind="away")
    clock.advance(4.25 * 3600)
    molar.staff.submit("/texts/stranded", id=["1", "2", "3"])
    assert molar.rows("SELECT caller FROM texts WHERE kind = 'absence'") == [(OTHER,)]


def test_a_reminder_follows_what_staff_do_in_the_console(molar):
    molar.booked(), molar.booked(ELEVEN, OTHER)
    molar.staff.submit("/agenda/1", **molar.staff.fields("/agenda/1") | {"time": "14:00"})
    molar.staff.submit("/agenda/2/cancel", **molar.staff.fields("/agenda/2"))

    assert molar.after(7200) == molar.at("2027-03-03T13:59") == []
    reminder = "Molar: A reminder of your appointment on Thursday 4 March at 14:00."
    assert words(molar.after(60)) == [reminder]


@pytest.mark.parametrize("sandbox", ["true", "false"])
@pytest.mark.parametrize(
    "gateway",
    [
        'kind = "twilio"\naccount = "AC1"\nsender = "Molar"',
        'kind = "http"\nsend.form = { to = "{to}", text = "{text}" }',
    ],
    ids=["twilio", "http"],
)
def test_a_rehearsal_sends_nothing_to_the_gateway(rehearsed, twilio, gateway, sandbox):  # noqa: F811
    toml = f'region = "NL"\nfacts.address = "Kerkstraat 12"\n[sms]\nurl = "{twilio.url}"\n{gateway}'
    script = f"""sandbox = {sandbox}
        [[call]]
        caller = "+31612345678"
        step = [
            {{ tool = "text_business_info", arguments = {{ topic = "address" }}, expect = "text" }},
            {{ event = "call.ended", pause_s = 0.2 }},
        ]"""
    code, output = rehearsed(script, "--write", toml=toml)
    assert code == 0, output
    assert twilio.requests == []
