from functools import cache

import aiohttp
import httpx
from fastapi import FastAPI, Request

from bench.apps import by_hand

URL = f"{by_hand.ERP}/invoices"
aiohttp_session, httpx_client = cache(aiohttp.ClientSession), cache(httpx.AsyncClient)


async def get_with_aiohttp(arguments):
    async with aiohttp_session().get(URL, params=arguments) as response:
        return await response.json()


async def get_with_httpx(arguments):
    return (await httpx_client().get(URL, params=arguments)).json()


def serve(get):
    app = FastAPI()

    @app.post("/vapi")
    async def vapi(request: Request):
        body = await request.body()
        call_id, invocation_id, tool, arguments = by_hand.parse(body, request.headers)
        if tool == "invoice_status":
            say = f"The invoice is {(await get(arguments))['state']}."
        else:
            say = by_hand.enqueue(arguments)
        return by_hand.reply(call_id, invocation_id, tool, arguments, say)

    return app


with_aiohttp, with_httpx = serve(get_with_aiohttp), serve(get_with_httpx)
