"""Numbers, booleans, dates and choices, from the forms in which a model passes them on."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import orjson

from midcall.speech import AnyOf, hear_date
from midcall.speech.amounts import hear_amount
from midcall.speech.answers import hear_yes_or_no, is_placeholder, words_of
from midcall.toolbox.call import Call
from midcall.toolbox.hearing import Hearing, Unclear
from midcall.toolbox.schema import Schema, resolve

Reader = Callable[[Any, Hearing], object]
"""Gives a value in the form that pydantic takes. Raises `Unclear` or another ValueError."""

_UNAMBIGUOUS = re.compile(r"\d+|-?\.\d+|-?\d(?:\.\d+)?[eE][-+]?\d{1,2}")
# Before 1900 the year is a slip, and pydantic would take a bare number for a Unix time.
_ISO_DATE = re.compile(r"(?:19|[2-9]\d)\d\d-\d\d-\d\d(?:[T ].*)?")


def reader(name: str, schema: Schema, definitions: Schema) -> Reader | None:
    """The reader for one of pydantic's schemas, or None if its values need none."""
    schema = resolve(schema, definitions)
    if choices := schema.get("enum") or ([schema["const"]] if "const" in schema else None):
        return partial(_choice, name, choices)
    match schema["type"], schema.get("format"):
        case "integer" | "number" as kind, _:
            return partial(_number, words_of(name), kind == "integer")
        case "boolean", _:
            return _boolean
        case "string", "date":
            return _date
        case "string", "date-time":
            return _date_time
        case "array", _:
            return partial(_list, reader(name, schema["items"], definitions))
        case "object", _:
            fields = schema["properties"].items()
            return partial(_model, {key: reader(key, each, definitions) for key, each in fields})
    return None


def is_blank(value: object) -> bool:
    """Models send null or "" for what they do not know, and platforms leave `{{braces}}`."""
    if isinstance(value, str):
        value = value.strip()
        return not value or (value.startswith("{{") and value.endswith("}}"))
    return value is None


def options(call: Call, name: str, values: Sequence[str]) -> AnyOf:
    """Choices for a question to name, which the answer can then pick from."""
    return call.offer({value: call.named(name, value) for value in values})


def _choice(name: str, choices: Sequence[str], value: object, hearing: Hearing) -> object:
    if isinstance(value, bool) or not isinstance(value, str | int) or value in choices:
        return value
    call, words = hearing.call, str(value)
    meant = call.choose(name, words, choices, partly=False)
    meant = meant or [each for each in call.pick(words) if each in choices]
    if len(meant) > 1:
        raise Unclear("ask_for.choice", options=options(call, name, meant))
    return meant[0] if meant else value


def _number(units: Sequence[str], whole: bool, value: object, hearing: Hearing) -> object:
    if not isinstance(value, str) or _UNAMBIGUOUS.fullmatch(value):
        return value
    return str(_understood(hear_amount(value, hearing.language, units, whole=whole)))


def _boolean(value: object, hearing: Hearing) -> object:
    heard = hear_yes_or_no(value, hearing.language) if isinstance(value, str) else None
    return value if heard is None else heard


def _date(value: object, hearing: Hearing) -> object:
    if _ISO_DATE.fullmatch(text := str(value).strip()):
        return text
    days = hear_date(text, hearing.now.date(), hearing.language, hearing.settings.country)
    if len(days) > 1:
        raise Unclear("when.which", options=AnyOf(days))
    return _understood(next(iter(days), None))


def _date_time(value: object, _: Hearing) -> object:
    return _understood(value if _ISO_DATE.fullmatch(str(value).strip()) else None)


def _list(read: Reader | None, value: object, hearing: Hearing) -> object:
    """Models also send a list as JSON text, and a single record without its list."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        value = orjson.loads(value)
    value = [value] if isinstance(value, dict) else value
    if not isinstance(value, list):
        return value
    return [_read(read, item, hearing) for item in value if not _is_absent(read, item)]


def _model(readers: dict[str, Reader | None], value: object, hearing: Hearing) -> object:
    if not isinstance(value, dict):
        return value
    return {
        key: _read(readers.get(key), item, hearing)
        for key, item in value.items()
        if not _is_absent(readers.get(key), item)
    }


def _read(read: Reader | None, value: object, hearing: Hearing) -> object:
    return read(value, hearing) if read and value is not None else value


def is_choice(read: Reader | None, text: str) -> bool:
    """Whether the text is one of a reader's choices, as "unknown" or "any" may well be."""
    choices = read.args[1] if isinstance(read, partial) and read.func is _choice else ()
    return words_of(text) in map(words_of, choices)


def _is_absent(read: Reader | None, value: object) -> bool:
    return isinstance(value, str) and is_placeholder(value) and not is_choice(read, value)


def _understood(value: object) -> object:
    if value is None:
        raise ValueError("not understood")
    return value
