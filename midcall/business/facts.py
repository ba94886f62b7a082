"""What a caller can give as proof, kept in their own words until it is judged."""

from collections.abc import Callable
from typing import Annotated, Literal

from midcall.matching import birth_date_readings, postcode_guess
from midcall.speech import Language
from midcall.speech.answers import split_at_correction, without_stray_words, words_of
from midcall.speech.text import MAX_HEARD_CHARS
from midcall.toolbox.spoken import Hearing, Sensitive, Spoken

Fact = Literal["postcode", "birth_date"]
"""Each is an argument of `verify_caller` and an attribute of `Customer`."""


def _own_words(kind: Fact, description: str, read: Callable[[str, Language], object]) -> Spoken:
    def hear(text: str, hearing: Hearing, _: str) -> str:
        language = hearing.language
        if len(text) > MAX_HEARD_CHARS:
            return ""
        if split_at_correction(text, language):
            text = without_stray_words(text, language, words_of(kind), keep=str.isupper)
        return text if read(text, language) else ""

    return Spoken(kind, description, hear, str)


SaidPostcode = Annotated[
    str,
    _own_words("postcode", "The postcode, exactly as the caller gave it.", postcode_guess),
    Sensitive,
]
"""The caller's words for `Proofs.judge`. Empty if they can be no postcode, like "I don't know"."""

SaidBirthDate = Annotated[
    str,
    _own_words(
        "birth_date", "The date of birth, exactly as the caller gave it.", birth_date_readings
    ),
    Sensitive,
]
"""The same for a date of birth."""
