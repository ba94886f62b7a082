"""A caller's words for one fact, and the values that they could be."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from midcall.business.facts import Fact
from midcall.business.proofs import Known
from midcall.matching import birth_date_readings, postcode_guess, postcode_key, postcode_readings
from midcall.speech import Language


class Guess(NamedTuple):
    """One answer about one fact, ready to be compared with every target."""

    name: str
    """Equal for words that are the same guess. It depends on nothing that is stored."""
    readings: list[str]
    """Every value that is tried."""
    right_for: dict[str, Sequence[str | None]]
    """By target, the values that are right, spelled as the readings are."""


def guess(fact: Fact, words: str, known: Known, language: Language, *, month_first: bool) -> Guess:
    stored = {target: facts.get(fact, ()) for target, facts in known.items()}
    if fact == "birth_date":
        days = list(map(str, birth_date_readings(words, language, month_first=month_first)))
        return Guess(" ".join(days), days, {t: _texts(values) for t, values in stored.items()})
    postcodes = dict.fromkeys(each for values in stored.values() for each in _texts(values))
    readings = [key for like in postcodes for key in postcode_readings(words, like, language)]
    return Guess(
        postcode_guess(words, language) or "",
        list(dict.fromkeys(readings)),
        {target: list(map(postcode_key, _texts(values))) for target, values in stored.items()},
    )


def _texts(values: Sequence[str | date | None]) -> list[str]:
    return [str(value) for value in values if value]
