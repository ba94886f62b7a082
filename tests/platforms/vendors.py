"""Stand-ins for the vendors' APIs, written from their documentation and SDKs.

Each is as unforgiving as the real one may be: an update replaces every field that it names. Where
the vendor's SDK has types, every request and reply is held to them, and `faults` lists the misfits.
"""

import re
from copy import deepcopy
from itertools import count
from urllib.parse import unquote

from midcall.sandbox.messages import Refusal, Response
from midcall.sandbox.server import StandIn
from tests.platforms.schemas import faults, named
from tests.platforms.shop import SECRETS

KEY = "api-key-1"
PROMPT = "You are the front desk."
ELSEWHERE = "https://crm.example/hook"
NUMBER = "+31205550100"


def route(line, takes=None, gives=None):
    """`line` is the method and path. `takes` and `gives` name the SDK's types."""

    def mark(handler):
        handler.route = re.compile(line.replace("{id}", "([^/]+)")), takes, gives
        return handler

    return mark


def refuse(status, message):
    raise Refusal(Response.json({"message": message}, status))


def found(documents, id):
    return documents[id] if id in documents else refuse(404, "Not found")


def merge(document, fields, depth):
    for key, value in fields.items():
        if depth > 1 and isinstance(value, dict):
            merge(document.setdefault(key, {}), value, depth - 1)
        else:
            document[key] = value
    return document


class Vendor(StandIn):
    """An account with one agent, `a-1`, which has a prompt and the tool `crm` of its own."""

    credential = ("Authorization", f"Bearer {KEY}")
    sdk = ""

    def __init__(self):
        super().__init__()
        self.library, self.hooks, self.numbers, self.faults = {}, {}, [], []
        self.is_typed = False
        self._ids = count(2)
        self.agents = {"a-1": self.first_agent()}

    @property
    def agent(self):
        """The newest."""
        return [*self.agents.values()][-1]

    @property
    def writes(self):
        return [request for request in self.requests if request.method != "GET"]

    def handle(self, request):
        if request.headers[self.credential[0]] != self.credential[1]:
            refuse(401, "Invalid key")
        for handler in vars(type(self)).values():
            pattern, takes, gives = getattr(handler, "route", (None,) * 3)
            if asked := pattern and pattern.fullmatch(f"{request.method} {request.path}"):
                body = request.json() if request.body else None
                self.hold(body, takes, whole=True)
                self.query = request.query
                reply = handler(self, *map(unquote, asked.groups()), *filter(None, [body]))
                self.hold(reply, gives, whole=False)
                return Response(204) if reply is None else Response.json(reply)
        return Response.json({"message": "Not found"}, 404)

    def hold(self, value, name, whole):
        if name and self.is_typed:
            for each in value if isinstance(value, list) else [value]:
                self.faults += faults(each, named(self.sdk + name), whole, name)

    def add(self, documents, document, key="id"):
        id = f"{'a' if documents is getattr(self, 'agents', None) else 'id'}-{next(self._ids)}"
        documents[id] = document | {key: id}
        return documents[id]

    def update_tool(self, id, fields):
        if fields.keys() & {"id", "type"}:
            refuse(400, "That field cannot be changed")
        return merge(found(self.library, id), fields, 1)


class Vapi(Vendor):
    sdk = "vapi."
    asynchronous = ("async", True)

    def first_agent(self):
        crm = {"type": "function", "function": {"name": "crm"}, "server": {"url": ELSEWHERE}}
        model = {"provider": "openai", "model": "gpt-4o"}
        model["messages"] = [{"role": "system", "content": PROMPT}]
        return {"id": "a-1", "model": model | {"toolIds": [self.add(self.library, crm)["id"]]}}

    @route("GET /tool", gives="tools:ListToolsResponseItem")
    def list_tools(self):
        return [*self.library.values()]

    @route("POST /tool", "tools:CreateToolsRequest", "tools:CreateToolsResponse")
    def create_tool(self, body):
        return self.add(self.library, body)

    @route("PATCH /tool/{id}", "types:UpdateFunctionToolDto")
    def patch_tool(self, id, body):
        return self.update_tool(id, body)

    @route("POST /assistant", "types:CreateAssistantDto", "types:Assistant")
    def create(self, body):
        return self.add(self.agents, body)

    @route("GET /assistant/{id}", gives="types:Assistant")
    def get(self, id):
        return found(self.agents, id)

    @route("PATCH /assistant/{id}", "types:CreateAssistantDto", "types:Assistant")
    def patch(self, id, body):
        model = merge(self.get(id), body, 1)["model"]
        pinned = [pin["toolId"] for pin in model.get("toolRefs", [])]
        model["toolIds"] = [each for each in model["toolIds"] if each not in pinned]
        return self.get(id)

    @route("GET /phone-number", gives="phone_numbers:ListPhoneNumbersResponseItem")
    def list_numbers(self):
        return self.numbers

    def give_number(self):
        self.numbers.append({"provider": "vapi", "number": NUMBER, "assistantId": self.agent["id"]})

    def tools(self):
        tools = [self.library[id] for id in self.agent["model"]["toolIds"]]
        return {tool["function"]["name"]: tool for tool in tools}

    def prompt(self):
        return self.agent["model"]["messages"][0], "content"


class ElevenLabs(Vendor):
    sdk = "elevenlabs.types:"
    credential = ("xi-api-key", KEY)
    asynchronous = ("execution_mode", "async")

    def first_agent(self):
        crm = {"tool_config": {"type": "webhook", "name": "crm", "api_schema": {"url": ELSEWHERE}}}
        prompt = {"prompt": PROMPT, "tool_ids": [self.add(self.library, crm)["id"]], "tools": []}
        return {"agent_id": "a-1", "conversation_config": {"agent": {"prompt": prompt}}}

    @route("GET /v1/convai/tools", gives="ToolsResponseModel")
    def list_tools(self):
        tools = deepcopy([*self.library.values()])
        for tool in tools:
            schema = tool["tool_config"]["api_schema"].get("request_body_schema", {})
            for field in schema.get("properties", {}).values():
                if field["type"] == "string":
                    field |= {"description": "", "dynamic_variable": "", "enum": None} | field
        if not (cursor := self.query.get("cursor", "0")).isdecimal():
            refuse(422, "Invalid cursor")
        start = int(cursor)
        more = {"has_more": start + 2 < len(tools), "next_cursor": str(start + 2)}
        return {"tools": tools[start : start + 2], **more}

    @route("POST /v1/convai/tools", "ToolRequestModel", "ToolResponseModel")
    def create_tool(self, body):
        return self.add(self.library, body)

    @route("PATCH /v1/convai/tools/{id}", "ToolRequestModel", "ToolResponseModel")
    def patch_tool(self, id, body):
        return self.update_tool(id, body)

    @route("POST /v1/convai/agents/create", gives="CreateAgentResponseModel")
    def create(self, body):
        self._check(body, body)
        return {"agent_id": self.add(self.agents, body, "agent_id")["agent_id"]}

    @route("GET /v1/convai/agents/{id}", gives="GetAgentResponseModel")
    def get(self, id):
        return found(self.agents, id)

    @route("PATCH /v1/convai/agents/{id}", gives="GetAgentResponseModel")
    def patch(self, id, body):
        self._check(body, merge(deepcopy(self.get(id)), body, 3))
        return merge(self.get(id), body, 3)

    def _check(self, body, result):
        self.hold(body.get("conversation_config", {}), "ConversationalConfig", True)
        self.hold(body.get("platform_settings", {}), "AgentPlatformSettingsRequestModel", True)
        if "tools" in body.get("conversation_config", {}).get("agent", {}).get("prompt", {}):
            refuse(400, "Cannot specify both tools and tool IDs")
        config = result["conversation_config"]
        is_multilingual = config.get("tts", {}).get("model_id", "").endswith("v2_5")
        if is_multilingual == (config["agent"].get("language", "en") == "en"):
            refuse(400, "That model is not for this language")

    @route("GET /v1/workspace/webhooks", gives="WorkspaceWebhookListResponseModel")
    def list_hooks(self):
        shown = ("webhook_id", "webhook_url", "name")
        return {"webhooks": [{key: hook[key] for key in shown} for hook in self.hooks.values()]}

    @route("POST /v1/workspace/webhooks", gives="WorkspaceCreateWebhookResponseModel")
    def create_hook(self, body):
        self.hold(body["settings"], "WebhookHmacSettings", True)
        hook = self.add(self.hooks, body["settings"], "webhook_id")
        return {"webhook_id": hook["webhook_id"], "webhook_secret": "wsec_theirs"}

    @route("PATCH /v1/workspace/webhooks/{id}")
    def patch_hook(self, id, body):
        if "webhook_url" in body or not {"is_disabled", "name"} <= body.keys():
            refuse(422, "Invalid")
        found(self.hooks, id).update(body)
        return {"status": "ok"}

    @route("DELETE /v1/workspace/webhooks/{id}")
    def delete_hook(self, id):
        if f"'{id}'" in str(self.agents):
            refuse(405, "It is in use")
        del self.hooks[id]
        return {"status": "ok"}

    def give_number(self):
        self.agent["phone_numbers"] = [{"provider": "twilio", "phone_number": NUMBER}]

    def tools(self, id=None):
        ids = self.agents.get(id, self.agent)["conversation_config"]["agent"]["prompt"]["tool_ids"]
        configs = [self.library[id]["tool_config"] for id in ids]
        return {config["name"]: config for config in configs}

    def prompt(self):
        return self.agent["conversation_config"]["agent"]["prompt"], "prompt"


class Cartesia(Vendor):
    sdk = "cartesia.types"
    asynchronous = ("execution_mode", "async")

    def first_agent(self):
        crm = {"type": "webhook", "name": "crm", "api_schema": {"url": ELSEWHERE}}
        tools = [{"id": self.add(self.library, crm)["id"]}]
        return {"id": "a-1", "config": {"instructions": PROMPT, "tools": tools}}

    def handle(self, request):
        return super().handle(request) if request.headers["Cartesia-Version"] else Response(400)

    def _shown(self, tool):
        hidden = {"authentication": {"mode": "bearer", "token": {"type": "secret"}}}
        return tool | {"api_schema": tool["api_schema"] | hidden}

    @route("GET /v1/agents/tools", gives=".agents:ToolListResponse")
    def list_tools(self):
        tools = [self._shown(tool) for tool in self.library.values()]
        starts = {id: at for at, id in enumerate([None, *self.library])}
        page = tools[found(starts, self.query.get("starting_after")) :][:2]
        return {"data": page, "has_more": page[-1] != tools[-1], "next_page": page[-1]["id"]}

    @route("POST /v1/agents/tools", ".agents:ToolCreateParams", ".agents:Tool")
    def create_tool(self, body):
        return self._shown(self.add(self.library, body))

    @route("PATCH /v1/agents/tools/{id}", ".agents:ToolUpdateParams", ".agents:Tool")
    def patch_tool(self, id, body):
        return self._shown(self.update_tool(id, body))

    @route("POST /v1/agents", ":AgentCreateParams", ":Agent")
    def create(self, body):
        return self.add(self.agents, body)

    @route("GET /v1/agents/{id}", gives=":Agent")
    def get(self, id):
        return found(self.agents, id)

    @route("PATCH /v1/agents/{id}", ":AgentUpdateParams", ":Agent")
    def patch(self, id, body):
        return merge(self.get(id), body, 2)

    @route("POST /agents/webhooks", ".agents:WebhookCreateParams", ".agents:Webhook")
    def create_hook(self, body):
        return body | {"id": self.add(self.hooks, body | {"legacy": True})["id"]}

    @route("GET /v1/agents/webhooks/{id}", gives=".agents:ManagedWebhook")
    def get_hook(self, id):
        return {key: found(self.hooks, id)[key] for key in ("id", "url", "legacy")}

    @route("PATCH /agents/webhooks/{id}", ".agents:WebhookUpdateParams")
    def patch_hook(self, id, body):
        return merge(found(self.hooks, id), body, 1)

    @route("GET /agents/phone-numbers", gives=".agents:PhoneNumberListResponse")
    def list_numbers(self):
        return {"data": self.numbers, "has_more": False}

    def give_number(self):
        self.numbers.append({"number": NUMBER, "agent": {"id": self.agent["id"]}})

    def tools(self):
        tools = [self.library[entry["id"]] for entry in self.agent["config"]["tools"]]
        return {tool["name"]: tool for tool in tools}

    def prompt(self):
        return self.agent["config"], "instructions"


class Retell(Vendor):
    """Agents and LLMs are lists of versions. A published one cannot be changed."""

    sdk = "retell.types:"
    asynchronous = ("speak_after_execution", False)

    def first_agent(self):
        crm = {"type": "custom", "name": "crm", "url": ELSEWHERE}
        self.llms = {"l-1": [{"general_prompt": PROMPT, "general_tools": [crm], "version": 0}]}
        engine = {"type": "retell-llm", "llm_id": "l-1", "version": 0}
        return [{"agent_id": "a-1", "response_engine": engine, "version": 0}]

    @property
    def agent(self):
        return super().agent[-1]

    def _version(self, versions):
        number = int(self.query.get("version", len(versions) - 1))
        return found(dict(enumerate(versions)), number)

    def _llm(self, agent):
        return self.llms[agent["response_engine"]["llm_id"]][agent["response_engine"]["version"]]

    @route("POST /create-retell-llm", "LlmCreateParams", "LlmResponse")
    def create_llm(self, body):
        id = f"l-{next(self._ids)}"
        self.llms[id] = [body | {"llm_id": id, "version": 0}]
        return self.llms[id][0]

    @route("GET /get-retell-llm/{id}", gives="LlmResponse")
    def get_llm(self, id):
        return self._version(found(self.llms, id))

    @route("PATCH /update-retell-llm/{id}", "LlmUpdateParams", "LlmResponse")
    def patch_llm(self, id, body):
        if self.get_llm(id).get("is_published"):
            refuse(400, "Cannot update published LLM")
        return merge(self.get_llm(id), body, 1)

    @route("POST /create-agent", "AgentCreateParams", "AgentResponse")
    def create(self, body):
        id = f"a-{next(self._ids)}"
        self.agents[id] = [merge(body, {"response_engine": {"version": 0}}, 2)]
        return merge(body, {"agent_id": id, "version": 0, "is_published": False}, 1)

    @route("GET /get-agent/{id}", gives="AgentResponse")
    def get(self, id):
        return self._version(found(self.agents, id))

    @route("PATCH /update-agent/{id}", "AgentUpdateParams", "AgentResponse")
    def patch(self, id, body):
        if self.get(id).get("is_published"):
            refuse(422, "Cannot update published agent")
        return merge(self.get(id), body, 1)

    @route("POST /create-agent-version/{id}", "AgentCreateVersionParams", "AgentResponse")
    def draft(self, id, body):
        versions = found(self.agents, id)
        new = {"version": len(versions), "is_published": False}
        draft = deepcopy(versions[body["base_version"]]) | body | new
        self.llms[draft["response_engine"]["llm_id"]].append(deepcopy(self._llm(draft)) | new)
        draft["response_engine"]["version"] = new["version"]
        versions.append(draft)
        return draft

    @route("POST /publish-agent-version/{id}", "AgentPublishParams")
    def publish(self, id, body):
        agent = found(self.agents, id)[body["version"]]
        agent["is_published"] = self._llm(agent)["is_published"] = True

    @route("GET /v2/list-phone-numbers", gives="PhoneNumberListResponse")
    def list_numbers(self):
        return {"items": self.numbers, "has_more": False}

    @route("PATCH /update-phone-number/{id}", "PhoneNumberUpdateParams", "PhoneNumberResponse")
    def patch_number(self, id, body):
        return merge(next(each for each in self.numbers if each["phone_number"] == id), body, 1)

    def give_number(self):
        bound = {"agent_id": self.agent["agent_id"], "agent_version": self.agent["version"]}
        self.numbers.append({"phone_number": NUMBER, "inbound_agents": [bound | {"weight": 1}]})

    def tools(self):
        tools = self._llm(self.agent)["general_tools"]
        return {tool["name"]: tool for tool in tools if tool["type"] == "custom"}

    def prompt(self):
        return self._llm(self.agent), "general_prompt"


class VoiceDock(Vendor):
    asynchronous = ("async", True)

    def first_agent(self):
        messages = [{"role": "system", "content": PROMPT}]
        tools = [{"name": "crm", "url": ELSEWHERE}]
        return {"id": "a-1", "llm_config": {"messages": messages, "tools": tools}}

    @route("POST /assistants")
    def create(self, body):
        if body["llm_config"]["provider"] == "openai" and not body.get("tts_config"):
            refuse(400, "A pipeline needs tts_config")
        return {"assistant": self.add(self.agents, body)}

    @route("GET /assistants/{id}")
    def get(self, id):
        return {"assistant": found(self.agents, id)}

    @route("PATCH /assistants/{id}")
    def patch(self, id, body):
        return {"assistant": merge(found(self.agents, id), body, 1)}

    @route("POST /calls/{id}/control")
    def control(self, id, body):
        if body["type"] != "transfer" or not body["destination"].startswith("+"):
            refuse(400, "Invalid command")
        return {"success": True}

    @route("GET /numbers")
    def list_numbers(self):
        return {"numbers": self.numbers}

    def give_number(self):
        self.numbers.append({"phone_number": NUMBER, "agent_id": self.agent["id"]})

    def tools(self):
        return {tool["name"]: tool for tool in self.agent["llm_config"]["tools"] if "name" in tool}

    def prompt(self):
        return self.agent["llm_config"]["messages"][0], "content"


class Telnyx(Vendor):
    """`library` holds the shared tools, which every assistant has."""

    sdk = "telnyx.types"
    asynchronous = ("async", True)

    def first_agent(self):
        crm = {"name": "crm", "description": "Look in the CRM.", "url": ELSEWHERE}
        tools = [{"type": "webhook", "webhook": crm}]
        return {"id": "a-1", "instructions": PROMPT, "tools": tools, **self._application()}

    def _application(self):
        application = self.add(
            self.hooks, {"friendly_name": "ai", "voice_url": "https://t.example"}
        )
        return {"telephony_settings": {"default_texml_app_id": application["id"]}}

    @route("GET /public_key")
    def public_key(self):
        return {"data": {"public": SECRETS["telnyx"].ours}}

    @route("POST /ai/assistants", ".ai:AssistantCreateParams", ".ai:InferenceEmbedding")
    def create(self, body):
        return self.get(self.add(self.agents, body | self._application())["id"])

    @route("GET /ai/assistants/{id}", gives=".ai:InferenceEmbedding")
    def get(self, id):
        own = [tool | {"shared": False} for tool in found(self.agents, id)["tools"]]
        shared = [tool | {"shared": True} for tool in self.library.values()]
        return self.agents[id] | {"tools": own + shared}

    @route("POST /ai/assistants/{id}", ".ai:AssistantUpdateParams", ".ai:InferenceEmbedding")
    def update(self, id, body):
        if any("shared" in tool or tool in self.library.values() for tool in body.get("tools", [])):
            refuse(400, "Shared tools are managed through tool_ids")
        merge(found(self.agents, id), body, 1)
        return self.get(id)

    @route("GET /texml_applications/{id}", gives=":TexmlApplicationRetrieveResponse")
    def get_application(self, id):
        return {"data": found(self.hooks, id)}

    @route("PATCH /texml_applications/{id}", ":TexmlApplicationUpdateParams")
    def patch_application(self, id, body):
        return {"data": merge(found(self.hooks, id), body, 1)}

    @route("GET /phone_numbers")
    def list_numbers(self):
        self.hold(self.numbers, ":NumbersPhoneNumberDetailed", False)
        return {"data": self.numbers}

    def give_number(self):
        application = self.agent["telephony_settings"]["default_texml_app_id"]
        self.numbers.append({"phone_number": NUMBER, "connection_id": application})

    def tools(self):
        hooks = [tool["webhook"] for tool in self.agent["tools"] if "webhook" in tool]
        return {hook["name"]: hook for hook in hooks}

    def prompt(self):
        return self.agent, "instructions"


class Ultravox(Vendor):
    credential = ("X-API-Key", KEY)
    asynchronous = ("precomputable", True)

    def first_agent(self):
        crm = {"temporaryTool": {"modelToolName": "crm", "http": {"baseUrlPattern": ELSEWHERE}}}
        return {"agentId": "a-1", "callTemplate": {"systemPrompt": PROMPT, "selectedTools": [crm]}}

    @route("POST /agents")
    def create(self, body):
        return self.get(self.add(self.agents, body, "agentId")["agentId"])

    @route("GET /agents/{id}")
    def get(self, id):
        agent = deepcopy(found(self.agents, id))
        for tool in agent["callTemplate"]["selectedTools"]:
            tool.pop("authTokens", None)
        return agent

    @route("PATCH /agents/{id}")
    def patch(self, id, body):
        for tool in body["callTemplate"]["selectedTools"]:
            if "requirements" in tool.get("temporaryTool", {}) and "authTokens" not in tool:
                refuse(400, "The tool's requirements are not met")
        merge(found(self.agents, id), body, 1)
        return self.get(id)

    @route("GET /webhooks")
    def list_hooks(self):
        return {"results": [*self.hooks.values()]}

    @route("POST /webhooks")
    def create_hook(self, body):
        return self.add(self.hooks, body, "webhookId")

    @route("PATCH /webhooks/{id}")
    def patch_hook(self, id, body):
        return merge(found(self.hooks, id), body, 1)

    @route("GET /sip")
    def sip(self):
        return {"domain": self.numbers[0]} if self.numbers else {}

    def give_number(self):
        self.numbers.append(f"{NUMBER}.sip.example")

    def tools(self):
        selected = self.agent["callTemplate"]["selectedTools"]
        tools = [each["temporaryTool"] for each in selected if "temporaryTool" in each]
        return {tool["modelToolName"]: tool for tool in tools}

    def prompt(self):
        return self.agent["callTemplate"], "systemPrompt"


VENDORS = {each.__name__.lower(): each for each in Vendor.__subclasses__()}
