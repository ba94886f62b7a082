"""The doctor's look at a deployment that has loaded: database, worker, Redis and systems."""

import shutil
import sqlite3
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from midcall.engine.deployment import Deployment
from midcall.engine.error_reports import EXPECTED, cause
from midcall.operations.doctor_tools import examine_tools
from midcall.operations.retention import about_lowered
from midcall.record.status import Snapshot, snapshot
from midcall.record.times import counted, duration
from midcall.store import copies
from midcall.store.privacy import scrubbing, tables
from midcall.systems.connector import Finding
from midcall.toolbox.errors import Refused
from midcall.toolbox.service import Service
from midcall.toolbox.system import RequestFailed, System

# A probe sends every query that callers cause, one after the other.
PROBE_S = 30
LEAST_FREE_BYTES = 100 * 2**20


def examine_deployment(deployment: Deployment) -> Iterator[Finding]:
    """Findings on the tools, the database, the worker, Redis and each system."""
    yield Finding("ok", "tools", ", ".join(deployment.tools) or "none")
    if deployment.unserved:
        lacking = ", ".join(deployment.unserved)
        yield Finding("ok", "tools", f"Not offered until set up; see `midcall tools`: {lacking}")
    try:
        yield from _database(deployment)
        yield from _status(snapshot(deployment))
    except (sqlite3.Error, *EXPECTED) as error:
        fix = "Check the disk and the file's owner; if it is damaged, run `midcall restore`."
        yield Finding("problem", "database", f"It cannot be used: {error}. {fix}")
    if url := deployment.settings.redis_url:
        yield _redis(url.get_secret_value())
    yield from _systems(deployment)
    yield from examine_tools(deployment)


def _database(deployment: Deployment) -> Iterator[Finding]:
    database = deployment.store.database
    if damage := copies.damage(database.path):
        raise sqlite3.DatabaseError(damage)
    database.commit(lambda db: None, wait_s=5)
    yield Finding("ok", "database", f"{database.path}, {database.path.stat().st_size / 1e6:.1f} MB")
    if (free := shutil.disk_usage(database.path).free) < LEAST_FREE_BYTES:
        text = f"Its disk has {free / 1e6:.0f} MB left. Make room: a full disk fails every write."
        yield Finding("problem", "database", text)
    if lowered := about_lowered(deployment):
        yield Finding("warning", "database", lowered)
    if unknown := tables.undeclared(database):
        text = f"No privacy.py declares {', '.join(unknown)}, so retention and `forget` pass it by."
        yield Finding("warning", "database", text)
    if scrubbing.is_due(database):
        yield Finding(
            "warning",
            "database",
            "It may hold stray bytes of someone forgotten. The worker rebuilds it once nobody is "
            "on the line, and within a day; `midcall forget NUMBER --yes --now` does not wait.",
        )


def _status(status: Snapshot) -> Iterator[Finding]:
    start = "Start `midcall serve`, or `python queue_worker.py` beside your own web server."
    if status.heartbeat_age_s is None and not status.queued:
        yield Finding("warning", "worker", f"It has not run yet. {start}")
    elif status.worker_silent:
        waiting = counted(status.queued, "write")
        yield Finding("problem", "worker", f"It is silent, with {waiting} waiting. {start}")
    elif status.queue_behind:
        text = f"It is {duration(status.queue_age_s)} behind. See `midcall status` and its log."
        yield Finding("problem", "worker", text)
    else:
        yield Finding("ok", "worker", f"running ({status.queue})")
    if status.needs_a_person:
        text = f"Waiting for a person: {status.waiting}. See `midcall status`."
        yield Finding("warning", "record", text)
    for platform, reason, requests, _ in status.rejections:
        text = f"{counted(requests, 'request')} refused within a day: {reason}."
        yield Finding("warning", platform, f"{text} Compare its secret on both sides.")


def _redis(url: str) -> Finding:
    from redis import Redis, RedisError  # Slow to import, and most deployments have none.

    try:
        with Redis.from_url(url, socket_timeout=2, socket_connect_timeout=2) as connection:
            connection.ping()
    except (RedisError, ValueError) as error:
        fix = "Start it, or correct or unset MIDCALL_REDIS_URL. The worker manages without."
        return Finding("problem", "redis", f"{str(error).rstrip('.')}. {fix}")
    return Finding("ok", "redis", "answers")


def _systems(deployment: Deployment) -> Iterator[Finding]:
    connectors = deployment.wiring.connectors
    probes: dict[str, Callable[[], str | None]] = {
        name: connector.probe for name, connector in connectors.items()
    }
    theirs = {system for connector in connectors.values() for system in connector.systems}
    probes |= {
        n: partial(_read, each) for n, each in deployment.systems.items() if each not in theirs
    }
    probes |= {n: partial(_connect, s) for n, s in deployment.services.items() if n not in probes}
    for name, probe in probes.items():
        if finding := _probe(deployment, name, probe):
            yield finding
    for connector in connectors.values():
        yield from connector.findings()


def _read(system: System) -> str:
    if system.warm is None:
        return "not asked: give it a harmless path as `warm` to have it checked"
    return f"answers {system.get(system.warm).status_code} at {system.warm or '/'}"


def _connect(service: Service[Any]) -> str:
    return service.read(lambda _: "takes a connection")


def _probe(deployment: Deployment, name: str, probe: Callable[[], str | None]) -> Finding | None:
    try:
        found = deployment.run_task(probe, PROBE_S, live=True)
    except Exception as error:
        text = error.sentence if isinstance(error, Refused) else cause(error)
        return Finding("problem", name, f"{text.rstrip('.')}.{_advice(error)}")
    return Finding("ok", name, found) if found else None


def _advice(error: Exception) -> str:
    """For failures that do not bring their own."""
    response = error.response if isinstance(error, RequestFailed) else None
    if response is None:
        unreachable = "cannot be reached" in str(error) or "did not answer" in str(error)
        return " Check its URL, and that this host can reach it." if unreachable else ""
    if response.status_code in (401, 403):
        return " Check its secret in .env, and what that secret is allowed to read."
    if response.status_code < 500:
        return " Check its URL and path; redirects are not followed."
    return " The system itself is failing; try again later."
