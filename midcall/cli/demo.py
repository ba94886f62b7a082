"""`midcall demo`."""

import click

from midcall.cli.init import language_option
from midcall.rehearsal.script import CannotRehearse
from midcall.speech import LANGUAGES


@click.command()
@click.option("--once", is_flag=True, help="Exit after the calls instead of staying up.")
@click.option("--language", default="en", callback=language_option, help=", ".join(LANGUAGES))
def demo(once: bool, language: str) -> None:
    """Start everything on free ports and play two calls against a slow ERP."""
    from midcall.demo.show import show  # It brings in the stand-ins.

    try:
        passed = show(language, once=once)
    except CannotRehearse as error:
        raise click.ClickException(str(error)) from None
    if not passed:
        raise click.exceptions.Exit(1)


COMMANDS = [demo]
