"""Requests a second at 16 callers, beside the same job written by hand."""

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
ROUNDS, SECONDS = 3, 4


def rates(server, jobs=(load.READ, load.WRITE), **env):
    compose = load.mcp_message if server == FASTMCP else load.tool_message
    with stage(server, **env) as on:
        crowds = (load.crowd(on.port, job, 16, SECONDS, compose=compose) for job in jobs)
        return [load.run(crowd)[0].rate for crowd in crowds]


def beside(rate, base):
    return f"{rate:5.0f} ({rate / base:.2f}x)"


def measure():
    # Round by round, so that a change in the machine's mood touches all alike.
    rounds = [{name: rates(server) for name, server in SERVERS.items()} for _ in range(ROUNDS)]
    results = {
        name: [median(each[name][job] for each in rounds) for job in (0, 1)] for name in SERVERS
    }
    base_read, base_write = results[BASELINE]
    for name, (read, write) in results.items():
        yield f"{name:32} read {beside(read, base_read)}  write {beside(write, base_write)}"
    draw(results)
    (metered,) = rates(OURS, [("metered_status", *load.READ[1:])])
    yield f"{'midcall, errors_per_hour=10':32} read {beside(metered, base_read)}"
