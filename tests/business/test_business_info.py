import pytest

from midcall.console.links import sign_in_path
from tools import box

FACTS = """
languages = ["en", "nl"]
[facts]
emergencies = "Ring 0117 496 0123, or {999}."
adult_prices = "A check-up is €45."
child_prices = "Children are free."
[facts.parking]
say = { en = "Park behind the church.", nl = "Parkeer achter de kerk." }
also_called = ["car park", "parkeren"]
"""


@pytest.fixture
def bench(deploy):
    return deploy(box, FACTS, MIDCALL_CONSOLE_PASSWORD="open sesame")


@pytest.fixture
def save(bench, clock):
    browser = bench.app.test_client()
    browser.get(sign_in_path(bench.deployment, "Els"))
    token = browser.get("/console/facts").text.partition('name="csrf" value="')[2].partition('"')[0]

    def save(**form):
        form = {"csrf": token, "language": "en", "opened_at": clock.time()} | form
        clock.advance(1)
        return browser.post("/console/facts", data=form, follow_redirects=True)

    return save


def about(bench, topic, **more):
    return bench.call().ask("business_info", topic=topic, **more).text


def test_it_is_offered_only_with_facts_and_names_their_topics(deploy, bench):
    assert "business_info" not in deploy(box).deployment.tools
    schema = bench.deployment.schema(bench.deployment.tools["business_info"])
    assert "adult prices; child prices; parking" in schema["properties"]["topic"]["description"]


def test_a_fact_is_said_in_the_call_s_language_with_its_numbers_in_words(bench):
    assert about(bench, "where is the car park?") == "Park behind the church."
    assert about(bench, "is there no parking?") == "Park behind the church."
    assert about(bench, "parkeren", reply_language="nl") == "Parkeer achter de kerk."
    assert about(bench, "adult_prices") == "A check-up is forty-five euros."
    assert about(bench, "emergencies").startswith("Ring zero one one seven")


def test_in_doubt_the_caller_picks(bench):
    call = bench.call()
    assert (
        call.ask("business_info", topic="prices").text
        == "Is that about adult prices or child prices?"
    )
    assert call.ask("business_info", topic="the second one").text == "Children are free."


def test_an_unknown_topic_is_counted_until_staff_add_it(bench, save):
    for _ in range(2):
        assert about(bench, "Wifi<script>").startswith("I'm afraid I don't know that. Shall I")
    bench.wait()
    page = save(topic="", text="").text
    assert "2 calls" in page and "wifi script" in page
    page = save(new_topic="WiFi", text="Ask at the <b>desk</b>.").text
    assert "got no answer" not in page and "&lt;b&gt;desk" in page
    assert "desk" in about(bench, "wifi")


def test_an_edit_is_heard_at_once_and_can_be_undone(bench, save):
    save(topic="parking", text="The car park is closed.")
    assert about(bench, "parking") == "The car park is closed."
    save(topic="parking", text="")
    assert about(bench, "parking") == "Park behind the church."


def test_a_later_change_to_the_settings_outranks_an_edit(bench, save, deploy):
    save(topic="child_prices", text="Ten euros.")
    database = str(bench.deployment.store.database.path)
    later = deploy(box, FACTS.replace("are free", "pay half"), MIDCALL_DATABASE=database)
    assert about(later, "child prices") == "Children pay half."


@pytest.mark.parametrize("line", ["", 'child_prices = "Children pay half."'])
def test_a_translation_goes_with_the_text_that_it_translates(bench, save, deploy, line):
    save(topic="child_prices", language="nl", text="Kinderen zijn gratis.")
    assert about(bench, "child prices", reply_language="nl") == "Kinderen zijn gratis."
    database = str(bench.deployment.store.database.path)
    settings = FACTS.replace('child_prices = "Children are free."', line)
    later = deploy(box, settings, MIDCALL_DATABASE=database)
    assert "gratis" not in about(later, "child prices", reply_language="nl")


def test_a_colleague_s_edit_is_not_overwritten_unseen(bench, save, clock):
    opened_at = clock.time()
    save(topic="parking", text="First.")
    refused = save(topic="parking", text="Second.", opened_at=opened_at)
    assert refused.status_code == 409 and "Els has changed this" in refused.text
    assert "Second." in refused.text and about(bench, "parking") == "First."
    assert save(topic="parking", text="First.", opened_at=opened_at).status_code == 200


def test_today_s_notice_is_heard_once_in_a_call_and_ends_at_midnight(bench, save, clock):
    save(topic="", text="The lift is out of order.")
    call = bench.call()
    assert call.ask("opening_hours").text.startswith("The lift is out of order. Monday")
    assert call.ask("business_info", topic="parking").text == "Park behind the church."
    assert about(bench, "parking") == "The lift is out of order. Park behind the church."
    clock.advance(14 * 3600)
    assert about(bench, "parking") == "Park behind the church."


def test_topics_that_staff_have_answered_do_not_hide_the_next(bench, save):
    answered = "wifi dogs lift toilet coffee bikes cards stairs music buses"
    for topic in [*answered.split() * 3, "insurance", "insurance"]:
        about(bench, topic)
    bench.wait()
    for topic in answered.split():
        save(new_topic=topic, text="Yes.")
    assert "insurance (2)" in bench.app.test_cli_runner().invoke(args="doctor").output
