"""Every command runs as `flask …` and as `midcall …`."""

from importlib import import_module
from pkgutil import iter_modules

import click


def commands() -> list[click.Command]:
    """Each module here lists its commands in `COMMANDS`."""
    modules = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
    return [command for module in modules for command in getattr(module, "COMMANDS", ())]


def main() -> None:
    click.Group(
        "midcall", commands=commands(), help="The server behind a voice agent's tool calls."
    )()
