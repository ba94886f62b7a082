"""Argument types that accept what a model passes on from speech."""

from datetime import date, datetime
from typing import Annotated

from midcall.speech import (
    AnyOf,
    EmailAddress,
    PhoneNumber,
    Reference,
    Window,
    hear_digits,
    hear_email,
    hear_past_date,
    hear_phone,
)
from midcall.speech.answers import hints_at_spelling, words_of
from midcall.speech.dictation import without_label
from midcall.speech.person_names import hear_name
from midcall.toolbox.hearing import KEYPAD, SPELLED, Hearing, Spoken, Unclear
from midcall.toolbox.moments import hear_day, hear_moment
from midcall.toolbox.periods import hear_period

__all__ = [
    "Day",
    "Digits",
    "Email",
    "Hearing",
    "Moment",
    "Name",
    "OrCaller",
    "PastDate",
    "Period",
    "Phone",
    "Pick",
    "Sensitive",
    "Spoken",
    "Unclear",
]


def _hear_digits(text: str, hearing: Hearing, name: str) -> Reference | None:
    language = hearing.language
    digits = hear_digits(text, language)
    digits = digits or hear_digits(without_label(text, language, words_of(name)), language)
    return Reference(digits) if digits else None


def _hear_name(text: str, hearing: Hearing, _: str) -> str | None:
    name = hear_name(text, hearing.language)
    # Asked for the name again, "Anne with an e" would only say the same.
    if name is None and hints_at_spelling(words_of(text), hearing.language):
        raise Unclear(SPELLED)
    return name


def _hear_past_date(text: str, hearing: Hearing, _: str) -> date | None:
    days = hear_past_date(text, hearing.now.date(), hearing.language, hearing.settings.country)
    if len(days) > 1:
        raise Unclear("when.which", options=AnyOf(days))
    return next(iter(days), None)


def _hear_pick(text: str, hearing: Hearing, _: str) -> str | None:
    call = hearing.call
    meant = call.pick(text)
    if len(meant) == 1:
        return meant[0]
    offers = call.memory.named()
    names = {value: name for offer in offers for value, name in offer.items()}
    if options := {value: names[value] for value in meant} or next(iter(offers), {}):
        raise Unclear("ask_for.choice", options=call.offer(options))
    return None


Day = Annotated[date, Spoken("day", "The date as YYYY-MM-DD.", hear_day, date.fromisoformat)]
"""Today or a later day. For a day that may be past, use a plain `date`."""

Moment = Annotated[
    datetime,
    Spoken(
        "moment",
        "The local date and time as YYYY-MM-DDTHH:MM, without an offset.",
        hear_moment,
        datetime.fromisoformat,
    ),
]
"""A coming date and time, in the business's zone."""

Period = Annotated[
    Window,
    Spoken(
        "period",
        "A date as YYYY-MM-DD, or the caller's words for a range or limit, such as "
        "'next week', 'Thursday after three' or 'anything later'.",
        hear_period,
        str,
    ),
]
"""Days and times to search in. Only a read can take one."""

PastDate = Annotated[
    date,
    Spoken(
        "past_date",
        "The date with its year, as YYYY-MM-DD.",
        _hear_past_date,
        date.fromisoformat,
    ),
]
"""A day from 1900 until today, such as a date of birth."""

Name = Annotated[
    str,
    Spoken(
        "name",
        "A person's name as the caller gave it, with any spelling. Never make one up.",
        _hear_name,
        str,
        SPELLED,
    ),
]
"""A person's name, as spelled if it was. "Unknown", "my son" or a number is asked about."""

Pick = Annotated[
    str,
    Spoken("pick", "Which of the offered options, in the caller's words.", _hear_pick, str),
]
"""One of the texts or ids that an earlier reply gave to `call.offer`."""

Phone = Annotated[
    PhoneNumber,
    Spoken(
        "phone",
        "A phone number, as the caller gave it.",
        lambda text, hearing, _: hear_phone(text, hearing.language, hearing.settings.country),
        PhoneNumber,
        KEYPAD,
    ),
]

Email = Annotated[
    EmailAddress,
    Spoken(
        "email",
        "An e-mail address, as the caller gave it.",
        lambda text, hearing, _: hear_email(text, hearing.language),
        EmailAddress,
        SPELLED,
    ),
]

Digits = Annotated[
    Reference,
    Spoken("digits", "Digits, as the caller gave them.", _hear_digits, Reference, KEYPAD),
]
"""A string of digits that keeps its leading zeros and is said in short groups."""


class OrCaller:
    """Marks a `Phone` that defaults to the caller ID. If that is withheld, the caller is asked."""


class Sensitive:
    """Marks an argument that is never stored in clear: `Annotated[str, Sensitive]`."""
