"""`midcall demo`."""

import sys

import click

from midcall.cli.init import language_option
from midcall.rehearsal.script import CannotRehearse


@click.command()
@click.option(
    "--once/--stay",
    default=None,
    help="Exit after the calls, or stay up.  [default: stay only in a terminal]",
)
@language_option
def demo(once: bool | None, language: str) -> None:
    """Play two calls against a real server and a slow ERP."""
    from midcall.connectors.exact.demo.show import show  # It brings in the stand-ins.

    if once is None:
        once = not (sys.stdin.isatty() and sys.stdout.isatty())
    try:
        passed = show(language, once=once)
    except CannotRehearse as error:
        raise click.ClickException(str(error)) from None
    if not passed:
        raise click.exceptions.Exit(1)
