"""Keeping a test away from the deployment's real systems."""

import logging
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from urllib.parse import urlsplit

from midcall.toolbox.errors import Unavailable

log = logging.getLogger(__name__)

_DEPLOYMENT_FILES = (".env", "midcall.toml", "tools/**/*.py")
_THIS_MACHINE = re.compile(r"|localhost|127(\.\d+){3}|::1")
_EMAIL = re.compile(r"(?<![^\s\"',<])[\w.+-]+@[\w.-]+")


class Fence:
    """Admits what a test has named, and what is on this machine and not the deployment's own."""

    def __init__(self, folder: Path, toml: str, env: Iterable[str], allow: Collection[str]) -> None:
        """`folder` is the deployment's. The rest is the test's: settings, values and systems."""
        files = (file for pattern in _DEPLOYMENT_FILES for file in folder.glob(pattern))
        self._real = "\n".join(file.read_text("utf-8", "replace") for file in files)
        # An e-mail address vouches for no host.
        self._toml, self._env = (_EMAIL.sub("", text) for text in (toml, "\n".join(env)))
        self._allow = {allow} if isinstance(allow, str) else allow
        self.refusals: list[str] = []
        """Those that kept a caller from an answer, or a system from a change."""

    def admit(self, name: str, url: str | None, matters: bool) -> None:
        """Raise `Unavailable` for a system that may be real, as one without a `url` may be."""
        if name in self._allow or (url and self._is_the_tests_own(url)):
            return
        # The address is not shown, since it can be a secret.
        refusal = (
            f"This test does not reach {name}, which may be the real system. "
            f"Put a stand-in in its place (docs/tools.md), or write Bench(…, allow=[{name!r}])."
            if url
            else f"This test does not reach {name}, since midcall cannot see where it connects. "
            f"If that is safe in a test, write Bench(…, allow=[{name!r}])."
        )
        log.warning(refusal)
        if matters:
            self.refusals.append(refusal)
        raise Unavailable(refusal)

    def _is_the_tests_own(self, url: str) -> bool:
        parts = urlsplit(url)
        # One database server holds both real and scratch databases.
        place = parts.netloc if parts.scheme in ("http", "https") else url.partition("://")[2]
        is_in = re.compile(rf"(?<![\w.-]){re.escape(place)}(?![\w.:-])").search
        if is_in(self._env):
            return True
        # The settings may have been read from midcall.toml, so they vouch for nothing in it.
        is_near = _THIS_MACHINE.fullmatch(parts.hostname or "")
        return bool(is_near or is_in(self._toml)) and not is_in(self._real)
