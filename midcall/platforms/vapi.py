"""Vapi. One address takes every message, with a token or an HMAC credential."""

import hashlib
import logging
from collections.abc import Iterator, Sequence

import orjson
from itsdangerous import HMACAlgorithm

from midcall.platforms.common import formats
from midcall.platforms.common.definition import Definition, Target
from midcall.platforms.common.drift import Change, joined
from midcall.platforms.common.payload import (
    dig,
    invocation,
    table,
    tables,
    text,
    tool_calls,
    transcript,
    turns_of,
)
from midcall.platforms.common.platform import Host, Platform
from midcall.platforms.common.proofs import SHA256, BodyCheck, Signature, Stamp, Token, required
from midcall.platforms.common.remote import Library
from midcall.platforms.common.wire import Header, Incoming, Json, Rejected, Response, as_json
from midcall.toolbox.call import Event, EventType, Invocation, Line

log = logging.getLogger(__name__)

_STATUSES: dict[str | None, list[EventType]] = {
    "in-progress": ["call.started"],
    "ended": ["call.ended"],
}
# Without a plan nothing is retried: right for tools, but an event that we could not store is lost.
_EVENT_RETRIES = {"type": "exponential", "maxRetries": 5, "baseDelaySeconds": 1}
_BEARER, _PLAIN = Token(), Token("X-Vapi-Secret")
_ALGORITHMS = {20: HMACAlgorithm(hashlib.sha1), 32: SHA256, 64: HMACAlgorithm(hashlib.sha512)}


class VapiCredential(Signature):
    """The user chooses one of three, and for an HMAC also its hash."""

    algorithms = _ALGORITHMS

    def admit(self, header: Header, keys: Sequence[bytes], now: float) -> BodyCheck:
        if header("X-Signature"):
            return super().admit(header, keys, now)
        for token in (_PLAIN, _BEARER):
            if header(token.name):
                return token.admit(header, keys, now)
        raise Rejected(401, "there is no Authorization, X-Vapi-Secret or X-Signature header")

    def read(self, header: Header) -> tuple[Stamp, list[str]]:
        return Stamp(required(header, "X-Timestamp")), [header("X-Signature")]

    def write(self, stamp: Stamp, signature: bytes) -> dict[str, str]:
        return {"X-Timestamp": stamp.time, "X-Signature": signature.hex()}

    def seconds(self, time: str) -> float:
        # Vapi does not state the unit. Twelve digits are milliseconds until the year 5138.
        return super().seconds(time) / (1000 if len(time) > 11 else 1)


class VapiAssistant(Library):
    api_url = "https://api.vapi.ai"
    tools_path = "/tool"
    agent_path = "/assistant/{id}"
    name_at = ("function", "name")
    url_at = ("server", "url")

    def library(self) -> dict[str, Json]:
        listed = self.api.get(self.tools_path, params={"limit": 1000}).json()
        return {tool["id"]: tool for tool in listed}

    def attached(self, agent: Json) -> list[str]:
        return dig(agent, "model", "toolIds") or []

    def attach(self, agent: Json, ids: list[str]) -> None:
        # The model is replaced as a whole, prompt included.
        self.update_agent({"model": table(agent, "model") | {"toolIds": ids}})

    def beside(self, tool: Json, current: Json) -> Json:
        if dig(current, "server", "backoffPlan"):
            tool = tool | {"server": tool["server"] | {"backoffPlan": {"maxRetries": 0}}}
        own = [each for each in tables(current, "messages") if each.get("type") != "request-start"]
        return tool | {"messages": [*tool["messages"], *own]}

    def events(self, agent: Json) -> Iterator[Change]:
        wanted = self.export["assistant"]
        types = joined(agent.get("serverMessages"), wanted["serverMessages"])
        if self.may_take_events(text(agent, "server", "url") or text(agent, "serverUrl")):
            yield from self.amend("events", agent, wanted | {"serverMessages": types})


class Vapi(Platform):
    name = "vapi"
    title = "Vapi"
    proof = VapiCredential()
    remote = VapiAssistant
    says_filler = True

    def respond(self, request: Incoming, host: Host) -> Response:
        message = table(request.payload, "message")
        call = table(message, "call")
        line = self.line(
            request,
            call.get("id") or dig(message, "chat", "sessionId") or dig(message, "chat", "id"),
            dig(message, "customer", "number") or dig(call, "customer", "number"),
            dig(call, "assistantOverrides", "variableValues", "language"),
        )
        match text(message, "type"):
            case "tool-calls":
                return self._answer(message, line, host)
            case "assistant-request":
                return self._greet(request, line, host)
            case "status-update":
                return self.tell(request, host, line, _STATUSES.get(text(message, "status"), []))
            case "end-of-call-report":
                turns = transcript(tables(message, "artifact", "messages"), "message")
                summary = text(message, "analysis", "summary") or text(message, "summary")
                types: list[EventType] = ["call.ended", "call.analysed"]
                return self.tell(request, host, line, types, turns, summary)
            case None:
                raise Rejected(400, "the body has no message.type")
        return self.tell(request, host, line, [])

    def _answer(self, message: Json, line: Line, host: Host) -> Response:
        asked = []
        for item in tool_calls(message.get("toolCallList")):
            # Vapi's own sources show four layouts.
            function = table(item, "function") or item
            arguments = function.get("arguments", function.get("parameters"))
            asked.append(invocation(line, function.get("name"), arguments, item.get("id")))
        message.clear()  # The transcript so far need not stay in memory while the tools run.
        # Never "error": that would have Vapi speak its own apology in place of ours.
        results = [
            {"name": each.tool, "toolCallId": each.id or "", "result": reply.text}
            for each, reply in zip(asked, host.answer(asked), strict=True)
        ]
        return as_json({"results": results})

    def _greet(self, request: Incoming, line: Line, host: Host) -> Response:
        answer: Json = {"assistantOverrides": {"variableValues": host.greet(line)}}
        if assistant := request.query.get("assistant") or host.agent_id:
            return as_json({"assistantId": assistant, **answer})
        log.error("Vapi asks which assistant takes a call. Set agent.ids.vapi in midcall.toml.")
        return as_json(answer)

    def export(self, target: Target) -> Json:
        return {
            "tools": [self.define(tool, target) for tool in target.tools],
            "assistant": {
                "server": self._server(target, 10) | {"backoffPlan": _EVENT_RETRIES},
                "serverMessages": ["tool-calls", "status-update", "end-of-call-report"],
            },
        }

    def define(self, tool: Definition, target: Target) -> Json:
        return {
            "type": "function",
            "async": False,
            "function": formats.function(tool),
            "server": self._server(target, tool.timeout_s),
            "messages": [{"type": "request-start", "content": tool.filler}],
        }

    def _server(self, target: Target, timeout_s: int) -> Json:
        return {
            "url": target.url(self.path()),
            "timeoutSeconds": timeout_s,
            "headers": {_PLAIN.name: target.secret},
        }

    def invocation_payload(self, invocation: Invocation) -> Json:
        arguments = orjson.dumps(dict(invocation.arguments)).decode()
        function = {"name": invocation.tool, "arguments": arguments}
        items = [{"id": invocation.id, "type": "function", "function": function}]
        return _message("tool-calls", invocation.line, toolCallList=items, toolWithToolCallList=[])

    def event_payload(self, event: Event) -> Json:
        if event.type == "call.started":
            return _message("status-update", event, status="in-progress")
        if event.type == "call.ended" and not event.transcript:
            return _message("status-update", event, status="ended")
        return _message(
            "end-of-call-report",
            event,
            endedReason="customer-ended-call",
            artifact={"messages": turns_of(event.transcript, "message", agent="bot")},
            analysis={"summary": event.summary},
        )

    def sentence(self, body: bytes) -> str:
        return str(orjson.loads(body)["results"][0]["result"])


def _message(type: str, about: Line | Event, **fields: object) -> Json:
    call = {"id": about.call_id, "type": "inboundPhoneCall"}
    return {"message": {"type": type, "call": call, "customer": {"number": about.caller}, **fields}}


PLATFORM = Vapi()
