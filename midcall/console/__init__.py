"""The pages at `/console`."""

from flask import Flask

from midcall.engine.engine import Engine


def register(app: Flask, engine: Engine) -> None:
    """Add the console, if it has a password."""
