"""Requests and responses, free of any web framework."""

from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import Any, NamedTuple

import orjson
from msgspec import Struct

Json = dict[str, Any]
Header = Callable[[str], str]
"""A header's value by its name; empty when it is absent."""


class RouteKind(StrEnum):
    """Which of a platform's addresses a request came to."""

    TOOL = "tool"
    EVENTS = "events"
    START = "start"


class Incoming(Struct, frozen=True):
    """A request that has proven where it comes from."""

    route_kind: RouteKind
    header: Header
    query: Mapping[str, str]
    payload: Json
    """The body; of a GET, the values in its path and query."""
    tool: str = ""
    """The tool that the path names, on a flat platform."""


class Response(Struct, frozen=True):
    """What a platform is sent back."""

    body: bytes
    status: int = 200
    content_type: str = "application/json"
    headers: tuple[tuple[str, str], ...] = ()


class PlatformRequest(NamedTuple):
    """A POST as a platform would send it. `path` includes any query."""

    path: str
    headers: dict[str, str]
    body: bytes


class Rejected(Exception):
    """`reason` is logged and counted, so it never holds anything that the sender wrote."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status
        self.reason = reason


def as_json(value: object, status: int = 200) -> Response:
    return Response(orjson.dumps(value), status)


def as_text(sentence: str) -> Response:
    return Response(sentence.encode(), 200, "text/plain; charset=utf-8")


ACKNOWLEDGED = as_json({})
