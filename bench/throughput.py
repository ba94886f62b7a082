"""Requests a second at 16 callers, beside the same job written by hand."""

from contextlib import ExitStack
from statistics import median

from bench import load
from bench.chart import draw
from bench.stage import FLASK, OURS, UVICORN, stage

BASELINE = "Flask + requests + RQ, by hand"
FASTMCP = f"{UVICORN}fastmcp_peer:app"
SERVERS = {
    "Empty Flask route": f"{FLASK}empty:app",
    "midcall": OURS,
    BASELINE: f"{FLASK}flask_requests:app",
    "FastAPI + aiohttp + RQ": f"{UVICORN}fastapi_peers:with_aiohttp",
    "FastAPI + httpx + RQ": f"{UVICORN}fastapi_peers:with_httpx",
    "FastMCP + httpx + RQ": FASTMCP,
}
ROUNDS, SECONDS = 7, 1.5
METERED = ("metered_status", *load.READ[1:])


def rate(on, name, job):
    compose = load.mcp_message if SERVERS[name] == FASTMCP else load.tool_message
    return load.run(load.crowd(on.port, job, 16, SECONDS, warm_s=0.5, compose=compose))[0].rate


def in_turns(turns):
    """Each turn's median, on new servers. They take turns, since the machine's speed drifts."""
    with ExitStack() as stack:
        stages = [stack.enter_context(stage(SERVERS[name])) for name, _ in turns]
        rounds = [
            [rate(on, *turn) for on, turn in zip(stages, turns, strict=True)] for _ in range(ROUNDS)
        ]
    return list(map(median, zip(*rounds, strict=True)))


def beside(rate, base):
    return f"{rate:5.0f} ({rate / base:.2f}x)"


def measure():
    metered, *reads = in_turns([("midcall", METERED), *((name, load.READ) for name in SERVERS)])
    writes = in_turns([(name, load.WRITE) for name in SERVERS])
    results = dict(zip(SERVERS, zip(reads, writes, strict=True), strict=True))
    base_read, base_write = results[BASELINE]
    for name, (read, write) in results.items():
        yield f"{name:32} read {beside(read, base_read)}  write {beside(write, base_write)}"
    yield f"{'midcall, errors_per_hour=10':32} read {beside(metered, base_read)}"
    draw(results)
