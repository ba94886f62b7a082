"""Which few free times to offer for what a caller asked, and where to look if there are none."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta

from midcall.business.agenda import OFFERED, spread
from midcall.speech import Between, Window
from midcall.speech.window import Stretch, at_moment
from midcall.toolbox.call import Call

PARTS = {"morning": (0, 12), "afternoon": (12, 18), "evening": (18, 24)}

_DAY = timedelta(days=1)
# An hour before this one is nearer to the evening before than to the morning after.
_DAWN = 4


def from_day(first: date) -> Window:
    return Window((Stretch(first=first),))


def asked_for(call: Call, when: Window | None, part_of_day: str | None) -> Window:
    """Both arguments as one window. Where they contradict each other, `when` says more."""
    window = (when or Window()) & from_day(call.now.date())
    if part_of_day:
        start, end = (60 * hour for hour in PARTS[part_of_day])
        narrowed = window & Window((Stretch(start=start, end=end),))
        if narrowed.stretches and all(map(narrowed.fits, named(window))):
            window = narrowed
    if window.excepted and _turned_down(call, window):
        # "Something else" for the second time rules out the first offer as well.
        heard = [at_moment(each) for each in call.offered(ever=True) if isinstance(each, datetime)]
        window = replace(window, excepted=(*window.excepted, *heard))
    return window


def named(window: Window) -> list[datetime]:
    """The times that were asked for outright. Models write midnight for a day without a time."""
    return [each for each in window.near if window.fits(each) and each.time() != time()]


def is_at(start: datetime, when: datetime) -> bool:
    """Whether an offer is for that moment: it starts then, or is an arrival window that has it."""
    end = start.end if isinstance(start, Between) else None
    return start <= when < end if end else start == when


def is_all_day(window: Window) -> bool:
    """Whether it sets no limit on the time of day."""
    hours = {(each.start, each.end) for each in window.stretches}
    return not window.excepted and hours == {(Stretch.start, Stretch.end)}


def find(call: Call, window: Window, search: Callable[[Window], list[datetime]]) -> list[datetime]:
    """The few to offer from within a window; none if it has nothing free."""
    wanted = named(window)
    day = _day_at_hand(call, window)
    if day and window.fits(day) and (starts := search(window & Window((at_moment(day),)))):
        earlier_than = [each for each in window.near if not window.fits(each)]
        return nearest(starts, earlier_than[0]) if earlier_than else spread(starts)
    starts = search(window)
    if starts and len(wanted) > 1 and not set(wanted) & set(starts):  # A later day may have one.
        starts = search(Window(tuple(map(at_moment, wanted)))) or starts
    return few(starts, window)


def wider(window: Window, now: datetime) -> Iterator[Window]:
    """Where to look when nothing is free in a window: ever further from it, and at last anywhere.

    Other hours on its days come before its hours on other days, unless those hours have passed.
    """
    first, whole = window.first, Stretch()
    minute = 60 * now.hour + now.minute
    has_passed = window.last == now.date() and all(s.end <= minute for s in window.stretches)
    days = [replace(each, start=whole.start, end=whole.end) for each in window.stretches]
    hours = [Stretch(first, start=each.start, end=each.end) for each in window.stretches]
    steps = [hours] if has_passed else [days, hours]
    tried = {window.stretches}
    for stretches in map(tuple, [*steps, [Stretch(first)], [Stretch(now.date())]]):
        if stretches not in tried:
            tried.add(stretches)
            yield Window(stretches, window.excepted)
    if window.excepted:
        yield from_day(now.date())


def few(starts: Sequence[datetime], window: Window) -> list[datetime]:
    """A named time that is free, else the nearest to what was asked, else a spread."""
    wanted = named(window)
    if free := [start for start in starts if any(is_at(start, each) for each in wanted)]:
        return free[:OFFERED]
    if wanted and starts:
        # "At three" is also three at night, which is not what the caller is nearest to.
        likeliest = min(wanted, key=lambda when: min(_apart(start, when) for start in starts))
        return nearest(starts, likeliest)
    hours = window.stretches[0]
    if all(60 * start.hour + start.minute < hours.start for start in starts):
        return list(starts[-OFFERED:])
    if all(60 * start.hour + start.minute >= hours.end for start in starts):
        return list(starts[:OFFERED])
    return spread(starts)


def nearest(starts: Sequence[datetime], when: datetime) -> list[datetime]:
    """The few of one day that are closest to the time of day of `when`, in order."""
    past_midnight = len({start.date() for start in [*starts[:1], *starts[-1:]]}) > 1

    def distance(start: datetime) -> timedelta:
        apart = _apart(start, when)
        return min(apart, _DAY - apart) if past_midnight or when.hour < _DAWN else apart

    return sorted(sorted(starts, key=distance)[:OFFERED])


def _apart(start: datetime, when: datetime) -> timedelta:
    """How far their times of day are from each other."""
    return abs(start - datetime.combine(start.date(), when.timetz()))


def _turned_down(call: Call, window: Window) -> list[date]:
    """The last offer, if the window rules out all of it."""
    last = call.offered()
    return [] if any(map(window.fits, last)) else last


def _day_at_hand(call: Call, window: Window) -> date | None:
    """After "anything earlier?" or "something else", the day of the offer is tried first."""
    if named(window) or not (window.near or window.excepted) or window.first == window.last:
        return None
    last = _turned_down(call, window)
    return last[0].date() if last and isinstance(last[0], datetime) else None
