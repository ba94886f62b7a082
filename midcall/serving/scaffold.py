"""The files of a new deployment."""

import os
import re
import secrets
from collections.abc import Iterator, Mapping
from pathlib import Path

import tomli_w

from midcall import platforms
from midcall.store import known_databases

TEMPLATE = Path(__file__).parents[1] / "template"
EXAMPLES = TEMPLATE / "examples"
_IGNORED = ".env\n.venv/\n__pycache__/\nmidcall.db*\n.midcall-*\nbackups/\n*-key.json\n"
_CONFTEST = '"""With this file here, pytest can import `tools`. Start stand-ins here."""\n'
_SECRETS = """\
# Secrets. Keep this file out of version control, and a copy of it in a safe place.

# Encrypts transcripts and tokens. Without it, the database and its backups cannot be read.
{key}

MIDCALL_CONSOLE_PASSWORD={password}
MIDCALL_METRICS_TOKEN={token}

# One for each platform. Delete those that you do not use: without a secret there is no route.
# ElevenLabs signs its post-call webhook with a secret of its own: add that after a comma.
{platforms}
"""


def scaffold(
    home: Path, settings: Mapping[str, str], example: str | None = None
) -> dict[str, bool]:
    """Write what `home` does not have yet. Returns each file or folder, and whether it is new."""
    home.mkdir(parents=True, exist_ok=True)
    files = dict(_files_in(TEMPLATE)) | dict(_files_in(EXAMPLES / example) if example else ())
    files[Path("midcall.toml")] = _fill(files[Path("midcall.toml")].decode(), settings).encode()
    files[Path(".gitignore")] = _IGNORED.encode()
    files[Path("conftest.py")] = _CONFTEST.encode()
    files[Path(".env")] = _secrets(_key_line(home)).encode()
    # By folder, so that a tool which someone has deleted does not come back.
    new = {path.parts[0]: not os.path.lexists(home / path.parts[0]) for path in files}
    for path, content in files.items():
        if new[path.parts[0]]:
            (home / path).parent.mkdir(parents=True, exist_ok=True)
            (home / path).touch(0o600 if path.name == ".env" else 0o666, exist_ok=False)
            (home / path).write_bytes(content)
    return new


def examples() -> list[str]:
    """The names of the example businesses."""
    return sorted(each.parent.name for each in EXAMPLES.glob("*/midcall.toml"))


def _files_in(top: Path) -> Iterator[tuple[Path, bytes]]:
    for folder, folders, names in os.walk(top, followlinks=True):
        folders[:] = set(folders) - {"__pycache__", EXAMPLES.name}
        for path in (Path(folder, name) for name in sorted(names)):
            yield path.relative_to(top), path.read_bytes()


def _fill(toml: str, settings: Mapping[str, str]) -> str:
    """Set values line by line, which keeps the comments."""

    def line(found: re.Match[str]) -> str:
        key = found[1]
        return tomli_w.dumps({key: settings[key]}).rstrip() if key in settings else found[0]

    return re.sub(r"^(\w+) = .*", line, toml, flags=re.MULTILINE)


def _key_line(home: Path) -> str:
    """A database that is there already needs the key that it was written with."""
    if any(home.glob("*.key")):
        return "# Yours is in the .key file."
    if any(home.glob("*.db")) or (home / known_databases.FILE).exists():
        return "# Put your database's own key back here.\n# MIDCALL_SECRET_KEY="
    return f"MIDCALL_SECRET_KEY={_token(32)}"


def _secrets(key: str) -> str:
    ours_first = sorted(map(platforms.load, platforms.NAMES), key=lambda p: bool(p.issued_secret))
    lines = "\n".join(map(_platform_secret, ours_first))
    return _SECRETS.format(key=key, password=_token(15), token=_token(24), platforms=lines)


def _platform_secret(platform: platforms.Platform) -> str:
    if platform.issued_secret:
        return (
            f"\n# From {platform.title}: {platform.issued_secret}.\n# {platform.secret_variable}="
        )
    return f"{platform.secret_variable}={platform.new_secret().ours}"


def _token(size: int) -> str:
    return secrets.token_urlsafe(size)
