"""When two requests for a write are the same request."""

import unicodedata
from collections.abc import Mapping
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, NamedTuple

from pydantic_core import to_json

from midcall.toolbox.call import Customer
from midcall.toolbox.tool import Tool


class Intent(NamedTuple):
    key: str
    """The tool and its key arguments: equal for a repeat, even with a corrected detail."""
    details: str
    """The tool and all its arguments."""
    subjects: list[str]
    """What it touches."""


def intent_of(tool: Tool, values: Mapping[str, Any], customer: Customer | None) -> Intent:
    plain = {name: _plain(value) for name, value in values.items()}
    # One call can be verified for two customers in turn, and their requests are not repeats.
    owner = customer.id if customer and tool.requires_customer else None
    details = repr((tool.name, owner, sorted(plain.items())))
    key = details if tool.key is None else repr((tool.name, owner, [plain[n] for n in tool.key]))
    return Intent(key, details, [subject.format_map(plain) for subject in tool.subjects])


def _plain(value: object) -> str:
    """One spelling for values that mean the same."""
    if isinstance(value, datetime) and value.tzinfo:
        return value.astimezone(UTC).isoformat()
    if isinstance(value, Decimal):
        return str(value.normalize())
    text = value if isinstance(value, str) else to_json(value).decode()
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".!?")
