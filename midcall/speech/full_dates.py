"""Dates that state their year, such as a date of birth."""

import re
from contextlib import suppress
from datetime import date

from midcall.speech.answers import split_at_correction
from midcall.speech.context import in_order_of
from midcall.speech.days import year_of
from midcall.speech.language import Language, resolve
from midcall.speech.mentions import find_mentions
from midcall.speech.sentences import understand
from midcall.speech.text import MAX_HEARD_CHARS
from midcall.speech.timestamps import TIMESTAMP
from midcall.speech.wishes import Alternative

_YEARS = range(1900, 2100)
# As typed on a keypad: 15051985 or 150585.
_KEYED = re.compile(r"(\d\d)(\d\d)((?:19|20)?\d\d)#?", re.ASCII)


def hear_date(
    text: str, today: date, language: str | Language, country: str | None = None
) -> list[date]:
    """Every reading of a day, month and year from 1900 to 2099, earliest first.

    `country` settles the order of "7/5/1985". A year of two figures is at most twenty years ahead.
    """
    return _dates(text, today, resolve(language), country, past=False)


def hear_past_date(
    text: str, today: date, language: str | Language, country: str | None = None
) -> list[date]:
    """As `hear_date`, for a date that is not after `today`: "thirty-five" is 1935."""
    return _dates(text, today, resolve(language), country, past=True)


def _dates(
    text: str, today: date, language: Language, country: str | None, *, past: bool
) -> list[date]:
    text = text.strip() if len(text) <= MAX_HEARD_CHARS else ""
    found: set[date] = set()
    stamp = TIMESTAMP.fullmatch(text)
    with suppress(ValueError):
        if stamp or (len(text) == 8 and text.isdecimal()):
            found.add(date.fromisoformat(stamp["day"] if stamp else text))
    if keyed := _KEYED.fullmatch(text):
        text = "/".join(keyed.groups())
    for facts, _ in [] if stamp else in_order_of(country, _stated(text, language)):
        with suppress(ValueError):
            day = date(year_of(facts, today) or 0, facts["month"], facts["day"])
            is_short = facts["year"] < 100 and "century" not in facts
            found.add(day.replace(day.year - 100) if past and is_short and day > today else day)
    if parts := split_at_correction(text, language):  # "15 May 1985, no, 1986" is not in 1985.
        old, new = (_dates(part, today, language, country, past=past) for part in parts)
        found = set(new) or found - set(old)
    return sorted(day for day in found if day.year in _YEARS and not (past and day > today))


def _stated(text: str, language: Language) -> list[Alternative]:
    options = understand(text, language, searching=False)[0].wanted
    if not options:
        # For a booking, the date after "born on" is passed over.
        mentions = find_mentions(language.grammar.chart(text))
        options = [Alternative(facts) for mention in mentions for facts in mention.readings]
    return [option for option in options if option.facts.keys() >= {"day", "month", "year"}]
