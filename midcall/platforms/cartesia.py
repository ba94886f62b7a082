"""Cartesia's managed agents: flat webhook tools with a bearer token."""

from uuid import uuid4

from midcall.platforms.common.definition import Definition, Target
from midcall.platforms.common.flat import Flat, with_variables
from midcall.platforms.common.payload import other_party, table, tables, text, transcript, turns_of
from midcall.platforms.common.platform import Host
from midcall.platforms.common.proofs import Proof, Token
from midcall.platforms.common.wire import Door, Incoming, Json, Response, as_text
from midcall.toolbox.call import Event, EventType

_EVENTS: dict[str | None, list[EventType]] = {
    "call_started": ["call.started"],
    "call_completed": ["call.ended"],
    "call_failed": ["call.ended"],
    "post_call_analysis": ["call.analysed"],
}
_VARIABLES = {
    "call_id": "system__conversation_id",
    "caller": "system__caller_id",
    "direction": "system__call_direction",
}
_EVENT_PROOF = Token("X-Webhook-Secret")


class Cartesia(Flat):
    name = "cartesia"
    title = "Cartesia"
    proof = Token()

    def proof_at(self, door: Door) -> Proof:
        return _EVENT_PROOF if door is Door.EVENTS else self.proof

    def render(self, sentence: str) -> Response:
        return as_text(sentence)

    def report(self, request: Incoming, host: Host) -> Response:
        payload = request.payload
        call = table(payload, "call")
        phone = table(call, "telephony_params")
        caller = other_party(phone.get("direction"), phone.get("from"), phone.get("to"))
        line = self.line(request, payload.get("call_id") or call.get("id"), caller)
        types = _EVENTS.get(text(payload, "type"), [])
        turns = transcript(tables(call, "transcript"), "text")
        summary = text(payload, "analysis", "summary") or text(call, "summary")
        return self.tell(request, host, line, types, turns, summary)

    def export(self, target: Target) -> Json:
        return {
            "tools": [self.define(tool, target) for tool in target.tools],
            "webhook": {
                "url": target.url(self.path(Door.EVENTS)),
                "secret": target.secret,
                "display_name": "midcall",
            },
        }

    def define(self, tool: Definition, target: Target) -> Json:
        token = {"type": "secret", "secret_value": target.secret}
        return {
            "type": "webhook",
            "name": tool.name,
            "description": tool.description,
            "pre_tool_speech": "force",
            "execution_mode": "immediate",
            "response_timeout_secs": tool.timeout_s,
            "api_schema": {
                "url": self.tool_url(tool, target),
                "method": "POST",
                "authentication": {"mode": "bearer", "token": token},
                "request_body_schema": with_variables(tool.schema, _VARIABLES),
            },
        }

    def event_payload(self, event: Event) -> Json:
        type = next(name for name, types in _EVENTS.items() if event.type in types)
        payload: Json = {"type": type, "call_id": event.call_id, "webhook_request_id": uuid4().hex}
        if event.type == "call.analysed":
            return payload | {"analysis": {"summary": event.summary}}
        call = {
            "id": event.call_id,
            "agent_id": "rehearsal",
            "status": "started" if event.type == "call.started" else "completed",
            "telephony_params": {"from": event.caller or "", "to": "", "direction": "inbound"},
            "transcript": turns_of(event.transcript, "text"),
        }
        return payload | {"call": call}

    def sentence(self, body: bytes) -> str:
        return body.decode()


PLATFORM = Cartesia()
