"""Reading a write's values back to the caller before it runs."""

from collections.abc import Iterable
from enum import Enum

from pydantic import BaseModel

from midcall.engine.asked import Asked
from midcall.toolbox.call import Call
from midcall.toolbox.reply import Reply, Status


def read_back(asked: Asked) -> Reply:
    if isinstance(asked.tool.read_back, str):
        return asked.say(Status.READ_BACK, asked.tool.read_back, **asked.values)
    values = _sayable(asked.call, asked.values.items())
    return asked.say(
        Status.READ_BACK, "write.read_back" if values else "write.go_ahead", values=values
    )


def _sayable(call: Call, fields: Iterable[tuple[str, object]]) -> list[object]:
    parts: list[object] = []
    for name, value in fields:
        if isinstance(value, BaseModel):
            parts += _sayable(call, value)
        elif isinstance(value, list):
            parts += _sayable(call, ((name, item) for item in value))
        elif isinstance(value, Enum):
            parts.append(value.value)
        elif isinstance(value, int | float):
            # A bare "yes" or "three" means nothing without its name.
            if isinstance(value, bool):
                value = call.say("write.yes" if value else "write.no")
            parts.append(call.say("write.named", name=name.replace("_", " "), value=value).lower())
        elif value not in (None, ""):
            parts.append(value)
    return parts
