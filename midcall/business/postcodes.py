"""Postcodes, as callers say them and as people have stored them."""

import re
from typing import Annotated

from midcall.speech import Language, hear_code, name_key
from midcall.toolbox.spoken import Sensitive, Spoken

# "NL-1012 AB" and "D-10115". British and Canadian codes never have four digits in a row.
_COUNTRY = re.compile(r"^(?:[A-Z]{1,2}|USA)(?=\d{4}[A-Z]{2}$|\d{4,5}$|\d{9}$)")
_ZIP_PLUS_FOUR = re.compile(r"\d{9}")
_WORDY = re.compile(r"[A-Z]{6}|.{13}")


def postcode_key(written: str | None) -> str | None:
    """One spelling for comparing. None for what stands in for no postcode: "", "n/a", "0000"."""
    code = _COUNTRY.sub("", name_key(written or "").upper())
    if _WORDY.search(code) or not re.search("[1-9]", code):
        return None
    code = code.replace("O", "0")  # Callers say "o" for either.
    if _ZIP_PLUS_FOUR.fullmatch(code):
        code = code[:5]
    return code.lstrip("0") or None  # Spreadsheets drop leading zeros.


def hear_postcode(text: str, language: Language) -> str | None:
    return postcode_key(hear_code(text, language))


Postcode = Annotated[
    str,
    Spoken(
        "postcode",
        "The postcode, as the caller gave it.",
        lambda text, hearing, _: hear_postcode(text, hearing.language),
        str,
    ),
    Sensitive,
]
"""An argument that arrives as its `postcode_key`, and is never stored in clear."""
