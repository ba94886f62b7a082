import httpx
from fastmcp import FastMCP
from fastmcp.server.dependencies import get_http_headers
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware

from bench.apps import by_hand

server, client = FastMCP("peer"), httpx.AsyncClient()


def logged(tool, arguments, say):
    by_hand.log(get_http_headers().get("x-call-id"), tool, arguments, say)
    return say


@server.tool
async def invoice_status(number: str) -> str:
    invoice = (await client.get(f"{by_hand.ERP}/invoices", params={"number": number})).json()
    return logged("invoice_status", {"number": number}, f"The invoice is {invoice['state']}.")


@server.tool
async def request_callback(topic: str, note: str) -> str:
    arguments = {"topic": topic, "note": note}
    return logged("request_callback", arguments, by_hand.enqueue(arguments))


async def verify(request, call_next):
    by_hand.verify(await request.body(), request.headers)
    return await call_next(request)


app = server.http_app(
    "/vapi",
    [Middleware(BaseHTTPMiddleware, dispatch=verify)],
    json_response=True,
    stateless_http=True,
)
