import anyio
import httpx2
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client

from tests.platforms.shop import CALLER

CURRENT = "2026-07-28"


def rpc(method, version=None, **params):
    if version:
        params["_meta"] = {"io.modelcontextprotocol/protocolVersion": version}
    return {"jsonrpc": "2.0", "id": 7, "method": method, "params": params}


@pytest.mark.parametrize("mode", ["auto", "legacy", CURRENT])
def test_the_official_client_lists_and_calls_tools(serve, shop, listen, mode):
    agent = serve("mcp")
    url = listen(agent.bench.app) + "/mcp"
    headers = {"Authorization": f"Bearer {agent.secret}", "X-Call-Id": "c-1"}

    async def talk():
        async with (
            httpx2.AsyncClient(headers=headers, trust_env=False) as http,
            mcp.Client(streamable_http_client(url, http_client=http), mode=mode) as client,
        ):
            return (
                await client.list_tools(),
                await client.call_tool("order_status", {"order_id": "A"}, meta={"caller": CALLER}),
                await client.call_tool("stuck"),
            )

    listed, found, late = anyio.run(talk)
    assert [tool.name for tool in listed.tools] == list(agent.bench.deployment.tools)
    assert (found.content[0].text, found.is_error) == ("Order A ships on Friday.", False)
    assert (late.is_error, "too long" in late.content[0].text) == (True, True)
    assert [(call.id, call.caller) for call in shop.calls] == [("c-1", CALLER)]


def test_the_handshake_agrees_on_a_version(serve):
    agent = serve("mcp")
    for offered, agreed in [("2024-11-05", "2024-11-05"), ("1999-01-01", "2025-11-25")]:
        result = agent.post(rpc("initialize", protocolVersion=offered)).json["result"]
        assert result["protocolVersion"] == agreed
    note = agent.post({"jsonrpc": "2.0", "method": "notifications/initialized"})
    assert (note.status_code, note.data) == (202, b"")
    assert agent.post(rpc("ping")).json == {"jsonrpc": "2.0", "id": 7, "result": {}}
    assert agent.client.get("/mcp").status_code == agent.client.delete("/mcp").status_code == 405


@pytest.mark.parametrize(
    ("payload", "headers", "status", "code"),
    [
        (rpc("tools/call", name="nothing"), {}, 200, -32602),
        (rpc("resources/list"), {}, 200, -32601),
        (rpc("ping", CURRENT), {"Mcp-Method": "ping"}, 404, -32601),
        (rpc("tools/list", "2030-01-01"), {}, 400, -32022),
        (rpc("tools/list", CURRENT), {"Mcp-Method": "tools/call"}, 400, -32020),
        (rpc("tools/call", CURRENT, name="specials"), {"Mcp-Method": "tools/call"}, 400, -32020),
        (rpc("tools/list"), {"Origin": "https://page.example"}, 403, -32600),
    ],
)
def test_protocol_errors(serve, payload, headers, status, code):
    version = {"MCP-Protocol-Version": CURRENT} if "Mcp-Method" in headers else {}
    response = serve("mcp").post(payload, headers=headers | version)
    assert (response.status_code, response.json["error"]["code"]) == (status, code)


def test_a_name_may_be_encoded_and_telnyx_puts_the_call_in_meta(serve, shop):
    payload = rpc("tools/call", CURRENT, name="specials")
    payload["params"]["_meta"] |= {"telnyx_conversation_id": "t-1", "progressToken": None}
    headers = {"MCP-Protocol-Version": CURRENT, "Mcp-Method": "tools/call"}
    serve("mcp").post(payload, headers=headers | {"Mcp-Name": "=?base64?c3BlY2lhbHM=?="})
    assert [call.id for call in shop.calls] == ["t-1"]
