"""Reading JSON of any shape. What is absent, or of another type, is empty."""

from collections.abc import Callable
from typing import Any, Literal

import msgspec
import orjson

from midcall import limits
from midcall.platforms.common.wire import Json, Rejected
from midcall.toolbox.call import Invocation, Line, Turn

_ROLES: dict[str | None, Literal["agent", "caller"]] = {
    "agent": "agent",
    "assistant": "agent",
    "bot": "agent",
    "caller": "caller",
    "user": "caller",
}


def parse(body: bytes) -> Json:
    try:
        payload = orjson.loads(body)
    except orjson.JSONDecodeError as error:
        if "memory" in error.msg:  # orjson has one exception for both.
            raise MemoryError from None
        raise Rejected(400, "the body is not valid JSON, or nests too deeply") from None
    if not isinstance(payload, dict):
        raise Rejected(400, "the body is not a JSON object")
    return payload


def skimmer(shape: type) -> Callable[[bytes], Json]:
    """A parser of only the fields that a TypedDict names. It gives {} for a body that does not fit.

    A tool call can bring the transcript so far, and passing over that is five times as quick.
    """
    decoder: msgspec.json.Decoder[Json] = msgspec.json.Decoder(shape)

    def skim(body: bytes) -> Json:
        try:
            return decoder.decode(body)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            return {}

    return skim


def dig(value: Any, *path: str) -> Any:
    for key in path:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def table(value: object, *path: str) -> Json:
    found = dig(value, *path)
    return found if isinstance(found, dict) else {}


def tables(value: object, *path: str) -> list[Json]:
    found = dig(value, *path)
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []


def text(value: object, *path: str) -> str | None:
    found = dig(value, *path)
    return found if found and isinstance(found, str) else None


def variable(value: object) -> str | None:
    """What a platform filled in. One that it could not fill arrives as `{{its name}}`."""
    if type(value) is int:
        return str(value)
    if not isinstance(value, str) or "{{" in value:
        return None
    return value.strip() or None


def identifier(value: object) -> str | None:
    found = variable(value)
    if found and len(found) > limits.ID_CHARS:
        raise Rejected(400, f"an id is longer than {limits.ID_CHARS} characters")
    return found


def other_party(direction: object, calling: object, called: object) -> object:
    """The customer's number: on a call that the agent placed, the calling one is our own."""
    return called if isinstance(direction, str) and "outbound" in direction.lower() else calling


def invocation(line: Line, tool: object, arguments: object, id: object = None) -> Invocation:
    """`arguments` is an object, that object as JSON text, or nothing."""
    if isinstance(arguments, str):
        try:
            arguments = orjson.loads(arguments.strip() or "{}")
        except orjson.JSONDecodeError:
            arguments = False
    name = text(tool) or ""
    if isinstance(arguments, dict):
        return Invocation(line, name, arguments, identifier(id))
    # Some encoders write an empty object as [].
    return Invocation(line, name, {}, identifier(id), unreadable=arguments not in (None, []))


def tool_calls(items: object) -> list[Json]:
    if not isinstance(items, list) or not items:
        raise Rejected(400, "the list of tool calls is missing or empty")
    if len(items) > limits.INVOCATIONS_PER_REQUEST:
        raise Rejected(400, f"there are more than {limits.INVOCATIONS_PER_REQUEST} tool calls")
    if not all(isinstance(item, dict) for item in items):
        raise Rejected(400, "a tool call is not a JSON object")
    return items


def transcript(turns: list[Json], words: str) -> list[Turn]:
    """What was spoken, without system prompts and tool results. `words` is the text's key."""
    return [
        Turn(role, said)
        for turn in turns
        if (role := _ROLES.get(text(turn, "role"))) and (said := text(turn, words))
    ]


def turns_of(turns: list[Turn], words: str, agent: str = "assistant") -> list[Json]:
    """The reverse of `transcript`. `agent` is what the platform calls that role."""
    return [{"role": agent if role == "agent" else "user", words: said} for role, said in turns]
