"""What a caller waits for an answer from a 2.3 s ERP, with and without prefetch."""

import asyncio
from statistics import median
from uuid import uuid4

from bench import load
from bench.stage import stage

STARTED = load.message("status-update", status="in-progress")
QUESTION = load.tool_message("last_invoice", {})


async def call(port, number, announced):
    await asyncio.sleep(number * 0.1)
    line, call_id = await load.Line.open(port), uuid4().hex
    if announced:
        await line.send(STARTED, call_id)
        await asyncio.sleep(3)  # The greeting.
    reply, ms = await line.send(QUESTION, call_id)
    if load.READ[2] not in reply:
        raise RuntimeError(reply)
    return ms


def measure():
    with stage(MIDCALL_SERVER_WORKERS="2") as on:
        for name, announced in (("without", False), ("with", True)):
            ms = load.run(*(call(on.port, number, announced) for number in range(30)))
            yield f"{name} prefetch: median {median(ms):.1f} ms, slowest {max(ms):.1f} ms"
