"""Customer and order numbers, which may have letters in them."""

from typing import Annotated

from midcall.speech import Reference
from midcall.speech.dictation import hear_reference
from midcall.toolbox.spoken import Hearing, Spoken

_LONGEST = 40


def _hear(text: str, hearing: Hearing, _: str) -> Reference | None:
    code = hear_reference(text, hearing.language) or ""
    usable = code.isascii() and len(code) <= _LONGEST and any(map(str.isdigit, code))
    return Reference(code) if usable else None


Code = Annotated[Reference, Spoken("code", "The number alone, with any letters.", _hear, Reference)]
"""Capitals and digits only: "hash ten forty-two" is 1042, and "so-1042" is SO1042."""
