"""Phone numbers: as a caller dictates them, and as a carrier presents them."""

import re
from urllib.parse import unquote

import phonenumbers

from midcall.speech.answers import phrases, without_stray_words, words_of
from midcall.speech.dictation import dictation
from midcall.speech.language import Language
from midcall.speech.text import MAX_HEARD_CHARS
from midcall.speech.values import PhoneNumber

_E164 = re.compile(r"\+[1-9][0-9]{6,14}")
_URI = re.compile(r"(?:^|<)(?:sips?|tel):([^@;>]*)", re.IGNORECASE)
_WRITTEN = re.compile(r"\+?[0-9]{4,20}")
_PUNCTUATION = re.compile(r"[-\s.,/()]")
_EXTENSION = re.compile(r"(?<=[0-9]),+(?=[0-9]{1,6}$)")
# Only a whole number can exist, so words before it were no digits: "ring my wife on".
_INTRODUCTION = re.compile(r"^[a-z'@]+")
# Few fixed lines have more without their leading zero.
_NATIONAL_DIGITS = 10
_KEYPAD = str.maketrans("abcdefghijklmnopqrstuvwxyz", "22233344455566677778889999")
# Carriers spell these on the keypad in place of a number.
_WITHHELD = ("anonymous", "unavailable", "restricted", "blocked", "unknown", "private", "withheld")
_PLACEHOLDERS = frozenset(
    prefix + digits
    for prefix in ("", "1")
    for digits in (
        *(word.translate(_KEYPAD) for word in _WITHHELD),
        *("123456789", "1234567890", "0123456789"),
    )
)


def caller_id(raw: str | None, region: str | None) -> str | None:
    """The calling number in E.164, or None if it is withheld, a placeholder or no number."""
    if not raw or len(raw) > MAX_HEARD_CHARS:
        return None
    if _E164.fullmatch(raw):
        return None if _is_placeholder(raw[1:]) else raw
    uri = _URI.search(raw.strip())
    written = _PUNCTUATION.sub("", (unquote(uri[1]) if uri else raw).replace("(0)", ""))
    if not _WRITTEN.fullmatch(written) or _is_placeholder(written.lstrip("+")):
        return None
    if written.startswith(("+", "00")) and not _valid(written, region):
        written = "+" + written.removeprefix("+").removeprefix("00")
        return caller_id(written, None) if _E164.fullmatch(written) else None
    number = _dialled(written, region) or _valid("+" + written, None)
    return caller_id(number, None) if number and _E164.fullmatch(number) else None


def _is_placeholder(digits: str) -> bool:
    # Besides the known ones: zeros after a country code, nines after one, or a single digit.
    filler = not (digits[2:].strip("0") and digits[2:].strip("9") and digits.strip(digits[0]))
    return filler or digits in _PLACEHOLDERS


def hear_phone(text: str, language: str | Language, region: str | None) -> PhoneNumber | None:
    """A number that can exist. One without a country code is read as dialled in `region`."""
    if len(text) > MAX_HEARD_CHARS:
        return None
    text = without_stray_words(text, language, labels=())
    text = text.strip().removeprefix("tel:").replace("(0)", "").replace(";ext=", ";")
    if text.count(",") == 1 or ",," in text:
        text = _EXTENSION.sub(";", text)
    heard = _PUNCTUATION.sub("", dictation(language).digits(text)).rstrip("#")
    heard = heard.replace(":", "")  # A transcriber writes "five thirty" as 5:30.
    if phrases("negation", language).isdisjoint(zip(words_of(text))):
        heard = _INTRODUCTION.sub("", heard)
    written, _, extension = heard.replace("x", ";").partition(";")
    if not _WRITTEN.fullmatch(written) or not re.fullmatch("[0-9]{0,6}", extension):
        return None
    number = _dialled(written, region) or _valid(re.sub("^00", "+", written), None)
    if not number or _is_placeholder(number[1:]):
        return None
    return PhoneNumber(f"{number},{extension}" if extension else number)


def is_made_up_phone(text: str) -> bool:
    """Whether it is a number that models write for lack of one: "123-456-7890", "555-555-5555"."""
    written = _PUNCTUATION.sub("", text)
    return bool(_WRITTEN.fullmatch(written)) and _is_placeholder(written.lstrip("+"))


def _dialled(written: str, region: str | None) -> str | None:
    """The number as dialled in `region`, or else as E.164 without its plus, which trunks send.

    Where numbers vary in length, as in Germany, both can exist: a long one that lacks the zero of
    a national number is then international, unless it is a mobile's as it stands.
    """
    national = _valid(written, region)
    if national and region and len(written) > _NATIONAL_DIGITS and written[0] not in "+0":
        has_zero = phonenumbers.ndd_prefix_for_region(region.upper(), True) == "0"
        kind = phonenumbers.number_type(phonenumbers.parse(national))
        if has_zero and kind != phonenumbers.PhoneNumberType.MOBILE:
            return _valid("+" + written, None) or national
    return national


def _valid(written: str, region: str | None) -> str | None:
    try:
        number = phonenumbers.parse(written, region and region.upper())
    except phonenumbers.NumberParseException:
        return None
    if not phonenumbers.is_valid_number(number):
        return None
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
