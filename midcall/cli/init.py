"""`midcall init`."""

import shlex
from pathlib import Path

import click
import tzlocal
from click.core import ParameterSource
from pydantic import ValidationError

from midcall.serving.scaffold import examples, scaffold
from midcall.settings import Settings
from midcall.settings.model import language_code
from midcall.speech import LANGUAGES

_NEXT = """
It is a receptionist already: it books appointments, and takes callbacks and tickets. Next:

{cd}  midcall try free_slots    hear a tool's answer
  midcall launch vapi       make an agent to talk to; `midcall launch --help` lists the platforms
  midcall serve             take requests, with the console at /console

Set your opening hours and systems in midcall.toml. The console's password is in .env."""
_NEXT_FOR_EXAMPLE = """
Next:

{cd}  midcall rehearse rehearsal.toml    play its sample calls; this needs no account
  midcall doctor                     list any keys that its systems still need
  midcall launch vapi                make an agent to talk to

Make midcall.toml your own. The console's password is in .env."""


def _language(_: click.Context, __: click.Parameter, tag: str) -> str:
    if (code := language_code(tag)) not in LANGUAGES:
        raise click.BadParameter(f"{tag!r} is not one of {', '.join(LANGUAGES)}.")
    return code


language_option = click.option(
    "--language", default="en", callback=_language, help=", ".join(LANGUAGES)
)


@click.command()
@click.argument("folder", default=".", type=click.Path(file_okay=False, path_type=Path))
@click.option("--name", default="", help="The business's name, as the agent says it.")
@language_option
@click.option("--timezone", help="Such as Europe/Amsterdam.  [default: this machine's]")
@click.option("--example", type=click.Choice(examples()), help="Start from this business.")
def init(folder: Path, name: str, language: str, timezone: str | None, example: str | None) -> None:
    """Make a deployment in FOLDER, with secrets of its own. Nothing is overwritten."""
    settings = {"name": name, "language": language}
    if example:  # It has settings of its own, which give way only to what was typed.
        source = click.get_current_context().get_parameter_source
        settings = {k: v for k, v in settings.items() if source(k) is not ParameterSource.DEFAULT}
    if timezone or not example:
        settings["timezone"] = _zone(timezone)
    try:
        new = scaffold(folder, settings, example)
    except OSError as error:
        raise click.ClickException(f"Cannot write {error.filename}: {error.strerror}.") from None
    for verb, wanted in (("Wrote", True), ("Kept the existing", False)):
        if names := sorted(name for name, is_new in new.items() if is_new is wanted):
            click.echo(f"{verb} {', '.join(names)}.")
    if new["midcall.toml"] and (zone := settings.get("timezone")):
        whose = "" if timezone else ", this machine's. If the business is elsewhere, change it"
        click.echo(f"The time zone is {zone}{whose}.")
    if any(new.values()):
        cd = "" if folder.resolve() == Path.cwd() else f"  cd {shlex.quote(str(folder))}\n"
        click.echo((_NEXT_FOR_EXAMPLE if example else _NEXT).format(cd=cd))


def require(*names: str) -> None:
    """Stop unless these files of a deployment are in the current folder."""
    for name in names:
        if not Path(name).exists():
            raise click.ClickException(
                f"There is no {name} here. Go to the deployment's folder, or run `midcall init`."
            )


def _zone(typed: str | None) -> str:
    try:
        zone = typed or tzlocal.get_localzone_name() or "UTC"
        return Settings.model_validate({"timezone": zone}).timezone.key
    except ValidationError as invalid:
        cause = invalid.errors()[0]["msg"].removeprefix("Value error, ")
    except LookupError:
        cause = "this machine's zone has no name; give one, such as Europe/Amsterdam"
    raise click.BadParameter(f"{cause}.", param_hint="--timezone")


COMMANDS = [init]
