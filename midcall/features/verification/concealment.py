"""Masking what a caller gave as proof in text that is filed."""

import re
from collections.abc import Callable, Iterator
from itertools import product

from midcall.matching import birth_date_readings, could_be_in_a_date, postcode_key
from midcall.speech import Language, hear_code, name_key
from midcall.toolbox.arguments import MASK

_WORD = re.compile(r"[^\W_]+")
# "One thousand and twelve, A as in Amsterdam, B as in Bravo."
_MOST_WORDS = 12


def words_key(words: str) -> str:
    return name_key(words).upper()


def concealed(text: str, language: Language, was_given: Callable[[str], bool]) -> str:
    """The text with a mask for each run of words that was given.

    `was_given` is asked for a `words_key`, a `postcode_key`, or a date in ISO form.
    """
    words = list(_WORD.finditer(text))
    in_date = {word for word in words if could_be_in_a_date(word[0], language)}
    kept, position = [], 0
    for index, first in enumerate(words):
        if first.start() < position:
            continue
        lasts = words[index : index + _MOST_WORDS]
        date_ends = [last for last in lasts if {first, last} <= in_date]
        # A date is read loosely, so its shortest run counts. A postcode's longest does.
        for last, read in [*product(date_ends, [_dates]), *product(lasts[::-1], [_codes])]:
            if any(map(was_given, read(text[first.start() : last.end()], language))):
                kept += [text[position : first.start()], MASK]
                position = last.end()
                break
    return "".join([*kept, text[position:]])


def _dates(words: str, language: Language) -> Iterator[str]:
    # Whoever wrote the text may order day and month unlike the caller.
    for month_first in (False, True):
        yield from map(str, birth_date_readings(words, language, month_first=month_first))


def _codes(words: str, language: Language) -> Iterator[str]:
    return filter(None, [words_key(words), postcode_key(hear_code(words, language))])
