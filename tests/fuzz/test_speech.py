"""Whatever a model passes, hearing gives a value or nothing, and a template words or its error."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import partial

import pytest

from midcall import matching, speech
from midcall.business.postcodes import hear_postcode
from midcall.speech import LANGUAGES, Context, answers, load_language, placeholders
from midcall.speech.amounts import hear_amount
from midcall.speech.choices import hear_choice
from midcall.speech.person_names import hear_name
from midcall.speech.rewording import is_reworded
from tests.conftest import MONDAY
from tests.fuzz.fuzzer import ODD
from tests.fuzz.words import NAMES, anything

OFFERED = [MONDAY + timedelta(hours=hours) for hours in (24, 25, 76)]
CONTEXTS = [Context(), Context(OFFERED), Context(OFFERED, OFFERED[2], "US", existing=True)]
CHOICES = {"smit": ["Dr. Eva Smit"], "berg": ["Jan van der Berg"], "2": ["room 2", "the blue one"]}


@pytest.fixture(params=LANGUAGES)
def code(request):
    return request.param


@pytest.fixture
def words(fuzz, code):
    return partial(anything, fuzz, code)


def test_what_is_heard_can_be_said_without_a_digit(fuzz, words, code):
    language = load_language(code)
    plain = speech.hear_code, speech.hear_digits, speech.hear_email, speech.hear_number

    def holds(text):
        heard = [hear(text, language) for hear in (*plain, hear_postcode, hear_amount, hear_name)]
        heard += [speech.hear_phone(text, language, "NL")]
        heard += speech.hear_date(text, MONDAY.date(), code)
        for value in filter(None, heard):
            assert not re.search(r"\d", language.say(value, MONDAY))
        assert re.fullmatch(r"\+[0-9]{7,15}", speech.caller_id(text, "NL") or "+3120555")
        return any(heard)

    assert fuzz.check(holds, words, 60) > 0.2


def test_a_time_that_is_heard_can_be_said_and_fits_its_own_words(fuzz, words, code):
    def holds(given):
        text, context = given
        readings = speech.hear_when(text, MONDAY, code, context)
        assert len(readings) <= 4
        for reading in readings:
            assert not re.search(r"\d", load_language(code).say(reading, MONDAY))
        if len(readings) == 1:  # Several may be the two sides of a slip: "Monday the second".
            assert not speech.contradicts(readings[0], text, MONDAY, code, context)
        for value in (MONDAY, date.min, date.max, datetime(9998, 12, 31, tzinfo=UTC)):
            assert speech.contradicts(value, text, MONDAY, code, context) in (True, False)
        if window := speech.hear_window(text, MONDAY, code, context):
            assert all(window.first <= each.date() for each in OFFERED if window.fits(each))
        assert speech.hear_pick(text, 3, code) in (None, 0, 1, 2)
        return readings or window

    assert fuzz.check(holds, lambda: (words(), fuzz.choice(CONTEXTS)), 60) > 0.03


def test_the_grammar_s_own_words_give_at_most_four_readings(fuzz, code):
    table = load_language(code).table
    rules = " ".join(rule for each in table["hearing"]["rules"].values() for rule in each)
    words = [
        word.replace("_", " ") for word in rules.replace("|", " ").split() if word.isidentifier()
    ]
    words += 4 * [*table["dates"]["weekdays"], *table["dates"]["months"]]
    words += 12 * ["0", "1", "5", "12", "24", "31", "99", "2028", "10:30", "29/2", ",", "٣", "²"]

    def holds(text):
        readings = speech.hear_when(text, MONDAY, code)
        assert len(readings) <= 4 and speech.contradicts(MONDAY, text, MONDAY, code) in (
            True,
            False,
        )
        return readings

    def make():
        return " ".join(fuzz.choices(words, k=fuzz.randint(1, 4)))

    assert fuzz.check(holds, make, 300) > 0.03


def test_a_day_or_moment_that_is_said_is_heard_again(fuzz, code):
    def holds(given):
        now, moment, form = given
        said = load_language(code).say(moment.date(), now, form)
        assert speech.hear_when(said, now, code) == [moment.date()], said
        said = load_language(code).say(moment, now, form)
        assert moment in speech.hear_when(said, now, code), said
        others = [moment + timedelta(hours=hours) for hours in (0, 1, 7 * 24)]
        assert [speech.contradicts(each, said, now, code) for each in others] == [False, True, True]

    def make():
        now = MONDAY + timedelta(days=fuzz.randrange(800))
        days = fuzz.choice([fuzz.randrange(9), fuzz.randrange(700)])
        minutes = fuzz.choice([1, 5, 15]) * fuzz.randrange(1440)
        return now, now + timedelta(days, minutes=minutes), fuzz.choice(["", "on", "full"])

    fuzz.check(holds, make, 80)


def test_an_answer_is_one_of_those_on_offer(fuzz, words, code):
    def holds(text):
        chosen, is_yes = hear_choice(text, CHOICES, code), answers.hear_yes_or_no(text, code)
        assert len(chosen) == len(CHOICES.keys() & chosen)
        assert not (is_yes is False and answers.takes_offer(text, code))
        assert answers.without_stray_words(text, code, ["order"]) in text
        assert is_reworded(text, NAMES[0], code) == is_reworded(NAMES[0], text, code)
        return chosen or is_yes is not None

    assert fuzz.check(holds, words, 100) > 0.01


def test_a_proof_has_few_readings(fuzz, words, code):
    def holds(text):
        postcodes = matching.postcode_readings(text, "1012 AB", code)
        births = matching.birth_date_readings(text, code)
        assert len(postcodes) <= 8 and len(births) <= 8
        assert all(each.isalnum() and each == each.upper() for each in postcodes)
        return postcodes or births

    assert fuzz.check(holds, words, 100) > 0.01


def test_any_words_are_compared_with_any_name(fuzz, words, code):
    def holds(given):
        said, stored = given
        fit = matching.name_fit(said, stored, code)
        assert matching.completes(said, NAMES[:2], stored, code) in (True, False)
        found = matching.NameIndex([*NAMES, stored], code).find(said)
        assert set(found.positions) <= set(range(len(NAMES) + 1))
        assert len(found.positions) <= found.total
        return fit >= matching.Fit.CLOSE

    def make():
        stored = fuzz.mangled(NAMES)
        return fuzz.choice([words, partial(fuzz.mangled, [stored])])(), stored

    assert fuzz.check(holds, make, 25) > 0.01


def test_a_word_of_thousands_of_letters_is_no_name(fuzz):
    def fits(said):
        return matching.name_fit(said, said, "en") or matching.completes(said, NAMES, said, "en")

    assert not fuzz.check(fits, lambda: f"S-M-Y {'Smit' * 990}", 1)


def test_a_template_that_passes_its_check_is_filled_without_a_digit(fuzz, words, code):
    pieces = [*ODD, *10 * ["{a}", "{a:on}", "{a:digits}", "{{", "}}"], "{a.b}", "{a!r}"]

    def holds(given):
        (template, text), names = given, None
        with suppress(ValueError):
            names = placeholders(template)
        if names is not None:
            said = load_language(code).fill(template, MONDAY, dict.fromkeys(names, text))
            assert not re.search(r"\d", said)
            return True
        return False

    assert fuzz.check(holds, lambda: (fuzz.salad(pieces), words()), 60) > 0.4
