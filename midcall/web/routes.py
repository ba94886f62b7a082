"""The platforms' routes."""

from flask import Flask

from midcall.engine.engine import Engine


def register(app: Flask, engine: Engine) -> None:
    """Add a route for each platform that has a secret."""
