"""Writes that staff ask for and wait for, in the console or with a command.

Each is a confirmed write in the ledger, so it is checked, retried and listed as a caller's is.
"""

import sqlite3
import time
from collections.abc import Mapping
from functools import partial

from msgspec import structs
from pydantic_core import to_json

from midcall.engine.attempt import LEASE_S, WRITE_S, Attempt
from midcall.engine.deployment import Deployment
from midcall.engine.error_reports import cause
from midcall.engine.job import restore
from midcall.engine.writes import POLL_S
from midcall.store import writes
from midcall.store.ledger import Outcome
from midcall.store.writes import Write
from midcall.toolbox.errors import Busy
from midcall.toolbox.tool import Tool

STAFF = "console"
"""The platform of such a write, which belongs to no call."""


def perform(
    deployment: Deployment,
    job: Tool,
    request_id: str,
    values: Mapping[str, object],
    caller: str | None = None,
) -> Write:
    """Run a `@box.job()` now, and give its write: done, failed, unknown or still running.

    The same `request_id` with the same values runs once, unless it failed. `caller` is the number
    of whomever it is about. Raises `NotStored` or `MaybeStored`.
    """
    ledger, started = deployment.store.ledger, time.monotonic()
    deadline = started + job.deadline_s
    draft = _draft(deployment, job, request_id, values, caller)
    write = deployment.store.database.commit(partial(_claim, draft=draft))
    if write.key == draft.key:
        run = deployment.new_run(started, deadline, WRITE_S, live=True)
        attempt = Attempt(ledger, write, restore(deployment, write), run)
        try:
            deployment.pool.start(attempt.perform, job.name).wait(deadline)
        except Busy as error:
            ledger.finish(write, Outcome("failed", error=cause(error)), told=True)
    # The first of two taps may be running in another process.
    while (write := ledger.get(write.id) or write).state == "running":
        if time.monotonic() > deadline:
            break
        time.sleep(POLL_S)
    return write


def _draft(
    deployment: Deployment,
    job: Tool,
    request_id: str,
    values: Mapping[str, object],
    caller: str | None,
) -> Write:
    digest = deployment.store.vault.digest
    key = digest(f"{request_id} {to_json(values).decode()}")
    draft = deployment.schedule.prepare(None, job, key, None, values)
    return structs.replace(
        draft,
        platform=STAFF,
        caller=caller,
        kind="confirmed",
        state="running",
        told="nothing",
        attempt=1,
        details=digest(f"{job.name} {to_json(values).decode()}"),
        due_at=draft.created_at + job.deadline_s + LEASE_S,
    )


def _claim(db: sqlite3.Connection, draft: Write) -> Write:
    earlier = writes.of_call(db, draft.platform, draft.call_id)
    standing = next((write for write in earlier if write.state != "failed"), None)
    return standing or writes.insert(db, draft)
