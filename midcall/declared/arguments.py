"""Declared arguments, as the annotations that a Python tool would have."""

import keyword
import re
from datetime import date
from inspect import Parameter
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, TypeAdapter, ValidationError

from midcall.declared.mistakes import mistake
from midcall.declared.templates import CONTEXT, fits_in_path
from midcall.settings.declared import DeclaredArgument
from midcall.speech import Reference
from midcall.speech.answers import words_of
from midcall.speech.dictation import hear_reference, without_label
from midcall.toolbox.hearing import SPELLED, Hearing, Spoken
from midcall.toolbox.spoken import (
    Day,
    Digits,
    Email,
    Moment,
    Name,
    PastDate,
    Period,
    Phone,
    Pick,
    Sensitive,
)

_WRITTEN = re.compile(r"(?=.*\d)[A-Za-z0-9][A-Za-z0-9./_-]*")


def _hear_reference(text: str, hearing: Hearing, name: str) -> Reference | None:
    """One that is already written keeps its dashes, which the system may need."""
    text = without_label(text, hearing.language, words_of(name)).rstrip(".")
    code = text.upper() if _WRITTEN.fullmatch(text) else hear_reference(text, hearing.language)
    return Reference(code) if code else None


_REFERENCE = Spoken(
    "reference", "Letters and digits, as written.", _hear_reference, Reference, SPELLED
)
_TYPES: dict[str, Any] = {
    "text": str,
    "integer": int,
    "number": float,
    "boolean": bool,
    "day": Day,
    "moment": Moment,
    "period": Period,
    "pick": Pick,
    "date": date,
    "past_date": PastDate,
    "name": Name,
    "phone": Phone,
    "email": Email,
    "digits": Digits,
    "reference": Annotated[Reference, _REFERENCE],
}


def parameter(key: str, name: str, given: DeclaredArgument, *, in_path: bool) -> Parameter:
    """The keyword parameter for a declared argument. `key` is the setting to blame."""
    reserved = name in (*CONTEXT, "call", "customer") or keyword.iskeyword(name)
    if reserved or not re.fullmatch(r"[a-zA-Z]\w*", name, re.ASCII):
        raise mistake(key, "choose another name, of letters, digits and _")
    annotation = _annotation(key, given)
    default = _default(key, given, annotation)
    marks: list[object] = [given.description] if given.description else []
    marks += [Sensitive] if given.sensitive else []
    # The caller is asked again, before anything is stored or sent.
    marks += [AfterValidator(_segment)] if in_path else []
    if marks:
        annotation = Annotated[annotation, *marks]
    return Parameter(name, Parameter.KEYWORD_ONLY, annotation=annotation, default=default)


def _annotation(key: str, given: DeclaredArgument) -> Any:
    annotation = _TYPES[given.type]
    if given.choices:
        if given.type != "text":
            raise mistake(f"{key}.choices", "only text has choices; leave type out")
        annotation = Literal[*given.choices]
    if given.min is not None or given.max is not None:
        if given.type not in ("integer", "number"):
            raise mistake(key, 'min and max need type = "integer" or "number"')
        if given.type == "integer" and any(limit and limit % 1 for limit in (given.min, given.max)):
            raise mistake(key, "an integer's min and max are whole numbers")
        annotation = Annotated[annotation, Field(ge=given.min, le=given.max)]
    return annotation


def _default(key: str, given: DeclaredArgument, annotation: Any) -> object:
    if given.default is None:
        return None if given.optional else Parameter.empty
    try:
        return TypeAdapter(annotation).validate_python(given.default)
    except ValidationError as invalid:
        raise mistake(f"{key}.default", invalid.errors()[0]["msg"]) from None


def _segment(value: object) -> object:
    if not fits_in_path(str(value)):
        raise ValueError("it cannot be part of a path")
    return value
