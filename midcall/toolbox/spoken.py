"""Argument types that accept what a model passes on from speech."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Annotated, Any, NamedTuple

from pydantic import GetCoreSchemaHandler, ValidationInfo
from pydantic_core import CoreSchema, core_schema

from midcall.settings import Settings
from midcall.speech import (
    AnyOf,
    EmailAddress,
    Language,
    PhoneNumber,
    Reference,
    contradicts,
    hear_digits,
    hear_email,
    hear_phone,
    hear_when,
)

# Nobody books further ahead by phone, so such a date is a model's mistake.
HORIZON = timedelta(days=731)
# "Now" has passed by the time it reaches us.
JUST_NOW = timedelta(minutes=2)


class Hearing(NamedTuple):
    """What it takes to understand one invocation's values."""

    now: datetime
    language: Language
    settings: Settings
    arguments: Mapping[str, Any]
    caller: str | None


class Unclear(ValueError):
    """A value that needs a particular question."""

    def __init__(self, phrase: str, **values: object) -> None:
        super().__init__(phrase)
        self.phrase = phrase
        self.values = values


@dataclass(frozen=True)
class Spoken:
    """Makes a type heard: by `hear` from a model, by `restore` from a stored write."""

    kind: str
    description: str
    hear: Callable[[str, Hearing, str], object]
    restore: Callable[[str], object]

    def __get_pydantic_core_schema__(self, source: Any, _: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.with_info_plain_validator_function(
            self._validate,
            json_schema_input_schema=core_schema.str_schema(),
            serialization=core_schema.plain_serializer_function_ser_schema(_stored),
        )

    def _validate(self, value: object, info: ValidationInfo) -> object:
        if isinstance(value, bool) or not isinstance(value, str | int):
            raise ValueError("not text")
        if info.context is None:
            return self.restore(str(value))
        heard = self.hear(str(value), info.context, info.field_name or "")
        if heard is None:
            raise ValueError("not understood")
        return heard


def _stored(value: object) -> str:
    return value.isoformat() if isinstance(value, date) else str(value)


def _hear_day(text: str, hearing: Hearing, name: str) -> date | None:
    days = {_day(reading) for reading in _readings(text, hearing)}
    return _settle(sorted(days), hearing, name, lambda day: bool(hearing.settings.hours.on(day)))


def _hear_moment(text: str, hearing: Hearing, name: str) -> date | None:
    readings = _readings(text, hearing)
    moments: list[date] = [reading for reading in readings if isinstance(reading, datetime)]
    if readings and not moments:
        raise Unclear("when.no_time", day=_hear_day(text, hearing, name))
    moment = _settle(moments, hearing, name, hearing.settings.hours.is_open)
    if isinstance(moment, datetime) and moment.utcoffset() != moment.replace(fold=1).utcoffset():
        raise Unclear("when.clock_change", day=moment.date())
    return moment


def _readings(text: str, hearing: Hearing) -> list[date]:
    readings = hear_when(text, hearing.now, hearing.language)
    # "Friday the 6th", when the next 6th is a Saturday: opening hours must not pick a side.
    if len(readings) > 1 and any(
        contradicts(r, text, hearing.now, hearing.language) for r in readings
    ):
        raise Unclear("when.mismatch", today=hearing.now.date())
    return readings


def _settle(
    readings: list[date], hearing: Hearing, name: str, is_open: Callable[[Any], bool]
) -> date | None:
    """The one reading that is ahead and fits the caller's words. Never a guess."""
    if not readings:
        return None
    now, today = hearing.now, hearing.now.date()
    readings = [reading for reading in readings if not _is_past(reading, now)]
    if not readings:
        raise Unclear("when.past", today=today)
    readings = [reading for reading in readings if _day(reading) - today <= HORIZON]
    if not readings:
        raise Unclear("when.far", today=today)
    if isinstance(said := hearing.arguments.get(f"{name}_said"), str):
        readings = [r for r in readings if not contradicts(r, said, now, hearing.language)]
    if not readings:
        raise Unclear("when.mismatch", today=today)
    if len(readings) > 1:
        readings = [reading for reading in readings if is_open(reading)] or readings
    if len(readings) > 1:
        raise Unclear("when.which", options=AnyOf(readings))
    return readings[0]


def _day(reading: date) -> date:
    return reading.date() if isinstance(reading, datetime) else reading


def _is_past(reading: date, now: datetime) -> bool:
    if isinstance(reading, datetime) and reading.date() == now.date():
        return reading.astimezone(UTC) < now - JUST_NOW
    return _day(reading) < now.date()


def _hear_digits(text: str, hearing: Hearing, _: str) -> Reference | None:
    digits = hear_digits(text, hearing.language)
    return Reference(digits) if digits else None


Day = Annotated[date, Spoken("day", "The date as YYYY-MM-DD.", _hear_day, date.fromisoformat)]
"""Today or a later day. For a day that may be past, use a plain `date`."""

Moment = Annotated[
    datetime,
    Spoken(
        "moment",
        "The local date and time as YYYY-MM-DDTHH:MM, without an offset.",
        _hear_moment,
        datetime.fromisoformat,
    ),
]
"""A coming date and time, in the business's zone."""

Phone = Annotated[
    PhoneNumber,
    Spoken(
        "phone",
        "A phone number, as the caller gave it.",
        lambda text, hearing, _: hear_phone(text, hearing.language, hearing.settings.country),
        PhoneNumber,
    ),
]

Email = Annotated[
    EmailAddress,
    Spoken(
        "email",
        "An e-mail address, as the caller gave it.",
        lambda text, hearing, _: hear_email(text, hearing.language),
        EmailAddress,
    ),
]

Digits = Annotated[
    Reference, Spoken("digits", "Digits, as the caller gave them.", _hear_digits, Reference)
]
"""A string of digits that keeps its leading zeros and is said in short groups."""


class OrCaller:
    """Marks a `Phone` that defaults to the caller ID. If that is withheld, the caller is asked."""


class Sensitive:
    """Marks an argument that is never stored in clear: `Annotated[str, Sensitive]`."""
