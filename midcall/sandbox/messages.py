"""What a stand-in receives and what it answers."""

import json
from dataclasses import dataclass, field
from email.message import Message
from typing import Any, Self
from urllib.parse import parse_qsl

Json = dict[str, Any]


@dataclass
class Response:
    status: int = 200
    body: bytes | str = b""
    headers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def json(cls, value: object, status: int = 200, headers: dict[str, str] | None = None) -> Self:
        kind = {"Content-Type": "application/json; charset=utf-8"}
        return cls(status, json.dumps(value), kind | (headers or {}))


class Refusal(Exception):
    """Raised anywhere below a handler to answer with this response."""

    def __init__(self, response: Response) -> None:
        super().__init__(response.status, response.body)
        self.response = response


@dataclass
class Request:
    """A request as a stand-in received it, and what it answered."""

    method: str
    path: str  # still percent-encoded
    query: dict[str, str]
    headers: Message = field(repr=False)  # looked up in any case; None when absent
    body: bytes
    response: Response | None = None  # None while it hangs, or if it was never acted on

    @property
    def status(self) -> int | None:
        return self.response.status if self.response else None

    @property
    def bearer(self) -> str:
        scheme, _, token = self.headers.get("Authorization", "").partition(" ")
        return token if scheme.lower() == "bearer" else ""

    def json(self) -> Any:
        return json.loads(self.body)

    def fields(self, otherwise: Refusal) -> Json:
        """The body as a JSON object, which must also be labelled as JSON."""
        try:
            value = self.json()
        except ValueError:
            raise otherwise from None
        if self.headers.get_content_type() != "application/json" or not isinstance(value, dict):
            raise otherwise
        return value

    def form(self) -> dict[str, str]:
        """The body's form fields; none unless it is labelled as a form."""
        if self.headers.get_content_type() != "application/x-www-form-urlencoded":
            return {}
        return dict(parse_qsl(self.body.decode(errors="replace")))
