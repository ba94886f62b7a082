"""Days, clock times and durations as a person says them."""

from datetime import date, datetime, time, timedelta

from midcall.speech.numerals import Numerals
from midcall.speech.text import Table

# Said in December, "the fourth of January" needs no year.
_YEAR_IS_OBVIOUS_DAYS = 90
_CASES = ("on", "of", "from", "until")
_SECONDS = {"day": 86400, "hour": 3600, "minute": 60, "second": 1}


class DateSpeaker:
    """Every value here is already in the business's zone."""

    def __init__(self, table: Table, numerals: Numerals) -> None:
        self._dates = table["dates"]
        self._clock = table["clock"]
        self._durations = table["durations"]
        self._numerals = numerals
        self._put = numerals.put

    def day(self, day: date, today: date, form: str = "", *, weekday: bool = False) -> str:
        """`weekday` names the weekday even of a distant day, as a confirmation must."""
        if form == "weekday":
            return str(self._dates["weekdays"][day.weekday()])
        if form == "weekdays":
            return str(self._dates.get("every", self._dates["weekdays"])[day.weekday()])
        if form == "month":
            return str(self._dates["months"][day.month - 1])
        ahead = (day - today).days
        kind = self._kind(day, today, form, weekday)
        words: dict[str, str | int] = {
            "relative": self._dates["relative"].get(str(ahead), ""),
            "weekday": self.day(day, today, "weekday"),
            "month": self.day(day, today, "month"),
            "day": self._dates.get("first", 1) if day.day == 1 else day.day,
        }
        said = self._put(self._dates["plain"][kind], **words)
        if form in _CASES:
            case = self._dates[form]
            said = self._put(case.get(kind) or case["other"], plain=said, **words)
        obvious = day.year == today.year or 0 < ahead <= _YEAR_IS_OBVIOUS_DAYS
        if form == "full" or not (obvious or kind == "relative"):
            said = self._put(self._dates["with_year"], date=said, year=day.year)
        return self._numerals.respell(said)

    def _kind(self, day: date, today: date, form: str, weekday: bool) -> str:
        ahead = (day - today).days
        if form in ("full", "date"):
            return form
        if str(ahead) in self._dates["relative"]:
            return "relative"
        if 0 < ahead <= 6 - today.weekday():
            return "this"
        return "weekday" if weekday or 0 < ahead <= 14 else "date"

    def part(self, at: time) -> str:
        """The pattern that adds the part of the day; times such as noon need none."""
        if f"{at:%H:%M}" in self._clock["named"] or self._named_hour(at):
            return "{time}"
        parts = self._clock["parts"]
        return str(parts[max((hour for hour in parts if int(hour) <= at.hour), key=int)])

    def clock(self, at: time, form: str = "", *, part: bool = True) -> str:
        said = self._clock["named"].get(f"{at:%H:%M}") or self._face(at)
        if part:
            said = self._put(self.part(at), time=said)
        cases = self._clock["cases"]
        pattern = cases.get("at" if form == "on" else form, cases["plain"])
        return self._numerals.respell(self._put(pattern, time=said))

    def _face(self, at: time) -> str:
        pattern = self._minutes(at)
        if name := self._named_hour(at):
            return self._put(pattern, hour=name, next=name, minute=at.minute)
        hour, following = at.hour, at.hour + 1
        if self._clock["hours"] == 12:
            hour, following = hour % 12 or 12, following % 12 or 12
        return self._put(pattern, hour=hour, next=following, minute=at.minute)

    def _minutes(self, at: time) -> str:
        minutes = self._clock["minutes"]
        return str(minutes.get(str(at.minute)) or minutes["few" if at.minute < 10 else "other"])

    def _named_hour(self, at: time) -> str | None:
        """Noon or midnight, where a language counts minutes from them: "mezzanotte e mezza"."""
        if not self._clock.get("counts_from_named"):
            return None
        hour = (at.hour + ("{next" in self._minutes(at))) % 24
        name: str | None = self._clock["named"].get(f"{hour:02}:00")
        return name

    def moment(self, moment: datetime, today: date, form: str = "") -> str:
        if form in ("time", "at"):
            return self.clock(moment.time(), form)
        if form in ("day", "date", "weekday", "weekdays", "month"):
            return self.day(moment.date(), today, form, weekday=True)
        return self.day_and(self.clock(moment.time(), "at"), moment.date(), today, form)

    def day_and(self, times: str, day: date, today: date, form: str) -> str:
        """A day, then times that are already in words."""
        short = self._kind(day, today, form, weekday=True) == "relative"
        pattern = self._dates["relative_with_time" if short else "with_time"]
        return self._put(pattern, day=self.day(day, today, form, weekday=True), time=times)

    def count(self, number: int, unit: str) -> str:
        """So many years, months, weeks or smaller units."""
        return self._numerals.count(number, self._durations[unit])

    def duration(self, length: timedelta) -> list[str]:
        """The parts of a duration, largest first, to be said as a list."""
        left = round(abs(length.total_seconds()))
        if named := self._durations["named"].get(str(left)):
            return [named]
        parts = []
        for unit, seconds in _SECONDS.items():
            count, left = divmod(left, seconds)
            if count:
                parts.append(self.count(count, unit))
        return parts or [self.count(0, "minute")]
