"""Spelling-insensitive text: what transcribers vary, we ignore."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

Table = Mapping[str, Any]

# No date, number or address is longer when spoken; longer text is refused unread.
MAX_HEARD_CHARS = 500

_ACCENTS = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
# What Unicode does not decompose.
_PLAIN = str.maketrans(
    dict(zip("øłđðıħ’‘`ʼ‐–—−", "olddih''''----", strict=True)) | {"æ": "ae", "œ": "oe", "þ": "th"}
)
_TOKEN = re.compile(r"[0-9]+|[^\W\d_]+|\S")


def fold(text: str) -> str:
    """Lower case, without accents or invisible marks, with plain dashes and apostrophes."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_PLAIN)


def name_key(text: str) -> str:
    """A key that is equal for names differing only in accents, case, punctuation or spacing."""
    return "".join(filter(str.isalnum, fold(text)))


def tokens(text: str) -> list[str]:
    """Folded runs of letters, runs of digits and single signs."""
    return _TOKEN.findall(fold(text))


class Respelling:
    """A table's `[pattern, replacement]` pairs, applied in order: elision and the like."""

    def __init__(self, pairs: Iterable[list[str]]) -> None:
        self._pairs = [(re.compile(pattern), new) for pattern, new in pairs]

    def __call__(self, text: str) -> str:
        for pattern, new in self._pairs:
            text = pattern.sub(new, text)
        return text
