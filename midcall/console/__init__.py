"""The pages at `/console`."""

from flask import Blueprint, Flask

from midcall.console import agenda, attention, calls, overview, sign_in, trial
from midcall.console.links import PREFIX


def register(app: Flask) -> None:
    """The console's hooks are its own: a tool call meets none."""
    console = Blueprint("console", __name__, static_folder="static", url_prefix=PREFIX)
    for part in (sign_in, calls, attention, overview, agenda, trial):
        part.add_to(console)
    app.register_blueprint(console)
