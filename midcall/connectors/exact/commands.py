"""`connect`: giving midcall access to a system that needs a person's consent."""

from functools import partial
from typing import TYPE_CHECKING

import click

from midcall.cli.context import with_engine
from midcall.cli.output import printable
from midcall.connectors.exact.demo.command import demo
from midcall.connectors.exact.scopes import SCOPES
from midcall.connectors.exact.settings import EXACT
from midcall.engine.engine import Engine

if TYPE_CHECKING:
    from midcall.connectors.exact.consent import Divisions


@click.group()
def connect() -> None:
    """Connect a business system that needs a person's consent."""


@connect.command()
@click.option("--division", type=int, help="The company's number, instead of being asked.")
@click.option("--redirected", metavar="URL", help="Where an earlier run's link led.")
@with_engine
def exact(engine: Engine, division: int | None, redirected: str | None) -> None:
    """Connect Exact Online and pick the division. This machine needs no browser."""
    # Deployments without Exact do not load its connector.
    from midcall.connectors.exact.connector import Exact
    from midcall.connectors.exact.consent import BadRedirect

    deployment = engine.deployment
    settings, connector = EXACT.of(deployment.settings), deployment.wiring.find(Exact)
    if settings is None or connector is None:
        raise click.ClickException(
            "Add an [exact] table with client_id and redirect_uri to midcall.toml, "
            "and MIDCALL_EXACT_CLIENT_SECRET to .env."
        )
    if division and settings.division not in (None, division):
        raise click.ClickException(f"The settings fix exact.division at {settings.division}.")
    if redirected is None:
        if settings.redirect_uri is None:
            raise click.ClickException("Set exact.redirect_uri to your Exact app's redirect URI.")
        redirected = _ask_consent(connector.consent.link(settings.redirect_uri))
    run_task = partial(deployment.run_task, live=True)
    try:
        run_task(partial(connector.consent.accept, redirected))
    except BadRedirect as error:
        raise click.ClickException(str(error)) from None
    divisions = run_task(connector.consent.divisions)
    chosen = _choose(divisions, division or settings.division, connector.api.division)
    connector.api.tokens.grants.choose(chosen)
    name = f", {printable(divisions.names[chosen])}" if divisions.names else ""
    click.echo(f"Connected to division {chosen}{name}.")


def _ask_consent(link: str) -> str:
    click.echo(f"Open this in a browser on any machine, log in and agree:\n\n  {link}\n")
    click.echo("The page that follows may fail to load. Its address is all that is needed.")
    return str(click.prompt("Paste that address within three minutes"))


def _choose(divisions: "Divisions", wanted: int | None, before: int | None) -> int:
    if (names := divisions.names) is None:
        return _choose_unlisted(wanted or before or divisions.current)
    listed = "\n".join(f"  {code}  {printable(name)}" for code, name in names.items())
    if not names or (wanted and wanted not in names):
        which = f"division {wanted}. They can open:\n{listed}" if names else "any division."
        raise click.ClickException(f"This user cannot open {which}")
    if wanted or len(names) == 1:
        return wanted or next(iter(names))
    click.echo(listed)
    default = before if before in names else divisions.current
    choices = click.Choice([str(code) for code in names])
    return int(click.prompt("Which division", str(default), type=choices, show_choices=False))


def _choose_unlisted(division: int | None) -> int:
    why = f'Divisions cannot be listed without the scope "{SCOPES["system/divisions"]}".'
    if division is None:
        raise click.ClickException(f"{why} Add it to the app, or pass --division.")
    click.echo(f"{why} If {division} is not the right one, connect again with --division.")
    return division


COMMANDS = [connect, demo]
