"""What a booking records besides its name and time: the party, a note and the business's fields."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from inspect import Parameter
from typing import Annotated, Any, NamedTuple

import orjson
from pydantic import Field
from pydantic_core import to_json

from midcall.business.postcodes import hear_postcode
from midcall.features.appointments.bookings import Booking
from midcall.features.appointments.settings import CALENDAR
from midcall.settings.declared import DeclaredArgument
from midcall.speech import Reference
from midcall.systems.connector import Wiring
from midcall.toolbox.arguments import Arguments, Needed
from midcall.toolbox.call import Call
from midcall.toolbox.errors import Refused
from midcall.toolbox.hearing import KEYPAD, SPELLED, Hearing, Spoken

PARTY_SIZE, POSTCODE = "party_size", "postcode"

_TOOL = "book_appointment"
_TAKEN = {"when", "name", "service", "staff", "note", "instead", "confirmed", "agenda", "details"}
_NEEDED = "Needed for a new booking. Never make it up."


class NoteAndFields(NamedTuple):
    """A booking's note, and the values of the business's own fields by name."""

    note: str = ""
    fields: Mapping[str, Any] = {}


def _hear_postcode(text: str, hearing: Hearing, _name: str) -> Reference | None:
    """Under four digits it is only the beginning of one."""
    key = hear_postcode(text, hearing.language)
    return Reference(key) if key and not (key.isdigit() and len(key) < 4) else None


_PartySize = Annotated[int, Field(ge=1), "How many people in all, once the caller has said so."]
_Postcode = Annotated[
    Reference,
    "Where the work is to be done.",
    Spoken(POSTCODE, "The postcode, as the caller gave it.", _hear_postcode, Reference, SPELLED),
]


class Fields:
    """Makes `calendar.fields` into arguments, questions and columns.

    To a model they are all optional: a field is asked for only once the time is free.
    """

    def __init__(self, wiring: Wiring) -> None:
        calendar = CALENDAR.of(wiring.settings)
        self._vault = wiring.store.vault
        self._zone = wiring.settings.timezone
        self.declared = dict(calendar.fields)
        """By name. A service area adds the postcode."""
        self._defaults: dict[str, Any] = {}
        self._party = [_optional(PARTY_SIZE, _PartySize)] if calendar.largest_party else []
        self._area = [_optional(POSTCODE, _Postcode)] if calendar.area else []
        own = list(self._declare(wiring)) if self.declared else []
        if self._area:
            own = [each for each in own if each.name != POSTCODE]
            self.declared.setdefault(POSTCODE, DeclaredArgument(type="reference"))
        self._all = [*self._party, *self._area, *own]

    def arguments(self, parameter: str) -> list[Parameter]:
        """For `Provided.arguments`."""
        by_name = {"party": self._party, "needs": self._party + self._area, "details": self._all}
        return by_name.get(parameter, [])

    def restore(self, stored: Mapping[str, Any]) -> dict[str, Any]:
        """Values as JSON has them, with the types that they were heard as."""
        values = self._arguments.restore(stored, self._zone) if stored else {}
        return {name: value for name, value in values.items() if value is not None}

    def complete(self, call: Call, details: NoteAndFields) -> NoteAndFields:
        """With the defaults. Raises the question for the first required field that is missing."""
        values = {**self._defaults, **details.fields}
        for name, field in self.declared.items():
            if name not in values and not field.optional:
                raise self.question(call, name)
        return details._replace(fields=values)

    def question(self, call: Call, name: str) -> Refused:
        argument = self._arguments.by_name[name]
        otherwise = argument.spoken.otherwise if argument.spoken else ""
        otherwise = KEYPAD if argument.schema["type"] == "integer" else otherwise
        for phrase in (f"ask.{_TOOL}.{name}", f"ask.{name}"):
            if phrase in call.voice.phrases:
                return call.ask(phrase, otherwise=otherwise)
        if choices := argument.schema.get("enum"):
            options = call.offer({each: call.named(name, each) for each in choices})
            return call.ask("ask_for.choice", options=options)
        return call.ask("ask_for.other", otherwise=otherwise, name=call.named("field", name))

    def sayable(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Those to read back. An e-mail address was spelled back before the booking."""
        fields = self.declared.items()
        said = [name for name, field in fields if not field.sensitive and field.type != "email"]
        return {name: values[name] for name in said if name in values}

    def values(self, booking: Booking) -> dict[str, Any]:
        """All of a booking's, the sensitive ones too, as JSON has them."""
        sealed = orjson.loads(self._vault.unseal(booking.sensitive)) if booking.sensitive else {}
        return {**orjson.loads(booking.fields), **sealed}

    def columns(self, details: NoteAndFields, old: Booking | None = None) -> dict[str, Any]:
        """For a `Booking`. What `old` has sealed stays so, also if the settings have changed."""
        hidden = {name for name, field in self.declared.items() if field.sensitive}
        if old and old.sensitive:
            hidden |= orjson.loads(self._vault.unseal(old.sensitive)).keys()
        plain = {name: value for name, value in details.fields.items() if name not in hidden}
        secret = {name: value for name, value in details.fields.items() if name in hidden}
        return {
            "note": details.note,
            "fields": to_json(plain).decode(),
            "sensitive": self._vault.seal(to_json(secret).decode()) if secret else None,
        }

    @cached_property
    def _arguments(self) -> Arguments:
        return Arguments(self._all)

    def _declare(self, wiring: Wiring) -> Iterator[Parameter]:
        # Slow to import, and most deployments have no fields.
        from midcall.declared.arguments import parameter
        from midcall.declared.mistakes import mistake
        from midcall.declared.sentences import Sentences

        sentences = Sentences(wiring.wording, wiring.settings.language)
        for name, field in self.declared.items():
            key = f"calendar.fields.{name}"
            if name == PARTY_SIZE:
                raise mistake(key, "set calendar.max_party, or give the rooms `seats`, instead")
            if name in _TAKEN:
                raise mistake(key, "every booking has that already; remove or rename it")
            sentences.add_argument(key, _TOOL, name, field)
            declared = parameter(key, name, field, in_path=False)
            annotation = declared.annotation
            if declared.default is Parameter.empty:
                annotation = Annotated[annotation, Needed, _NEEDED]
            elif declared.default is not None:  # A correction must not put it back.
                self._defaults[name] = declared.default
            yield _optional(name, annotation)
        wiring.wording.add(sentences.phrases)


def _optional(name: str, annotation: object) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, annotation=annotation, default=None)
