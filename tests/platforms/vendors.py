"""Stand-ins for the vendors' APIs, written from their documentation and SDKs.

Each is as unforgiving as the real one may be: a PATCH replaces every field that it names.
"""

from copy import deepcopy

from midcall.sandbox.messages import Response
from midcall.sandbox.server import StandIn

KEY = "api-key-1"
PROMPT = "You are the front desk."
ELSEWHERE = "https://crm.example/hook"


class Vendor(StandIn):
    credential = ("Authorization", f"Bearer {KEY}")
    tools_path = None

    def __init__(self):
        super().__init__()
        self.library = {}
        self.agent = self.new_agent()

    @property
    def writes(self):
        return [request for request in self.requests if request.method != "GET"]

    def handle(self, request):
        if request.headers[self.credential[0]] != self.credential[1]:
            return Response.json({"message": "Invalid key"}, 401)
        if request.path == self.tools_path:
            if request.method == "GET":
                return Response.json(
                    self.listing(deepcopy([*self.library.values()]), request.query)
                )
            return Response.json(self.library[self.add(request.json())], 201)
        document = self.documents().get((request.method, request.path))
        if request.path.startswith(f"{self.tools_path}/") and request.method == "PATCH":
            document = self.library.get(request.path.rpartition("/")[2])
        if document is None:
            return Response.json({"message": "Not found"}, 404)
        if request.method == "PATCH":
            if request.json().keys() & {"id", "type", "created"}:
                return Response.json({"message": "That field cannot be changed"}, 400)
            self.patch(document, request.json())
        return Response.json(self.shown(document))

    def documents(self):
        return {(method, self.agent_path): self.agent for method in ("GET", "PATCH")}

    def patch(self, document, fields):
        document.update(fields)

    def shown(self, document):
        return document

    def add(self, tool):
        id = f"tool-{len(self.library)}"
        self.library[id] = tool | {"id": id, "created": "today"}
        return id


class Vapi(Vendor):
    tools_path, agent_path = "/tool", "/assistant/a-1"
    asynchronous = ("async", True)

    def new_agent(self):
        theirs = self.add({"function": {"name": "crm"}, "server": {"url": ELSEWHERE}})
        return {"model": {"messages": [PROMPT], "toolIds": [theirs]}}

    def listing(self, tools, query):
        return tools

    def tools(self):
        tools = [self.library[id] for id in self.agent["model"]["toolIds"]]
        return {tool["function"]["name"]: tool for tool in tools}


class ElevenLabs(Vendor):
    credential = ("xi-api-key", KEY)
    tools_path, agent_path = "/v1/convai/tools", "/v1/convai/agents/a-1"
    asynchronous = ("execution_mode", "async")

    def new_agent(self):
        theirs = self.add({"tool_config": {"name": "crm", "api_schema": {"url": ELSEWHERE}}})
        prompt = {"prompt": PROMPT, "tool_ids": [theirs], "tools": []}
        return {"conversation_config": {"agent": {"prompt": prompt}}}

    def listing(self, tools, query):
        for tool in tools:
            schema = tool["tool_config"]["api_schema"].get("request_body_schema", {})
            for field in schema.get("properties", {}).values():
                field |= {"description": "", "dynamic_variable": "", "enum": None} | field
        start = int(query.get("cursor", 0))
        more = {"has_more": start + 2 < len(tools), "next_cursor": str(start + 2)}
        return {"tools": tools[start : start + 2], **more}

    def tools(self):
        ids = self.agent["conversation_config"]["agent"]["prompt"]["tool_ids"]
        configs = [self.library[id]["tool_config"] for id in ids]
        return {config["name"]: config for config in configs}


class Cartesia(Vendor):
    tools_path, agent_path = "/v1/agents/tools", "/v1/agents/a-1"
    asynchronous = ("execution_mode", "async")

    def new_agent(self):
        theirs = self.add({"name": "crm", "api_schema": {"url": ELSEWHERE}})
        return {"config": {"instructions": PROMPT, "tools": [{"id": theirs}]}}

    def handle(self, request):
        if not request.headers["Cartesia-Version"]:
            return Response(400)
        if request.path == "/agents/webhooks":
            return Response.json({"id": "wh-1"}, 201)
        return super().handle(request)

    def patch(self, document, fields):
        document.get("config", document).update(fields.get("config", fields))

    def listing(self, tools, query):
        for tool in tools:
            tool["api_schema"]["authentication"] = {"mode": "bearer", "token": {"type": "secret"}}
        ids = [None, *(tool["id"] for tool in tools)]
        page = tools[ids.index(query.get("starting_after")) :][:2]
        return {"data": page, "has_more": page[-1] != tools[-1], "next_page": page[-1]["id"]}

    def tools(self):
        tools = [self.library[entry["id"]] for entry in self.agent["config"]["tools"]]
        return {tool["name"]: tool for tool in tools}


class Retell(Vendor):
    asynchronous = ("speak_after_execution", False)

    def new_agent(self):
        theirs = {"type": "custom", "name": "crm", "url": ELSEWHERE}
        self.llm = {"general_prompt": PROMPT, "general_tools": [theirs]}
        return {"response_engine": {"type": "retell-llm", "llm_id": "l-1"}}

    def documents(self):
        return {
            ("GET", "/get-agent/a-1"): self.agent,
            ("PATCH", "/update-agent/a-1"): self.agent,
            ("GET", "/get-retell-llm/l-1"): self.llm,
            ("PATCH", "/update-retell-llm/l-1"): self.llm,
        }

    def tools(self):
        return {tool["name"]: tool for tool in self.llm["general_tools"]}


class VoiceDock(Vendor):
    agent_path = "/assistants/a-1"
    asynchronous = ("async", True)

    def new_agent(self):
        return {"llm_config": {"messages": [PROMPT], "tools": [{"name": "crm", "url": ELSEWHERE}]}}

    def shown(self, document):
        return {"assistant": document}

    def tools(self):
        return {tool["name"]: tool for tool in self.agent["llm_config"]["tools"]}


VENDORS = {each.__name__.lower(): each for each in Vendor.__subclasses__()}
