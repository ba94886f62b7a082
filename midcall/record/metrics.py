"""The totals and the status in Prometheus's text format. Every process reads the same."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from typing import NamedTuple

from midcall.engine.deployment import Deployment
from midcall.record import todos, totals
from midcall.record.staff_text import ATTENTION
from midcall.record.status import Snapshot, snapshot
from midcall.record.totals import Tally
from midcall.store.totals import BUCKETS_MS

_BOUNDS = [*(f"{bound / 1000:g}" for bound in BUCKETS_MS), "+Inf"]
_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})


class Sample(NamedTuple):
    """One line of the exposition. `suffix` follows its family's name."""

    value: float
    labels: Mapping[str, str] = {}
    suffix: str = ""


class Metric(NamedTuple):
    """A metric, with its samples."""

    name: str
    type: str
    help: str
    samples: Iterable[Sample]


def exposition(deployment: Deployment) -> str:
    # A tool's series start at zero, so that its first failure shows as an increase.
    tallies = {name: Tally() for name in deployment.tools} | totals.ever(deployment)
    kinds = [*ATTENTION, *todos.labels(deployment)]
    families = [*_counters(tallies), *_gauges(snapshot(deployment), kinds)]
    return "".join(f"{line}\n" for family in families for line in _lines(family))


def _counters(tallies: dict[str, Tally]) -> Iterator[Metric]:
    calls = sum(tally.calls for tally in tallies.values())
    yield Metric("calls_total", "counter", "Calls in which a tool was used.", [Sample(calls)])
    by_status = [
        Sample(number, {"tool": tool, "status": status})
        for tool, tally in tallies.items()
        for status, number in sorted(tally.statuses.items())
    ]
    yield Metric("invocations_total", "counter", "Requests for a tool.", by_status)
    for name, help in (
        ("failures", "Invocations in which something went wrong on our side."),
        ("prefetches", "Reads made ahead of their question."),
        ("prefetch_hits", "Invocations answered from a prefetch."),
    ):
        samples = [Sample(getattr(tally, name), {"tool": tool}) for tool, tally in tallies.items()]
        yield Metric(f"{name}_total", "counter", help, samples)
    histogram = [sample for tool, tally in tallies.items() for sample in _histogram(tool, tally)]
    yield Metric("reply_seconds", "histogram", "From a request's arrival to its reply.", histogram)


def _histogram(tool: str, tally: Tally) -> Iterator[Sample]:
    for bound, number in zip(_BOUNDS, accumulate(tally.buckets), strict=True):
        yield Sample(number, {"tool": tool, "le": bound}, "_bucket")
    yield Sample(round(tally.latency_ms / 1000, 4), {"tool": tool}, "_sum")
    yield Sample(tally.invocations, {"tool": tool}, "_count")


def _gauges(now: Snapshot, kinds: list[str]) -> Iterator[Metric]:
    def gauge(name: str, help: str, value: float | None) -> Metric:
        return Metric(name, "gauge", help, [] if value is None else [Sample(round(value, 3))])

    def by(label: str, name: str, help: str, values: Mapping[str, int]) -> Metric:
        return Metric(name, "gauge", help, [Sample(n, {label: key}) for key, n in values.items()])

    yield gauge("worker_up", "Whether the worker has been heard lately.", not now.worker_silent)
    yield gauge("worker_heartbeat_age_seconds", "Since it was last heard.", now.heartbeat_age_s)
    yield gauge("queue_length", "Writes waiting for the worker.", now.queued)
    yield gauge("queue_age_seconds", "The wait of the oldest write that is due.", now.queue_age_s)
    waiting = {kind: now.attention.get(kind, 0) for kind in kinds}
    yield by("kind", "needs_a_person", "Writes and items that wait for someone.", waiting)
    is_open = {each.name: int(each.down_since is not None) for each in now.systems}
    yield by("system", "breaker_open", "Whether a system has stopped answering.", is_open)
    errors = {each.name: each.errors for each in now.systems if each.errors_allowed}
    yield by("system", "budget_errors", "Errors in the last hour.", errors)
    allowed = {each.name: each.errors_allowed for each in now.systems if each.errors_allowed}
    yield by("system", "budget_errors_allowed", "The count at which we stop asking.", allowed)
    renew = dict.fromkeys(now.reconnect, 1)
    yield by("system", "reconnect_needed", "Connections that must be renewed.", renew)
    refused = [
        Sample(r.requests, {"platform": r.platform, "reason": r.reason}) for r in now.rejections
    ]
    yield Metric("rejected_requests", "gauge", "Requests refused in the last 24 hours.", refused)


def _lines(family: Metric) -> Iterator[str]:
    name = f"midcall_{family.name}"
    yield f"# HELP {name} {family.help}"
    yield f"# TYPE {name} {family.type}"
    for value, labels, suffix in family.samples:
        pairs = ",".join(f'{key}="{text.translate(_ESCAPES)}"' for key, text in labels.items())
        yield f"{name}{suffix}{f'{{{pairs}}}' if pairs else ''} {value}"
