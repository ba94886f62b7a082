"""Copies of the database that are safe to run from, however much has happened since."""

import os
import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from midcall.store.file_owner import give_to_owner
from midcall.store.migrate import opening_lock, take_alone
from midcall.store.privacy import Personal

# Longer than any request of the replaced server can still be in flight.
DOUBT_S = 120
# The fact of when a copy was first run from, which is 0 until then. Of what happened between the
# copying and that moment, the database knows nothing.
RESUMED_AT = "resumed.at"

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
# Staff may have done a failed write since, and by hand, where no check would find it.
_DOUBT = """
    UPDATE writes SET state = 'unknown', attempt = attempt + 1, held = 0, doubt_s = ?,
        due_at = iif(state = 'failed', NULL, 0),
        error = 'it was ' || state || ' at the backup that this database comes from'
            || iif(state = 'failed', coalesce(': ' || error, ''), '')
    WHERE state IN ('queued', 'running') OR attention = 'failed'
"""


class BadCopy(Exception):
    """The copy cannot be made or used. The message says why."""


@contextmanager
def snapshot(source: Path, folder: Path, *, is_live: bool = True) -> Iterator[Path]:
    """A verified copy under a passing name in `folder`, for the caller to move into place."""
    with TemporaryDirectory(dir=folder, prefix=".midcall-") as scratch:
        draft = Path(scratch) / "draft.db"
        draft.touch(0o600)
        try:
            readable = _writable(source, Path(scratch) / "source.db", is_live)
            # One read transaction: consistent, no wait for writers, and no deleted bytes.
            with closing(_open(readable)) as db:
                db.execute("VACUUM INTO ?", [str(draft)])
            with closing(_open(draft)) as db:
                (verdict,) = db.execute("PRAGMA integrity_check(1)").fetchone()
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode & 0xFF not in _DAMAGED:
                raise
            verdict = str(error)
        if verdict != "ok":
            raise BadCopy(f"{source} is damaged: {verdict}")
        yield draft


def _writable(source: Path, spare: Path, is_live: bool) -> Path:
    """The file, or a copy of it: SQLite 3.40 cannot vacuum one that it may only read."""
    if is_live and os.access(source, os.W_OK):
        return source
    if Path(f"{source}-wal").exists():  # It may be in use, and its log holds its newest commits.
        with closing(_open(source)) as db, closing(sqlite3.connect(spare)) as copy:
            db.backup(copy)
    else:
        shutil.copyfile(source, spare)
    return spare


def doubt_open_writes(copy: Path) -> None:
    """Done in a backup itself, so that it holds for whoever puts the file back by hand."""
    with closing(_open(copy)) as db:
        db.execute(_DOUBT, [DOUBT_S])
    set_fact(copy, RESUMED_AT, 0)


def put_in_place(draft: Path, target: Path) -> None:
    """Whole or not at all, also through a power cut."""
    _sync(draft)
    draft.replace(target)
    _sync(target.parent)


def fact(path: Path, name: str) -> Any:
    """A fact of a midcall database; None if it has none, or the file is something else."""
    with suppress(sqlite3.DatabaseError), closing(_open(path)) as db:
        return db.execute("SELECT (SELECT value FROM facts WHERE name = ?)", [name]).fetchone()[0]
    return None


def set_fact(path: Path, name: str, value: str | float) -> None:
    with closing(_open(path)) as db:
        db.execute("REPLACE INTO facts VALUES (?, ?)", [name, value])


def last_ids(path: Path) -> dict[str, int]:
    """By table, the highest id that was ever given out. No deletion lowers it."""
    with closing(_open(path)) as db:
        return dict(db.execute("SELECT name, seq FROM sqlite_sequence"))


def open_rows(path: Path, table: Personal, after_id: int, now: float) -> list[int]:
    """The ids of the rows that somebody still counts on. Empty if the file cannot tell."""
    sql = f"SELECT rowid FROM {table.name} WHERE rowid > :id AND ({table.open}) ORDER BY 1"
    with suppress(sqlite3.DatabaseError), closing(_open(path)) as db:
        return [row_id for (row_id,) in db.execute(sql, {"id": after_id, "now": now})]
    return []


def carry_over(replaced: Path, copy: Path, statements: Iterable[str]) -> None:
    """Run those statements on `copy` for which the database `replaced` is whole enough."""
    with suppress(sqlite3.DatabaseError), closing(_open(copy)) as db:
        db.execute("ATTACH ? AS replaced", [f"{replaced.resolve().as_uri()}?mode=rw"])
        for statement in statements:
            with suppress(sqlite3.DatabaseError):
                db.execute(statement)


def is_backup(path: Path) -> bool:
    """Whether it is one still: a backup that has been run from has a write-ahead log."""
    with path.open("rb") as file:
        has_log = file.read(19)[18:] == b"\x02"  # The header's write version.
    return not has_log and fact(path, "backup.at") is not None


def writes_in_doubt(path: Path) -> int:
    with closing(_open(path)) as db:
        return int(db.execute("SELECT count(*) FROM writes WHERE state = 'unknown'").fetchone()[0])


def replace_database(draft: Path, database: Path, kept: Path) -> None:
    """Put `draft` in the database's place. What was there, even if damaged, becomes `kept`."""
    with opening_lock(database):
        give_to_owner(draft, database, database.parent)
        if database.exists():
            require_unused(database)
            os.link(database, kept)
        move_log(database, kept)  # It would be replayed over the new file.
        put_in_place(draft, database)


def move_log(database: Path, kept: Path) -> None:
    """A write-ahead log holds the newest commits, so it stays beside the file that is kept."""
    for suffix in ("-wal", "-shm"):
        with suppress(FileNotFoundError):
            Path(f"{database}{suffix}").replace(f"{kept}{suffix}")


def damage(path: Path) -> str | None:
    """The first fault that a quick check finds."""
    with closing(_open(path)) as db:
        (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
    return None if verdict == "ok" else str(verdict)


def require_unused(database: Path) -> None:
    """Raise `BadCopy` if any process has the database open."""
    with suppress(sqlite3.DatabaseError), closing(_open(database, busy_s=0.5)) as db:
        if not take_alone(db):
            raise BadCopy(f"{database} is in use. Stop the server and the worker first")


def _open(path: Path, busy_s: float = 10) -> sqlite3.Connection:
    """Unlike a plain connect, this never creates the file."""
    uri = f"{path.resolve().as_uri()}?mode=rw"
    return sqlite3.connect(uri, uri=True, timeout=busy_s, isolation_level=None)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
