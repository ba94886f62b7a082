import pytest

from midcall import Call, Phone, Toolbox
from midcall.business.texts import Texts
from tests.calendar.desk import EVA, OTHER

FACTS = """[facts]
    prices = "A check-up costs €25."
    parking = "Behind the church."
    address = { say = "We’re at Kerkstraat 12.", link = "https://maps.example/molar" }"""

own = Toolbox()


@own.confirmed_write()
def send_code(call: Call, texts: Texts, to: Phone | None = None) -> str:
    """Text the door code."""
    texts.send(call, "The door code is 4711.", to=to)
    return "It's on its way."


def test_a_fact_is_texted_at_once_as_it_was_written_and_only_once(practice):
    molar = practice(FACTS)
    call = molar.call()
    for topic in ("address", "address", "the address"):
        assert (
            call.ask("text_business_info", topic=topic).text == "I'm sending that to you by text."
        )
    assert molar.new_texts() == ["Molar: We're at Kerkstraat 12.\nhttps://maps.example/molar"]
    assert "maps" not in call.ask("business_info", topic="address").text


def test_words_that_are_no_topic_are_never_texted(practice):
    molar = practice(FACTS)
    assert molar.call().ask("text_business_info", topic="visit shop.example").status == "refused"
    assert molar.new_texts() == []


@pytest.mark.parametrize(
    ("caller", "heard"),
    [
        (None, "can't see your number"),
        ("+31205550123", "isn't a mobile"),
        ("+32470123456", "country"),
    ],
)
def test_a_caller_who_cannot_be_texted_hears_why(practice, caller, heard):
    molar = practice(FACTS)
    reply = molar.call(caller).ask("text_business_info", topic="address")
    assert reply.status == "refused" and heard in reply.text and molar.new_texts() == []


def test_a_call_has_a_cap(practice):
    molar = practice(FACTS)
    call = molar.call()
    replies = [call.ask("text_business_info", topic=t) for t in ("address", "prices", "parking")]
    assert [each.status for each in replies] == ["ok", "ok", "refused"]
    assert len(molar.new_texts()) == 2


def test_a_users_tool_sends_one_in_a_line_without_any_shipped_tool(practice, twilio):
    molar = practice(box=own)
    assert molar.call().ask("send_code").status == "ok"
    assert molar.call("+31205550123").ask("send_code", to="06 87654321").status == "ok"
    assert set(molar.new_texts()) == {"Molar: The door code is 4711."}
    assert {each["to"] for each in twilio.messages} == {EVA, OTHER}


def test_an_earlier_text_with_the_same_words_does_not_pass_for_a_lost_one(practice, twilio):
    molar = practice(FACTS)
    molar.call().ask("text_business_info", topic="address"), molar.new_texts()
    twilio.fail("reset", method="POST")
    molar.call().ask("text_business_info", topic="address")
    assert len([text for _ in range(5) for text in molar.after(70)]) == 1


def test_a_text_in_doubt_is_not_taken_for_the_same_one_of_months_ago(practice, twilio):
    molar = practice(FACTS)
    molar.call().ask("text_business_info", topic="address")
    assert len(molar.after(1)) == 1
    molar.after(100 * 86400), molar.run("prune")
    assert molar.rows("SELECT id FROM texts") == []

    twilio.fail("reset", method="POST")
    molar.call().ask("text_business_info", topic="address")
    assert len([text for _ in range(4) for text in molar.after(70)]) == 1
