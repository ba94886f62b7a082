"""The days and hours that a search may offer: "next week", "Thursday after three", "not Monday"."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import reduce
from itertools import product

from midcall.speech.clock import DAY, ELAPSED, Parts, names_time, times
from midcall.speech.days import DISTANCES, days, give, names_one_day, names_period, period
from midcall.speech.grammar import Facts
from midcall.speech.readings import day_of, minutes_of, readings
from midcall.speech.wishes import Alternative, Limit

_ONE_DAY = timedelta(days=1)
# Where "after three" and "before ten" lie if the caller does not say.
_DAYTIME = range(8 * 60, 20 * 60)
_LUNCH = (12 * 60, 13 * 60)


@dataclass(frozen=True)
class Stretch:
    """On the `weekdays` from `first` to `last`, the minutes from `start` up to `end`."""

    first: date = date.min
    last: date = date.max
    start: int = 0
    end: int = 2 * DAY
    weekdays: frozenset[int] = frozenset(range(7))

    def __and__(self, other: "Stretch") -> "Stretch":
        return Stretch(
            max(self.first, other.first),
            min(self.last, other.last),
            max(self.start, other.start),
            min(self.end, other.end),
            self.weekdays & other.weekdays,
        )

    def __bool__(self) -> bool:
        return self.first <= self.last and self.start < self.end and bool(self.weekdays)

    def holds(self, when: date) -> bool:
        """Whether the moment, or any part of the day, lies in it."""
        day = day_of(when)
        if not isinstance(when, datetime):
            return self._has(day)
        at = minutes_of(when)
        # An evening runs on past midnight, but a whole day does not.
        overnight = self.start <= at + DAY < self.end < 2 * DAY and day > date.min
        return (self._has(day) and self.start <= at < self.end) or (
            overnight and self._has(day - _ONE_DAY)
        )

    def covers(self, when: date) -> bool:
        """Whether the moment, or all of the day, lies in it."""
        whole = isinstance(when, datetime) or (self.start == 0 and self.end >= DAY)
        return whole and self.holds(when)

    def _has(self, day: date) -> bool:
        return self.first <= day <= self.last and day.weekday() in self.weekdays


@dataclass(frozen=True)
class Window:
    """Whatever lies in one of `stretches` and in none of `excepted`. `Window()` is any time.

    `near` has the moments to search from: those named outright, or the offer that the caller wants
    to be earlier than.
    """

    stretches: tuple[Stretch, ...] = (Stretch(),)
    excepted: tuple[Stretch, ...] = ()
    near: tuple[datetime, ...] = ()

    @property
    def first(self) -> date:
        """No earlier day fits. `date.max` if none does."""
        return min((stretch.first for stretch in self.stretches), default=date.max)

    @property
    def last(self) -> date | None:
        """No later day fits; None if there is no end."""
        last = max((stretch.last for stretch in self.stretches), default=date.min)
        return None if last == date.max else last

    def fits(self, when: date) -> bool:
        """Whether a moment in the business's zone fits, or some part of a day does."""
        return any(stretch.holds(when) for stretch in self.stretches) and not any(
            stretch.covers(when) for stretch in self.excepted
        )

    def __and__(self, other: "Window") -> "Window":
        both = overlap(list(self.stretches), list(other.stretches))
        return Window(tuple(both), self.excepted + other.excepted, self.near + other.near)


def overlap(ones: list[Stretch], others: list[Stretch]) -> list[Stretch]:
    return [both for one, other in product(ones, others) if (both := one & other)]


def at_moment(when: date) -> Stretch:
    """Just that minute, or that whole day."""
    day = Stretch(day_of(when), day_of(when))
    if isinstance(when, datetime):
        return replace(day, start=minutes_of(when), end=minutes_of(when) + 1)
    return day


def stretches(
    option: Alternative, now: datetime, parts: Parts, *, to_the_minute: bool
) -> list[Stretch]:
    """Where an option lies. A time that it names counts only `to_the_minute`."""
    facts = option.facts
    hours = [Stretch()]
    if names_time(facts):
        if to_the_minute:
            hours = [Stretch(start=at, end=at + 1) for at in times(facts, parts)]
    elif named := [_part(name, parts) for name in parts.keys() & facts.keys()]:
        hours = [reduce(Stretch.__and__, named)]
    return overlap(overlap(_days(facts, now, parts), hours), limited(option, now, parts))


def limited(option: Alternative, now: datetime, parts: Parts) -> list[Stretch]:
    """What an option's limits leave."""
    found = [Stretch()]
    part = dict.fromkeys(parts.keys() & option.facts.keys(), 1)
    clocks = {each.relation: each.facts for each in option.limits if names_time(each.facts)}
    if is_range := clocks.keys() >= {"from", "until"}:
        found = _between({**clocks["from"], **part}, {**clocks["until"], **part}, parts)
    for limit in option.limits:
        if limit.slot == "day":
            since = max((stretch.first for stretch in found), default=date.min)
            found = overlap(found, _day_limit(limit, now, parts, since))
        elif not limit.facts.keys().isdisjoint(ELAPSED):
            moments = readings(limit.facts, now, parts)
            later = limit.relation in ("after", "from")
            found = overlap(found, [s for w in moments for s in beyond(w, later=later)])
        elif not (is_range and limit.relation in ("from", "until")):
            found = overlap(found, _time_limit(limit, part, parts))
    return found


def beyond(when: date, *, later: bool) -> list[Stretch]:
    """Everything after a moment or day, or everything before it."""
    day = day_of(when)
    found = [Stretch(first=day + _ONE_DAY) if later else Stretch(last=day - _ONE_DAY)]
    if isinstance(when, datetime):
        at = minutes_of(when)
        found.append(Stretch(day, day, start=at + 1) if later else Stretch(day, day, end=at))
    return found


def _part(name: str, parts: Parts) -> Stretch:
    start, end = parts[name]
    return Stretch(start=start * 60, end=end * 60)


def _days(facts: Facts, now: datetime, parts: Parts) -> list[Stretch]:
    today = now.date()
    if not facts.keys().isdisjoint(ELAPSED):
        return [at_moment(day_of(when)) for when in readings(facts, now, parts)]
    usual = range(5 if "workday" in facts else 7)
    weekdays = Stretch(weekdays=frozenset([facts["weekday"]] if "weekday" in facts else usual))
    is_counted = not DISTANCES.isdisjoint(facts)
    is_fixed = is_counted or (names_one_day(facts) and "every" not in facts)
    if is_fixed and (meant := days(facts, today)):
        if "up_to" in facts:
            return [Stretch(meant[0] - give(facts), meant[-1] + give(facts)) & weekdays]
        return [Stretch(day - give(facts), day + give(facts)) for day in meant]
    if is_counted or facts.keys() & {"day", "days", "nth"}:
        return []
    return [Stretch(*period(facts, today)) & weekdays if names_period(facts) else weekdays]


def _day_limit(limit: Limit, now: datetime, parts: Parts, since: date) -> list[Stretch]:
    facts = limit.facts
    meant = _days(facts, now, parts)
    if not meant or meant[0].first == date.min:
        return meant
    first, last = meant[0].first + give(facts), meant[-1].last - give(facts)
    if limit.relation == "from":
        return [Stretch(first=first)]
    if limit.relation == "after":
        return [Stretch(first=meant[0].last - give(facts) + _ONE_DAY)]
    if facts.keys() <= {"weekday", "dated"} and since > date.min:
        # "Friday to Tuesday" ends on the Tuesday after that Friday.
        first = last = since + timedelta((facts["weekday"] - since.weekday()) % 7)
    elif "weekday" in facts:
        first = meant[-1].first
    return [Stretch(last=last if limit.relation == "until" else first - _ONE_DAY)]


def _time_limit(limit: Limit, part: Facts, parts: Parts) -> list[Stretch]:
    if names_time(limit.facts):
        meant = times({**limit.facts, **part}, parts) or times(limit.facts, parts)
        if not meant:
            return []
        start = end = next((at for at in meant if at in _DAYTIME), meant[-1])
    elif named := sorted(parts.keys() & limit.facts.keys()):
        whole = _part(named[0], parts)
        start, end = _LUNCH if named[0] == "midday" else (whole.start, whole.end)
    else:
        return [Stretch()]
    bounds = {
        "after": Stretch(start=end),
        "from": Stretch(start=start),
        "before": Stretch(end=start),
        "until": Stretch(end=end + (start == end)),
    }
    return [bounds[limit.relation]]


def _between(opening: Facts, closing: Facts, parts: Parts) -> list[Stretch]:
    """Each start up to the next end: "seven to nine" is in the morning or in the evening."""
    ends = [at + days for at in times(closing, parts) for days in (0, DAY)]
    spans = [
        (at, min((end for end in ends if end > at), default=at)) for at in times(opening, parts)
    ]
    short = [(start, end) for start, end in spans if end - start <= DAY // 2]
    return [Stretch(start=start, end=end + 1) for start, end in short or spans if end > start]
