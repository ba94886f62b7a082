"""Making an odd event readable, such that it takes at least the time that its author meant."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any

from dateutil.rrule import rrulestr
from icalendar import Calendar, Event, vBroken, vRecur

from midcall.connectors.caldav.zones import zone_named

# Each completes "The event ...".
NO_ZONE = "names a time zone that it does not define, so it blocks that hour in every zone"
NO_RULE = "repeats by a rule that cannot be read, so it blocks its hours on every day"
NO_TIME = "has a time that cannot be read, so it blocks the whole day"
NO_EXCEPTION = "has an exception that cannot be read, so that occurrence still blocks"
NO_SENSE = "cannot be read, so it blocks the days that it names, and all later ones if it repeats"
TWO_TIMES = "has more than one start or end, so it blocks from the first to the last"

_TOO_LONG = "it would take too long to expand"
# Of one occurrence's length, and of the distance by which the rest of a series is moved.
_MOST_YEARS = 10
_DAY = timedelta(days=1)
_DAILY = vRecur(FREQ="DAILY")
_TIMES = ("DTSTART", "DTEND", "RECURRENCE-ID", "RDATE", "EXDATE")
_EVENT = re.compile(rb"BEGIN:VEVENT.*?END:VEVENT", re.DOTALL)
_DATE = re.compile(rb"\d{4}-?\d\d-?\d\d")
# RFC 7529: the day of the month to which an occurrence moves if its own does not exist.
_SKIPS_TO = {"BACKWARD": -1, "FORWARD": 1}


def repair(event: Event, calendar: Calendar) -> set[str]:
    """Change the event in place, and return what had to be assumed.

    Raises for what is beyond repair; `rough_days` may still tell when that is.
    """
    if isinstance(event.get("SEQUENCE"), vBroken):
        del event["SEQUENCE"]
    if "DTSTART" not in event and "RECURRENCE-ID" in event:
        event["DTSTART"] = event["RECURRENCE-ID"]
    return {*_zones(event, calendar), *_period(event), *_exceptions(event), *_rules(event)}


def rough_days(data: bytes) -> tuple[date, date | None]:
    """From a file's bare text: its first day and the day after its last, or None if it repeats.

    Raises ValueError if it names no day.
    """
    lines = b"\n".join(_EVENT.findall(re.sub(rb"\r?\n[ \t]", b"", data.upper()))).splitlines()
    timed = b" ".join(line for line in lines if line.startswith((b"DTSTART", b"DTEND", b"RDATE")))
    days = _days(timed)
    repeats = any(line.startswith(b"RRULE") for line in lines)
    return min(days), None if repeats else max(days) + _DAY


def _zones(event: Event, calendar: Calendar) -> Iterator[str]:
    for name in _TIMES:
        for value in _values(event, name):
            if isinstance(value, vBroken) or not (tzid := value.params.get("TZID")):
                continue
            if (zone := zone_named(tzid, calendar)) is None:
                yield NO_ZONE
            for each in getattr(value, "dts", [value]):
                each.dt = _in_zone(each.dt, zone or UTC)


def _in_zone(value: Any, zone: tzinfo) -> Any:
    if isinstance(value, tuple):
        return tuple(_in_zone(part, zone) for part in value)
    return value.replace(tzinfo=zone) if isinstance(value, datetime) else value


def _period(event: Event) -> Iterator[str]:
    edges = [*_values(event, "DTSTART"), *_values(event, "DTEND")]
    lengths = _values(event, "DURATION")
    broken = any(isinstance(each, vBroken) for each in edges + lengths)
    if broken or "DTSTART" not in event or _is_garbled(event, "DTEND|DURATION"):
        days = [day for each in edges for day in _days(each.to_ical())]
        _set_period(event, min(days), max(days) + _DAY)
        yield NO_TIME
        return
    starts = [each.dt for each in _values(event, "DTSTART")]
    ends = [each.dt for each in edges] + [max(starts) + each.dt for each in lengths]
    if len({type(each) for each in ends}) > 1 and len(starts) == 1:
        return  # The library reads a day beside a time as its midnight.
    if len(edges + lengths) > 2 or len(starts) > 1:
        _set_period(event, min(ends), max(ends))
        if len(set(ends)) > 2:
            yield TWO_TIMES
    # An end is exclusive, but some programs give a one-day event its own day as the end.
    if not isinstance(starts[0], datetime) and max(ends) == starts[0]:
        _set_period(event, min(ends), starts[0] + _DAY)


def _days(text: bytes) -> list[date]:
    days = []
    for found in _DATE.findall(text):
        with suppress(ValueError):
            days.append(date.fromisoformat(found.decode()))
    return days


def _is_garbled(event: Event, names: str) -> bool:
    """Whether the library dropped such a line, as it could not even split it."""
    return any(not name and re.search(f"'({names})", text.upper()) for name, text in event.errors)


def _set_period(event: Event, start: date, end: date) -> None:
    for name in ("DTSTART", "DTEND", "DURATION"):
        event.pop(name, None)
    event.add("DTSTART", start)
    event.add("DTEND", end)


def _exceptions(event: Event) -> Iterator[str]:
    if isinstance(event.get("RECURRENCE-ID"), vBroken):
        event["UID"] = f"{event.get('UID')} {event.pop('RECURRENCE-ID')}"  # An event of its own.
        yield NO_EXCEPTION
    for moved in _values(event, "RECURRENCE-ID"):
        if "RANGE" in moved.params and abs(moved.dt.year - event.start.year) > _MOST_YEARS:
            raise OverflowError(_TOO_LONG)
    if _drop_broken(event, "EXDATE"):
        yield NO_EXCEPTION


def _rules(event: Event) -> Iterator[str]:
    doubtful = _drop_broken(event, "RDATE") or _is_garbled(event, "RRULE|RDATE")
    start = _values(event, "DTSTART")[0].dt
    for extra in (each for value in _values(event, "RDATE") for each in value.dts):
        if type(extra.dt) is date and isinstance(start, datetime):
            extra.dt = datetime.combine(extra.dt, start.timetz())
    rules = [_DAILY] * doubtful
    for value in _values(event, "RRULE"):
        text = str(value) if isinstance(value, vBroken) else value.to_ical().decode()
        text = "".join(text.upper().split())  # Exchange writes "BYDAY=MO, TU".
        if re.search("FREQ=(SECOND|MINUTE)LY", text) or _spans_ages(event, text):
            raise OverflowError(_TOO_LONG)
        try:
            rules += _gregorian(text) if text else []
        except (ValueError, TypeError):
            until = _days(text.partition("UNTIL=")[2].encode())
            rules.append(vRecur(FREQ="DAILY", UNTIL=until[0] + _DAY) if until else _DAILY)
            doubtful = True
    event.pop("RRULE", None)
    for rule in rules:
        event.add("RRULE", rule)
    if doubtful:
        yield NO_RULE


def _spans_ages(event: Event, rule: str) -> bool:
    """As after a slip in a year. Birthdays without a year do start in 1604, but are few."""
    is_vast = event.start.year < 1900 or event.end.year - event.start.year > _MOST_YEARS
    return is_vast and "YEARLY" not in rule and rule != ""


def _gregorian(text: str) -> list[vRecur]:
    """Rules that cover this one. Raises if it is malformed, or of another calendar."""
    rule = vRecur.from_ical(text)
    if rule.pop("RSCALE", ["GREGORIAN"]) != ["GREGORIAN"]:
        raise ValueError("not Gregorian")
    (skip,) = rule.pop("SKIP", ["OMIT"])
    if rule.get("COUNT", [0])[0] < 0:  # Some programs' way to say "forever".
        del rule["COUNT"]
    if int(rule.get("INTERVAL", [1])[0]) < 1:
        raise ValueError("no interval")
    text = rule.to_ical().decode()
    rrulestr(text, ignoretz=True)
    rules = [rule] if _ever_falls(text) else []
    moved_to = _SKIPS_TO.get(skip)
    return [*rules, vRecur(FREQ="MONTHLY", BYMONTHDAY=moved_to)] if moved_to else rules


def _ever_falls(rule: str) -> bool:
    """The library would look for 30 February until the year 9999.

    Weekdays and leap days repeat every 28 years, so its last years are enough to tell.
    """
    days = [part for part in rule.split(";") if not part.startswith(("COUNT", "UNTIL", "INTERVAL"))]
    return any(rrulestr(";".join(days), dtstart=datetime(9970, 1, 1, tzinfo=UTC)))


def _drop_broken(event: Event, name: str) -> bool:
    """Remove the values that cannot be read. True if any of them was more than empty."""
    values = _values(event, name)
    event.pop(name, None)
    if sound := [each for each in values if not isinstance(each, vBroken)]:
        event[name] = sound
    return any(isinstance(each, vBroken) and each.strip() for each in values)


def _values(event: Event, name: str) -> list[Any]:
    found = event.get(name, [])
    return found if isinstance(found, list) else [found]
