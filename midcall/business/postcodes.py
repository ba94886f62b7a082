"""A postcode as one value. For a proof, `SaidPostcode` lets more real callers through."""

from typing import Annotated

from midcall.matching import postcode_key
from midcall.speech import Language
from midcall.speech.dictation import hear_reference
from midcall.toolbox.spoken import Sensitive, Spoken

__all__ = ["Postcode", "hear_postcode", "postcode_key"]

_LABELS = ("postcode", "post", "postal", "zip", "postleitzahl", "plz", "cap")


def hear_postcode(text: str, language: Language) -> str | None:
    return postcode_key(hear_reference(text, language, _LABELS))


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
