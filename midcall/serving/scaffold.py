"""The files of a new deployment."""

import os
import re
import secrets
from collections.abc import Iterator, Mapping
from pathlib import Path

import tomli_w

from midcall import platforms

TEMPLATE = Path(__file__).parents[1] / "template"
# These sign with a key of their own, so there is no secret for us to choose.
_THEIR_SECRETS = {
    "retell": "the API key with the webhook badge",
    "telnyx": "the account's public key",
}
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


def scaffold(home: Path, settings: Mapping[str, str]) -> dict[str, bool]:
    """Write what `home` does not have yet. Returns each file or folder, and whether it is new."""
    home.mkdir(parents=True, exist_ok=True)
    files = dict(_template())
    files[Path("midcall.toml")] = _fill(files[Path("midcall.toml")].decode(), settings).encode()
    files[Path(".gitignore")] = b".env\n.venv/\n__pycache__/\nmidcall.db*\nbackups/\n*-key.json\n"
    files[Path(".env")] = _secrets(has_key=any(home.glob("*.key"))).encode()
    # By folder, so that a tool which someone has deleted does not come back.
    new = {path.parts[0]: not os.path.lexists(home / path.parts[0]) for path in files}
    for path, content in files.items():
        if new[path.parts[0]]:
            (home / path).parent.mkdir(parents=True, exist_ok=True)
            (home / path).touch(0o600 if path.name == ".env" else 0o666, exist_ok=False)
            (home / path).write_bytes(content)
    return new


def _template() -> Iterator[tuple[Path, bytes]]:
    for folder, folders, names in os.walk(TEMPLATE, followlinks=True):
        folders[:] = set(folders) - {"__pycache__"}
        for path in (Path(folder, name) for name in sorted(names)):
            yield path.relative_to(TEMPLATE), path.read_bytes()


def _fill(toml: str, settings: Mapping[str, str]) -> str:
    """Set values line by line, which keeps the comments."""

    def line(found: re.Match[str]) -> str:
        key = found[1]
        return tomli_w.dumps({key: settings[key]}).rstrip() if key in settings else found[0]

    return re.sub(r"^(\w+) = .*", line, toml, flags=re.MULTILINE)


def _secrets(*, has_key: bool) -> str:
    # A deployment that has run without .env has made a key file, and its database needs that key.
    key = "# Yours is in the .key file." if has_key else f"MIDCALL_SECRET_KEY={_token(32)}"
    names = sorted(platforms.NAMES, key=lambda name: name in _THEIR_SECRETS)
    lines = "\n".join(map(_platform_secret, names))
    return _SECRETS.format(key=key, password=_token(15), token=_token(24), platforms=lines)


def _platform_secret(name: str) -> str:
    platform, variable = platforms.load(name), f"MIDCALL_{name.upper()}_SECRET"
    if name in _THEIR_SECRETS:
        return f"\n# From {platform.title}: {_THEIR_SECRETS[name]}.\n# {variable}="
    return f"{variable}={platform.new_secret().ours}"


def _token(size: int) -> str:
    return secrets.token_urlsafe(size)
