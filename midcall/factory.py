"""Putting a deployment together, as a Flask app or as a worker."""

import atexit
from functools import partial

from flask import Flask

from midcall import cli, console, declared, operations, record
from midcall.clock import Clock
from midcall.engine.deployment import Deployment
from midcall.engine.engine import Engine
from midcall.settings import Settings, load_settings
from midcall.toolbox.box import Toolbox
from midcall.web import health, routes


def create_app(box: Toolbox, settings: Settings | None = None, clock: Clock | None = None) -> Flask:
    """The app that serves a toolbox. By default, settings are those of the current folder."""
    deployment = deploy(box, settings, clock)
    app = Flask("midcall", static_folder=None)
    engine = app.extensions["midcall"] = Engine(deployment)
    # A rehearsal makes the same app again, on a database of its own.
    app.extensions["midcall.remake"] = partial(create_app, box)
    routes.register(app, engine)
    console.register(app, engine)
    health.register(app, deployment)
    operations.register(app, deployment)
    for command in cli.commands():
        app.cli.add_command(command)
    atexit.register(deployment.close)
    return app


def run_worker(box: Toolbox, settings: Settings | None = None, clock: Clock | None = None) -> None:
    """Run queued writes, handlers, checks and chores until SIGTERM or SIGINT."""
    # RQ takes a tenth of a second to import, which no command or web process should pay.
    from midcall.engine.worker import work

    operations.configure_logging()
    work(deploy(box, settings, clock))


def deploy(box: Toolbox, settings: Settings | None, clock: Clock | None) -> Deployment:
    deployment = Deployment(box, settings or load_settings(), clock or Clock())
    declared.install(deployment)
    operations.install(deployment)
    record.install(deployment)
    return deployment
