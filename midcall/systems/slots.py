"""The cap on requests at once, so that one stalled system cannot take every thread."""

import threading
import time

from midcall.toolbox.errors import Busy

# More callers than this in line would only wait to hear the same "busy".
WAITING = 64


class Slots:
    def __init__(self, system: str, size: int) -> None:
        self._system = system
        self._size = size
        self._taken = 0
        self._waiting = 0
        self._freed = threading.Condition(threading.Lock())

    def take(self, live: bool, until: float) -> None:
        # Work that no caller waits for leaves half of the slots alone.
        size = self._size if live else max(1, self._size // 2)
        with self._freed:
            while self._taken >= size:
                wait_s = until - time.monotonic()
                if wait_s <= 0 or self._waiting >= WAITING:
                    raise Busy(f"{self._system} has {self._taken} requests in flight")
                self._waiting += 1
                self._freed.wait(wait_s)
                self._waiting -= 1
            self._taken += 1

    def give_back(self) -> None:
        with self._freed:
            self._taken -= 1
            if self._waiting:
                self._freed.notify_all()
