"""Days and times from a caller's words."""

import re
from datetime import date, datetime, timedelta

from midcall.speech.language import Language, resolve
from midcall.speech.voice import local

_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,9})?)?(Z|[+-]\d\d:?\d\d)?)?")


def hear_when(text: str, now: datetime, language: str | Language) -> list[date | datetime]:
    """Every reading of `text`, in `now`'s zone; empty when it is not understood."""
    if iso := _ISO.fullmatch(text):
        try:
            return [local(datetime.fromisoformat(text), now) if iso[1] else date.fromisoformat(text)]
        except ValueError:
            return []
    relative = resolve(language).table["dates"]["relative"]
    return [now.date() + timedelta(int(n)) for n, word in relative.items() if word == text.lower()]


def contradicts(value: date | datetime, text: str, now: datetime, language: str | Language) -> bool:
    """Whether the words are understood and `value` fits no reading of them."""
    readings = hear_when(text, now, language)
    day = local(value, now).date() if isinstance(value, datetime) else value
    return bool(readings) and value not in readings and day not in readings
