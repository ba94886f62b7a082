"""Ultravox: flat tools with a bearer token, and signed events."""

import re
from datetime import UTC, datetime

import orjson

from midcall.platforms.common.api import NOT_FOR_THIS_KEY
from midcall.platforms.common.definition import Definition, Persona, Target
from midcall.platforms.common.drift import Change, joined
from midcall.platforms.common.flat import Flat, constants
from midcall.platforms.common.payload import dig, table, tables, text, variable
from midcall.platforms.common.platform import Host
from midcall.platforms.common.proofs import Proof, Signature, Stamp, Token, required
from midcall.platforms.common.remote import CannotSetUp, Remote
from midcall.platforms.common.transfer import TRANSFER_TOOL
from midcall.platforms.common.wire import Header, Incoming, Json, Response, RouteKind
from midcall.toolbox.call import Event, EventType, Invocation, Line

_EVENTS: dict[str | None, list[EventType]] = {
    "call.started": ["call.started"],
    "call.joined": ["call.started"],
    "call.ended": ["call.ended"],
    "call.billed": ["call.ended"],
}
_TOOLS = ("callTemplate", "selectedTools")
_SIP_CALLER_ID = "ultravox.sip.caller_id"
_SIP_CALLER = "ultravox_sip_caller_id"
_SIP_FROM = "ultravox_sip_from_uri"
_SIP_HOST = re.compile(r"@([\w.-]+(?::\d+)?)", re.ASCII)
_ADDRESS = "midcall_url"
_HANG_UP = {"toolName": "hangUp"}
_IN_BODY = {"location": "PARAMETER_LOCATION_BODY"}
_BEARER = {"options": [{"requirements": {"midcall": {"httpAuth": {"scheme": "Bearer"}}}}]}


class UltravoxSignature(Signature):
    def read(self, header: Header) -> tuple[Stamp, list[str]]:
        signatures = required(header, "X-Ultravox-Webhook-Signature").split(",")
        return Stamp(required(header, "X-Ultravox-Webhook-Timestamp")), signatures

    def write(self, stamp: Stamp, signature: bytes) -> dict[str, str]:
        return {
            "X-Ultravox-Webhook-Timestamp": stamp.time,
            "X-Ultravox-Webhook-Signature": signature.hex(),
        }

    def message(self, stamp: Stamp, body: bytes) -> bytes:
        return body + stamp.time.encode()

    def seconds(self, time: str) -> float:
        moment = datetime.fromisoformat(time)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()

    def time(self, now: float) -> str:
        return datetime.fromtimestamp(now, UTC).isoformat()


_SIGNATURE = UltravoxSignature()


class UltravoxAgent(Remote):
    api_url = "https://api.ultravox.ai/api"
    create_path = "/agents"
    agent_path = "/agents/{id}"
    id_at = "agentId"
    name_at = ("temporaryTool", "modelToolName")
    url_at = ("temporaryTool", "http", "baseUrlPattern")
    shows_secrets = False

    @staticmethod
    def headers(api_key: str) -> dict[str, str]:
        return {"X-API-Key": api_key}

    def blank(self, persona: Persona) -> Json:
        # A SIP call's details reach the template only if its context allows more properties.
        context = {"type": "object", "additionalProperties": True}
        template = {"selectedTools": [_HANG_UP], "contextSchema": context}
        name = re.sub(r"\W+", "_", persona.name, flags=re.ASCII)[:64]
        return {"name": name, "callTemplate": template}

    def personalise(self, persona: Persona) -> None:
        greeting = {"agent": {"text": persona.greeting}}
        self.offer("prompt", ("callTemplate", "systemPrompt"), persona.prompt)
        self.offer("greeting", ("callTemplate", "firstSpeakerSettings"), greeting)
        self.offer("language", ("callTemplate", "languageHint"), persona.locales[0])

    def set_tools(self) -> None:
        unused = {_SIP_FROM: None}  # An override must go when its parameter does.
        wanted = [
            tool | {"parameterOverrides": unused | tool["parameterOverrides"]}
            for tool in self.export["selectedTools"]
        ]
        self.inline(_TOOLS, tables(self.agent, *_TOOLS), wanted)

    def update_agent(self, fields: Json) -> None:
        """The template is sent whole, which is right whether or not Ultravox merges it."""
        ours = {self.name_of(tool): tool for tool in self.export["selectedTools"]}
        for tool in tables(fields, *_TOOLS):
            if (name := self.name_of(tool)) in ours:
                tool["authTokens"] = ours[name]["authTokens"]
            elif table(tool, "temporaryTool", "requirements") and not tool.get("authTokens"):
                raise CannotSetUp(
                    f"Nothing was sent: Ultravox does not show the token of the tool {name}, "
                    "so saving the agent would lose it. Use `midcall export ultravox`."
                )
        super().update_agent(fields)

    def finish(self) -> None:
        """An agent can have several webhooks, so ours takes nobody's place."""
        if not self.wants_events:
            return
        wanted = self.export["webhook"]
        for hook in tables(self.api.get("/webhooks"), "results"):
            if hook.get("agentId") in (self.id, None) and self.is_here(
                hook["url"], RouteKind.EVENTS
            ):
                fields = {"url": wanted["url"], "events": joined(hook["events"], wanted["events"])}
                if self.differs("events", hook, fields):
                    self.api.send("PATCH", "/webhooks/{id}", wanted | fields, hook["webhookId"])
                return
        self.changes.append(Change("+", f"events to {wanted['url']}"))
        self.api.create("/webhooks", wanted | {"agentId": self.id}, "webhookId")

    def where_to_ring(self) -> list[str]:
        domain = text(self.api.get("/sip", allow=NOT_FOR_THIS_KEY), "domain")
        sip = [f"sip:agent_{self.id}@{domain}, from an address that you allow"] if domain else []
        return [*sip, "https://app.ultravox.ai/agents: open it, and start a test call"]


class Ultravox(Flat):
    name = "ultravox"
    title = "Ultravox"
    proof = Token()
    remote = UltravoxAgent
    dates_replies = True

    def proof_at(self, route_kind: RouteKind) -> Proof:
        return _SIGNATURE if route_kind is RouteKind.EVENTS else self.proof

    def line_of(self, request: Incoming) -> Line:
        line = super().line_of(request)
        caller = line.caller or variable(request.payload.get(_SIP_CALLER))
        can_transfer = bool(_trunk(request) and text(request.payload, _ADDRESS))
        return line._replace(caller=caller, can_transfer=can_transfer)

    def render_transfer(
        self, request: Incoming, host: Host, sentence: str, number: str | None
    ) -> Response:
        """Only a new stage can give the transfer its target, and that lists all tools anew."""
        if number is None:
            return self.render(sentence, host)
        target = host.target(request.payload[_ADDRESS], request.query.get("language"))
        transfer = {
            "toolName": "coldTransfer",
            "nameOverride": TRANSFER_TOOL,
            "descriptionOverride": target.when_to_transfer,
            "parameterOverrides": {"target": f"sip:{number}@{_trunk(request)}"},
        }
        # Templates are filled only when a call is created.
        stated = {key: request.payload.get(key, "") for key in ("caller", _SIP_CALLER, _SIP_FROM)}
        ours = [tool | {"parameterOverrides": stated} for tool in self._selected(target)]
        stage = {"selectedTools": [*ours, _HANG_UP, transfer], "toolResultText": sentence}
        return Response(orjson.dumps(stage), headers=(("X-Ultravox-Response-Type", "new-stage"),))

    def report(self, request: Incoming, host: Host) -> Response:
        call = table(request.payload, "call")
        caller = dig(call, "metadata", "caller") or dig(call, "metadata", _SIP_CALLER_ID)
        line = self.line(request, call.get("callId"), caller)
        types = _EVENTS.get(text(request.payload, "event"), [])
        summary = text(call, "summary") or text(call, "shortSummary")
        if summary and "call.ended" in types:
            types = [*types, "call.analysed"]
        return self.tell(request, host, line, types, summary=summary)

    def export(self, target: Target) -> Json:
        return {
            "selectedTools": self._selected(target),
            "webhook": {
                "url": target.url(self.path(RouteKind.EVENTS)),
                "events": ["call.started", "call.ended"],
                "secrets": [target.secret],
            },
        }

    def _selected(self, target: Target) -> list[Json]:
        filled = {_SIP_CALLER: "{{" + _SIP_CALLER_ID + "}}"}
        if target.when_to_transfer:
            filled[_SIP_FROM] = "{{ultravox.sip.from_uri}}"
        return [
            {
                "temporaryTool": self.define(tool, target),
                "authTokens": {"midcall": target.secret},
                "parameterOverrides": filled,
            }
            for tool in target.tools
        ]

    def define(self, tool: Definition, target: Target) -> Json:
        required = tool.schema["required"]
        # Whoever creates a call can put the number in `caller`. Ultravox creates SIP calls itself.
        static = {"caller": "", _SIP_CALLER: "", **constants()}
        if target.when_to_transfer:
            static |= {_SIP_FROM: "", _ADDRESS: target.base_url}
        return {
            "modelToolName": tool.name,
            "description": tool.description,
            "timeout": f"{tool.timeout_s}s",
            "precomputable": False,
            "http": {"baseUrlPattern": self.tool_url(tool, target), "httpMethod": "POST"},
            "requirements": {"httpSecurityOptions": _BEARER},
            "dynamicParameters": [
                {"name": name, **_IN_BODY, "schema": schema, "required": name in required}
                for name, schema in tool.schema["properties"].items()
            ],
            "staticParameters": [{"name": n, **_IN_BODY, "value": v} for n, v in static.items()],
            "automaticParameters": [
                {"name": "call_id", **_IN_BODY, "knownValue": "KNOWN_PARAM_CALL_ID"}
            ],
        }

    def invocation_payload(self, invocation: Invocation) -> Json:
        by_sip = {_SIP_FROM: "sip:caller@trunk.example", _ADDRESS: "https://rehearsal.example"}
        return super().invocation_payload(invocation) | by_sip

    def sentence(self, body: bytes) -> str:
        return text(orjson.loads(body), "toolResultText") or super().sentence(body)

    def event_payload(self, event: Event) -> Json:
        metadata = {"caller": event.caller or ""}
        return {
            "event": "call.started" if event.type == "call.started" else "call.ended",
            "call": {"callId": event.call_id, "summary": event.summary, "metadata": metadata},
        }


def _trunk(request: Incoming) -> str | None:
    """The host that a SIP call came from, which is also the one to dial a number."""
    found = _SIP_HOST.search(text(request.payload, _SIP_FROM) or "")
    return found[1] if found else None


PLATFORM = Ultravox()
