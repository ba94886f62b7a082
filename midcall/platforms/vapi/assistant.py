"""An assistant, through Vapi's API."""

from functools import cached_property

from midcall.platforms.common.api import NOT_FOR_THIS_KEY
from midcall.platforms.common.definition import Persona
from midcall.platforms.common.drift import Change, joined
from midcall.platforms.common.library import RemoteWithLibrary
from midcall.platforms.common.payload import (
    dig,
    tables,
    text,
)
from midcall.platforms.common.wire import Json

DESTINATION_REQUEST = "transfer-destination-request"
# What an assistant without `serverMessages` sends.
_DEFAULT_MESSAGES = [
    "conversation-update",
    "end-of-call-report",
    "function-call",
    "hang",
    "speech-update",
    "status-update",
    "tool-calls",
    DESTINATION_REQUEST,
    "handoff-destination-request",
    "user-interrupted",
    "assistant.started",
]


class VapiAssistant(RemoteWithLibrary):
    api_url = "https://api.vapi.ai"
    tools_path = "/tool"
    key_hint = "your private API key"
    create_path = "/assistant"
    agent_path = "/assistant/{id}"
    name_at = ("function", "name")
    url_at = ("server", "url")

    def blank(self, persona: Persona) -> Json:
        model = {"provider": "openai", "model": "gpt-4.1", "tools": [{"type": "endCall"}]}
        types = self.export["assistant"]["serverMessages"]
        return {"name": persona.name[:40], "model": model, "serverMessages": types}

    def personalise(self, persona: Persona) -> None:
        hearing = {"provider": "deepgram", "model": "nova-3", "language": persona.heard_language}
        self.offer("prompt", ("model", "messages"), [{"role": "system", "content": persona.prompt}])
        self.offer("greeting", ("firstMessage",), persona.greeting)
        self.offer("transcriber", ("transcriber",), hearing)
        self.offer("voice", ("voice",), {"provider": "azure", "voiceId": persona.azure_voice})

    def set_tools(self) -> None:
        """Ours go in the account's library, so any that were pasted into the model make way."""
        wanted, inline = self.export["tools"], tables(self.agent, "model", "tools")
        pasted = [self.namesake(tool, inline) for tool in wanted]
        kept = [tool for tool in inline if tool not in pasted and not self.is_stale(tool, wanted)]
        if gone := [tool for tool in inline if tool not in kept]:
            self.changes += [Change("-", f"inline tool {self.name_of(tool)}") for tool in gone]
            self.put(("model", "tools"), kept)
        super().set_tools()

    def library(self) -> dict[str, Json]:
        return self._library

    @cached_property
    def _library(self) -> dict[str, Json]:
        return {tool["id"]: tool for tool in tables(self.api.get(self.tools_path, limit=1000))}

    @property
    def _pins(self) -> dict[str, Json]:
        return {pin["toolId"]: pin for pin in tables(self.agent, "model", "toolRefs")}

    def attached(self) -> list[str]:
        return joined(dig(self.agent, "model", "toolIds"), list(self._pins))

    def follows(self, id: str) -> bool:
        return super().follows(id) and id not in self._pins

    def attach(self, theirs: list[str], ours: list[str]) -> None:
        pins = self._pins
        self.put(("model", "toolIds"), [id for id in theirs if id not in pins] + ours)
        if pins:
            self.put(("model", "toolRefs"), [pins[id] for id in theirs if id in pins])

    def beside(self, tool: Json, current: Json) -> Json:
        if dig(current, "server", "backoffPlan"):
            tool = tool | {"server": tool["server"] | {"backoffPlan": {"maxRetries": 0}}}
        own = [each for each in tables(current, "messages") if each.get("type") != "request-start"]
        return tool | {"messages": [*tool["messages"], *own]}

    def set_events(self) -> None:
        wanted, url = self.export["assistant"], _server_url(self.agent)
        if not (url or self.is_new):  # Then its numbers' servers apply.
            others = [_server_url(number) for number in self._numbers()]
            url = next((each for each in others if each and not self.is_ours(each)), None)
        if self.may_override(url, self._without_server()):
            current = self.agent.get("serverMessages")
            types = joined(
                _DEFAULT_MESSAGES if current is None else current, wanted["serverMessages"]
            )
            self.amend("events", wanted | {"serverMessages": types})

    def set_transfer(self) -> bool:
        """It asks the assistant's server for a number, so that must be ours."""
        types = self.agent.get("serverMessages") or _DEFAULT_MESSAGES
        if not self.is_ours(_server_url(self.agent)) or DESTINATION_REQUEST not in types:
            return self.cannot_transfer("Vapi asks for the number where its events go.")
        if any(_asks_for_number(self._library.get(id, {})) for id in self.attached()):
            return super().set_transfer()
        if not (self.target.when_to_transfer or self.link.transfers):
            return False  # One that it has is not ours to remove.
        path = ("model", "tools")
        return self.keep_transfer(path, tables(self.export, *path), _asks_for_number)

    def where_to_ring(self) -> list[str]:
        numbers = [text(each, "number") or text(each, "sipUri") for each in self._numbers()]
        page = f"https://dashboard.vapi.ai/assistants/{self.id}: press Talk"
        return [*filter(None, numbers), page]

    def _numbers(self) -> list[Json]:
        listed = tables(self.api.get("/phone-number", allow=NOT_FOR_THIS_KEY, limit=1000))
        return [number for number in listed if number.get("assistantId") == self.id]

    def _without_server(self) -> list[str]:
        """The tools that turn to the assistant's server, or else to the number's or account's."""
        tools = [self._library[id] for id in self.attached() if id in self._library]
        return [
            f"the tool {self.name_of(tool) or tool['type']}"
            for tool in tools + tables(self.agent, "model", "tools")
            if tool.get("type", "function") in ("function", "transferCall")
            and not (self.url_of(tool) or tool.get("destinations"))
        ]


def _asks_for_number(tool: Json) -> bool:
    """With destinations or parameters, the model can choose one."""
    has_choice = tool.get("destinations") or dig(tool, "function", "parameters", "properties")
    return tool.get("type") == "transferCall" and not has_choice


def _server_url(holder: Json) -> str | None:
    return text(holder, "server", "url") or text(holder, "serverUrl")
