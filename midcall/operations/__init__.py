"""Keeping a deployment running: alerts, logs, retention, backup."""

from functools import partial

from flask import Flask, request_started

from midcall.engine.deployment import Deployment
from midcall.operations.alerts import Watch
from midcall.operations.logs import configure_logging
from midcall.operations.privacy import PRUNE_EVERY_S, apply_retention, keep_private
from midcall.store.privacy.scrubbing import scrub_when_quiet
from midcall.systems.connector import Chore

__all__ = ["configure_logging", "install", "register"]


def install(deployment: Deployment) -> None:
    """Add midcall's own jobs and chores. Runs in every process."""
    keep_private(deployment.settings)
    Watch(deployment).install()
    retention = partial(apply_retention, deployment)
    deployment.chores.append(Chore("retention", PRUNE_EVERY_S, retention))
    scrub = partial(scrub_when_quiet, deployment.store.database)
    deployment.chores.append(Chore("scrubbing", PRUNE_EVERY_S, scrub))


def register(app: Flask, deployment: Deployment) -> None:
    """Watch the worker from a process that serves. A command makes the same app, but never does."""
    watch = app.extensions["midcall.watch"] = Watch(deployment)

    # midcall's own gunicorn settings start it sooner; this is for any other server.
    def start_once(_: Flask) -> None:
        request_started.disconnect(start_once)
        watch.start()

    app.extensions["midcall.watch.start"] = start_once  # The signal holds it only weakly.
    request_started.connect(start_once, app)
