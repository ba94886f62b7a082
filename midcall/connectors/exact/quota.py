"""Staying within Exact's calls per minute and per day."""

from contextlib import suppress

from midcall.connectors.exact.stored_quota import DAY_S, MINUTE_S, Pause, QuotaWindow, StoredQuota
from midcall.store.database import Database
from midcall.store.writer import MaybeStored, NotStored
from midcall.toolbox.errors import Busy, Unavailable
from midcall.toolbox.system import Response

# The last third of both limits is kept for callers on the line.
BACKGROUND_SHARE = 2 / 3
# Reading ahead stops sooner, so that queued writes and the index go on.
AHEAD_SHARE = 0.6
EVERYTHING = ""

_HEADERS = {MINUTE_S: "x-ratelimit-minutely", DAY_S: "x-ratelimit"}


class Forbidden(Unavailable):
    """The subscription, the app or the user lacks the right to one endpoint."""


class Quota:
    """Counts each request before it is sent, or raises `Unavailable` if it may not be."""

    def __init__(self, database: Database) -> None:
        self.counts = StoredQuota(database)
        self._now = database.clock.time

    def take(self, endpoint: str, live: bool, ahead: bool = False) -> None:
        for pause in self.counts.pauses():
            if pause.endpoint in (EVERYTHING, endpoint):
                raise self._refusal(pause)
        try:
            full = self.counts.take(1 if live else AHEAD_SHARE if ahead else BACKGROUND_SHARE)
        except (NotStored, MaybeStored) as error:
            if live:  # At worst this earns a 429, which is not a counted error.
                return
            raise Unavailable(f"calls to exact cannot be counted: {error}") from None
        if full:
            span, kind = ("minute", Busy) if full.span_s == MINUTE_S else ("day", Unavailable)
            state = "used up" if live else "kept for callers"
            wait_s = full.reset_at - self._now()
            raise kind(f"exact's calls for this {span} are {state}", retry_after_s=wait_s)

    def observe(self, response: Response) -> None:
        """A reply can lack either family of headers, which then says nothing about it."""
        for span_s, prefix in _HEADERS.items():
            names = (f"{prefix}-{part}" for part in ("limit", "remaining", "reset"))
            values = [response.headers.get(name, "") for name in names]
            if all(value.isdecimal() and len(value) < 16 for value in values):
                allowed, remaining, reset_ms = map(int, values)
                if allowed:
                    self.counts.observe(
                        QuotaWindow(span_s, allowed, allowed - remaining, reset_ms / 1e3)
                    )

    def pause(self, endpoint: str, seconds: float, cause: str) -> Unavailable:
        """Stop every process from asking, and return the error that they will all get."""
        pause = Pause(endpoint, self._now() + seconds, cause)
        with suppress(NotStored, MaybeStored):
            self.counts.pause(pause)
        return self._refusal(pause)

    def _refusal(self, pause: Pause) -> Unavailable:
        kind = Forbidden if pause.endpoint else Unavailable
        return kind(pause.cause, retry_after_s=pause.until - self._now())
