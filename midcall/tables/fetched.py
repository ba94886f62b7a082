"""A table elsewhere, which cannot tell us when it changes."""

import math
from collections.abc import Callable, Collection, Hashable

from midcall.clock import Clock
from midcall.tables.table import Table, TableError
from midcall.toolbox.errors import Unavailable
from midcall.toolbox.system import RequestFailed

Fetch = Callable[[Collection[str]], Table | None]


class Fetched:
    """It is fetched again by the first lookup after `refresh_s`, and never while nobody calls."""

    def __init__(self, fetch: Fetch, refresh_s: float, clock: Clock) -> None:
        self._fetch = fetch
        self._refresh_s = refresh_s
        self._clock = clock
        self._version = 0
        self._due = -math.inf

    def version(self) -> Hashable:
        if (now := self._clock.monotonic()) >= self._due:
            self._version, self._due = self._version + 1, now + self._refresh_s
        return self._version

    def changed_s(self) -> float:
        return math.inf

    def read(self, required: Collection[str]) -> Table | None:
        try:
            return self._fetch(required)
        except (Unavailable, RequestFailed) as error:
            self.expire()
            raise TableError(str(error)) from None

    def expire(self, within_s: float = math.inf) -> None:
        """Have the next lookup fetch it, if it is due within so many seconds anyway."""
        if 0 < self._due - self._clock.monotonic() <= within_s:
            self._due = -math.inf
