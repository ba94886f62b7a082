"""Whatever a model passes, hearing gives a value or nothing, and a template words or its error."""

import random
import re
from contextlib import suppress
from datetime import UTC, date, datetime

import pytest

from midcall import speech
from midcall.business.postcodes import hear_postcode
from midcall.speech import LANGUAGES, load_language, placeholders
from tests.conftest import MONDAY
from tools import box

SIGNS = [*"0123456789 +-.,:;/@#*()<>{}%_'\"\\TZx\n\x00\u202e٣²½ßİﬁ१😀", "9" * 40, "sip:", "tel:"]
STAMPS = ["0001-01-01", "9999-12-31", "2027-02-29", "2027-03-28", "T00:00", "T23:59:60", "+23:59"]
EXTREMES = [
    *(
        day + time + zone
        for day in ("0000-00-00", "0001-01-01", "1969-12-31", "2029-02-28", "9999-12-31")
        for time, zone in [("", ""), ("T00:00", "+23:59"), ("T23:59", "-23:59"), ("T24:00", "")]
    ),
    *("in 99 years", "99 years ago at 10", "in 999 days and 99 hours", "31 December 2099 at 24:00"),
]


def salad(code, count):
    """Seeded mixtures of the language's own words with figures and signs."""
    table, rng = load_language(code).table, random.Random(8)
    words = re.findall(r"[^\W\d_]+", f"{table['spelling']} {table['hearing']} {table['dates']}")
    numbers = [load_language(code).say(n, MONDAY) for n in (0, 1, 12, 20, 71, 100, 1000, 10**9)]
    for _ in range(count):
        kinds = rng.choices([words, numbers, SIGNS, STAMPS], k=rng.choice([1, 2, 3, 6, 30]))
        yield rng.choice(["", " "]).join(map(rng.choice, kinds))


@pytest.mark.parametrize("code", LANGUAGES)
def test_what_is_heard_can_be_said_without_a_digit(code):
    language, understood = load_language(code), 0
    plain = speech.hear_code, speech.hear_digits, speech.hear_email, speech.hear_number
    for text in salad(code, 500):
        heard = [hear(text, language) for hear in (*plain, hear_postcode)]
        heard += [speech.hear_phone(text, language, "NL"), *speech.hear_when(text, MONDAY, code)]
        for value in filter(None, heard):
            understood += 1
            assert not re.search(r"\d", language.say(value, MONDAY)), text
        assert re.fullmatch(r"\+[0-9]{7,15}", speech.caller_id(text, "NL") or "+3120555"), text
        for value in (MONDAY, date.min, date.max, datetime(9998, 12, 31, tzinfo=UTC)):
            assert speech.contradicts(value, text, MONDAY, language) in (True, False)
    assert understood > 300


@pytest.mark.parametrize("code", LANGUAGES)
def test_a_template_that_passes_its_check_is_filled_without_a_digit(code):
    rng, filled = random.Random(9), 0
    pieces = [*SIGNS, *STAMPS, *10 * ["{a}", "{a:on}", "{a:digits}", "{{", "}}"], "{a.b}", "{a!r}"]
    for text in salad(code, 300):
        template, names = "".join(rng.choices(pieces, k=rng.randint(1, 6))), None
        with suppress(ValueError):
            names = placeholders(template)
        if names is not None:
            filled += 1
            said = load_language(code).fill(template, MONDAY, dict.fromkeys(names, text))
            assert not re.search(r"\d", said), (template, text)
    assert filled > 150


def test_an_extreme_date_is_a_question_or_a_refusal_through_every_tool(deploy):
    bench = deploy(box, "[calendar]")
    for when in EXTREMES:
        for tool in ("free_slots", "book_appointment", "move_appointment", "cancel_appointment"):
            reply = bench.call().ask(tool, when=when, to=when, name="Eva", when_said=when)
            assert reply.status in ("question", "refused"), (tool, when)
            assert not re.search(r"\d", reply.text)
