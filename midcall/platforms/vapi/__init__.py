"""Vapi. One address takes every message, with a token or an HMAC credential."""

import hashlib
import logging
import re
from collections.abc import Iterable, Sequence
from typing import Any, TypedDict

import orjson
from itsdangerous import HMACAlgorithm

from midcall.business.transfers import Outcome
from midcall.platforms.common import formats
from midcall.platforms.common.definition import Definition, Target
from midcall.platforms.common.payload import (
    dig,
    invocation,
    skimmer,
    table,
    tables,
    text,
    tool_calls,
    transcript,
    turns_of,
)
from midcall.platforms.common.platform import Host, Platform
from midcall.platforms.common.proofs import SHA256, BodyCheck, Signature, Stamp, Token, required
from midcall.platforms.common.transfer import NO_DESTINATION, is_phone_call
from midcall.platforms.common.wire import (
    Header,
    Incoming,
    Json,
    Rejected,
    Response,
    RouteKind,
    as_json,
)
from midcall.platforms.vapi.assistant import DESTINATION_REQUEST, VapiAssistant
from midcall.toolbox.call import Event, EventType, Invocation, Line

log = logging.getLogger(__name__)

_STATUSES: dict[str | None, list[EventType]] = {
    "in-progress": ["call.started"],
    "ended": ["call.ended"],
}
# Without a plan nothing is retried: right for tools, but an event that we could not store is lost.
_EVENT_RETRIES = {"type": "exponential", "maxRetries": 5, "baseDelaySeconds": 1}
_CONNECTED = ("assistant-forwarded-call", "call.ending.hook-executed-transfer")
_RANDOM_ID = re.compile(r"[A-Za-z0-9]{20}")
_BEARER, _PLAIN = Token(), Token("X-Vapi-Secret")
_ALGORITHMS = {20: HMACAlgorithm(hashlib.sha1), 32: SHA256, 64: HMACAlgorithm(hashlib.sha512)}


class _ToolCalls(TypedDict, total=False):
    type: Any
    call: Any
    chat: Any
    customer: Any
    toolCallList: Any


class _ToolRequest(TypedDict):
    message: _ToolCalls


_skim = skimmer(_ToolRequest)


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


class Vapi(Platform):
    name = "vapi"
    title = "Vapi"
    proof = VapiCredential()
    remote = VapiAssistant
    now = '{{"now" | date: "%A %Y-%m-%d %H:%M", "ZONE"}}'
    says_filler = True

    def parse(self, route_kind: RouteKind, body: bytes) -> Json:
        payload = _skim(body)
        if payload and payload["message"].get("type") == "tool-calls":
            return payload
        return super().parse(route_kind, body)

    def respond(self, request: Incoming, host: Host) -> Response:
        message = table(request.payload, "message")
        call = table(message, "call")
        caller = _caller(table(message, "customer")) or _caller(table(call, "customer"))
        line = self.line(
            request,
            call.get("id") or dig(message, "chat", "sessionId") or dig(message, "chat", "id"),
            caller,
            dig(call, "assistantOverrides", "variableValues", "language"),
            can_transfer=is_phone_call(call.get("type"), caller),
        )
        match text(message, "type"):
            case "tool-calls":
                return self._answer(message, line, host)
            case "assistant-request":
                return self._greet(request, line, host)
            case "status-update":
                types = _STATUSES.get(text(message, "status"), [])
                return self.tell(request, host, line, types, transfer=_transfer(message))
            case "end-of-call-report":
                turns = transcript(tables(message, "artifact", "messages"), "message")
                summary = text(message, "analysis", "summary") or text(message, "summary")
                summary = summary or _structured_summary(message)
                types, transfer = ["call.ended", "call.analysed"], _transfer(message)
                return self.tell(request, host, line, types, turns, summary, transfer=transfer)
            case "transfer-destination-request":
                return as_json(_destination(host.destination(line)))
            case "handoff-destination-request":
                return as_json({"error": "midcall has no destination for this call."})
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
        chat = table(message, "chat")
        if line.call_id and line.call_id == chat.get("id"):
            # Without a session, each message is a chat of its own that names the one before.
            names = [line.call_id, *_unique(each.id for each in asked)]
            earlier = [*_earlier_in(chat), line.call_id]
            line = line._replace(call_id=host.call_known_as(names, earlier))
            asked = [each._replace(line=line) for each in asked]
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
        types, transfer = ["tool-calls", "status-update", "end-of-call-report"], {}
        if target.when_to_transfer:  # Without destinations it asks us, and takes no number.
            types.append(DESTINATION_REQUEST)
            transfer = {"model": {"tools": [{"type": "transferCall", "destinations": []}]}}
        return transfer | {
            "tools": [self.define(tool, target) for tool in target.tools],
            "assistant": {
                "server": self._server(target, 10) | {"backoffPlan": _EVENT_RETRIES},
                "serverMessages": types,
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


def _caller(customer: Json) -> object:
    return customer.get("number") or customer.get("sipUri")


def _destination(number: str | None) -> Json:
    if number is None:
        return {"error": NO_DESTINATION}
    # The caller has been told, and without a message Vapi says its own in English.
    return {"destination": {"type": "number", "number": number, "message": ""}}


def _transfer(message: Json) -> Outcome | None:
    if not (reason := text(message, "endedReason")):
        return None
    if reason in _CONNECTED:
        return "connected"
    return "failed" if "transfer" in reason or "forwarding" in reason else "not_made"


def _earlier_in(chat: Json) -> list[str]:
    """The ids of the tool calls in a chat's history, and of the chat that it follows."""
    calls = [call for each in tables(chat, "messages") for call in _tool_calls_of(each)]
    previous = text(chat, "previousChatId")
    return _unique(text(call, "id") for call in calls) + ([previous] if previous else [])


def _unique(ids: Iterable[str | None]) -> list[str]:
    """Some models number their tool calls, and such an id would join strangers' chats."""
    return [id for id in ids if id and _RANDOM_ID.search(id)]


def _tool_calls_of(message: Json) -> list[Json]:
    return tables(message, "tool_calls") or tables(message, "toolCalls")


def _structured_summary(message: Json) -> str | None:
    """A structured output that is named as a summary, or has a field of that name."""
    for output in table(message, "artifact", "structuredOutputs").values():
        named = "summary" in (text(output, "name") or "").lower()
        if found := text(output, "result", "summary") or (named and text(output, "result")):
            return found
    return None


def _message(type: str, about: Line | Event, **fields: object) -> Json:
    call = {"id": about.call_id, "type": "inboundPhoneCall"}
    return {"message": {"type": type, "call": call, "customer": {"number": about.caller}, **fields}}


PLATFORM = Vapi()
