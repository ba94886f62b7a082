"""How many, how fast and how often wrong: by tool, and over time."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import accumulate
from operator import add

from midcall.engine.deployment import Deployment
from midcall.record.times import day_of, hour_of, latency
from midcall.store import totals
from midcall.store.search import FAILURES
from midcall.store.totals import BUCKETS_MS, Histogram, Period
from midcall.toolbox.lookup import LOGGED_AS


@dataclass
class Tally:
    """Invocations counted by status and by latency. Reads made ahead are counted apart."""

    calls: int = 0
    """Calls in which a tool was used, each counted at its first invocation."""
    statuses: Counter[str] = field(default_factory=Counter)
    buckets: list[int] = field(default_factory=lambda: [0] * (len(BUCKETS_MS) + 1))
    latency_ms: float = 0
    slowest_ms: float = 0
    prefetches: int = 0
    prefetch_hits: int = 0

    def add(self, total: Histogram) -> None:
        number = sum(total.buckets)
        if total.source == "ahead":
            self.prefetches += number
            return
        self.calls += total.calls
        self.statuses[total.status] += number
        self.buckets = list(map(add, self.buckets, total.buckets))
        self.latency_ms += total.latency_ms
        self.slowest_ms += total.slowest_ms
        if total.source == "prefetched":
            self.prefetch_hits += number

    @classmethod
    def of(cls, parts: Sequence["Tally"]) -> "Tally":
        whole = cls()
        for part in parts:
            whole.calls += part.calls
            whole.statuses.update(part.statuses)
            whole.buckets = list(map(add, whole.buckets, part.buckets))
            whole.latency_ms += part.latency_ms
            whole.slowest_ms += part.slowest_ms
            whole.prefetches += part.prefetches
            whole.prefetch_hits += part.prefetch_hits
        return whole

    @property
    def invocations(self) -> int:
        return sum(self.buckets)

    @property
    def failures(self) -> int:
        return sum(self.statuses[status] for status in FAILURES)

    @property
    def prefetch_waste(self) -> int:
        return max(0, self.prefetches - self.prefetch_hits)

    def percentile_ms(self, percent: int) -> float | None:
        """A time within which at least that share was answered: the top of its bucket.

        The last bucket has no top, and gives its mean.
        """
        rank = self.invocations * percent / 100
        for bucket, below in enumerate(accumulate(self.buckets)):
            if below and below >= rank:
                if bucket < len(BUCKETS_MS):
                    return BUCKETS_MS[bucket]
                return round(self.slowest_ms / self.buckets[bucket], 1)
        return None

    def within(self, percent: int) -> str:
        """That time as text; empty without invocations."""
        ms = self.percentile_ms(percent)
        return f">{latency(BUCKETS_MS[-1])}" if ms and ms > BUCKETS_MS[-1] else latency(ms)


class Series:
    """A tally for each hour or day of a period, and one of the whole."""

    def __init__(self, steps: list[Tally]) -> None:
        self.steps = steps
        self.whole = Tally.of(steps)


@dataclass
class Summary:
    """A period's tallies by hour or day: of all tools together, and of each."""

    period: Period
    starts: list[datetime]
    everything: Series
    tools: dict[str, Series]
    """Busiest first."""
    since: float
    until: float


def ever(deployment: Deployment) -> dict[str, Tally]:
    """By tool, since the database was made. These never go down."""
    tallies: dict[str, Tally] = defaultdict(Tally)
    for total in _of_tools(deployment, "ever", 0, float("inf")):
        tallies[total.tool].add(total)
    return dict(sorted(tallies.items()))


def last_hours(deployment: Deployment, hours: int) -> Summary:
    """So many whole hours, and the one that is running."""
    zone = deployment.settings.timezone
    end = hour_of(deployment.clock.time(), zone).timestamp() + 3600
    edges = [datetime.fromtimestamp(end - 3600 * n, zone) for n in range(hours + 1, -1, -1)]
    return _summarise(deployment, "hour", edges)


def last_days(deployment: Deployment, days: int) -> Summary:
    today = day_of(deployment.clock.time(), deployment.settings.timezone)
    return _summarise(deployment, "day", [today + timedelta(n) for n in range(1 - days, 2)])


def month(deployment: Deployment, year: int, number: int) -> Summary:
    first = datetime(year, number, 1, tzinfo=deployment.settings.timezone)
    days = [day for n in range(31) if (day := first + timedelta(n)).month == number]
    return _summarise(deployment, "day", [*days, days[-1] + timedelta(1)])


def _of_tools(
    deployment: Deployment, period: Period, since: float, until: float
) -> list[Histogram]:
    """Without the lookups that were read ahead. The replies that they gave count as hits."""
    found = totals.between(deployment.store.database, period, since, until)
    return [each for each in found if not (each.source == "ahead" and LOGGED_AS in each.tool)]


def _summarise(deployment: Deployment, period: Period, edges: Sequence[datetime]) -> Summary:
    seconds, starts = [edge.timestamp() for edge in edges], list(edges[:-1])
    steps: dict[str, list[Tally]] = defaultdict(lambda: [Tally() for _ in starts])
    for total in _of_tools(deployment, period, seconds[0], seconds[-1]):
        steps[total.tool][bisect_right(seconds, total.start) - 1].add(total)
    everything = Series(
        [Tally.of([each[n] for each in steps.values()]) for n in range(len(starts))]
    )
    tools = [(name, Series(each)) for name, each in sorted(steps.items())]
    tools.sort(key=lambda tool: tool[1].whole.invocations, reverse=True)
    return Summary(period, starts, everything, dict(tools), seconds[0], seconds[-1])
