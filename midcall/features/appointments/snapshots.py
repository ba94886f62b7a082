"""What the calendars were seen to hold, so that the next question needs no request."""

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from midcall.features.appointments.host import Entry


class Snapshot(NamedTuple):
    """Of some calendars, for a period. Our rows were brought in line with it when it was read."""

    start: float
    end: float
    events: Mapping[str, Sequence[Sequence[Any]]]
    """By resource, each one's id, start and end: nothing of what staff wrote."""

    @classmethod
    def of(cls, start: float, end: float, busy: Mapping[str, Sequence[Entry]]) -> Self:
        return cls(start, end, {who: [list(e[:3]) for e in each] for who, each in busy.items()})

    def plus(self, other: "Snapshot") -> "Snapshot":
        """With the events of another period. It covers that too, if no gap lies between them."""
        events = {
            who: [list(e) for e in dict.fromkeys(map(tuple, [*each, *other.events[who]]))]
            for who, each in self.events.items()
        }
        if other.start > self.end or other.end < self.start:
            return Snapshot(self.start, self.end, events)
        return Snapshot(min(self.start, other.start), max(self.end, other.end), events)

    def covers(self, resources: Sequence[str], start: float, end: float) -> bool:
        return self.start <= start and end <= self.end and self.events.keys() >= set(resources)

    def busy(self, resources: Sequence[str], start: float, end: float) -> dict[str, list[Entry]]:
        return {
            who: [Entry(*e) for e in self.events[who] if e[1] <= end and e[2] >= start]
            for who in resources
        }

    def shows(self, resource: str, entry: Entry) -> bool:
        return list(entry[:3]) in self.events.get(resource, ())


@dataclass
class Plan:
    """The time that the running write is about to take, and what it has read around that."""

    start: float
    snapshot: Snapshot | None = None
    followed: set[str] = field(default_factory=set)
    """The resources whose calendars were looked at around it."""
    starts: dict[tuple[object, ...], Container[float]] = field(default_factory=dict)
    """The start times around it, of a host that decides those."""


current_plan: ContextVar[Plan | None] = ContextVar("current_plan", default=None)


@contextmanager
def planning(start: float) -> Iterator[None]:
    """Within this, one read checks both the appointment to be changed and its new time."""
    token = current_plan.set(Plan(start))
    try:
        yield
    finally:
        current_plan.reset(token)
