"""A caller's words for when to look, as a `Window`."""

from dataclasses import replace
from datetime import date, datetime, timedelta

from midcall.speech.clock import DAY, names_time
from midcall.speech.context import Context, counts_from_context
from midcall.speech.days import names_one_day, names_period
from midcall.speech.language import Language
from midcall.speech.readings import day_of, is_ahead, minutes_of, readings
from midcall.speech.voice import local
from midcall.speech.when import NO_CONTEXT, Heard, hear, stamped
from midcall.speech.window import Stretch, Window, at_moment, beyond, overlap, stretches
from midcall.speech.wishes import Alternative


def hear_window(
    text: str, now: datetime, language: str | Language, context: Context = NO_CONTEXT
) -> Window | None:
    """The days and hours that the words allow, from today on; None if they are not understood.

    Words for a time that has passed give a window that nothing fits, whose `last` is before today.
    """
    if (found := stamped(text, now)) is not None:
        days = overlap([at_moment(day_of(when)) for when in found], [Stretch(first=now.date())])
        named = tuple(when for when in found if isinstance(when, datetime))
        return Window(tuple(days), near=named) if found else None
    heard = hear(text, now, language, context, searching=True)
    wish = heard.wish
    if not (heard.wanted or wish.refused or wish.comparisons):
        return None
    if wish.doubtful and not wish.comparisons and not any(map(_is_dated, heard.wanted)):
        return None
    allowed: list[Stretch] = []
    near: list[datetime] = []
    for option in heard.wanted or [Alternative({})]:
        allowed += _allowed(option, heard)
        near += _named(option, heard)
    if not allowed:
        return None
    window = Window(tuple(allowed), (*heard.refused(), *_refused_weekdays(heard)), tuple(near))
    window = _in_zone(window & _compared(heard), heard.now, now)
    return window & Window((Stretch(first=now.date()),))


def _is_dated(option: Alternative) -> bool:
    said = (option.facts, *(limit.facts for limit in option.limits))
    return any(names_period(facts) or facts.keys() & {"day", "days"} for facts in said)


def _names_days(option: Alternative) -> bool:
    limited = any(limit.slot == "day" for limit in option.limits)
    return limited or names_one_day(option.facts) or names_period(option.facts)


def _allowed(option: Alternative, heard: Heard) -> list[Stretch]:
    facts, limits = option
    picks = "pick" in facts and heard.context.offered
    if not (names_one_day(facts) or picks or counts_from_context(facts)):
        found = stretches(option, heard.now, heard.parts, to_the_minute=False)
        # "Anything after three?" starts from the day that was offered.
        goes_on = not (_names_days(option) or "soonest" in facts or "any" in heard.wish.comparisons)
        if (
            goes_on
            and heard.context.offered
            and not heard.wish.comparisons & {"earlier", "other_day"}
        ):
            return overlap(found, [Stretch(first=min(map(day_of, heard.context.offered)))])
        return found
    if any(limit.slot == "day" for limit in limits):
        facts = {**facts, "every": 1}
    hours = {} if names_time(facts) else dict.fromkeys(heard.parts.keys() & facts.keys(), 1)
    # Only the days of the offers count here: a search for "Thursday" is for all of it.
    context = replace(heard.context, offered=[day_of(offer) for offer in heard.context.offered])
    likely, possible = heard._replace(context=context).meanings(facts)
    # "The last slot on Friday", when none was offered on Friday, is somewhere on that day.
    meant = likely or (possible if "pick" in facts else [])
    return [
        stretch
        for each in ([facts] if "every" in facts else meant)
        for stretch in stretches(
            Alternative({**each, **hours}, limits), heard.now, heard.parts, to_the_minute=False
        )
    ]


def _named(option: Alternative, heard: Heard) -> list[datetime]:
    """The moments that an option names outright."""
    facts = option.facts
    if not (names_time(facts) or facts.keys() & {"later", "same_time", "add_hours", "add_minutes"}):
        return []
    meant = heard.meanings(facts).likely
    if names_period(facts) and not names_one_day(facts) and "same_time" not in facts:
        # "Next week at ten"
        first = min((s.first for s in _allowed(option, heard)), default=date.min)
        clock = {f: v for f, v in facts.items() if not names_period({f: v})}
        meant = [{**clock, "days": max((first - heard.now.date()).days, 0)}]
    found = {when for each in meant for when in readings(each, heard.now, heard.parts)}
    return sorted(w for w in found if isinstance(w, datetime) and is_ahead(w, heard.now))


def _refused_weekdays(heard: Heard) -> list[Stretch]:
    """ "Not Monday" rules out every Monday, unless another Monday is asked for."""
    wanted = {option.facts.get("weekday") for option in heard.wanted}
    return [
        stretch
        for facts, limits in heard.wish.refused
        if facts.get("weekday") not in wanted | {None}
        and not (names_period(facts) or facts.keys() & {"this", "which", "day"})
        for stretch in stretches(
            Alternative({**facts, "every": 1}, limits), heard.now, heard.parts, to_the_minute=True
        )
    ]


def _compared(heard: Heard) -> Window:
    """What "later", "earlier" and "something else" leave of the calendar."""
    context, asked = heard.context, heard.wish.comparisons
    known = list(context.offered or filter(None, [context.current]))
    known.sort(key=lambda when: when.isoformat())
    if not known or not asked - {"any"}:
        return Window()
    if "other_day" in asked:
        return Window(excepted=tuple(at_moment(day_of(when)) for when in known))
    later = "later" in asked
    if later == ("earlier" in asked):
        return Window(excepted=tuple(map(at_moment, known)))
    edge = known[-1] if later else known[0]
    if not isinstance(edge, datetime):
        return Window(tuple(beyond(edge, later=later)))
    if any(names_one_day(option.facts) for option in heard.wanted):
        # "Earlier on Friday" compares the hours alone.
        at = minutes_of(edge)
        return Window((Stretch(start=at + 1) if later else Stretch(end=at),))
    return Window(tuple(beyond(edge, later=later)), near=() if later else (edge,))


def _in_zone(window: Window, spoken: datetime, now: datetime) -> Window:
    """A window whose hours were given in the zone of `spoken`, with its hours in that of `now`."""
    if spoken.tzinfo is now.tzinfo:
        return window

    def moved(stretch: Stretch) -> Stretch:
        day = min(max(stretch.first, now.date()), now.date() + timedelta(days=731))
        there = datetime.combine(day, datetime.min.time().replace(hour=12), spoken.tzinfo)
        ahead = (
            local(there, now).replace(tzinfo=None) - there.replace(tzinfo=None)
        ).total_seconds()
        start, end = stretch.start, stretch.end
        shift = int(ahead // 60)
        return replace(
            stretch, start=start and max(start + shift, 0), end=end + shift * (end < 2 * DAY)
        )

    return Window(
        tuple(map(moved, window.stretches)),
        tuple(map(moved, window.excepted)),
        tuple(local(when, now) for when in window.near),
    )
