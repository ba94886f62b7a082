"""Retell. One address takes tools, events and the inbound hook, signed with the API key."""

from hashlib import sha256
from typing import Any, Required, TypedDict

import orjson

from midcall.business.transfers import Outcome
from midcall.platforms.common.definition import Definition, Target
from midcall.platforms.common.formats import function
from midcall.platforms.common.payload import (
    dig,
    invocation,
    other_party,
    skimmer,
    table,
    tables,
    text,
    transcript,
    turns_of,
)
from midcall.platforms.common.platform import Host, Platform
from midcall.platforms.common.proofs import Signature, Stamp, listed, required
from midcall.platforms.common.transfer import (
    FIELD,
    NOBODY,
    PLACEHOLDER,
    TRANSFER_TOOL,
    VARIABLE,
    is_phone_call,
)
from midcall.platforms.common.wire import (
    Header,
    Incoming,
    Json,
    Rejected,
    Response,
    RouteKind,
    as_json,
)
from midcall.platforms.retell.agent import DEFAULTS, RetellAgent
from midcall.toolbox.call import Event, EventType, Invocation, Line

_EVENTS: dict[str, list[EventType]] = {
    "call_started": ["call.started"],
    "call_ended": ["call.ended"],
    "call_analyzed": ["call.analysed"],
}
# The id of every simulation and every test in the dashboard's chat.
_PLAYGROUND = "playground"
# A test that sends no transcript is over after this long without a request.
_IDLE_MINUTES = 2


class _Call(TypedDict, total=False):
    call_id: Required[str]
    call_type: Any
    chat_id: Any
    direction: Any
    from_number: Any
    to_number: Any
    retell_llm_dynamic_variables: Any


class _ToolRequest(TypedDict, total=False):
    call: Required[_Call]
    event: Any
    name: Any
    args: Any


_skim = skimmer(_ToolRequest)


class RetellSignature(Signature):
    def read(self, header: Header) -> tuple[Stamp, list[str]]:
        value = required(header, "X-Retell-Signature")
        return Stamp(",".join(listed(value, "v="))), listed(value, "d=")

    def write(self, stamp: Stamp, signature: bytes) -> dict[str, str]:
        return {"X-Retell-Signature": f"v={stamp.time},d={signature.hex()}"}

    def message(self, stamp: Stamp, body: bytes) -> bytes:
        return body + stamp.time.encode()

    def seconds(self, time: str) -> float:
        return super().seconds(time) / 1000

    def time(self, now: float) -> str:
        return str(int(now * 1000))


class Retell(Platform):
    name = "retell"
    title = "Retell"
    proof = RetellSignature()
    remote = RetellAgent
    now = "{{current_time_ZONE}}"
    says_filler = True
    issued_secret = "the API key with the webhook badge"

    def parse(self, route_kind: RouteKind, body: bytes) -> Json:
        payload = _skim(body)
        if payload and "event" not in payload and payload["call"]["call_id"] != _PLAYGROUND:
            return payload
        return super().parse(route_kind, body)

    def respond(self, request: Incoming, host: Host) -> Response:
        payload = request.payload
        event = text(payload, "event")
        call = table(payload, "call_inbound" if event == "call_inbound" else "call")
        call = call or table(payload, "chat")
        caller = other_party(call.get("direction"), call.get("from_number"), call.get("to_number"))
        language = dig(call, "retell_llm_dynamic_variables", "language")
        call_id = call.get("call_id") or call.get("chat_id")
        by_phone = is_phone_call(call.get("call_type"), caller)
        line = self.line(request, call_id, caller, language, can_transfer=by_phone)
        if event == "call_inbound":
            return as_json({"call_inbound": {"dynamic_variables": host.greet(line)}})
        if event:
            turns = transcript(tables(call, "transcript_object"), "content")
            summary = text(call, "call_analysis", "call_summary")
            types = _EVENTS.get(event, [])
            return self.tell(request, host, line, types, turns, summary, transfer=_transfer(call))
        if not text(payload, "name") or not ("args" in payload or call):
            raise Rejected(400, 'the body has no tool name; turn off "Payload: args only"')
        if line.call_id == _PLAYGROUND:
            line = line._replace(call_id=_playground_call(call, host))
        (reply,) = host.answer([invocation(line, payload["name"], payload.get("args"))])
        if host.finds_colleague(payload["name"]):  # Only an object can set a variable.
            return as_json({"say": reply.text, FIELD: host.destination(line, reply) or NOBODY})
        return as_json(reply.text)

    def export(self, target: Target) -> Json:
        url = target.url(self.path())
        tools, defaults = [self.define(tool, target) for tool in target.tools], {}
        if description := target.when_to_transfer:
            tools.append(_transfer_tool(description))
            defaults = {DEFAULTS: {VARIABLE: NOBODY}}
        return defaults | {
            "general_tools": tools,
            "agent": {"webhook_url": url, "webhook_events": list(_EVENTS)},
            "phone_number": {"inbound_webhook_url": url},
        }

    def define(self, tool: Definition, target: Target) -> Json:
        return {
            "type": "custom",
            **function(tool),
            "url": target.url(self.path()),
            "method": "POST",
            "args_at_root": False,
            "timeout_ms": tool.timeout_s * 1000,
            "max_retry": 0,
            "speak_after_execution": True,
            "speak_during_execution": True,
            "execution_message_type": "static_text",
            "execution_message_description": tool.filler,
            **({"response_variables": {VARIABLE: FIELD}} if tool.finds_colleague else {}),
        }

    def invocation_payload(self, invocation: Invocation) -> Json:
        call = _call(invocation.line, "ongoing")
        return {"name": invocation.tool, "args": dict(invocation.arguments), "call": call}

    def event_payload(self, event: Event) -> Json:
        call = _call(event, "ongoing" if event.type == "call.started" else "ended")
        turns = turns_of(event.transcript, "content", agent="agent")
        call["transcript_object"] = [turn | {"words": []} for turn in turns]
        if event.type == "call.analysed":
            call["call_analysis"] = {"call_summary": event.summary}
        name = next(name for name, types in _EVENTS.items() if event.type in types)
        return {"event": name, "call": call}

    def sentence(self, body: bytes) -> str:
        reply = orjson.loads(body)
        return text(reply, "say") or str(reply)


def _transfer_tool(description: str) -> Json:
    return {
        "type": "transfer_call",
        "name": TRANSFER_TOOL,
        "description": description,
        "transfer_destination": {"type": "predefined", "number": PLACEHOLDER},
        "transfer_option": {"type": "cold_transfer"},
    }


def _transfer(call: Json) -> Outcome | None:
    """A transfer that fails leaves the caller with the agent, so the call ends in another way."""
    if not (reason := text(call, "disconnection_reason")):
        return None
    if reason in ("call_transfer", "transfer_bridged"):
        return "connected"
    used = [text(turn, "name") for turn in tables(call, "transcript_with_tool_calls")]
    return "failed" if reason == "transfer_cancelled" or TRANSFER_TOOL in used else "not_made"


def _playground_call(call: Json, host: Host) -> str | None:
    if stages := _stages(call):
        return host.call_known_as(stages[-1:], stages[:-1])
    started, now = call.get("start_timestamp"), int(host.now.timestamp() // 60)
    minutes = [f"{started} {minute}" for minute in range(now - _IDLE_MINUTES, now + 1)]
    return host.call_known_as(minutes[-1:], minutes)


def _stages(call: Json) -> list[str]:
    """A name for each point that a conversation has passed, which depends on all before it."""
    turns = tables(call, "transcript_with_tool_calls") or tables(call, "transcript_object")
    so_far, stages = sha256(str(call.get("start_timestamp")).encode()), []
    for turn in turns:
        if turn.get("role") != "agent":  # Its last words may still be growing.
            so_far.update(repr(text(turn, "tool_call_id") or text(turn, "content")).encode())
            stages.append(so_far.hexdigest())
    return stages


def _call(about: Line | Event, status: str) -> Json:
    return {
        "call_id": about.call_id,
        "call_type": "phone_call",
        "call_status": status,
        "agent_id": "rehearsal",
        "agent_version": 1,
        "direction": "inbound",
        "from_number": about.caller or "",
        "to_number": "",
    }


PLATFORM = Retell()
