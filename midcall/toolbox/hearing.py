"""What makes a type spoken: a function that hears it, and what that function has and raises."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from msgspec import Struct
from pydantic import GetCoreSchemaHandler, ValidationInfo
from pydantic_core import CoreSchema, core_schema

from midcall.settings import Settings
from midcall.settings.dated_hours import DatedHours
from midcall.speech import Language
from midcall.toolbox.call import Call

SPELLED = "ask_for.spelled"
KEYPAD = "ask_for.keypad"


class Hearing(Struct, frozen=True):
    """What it takes to understand one invocation's values."""

    call: Call
    settings: Settings
    arguments: Mapping[str, Any]
    """As the model sent them."""
    invocation_id: str | None
    heard: dict[str, object]
    """The spoken values understood so far, in the order of the tool's arguments."""
    hours: Callable[[], DatedHours]
    fixed_starts: Callable[[date], Sequence[datetime]]
    """See `Provided.fixed_starts`."""

    @property
    def now(self) -> datetime:
        return self.call.now

    @property
    def language(self) -> Language:
        return self.call.voice.language

    @property
    def caller(self) -> str | None:
        return self.call.caller


class Unclear(ValueError):
    """A value that needs a particular question."""

    def __init__(self, phrase: str, **values: object) -> None:
        super().__init__(phrase)
        self.phrase = phrase
        self.values = values


@dataclass(frozen=True)
class Spoken:
    """Makes a type heard: by `hear` from a model, by `restore` from a stored write.

    `hear` takes the text, the hearing and the argument's name. It returns None for what it does
    not understand, or raises `Unclear`.
    """

    kind: str
    description: str
    hear: Callable[[str, Hearing, str], object]
    restore: Callable[[str], object]
    otherwise: str = ""
    """The phrase that asks for it in another way, in place of a third time."""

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
        name = info.field_name or ""
        heard = self.hear(str(value), info.context, name)
        if heard is None:
            raise ValueError("not understood")
        info.context.heard[name] = heard
        return heard


def _stored(value: object) -> str:
    return value.isoformat() if isinstance(value, date) else str(value)
