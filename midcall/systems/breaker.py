"""Not asking a system that has stopped answering, so that callers hear at once."""

import logging
import threading

from midcall.clock import Clock
from midcall.store.budgets import Budgets
from midcall.toolbox.errors import Unavailable

log = logging.getLogger(__name__)

FAILURES_IN_A_ROW = 5
# While it is open, one request is let through this often to see whether the system is back.
PROBE_S = 5.0


class Breaker:
    def __init__(self, system: str, budgets: Budgets, clock: Clock) -> None:
        self._system = system
        self._budgets = budgets
        self._now = clock.monotonic
        self._lock = threading.Lock()
        self._failures = 0
        self._probe_at = 0.0
        self._paused_until = 0.0
        # An earlier process may have left an outage on record.
        self._on_record = True

    def admit(self) -> None:
        now = self._now()
        if now < self._paused_until:
            wait_s = self._paused_until - now
            raise Unavailable(f"{self._system} asked us to wait", retry_after_s=wait_s)
        with self._lock:
            if self._failures < FAILURES_IN_A_ROW:
                return
            if now < self._probe_at:
                raise Unavailable(f"the breaker of {self._system} is open", retry_after_s=PROBE_S)
            self._probe_at = now + PROBE_S

    def succeeded(self) -> None:
        with self._lock:
            self._failures = 0
            if self._on_record:
                self._on_record = False
                self._budgets.note_recovery(self._system)

    def failed(self, cause: str) -> None:
        with self._lock:
            self._failures += 1
            if self._failures == FAILURES_IN_A_ROW:
                log.warning("The breaker of %s opened: %s", self._system, cause)
                self._probe_at = self._now() + PROBE_S
                self._on_record = True
                self._budgets.note_outage(self._system, cause)

    def pause(self, seconds: float) -> None:
        self._paused_until = self._now() + seconds
