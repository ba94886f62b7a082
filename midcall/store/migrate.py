"""Creating a database, and bringing an older one up to date."""

import fcntl
import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from midcall.extensions import Extension
from midcall.settings import SettingsError
from midcall.store.file_owner import give_to_owner

log = logging.getLogger(__name__)

SCHEMA = Path(__file__).parent.parent / "schema.sql"
# `0002_what.sql` takes a database from version 1 to 2. `schema.sql` changes in the same commit.
MIGRATIONS = Path(__file__).parent / "migrations"


def prepare(path: Path) -> None:
    """Make `path` a current database. Safe when many processes start together."""
    steps = _steps()
    current = max(steps, default=1)
    try:
        make_folder(path.parent)
        with opening_lock(path):
            if not path.exists():
                path.touch(0o600)
                give_to_owner(path, path.parent)
            with closing(sqlite3.connect(path, isolation_level=None)) as connection:
                _upgrade(connection, path, steps, current)
    except (OSError, sqlite3.Error) as error:
        raise SettingsError(f"The database {path} cannot be opened: {error}.") from None


def make_folder(folder: Path) -> None:
    if not folder.exists():
        folder.mkdir(parents=True, exist_ok=True)
        give_to_owner(folder, folder.parent)


def upgrade(path: Path) -> None:
    """For a parent, before it starts children: a migration may outlast its patience with them."""
    if path.exists() and path.stat().st_size:  # An emptied one is for the children to refuse.
        prepare(path)


def is_outdated(path: Path) -> bool:
    """Whether there is a database of an older format, which the next start will migrate."""
    if not path.exists():
        return False
    with closing(sqlite3.connect(path)) as connection:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
    return bool(0 < version < max(_steps()))


def take_alone(connection: sqlite3.Connection) -> bool:
    """Lock others out until the connection closes. False if another has the database open."""
    try:
        # Any open connection to a WAL database stands in the way of this.
        connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY
    return True


def add_tables(path: Path, extension: Extension) -> None:
    """Run those of a folder's own `migrations/*.sql` that this database has not had, in order."""
    for step in sorted(extension.folder.glob("migrations/*.sql")):
        mark = f"migration.{extension.name}.{step.stem}"
        with opening_lock(path), closing(sqlite3.connect(path, isolation_level=None)) as db:
            if db.execute("SELECT 1 FROM facts WHERE name = ?", [mark]).fetchone():
                continue
            try:
                db.executescript(f"BEGIN IMMEDIATE; {step.read_text(encoding='utf-8')}")
            except sqlite3.Error as error:
                raise SettingsError(f"{step} failed, and changed nothing: {error}.") from None
            db.execute("INSERT INTO facts VALUES (?, 1)", [mark])
            db.execute("COMMIT")


@contextmanager
def opening_lock(path: Path) -> Iterator[None]:
    """Keep other processes from opening or migrating a database meanwhile."""
    # A file of its own: closing a second handle on the database would drop SQLite's locks.
    with open(f"{path}.lock", "a", opener=private) as lock:
        give_to_owner(Path(lock.name), path, path.parent)
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def private(path: str, flags: int) -> int:
    """An opener for files that only their owner may read."""
    return os.open(path, flags, 0o600)


def _steps() -> dict[int, Path]:
    return {int(step.name[:4]): step for step in MIGRATIONS.glob("*.sql")}


def _upgrade(
    connection: sqlite3.Connection, path: Path, steps: dict[int, Path], current: int
) -> None:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > current:
        raise SettingsError(
            f"{path} has format {version}, and this midcall reads up to {current}. "
            "Upgrade midcall, or restore a backup. The file was not changed."
        )
    if version == 0 and connection.execute("SELECT 1 FROM sqlite_schema").fetchone():
        raise SettingsError(f"{path} belongs to another program. Set MIDCALL_DATABASE.")
    connection.execute("PRAGMA journal_mode = WAL")
    # An older server could neither write during the migration nor use the tables after it.
    if 0 < version < current and not take_alone(connection):
        raise SettingsError(
            f"{path} needs a new format, but an older midcall is using it. "
            "Stop that server and its worker first. The file was not changed."
        )
    pending = (
        {n: steps[n] for n in range(version + 1, current + 1)} if version else {current: SCHEMA}
    )
    for number, script in pending.items():
        if version:
            log.info("Bringing the database to format %d. A large one takes a minute", number)
        sql = script.read_text(encoding="utf-8")
        connection.executescript(f"BEGIN IMMEDIATE; {sql}\nPRAGMA user_version = {number}; COMMIT")
