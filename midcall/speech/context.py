"""Words heard against the call: "the first one", "four thirty", "an hour later"."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import NamedTuple

from midcall.speech.clock import ELAPSED, Parts, elapsed, names_time
from midcall.speech.days import DISTANCES, days, is_complete, names_one_day, names_period
from midcall.speech.grammar import Facts
from midcall.speech.readings import day_of, fits, readings
from midcall.speech.voice import local
from midcall.speech.wishes import Alternative

MONTH_FIRST = frozenset({"US", "PR", "GU", "VI", "AS", "MP"})
_EITHER_ORDER = frozenset({None, "CA", "PH"})
_PICK = frozenset({"pick", "by_time", "offered", "ordinal"})
_SHIFT = DISTANCES | {*ELAPSED, "later", "anchored", "sign"}
# With any of these, a weekday is not open to being the offered one.
_FIXING = DISTANCES | {"this", "which", "weekdays", "days", "weeks"}


@dataclass(frozen=True)
class Context:
    """What the call has established.

    `offered` has the days or moments last offered, in the order spoken. `current` is the
    appointment being moved or last talked of. `country` (ISO 3166) settles the order of "7/5".
    Set `existing` when the value names an appointment that is already there, so that "I can't make
    Monday" and "from Monday to Friday" mean Monday.
    """

    offered: Sequence[date] = ()
    current: datetime | None = None
    country: str | None = None
    existing: bool = False

    def seen_from(self, now: datetime) -> "Context":
        """The same, with its moments in `now`'s zone."""
        if not (self.offered or self.current):
            return self
        offered = [local(w, now) if isinstance(w, datetime) else w for w in self.offered]
        return replace(self, offered=offered, current=self.current and local(self.current, now))

    @property
    def days(self) -> list[date]:
        """The days under discussion."""
        return sorted({day_of(when) for when in ([self.current] if self.current else self.offered)})


class Meanings(NamedTuple):
    """Facts that need no context. A model that heard the whole call may know better than `likely`:
    the words do not rule out what is `possible`."""

    likely: list[Facts]
    possible: list[Facts]


def in_order_of(country: str | None, options: list[Alternative]) -> list[Alternative]:
    """Without the readings of "7/5" that people in `country` would not mean."""
    if country in _EITHER_ORDER:
        return options
    usual = 2 if country in MONTH_FIRST else 1
    if all(option.facts.get("order") != usual for option in options):
        return options
    return [option for option in options if option.facts.get("order", usual) == usual]


def picked(facts: Facts, count: int) -> int | None:
    """The index that the facts pick among `count` options. "The second" alone is a pick too."""
    lone = "ordinal" in facts and facts.keys() <= {"ordinal", "day", "dated"}
    pick = facts["day"] if lone else facts.get("pick")
    if pick == 0:
        return count // 2 if count % 2 else None
    if pick is None or abs(pick) > count:
        return None
    return pick - 1 if pick > 0 else count + pick


def counts_from_context(facts: Facts) -> bool:
    """Whether the facts are a distance from the moment under discussion: "the day before"."""
    return "later" in facts or not is_complete(facts)


def meanings(facts: Facts, now: datetime, context: Context, parts: Parts) -> Meanings:
    """What the facts mean in this call. The context must be in `now`'s zone."""
    if counts_from_context(facts):
        return _shifted(facts, now, context, parts)
    if "same_time" in facts:
        return _at_same_time(facts, now, context, parts)
    if "pick" in facts or picked(facts, len(context.offered)) is not None:
        return _chosen(facts, now, context, parts)
    if not (context.offered or context.current) or not _is_open(facts, parts):
        return Meanings([facts], [])
    matching = [offer for offer in context.offered if _matches(offer, facts, now, parts)]
    if names_time(facts) or "offered" in facts:
        if moments := [pinned(offer) for offer in matching if isinstance(offer, datetime)]:
            return Meanings(moments, [facts] if "rough" in facts else [])
    elif matching:
        return Meanings([pinned(offer) for offer in matching], [facts])
    return _on_days_discussed(facts, now, context, parts)


def pinned(when: date) -> Facts:
    """Facts that mean exactly `when`."""
    day = {"year": when.year, "month": when.month, "day": when.day}
    return day | _clock(when) if isinstance(when, datetime) else day


def _clock(moment: datetime) -> dict[str, int]:
    return {"hour": moment.hour, "minute": moment.minute, "exact": 1}


def _without(facts: Facts, names: frozenset[str]) -> dict[str, int]:
    return {fact: value for fact, value in facts.items() if fact not in names}


def _is_open(facts: Facts, parts: Parts) -> bool:
    """Whether the facts describe a day or time, as opposed to counting one from now."""
    described = names_time(facts) or names_one_day(facts) or facts.keys() & parts.keys()
    return bool(described) and facts.keys().isdisjoint({*ELAPSED, "now"})


def _matches(offer: date, facts: Facts, now: datetime, parts: Parts) -> bool:
    """An offer is "Thursday" or "the 18th" in whichever week or month it lies."""
    loose = {} if facts.keys() & _FIXING else {"every": 1}
    return fits(offer, {**facts, **loose}, now, parts)


def _chosen(facts: Facts, now: datetime, context: Context, parts: Parts) -> Meanings:
    if "pick" not in facts:
        # "The second" may be a date as well.
        index = picked(facts, len(context.offered))
        dated = [offer for offer in context.offered if offer.day == facts["day"]]
        offers = [context.offered[index or 0], *(dated if len(context.days) > 1 else ())]
        return Meanings([pinned(offer) for offer in offers], [facts])
    rest = _without(facts, _PICK)
    offers = list(context.offered)
    if "by_time" in facts:
        offers.sort(key=lambda offer: offer.isoformat())
    # "The second one on Friday" counts among all the offers, or among Friday's.
    fitting = [offer for offer in offers if _matches(offer, rest, now, parts)]
    places = ((among, picked(facts, len(among))) for among in (offers, fitting))
    chosen = [among[place] for among, place in places if place is not None]
    if likely := [pinned(offer) for offer in fitting if offer in chosen]:
        return Meanings(likely, [])
    return Meanings([], [] if fitting else [rest])


def _on_days_discussed(facts: Facts, now: datetime, context: Context, parts: Parts) -> Meanings:
    """A time alone stays on the day under discussion, and so may a weekday."""
    if not names_one_day(facts):
        if names_period(facts):
            return Meanings([facts], [])
        return Meanings([{**facts, **pinned(day)} for day in context.days], [])
    if "weekday" not in facts or facts.keys() & (_FIXING | {"day"}) or names_period(facts):
        return Meanings([facts], [])
    offered = {day_of(offer) for offer in context.offered if offer.weekday() == facts["weekday"]}
    if offered:
        return Meanings([{**facts, **pinned(day)} for day in sorted(offered)], [facts])
    # "Friday" is the coming one, or that of the week under discussion.
    weekday = {"weekday": facts["weekday"], "weeks": 0}
    nearby = {each for day in context.days for each in days(weekday, day) if each >= now.date()}
    return Meanings([facts, *({**facts, **pinned(day)} for day in sorted(nearby))], [])


def _at_same_time(facts: Facts, now: datetime, context: Context, parts: Parts) -> Meanings:
    rest = _without(facts, frozenset({"same_time"}))
    known = [context.current] if context.current else context.offered
    moments = [moment for moment in known if isinstance(moment, datetime)]
    if names_time(facts) or not moments:
        return Meanings([facts], [rest])
    likely: list[Facts] = []
    for moment in moments:
        stated = rest | _clock(moment)
        if "weeks" in facts and not names_one_day(facts):
            # "Next week" counts from today or from the appointment, and is not where it is now.
            stated["weekday"] = moment.weekday()
            found = readings(stated, now, parts) + readings(stated, moment, parts)
            likely += [pinned(when) for when in found if when != moment]
        else:
            likely += meanings(stated, now, context, parts).likely
    return Meanings(likely, [])


def _shifted(facts: Facts, now: datetime, context: Context, parts: Parts) -> Meanings:
    """A distance counts from a time that the words name, else from the one under discussion."""
    rest = _without(facts, _SHIFT | {"same_time"})
    known = [context.current] if context.current else context.offered
    in_hours = not facts.keys().isdisjoint(ELAPSED)
    if in_hours and names_time(rest):
        known = [
            w for f in meanings(rest, now, context, parts).likely for w in readings(f, now, parts)
        ]
        rest = {}
    if not known and "later" not in facts:
        return Meanings([], [{}])
    if not known:
        return Meanings([_without(facts, frozenset({"later"}))], [{}] if in_hours else [])
    likely: list[Facts] = []
    for start in known:
        distance = {fact: value for fact, value in facts.items() if fact in DISTANCES | {"sign"}}
        on_days = [day_of(start)]
        if not DISTANCES.isdisjoint(facts):
            weekday = {"weekday": rest["weekday"]} if "weekday" in rest else {}
            on_days = days(distance | weekday, day_of(start))
        elif names_one_day(rest):
            on_days = days(rest, now.date())
        for day in on_days:
            if names_time(rest) or rest.keys() & parts.keys() or not isinstance(start, datetime):
                likely.append({**_without(rest, frozenset({"days", "weekday"})), **pinned(day)})
                continue
            likely.append(pinned(datetime.combine(day, start.timetz()) + elapsed(facts)))
    return Meanings(likely, [])
