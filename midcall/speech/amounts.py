"""Numbers with their local signs and stray words: "2.000", "23,80 Euro", "two point five"."""

import re
from collections.abc import Collection
from decimal import Decimal

from midcall.speech.answers import as_listed, phrases, without_stray_words, words_of
from midcall.speech.dictation import hear_digits, hear_number
from midcall.speech.language import Language, resolve
from midcall.speech.text import MAX_HEARD_CHARS, Table, fold

_CURRENCY = re.compile(r"[€$£]|[,.]-$")
_FIGURES = re.compile(r"[-+]?[0-9][0-9.,' ]{0,30}")
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}([.,' ])[0-9]{3}(?:\1[0-9]{3})*")


def hear_amount(
    text: str, language: str | Language, units: Collection[str] = (), *, whole: bool = False
) -> Decimal | None:
    """One number, in figures or words; None if any other word could change it, as "boxes" does.

    `units` are words that may stand beside it. With `whole`, a fraction is None.
    """
    if len(text) > MAX_HEARD_CHARS:
        return None
    language = resolve(language)
    bare = _CURRENCY.sub("", fold(without_stray_words(text, language)).replace("\u202f", " "))
    bare = _without_units(bare.strip().rstrip(".!"), language, units)
    amount = _numeral(bare, language, whole)
    if amount is None and (amount := _idiom(bare, language)) and whole:
        return None if amount % 1 else Decimal(int(amount))
    return amount


def _numeral(text: str, language: Language, whole: bool) -> Decimal | None:
    if _FIGURES.fullmatch(text):
        return _from_figures(text, language.table["written"], whole)
    return _from_words(text, language, whole)


def _idiom(text: str, language: Language) -> Decimal | None:
    """ "A couple", "two and a half", "zweieinhalb", "half a dozen"."""

    def before(kind: str, text: str) -> str:
        ending = next(filter(text.endswith, as_listed(kind, language)), None)
        return text.removesuffix(ending).rstrip(" -") if ending else ""

    dozens = before("dozen", text)
    text, size = (dozens, 12) if dozens else (text, 1)
    counts = dict(each.split("=") for each in as_listed("counts", language))
    if text in counts:
        return size * Decimal(counts[text])
    units = before("and_a_half", text)
    number = hear_number(units or text, language) or 0
    return size * (number + Decimal("0.5" if units else 0)) if number > 0 else None


def _without_units(text: str, language: Language, units: Collection[str]) -> str:
    known = phrases("unit", language) | {(unit,) for unit in units}
    chunks = text.split()
    while len(chunks) > 1:
        if words_of(chunks[0]) in known:
            del chunks[0]
        elif count := next((n for n in (2, 1) if words_of(" ".join(chunks[-n:])) in known), 0):
            del chunks[-count:]
        else:
            break
    return " ".join(chunks)


def _from_figures(text: str, written: Table, whole: bool) -> Decimal | None:
    """Either sign is a decimal sign, except where it can only be, or locally is, for thousands."""
    if grouped := _GROUPED.fullmatch(text):
        sign = grouped[1]
        if sign in (written["group"], " ", "'") or text.count(sign) > 1:
            return Decimal(text.replace(sign, ""))
        # "2.000" in English is two, or a foreigner's two thousand.
        if whole or sign != written["point"] or text.endswith("000"):
            return None
    parts = re.fullmatch(r"(.*?)(?:([.,])([0-9]+))?", text)
    units, point, fraction = parts.groups() if parts else (text, None, None)
    if (grouped := _GROUPED.fullmatch(units)) and grouped[1] != point:
        units = units.replace(grouped[1], "")
    if not re.fullmatch(r"[-+]?[0-9]+", units) or (whole and int(fraction or 0)):
        return None
    return Decimal(units if whole or not fraction else f"{units}.{fraction}")


def _from_words(text: str, language: Language, whole: bool) -> Decimal | None:
    points = "|".join(word for (word,) in phrases("point", language))
    units, *fraction = re.split(rf" (?:{points}) ", text, maxsplit=1)
    number = hear_number(units, language)
    if number is None or not fraction:
        return None if number is None else Decimal(number)
    digits = hear_digits(fraction[0], language)
    # "Minus zero" has lost its sign by now.
    if whole or digits is None or (number == 0 and len(words_of(units)) > 1):
        return None
    return Decimal(f"{number}.{digits}")
