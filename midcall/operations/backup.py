"""Making a backup, and going back to one."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from midcall.extensions import discover, parts
from midcall.operations.files import own_files, replaced_name
from midcall.operations.forgetting import forget_again
from midcall.settings import Settings
from midcall.store import copies, known_databases
from midcall.store.copies import BadCopy
from midcall.store.file_owner import give_to_owner
from midcall.store.migrate import make_folder, prepare
from midcall.store.opening import has_content, present_vault
from midcall.store.privacy import Personal, tables
from midcall.store.vault import key_file


class Restored(NamedTuple):
    """What a restore did, for the operator to read."""

    made_at: datetime
    in_doubt: int
    """Writes that go to their check or to a person."""
    replaced: Path | None
    left_behind: dict[str, list[int]]
    """By table, the ids of what is still open and only in the replaced database."""
    forgotten: int
    """The people who were forgotten since the backup, and now again."""


def back_up(settings: Settings, target: Path, now: datetime) -> Path:
    """Make a backup and return its file, which gets a dated name if `target` is a folder."""
    database = settings.path(settings.database)
    if not has_content(database):
        raise BadCopy(f"There is no database at {database}. Run `midcall doctor`")
    if target.is_dir():
        target /= f"{database.stem}-{now:%Y%m%d-%H%M%S}.db"
    if not target.parent.is_dir():
        raise BadCopy(f"There is no folder {target.parent}")
    if target.resolve() in {file.resolve() for file in own_files(settings)}:
        raise BadCopy(f"{target} is one of the deployment's own files. Choose another name")
    if target.exists() and target.stat().st_size and not copies.is_backup(target):
        raise BadCopy(f"{target} exists and is not a backup. Choose another name")
    with copies.snapshot(database, target.parent) as draft:
        _require_own(settings, draft)
        if target.exists() and target.stat().st_size and not _supersedes(draft, target):
            raise BadCopy(
                f"{target} holds what this database does not: it is the backup of another one, "
                "or from after the one that was restored. Choose another name, or move it aside"
            )
        copies.doubt_open_writes(draft)
        copies.set_fact(draft, "backup.at", now.timestamp())
        give_to_owner(draft, database)
        copies.put_in_place(draft, target)
    return target


def restore(settings: Settings, backup: Path, now: datetime, who: str) -> Restored:
    """Put a backup in the database's place, keeping what was there. Raises `BadCopy`."""
    database = settings.path(settings.database)
    if backup.resolve() == database.resolve():
        raise BadCopy(f"{backup} is the database itself")
    kept = replaced_name(database, now)
    make_folder(database.parent)
    with copies.snapshot(backup, database.parent, is_live=False) as draft:
        _require_key(settings, backup, draft)
        made_at = copies.fact(draft, "backup.at") if copies.is_backup(backup) else None
        copies.doubt_open_writes(draft)
        prepare(draft)  # An older format is upgraded and a newer refused, before anything moves.
        _carry_over(database, draft)
        forgotten = forget_again(settings, draft, now, who)
        copies.set_fact(draft, copies.RESUMED_AT, 0)  # That opened it, but nothing ran from it.
        database_id = copies.fact(draft, "id") or uuid4().hex
        copies.set_fact(draft, "id", database_id)
        copies.set_fact(draft, "restore", uuid4().hex)
        in_doubt, last_ids = copies.writes_in_doubt(draft), copies.last_ids(draft)
        left_behind = _open_since(database, last_ids, now)
        copies.replace_database(draft, database, kept)
    known_databases.remember(settings, database_id)
    when = datetime.fromtimestamp(made_at or backup.stat().st_mtime, now.tzinfo)
    return Restored(when, in_doubt, kept if kept.exists() else None, left_behind, forgotten)


def has_its_key(settings: Settings, copy: Path) -> bool:
    vault = present_vault(settings)
    return bool(vault and vault.fingerprint == copies.fact(copy, "key"))


def _require_own(settings: Settings, draft: Path) -> None:
    """A backup of an emptied or swapped database would pass for a good one."""
    known = known_databases.known(settings).get(known_databases.name_of(settings))
    if not copies.fact(draft, "key") or (known and copies.fact(draft, "id") not in (None, known)):
        raise BadCopy("The database is empty, or not this deployment's own. Run `midcall doctor`")


def _supersedes(draft: Path, backup: Path) -> bool:
    """Whether the database went on from that backup, and so has all of it that it should keep."""

    def differs(name: str) -> bool:
        return bool(copies.fact(draft, name) != copies.fact(backup, name))

    if not differs("backup.at"):  # It was restored from that very one.
        return not differs("key")
    if differs("key") or differs("restore") or (copies.fact(backup, "id") and differs("id")):
        return False
    reached = copies.last_ids(draft)
    return all(reached.get(name, 0) >= last for name, last in copies.last_ids(backup).items())


def _carry_over(database: Path, draft: Path) -> None:
    """What is the outside world's, such as a token, does not go back in time with the rest."""
    if all(copies.fact(database, name) == copies.fact(draft, name) for name in ("id", "key")):
        privacy = (part for _, part in parts(discover(), "privacy"))
        statements = [sql for part in privacy for sql in getattr(part, "AFTER_RESTORE", ())]
        copies.carry_over(database, draft, statements)


def _open_since(database: Path, last_ids: dict[str, int], now: datetime) -> dict[str, list[int]]:
    found = {
        table.name: copies.open_rows(database, table, last_ids.get(table.name, 0), now.timestamp())
        for table in tables.declared()
        if isinstance(table, Personal) and table.open
    }
    return {name: ids for name, ids in found.items() if ids}


def _require_key(settings: Settings, backup: Path, draft: Path) -> None:
    if not copies.fact(draft, "key"):
        raise BadCopy(f"{backup} is not a midcall database")
    if not has_its_key(settings, draft):
        database = settings.path(settings.database)
        raise BadCopy(
            f"{backup} was written with another key. First set MIDCALL_SECRET_KEY as it was, "
            f"or leave it unset and put the original key at {key_file(database)}. If the key is "
            f"lost for good, copy the backup to {database} and run `midcall recover key`"
        )
