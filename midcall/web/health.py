"""`/healthz` and `/metrics`."""

from flask import Flask

from midcall.engine.deployment import Deployment


def register(app: Flask, deployment: Deployment) -> None:
    """Add both routes."""
