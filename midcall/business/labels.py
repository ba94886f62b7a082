"""Names that somebody else typed, made fit to stand inside a sentence of ours."""

import re
import unicodedata

# No carrier's name is longer; what is, is somebody's remark.
_CARRIER_WORDS, _CARRIER_CHARS = 5, 40
_WORD = re.compile(r"[^\W_](?:[^\W_]|[-'’.&/](?=[^\W_]))*|&")


def label(text: str) -> str:
    """Its words alone: with no full stop, quote or bracket, it cannot end our sentence."""
    plain = unicodedata.normalize("NFKC", text)
    # A vowel sign of an Indian script is no letter to `re`, but is part of its word.
    letters = "".join("a" if unicodedata.category(sign)[0] == "M" else sign for sign in plain)
    return " ".join(plain[slice(*word.span())] for word in _WORD.finditer(letters))


def carrier_name(text: str | None) -> str | None:
    """None for what does not look like a carrier's name."""
    if not text or len(text) > _CARRIER_CHARS or re.search(r"[{}<>\[\]\":\n]", text):
        return None
    name = label(text)
    return name if 0 < len(name.split()) <= _CARRIER_WORDS else None
