"""Which days a phrase's facts can mean.

- `year` (with `century`), `month`, `day` (-1 is the last), `weekday`, `week`: as on a calendar.
- `days`, `weeks`, `months`, `years`: counted from the present one; tomorrow is `days=1`.
- `which` weekday: 1 the coming, 2 the "next", -1 the last; `weekdays`: so many of them ahead;
  `nth`: of the month.
- `add_days` and the like, with `sign`: a distance from today or, if `anchored`, from the rest.
  With `later` it counts from the moment under discussion, and with `rough` it is approximate.
  With `up_to` it is any distance up to that number: "in two or three weeks".
- `every`: any such weekday. `stage`: a period's start, middle or end (1 to 3), or its first or
  second half (4 and 5).
- `week_of_month` (5 is the last); `its_week`: the week around the day; `workday`: Monday to Friday.
- `feast`: the day was named as a holiday. `easter`, with `day=0`: so many days after Easter Sunday.
- `beside`: the weekday is the first after the day (1) or the last before it (-1).
- `order`: figures that were read day first (1) or month first (2).
"""

from calendar import monthrange
from datetime import date, timedelta

from dateutil.easter import easter

from midcall.speech.grammar import Facts

DISTANCES = frozenset({"add_days", "add_weeks", "add_months", "add_years"})
_PERIODS = frozenset({"weeks", "week", "months", "month", "years", "year"})
_FIXED = DISTANCES | {"days", "weeks", "months", "years", "year", "which", "weekdays"}
_ONE_DAY = DISTANCES | {"days", "day", "weekday"}
_WEEK = timedelta(weeks=1)
# Each stage's first and last day in a week, and in a month. They overlap, as people's ideas do.
_STAGES = {
    None: ((0, 6), (1, 31)),
    1: ((0, 2), (1, 12)),
    2: ((1, 3), (12, 20)),
    3: ((3, 6), (23, 31)),
    4: ((0, 2), (1, 16)),
    5: ((2, 6), (15, 31)),
}
# From this many days on, "in a month" or "in six weeks" no longer means one day.
_VAGUE_DAYS = 30
_MOST_GIVE_DAYS = 31


def is_complete(facts: Facts) -> bool:
    """False for "two days after" with no day to count from."""
    return "anchored" not in facts or not facts.keys().isdisjoint({"days", "day", "weekday"})


def names_one_day(facts: Facts) -> bool:
    return not _ONE_DAY.isdisjoint(facts)


def names_period(facts: Facts) -> bool:
    return not _PERIODS.isdisjoint(facts)


def days(facts: Facts, today: date) -> list[date]:
    """Every day meant, for facts that name a day. Empty if they contradict each other."""
    if "its_week" in facts:
        named = days({f: v for f, v in facts.items() if f not in ("its_week", "weekday")}, today)
        return [day for each in named for day in _week_of(each) if _weekday_holds(day, facts)]
    if step := facts.get("beside"):
        named = days({f: v for f, v in facts.items() if f not in ("beside", "weekday")}, today)
        near = (each + timedelta(step * count) for each in named for count in range(1, 8))
        return [day for day in near if day.weekday() == facts["weekday"]]
    if "up_to" in facts:
        return _in_range(facts, today)
    if not DISTANCES.isdisjoint(facts):
        return _at_distance(facts, today)
    if "days" in facts:
        found = [today + timedelta(facts["days"])]
    elif "easter" in facts:
        year = year_of(facts, today)
        years = [year] if year else [today.year, today.year + 1]
        feasts = [easter(each) + timedelta(facts["easter"]) for each in years]
        coming = [day for day in feasts if year or day >= today][:1]
        return [day for day in coming if _weekday_holds(day, facts)]
    elif "weeks" in facts:
        found = _week_of(today + facts["weeks"] * _WEEK)
    elif "week" in facts:
        ahead = (day for weeks in range(54) for day in _week_of(today + weeks * _WEEK))
        found = [day for day in ahead if day.isocalendar().week == facts["week"]][:7]
    elif "day" in facts or "nth" in facts:
        return _in_month(facts, today)
    elif names_period(facts) or "weekday" not in facts:
        return []
    else:
        found = _weekdays(facts, today)
    return [day for day in found if _agrees(day, facts, today)]


def fits_day(day: date, facts: Facts, today: date) -> bool:
    vague = names_period(facts) and not facts.keys() & (_ONE_DAY - {"weekday"} | {"nth"})
    # "Thursday" looks ahead when booking, but may look back when asking about an order.
    looks_back = day < today and _FIXED.isdisjoint(facts)
    if vague or looks_back or "every" in facts or not names_one_day(facts):
        return _agrees(day, facts, today)
    if nearby := give(facts):
        return any(abs(day - meant) <= nearby for meant in days(facts, today))
    return day in days(facts, today) and ("day" not in facts or _weekday_holds(day, facts))


def give(facts: Facts) -> timedelta:
    """How far a day may lie from the one that a vague distance works out to."""
    if DISTANCES.isdisjoint(facts) or facts.keys() & {"day", "weekday", "days"}:
        return timedelta()
    weeks, months, years = (facts.get(f"add_{unit}", 0) for unit in ("weeks", "months", "years"))
    length = 7 * weeks + 30 * months + 365 * years
    if "rough" in facts:
        length += facts.get("add_days", 0)
        return timedelta(min(max(length // 4, 1), _MOST_GIVE_DAYS))
    if length < _VAGUE_DAYS or "add_days" in facts:
        return timedelta()
    return timedelta(min(max(length // 12, 3), _MOST_GIVE_DAYS))


def period(facts: Facts, today: date) -> tuple[date, date]:
    """The first and last day of the week, month or year that the facts name."""
    in_week, in_month = _STAGES[facts.get("stage")]
    if facts.keys() & {"weeks", "week"}:
        whole = days({fact: facts[fact] for fact in facts.keys() & {"weeks", "week"}}, today)
        return (whole[in_week[0]], whole[in_week[1]]) if whole else (date.max, date.min)
    if week := facts.get("week_of_month"):
        # Two days either way, since some count whole weeks from Monday.
        in_month = (max(7 * week - 8, 1), 7 * week + 2) if week < 5 else (22, 31)
    year = year_of(facts, today)
    if "months" in facts:
        month = add_months(today, facts["months"])
    elif "month" in facts:
        month = date(year or today.year + (facts["month"] < today.month), facts["month"], 1)
    else:
        return date(year or today.year, 1, 1), date(year or today.year, 12, 31)
    length = monthrange(month.year, month.month)[1]
    return month.replace(day=in_month[0]), month.replace(day=min(in_month[1], length))


def _weekday_holds(day: date, facts: Facts) -> bool:
    return "anchored" in facts or facts.get("weekday", day.weekday()) == day.weekday()


def _agrees(day: date, facts: Facts, today: date) -> bool:
    if "easter" in facts:
        return day == easter(day.year) + timedelta(facts["easter"])
    is_last = day.day + 7 > monthrange(day.year, day.month)[1]
    actual = {
        "month": day.month,
        "day": -1 if facts.get("day") == -1 and (day + timedelta(1)).day == 1 else day.day,
        "weekday": day.weekday(),
        "workday": day.weekday() < 5,
        "week": day.isocalendar().week,
        "nth": -1 if facts.get("nth") == -1 and is_last else (day.day + 6) // 7,
        "weeks": ((day - today).days + today.weekday()) // 7,
        "months": (day.year - today.year) * 12 + day.month - today.month,
    }
    same = all(facts.get(fact, value) == value for fact, value in actual.items())
    return same and year_of(facts, today) in (None, day.year)


def year_of(facts: Facts, today: date) -> int | None:
    if "year" not in facts:
        return today.year + facts["years"] if "years" in facts else None
    year = facts["year"]
    if year >= 100 or "century" in facts:
        return facts.get("century", 0) * 100 + year
    latest = today.year + 20
    return latest - (latest - year) % 100


def _week_of(day: date) -> list[date]:
    return [day + timedelta(weekday - day.weekday()) for weekday in range(7)]


def _weekdays(facts: Facts, today: date) -> list[date]:
    first = today + timedelta((facts["weekday"] - today.weekday()) % 7)
    coming = first if first > today else first + _WEEK
    if "weekdays" in facts:
        return [coming + (facts["weekdays"] - 1) * _WEEK]
    match facts.get("which"):
        case -1:
            return [first - _WEEK]
        case 1:
            return [coming]
        case 2:
            # Speakers disagree while the coming one is still in this week, or is tomorrow.
            disputed = coming in _week_of(today) or (coming - today).days == 1
            return [coming, coming + _WEEK] if disputed else [coming]
    return sorted({first, coming})


def add_months(day: date, months: int) -> date:
    """The same day so many months on, or that month's last."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def _day_of(month: date, facts: Facts) -> date | None:
    length = monthrange(month.year, month.month)[1]
    if "nth" in facts:
        numbers = range(1 + (facts["weekday"] - month.weekday()) % 7, length + 1, 7)
        index = facts["nth"] - 1 if facts["nth"] > 0 else -1
        return month.replace(day=numbers[index]) if index < len(numbers) else None
    number = length if facts["day"] == -1 else facts["day"]
    return month.replace(day=number) if number <= length else None


def _in_month(facts: Facts, today: date) -> list[date]:
    year = year_of(facts, today)
    if "months" in facts:
        months = [add_months(today.replace(day=1), facts["months"])]
    elif "month" in facts:
        # Five years reach the next 29 February.
        years = [year] if year else range(today.year, today.year + 5)
        months = [date(each, facts["month"], 1) for each in years]
    else:
        months = [add_months(today.replace(day=1), ahead) for ahead in range(15)]
    found = [day for month in months if (day := _day_of(month, facts))]
    if len(months) == 1:
        return [day for day in found if _agrees(day, facts, today)]
    ahead = [day for day in found if day >= today]
    agreeing = [day for day in ahead if _agrees(day, facts, today)]
    if agreeing[:1] == ahead[:1]:
        return agreeing[:1]
    if "month" in facts:
        return [day for day in found if day < today and _agrees(day, facts, today)]
    # "Friday the 13th" when the next 13th is a Tuesday: months away, or a slip. Worth a question.
    return [ahead[0], agreeing[0]] if agreeing else []


def _in_range(facts: Facts, today: date) -> list[date]:
    """Every day from the shorter distance to the longer one, or each such weekday."""
    near = {fact: value for fact, value in facts.items() if fact != "up_to"}
    far = near | dict.fromkeys(DISTANCES & facts.keys(), facts["up_to"])
    if not (ends := days(near, today) + days(far, today)):
        return []
    between = (min(ends) + timedelta(count) for count in range((max(ends) - min(ends)).days + 1))
    return [day for day in between if _weekday_holds(day, facts)]


def _at_distance(facts: Facts, today: date) -> list[date]:
    sign = facts.get("sign", 1)
    months = sign * (facts.get("add_months", 0) + 12 * facts.get("add_years", 0))
    length = sign * timedelta(facts.get("add_days", 0), weeks=facts.get("add_weeks", 0))
    rest = {fact: value for fact, value in facts.items() if fact not in DISTANCES}
    if "anchored" in facts and "days" not in facts:
        return [add_months(day, months) + length for day in days(rest, today)]
    target = add_months(today + timedelta(rest.pop("days", 0)), months) + length
    if "day" in rest and months and not length:
        return days(rest | {"months": months}, today)
    if "weekday" in rest and "day" not in rest and not months and length.days % 7 == 0:
        # "Thursday in two weeks": in that calendar week, or two weeks after the coming one.
        return sorted({_week_of(target)[rest["weekday"]], _weekdays(rest, today)[0] + length})
    return [target] if _agrees(target, rest, today) else []
