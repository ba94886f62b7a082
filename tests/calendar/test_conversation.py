"""Whole exchanges through the shipped tools. It is Monday the first of March, at ten."""

import json
from datetime import timedelta

import pytest

from midcall.speech import LANGUAGES
from tests.calendar.desk import ELEVEN, EVA, OTHER, TEN, TWO, book, booked, cancel, clinic, move
from tests.calendar.hosts import local

CODES = ("en", "nl", "de", "fr", "it", "es")
WORDS = {
    "4:30": "4:30 | half vijf | halb fünf | quatre heures et demie | alle quattro e mezza "
    "| a las cuatro y media",
    "first": "the first one | de eerste | den ersten | le premier | il primo | la primera",
    "second": "the second one | de tweede | den zweiten | le deuxième | il secondo | la segunda",
    "morning one": "the morning one | die in de ochtend | den am Vormittag | celui du matin "
    "| quello di mattina | la de la mañana",
    "nine is fine": "Thursday at nine is fine | donderdag om negen uur is prima "
    "| Donnerstag um neun passt | jeudi à neuf heures c'est bien | giovedì alle nove va bene "
    "| el jueves a las nueve está bien",
    "hour later": "an hour later | een uur later | eine Stunde später | une heure plus tard "
    "| un'ora dopo | una hora más tarde",
    "3 pm": "3 pm | drie uur 's middags | 15 Uhr | 15 heures | alle 15 | a las tres de la tarde",
    "same time": "Friday at the same time | vrijdag zelfde tijd | Freitag zur gleichen Zeit "
    "| vendredi à la même heure | venerdì alla stessa ora | el viernes a la misma hora",
    "week later": "a week later | een week later | eine Woche später | une semaine plus tard "
    "| una settimana dopo | una semana más tarde",
    "Thursday at ten": "I want Thursday at ten | ik wil donderdag om tien uur "
    "| ich möchte Donnerstag um zehn | je voudrais jeudi à dix heures | vorrei giovedì alle dieci "
    "| quiero el jueves a las diez",
    "six months": "in six months | over zes maanden | in sechs Monaten | dans six mois "
    "| tra sei mesi | dentro de seis meses",
    "next week": "next week | volgende week | nächste Woche | la semaine prochaine "
    "| la prossima settimana | la semana que viene",
    "April": "in April | in april | im April | en avril | ad aprile | en abril",
    "after three": "Thursday after 3pm | donderdag na drie uur | Donnerstag nach 15 Uhr "
    "| jeudi après 15 heures | giovedì dopo le 15 | el jueves después de las tres",
    "or Friday": "Thursday or Friday | donderdag of vrijdag | Donnerstag oder Freitag "
    "| jeudi ou vendredi | giovedì o venerdì | el jueves o el viernes",
    "anytime": "anytime | maakt niet uit | jederzeit | n'importe quand "
    "| in qualsiasi momento | cuando sea",
    "later": "anything later? | kan het later? | geht es später? | plus tard ? | più tardi? "
    "| ¿más tarde?",
    "else": "something else | iets anders | etwas anderes | autre chose | qualcos'altro "
    "| otra hora",
    "any doctor": "any doctor | maakt niet uit | egal | n'importe qui | chiunque | cualquiera",
    "not Smit": "anyone but Dr. Smit | iedereen behalve dokter Smit | nicht Doktor Smit "
    "| n'importe qui sauf le docteur Smit | chiunque tranne il dottor Smit "
    "| cualquiera menos el doctor Smit",
}
everywhere = pytest.mark.parametrize("code", CODES)


def words(key, code):
    return WORDS[key].split("|")[CODES.index(code)].strip()


def offered(bench, call):
    """The times of the last offer, as the call remembers them."""
    return [local(each) for each in bench.deployment.call(call.line).offered()]


def search(bench, call, **arguments):
    reply = call.ask("free_slots", **arguments)
    assert reply.status == "ok", reply.text
    return offered(bench, call)


@pytest.fixture
def bench(business):
    return business()


def test_every_shipped_language_is_covered():
    assert set(CODES) == set(LANGUAGES)


@everywhere
def test_an_offer_is_picked_by_its_time_or_its_place(bench, code):
    for day, key, place, sends_iso in [
        ("2027-03-04", "4:30", 2, False),
        ("2027-03-05", "second", 1, False),
        ("2027-03-08", "first", 0, True),
        ("2027-03-09", "morning one", 0, True),
        ("2027-03-18", "nine is fine", 0, True),
    ]:
        call = bench.call(None, code)
        meant, said = search(bench, call, when=day)[place], words(key, code)
        reply = book(call, meant, when_said=said) if sends_iso else book(call, said)
        assert booked(bench)[-1:] == [meant], (said, reply.text)


@everywhere
def test_a_move_counts_from_the_appointment(bench, code):
    call, when = bench.call(EVA, code), TEN
    book(call)
    for key, meant, sends_iso in [
        ("hour later", ELEVEN, False),
        ("3 pm", "2027-03-04T15:00", False),
        ("same time", "2027-03-05T15:00", True),
        ("week later", "2027-03-12T15:00", True),
    ]:
        said = words(key, code)
        reply = move(call, when, meant, to_said=said) if sends_iso else move(call, when, said)
        assert booked(bench) == [meant], (said, reply.text)
        when = meant


@everywhere
def test_a_value_that_the_words_contradict_is_asked_about(bench, code):
    friday, said = "2027-03-05T10:00", words("Thursday at ten", code)
    for line in {code, "en"}:
        call = bench.call(EVA, line)
        assert book(call, friday, when_said=said).status == "question"
        assert offered(bench, call) == [TEN, friday]
    call = bench.call(EVA, code)
    assert book(call, "2023-04-15T10:00", when_said=said).status == "question"
    assert (offered(bench, call), booked(bench)) == ([TEN], [])
    assert book(call, "2027-03-04T14:00:00Z").status == "question"
    assert book(call, "2027-09-02T10:00", when_said=words("six months", code)).status == "ok"


def test_another_zone_and_the_regions_order_of_day_and_month(business):
    bench = business(MIDCALL_TIMEZONE="America/New_York")
    call = bench.call()
    assert "July" in call.ask("opening_hours", when="7/5").text
    reply = book(call, ELEVEN, when_said="Thursday at 11 am Pacific")
    assert "at two in the afternoon, so at eleven in the morning Pacific time?" in reply.text
    book(call, TWO, when_said="Thursday at 11 am Pacific")
    assert booked(bench) == [TWO]


@everywhere
def test_a_search_stays_within_what_was_asked(bench, code):
    for key, first, last in [
        ("next week", "2027-03-08", "2027-03-15"),
        ("April", "2027-04-01", "2027-05-01"),
        ("after three", "2027-03-04T15:00", "2027-03-05"),
        ("or Friday", "2027-03-04", "2027-03-06"),
        ("anytime", "2027-03-01", "2027-03-02"),
    ]:
        times = search(bench, bench.call(None, code), when=words(key, code))
        assert [first <= each < last for each in times] == [True] * 3, (key, times)


@everywhere
def test_later_and_something_else_give_other_times(bench, code):
    call = bench.call(EVA, code)
    heard = search(bench, call, when="2027-03-04", part_of_day="morning")
    later = search(bench, call, when=words("later", code))
    assert min(later) > max(heard)
    heard += later
    for _ in range(2):
        heard += search(bench, call, when="2027-03-04", when_said=words("else", code))
    assert len(set(heard)) == 12


def test_earlier_and_something_else_start_from_the_day_of_the_offer(bench):
    call = bench.call(EVA)
    search(bench, call, when="Thursday after 3pm")
    assert search(bench, call, when="anything earlier?")[-1] == "2027-03-04T14:30"
    assert {each[:10] for each in search(bench, call, when="something else")} == {"2027-03-04"}


@everywhere
def test_staff_can_be_anyone_or_anyone_but(business, built_in, code):
    bench = business(toml=clinic(built_in))
    for when, key, staff in [(TEN, "any doctor", "Dr. Smit"), (ELEVEN, "not Smit", "Dr. Jones")]:
        reply = book(bench.call(None, code), when, service="check-up", staff=words(key, code))
        assert (reply.status, staff in reply.text) == ("ok", True), reply.text


def test_ruling_out_a_stranger_rules_out_nobody_else(business):
    call = business(toml='staff = ["Dr. Smit", "Anna"]').call()
    assert book(call, staff="not Dr. Brown").text == "Would you like to see Dr. Smit or Anna?"


def test_hours_at_which_we_are_shut_give_the_closest_that_we_are_not(bench):
    assert search(bench, bench.call(), when="Thursday evening")[0] == "2027-03-04T15:30"
    assert search(bench, bench.call(), when="Thursday before 9am")[-1] == TEN


def test_on_a_closed_day_the_caller_is_not_asked_whether_ten_is_at_night(bench):
    reply = bench.call(EVA).ask("book_appointment", when="Saturday at ten", name="Eva Bos")
    assert reply.text.startswith("We're closed this Saturday, the sixth of March, at ten in the m")


@pytest.mark.parametrize("when", [{}, {"when": "today"}, {"when": "2027-03-01"}])
def test_a_part_of_the_day_that_has_passed_is_the_next_one(bench, clock, when):
    clock.advance(timedelta(hours=3).total_seconds())
    times = search(bench, bench.call(), part_of_day="morning", **when)
    assert times == ["2027-03-02T09:00", "2027-03-02T10:00", "2027-03-02T11:30"]


def test_a_named_time_is_offered_if_it_is_free_and_else_its_neighbours(bench):
    call = bench.call(EVA)
    assert search(bench, call, when=TEN) == [TEN]
    book(bench.call(OTHER))
    assert call.ask("free_slots", when=TEN).text.startswith("Nothing is free then")
    assert offered(bench, call) == ["2027-03-04T09:00", "2027-03-04T09:30", "2027-03-04T10:30"]
    either = "Thursday at ten or Friday at three"
    assert search(bench, call, when=either) == ["2027-03-05T15:00"]
    assert len(search(bench, call, when="2027-03-04T00:00")) == 3


@pytest.mark.parametrize(
    ("when", "day"),
    [("next week", "03-05"), ("Friday after 6pm", "03-05"), ("this weekend", "03-05")],
)
def test_nothing_free_is_only_said_when_nothing_is(business, when, day):
    bench = business(toml='horizon_days = 10\n[hours]\nweekdays = "closed"\nfriday = "9-17"')
    call = bench.call()
    assert {each[5:10] for each in search(bench, call, when=when)} == {day}
    assert "nearest I have is this Friday" in book(call, "2027-03-09T10:00").text


def test_a_booking_is_for_the_service_and_the_person_that_were_searched_for(business, built_in):
    call = business(toml=clinic(built_in)).call(EVA)
    assert call.ask("free_slots", when="Thursday").status == "question"
    assert (
        call.ask("free_slots", when="Thursday", service="the first", staff="Jones").status == "ok"
    )
    assert book(call, "the first one").text.endswith("It's with Dr. Jones, for: check-up.")
    assert "What is the appointment for" in book(call, ELEVEN, "Tom Smit").text


def test_one_of_a_list_is_picked_by_its_place(bench):
    book(bench.call(EVA)), book(bench.call(EVA), "2027-03-09T14:00")
    call = bench.call(EVA)
    call.ask("list_appointments", name="Eva Smit")
    assert cancel(call, "the second one").status == "ok"
    assert booked(bench) == [TEN]


SERVICES = """
    staff = ["Dr. Smit", "Dr. Jones"]
    [calendar.services]
    check-up = 30
    hygiene = { minutes = "1h", names.nl = "mondhygiëne", also_called = ["scale and polish"] }
"""


def test_a_service_is_heard_by_all_its_names_and_said_in_the_calls_language(business):
    bench = business(toml=SERVICES)
    assert "check-up of mondhygiëne?" in book(bench.call(None, "nl")).text
    for day, code, said, heard in [
        (2, "nl", "mondhygiene", "mondhygiëne"),
        (3, "en", "mondhygiëne", "hygiene"),
        (4, "nl", "a scale and polish", "mondhygiëne"),
        (5, "en", "a haircut", "What is"),
    ]:
        assert heard in book(bench.call(None, code), f"2027-03-0{day}T10:00", service=said).text


def test_a_model_is_told_the_real_choices_and_no_others(business):
    def arguments(bench, language):
        tool = bench.deployment.tools["book_appointment"]
        return bench.deployment.schema(tool, language)["properties"]

    told = json.dumps(arguments(business(toml=SERVICES), "nl"), ensure_ascii=False)
    assert [each in told for each in ("mondhygiëne", "check-up", "Dr. Jones")] == [True] * 3
    assert arguments(business(), "en").keys().isdisjoint({"service", "staff"})
