import pytest

from midcall.features.texts.writing import GSM
from midcall.speech import LANGUAGES
from midcall.store.copies import RESUMED_AT
from tests.calendar.desk import ELEVEN, EVA, OTHER, TEN, TWO, book, cancel, clinic, move
from tests.calendar.hosts import BuiltIn
from tests.calendar.test_stored import namesake
from tests.texts.practice import words

BOOKED = "Molar: You're booked for Thursday 4 March at 10:00."


def test_one_text_follows_the_end_of_a_call_with_how_things_stand(practice):
    molar = practice()
    call = molar.call()
    book(call)
    assert molar.new_texts() == []
    move(call)
    assert molar.new_texts() == []

    assert words(molar.hang_up(call)) == ["Molar: You're booked for Thursday 4 March at 14:00."]
    call.event("call.analysed", summary="Booked.")
    assert molar.after(7200) == []
    assert [(each["to"], each["from"]) for each in molar.twilio.messages] == [(EVA, "+31970102030")]


def test_a_call_whose_end_never_arrives_is_confirmed_after_its_hold(practice):
    molar = practice()
    book(call := molar.call())
    assert molar.new_texts() == molar.after(3500) == []
    assert words(molar.after(200)) == [BOOKED]

    molar.clock.advance(60)
    move(call)
    assert "14:00" in molar.hang_up(call)[0]


def test_a_later_call_that_moves_or_cancels_gets_its_own_text_when_it_ends(practice):
    molar = practice()
    molar.booked()
    move(moving := molar.call(), name="Eva Smit")
    assert molar.new_texts() == []
    now = "Molar: Your appointment is now on Thursday 4 March at 14:00."
    assert words(molar.hang_up(moving)) == [now]

    cancel(cancelling := molar.call(language="nl"), TWO, name="Eva Smit")
    assert molar.new_texts() == []
    gone = "Molar: Uw afspraak op donderdag 4 maart om 14:00 is geannuleerd."
    assert molar.hang_up(cancelling) == [gone]


def test_two_appointments_share_a_text_and_one_that_was_undone_gets_none(practice):
    molar = practice()
    call = molar.call()
    book(call, ELEVEN, "Tim Smit"), book(call)
    assert words(molar.hang_up(call)) == [f"{BOOKED}\nYou're booked for Thursday 4 March at 11:00."]

    undone = molar.call(OTHER)
    assert (book(undone, TWO).status, cancel(undone, TWO).status) == ("ok", "ok")
    assert molar.hang_up(undone) == []
    assert not molar.attention


def test_a_move_that_is_in_doubt_holds_the_text_until_it_is_known(practice, google):
    molar = practice(host=google)
    book(call := molar.call())
    google.server.fail("act_then_drop", method="PATCH")
    assert move(call).status == "unconfirmed"
    google.server.fail(503, times=None, method="GET")
    assert molar.hang_up(call) == []

    google.server.heal()
    texts = [text for _ in range(4) for text in molar.after(60)]
    assert words(texts) == ["Molar: You're booked for Thursday 4 March at 14:00."]


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_fits_one_segment_of_gsm_7(practice, language):
    molar = practice(calendar="horizon_days = 300\n[hours]\nsaturday = '9-17'")
    texts = molar.booked("2027-08-07T10:00", language=language) + molar.at("2027-08-06T10:00")

    assert len(texts) == 2 and all(set(text) <= GSM and len(text) <= 160 for text in texts), texts
    assert all("10:00" in text and " 7" in text for text in texts)
    phrases = molar.deployment.wording.voice(language).phrases
    for name in ("between", "changed", "cancelled", "absence"):
        assert set(phrases[f"sms.{name}"]) <= GSM


def test_a_text_has_no_name_and_no_service_unless_that_is_switched_on(practice):
    wish = {"service": "root canal", "staff": "Dr. Smit"}
    assert words(practice(calendar=clinic(BuiltIn())).booked(**wish)) == [BOOKED]
    shown = practice("show_service = true", clinic(BuiltIn())).booked(**wish)
    assert words(shown)[-1] == BOOKED.replace(".", " (root canal, Dr. Smit).")


@pytest.mark.parametrize(
    ("caller", "sms", "is_texted"),
    [
        (None, "", False),
        ("+31205550123", "", False),
        ("+319001234567", "", False),
        ("+32470123456", "", False),
        ("+32470123456", 'countries = "be, de"', True),
        (EVA, "confirm = false", False),
    ],
)
def test_only_mobiles_in_the_listed_countries_are_texted(practice, caller, sms, is_texted):
    molar = practice(sms)
    assert len(molar.booked(caller=caller)) == is_texted
    assert not molar.attention


def test_the_caps_hold_for_a_number_and_for_a_day(practice):
    molar = practice("per_number = 1\nper_day = 2", MIDCALL_AGENT_URL="")
    assert molar.booked() and not molar.booked(ELEVEN, name="Tim Smit")
    assert molar.booked(TWO, OTHER) and not molar.booked("2027-03-05T10:00", "+31611223344")
    assert molar.attention == {"undelivered": 1}
    assert "per_day held back 1" in molar.run("doctor")

    molar.after(86401)
    assert molar.booked("2027-03-08T10:00", name="Jan Smit")


def test_a_call_that_is_rehearsed_on_the_real_deployment_is_never_texted(practice):
    molar = practice()
    call = molar.call()
    call.line = call.line._replace(call_id="rehearsal-1")
    assert book(call).status == "ok"
    assert molar.hang_up(call) == molar.at("2027-03-03T10:00") == []


def test_forget_leaves_no_text_and_none_to_come(practice):
    molar = practice()
    molar.booked(TEN)
    book(molar.call(), TWO, "Tim Smit")
    molar.new_texts()

    assert "texts 2" in molar.run("forget", EVA, "--yes")
    assert molar.after(7200) == molar.at("2027-03-03T15:00") == []
    assert molar.rows("SELECT * FROM texts") == [] and not molar.attention


def test_another_caller_s_change_that_is_in_doubt_holds_up_no_text(practice, google):
    molar = practice(host=google)
    google.server.fail("reset", method="POST", path="/events")
    assert book(molar.call(OTHER), TWO, "Jan Bos").status == "unconfirmed"
    assert words(molar.booked()) == [BOOKED]


def test_a_call_with_the_same_id_on_another_platform_is_another_call(practice, twilio, clock):
    molar = practice()
    book(namesake(call := molar.call()), TWO, "Tom Smit")
    clock.advance(60)
    molar.deployment.store.facts.set(RESUMED_AT, clock.time())
    assert book(call, instead=False).status == "ok"
    assert words(molar.hang_up(call)) == [BOOKED]
    # It began after a restore, so nobody need ask whether its text has gone already.
    assert [request.method for request in twilio.requests] == ["POST"]
