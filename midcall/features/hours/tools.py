"""When the business is open."""

from collections.abc import Iterator, Sequence
from datetime import date, time, timedelta
from itertools import groupby

from midcall import Call, Day, Span, Toolbox
from midcall.business.agenda import Agenda
from midcall.business.info import BusinessInfo
from midcall.translation import N_

box = Toolbox()


@box.read()
def opening_hours(
    call: Call, agenda: Agenda, info: BusinessInfo | None, when: Day | None = None
) -> str:
    """Say when the business is open: on one day, or in a usual week if no day is given."""
    today = call.now.date()
    said = [on_day(call, agenda, when)] if when else list(usual_week(call, agenda))
    differs_today = list(agenda.usual_hours(today.weekday())) != list(agenda.hours_on(today))
    if not said or (differs_today and not when):
        said.append(on_day(call, agenda, today))
    if info and when in (None, today):
        said.insert(0, call.say("{notice}", notice=info.notice(call)))
    return " ".join(said)


def on_day(call: Call, agenda: Agenda, day: date) -> str:
    coming = (day + timedelta(days=n) for n in range(366))
    opens = next(filter(agenda.hours_on, coming), None)
    if opens is None:
        return call.say("hours.closed", day=day)
    phrase = "hours.open" if opens == day else "hours.closed_until"
    return call.say(phrase, day=day, opens=opens, times=spoken(agenda.hours_on(opens)))


def usual_week(call: Call, agenda: Agenda) -> Iterator[str]:
    """One sentence for each run of days that have the same hours."""
    monday = call.now.date() - timedelta(days=call.now.weekday())
    week = [monday + timedelta(days=n) for n in range(7)]
    for spans, run in groupby(week, lambda day: agenda.usual_hours(day.weekday())):
        first, *others = run
        if spans and others:
            phrase = "hours.two_days" if len(others) == 1 else "hours.days"
            yield call.say(phrase, first=first, last=others[-1], times=spoken(spans))
        elif spans:
            yield call.say("hours.day", day=first, times=spoken(spans))


def spoken(spans: Sequence[tuple[time, time]]) -> list[Span]:
    return [Span(start, time(0) if end == time.max else end) for start, end in spans]


# The names and arguments above as the console shows them, for its translations.
TITLES = (N_("Opening hours"),)
