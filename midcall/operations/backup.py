"""Making a backup, and going back to one."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from midcall.operations.files import own_files
from midcall.settings import Settings
from midcall.store import copies
from midcall.store.copies import Unfit
from midcall.store.migrate import prepare
from midcall.store.vault import Vault, key_file


class Restored(NamedTuple):
    made_at: datetime
    in_doubt: int
    """Writes that go to their check or to a person."""
    replaced: Path | None


def back_up(settings: Settings, target: Path, now: datetime) -> Path:
    """Returns the file, which gets a dated name if `target` is a folder."""
    database = settings.path(settings.database)
    if not database.exists():
        raise Unfit(f"There is no database at {database}. Run this in the deployment's folder")
    if target.is_dir():
        target /= f"{database.stem}-{now:%Y%m%d-%H%M%S}.db"
    if not target.parent.is_dir():
        raise Unfit(f"There is no folder {target.parent}")
    if target.resolve() in {file.resolve() for file in own_files(settings)}:
        raise Unfit(f"{target} is one of the deployment's own files. Choose another name")
    if target.exists() and target.stat().st_size and not copies.backed_up_at(target):
        raise Unfit(f"{target} exists and is not a backup. Choose another name")
    with copies.safe_copy(database, target.parent) as draft:
        copies.mark_as_backup(draft, now.timestamp())
        copies.put_in_place(draft, target)
    return target


def restore(settings: Settings, backup: Path, now: datetime) -> Restored:
    database = settings.path(settings.database)
    if backup.resolve() == database.resolve():
        raise Unfit(f"{backup} is the database itself")
    _require_key(settings, backup, database)
    made_at = copies.backed_up_at(backup) or backup.stat().st_mtime
    kept = database.with_name(f"{database.name}.replaced-{now:%Y%m%d-%H%M%S}")
    database.parent.mkdir(parents=True, exist_ok=True)
    with copies.safe_copy(backup, database.parent) as draft:
        prepare(draft)  # An older format is upgraded and a newer refused, before anything moves.
        in_doubt = copies.writes_in_doubt(draft)
        copies.replace_database(draft, database, kept)
    when = datetime.fromtimestamp(made_at, now.tzinfo)
    return Restored(when, in_doubt, kept if kept.exists() else None)


def _require_key(settings: Settings, backup: Path, database: Path) -> None:
    if not (fingerprint := copies.fact(backup, "key")):
        raise Unfit(f"{backup} is not a midcall database, or is damaged")
    file = key_file(database)
    if settings.secret_key:
        secret = settings.secret_key.get_secret_value()
    else:
        secret = file.read_text().strip() if file.exists() else ""
    if Vault(secret).digest("fingerprint") != fingerprint:
        raise Unfit(
            f"{backup} was written with another key. First set MIDCALL_SECRET_KEY as it was, "
            f"or leave it unset and put the original key at {file}"
        )
