"""What a caller might say, or a model might pass, built from a language's own tables."""

import re
from datetime import date, timedelta
from functools import cache

from midcall.speech import load_language
from midcall.speech.answers import phrases
from tests.conftest import MONDAY
from tests.fuzz.fuzzer import ODD

ANSWERS = ("yes", "no", "taking", "indifferent", "opening", "closing", "negation", "spelled")
NAMES = ["Eva Smit", "Dr. Zoë O'Neil-Smit", "Jan van der Berg jr.", "S-M-Y-T-H", "प्रिया शर्मा"]
WRITTEN = ["1012 AB", "+31 6 1234 5678", "7/5/1985", "10:30", "€ 1.250,50", "eva@example.com"]


def anything(fuzz, code):
    """Mostly the language's own words, mixed with figures and signs; now and then at length."""
    said = _vocabulary(code)
    text = fuzz.salad(*said, ODD) if fuzz.random() < 0.6 else fuzz.salad(*fuzz.sample(said, 2))
    return fuzz.mangled([text]) if fuzz.random() < 0.3 else text


@cache
def _vocabulary(code):
    language = load_language(code)
    table = language.table
    words = re.findall(r"[^\W\d_]+", f"{table['spelling']} {table['hearing']} {table['dates']}")
    cues = re.findall(r"[^\W\d_]+(?: [^\W\d_]+)*", str(table["hearing"]["cues"]))
    numbers = (0, 1, 2, 12, 20, 71, 100, 1000, 1985, 10**9)
    moments = [MONDAY + timedelta(hours=hours) for hours in (3, 24.5, 74.25, 900)]
    days = [each.date() for each in moments] + [date(1985, 5, 7)]
    values = [
        [language.say(each, MONDAY) for each in kind] for kind in (numbers, [*moments, *days])
    ]
    answers = sorted(" ".join(each) for kind in ANSWERS for each in phrases(kind, code))
    return [words, cues, *values, answers, NAMES + WRITTEN]
