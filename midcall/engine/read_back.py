"""Reading a write's values back to the caller before it runs."""

from enum import Enum

from pydantic import BaseModel

from midcall.engine.asked import Asked
from midcall.toolbox.reply import Reply, Status, one_line


def read_back(asked: Asked) -> Reply:
    if isinstance(asked.tool.read_back, str):
        text = asked.call.say(asked.tool.read_back, **asked.values)
        return Reply(one_line(text), Status.READ_BACK)
    given = {name: value for name, value in asked.values.items() if value not in (None, "", [])}
    # A bare "yes" or "three" means nothing without its name.
    values = [
        asked.call.say("write.named", name=name.replace("_", " "), value=_sayable(asked, value))
        if isinstance(value, int | float)
        else _sayable(asked, value)
        for name, value in given.items()
    ]
    return asked.say(
        Status.READ_BACK, "write.read_back" if values else "write.go_ahead", values=values
    )


def _sayable(asked: Asked, value: object) -> object:
    if isinstance(value, bool):
        return asked.call.say("write.yes" if value else "write.no").lower()
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, BaseModel):
        return [_sayable(asked, inner) for _, inner in value if inner is not None]
    return [_sayable(asked, inner) for inner in value] if isinstance(value, list) else value
