"""Cartesia's managed agents: flat webhook tools with a bearer token."""

from uuid import uuid4

import orjson

from midcall.platforms.common.api import NOT_FOR_THIS_KEY
from midcall.platforms.common.definition import Definition, Persona, Target
from midcall.platforms.common.drift import Change
from midcall.platforms.common.flat import Flat, with_line
from midcall.platforms.common.library import RemoteWithLibrary
from midcall.platforms.common.payload import other_party, table, tables, text, transcript, turns_of
from midcall.platforms.common.platform import Host
from midcall.platforms.common.proofs import Proof, Token
from midcall.platforms.common.transfer import FIELD, PLACEHOLDER, VARIABLE
from midcall.platforms.common.wire import Incoming, Json, Response, RouteKind, as_text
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
    "called_number": "system__called_number",
    "direction": "system__call_direction",
}
_EVENT_PROOF = Token("X-Webhook-Secret")
_RULES = ("system_tools", "transfer_to_number", "transfers")
_ASSIGNMENT = {"dynamic_variable": VARIABLE, "value_path": FIELD}


class CartesiaAgent(RemoteWithLibrary):
    api_url = "https://api.cartesia.ai"
    tools_path = "/v1/agents/tools"
    create_path = "/v1/agents"
    agent_path = "/v1/agents/{id}"
    merge_depth = 2
    url_at = ("api_schema", "url")
    shows_secrets = False

    @staticmethod
    def headers(api_key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {api_key}", "Cartesia-Version": "2026-08-14"}

    def blank(self, persona: Persona) -> Json:
        tools = {"end_call": {"pre_tool_speech": "force"}}
        return {"name": persona.name, "config": {"system_tools": tools}}

    def personalise(self, persona: Persona) -> None:
        language = {"primary": persona.language, "additional": persona.languages[1:]}
        self.offer("prompt", ("config", "instructions"), persona.prompt)
        self.offer("greeting", ("config", "initial_message"), persona.greeting)
        self.offer("language", ("config", "language"), language)
        self.offer("time zone", ("config", "timezone"), persona.timezone)

    def library(self) -> dict[str, Json]:
        listed = self.api.pages(self.tools_path, "data", "next_page", "starting_after")
        return {tool["id"]: tool for tool in listed}

    def attached(self) -> list[str]:
        return [tool["id"] for tool in tables(self.agent, "config", "tools")]

    def attach(self, theirs: list[str], ours: list[str]) -> None:
        self.put(("config", "tools"), [{"id": id} for id in theirs + ours])

    def set_events(self) -> None:
        """With a legacy webhook: the newer kind signs in a way that we do not know."""
        wanted, id = self.export["webhook"], text(self.agent, "config", "event_webhook_id")
        current = self.api.get("/v1/agents/webhooks/{id}", id) if id else {}
        if not self.may_take_events(url := text(current, "url"), RouteKind.EVENTS):
            return
        if id and current["legacy"] and self.is_here(url, RouteKind.EVENTS):
            if self.differs("events", current, {"url": wanted["url"]}):
                self.api.send("PATCH", "/agents/webhooks/{id}", wanted, id)
        else:
            self.changes.append(Change("+", f"events to {wanted['url']}"))
            self.put(("config", "event_webhook_id"), self.api.create("/agents/webhooks", wanted))

    def set_transfer(self) -> bool:
        path = ("config", *_RULES)
        before = tables(self.agent, *path)
        has_it = self.keep_transfer(path, tables(self.export, *_RULES), _is_our_rule)
        if before and not tables(self.agent, *path):
            self.put(path[:-1], None)
        return has_it

    def where_to_ring(self) -> list[str]:
        listed = tables(self.api.get("/agents/phone-numbers", allow=NOT_FOR_THIS_KEY), "data")
        numbers = [each["number"] for each in listed if text(each, "agent", "id") == self.id]
        return [*numbers, "https://play.cartesia.ai/agents: open it for a preview call"]


def _is_our_rule(rule: Json) -> bool:
    return text(rule, "destination", "phone_number") == PLACEHOLDER


class Cartesia(Flat):
    name = "cartesia"
    title = "Cartesia"
    proof = Token()
    remote = CartesiaAgent
    now = "{{system__time}}"

    def proof_at(self, route_kind: RouteKind) -> Proof:
        return _EVENT_PROOF if route_kind is RouteKind.EVENTS else self.proof

    def render(self, sentence: str, host: Host) -> Response:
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
        has_failed = payload.get("type") == "call_failed"
        return self.tell(
            request, host, line, types, turns, summary, transfer="failed" if has_failed else None
        )

    def export(self, target: Target) -> Json:
        tools = [self.define(tool, target) for tool in target.tools]
        webhook = {"url": target.url(self.path(RouteKind.EVENTS)), "secret": target.secret}
        export: Json = {"tools": tools, "webhook": webhook | {"display_name": "midcall"}}
        if condition := target.when_to_transfer:
            destination = {"type": "phone", "phone_number": PLACEHOLDER}
            rule = {"condition": condition, "destination": destination}
            export["system_tools"] = {"transfer_to_number": {"transfers": [rule]}}
        return export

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
                "request_body_schema": with_line(tool.schema, _VARIABLES, target.outbound),
            },
            **({"assignments": [_ASSIGNMENT]} if tool.finds_colleague else {}),
        }

    def event_payload(self, event: Event) -> Json:
        type = next(name for name, types in _EVENTS.items() if event.type in types)
        payload: Json = {"type": type, "call_id": event.call_id, "webhook_request_id": uuid4().hex}
        if event.type == "call.analysed":
            return payload | {"analysis": {"summary": event.summary}}
        times = {"start_timestamp": 0, "end_timestamp": 0}
        call = {
            "id": event.call_id,
            "agent_id": "rehearsal",
            "status": "started" if event.type == "call.started" else "completed",
            "telephony_params": {"from": event.caller or "", "to": "", "direction": "inbound"},
            "transcript": [turn | times for turn in turns_of(event.transcript, "text")],
        }
        return payload | {"call": call}

    def sentence(self, body: bytes) -> str:
        is_transfer = body.startswith(b'{"say":')
        return str(orjson.loads(body)["say"]) if is_transfer else body.decode()


PLATFORM = Cartesia()
