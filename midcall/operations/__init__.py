"""Keeping a deployment running: alerts, logs, retention, backup."""

from flask import Flask

from midcall.engine.deployment import Deployment
from midcall.operations.logs import configure_logging

__all__ = ["configure_logging", "install", "register"]


def install(deployment: Deployment) -> None:
    """Add midcall's own jobs and chores. Runs in every process."""


def register(app: Flask, deployment: Deployment) -> None:
    """Add what must run in the web process."""
