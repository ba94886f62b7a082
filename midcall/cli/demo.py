"""`midcall demo`."""

import click

from midcall.cli.init import language_option
from midcall.rehearsal.script import CannotRehearse


@click.command()
@click.option("--once", is_flag=True, help="Exit after the calls instead of staying up.")
@language_option
def demo(once: bool, language: str) -> None:
    """Play two calls against a real server and a slow ERP."""
    from midcall.demo.show import show  # It brings in the stand-ins.

    try:
        passed = show(language, once=once)
    except CannotRehearse as error:
        raise click.ClickException(str(error)) from None
    if not passed:
        raise click.exceptions.Exit(1)


COMMANDS = [demo]
