"""The time, as an object that tests can replace."""

import time


class Clock:
    """Real time. A reply's deadline is not on this clock: a caller's silence is always real."""

    def time(self) -> float:
        """Unix seconds, which may jump."""
        return time.time()

    def monotonic(self) -> float:
        """Seconds that only pass, for waits that a jump must not cut short."""
        return time.monotonic()
