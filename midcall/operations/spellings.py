"""How a phone number is found in text."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import accumulate

import phonenumbers

from midcall.speech import PhoneNumber
from midcall.store.privacy.erasure import Spellings
from midcall.toolbox.wording import Wording

# Any punctuation or space, also as JSON or a URL writes it; not the colon of a time, or a quote.
_BETWEEN_DIGITS = r"""(?:[^\w:"%\\]|_|\\[nt/]|\\u(?:00a0|20[0-2]\w|2212)|%2[0-9CDF]){0,4}"""
_TELLING_DIGITS = 5
_FEWEST_DIGITS, _MOST_DIGITS = 6, 15
_DIGITS = re.compile(rf"\d(?:{_BETWEEN_DIGITS}\d){{{_FEWEST_DIGITS - 1},}}")
_GROUP = re.compile(rf"{_BETWEEN_DIGITS}(\d+)")


def spellings(number: str, region: str | None, spoken: Iterable[str] = ()) -> Spellings:
    """Matches an E.164 number as it is written in text: +31 6…, 0031 (0)6…, or at home 06-…

    It also matches the words of each of `spoken`, in any case and with any pauses between them.
    """
    forms = {number[1:]: "(?:00)?"}  # The digits, and what may stand before them.
    with suppress(phonenumbers.NumberParseException):
        parsed = phonenumbers.parse(number)
        country, rest = str(parsed.country_code), phonenumbers.national_significant_number(parsed)
        forms[f"{country}0{rest}"] = "(?:00)?"
        # Abroad, the same digits are somebody else's number.
        if region is None or phonenumbers.country_code_for_region(region) == parsed.country_code:
            national = phonenumbers.format_number(parsed, phonenumbers.PhoneNumberFormat.NATIONAL)
            forms.setdefault(re.sub(r"\D", "", national), "")
    written = "|".join(before + _spaced(digits) for digits, before in forms.items())
    in_digits = rf"(?:%2B|(?<=%20)|(?<![\d+])\+?)(?:{written})(?!\d)"
    spoken = list(spoken)
    said = "|".join(sorted(set(map(_paused, spoken))))
    pattern = re.compile(rf"{in_digits}|\b(?i:{said})\b" if said else in_digits)
    # Each starts with fixed characters, which is what makes a search quick.
    clues = {f"(?i){_spaced(digits[-_TELLING_DIGITS:])}" for digits in forms}
    clues |= {_paused(each.casefold()) for each in spoken}
    return Spellings(pattern, [*map(re.compile, clues)])


def as_said(number: str, wording: Wording, now: datetime) -> Iterator[str]:
    """How the agent says the number in each language, and so how its replies have it."""
    for voice in map(wording.voice, wording.codes):
        for template in ("{number}", "{number:national}"):
            yield voice.say(template, now, {"number": PhoneNumber(number)})


def possible_numbers(text: str, region: str | None) -> Iterator[str]:
    """Every E.164 number that the figures in a text could be, among much that is none."""
    home = phonenumbers.country_code_for_region(region or "")
    for run in _DIGITS.findall(text.replace("(0)", "")):
        groups = _GROUP.findall(run)
        digits = "".join(groups)
        for end in accumulate(map(len, groups)):
            for length in range(_FEWEST_DIGITS, min(end, _MOST_DIGITS) + 1):
                yield f"+{digits[end - length : end]}"
                yield f"+{home}{digits[end - length : end]}"


def _paused(words: str) -> str:
    return r"\W{1,3}".join(re.findall(r"\w+", words))


def _spaced(digits: str) -> str:
    return _BETWEEN_DIGITS.join(digits)
