"""An agent, through ElevenLabs' API."""

from midcall.platforms.common.api import NOT_FOR_THIS_KEY
from midcall.platforms.common.definition import Persona
from midcall.platforms.common.drift import Change
from midcall.platforms.common.library import RemoteWithLibrary
from midcall.platforms.common.payload import dig, table, tables, text
from midcall.platforms.common.transfer import VARIABLE
from midcall.platforms.common.wire import Json, RouteKind

_AGENT = ("conversation_config", "agent")
_PROMPT = (*_AGENT, "prompt")
TRANSFER = "transfer_to_number"
_TRANSFER_AT = ("built_in_tools", TRANSFER)
_RULES = (*_TRANSFER_AT, "params", "transfers")
_HOOKS = ("platform_settings", "workspace_overrides")
_OVERRIDES = ("platform_settings", "overrides")
START_HOOK = "conversation_initiation_client_data_webhook"
START_SWITCH = "enable_conversation_initiation_client_data_from_webhook"
_WEBHOOKS = "/v1/workspace/webhooks"


class ElevenLabsAgent(RemoteWithLibrary):
    api_url = "https://api.elevenlabs.io"
    tools_path = "/v1/convai/tools"
    create_path = "/v1/convai/agents/create"
    agent_path = "/v1/convai/agents/{id}"
    id_at = "agent_id"
    merge_depth = 3
    name_at = ("tool_config", "name")
    url_at = ("tool_config", "api_schema", "url")
    _replaced_webhook: str | None = None

    @staticmethod
    def headers(api_key: str) -> dict[str, str]:
        return {"xi-api-key": api_key}

    def blank(self, persona: Persona) -> Json:
        names = ["end_call", "language_detection"] if persona.languages[1:] else ["end_call"]
        tools = {name: system_tool(name) for name in names}
        agent = {"prompt": {"built_in_tools": tools}}
        return {"name": persona.name, "conversation_config": {"agent": agent}}

    def read_agent(self) -> Json:
        agent = super().read_agent()
        table(agent, *_PROMPT).pop("tools", None)  # The older form of `tool_ids`.
        return agent

    def personalise(self, persona: Persona) -> None:
        # Each of the two is refused for the other's languages.
        model = "eleven_flash_v2" if persona.language == "en" else "eleven_flash_v2_5"
        self.offer("prompt", (*_PROMPT, "prompt"), persona.prompt)
        self.offer("greeting", (*_AGENT, "first_message"), persona.greeting)
        self.offer("language", (*_AGENT, "language"), persona.language)
        self.offer("speech model", ("conversation_config", "tts", "model_id"), model)
        self.offer("time zone", (*_PROMPT, "timezone"), persona.timezone)
        others: Json = {code: {"overrides": {}} for code in persona.languages[1:]}
        current = table(self.agent, "conversation_config", "language_presets")
        if others.keys() - current.keys():
            self.changes.append(Change("+", "other languages"))
            self.put(("conversation_config", "language_presets"), others | current)

    def library(self) -> dict[str, Json]:
        listed = self.api.pages(self.tools_path, "tools", "next_cursor", "cursor")
        return {tool["id"]: tool for tool in listed}

    def attached(self) -> list[str]:
        return dig(self.agent, *_PROMPT, "tool_ids") or []

    def attach(self, theirs: list[str], ours: list[str]) -> None:
        self.put((*_PROMPT, "tool_ids"), theirs + ours)

    def set_events(self) -> None:
        """An agent's own hooks override its workspace's, so it gets ours only if new or asked."""
        start_url = text(self.agent, *_HOOKS, START_HOOK, "url")
        may_add = self.is_new or self.link.events
        if (may_add and not start_url) or self.is_ours(start_url, RouteKind.START):
            self.amend("call start", {START_HOOK: self.export[START_HOOK]}, *_HOOKS)
            self.amend("call start's switch", self.export["overrides"], *_OVERRIDES)
        id = text(self.agent, *_HOOKS, "webhooks", "post_call_webhook_id")
        if not (id or may_add or "prompt" in self.link.written):
            return
        if (listed := self.api.get(_WEBHOOKS, allow=NOT_FOR_THIS_KEY)) is None:
            self.notes.append("This key may not manage webhooks, so events were not set up.")
            return
        urls = {each["webhook_id"]: each["webhook_url"] for each in tables(listed, "webhooks")}
        if self.may_take_events(urls.get(id), RouteKind.EVENTS):
            self._listen(id, urls)

    def set_transfer(self) -> bool:
        """It may refuse a call in which a variable has no value, and our start hook gives one."""
        wanted, tool_at = tables(self.export, *_RULES), (*_PROMPT, *_TRANSFER_AT)
        if not self.is_ours(text(self.agent, *_HOOKS, START_HOOK, "url"), RouteKind.START):
            wanted = []
            self.cannot_transfer("that needs midcall's call-start hook. Run `push --events`.")
        elif dig(self.agent, *tool_at, "params", "transfer_rules"):
            return self.cannot_transfer("the agent has rules for each carrier, which exclude ours.")
        if wanted:
            self.amend("transfer's variable", self.export["agent"], *_AGENT)
            if not table(self.agent, *tool_at):
                self.put(tool_at, system_tool(TRANSFER))
        before = tables(self.agent, *_PROMPT, *_RULES)
        has_it = self.keep_transfer((*_PROMPT, *_RULES), wanted, _is_our_rule)
        if before and not tables(self.agent, *_PROMPT, *_RULES):
            self.put(tool_at, None)
        return has_it

    def _listen(self, id: str | None, urls: Json) -> None:
        wanted = self.export["post_call_webhook"]
        shared = {"name": "midcall", "request_headers": wanted["request_headers"]}
        if (url := urls.get(id or "")) != wanted["url"]:  # A webhook's address cannot be changed.
            self.changes.append(Change("+", f"events to {wanted['url']}"))
            self._replaced_webhook = id if self.is_here(url, RouteKind.EVENTS) else None
            settings = {"auth_type": "hmac", "webhook_url": wanted["url"], **shared}
            id = next((each for each in urls if urls[each] == wanted["url"]), None)
            id = id or self.api.create(_WEBHOOKS, {"settings": settings}, "webhook_id")
            self.put((*_HOOKS, "webhooks", "post_call_webhook_id"), id)
            self.put((*_HOOKS, "webhooks", "events"), ["transcript", "call_initiation_failure"])
        elif not self.force:
            return
        fields = {"is_disabled": False, "retry_enabled": True, **shared}
        self.api.send("PATCH", _WEBHOOKS + "/{id}", fields, id or "")

    def finish(self) -> None:
        if id := self._replaced_webhook:  # It is refused while another agent uses it.
            self.api.send("DELETE", _WEBHOOKS + "/{id}", None, id, allow=range(400, 500))

    def where_to_ring(self) -> list[str]:
        numbers = [each["phone_number"] for each in tables(self.agent, "phone_numbers")]
        return [*numbers, f"https://elevenlabs.io/app/talk-to?agent_id={self.id}"]


def system_tool(name: str, **params: object) -> Json:
    return {"type": "system", "name": name, "params": {"system_tool_type": name, **params}}


def _is_our_rule(rule: Json) -> bool:
    return text(rule, "transfer_destination", "phone_number") == VARIABLE
