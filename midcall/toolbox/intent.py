"""When two requests for a write are the same request."""

import unicodedata
from collections.abc import Mapping
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from msgspec import Struct
from pydantic_core import to_json

from midcall.speech.rewording import is_reworded
from midcall.toolbox.arguments import Argument
from midcall.toolbox.call import Customer
from midcall.toolbox.schema import Schema
from midcall.toolbox.tool import Tool


class Intent(Struct, frozen=True):
    """A request for a write, reduced to what is compared with earlier requests."""

    key: str
    """The tool and its key arguments: equal for a repeat, even with a corrected detail."""
    details: str
    """The tool and all its arguments."""
    subjects: list[str]
    """What it touches."""


def intent_of(tool: Tool, values: Mapping[str, Any], customer: Customer | None) -> Intent:
    """The intent of these values, ignoring differences of case and spacing."""
    plain = {name: _plain(value) for name, value in values.items()}
    # One call can be verified for two customers in turn, and their requests are not repeats.
    owner = customer.id if customer and tool.requires_customer else None
    details = repr((tool.name, owner, sorted(plain.items())))
    key = details if tool.key is None else repr((tool.name, owner, [plain[n] for n in tool.key]))
    return Intent(key, details, [subject.format_map(plain) for subject in tool.subjects])


def resembles(tool: Tool, one: Mapping[str, Any], other: Mapping[str, Any], language: str) -> bool:
    """Whether two sets of a tool's values, as JSON has them, may be one request told twice."""
    arguments = tool.arguments.by_name
    key = [arguments[name] for name in (arguments if tool.key is None else tool.key)]
    if any(argument.required for argument in key):
        # A model words a remark anew each time, so that tells no two requests apart.
        key = [each for each in key if each.required or not _is_free_text(each.schema, each)]
    return all(
        _alike(one.get(each.name), other.get(each.name), each.schema, language)
        if each.spoken is None or each.spoken.kind == "name"
        else _same_or_absent(one.get(each.name), other.get(each.name))
        for each in key
    )


def _is_free_text(schema: Schema, argument: Argument | None = None) -> bool:
    is_heard = argument is not None and argument.spoken is not None
    return schema.get("type") == "string" and "enum" not in schema and not is_heard


def _same_or_absent(one: object, other: object) -> bool:
    return one in (None, "") or other in (None, "") or _plain(one) == _plain(other)


def _alike(one: object, other: object, schema: Schema, language: str) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        fields = schema.get("properties", {}).items()
        return all(_alike(one.get(name), other.get(name), of, language) for name, of in fields)
    if isinstance(one, list) and isinstance(other, list):
        fewer, more = sorted((one, other), key=len)
        of = schema.get("items", {})
        return all(any(_alike(item, each, of, language) for each in more) for item in fewer)
    if isinstance(one, str) and isinstance(other, str) and _is_free_text(schema):
        return is_reworded(one, other, language)
    return _same_or_absent(one, other)


def _plain(value: object) -> str:
    """One spelling for values that mean the same."""
    if isinstance(value, datetime) and value.tzinfo:
        return value.astimezone(UTC).isoformat()
    if isinstance(value, Decimal):
        return str(value.normalize())
    text = value if isinstance(value, str) else to_json(value).decode()
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".!?")
