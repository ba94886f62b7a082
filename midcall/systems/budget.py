"""The hourly error budget.

Any request may turn out to be an error, so it holds a permit, a row in SQLite, while it is
in flight. A success hands its permit to the next request, which spares both a commit.
"""

import threading
import time
from collections import Counter
from typing import NamedTuple

from midcall.store.budgets import Budgets, Use
from midcall.store.writer import MaybeStored, NotStored
from midcall.systems.health import ABOUT_US
from midcall.threads import try_to_start
from midcall.toolbox.errors import Busy, Unavailable
from midcall.toolbox.run import Party

# How long one process's callers may pass a permit on before the others get a chance at it.
TERM_S = 0.25
IDLE_S = 0.05
POLL_S = 0.01


class Permit(NamedTuple):
    """Permission for one request, which counts as an error until it is known to be none."""

    row_id: int | None
    """None while the database cannot be written."""
    expires: float
    party: Party | None = None


def ceiling(errors_per_hour: int, live: bool) -> int:
    """The errors at which we stop: one short of the limit, or two thirds if no caller waits."""
    return errors_per_hour - 1 if live else max(1, (errors_per_hour - 1) * 2 // 3)


def share(errors_per_hour: int) -> int:
    """The errors that one caller may cause: a third."""
    return max(1, (errors_per_hour - 1) // 3)


class Budget:
    """Hands out one system's permits in this process."""

    def __init__(self, system: str, errors_per_hour: int, budgets: Budgets) -> None:
        self._system = system
        self._limit = errors_per_hour
        self._budgets = budgets
        self._returned = threading.Condition()
        self._idle: list[Permit] = []
        self._sweep: threading.Timer | None = None
        self._may_go_unrecorded = True
        self._in_flight: Counter[Party | None] = Counter()
        self._errors = 0
        """How many this process has had, which tells whether a `Use` is out of date."""
        self._use: Use | None = None

    def take(self, live: bool, party: Party | None, until: float) -> Permit:
        """A permit, waited for up to `until`.

        Raises `Unavailable` if the budget or the caller's share is spent, and `Busy` if requests in
        flight fill it.
        """
        most = ceiling(self._limit, live)
        while True:
            with self._returned:
                if live and self._idle and self._use and self._admit(party, self._use):
                    return self._idle.pop()._replace(party=party)
                errors = self._errors
            use = self._budgets.use(self._system)
            self._require_room(use, most, party)
            with self._returned:
                if errors != self._errors:
                    continue
                self._use, is_admitted = use, self._admit(party, use)
            if is_admitted:
                if permit := self._reserve(most, use.total, TERM_S if live else 0):
                    return permit._replace(party=party)
                self._leave(party)
            if time.monotonic() >= until:
                raise Busy(f"requests in flight fill the error budget of {self._system}")
            with self._returned:
                if not (is_admitted and live and self._idle):
                    self._returned.wait(POLL_S)

    def give_back(self, permit: Permit, error: int | None) -> None:
        """Return a permit. `error` is the request's status, if the system counts it."""
        if error:
            accounts = self._accounts(permit.party)
            # An outage must not be held against all who withhold their number.
            is_outage = error > 500 or error in ABOUT_US
            self._budgets.spend(self._system, permit.row_id, accounts[: 1 if is_outage else None])
            with self._returned:
                self._errors, self._use = self._errors + 1, None
        self._leave(permit.party)
        if not error:
            self._pass_on(permit)

    def _require_room(self, use: Use, most: int, party: Party | None) -> None:
        if use.errors >= most:
            cause = f"the error budget of {self._system} is spent"
            raise Unavailable(cause, retry_after_s=use.frees_in_s)
        if party and self._room(party, use) <= 0:
            cause = f"this caller's share of the error budget of {self._system} is spent"
            raise Unavailable(cause, retry_after_s=use.frees_in_s)

    def _room(self, party: Party, use: Use) -> int:
        """How many of a caller's requests may be in flight, given that all could fail.

        The last third is for those who have caused no error, one request at a time. A withheld
        number is new in every call, so those callers count as one too.
        """
        open_to_all = ceiling(self._limit, live=False) - use.errors
        blamed = [use.blamed[each] for each in self._accounts(party)] if use.blamed else [0]
        if blamed[0]:
            return min(open_to_all, share(self._limit) - blamed[0])
        return open_to_all if blamed[-1] >= share(self._limit) else max(open_to_all, 1)

    def _accounts(self, party: Party | None) -> list[str]:
        names = [party.id, *["withheld"] * party.withheld] if party else []
        return list(map(self._budgets.account, names))

    def _admit(self, party: Party | None, use: Use) -> bool:
        is_admitted = party is None or self._in_flight[party] < self._room(party, use)
        if is_admitted:
            self._in_flight[party] += 1
        return is_admitted

    def _leave(self, party: Party | None) -> None:
        with self._returned:
            self._in_flight[party] -= 1
            if not self._in_flight[party]:
                del self._in_flight[party]

    def _pass_on(self, permit: Permit) -> None:
        if permit.row_id is None:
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
