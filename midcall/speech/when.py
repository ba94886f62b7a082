"""Days and times from a caller's words: every reading, never a guess."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from midcall.speech.clock import ELAPSED, Parts, names_time
from midcall.speech.context import (
    Context,
    Meanings,
    counts_from_context,
    in_order_of,
    meanings,
    picked,
)
from midcall.speech.days import names_one_day, names_period
from midcall.speech.grammar import Facts
from midcall.speech.language import Language, resolve
from midcall.speech.readings import fits, is_ahead, readings, same
from midcall.speech.sentences import MAX_SENTENCE_CHARS, understand
from midcall.speech.timestamps import TIMESTAMP, from_timestamp
from midcall.speech.voice import local
from midcall.speech.window import Stretch, limited, stretches
from midcall.speech.wishes import Alternative, Wish

NO_CONTEXT = Context()
_MAX_READINGS = 4
_SAME_MINUTE = timedelta(seconds=59)


class Heard(NamedTuple):
    """A wish and what it is heard against. `now` and `context` are in the zone that it names."""

    wish: Wish
    wanted: list[Alternative]
    now: datetime
    context: Context
    parts: Parts

    def meanings(self, facts: Facts) -> Meanings:
        return meanings(facts, self.now, self.context, self.parts)

    def refused(self) -> Iterator[Stretch]:
        """What the caller ruled out, or is moving away from."""
        for facts, limits in self.wish.refused:
            if Alternative(facts, limits) in self.wanted:
                continue  # It is the existing appointment.
            # A refused time is refused on any day.
            dated = names_one_day(facts) or "pick" in facts
            for meant in self.meanings(facts).likely if dated else [facts]:
                yield from stretches(
                    Alternative(meant, limits), self.now, self.parts, to_the_minute=True
                )


def hear(
    text: str, now: datetime, language: str | Language, context: Context, *, searching: bool = False
) -> Heard:
    """`text` understood, with the readings that the context rules out removed."""
    wish, spoken = understand(text, resolve(language), searching=searching)
    if zone := _zone(wish, spoken):
        now = now.astimezone(zone)
    wanted = in_order_of(context.country, wish.existing if context.existing else wish.wanted)
    wanted = [option for option in wanted if "offered" in option.facts] or wanted
    if context.current or any(isinstance(offer, datetime) for offer in context.offered):
        # Among times, "nine" is not the ninth.
        wanted = [o for o in wanted if o.facts.keys() != {"day", "dated", "bare"}] or wanted
    heard = Heard(wish, wanted, now, context.seen_from(now), spoken.grammar.parts_of_day)
    return _counting_from_words(heard)


def _counting_from_words(heard: Heard) -> Heard:
    """In "not tomorrow but the day after", the words themselves say what to count from."""
    given_up = [option.facts for option in heard.wish.former + heard.wish.refused]
    if not given_up or not any(counts_from_context(facts) for facts, _ in heard.wanted):
        return heard
    meant = heard.meanings(given_up[-1]).likely
    starts = [when for facts in meant for when in readings(facts, heard.now, heard.parts)]
    if not starts or (
        heard.context.current and same(heard.context.current, starts[0], _SAME_MINUTE)
    ):
        return heard
    return heard._replace(context=replace(heard.context, offered=starts, current=None))


def stamped(text: str, now: datetime) -> list[date] | None:
    """The readings of ISO text; None if it is something else."""
    stamp = len(text) <= MAX_SENTENCE_CHARS and TIMESTAMP.fullmatch(text.strip())
    return from_timestamp(stamp, now) if stamp else None


def hear_when(
    text: str, now: datetime, language: str | Language, context: Context = NO_CONTEXT
) -> list[date | datetime]:
    """Every reading of `text` in `now`'s zone, earliest first and at most four.

    Empty when the words are not understood, contradict themselves, or name only a period or a
    limit. A wall time that the clock change skips or repeats is returned as it stands.
    """
    if (found := stamped(text, now)) is not None:
        return sorted(found)
    heard = hear(text, now, language, context)
    if any(option.limits or _is_unsure(option.facts, heard) for option in heard.wanted):
        return []
    refused = list(heard.refused())
    meant = {
        local(when, now) if isinstance(when, datetime) else when
        for option in heard.wanted
        for facts in heard.meanings(option.facts).likely
        for when in readings(facts, heard.now, heard.parts)
        if not any(stretch.covers(when) for stretch in refused)
    }
    ahead = [when for when in meant if is_ahead(when, now)]
    return sorted(ahead or meant, key=lambda when: when.isoformat())[:_MAX_READINGS]


def contradicts(
    value: date | datetime,
    text: str,
    now: datetime,
    language: str | Language,
    context: Context = NO_CONTEXT,
) -> bool:
    """Whether the words are understood and `value` fits no reading of what they state."""
    if (found := stamped(text, now)) is not None:
        value = local(value, now) if isinstance(value, datetime) else value
        return not any(same(value, when, _SAME_MINUTE) for when in found)
    heard = hear(text, now, language, context)
    if isinstance(value, datetime):
        value = local(local(value, now), heard.now)
    if any(stretch.covers(value) for stretch in heard.refused()):
        return True
    return bool(heard.wanted) and not any(_allows(o, value, heard) for o in heard.wanted)


def names_day(text: str, language: str | Language) -> bool:
    """Whether the words give a day of their own, unlike "4:30", "the first" or "a day later"."""
    if len(text) <= MAX_SENTENCE_CHARS and TIMESTAMP.fullmatch(text.strip()):
        return True
    wish, _ = understand(text, resolve(language), searching=False)
    return any(
        not counts_from_context(facts)
        and (names_one_day(facts) or names_period(facts) or facts.keys() & {"soonest", *ELAPSED})
        for facts, _ in wish.wanted
    )


def hear_pick(text: str, count: int, language: str | Language) -> int | None:
    """The index of the one option among `count` that the words pick by its place, if they do."""
    wish, _ = understand(text, resolve(language), searching=False)
    picks = {picked(option.facts, count) for option in wish.wanted}
    return picks.pop() if len(picks) == 1 else None


def hear_zone(text: str, language: str | Language) -> ZoneInfo | None:
    """The time zone that the words name, if any."""
    return _zone(*understand(text, resolve(language), searching=False))


def names_unknown_zone(text: str, language: str | Language) -> bool:
    """Whether the words give a time in a zone that no table has: "Seattle time", "my time"."""
    pattern = resolve(language).table["hearing"].get("some_zone")
    named = pattern and len(text) <= MAX_SENTENCE_CHARS and re.search(pattern, text)
    return bool(named) and hear_zone(text, language) is None


def _zone(wish: Wish, language: Language) -> ZoneInfo | None:
    for option in wish.wanted:
        for facts in (option.facts, *(limit.facts for limit in option.limits)):
            if "zone" in facts:
                return ZoneInfo(language.grammar.zones[facts["zone"]])
    return None


def _is_unsure(facts: Facts, heard: Heard) -> bool:
    """Whether words that were not understood, or were ruled out, may have held the day or time."""
    wish = heard.wish
    day_lost = wish.spare or any(names_one_day(option.facts) for option in wish.refused)
    if day_lost and not (names_one_day(facts) or heard.context.days):
        return True
    return wish.doubtful and not (facts.keys() & {"day", "days"} and names_time(facts))


def _allows(option: Alternative, value: date, heard: Heard) -> bool:
    facts = option.facts
    if (heard.wish.doubtful or option.limits) and facts.keys().isdisjoint({"day", "days", "weeks"}):
        dated = any(limit.slot == "day" for limit in option.limits)
        facts = {**facts, "every": 1} if dated or heard.wish.doubtful else facts
    likely, possible = heard.meanings(facts)
    if not any(fits(value, meant, heard.now, heard.parts) for meant in likely + possible):
        return False
    return any(stretch.holds(value) for stretch in limited(option, heard.now, heard.parts))
