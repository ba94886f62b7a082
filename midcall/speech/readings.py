"""The days and moments that a phrase's facts can mean, and whether a value is one of them."""

from datetime import UTC, date, datetime, time, timedelta

from midcall.speech.clock import DAY, ELAPSED, Parts, elapsed, names_time, times, within
from midcall.speech.days import days, fits_day, names_one_day, names_period
from midcall.speech.grammar import Facts
from midcall.speech.voice import local

# "In an hour" was said a moment ago, and the model may round it.
_ROUNDING = timedelta(minutes=15)
# How far "around ten" reaches.
_ROUGH_MINUTES = 30


def day_of(when: date) -> date:
    return when.date() if isinstance(when, datetime) else when


def minutes_of(moment: datetime) -> int:
    return moment.hour * 60 + moment.minute


def is_ahead(when: date, now: datetime) -> bool:
    """Whether `when` is this minute or day, or a later one."""
    return when >= (
        now.replace(second=0, microsecond=0) if isinstance(when, datetime) else now.date()
    )


def same(value: date, reading: date, give: timedelta) -> bool:
    """Whether two moments are within `give`. If either is only a day, the days are compared."""
    if isinstance(value, datetime) and isinstance(reading, datetime):
        return abs(value - reading) <= give
    return day_of(value) == day_of(reading)


def readings(facts: Facts, now: datetime, parts: Parts) -> list[date]:
    """Every day or moment meant; none for a period such as "next week"."""
    if (counted := _counted_from_now(facts, now)) is not None:
        return counted
    if facts.keys() == {"soonest"}:
        return [now.date()]  # Where a search starts. It contradicts no later day.
    if facts.keys() & {"its_week", "up_to"} and "weekday" not in facts:
        return []
    meant = days(facts, now.date()) if names_one_day(facts) else []
    if not names_time(facts):
        return list(meant)

    def on(day: date, minutes: int) -> datetime:
        start = datetime.combine(day, time(), now.tzinfo)
        return start + timedelta(minutes=minutes, seconds=facts.get("second", 0))

    if names_one_day(facts) or names_period(facts):
        return [on(day, at) for day in meant for at in times(facts, parts)]
    today = [on(now.date(), at % DAY) for at in times(facts, parts)]
    return [when if is_ahead(when, now) else when + timedelta(days=1) for when in today]


def fits(value: date, facts: Facts, now: datetime, parts: Parts) -> bool:
    """Whether `value`, in `now`'s zone, agrees with all that the facts state."""
    if (counted := _counted_from_now(facts, now)) is not None:
        return any(same(value, when, _ROUNDING) for when in counted)
    day = day_of(value)
    if not date.min < day < date.max:
        return False
    at = minutes_of(value) if isinstance(value, datetime) else None
    give = _ROUGH_MINUTES if "rough" in facts else 0
    # One in the morning may belong to the evening before.
    for days_back in (0, 1):
        if at is None:
            stated = times(facts, parts) if names_time(facts) else [0]
            on_time = any(minutes // DAY == days_back for minutes in stated)
        elif names_time(facts):
            on_time = any(abs(at + days_back * DAY - t) <= give for t in times(facts, parts))
        else:
            late = any(parts[part][1] > 24 for part in parts.keys() & facts.keys())
            on_time = (late or not days_back) and within(at + days_back * DAY, facts, parts)
        if on_time and fits_day(day - timedelta(days_back), facts, now.date()):
            return True
    return False


def _counted_from_now(facts: Facts, now: datetime) -> list[date] | None:
    """The readings of "now", "in an hour" and "this time tomorrow"; None for other phrases."""
    just_now = facts.keys() == {"now", "days", "dated"}
    if names_time(facts) or not (just_now or facts.keys() & {"same_time", *ELAPSED}):
        return None
    starts = days(facts, now.date()) if names_one_day(facts) else [now.date()]
    clock = now.replace(microsecond=0).timetz()
    # Through UTC, so that an hour is sixty minutes on the night the clocks change.
    in_utc = (datetime.combine(day, clock).astimezone(UTC) for day in starts)
    return [local(start + elapsed(facts), now) for start in in_utc]
