"""The hourly error budget.

Any request may turn out to be an error, so it holds a permit, a row in SQLite, while it is
in flight. A success hands its permit to the next request, which spares both a commit.
"""

import threading
import time
from typing import NamedTuple

from midcall.store.budgets import Budgets
from midcall.store.writer import MaybeStored, NotStored
from midcall.threads import try_to_start
from midcall.toolbox.errors import Busy, Unavailable

# How long one process's callers may pass a permit on before the others get a chance at it.
TERM_S = 0.25
IDLE_S = 0.05
POLL_S = 0.01


class Permit(NamedTuple):
    row_id: int | None
    """None while the database cannot be written."""
    expires: float


def ceiling(errors_per_hour: int, live: bool) -> int:
    """One short of the limit. The last third is kept for callers on the line."""
    return errors_per_hour - 1 if live else max(1, (errors_per_hour - 1) * 2 // 3)


class Budget:
    def __init__(self, system: str, errors_per_hour: int, budgets: Budgets) -> None:
        self._system = system
        self._limit = errors_per_hour
        self._budgets = budgets
        self._returned = threading.Condition()
        self._idle: list[Permit] = []
        self._sweep: threading.Timer | None = None
        self._may_go_unrecorded = True

    def take(self, live: bool, until: float) -> Permit:
        most = ceiling(self._limit, live)
        while True:
            with self._returned:
                if live and self._idle:
                    return self._idle.pop()
            use = self._budgets.use(self._system)
            if use.errors >= most:
                cause = f"the error budget of {self._system} is spent"
                raise Unavailable(cause, retry_after_s=use.frees_in_s)
            if permit := self._reserve(most, use.total, TERM_S if live else 0):
                return permit
            if time.monotonic() >= until:
                raise Busy(f"requests in flight fill the error budget of {self._system}")
            with self._returned:
                self._returned.wait_for(lambda: live and self._idle, POLL_S)

    def give_back(self, permit: Permit, error: bool) -> None:
        if error:
            self._budgets.spend(self._system, permit.row_id)
        elif permit.row_id is None:
            self._may_go_unrecorded = True
        elif time.monotonic() >= permit.expires:
            self._budgets.release(permit.row_id)
        else:
            with self._returned:
                self._idle.append(permit)
                self._returned.notify()
                if not self._sweep:
                    self._sweep = threading.Timer(IDLE_S, self.release_idle)
                    if not try_to_start(self._sweep):
                        self.release_idle()

    def release_idle(self) -> None:
        with self._returned:
            idle, self._idle, self._sweep = self._idle, [], None
        for row_id in filter(None, (permit.row_id for permit in idle)):
            self._budgets.release(row_id)

    def _reserve(self, most: int, used: int, term_s: float) -> Permit | None:
        try:
            row_id = self._budgets.reserve(self._system, most, wait_s=0.25)
        except (NotStored, MaybeStored):
            # Reads go on without the database: one at a time, and only until the first error.
            with self._returned:
                spare, self._may_go_unrecorded = self._may_go_unrecorded, False
            return Permit(None, 0) if spare and used < most // 2 else None
        self._may_go_unrecorded = True
        return None if row_id is None else Permit(row_id, time.monotonic() + term_s)
