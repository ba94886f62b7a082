"""Keeping a deployment running: alerts, logs, retention, backup."""

from flask import Flask

from midcall.engine.deployment import Deployment


def install(deployment: Deployment) -> None:
    """Add midcall's own jobs and chores. Runs in every process."""


def register(app: Flask, deployment: Deployment) -> None:
    """Add what must run in the web process."""


def configure_logging() -> None:
    """Called once by the web and worker processes."""
