"""The pages at `/console`."""

from flask import Blueprint, Flask

from midcall.console import agenda, attention, calls, overview, sign_in, trial
from midcall.console.links import PREFIX
from midcall.engine.engine import Engine


def register(app: Flask, engine: Engine) -> None:
    """Add the console, if it has a password. Its hooks are its own: a tool call meets none."""
    if engine.deployment.settings.console.password is None:
        return
    console = Blueprint("console", __name__, static_folder="static", url_prefix=PREFIX)
    for part in (sign_in, calls, attention, overview, agenda, trial):
        part.add_to(console)
    app.register_blueprint(console)
