"""What a platform's file provides, and what it is given."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import Any, ClassVar, Protocol
from uuid import uuid4

import orjson

from midcall import limits
from midcall.business.transfers import Outcome
from midcall.platforms.common.api import Api
from midcall.platforms.common.definition import Target, with_query
from midcall.platforms.common.payload import identifier, parse, variable
from midcall.platforms.common.proofs import Proof, Secret
from midcall.platforms.common.remote import Remote
from midcall.platforms.common.wire import (
    ACKNOWLEDGED,
    Header,
    Incoming,
    Json,
    PlatformRequest,
    Rejected,
    Response,
    RouteKind,
    as_json,
)
from midcall.settings.model import secret_variable
from midcall.toolbox.call import Event, EventType, Invocation, Line, Turn
from midcall.toolbox.reply import Reply
from midcall.toolbox.schema import Schema
from midcall.toolbox.tool import Tool


class Host(Protocol):
    """The deployment, for the length of one request."""

    @property
    def tools(self) -> Mapping[str, Tool]: ...

    @property
    def agent_id(self) -> str | None:
        """The platform's id of the agent that takes calls: the settings', or the launched one."""

    @property
    def now(self) -> datetime:
        """In the business's zone."""

    def schema(self, tool: Tool, language: str | None) -> Schema:
        """A tool's parameters, with this deployment's choices."""

    def call_known_as(self, names: Sequence[str], earlier: Sequence[str]) -> str | None:
        """A call id for a conversation that has none which lasts.

        It is that of the latest request with one of the `earlier` names, or else a new one.
        Later requests can refer to this one by any of its `names`. None if that cannot be stored.
        """

    def answer(self, invocations: Sequence[Invocation]) -> list[Reply]: ...

    def finds_colleague(self, tool: str) -> bool:
        """Whether this tool is the first step of a transfer."""

    def destination(self, line: Line, reply: Reply | None = None) -> str | None:
        """The number that a call is to be put through to; None if there is none.

        With a `reply` of the first step, only if that reply announces it.
        """

    def put_through(self, line: Line, dial: Callable[[Api, str], bool]) -> str:
        """Transfer through the vendor's API, and return what the agent is to be told.

        `dial` is given the number, and says whether the platform has taken it on.
        """

    def target(self, url: str, language: str | None) -> Target:
        """This deployment as an agent reaches it, with the real secret."""

    def receive(self, line: Line, events: Sequence[Event], transfer: Outcome | None) -> None:
        """Store a call's events, or reject the request so that it is sent again."""

    def greet(self, line: Line) -> dict[str, str]:
        """A call is starting. Returns the agent's variables at once, and never raises."""


class Platform(ABC):
    """One platform's dialect: how it is verified, answered, set up and imitated in tests.

    An instance holds no state and is shared by all threads. `respond` raises `Rejected`.
    """

    name: ClassVar[str]
    """The file's name, which is also its route and part of its secret's variable."""
    title: ClassVar[str]
    proof: ClassVar[Proof]
    route_kinds: ClassVar[Sequence[RouteKind]] = (RouteKind.TOOL,)
    ceiling_s: ClassVar[float] = limits.DEADLINE_S
    """The longest that a reply may take, where the platform's timeout cannot be set."""
    remote: ClassVar[type[Remote] | None] = None
    """Its agents, through the vendor's API, for `push` and `launch`."""
    now: ClassVar[str | None] = None
    """What it replaces in a prompt with the date and time. `ZONE` stands for the time zone."""
    dates_replies: ClassVar[bool] = False
    """For want of such a variable, each reply has the date and time beside its sentence."""
    transfers: ClassVar[bool] = True
    """Whether midcall can choose where it puts a call through to."""
    transfer_needs_key: ClassVar[bool] = False
    says_filler: ClassVar[bool] = False
    """Whether it speaks a tool's filler line itself. If not, the prompt must ask for it."""
    issued_secret: ClassVar[str | None] = None
    """Where to find the secret, if the vendor issues it and we cannot choose one."""

    @property
    def secret_variable(self) -> str:
        return secret_variable(self.name)

    @property
    def key_variable(self) -> str:
        return f"MIDCALL_{self.name.upper()}_API_KEY"

    # Serving.

    def parse(self, route_kind: RouteKind, body: bytes) -> Json:
        return parse(body)

    @abstractmethod
    def respond(self, request: Incoming, host: Host) -> Response: ...

    def proof_at(self, route_kind: RouteKind) -> Proof:
        return self.proof

    def refusal(self, rejected: Rejected) -> Response:
        return as_json({"error": rejected.reason}, rejected.status)

    def takes_events(self, route_kind: RouteKind, header: Header) -> bool:
        """Whether a request that has not been read yet may be an event, and so may be large."""
        return route_kind is RouteKind.EVENTS or RouteKind.EVENTS not in self.route_kinds

    def path(self, route_kind: RouteKind = RouteKind.TOOL, tool: str = "") -> str:
        own = route_kind is not RouteKind.TOOL and route_kind in self.route_kinds
        return f"/{self.name}/{route_kind}" if own else f"/{self.name}"

    def line(
        self,
        request: Incoming,
        call_id: object,
        caller: object,
        language: object = None,
        *,
        can_transfer: bool = False,
    ) -> Line:
        """From values that the platform states. None of them may come from a model."""
        language = variable(request.query.get("language")) or variable(language)
        return Line(self.name, identifier(call_id), variable(caller), language, can_transfer)

    def tell(
        self,
        request: Incoming,
        host: Host,
        line: Line,
        types: Sequence[EventType],
        transcript: Sequence[Turn] = (),
        summary: str | None = None,
        *,
        transfer: Outcome | None = None,
    ) -> Response:
        """Acknowledge an event. One that means nothing here, or is about no call, is dropped.

        `transfer` is how a transfer ended, if the event would show that.
        """
        if types and line.call_id:
            details = (line.call_id, line.caller, list(transcript), summary, request.payload)
            host.receive(line, [Event(type, self.name, *details) for type in types], transfer)
        return ACKNOWLEDGED

    # Being set up.

    @abstractmethod
    def export(self, target: Target) -> Any:
        """The definitions in the platform's own format."""

    # Playing the platform's part, for rehearsals and tests.

    def new_secret(self) -> Secret:
        return self.proof.new_secret()

    def compose(self, invocation: Invocation, secret: str, now: float) -> PlatformRequest:
        """The request in which the platform would ask for a tool."""
        invocation = invocation._replace(id=invocation.id or uuid4().hex)
        path = with_query(
            self.path(RouteKind.TOOL, invocation.tool), language=invocation.line.language
        )
        body = orjson.dumps(self.invocation_payload(invocation))
        request = _signed(self.proof_at(RouteKind.TOOL), path, body, secret, now, invocation.id)
        request.headers.update(self.line_headers(invocation.line))
        return request

    def compose_event(self, event: Event, secret: str, now: float) -> PlatformRequest | None:
        """The request in which it would report an event; None if it never does."""
        if (payload := self.event_payload(event)) is None:
            return None
        route_kind = self.route_kind_of(event)
        return _signed(
            self.proof_at(route_kind), self.path(route_kind), orjson.dumps(payload), secret, now
        )

    def line_headers(self, line: Line) -> dict[str, str]:
        return {}

    def route_kind_of(self, event: Event) -> RouteKind:
        return RouteKind.EVENTS if RouteKind.EVENTS in self.route_kinds else RouteKind.TOOL

    @abstractmethod
    def invocation_payload(self, invocation: Invocation) -> Json: ...

    def event_payload(self, event: Event) -> Json | None:
        return None

    @abstractmethod
    def sentence(self, body: bytes) -> str:
        """What the agent is given, from the body of a 200 response to `compose`."""


def _signed(
    proof: Proof, path: str, body: bytes, secret: str, now: float, id: str | None = None
) -> PlatformRequest:
    headers = proof.sign(body, secret, now, id or uuid4().hex)
    return PlatformRequest(path, {"Content-Type": "application/json", **headers}, body)
