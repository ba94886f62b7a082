"""Times of day and dates as people type them in the settings."""

import re
from contextlib import suppress
from datetime import date, time
from itertools import product
from typing import NamedTuple

Spans = tuple[tuple[time, time], ...]

_DAY_MINUTES = 24 * 60
_NOON = 12 * 60
# "1-5" is an afternoon. Whoever opens at night writes "01:00" or "1am".
_EARLIEST_BARE = 6 * 60
_UNTIL = r"\s*(?:-|–|—|\bto\b|\buntil\b)\s*"
_TIME = re.compile(r"(\d\d??)(?:[:.hu]?([0-5]\d))?\s*(?:([ap])\.?m?\.?|h|u)?")
_DATE = r"(\d{4}-)?(\d\d-\d\d)"
_DATES = re.compile(rf"{_DATE}(?:(?:{_UNTIL}|\s*(?:\.\.|/)\s*){_DATE})?")
_WORDS = {"noon": "12pm", "midnight": "12am"}
_LEAP_YEAR = "2000-"


class Closure(NamedTuple):
    """From one day up to and including another."""

    first: date
    last: date
    yearly: bool

    def covers(self, day: date) -> bool:
        if not self.yearly:
            return self.first <= day <= self.last
        day = day.replace(year=self.first.year)
        if self.first <= self.last:
            return self.first <= day <= self.last
        return day >= self.first or day <= self.last  # Over New Year.


def read_spans(typed: object) -> Spans:
    """Read "9-17", "9:00-12:30, 13:30-17:00", "9am-5pm" or "closed". 24:00 is `time.max`."""
    text = ",".join(map(str, typed)) if isinstance(typed, list) else str(typed)
    text = text.strip().lower()
    if text in ("", "closed", "off", "false"):
        return ()
    spans: list[tuple[time, time]] = []
    end = 0
    for part in re.split(r"\s*(?:[,;&]|\band\b)\s*", text):
        start, end = _span(part, not_before=end)
        adjoins = spans and spans[-1][1] == _time(start)
        spans.append((spans.pop()[0] if adjoins else _time(start), _time(end)))
    return tuple(spans)


def read_closures(typed: object) -> tuple[Closure, ...]:
    """Dates and ranges, in a list or between commas. Without a year, they return every year."""
    listed = typed if isinstance(typed, list) else str(typed).split(",")
    return tuple(_closure(str(each).strip()) for each in listed if str(each).strip())


def _span(text: str, not_before: int) -> tuple[int, int]:
    """The likeliest start that has an end after it, and the nearest such end."""
    edges = [_readings(edge) for edge in re.split(_UNTIL, text)]
    if len(edges) != 2 or not all(edges):
        raise ValueError(f'write {text!r} like "9-17", "9:00-12:30, 13:30-17:00" or "closed"')
    starts, ends = edges[0], sorted(end or _DAY_MINUTES for end in edges[1])
    if re.search(r"p\.?m?\.?$", text):  # "7-9pm" is all evening, if it can be.
        starts.sort(reverse=True)
    for start, end in product(starts, ends):
        if not_before <= start < end:
            return start, end
    raise ValueError(
        f"{text!r} must run forward within one day, after any times before it; "
        "for a night, end at 24:00 and start the next day at 0:00"
    )


def _readings(text: str) -> list[int]:
    """The minutes after midnight that a time can stand for, the likeliest first."""
    found = _TIME.fullmatch(_WORDS.get(text, text))
    if not found:
        return []
    hour, half = int(found[1]), found[3]
    minutes = hour * 60 + int(found[2] or 0)
    if half:
        return [minutes % _NOON + _NOON * (half == "p")] if 1 <= hour <= 12 else []
    if found[1].startswith("0") or hour >= 12:
        return [minutes] if minutes <= _DAY_MINUTES else []
    return [minutes + _NOON, minutes] if minutes < _EARLIEST_BARE else [minutes, minutes + _NOON]


def _time(minutes: int) -> time:
    return time.max if minutes == _DAY_MINUTES else time(*divmod(minutes, 60))


def _closure(text: str) -> Closure:
    if found := _DATES.fullmatch(text):
        year, day, last_year, last_day = found.groups()
        with suppress(ValueError):
            first = date.fromisoformat((year or _LEAP_YEAR) + day)
            last = date.fromisoformat((last_year or year or _LEAP_YEAR) + (last_day or day))
            if first <= last if year else not last_year:
                return Closure(first, last, yearly=not year)
    raise ValueError(
        f'write {text!r} like "2027-12-24", "2027-08-02 to 2027-08-20" (the earlier day first), '
        'or month and day for every year: "12-31"'
    )
