"""A deployment's own files, which only their owner may read."""

from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from midcall.settings import Settings


def own_files(settings: Settings) -> list[Path]:
    """The database, and the files beside it. Not all need exist."""
    database = settings.path(settings.database)
    beside = [Path(f"{database}{suffix}") for suffix in ("-wal", "-shm", ".key", ".lock")]
    return [database, *beside, forgotten_file(database)]


def forgotten_file(database: Path) -> Path:
    return Path(f"{database}.forgotten")


def replaced_name(database: Path, now: datetime) -> Path:
    """An unused name under which to keep a database that is replaced."""
    first = f"{database}.replaced-{now:%Y%m%d-%H%M%S}"
    names = (Path(f"{first}.{number}" if number else first) for number in count())
    return next(name for name in names if not name.exists())


def open_to_others(file: Path) -> bool:
    return file.exists() and bool(file.stat().st_mode & 0o077)


def keep_private(settings: Settings) -> None:
    """The files are created owner-only, but one that was copied into place may not be."""
    for file in own_files(settings):
        with suppress(OSError):  # Someone else's file: the doctor reports it.
            if open_to_others(file):
                file.chmod(0o600)
