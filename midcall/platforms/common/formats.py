"""Definitions for a model that the user runs, whose agent sends its tool calls to `/tools`."""

from collections.abc import Callable

from midcall.platforms.common.definition import Definition
from midcall.platforms.common.wire import Json


def function(tool: Definition) -> Json:
    return {"name": tool.name, "description": tool.description, "parameters": tool.schema}


def openai(tools: list[Definition]) -> list[Json]:
    """As the Realtime and Responses APIs take them."""
    return [{"type": "function", **function(tool)} for tool in tools]


def gemini(tools: list[Definition]) -> list[Json]:
    declarations = [function(tool) for tool in tools]
    for declaration in declarations:
        if not declaration["parameters"]["properties"]:  # Gemini refuses an empty object.
            del declaration["parameters"]
    return [{"functionDeclarations": declarations}]


FORMATS: dict[str, Callable[[list[Definition]], list[Json]]] = {"gemini": gemini, "openai": openai}
