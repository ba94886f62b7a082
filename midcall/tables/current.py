"""What was built from the last whole version of a table."""

import logging
import sqlite3
import threading
from collections.abc import Callable, Collection, Hashable
from contextvars import copy_context
from typing import Generic, TypeVar

from midcall.clock import Clock
from midcall.tables.table import Source, Table, TableError
from midcall.threads import try_to_start
from midcall.toolbox.errors import Busy

log = logging.getLogger(__name__)

T = TypeVar("T")

WAIT_S = 0.6
"""How long a lookup waits for a new version before the old one answers."""
STALE_S = 60
"""How long the last whole version answers once it may be out of date."""


class Current(Generic[T]):
    """Reads nothing until it is asked. Safe to share between threads."""

    def __init__(
        self, source: Source, required: Collection[str], build: Callable[[Table], T], clock: Clock
    ) -> None:
        self._source = source
        self._required = required
        self._build = build
        self._clock = clock
        self._lock = threading.Lock()
        self._thread = threading.Thread()
        self._built: T | None = None
        self._digest = b""
        self._version: Hashable = None
        self._last_current = 0.0
        """When what was built was last known to be of the newest version."""
        self._failure = ""
        """Why the newest version cannot be used."""

    def get(self) -> T:
        """Raises TableError if there is no version that may answer."""
        try:
            if (version := self._source.version()) != self._version:
                self._reader(version).join(WAIT_S if self._may_answer() else None)
            elif not self._failure:
                self._last_current = self._clock.monotonic()
        except TableError as error:
            self._fail(None, error)
        if self._may_answer() and self._built is not None:
            return self._built
        raise TableError(self._failure or "the table is still being written")

    def _may_answer(self) -> bool:
        is_recent = self._clock.monotonic() - self._last_current <= STALE_S
        return self._built is not None and (is_recent or self._is_being_saved())

    def _is_being_saved(self) -> bool:
        return not self._failure and self._source.changed_s() <= STALE_S

    def _reader(self, version: Hashable) -> threading.Thread:
        """A thread of its own, so that a large table outlasts the deadline of whoever asked."""
        with self._lock:
            if not self._thread.is_alive():
                # With the asker's context, since outside requests need a running tool.
                run = copy_context().run
                self._thread = threading.Thread(target=run, args=[self._read, version], daemon=True)
                if not try_to_start(self._thread):
                    raise Busy("there is no thread to read a table in")
            return self._thread

    def _read(self, version: Hashable) -> None:
        try:
            if table := self._source.read(self._required):
                if table.digest != self._digest:
                    self._built, self._digest = self._build(table), table.digest
                self._last_current = self._clock.monotonic()
                self._version, self._failure = version, ""
        except TableError as error:
            self._fail(version, error)
        except sqlite3.OperationalError as error:
            self._fail(None, TableError(f"a table cannot be kept in the temporary folder: {error}"))
        except OSError as error:
            self._fail(None, TableError(f"a table cannot be read just now: {error.strerror}"))

    def _fail(self, version: Hashable, error: TableError) -> None:
        if self._built is not None and not self._failure:
            log.warning("%s; its last whole version answers for %d s at most", error, STALE_S)
            changed = self._clock.monotonic() - self._source.changed_s()
            self._last_current = max(self._last_current, changed)
        self._failure, self._version = str(error), version
