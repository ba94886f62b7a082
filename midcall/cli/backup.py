"""`midcall backup` and `midcall restore`."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import click

from midcall.cli.context import folder_settings, operator
from midcall.operations import backup as backups
from midcall.operations.files import forgotten_file
from midcall.record.times import counted
from midcall.settings import Settings, SettingsError
from midcall.store.copies import BadCopy
from midcall.store.vault import key_file


@click.command()
@click.argument("target", metavar="FILE")
def backup(target: str) -> None:
    """Copy the database to FILE, or into a folder, while the server runs."""
    file = Path(target)
    if target.endswith("/") and not file.is_dir():
        raise click.ClickException(f"No backup was made: there is no folder {target}")
    with failing_as("No backup was made"):
        settings = folder_settings()
        file = backups.back_up(settings, file, datetime.now(settings.timezone))
        has_key = backups.has_its_key(settings, file)
    click.echo(f"Wrote and verified {file} ({file.stat().st_size / 1e6:.1f} MB).")
    if not has_key:
        raise click.ClickException(
            "The key that it was written with is not here, and it cannot be restored without. "
            "Run `midcall doctor`."
        )
    click.echo(
        f"It cannot be restored without its key. Keep {key_place(settings)} too, in another place."
    )


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(file: Path) -> None:
    """Go back to a backup. Stop the server first; the present database is kept beside it."""
    with failing_as("Nothing was restored"):
        settings = folder_settings()
        restored = backups.restore(settings, file, datetime.now(settings.timezone), operator())
    click.echo(f"Restored the backup of {restored.made_at:%Y-%m-%d %H:%M}.")
    if restored.replaced:
        click.echo(f"The database that it replaces is now {restored.replaced}.")
    for table, ids in restored.left_behind.items():
        click.echo(f"  Still open, and only in that one: {table} {', '.join(map(str, ids))}.")
    if restored.in_doubt:
        click.echo(
            f"{counted(restored.in_doubt, 'write')} may have happened since. "
            "Each goes to its check or to a person: see `midcall writes list`."
        )
    if restored.forgotten:
        click.echo(f"Forgotten since, and erased again: {counted(restored.forgotten, 'number')}.")
    elif not (listed := forgotten_file(settings.path(settings.database))).exists():
        click.echo(f"There is no {listed.name} here. If you forgot anyone since, do that again.")
    click.echo(
        "Calls, callbacks and built-in appointments made since are not in it. "
        "Start the server and run `midcall doctor`."
    )


def key_place(settings: Settings) -> str:
    file = key_file(settings.path(settings.database))
    return "MIDCALL_SECRET_KEY" if settings.secret_key else str(file)


@contextmanager
def failing_as(outcome: str) -> Iterator[None]:
    try:
        yield
    except (BadCopy, SettingsError, OSError, sqlite3.Error) as error:
        raise click.ClickException(f"{outcome}: {str(error).rstrip('.')}.") from None


COMMANDS = [backup, restore]
