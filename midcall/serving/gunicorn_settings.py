"""gunicorn's settings. They live in the package so that they are upgraded with it."""

import gc
import os
import resource
import sqlite3
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from midcall import extensions, limits, operations
from midcall.serving.children import FINISH_WRITES_S, READY_FILE, STOP_S, imports_cleanly
from midcall.settings import SettingsError, load_settings
from midcall.speech import hear_when
from midcall.store.migrate import upgrade
from midcall.threads import share_one_heap

# Commands and the worker import these only if they need them. No caller is to wait for that, and
# what the master has loaded is shared by its web processes.
for _module in ("rapidfuzz", "midcall.systems.transport", "midcall.web.routes"):
    import_module(_module)

try:
    _settings = load_settings()
except SettingsError as _error:
    sys.exit(f"Error: {_error}")

# The master outlives a reload, and must not hand old code down to the new web processes.
extensions.forget_own()
_server = _settings.server

bind = (
    f"[{_server.host}]:{_server.port}" if ":" in _server.host else f"{_server.host}:{_server.port}"
)
workers = _server.workers
worker_class = "midcall.serving.thread_worker.Worker"
# A request that waits for a thread is silence on the line. Threads start as they are needed.
threads = limits.THREADS
worker_connections = 4096
# Longer than a proxy keeps an idle connection, so that it is always the proxy that closes one.
keepalive = 650
graceful_timeout = int(STOP_S)
# The heartbeat, not a limit on requests. It stops while a departing worker finishes its writes.
timeout = int(FINISH_WRITES_S) + 5
# There is one such socket for each user, which several deployments would fight over.
control_socket_disable = True
# A GET carries a caller's number in its address.
accesslog = None
# Behind a proxy or tunnel, anyone could send the SCRIPT_NAME header that gunicorn takes from it.
# Without that there is nothing to trust but the scheme, so no sender's address need be parsed.
forwarder_headers = ""
forwarded_allow_ips = "*"


def on_starting(server: Any) -> None:
    """In the master: upgrade the database, raise the file limit, and make reloads safe."""
    os.umask(0o077)
    share_one_heap()
    # gunicorn reads it for each request, which is slow while it is not set.
    os.environ.setdefault("SCRIPT_NAME", "")
    operations.configure_logging()
    with suppress(SettingsError):  # The app reports it, if this is its database at all.
        upgrade(_settings.path(_settings.database))
    # Each connection, outside request and reader of the database takes a descriptor.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * server.cfg.worker_connections
    if soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(wanted, hard), hard))
    reload = server.handle_hup

    def reload_if_sound() -> None:
        # gunicorn stops the old workers first, and exits when the new ones cannot start.
        if imports_cleanly(server.app.app_uri.partition(":")[0]):
            reload()
        else:
            server.log.error("The new version does not start. The old one keeps serving.")

    server.handle_hup = reload_if_sound


def pre_fork(server: Any, worker: Any) -> None:
    """A collection writes to every object, so a web process would copy all that it shares."""
    gc.freeze()


def post_fork(server: Any, worker: Any) -> None:
    operations.configure_logging()


def post_worker_init(worker: Any) -> None:
    """Do all that a first caller would wait for, and then say that we are ready."""
    if alerter := _extension(worker, "midcall.alerter"):
        alerter.start()
    if engine := _extension(worker, "midcall"):
        # By the first caller's log row, the system may have no thread left for it.
        with suppress(sqlite3.Error):  # Reads are answered without a database.
            engine.deployment.store.database.writer()
        # Number rules and the date grammar are built on first use, which no caller should wait for.
        now, language = engine.deployment.now(), engine.deployment.wording.voice().language
        hear_when(language.say(now, now), now, language)
    # What is loaded by now stays, so no collection in the middle of a call need look at it.
    gc.collect()
    gc.freeze()
    if ready := os.environ.get(READY_FILE):
        Path(ready).touch()


def pre_request(worker: Any, request: Any) -> None:
    """In place of gunicorn's own, which logs each request's address at the debug level."""


def worker_exit(server: Any, worker: Any) -> None:
    """A write that outlived its reply still runs, and its outcome must reach the disk."""
    if engine := _extension(worker, "midcall"):
        engine.deployment.close(FINISH_WRITES_S)


def _extension(worker: Any, name: str) -> Any:
    """None if the app did not load, or is not a Flask app."""
    return getattr(getattr(worker, "wsgi", None), "extensions", {}).get(name)
