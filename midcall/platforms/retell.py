"""Retell. One address takes tools, events and the inbound hook, signed with the API key."""

from collections.abc import Iterator

import orjson

from midcall.platforms.common.definition import Definition, Target
from midcall.platforms.common.drift import Change, joined
from midcall.platforms.common.formats import function
from midcall.platforms.common.payload import (
    dig,
    invocation,
    other_party,
    table,
    tables,
    text,
    transcript,
    turns_of,
)
from midcall.platforms.common.platform import Host, Platform
from midcall.platforms.common.proofs import Signature, Stamp, listed, required
from midcall.platforms.common.remote import CannotPush, Remote
from midcall.platforms.common.wire import Header, Incoming, Json, Rejected, Response, as_json
from midcall.toolbox.call import Event, EventType, Invocation, Line

_EVENTS: dict[str, list[EventType]] = {
    "call_started": ["call.started"],
    "call_ended": ["call.ended"],
    "call_analyzed": ["call.analysed"],
}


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


class RetellAgent(Remote):
    api_url = "https://api.retellai.com"
    agent_path = "/get-agent/{id}"

    def update_agent(self, fields: Json) -> None:
        self.api.patch("/update-agent/{id}", path_args=self.agent_args, json=fields)

    def changes(self) -> Iterator[Change]:
        agent = self.read_agent()
        if not (llm_id := text(agent, "response_engine", "llm_id")):
            raise CannotPush("only an agent with a Retell LLM has a list of tools; use `export`")
        llm = {"id": llm_id}
        current = self.api.get("/get-retell-llm/{id}", path_args=llm).json()
        yield from self.inline(
            tables(current, "general_tools"),
            self.export["general_tools"],
            lambda tools: self.api.patch(
                "/update-retell-llm/{id}", path_args=llm, json={"general_tools": tools}
            ),
        )
        if self.may_take_events(text(agent, "webhook_url")):
            types = joined(agent.get("webhook_events"), list(_EVENTS))
            yield from self.amend("events", agent, self.export["agent"] | {"webhook_events": types})


class Retell(Platform):
    name = "retell"
    title = "Retell"
    proof = RetellSignature()
    remote = RetellAgent
    says_filler = True
    issued_secret = "the API key with the webhook badge"

    def respond(self, request: Incoming, host: Host) -> Response:
        payload = request.payload
        event = text(payload, "event")
        call = table(payload, "call_inbound" if event == "call_inbound" else "call")
        caller = other_party(call.get("direction"), call.get("from_number"), call.get("to_number"))
        language = dig(call, "retell_llm_dynamic_variables", "language")
        line = self.line(request, call.get("call_id"), caller, language)
        if event == "call_inbound":
            return as_json({"call_inbound": {"dynamic_variables": host.greet(line)}})
        if event:
            turns = transcript(tables(call, "transcript_object"), "content")
            summary = text(call, "call_analysis", "call_summary")
            return self.tell(request, host, line, _EVENTS.get(event, []), turns, summary)
        if not text(payload, "name") or not ("args" in payload or call):
            raise Rejected(400, 'the body has no tool name; turn off "Payload: args only"')
        call.clear()  # The transcript so far need not stay in memory while the tool runs.
        (reply,) = host.answer([invocation(line, payload["name"], payload.get("args"))])
        return as_json(reply.text)

    def export(self, target: Target) -> Json:
        url = target.url(self.path())
        return {
            "general_tools": [self.define(tool, target) for tool in target.tools],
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
        return str(orjson.loads(body))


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
