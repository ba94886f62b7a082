"""Putting a deployment together, as a Flask app or as a worker.

Every command waits for this and every process holds it, so a part that is not in use is not
imported: a worker has no Flask, and `import midcall` has neither that nor the engine.
"""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from midcall.clock import Clock
from midcall.settings import Settings, load_settings
from midcall.toolbox.box import Toolbox

if TYPE_CHECKING:
    from flask import Flask

    from midcall.engine.deployment import Deployment


@contextmanager
def _without_collections() -> Iterator[None]:
    """Nearly all that start-up makes is kept, so searching it for garbage only takes time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_collections()
def create_app(
    box: Toolbox, settings: Settings | None = None, clock: Clock | None = None
) -> "Flask":
    """The app that serves a toolbox. By default, settings are those of the current folder."""
    from flask import Flask

    from midcall import cli, operations
    from midcall.engine.engine import Engine
    from midcall.web import health, public, routes

    deployment = deploy(box, settings, clock)
    app = Flask("midcall", static_folder=None)
    engine = app.extensions["midcall"] = Engine(deployment)
    # A rehearsal makes the same app again, on a database of its own.
    app.extensions["midcall.remake"] = partial(create_app, box)
    routes.register(app, engine)
    if deployment.settings.console.password:
        from midcall import console

        console.register(app, deployment)
    public.register(app, deployment)
    health.register(app, deployment)
    operations.register(app, deployment)
    app.cli = cli.Commands(app.name)
    atexit.register(gc.freeze)  # Or Python ends by searching all of its memory for garbage.
    atexit.register(deployment.close)
    return app


def run_worker(box: Toolbox, settings: Settings | None = None, clock: Clock | None = None) -> None:
    """Run queued writes, handlers, checks and chores until SIGTERM or SIGINT."""
    from midcall import operations
    from midcall.engine.worker import work

    operations.configure_logging()
    work(deploy(box, settings, clock))


@_without_collections()
def deploy(box: Toolbox, settings: Settings | None, clock: Clock | None) -> "Deployment":
    from midcall import operations, record
    from midcall.engine.deployment import Deployment

    deployment = Deployment(box, settings or load_settings(), clock or Clock())
    if deployment.settings.systems or deployment.settings.tools:
        from midcall import declared

        declared.install(deployment)
    operations.install(deployment)
    record.install(deployment)
    deployment.wording.check()
    return deployment
