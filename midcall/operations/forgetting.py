"""The list of who was forgotten, by which a restored backup forgets them again.

It is a file beside the database, so that it outlasts one that is damaged or deleted. Each line has
a time and the keyed digest of a number.
"""

import os
import re
from contextlib import closing
from datetime import datetime
from pathlib import Path

from pydantic import SecretStr

from midcall.clock import Clock
from midcall.operations.files import forgotten_file
from midcall.operations.spellings import as_said, possible_numbers, spellings
from midcall.record.indexer import index_again
from midcall.settings import Settings
from midcall.store.file_owner import give_to_owner
from midcall.store.migrate import private
from midcall.store.privacy import scrubbing
from midcall.store.privacy.erasure import Erasure, all_texts
from midcall.store.store import Store
from midcall.store.vault import generated_secret
from midcall.toolbox.wording import Wording

_LINE = re.compile(r"^(\d+\.\d+) (\w+)$", re.MULTILINE)
_LAST_USED = "SELECT max(at) FROM (SELECT at FROM invocations UNION ALL SELECT at FROM actions)"


def note_forgotten(store: Store, number: str) -> None:
    """Raises `OSError`."""
    file = forgotten_file(store.database.path)
    with open(file, "a", opener=private) as lines:
        give_to_owner(file, store.database.path)
        # The break comes first, so that a line which a crash cut short spoils no other.
        lines.write(f"\n{store.database.clock.time():f} {_digest(store, number)}")
        lines.flush()
        os.fsync(lines.fileno())


def forget_again(settings: Settings, copy: Path, now: datetime, who: str) -> int:
    """Erase from a copy of the database those who were forgotten since. Returns how many."""
    database = settings.path(settings.database)
    if not (file := forgotten_file(database)).exists():
        return 0
    key = settings.secret_key or SecretStr(generated_secret(database))
    own = {"database": copy.absolute(), "throwaway": True, "secret_key": key}
    store = Store(settings.model_copy(update=own), Clock())
    with closing(store.database):
        # Somebody who was forgotten before the copy was made may have become a customer again.
        last_used = store.database.value(_LAST_USED) or 0
        lines = _LINE.findall(file.read_text(errors="replace"))
        digests = {digest for at, digest in lines if float(at) >= last_used}
        if not (numbers := _numbers_in(store, digests, settings.country)):
            return 0
        wording = Wording(settings, settings.path(Path("tools/wording")))
        for number in numbers:
            pattern = spellings(number, settings.country, as_said(number, wording, now))
            with closing(Erasure(store, number, pattern)) as erasure:
                erasure.erase(found := erasure.find(), who)
            index_again(store, found.mentioned_in("invocations"))
        scrubbing.scrub(store.database)
    return len(numbers)


def _numbers_in(store: Store, digests: set[str], region: str | None) -> set[str]:
    """A digest does not tell its number, so each number in the database is tried."""
    texts = all_texts(store) if digests else ()
    numbers = (number for text in texts for number in possible_numbers(text, region))
    return {number for number in numbers if _digest(store, number) in digests}


def _digest(store: Store, number: str) -> str:
    """One that no row of any database shares."""
    return store.vault.digest(f"forgotten {number}")
