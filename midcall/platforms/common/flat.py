"""Platforms whose tool request is only the declared fields, so that the URL names the tool."""

from collections.abc import Mapping
from typing import ClassVar

import orjson

from midcall.platforms.common.definition import Definition, Target
from midcall.platforms.common.payload import other_party
from midcall.platforms.common.platform import Host, Platform
from midcall.platforms.common.transfer import FIELD, NOBODY, is_phone_call
from midcall.platforms.common.wire import ACKNOWLEDGED, Incoming, Json, Response, RouteKind, as_json
from midcall.toolbox.call import Invocation, Line
from midcall.toolbox.reply import Reply
from midcall.toolbox.schema import Schema

# No language has this tag, so a call that carries it is answered in the deployment's own.
DEFAULT_LANGUAGE = "default"


class Flat(Platform):
    """Answers the tools' route, whose fields also name the call. A subclass adds `report`."""

    route_kinds: ClassVar[tuple[RouteKind, ...]] = (RouteKind.TOOL, RouteKind.EVENTS)

    def report(self, request: Incoming, host: Host) -> Response:
        """Respond at any route but the tools'."""
        return ACKNOWLEDGED

    def respond(self, request: Incoming, host: Host) -> Response:
        if request.route_kind is not RouteKind.TOOL:
            return self.report(request, host)
        reply = self.ask(request, host)
        if self.transfers and host.finds_colleague(request.tool):
            number = host.destination(self.line_of(request), reply)
            return self.render_transfer(request, host, reply.text, number)
        return self.render(reply.text, host)

    def ask(self, request: Incoming, host: Host) -> Reply:
        # No tool can have an argument named like one of the line's fields.
        (reply,) = host.answer([Invocation(self.line_of(request), request.tool, request.payload)])
        return reply

    def line_of(self, request: Incoming) -> Line:
        field = request.payload.get
        direction = request.query.get("direction") or field("direction")
        caller = other_party(direction, field("caller"), field("called_number"))
        by_phone = is_phone_call(None, field("caller"), field("called_number"))
        return self.line(
            request, field("call_id"), caller, field("language"), can_transfer=by_phone
        )

    def render(self, sentence: str, host: Host) -> Response:
        now = {"now": f"{host.now:%A %Y-%m-%d %H:%M}"} if self.dates_replies else {}
        return as_json({"say": sentence, **now})

    def render_transfer(
        self, request: Incoming, host: Host, sentence: str, number: str | None
    ) -> Response:
        """The reply of the tool that finds a colleague."""
        return as_json({"say": sentence, FIELD: number or NOBODY})

    def path(self, route_kind: RouteKind = RouteKind.TOOL, tool: str = "") -> str:
        return f"/{self.name}/{tool}" if route_kind is RouteKind.TOOL else super().path(route_kind)

    def tool_url(self, tool: Definition, target: Target) -> str:
        return target.url(self.path(RouteKind.TOOL, tool.name))

    def invocation_payload(self, invocation: Invocation) -> Json:
        line = invocation.line
        stated = {"call_id": line.call_id or "", "caller": line.caller or ""}
        return {**invocation.arguments, **constants(), **stated}

    def sentence(self, body: bytes) -> str:
        return str(orjson.loads(body)["say"])


def constants(outbound: bool = False) -> dict[str, str]:
    """For the fields that a platform has no variable for. Left open, a model could fill them."""
    return {"direction": "outbound" if outbound else "inbound", "language": DEFAULT_LANGUAGE}


def with_line(schema: Schema, variables: Mapping[str, str], outbound: bool) -> Schema:
    """A body schema in which the platform fills every field of the line."""
    fields = {n: {"type": "string", "constant_value": v} for n, v in constants(outbound).items()}
    fields |= {n: {"type": "string", "dynamic_variable": v} for n, v in variables.items()}
    return {**schema, "properties": schema["properties"] | fields}
