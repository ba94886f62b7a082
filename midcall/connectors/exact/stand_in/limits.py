"""Exact's limits on calls and on errors.

Calls are counted per division, by the clock minute and by the UTC day; the reset headers are epoch
milliseconds. A 429 has no body and only the headers of the limit that ran out. Statuses 400, 401,
403 and 404 are errors: the tenth in an hour on one endpoint starts a block of an hour, and each
further one adds an hour.
"""

import math
from collections import Counter, defaultdict

from midcall.connectors.exact.stand_in.quirks import Quirks
from midcall.sandbox.messages import Refusal, Response
from midcall.sandbox.server import Clock

COUNTED_STATUSES = (400, 401, 403, 404)
ERRORS_PER_HOUR = 10
HOUR_S = 3600


class Allowance:
    """So many calls per division in each fixed window."""

    def __init__(self, header: str, limit: int, window_s: int, clock: Clock) -> None:
        self.limit = limit
        self._header = header
        self._window_s = window_s
        self._clock = clock
        self._used: Counter[tuple[int, int]] = Counter()

    def spend(self, division: int, calls: int = 1) -> None:
        self._used[division, self._reset_at()] += calls

    def remaining(self, division: int) -> int:
        return max(0, self.limit - self._used[division, self._reset_at()])

    def headers(self, division: int) -> dict[str, str]:
        return {
            f"{self._header}-Limit": str(self.limit),
            f"{self._header}-Remaining": str(self.remaining(division)),
            f"{self._header}-Reset": str(self._reset_at() * 1000),
        }

    def check(self, division: int, retry_after: bool) -> None:
        if not self.remaining(division):
            headers = self.headers(division)
            if retry_after:
                headers["Retry-After"] = str(math.ceil(self._reset_at() - self._clock()))
            raise Refusal(Response(429, headers=headers))

    def _reset_at(self) -> int:
        return int(self._clock() // self._window_s + 1) * self._window_s


class ErrorLimit:
    """Counts each endpoint's errors in the last hour, and blocks it at `ERRORS_PER_HOUR`."""

    def __init__(self, quirks: Quirks, clock: Clock) -> None:
        self.blocked_until: dict[str, float] = {}
        self._quirks = quirks
        self._clock = clock
        self._times: defaultdict[str, list[float]] = defaultdict(list)

    def count(self, endpoint: str) -> None:
        now = self._clock()
        times = self._times[endpoint] = [t for t in self._times[endpoint] if t > now - HOUR_S]
        times.append(now)
        if len(times) >= ERRORS_PER_HOUR:
            self.blocked_until[endpoint] = max(now, self.blocked_until.get(endpoint, now)) + HOUR_S

    def blocks(self, endpoint: str | None = None) -> bool:
        """Whether this endpoint is blocked now; without one, whether any is."""
        blocked = [name for name, end in self.blocked_until.items() if self._clock() < end]
        if endpoint is None or self._quirks.block_covers_everything:
            return bool(blocked)
        return endpoint in blocked
