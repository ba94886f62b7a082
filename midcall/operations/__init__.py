"""Keeping a deployment running: alerts, logs, retention, backup."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from midcall.engine.deployment import Deployment
from midcall.operations import retention
from midcall.operations.alerts import Alerter
from midcall.operations.files import keep_private
from midcall.operations.logs import configure_logging
from midcall.operations.old_copies import OldCopies

if TYPE_CHECKING:
    from flask import Flask

__all__ = ["configure_logging", "install", "register"]

log = logging.getLogger(__name__)


def install(deployment: Deployment) -> None:
    """Add midcall's own jobs and chores. Runs in every process."""
    keep_private(deployment.settings)
    copies = OldCopies(deployment.settings.path(Path("tools")))
    deployment.wiring.connectors["old copies"] = copies
    for finding in copies.findings():
        log.warning(finding.text)
    Alerter(deployment).install()
    deployment.chores += retention.chores(deployment)


def register(app: "Flask", deployment: Deployment) -> None:
    """Alert from a serving process while the worker is silent. A command's app never does."""
    from flask import request_started  # A worker has no use for Flask.

    alerter = app.extensions["midcall.alerter"] = Alerter(deployment)

    # midcall's own gunicorn settings start it sooner; this is for any other server.
    def start_once(_: "Flask") -> None:
        request_started.disconnect(start_once)
        alerter.start()

    app.extensions["midcall.alerter.start"] = start_once  # The signal holds it only weakly.
    request_started.connect(start_once, app)
