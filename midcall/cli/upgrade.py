"""`midcall upgrade`."""

import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import click

from midcall.cli.backup import failing_as
from midcall.cli.context import folder_settings
from midcall.cli.init import require
from midcall.operations.backup import back_up
from midcall.operations.upgrade import Plan, plan_for
from midcall.settings import Settings
from midcall.store.migrate import is_outdated


@click.command()
@click.option("--yes", is_flag=True, help="Go ahead without asking.")
def upgrade(yes: bool) -> None:
    """Get a deployment ready for this release: back it up, and replace old copies in tools/.

    It first shows what it will do. Your own and edited files keep running.
    """
    require("tools")
    settings = folder_settings()
    tools = settings.path(Path("tools"))
    plan = plan_for(tools)
    with failing_as("The database cannot be read"):
        if is_outdated(settings.path(settings.database)):
            plan.steps.append("The next start brings the database to this release's format.")
    _show(plan)
    if not plan.steps:
        click.echo("There is nothing to do.")
        return
    if not yes:
        click.confirm("Go ahead?", abort=True)
    saved = _back_up(settings, tools)
    plan.carry_out()
    if cause := _why_not_loaded():
        shutil.copytree(saved / "tools", tools, dirs_exist_ok=True)
        raise click.ClickException(f"tools/ was put back as it was. {cause}")
    click.echo(f"Done. The backup is in {saved}.")
    click.echo("Restart midcall, then update the agent with `midcall launch`, `push` or `export`.")


def _show(plan: Plan) -> None:
    for file, reason, fixes in plan.kept:
        click.echo(f"Keep tools/{file.name}: {reason}. It runs in place of the shipped one.")
        for fix in fixes:
            click.echo(f"  It misses: {fix}")
    if plan.steps:
        click.echo("\n".join(["Back up tools/ and the database, in backups/.", *plan.steps]))


def _back_up(settings: Settings, tools: Path) -> Path:
    now = datetime.now(settings.timezone)
    folder = settings.path(Path(f"backups/upgrade-{now:%Y%m%d-%H%M%S}"))
    with failing_as("Nothing was changed, since no backup could be made"):
        shutil.copytree(tools, folder / "tools", ignore=shutil.ignore_patterns("__pycache__"))
        if settings.path(settings.database).exists():
            back_up(settings, folder, now)
    return folder


def _why_not_loaded() -> str:
    """In a process of its own, and without app.py, which would migrate the database."""
    command = [sys.executable, "-m", "midcall.serving.import_check", "tools"]
    checked = subprocess.run(command, capture_output=True, text=True)
    return checked.stderr.strip().removeprefix("Error: ") if checked.returncode else ""


COMMANDS = [upgrade]
