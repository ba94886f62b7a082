"""An agent, through Retell's API."""

from copy import deepcopy

from midcall.platforms.common.api import NEW_ID, NOT_FOR_THIS_KEY, Api
from midcall.platforms.common.definition import Persona
from midcall.platforms.common.drift import Change, joined
from midcall.platforms.common.payload import (
    table,
    tables,
    text,
)
from midcall.platforms.common.remote import CannotSetUp, Remote
from midcall.platforms.common.transfer import (
    PLACEHOLDER,
)
from midcall.platforms.common.wire import Json

_TOOLS = ("llm", "general_tools")
DEFAULTS = "default_dynamic_variables"


class RetellAgent(Remote):
    """The prompt and tools are in a Retell LLM, which our copy of the agent holds as `llm`.

    A published version cannot be changed, so changes go in a draft of it, which is then published.
    """

    api_url = "https://api.retellai.com"
    key_hint = "the API key that has the webhook badge"
    create_path = "/create-agent"
    agent_path = "/get-agent/{id}"
    merge_depth = 2
    _has_drafted = False

    @staticmethod
    def issued_secret(api: Api, api_key: str) -> str:
        return api_key

    def blank(self, persona: Persona) -> Json:
        tools = [{"type": "end_call", "name": "end_call"}]
        llm = {"start_speaker": "agent", "general_tools": tools}
        return {"agent_name": persona.name, "voice_id": "retell-Cimo", "llm": llm}

    def read_agent(self) -> Json:
        agent = super().read_agent()
        return agent | {"llm": self._llm_of(agent)}

    def personalise(self, persona: Persona) -> None:
        locales = persona.locales
        self.offer("prompt", ("llm", "general_prompt"), persona.prompt)
        self.offer("greeting", ("llm", "begin_message"), persona.greeting)
        self.offer("language", ("language",), locales if locales[1:] else locales[0])
        self.offer("time zone", ("timezone",), persona.timezone)

    def set_tools(self) -> None:
        wanted = [tool for tool in self.export["general_tools"] if not _is_our_transfer(tool)]
        self.inline(_TOOLS, tables(self.agent, *_TOOLS), wanted)

    def set_transfer(self) -> bool:
        if DEFAULTS in self.export:
            self.amend("transfer's variable", {DEFAULTS: self.export[DEFAULTS]}, "llm")
        return self.keep_transfer(_TOOLS, self.export["general_tools"], _is_our_transfer)

    def set_events(self) -> None:
        if self.may_override(text(self.agent, "webhook_url")):
            types = joined(self.agent.get("webhook_events"), self.export["agent"]["webhook_events"])
            self.amend("events", self.export["agent"] | {"webhook_events": types})

    def create_agent(self) -> str:
        llm_id = self.api.create("/create-retell-llm", self.agent.pop("llm"), "llm_id")
        body = self.agent | {"response_engine": {"type": "retell-llm", "llm_id": llm_id}}
        assumed = {"agent_id": NEW_ID, "version": 0}
        self.agent = self.api.send("POST", self.create_path, body, assume=assumed)
        return str(self.agent["agent_id"])

    def update_agent(self, fields: Json) -> None:
        if self.agent.get("is_published"):
            self._open_draft()
        if llm := fields.pop("llm", None):
            engine = self.agent["response_engine"]
            path = "/update-retell-llm/{id}"
            self.api.send("PATCH", path, llm, engine["llm_id"], query=_version(engine))
        if fields:
            query = _version(self.agent)
            self.api.send("PATCH", "/update-agent/{id}", fields, self.id, query=query)

    def finish(self) -> None:
        version, base = self.agent["version"], self.agent.get("base_version")
        is_draft = not self.agent.get("is_published")
        # `push` publishes only a draft of its own: another may hold someone's unfinished work.
        publishes = is_draft and (self.persona is not None or self._has_drafted)
        if publishes:
            self.changes.append(Change("+", f"publish version {version}"))
            self.api.send("POST", "/publish-agent-version/{id}", {"version": version}, self.id)
        elif is_draft and base is not None:
            self._check_version(base, "Publish the draft.")
        elif is_draft:
            self.notes.append("The agent is a draft. Publish it when it is ready.")
        for number in self._numbers():
            self._connect(number, base if publishes else None)

    def where_to_ring(self) -> list[str]:
        numbers = [number["phone_number"] for number in self._numbers()]
        return [*numbers, f"https://dashboard.retellai.com/agents/{self.id}: press Test"]

    def _llm_of(self, agent: Json) -> Json:
        engine = table(agent, "response_engine")
        if not (llm_id := text(engine, "llm_id")):
            raise CannotSetUp("Only an agent with a Retell LLM has a list of tools. Use `export`.")
        return table(self.api.get("/get-retell-llm/{id}", llm_id, **_version(engine)))

    def _open_draft(self) -> None:
        self._has_drafted, base = True, self.agent["version"]
        engine = self.agent["response_engine"] | {"version": base + 1}
        assumed = {"version": base + 1, "response_engine": engine}
        path = "/create-agent-version/{id}"
        draft = self.api.send("POST", path, {"base_version": base}, self.id, assume=assumed)
        self.agent = draft | {"base_version": base, "is_published": False}

    def _check_version(self, version: int, fix: str) -> None:
        """Say so if an older version, which callers may reach, has other tools than ours."""
        llm = self._llm_of(self.api.get(self.agent_path, self.id, version=version))
        live = {self.name_of(tool): tool for tool in tables(llm, "general_tools")}
        wanted = self.export["general_tools"]
        if any(any(self.drift.lines(live.get(tool["name"]), tool)) for tool in wanted):
            self.is_live = False
            self.notes.append(f"Not live yet: version {version} has other tools. {fix}")

    def _numbers(self) -> list[Json]:
        cursor = "pagination_key"
        listed = self.api.pages("/v2/list-phone-numbers", "items", cursor, cursor, NOT_FOR_THIS_KEY)
        return [number for number in listed if self._bindings(number)]

    def _bindings(self, number: Json) -> list[Json]:
        return [each for each in tables(number, "inbound_agents") if each["agent_id"] == self.id]

    def _connect(self, number: Json, superseded: int | None) -> None:
        """Give a number our call-start hook, and the new version if it has the superseded one."""
        wanted: Json = {}
        phone, version = number["phone_number"], self.agent["version"]
        hook, moved = text(number, "inbound_webhook_url"), deepcopy(number)
        if self.is_ours(hook) or (self.persona and not hook):
            wanted |= self.export["phone_number"]
        for binding in self._bindings(moved):
            pinned = binding.get("agent_version")
            if pinned is not None and pinned == superseded:
                binding["agent_version"] = version
                wanted["inbound_agents"] = moved["inbound_agents"]
            elif isinstance(pinned, int) and pinned != version:
                self._check_version(pinned, f"Give {phone} a newer one.")
        if wanted and self.differs(f"number {phone}", number, wanted):
            self.api.send("PATCH", "/update-phone-number/{id}", wanted, phone)


def _is_our_transfer(tool: Json) -> bool:
    return text(tool, "transfer_destination", "number") == PLACEHOLDER


def _version(document: Json) -> Json:
    """The query that names its version, if it has one."""
    if not isinstance(version := document.get("version"), int | float | None):
        raise CannotSetUp("Retell gave a version that is no number. Try again later.")
    return {} if version is None else {"version": int(version)}
