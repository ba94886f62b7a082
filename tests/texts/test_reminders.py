import pytest

from midcall.record.status import snapshot
from midcall.toolbox.call import Turn
from tests.calendar.desk import TWO, book, cancel, move
from tests.calendar.test_entered import enter
from tests.texts.practice import words

REMINDER = "Molar: A reminder of your appointment on Thursday 4 March at 10:00."


def test_it_goes_once_at_its_time_and_is_no_backlog_until_then(practice):
    molar = practice()
    molar.booked()
    assert molar.at("2027-03-03T09:59") == []
    assert snapshot(molar.deployment).queued == 0
    assert words(molar.after(60)) == [REMINDER]
    assert molar.after(60) == molar.at("2027-03-04T08:30") == []


@pytest.mark.parametrize(
    ("remind", "start", "due"),
    [
        ("24h", "2027-03-04T07:00", "2027-03-03T08:00"),
        ("24h", "2027-03-04T22:00", "2027-03-04T08:00"),
        ("2h", "2027-03-04T08:30", "2027-03-03T20:00"),
        ("2h", "2027-03-04T09:30", "2027-03-04T08:00"),
        ("2 days", "2027-03-30T07:00", "2027-03-28T08:00"),  # The clocks change that night.
    ],
)
def test_none_goes_at_night(practice, remind, start, due):
    molar = practice(f'remind = "{remind}"\n[hours]\ndaily = "6:00-23:00"')
    molar.booked(start)
    day, hour = due[:11], int(due[11:13])
    assert molar.at(f"{day}{hour - 1:02}:59") == []
    assert len(molar.at(due)) == 1


def test_an_outage_that_ends_at_night_puts_it_off_until_the_morning(practice, twilio):
    molar = practice()
    molar.booked(TWO)
    twilio.fail(429, times=None)
    assert molar.at("2027-03-03T20:55") == []
    twilio.heal()
    assert molar.at("2027-03-03T23:00") == molar.at("2027-03-04T07:59") == []
    assert len(molar.after(60)) == 1


def test_it_follows_a_callers_move_and_cancellation(practice):
    molar = practice("confirm = false")
    molar.booked(), molar.booked("2027-03-05T10:00", name="Tim Smit")
    assert move(molar.call(), name="Eva Smit").status == "ok"
    assert cancel(molar.call(), "2027-03-05T10:00", name="Tim Smit").status == "ok"

    assert molar.at("2027-03-03T13:59") == []
    assert words(molar.after(60)) == [REMINDER.replace("10:00", "14:00")]
    assert molar.at("2027-03-04T11:00") == []


@pytest.mark.parametrize("change", ["drag", "delete"])
def test_it_looks_in_the_outside_calendar_just_before_it_goes(practice, google, change):
    molar = practice(host=google)
    molar.booked()
    molar.at("2027-03-03T09:59")  # The last regular sync.
    ((_, _, uid),) = google.events()
    google.drag(uid, TWO) if change == "drag" else google.delete(uid)

    assert molar.after(60) == []
    later = [REMINDER.replace("10:00", "14:00")] if change == "drag" else []
    assert words(molar.at("2027-03-03T14:00")) == later


def test_it_waits_while_the_outside_calendar_cannot_be_read(practice, google):
    molar = practice(host=google)
    molar.booked()
    google.server.fail(503, times=None)
    assert molar.at("2027-03-03T10:00") == []
    google.server.heal()
    assert words(molar.after(120)) == [REMINDER]


def test_a_booking_at_short_notice_gets_only_its_confirmation(practice):
    molar = practice()
    assert len(molar.booked("2027-03-02T09:00")) == 1
    assert molar.after(60) == molar.at("2027-03-02T08:00") == []


@pytest.mark.parametrize("off", ["0", "false", '"off"'])
def test_they_can_be_switched_off(practice, off):
    molar = practice(f"remind = {off}")
    molar.booked()
    assert molar.at("2027-03-03T10:00") == []


def test_one_that_waits_keeps_no_transcript_and_is_not_sent_again_after_retention(practice):
    molar = practice('remind = "3 days"', MIDCALL_RETENTION_DAYS="1")
    book(call := molar.call(), "2027-03-18T10:00")
    call.event("call.ended", transcript=[Turn("caller", "My tooth hurts.")])
    molar.new_texts()

    molar.at("2027-03-10T10:00"), molar.run("prune")
    assert molar.rows("SELECT 1 FROM calls UNION SELECT 1 FROM events") == []
    assert molar.rows("SELECT 1 FROM texts") == []
    assert len(molar.at("2027-03-15T10:00")) == 1
    molar.at("2027-03-17T10:00"), molar.run("prune")
    assert molar.after(60) == []
    molar.at("2027-03-19T10:00"), molar.run("prune")
    assert molar.rows("SELECT 1 FROM texts") == []


@pytest.mark.parametrize("is_on", [False, True])
def test_a_number_that_staff_typed_gets_no_text_unless_reminders_are_asked_for(
    practice, google, is_on
):
    enter(google, "Call supplier 06 12345678")
    molar = practice("remind_typed_in = true" * is_on, host=google)
    assert molar.new_texts() == molar.after(3600) == []
    assert molar.rows("SELECT caller FROM appointments") == [("+31612345678",)]
    assert words(molar.at("2027-03-03T10:00")) == [REMINDER] * is_on


def test_none_is_even_queued_for_what_was_cancelled(practice):
    molar = practice()
    book(call := molar.call()), cancel(call), molar.hang_up(call)
    writes = molar.rows("SELECT id FROM writes")
    assert molar.at("2027-03-03T10:00") == []
    assert molar.rows("SELECT id FROM writes") == writes
