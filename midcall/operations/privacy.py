"""Who can read the record, how long it is kept, and how a person is found in it."""

import re
import time
from contextlib import suppress
from pathlib import Path

import phonenumbers

from midcall.engine.deployment import Deployment
from midcall.settings import Settings
from midcall.store.privacy.retention import prune

PRUNE_EVERY_S = 600
# A chore has thirty seconds. A backlog is worked off over several rounds.
PRUNE_FOR_S = 20
# Between steps, other processes get the write lock.
PAUSE_S = 0.01

_BETWEEN_DIGITS = r"(?:[\s.()/-]|%20){0,3}"


def own_files(settings: Settings) -> list[Path]:
    """The database, and the files beside it. Not all need exist."""
    database = settings.path(settings.database)
    return [Path(f"{database}{suffix}") for suffix in ("", "-wal", "-shm", ".key", ".lock")]


def open_to_others(file: Path) -> bool:
    return file.exists() and bool(file.stat().st_mode & 0o077)


def keep_private(settings: Settings) -> None:
    """The files are created owner-only, but one that was copied into place may not be."""
    for file in own_files(settings):
        with suppress(OSError):  # Someone else's file: the doctor reports it.
            if open_to_others(file):
                file.chmod(0o600)


def apply_retention(deployment: Deployment) -> None:
    until = time.monotonic() + PRUNE_FOR_S
    for _ in prune(deployment.store.database, deployment.settings.retention_days * 86400):
        if time.monotonic() > until:
            return
        time.sleep(PAUSE_S)


def spellings(number: str, region: str | None) -> re.Pattern[str]:
    """Matches an E.164 number as it is written in text: +31 6…, 0031 (0)6…, or at home 06-…"""
    forms = [f"(?:00)?{_spaced(number[1:])}"]
    with suppress(phonenumbers.NumberParseException):
        parsed = phonenumbers.parse(number)
        country, rest = str(parsed.country_code), phonenumbers.national_significant_number(parsed)
        forms.append(f"(?:00)?{_spaced(f'{country}0{rest}')}")
        # Abroad, the same digits are somebody else's number.
        if region is None or phonenumbers.country_code_for_region(region) == parsed.country_code:
            national = phonenumbers.format_number(parsed, phonenumbers.PhoneNumberFormat.NATIONAL)
            forms.append(_spaced(re.sub(r"\D", "", national)))
    return re.compile(rf"(?<![\d+])\+?(?:{'|'.join(forms)})(?!\d)")


def _spaced(digits: str) -> str:
    return _BETWEEN_DIGITS.join(digits)
