"""Days and times from a caller's words: every reading, never a guess."""

from datetime import UTC, date, datetime, time, timedelta

from midcall.speech.clock import DAY, Parts, names_time, times, within
from midcall.speech.days import days, fits_day, is_complete, names_day, names_period
from midcall.speech.grammar import Facts
from midcall.speech.language import Language, resolve
from midcall.speech.text import MAX_HEARD_CHARS
from midcall.speech.timestamps import TIMESTAMP, from_timestamp
from midcall.speech.voice import local

_MAX_READINGS = 4
# "In an hour" was said a moment ago, and the model may round it.
_ROUNDING = timedelta(minutes=15)
_ELAPSED = ("add_hours", "add_minutes", "add_seconds")


def hear_when(text: str, now: datetime, language: str | Language) -> list[date | datetime]:
    """Every reading of `text` in `now`'s zone, earliest first and at most four.

    Empty when the words are not understood, contradict themselves, or name only a period. A wall
    time that the clock change skips or repeats is returned as it stands.
    """
    if len(text) > MAX_HEARD_CHARS:
        return []
    if stamp := TIMESTAMP.fullmatch(text.strip()):
        return from_timestamp(stamp, now)
    language = resolve(language)
    parts = language.grammar.parts_of_day
    found = {when for facts in _read(text, language) for when in _readings(facts, now, parts)}
    ahead = [w for w in found if w >= (_minute(now) if isinstance(w, datetime) else now.date())]
    return sorted(ahead or found, key=lambda when: when.isoformat())[:_MAX_READINGS]


def contradicts(value: date | datetime, text: str, now: datetime, language: str | Language) -> bool:
    """Whether the words are understood and `value` fits no reading of what they state."""
    if len(text) > MAX_HEARD_CHARS:
        return False
    if isinstance(value, datetime):
        value = local(value, now)
    if stamp := TIMESTAMP.fullmatch(text.strip()):
        stamped = from_timestamp(stamp, now)
        return not any(_same(value, when, timedelta(seconds=59)) for when in stamped)
    language = resolve(language)
    stated = _read(text, language)
    parts = language.grammar.parts_of_day
    return bool(stated) and not any(_fits(value, facts, now, parts) for facts in stated)


def _read(text: str, language: Language) -> list[Facts]:
    return [facts for facts in language.grammar.read(text) if _is_coherent(facts)]


def _is_coherent(facts: Facts) -> bool:
    """Time elapsed from now cannot stand with a clock time or a date: "at ten in two hours"."""
    elapsed = not facts.keys().isdisjoint(_ELAPSED)
    dated = facts.get("days") or facts.keys() & {"day", "weekday"} or names_period(facts)
    return is_complete(facts) and not (elapsed and (names_time(facts) or dated))


def _minute(moment: datetime) -> datetime:
    return moment.replace(second=0, microsecond=0)


def _counted_from_now(facts: Facts, now: datetime) -> list[date | datetime] | None:
    """The readings of "now", "in an hour" and "this time tomorrow"; None for other phrases."""
    hours, minutes, seconds = (facts.get(fact, 0) for fact in _ELAPSED)
    just_now = facts.keys() == {"now", "days", "dated"}
    if names_time(facts) or not (just_now or facts.keys() & {"same_time", *_ELAPSED}):
        return None
    elapsed = facts.get("sign", 1) * timedelta(hours=hours, minutes=minutes, seconds=seconds)
    starts = days(facts, now.date()) if names_day(facts) else [now.date()]
    clock = now.replace(microsecond=0).timetz()
    # Through UTC, so that an hour is sixty minutes on the night the clocks change.
    return [local(datetime.combine(day, clock).astimezone(UTC) + elapsed, now) for day in starts]


def _readings(facts: Facts, now: datetime, parts: Parts) -> list[date | datetime]:
    if (counted := _counted_from_now(facts, now)) is not None:
        return counted
    if facts.keys() == {"soonest"}:
        return [now.date()]  # Where a search starts. It contradicts no later day.
    meant = days(facts, now.date()) if names_day(facts) else []
    if not names_time(facts):
        return list(meant)

    def on(day: date, minutes: int) -> datetime:
        start = datetime.combine(day, time(), now.tzinfo)
        return start + timedelta(minutes=minutes, seconds=facts.get("second", 0))

    if names_day(facts) or names_period(facts):
        return [on(day, at) for day in meant for at in times(facts, parts)]
    today = [on(now.date(), at % DAY) for at in times(facts, parts)]
    return [when if when >= _minute(now) else when + timedelta(days=1) for when in today]


def _fits(value: date | datetime, facts: Facts, now: datetime, parts: Parts) -> bool:
    if (counted := _counted_from_now(facts, now)) is not None:
        return any(_same(value, when, _ROUNDING) for when in counted)
    day = _day(value)
    if not date.min < day < date.max:
        return False
    at = value.hour * 60 + value.minute if isinstance(value, datetime) else None
    # One in the morning may belong to the evening before.
    for days_back in (0, 1):
        if at is None:
            stated = times(facts, parts) if names_time(facts) else [0]
            on_time = any(minutes // DAY == days_back for minutes in stated)
        elif names_time(facts):
            on_time = at + days_back * DAY in times(facts, parts)
        else:
            late = any(parts[part][1] > 24 for part in parts.keys() & facts.keys())
            on_time = (late or not days_back) and within(at + days_back * DAY, facts, parts)
        if on_time and fits_day(day - timedelta(days_back), facts, now.date()):
            return True
    return False


def _day(when: date | datetime) -> date:
    return when.date() if isinstance(when, datetime) else when


def _same(value: date | datetime, reading: date | datetime, give: timedelta) -> bool:
    if isinstance(value, datetime) and isinstance(reading, datetime):
        return abs(value - reading) <= give
    return _day(value) == _day(reading)
