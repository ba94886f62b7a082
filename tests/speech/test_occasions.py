"""Holidays, the working day, and what the caller has on."""

from datetime import date, datetime

import pytest

from midcall.speech import Context, contradicts, hear_when, hear_window
from tests.conftest import MONDAY


def at(day, hour, month=3):
    return datetime(2027, month, day, hour, tzinfo=MONDAY.tzinfo)


@pytest.mark.parametrize(
    ("code", "text", "day"),
    [
        ("en", "the day after Christmas", "12-26"),
        ("en", "the Thursday before Easter, please", "03-25"),
        ("en", "Good Friday", "03-26"),
        ("nl", "de dinsdag na Pinksteren", "05-18"),
        ("de", "am Tag nach Ostermontag", "03-30"),
        ("fr", "le lendemain de Noël", "12-26"),
        ("it", "il giorno dopo Ferragosto", "08-16"),
        ("es", "el lunes antes de Navidad", "12-20"),
    ],
)
def test_a_holiday_is_a_day_to_count_from(code, text, day):
    assert hear_when(text, MONDAY, code) == [date.fromisoformat(f"2027-{day}")]
    assert contradicts(at(4, 10), text, MONDAY, code)


@pytest.mark.parametrize(
    ("code", "text"),
    [("fr", "vendredi de Pâques"), ("en", "Easter Saturday"), ("it", "sabato di Pasqua")],
)
def test_another_weekday_is_not_taken_for_the_holiday_itself(code, text):
    assert date(2027, 3, 28) not in hear_when(text, MONDAY, code)


def test_a_holiday_that_has_passed_is_next_years():
    assert hear_when("Easter Monday", at(1, 10, month=4), "en") == [date(2028, 4, 17)]


def test_the_week_after_a_holiday_is_a_whole_week():
    window = hear_window("the week after Easter", MONDAY, "en")
    assert (window.first, window.last) == (date(2027, 3, 29), date(2027, 4, 4))


@pytest.mark.parametrize(
    ("code", "text", "fitting", "not_fitting"),
    [
        ("en", "after work", at(4, 17), at(4, 14)),
        ("nl", "donderdag na het werk", at(4, 17), at(4, 14)),
        ("de", "am liebsten nach Feierabend", at(4, 17), at(4, 14)),
        ("fr", "jeudi avant le travail", at(4, 8), at(4, 14)),
        ("it", "vorrei venire giovedì dopo il lavoro", at(4, 17), at(4, 14)),
        ("es", "me iría mejor el jueves después del trabajo", at(4, 17), at(4, 14)),
        ("fr", "entre midi et deux", at(4, 13), at(4, 15)),
        ("en", "I have a flight on Friday", at(4, 10), at(5, 10)),
        ("en", "Thursday, I have a meeting until three", at(4, 16), at(4, 14)),
        ("en", "I have a wedding on Friday, so in the morning", at(5, 10), at(5, 15)),
        ("en", "can I have a meeting on Friday", at(5, 10), at(4, 10)),
        ("nl", "vrijdag heb ik een begrafenis", at(4, 10), at(5, 10)),
        ("de", "am Freitag habe ich eine Prüfung, also Donnerstag", at(4, 10), at(5, 10)),
        ("fr", "vendredi je suis en déplacement", at(4, 10), at(5, 10)),
        ("it", "ho un volo venerdì", at(4, 10), at(5, 10)),
        ("es", "el viernes tengo un vuelo", at(4, 10), at(5, 10)),
    ],
)
def test_what_the_caller_has_on_limits_a_search(code, text, fitting, not_fitting):
    window = hear_window(text, MONDAY, code)
    assert window.fits(fitting)
    assert not window.fits(not_fitting)


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("fr", "jeudi à dix heures, c'est monsieur Noël"),
        ("fr", "Noël Martin, jeudi à dix heures"),
        ("nl", "donderdag tien uur, en prettige kerst"),
    ],
)
def test_a_name_or_greeting_is_no_holiday(code, text):
    assert not contradicts(at(4, 10), text, MONDAY, code)


@pytest.mark.parametrize(
    "text",
    ["cancel Thursday, I have a flight on Wednesday", "I have an exam on Thursday, is Friday free"],
)
def test_an_engagement_may_or_may_not_be_on_the_day_of_the_appointment(text):
    assert not contradicts(at(4, 10), text, MONDAY, "en", Context(existing=True))
