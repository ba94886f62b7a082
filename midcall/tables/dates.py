"""Dates and times in a column, as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cache, lru_cache

from midcall.matching.vocabulary import vocabulary
from midcall.speech import LANGUAGES, hear_past_date
from midcall.speech.context import MONTH_FIRST
from midcall.speech.text import fold
from midcall.tables.cells import Cell
from midcall.tables.table import TableError

_FIGURES = re.compile(r"(?:[^\W\d]+\.?,? )?(\d\d?)[-./ ]+(\d\d?)[-./ ]+\d\d")
_TIME = re.compile(r"(?<![T ])[T ]+\d\d?:\d\d.*")
_CLOCK = re.compile(r"(?:^|(?<=[ t]))(\d\d?)[:hu](\d\d)(?::[\d.]+)? ?(?:([ap])\.?m\.?|uh?u?r)?$")
_CLOCK_WITH_POINT = re.compile(r"^([01]?\d|2[0-3])\.([0-5]\d)$")
# A spreadsheet's own count of days, which shows when a cell has lost its format.
_SERIAL = re.compile(r"\d{5}(?:[.,]0+)?")
_SERIAL_WITH_TIME = re.compile(r"[2-7]\d{4}(?:[.,]\d+)?|0[.,]\d+")
_DAY_ZERO = date(1899, 12, 30)


class DateColumn:
    """The column itself settles whether 03/04 is in March or April; failing that, the country."""

    def __init__(self, where: str, cells: Iterable[tuple[int, Cell]], country: str | None) -> None:
        """Raises TableError if the order of day and month is mixed, or cannot be known."""
        either = day_first = month_first = None
        for row, cell in cells:
            if found := _FIGURES.match(str(cell)):
                one, other = int(found[1]), int(found[2])
                either = either or row
                day_first = day_first or (row if other <= 12 < one <= 31 else None)
                month_first = month_first or (row if one <= 12 < other <= 31 else None)
        if day_first and month_first:
            raise TableError(
                f"{where}: row {day_first} has the day first and row {month_first} the month. "
                "Write them all in one way"
            )
        if either and not (day_first or month_first or country):
            raise TableError(
                f"{where}: row {either} could have the day or the month first. "
                "Set `region`, or write dates as YYYY-MM-DD"
            )
        self._order_of = "US" if month_first else "GB" if day_first else country

    def past(self, cell: Cell, today: date) -> date | None:
        return past_date(str(cell), today, self._order_of)

    def when(self, cell: Cell) -> date | time:
        """A day, a time or both. Raises ValueError, with the cause, for anything less."""
        text = str(cell)
        if counted := from_serial(cell):
            return counted
        with suppress(ValueError):
            return datetime.fromisoformat(text) if ":" in text else date.fromisoformat(text)
        text = _CLOCK_WITH_POINT.sub(r"\1:\2", fold(text))
        with suppress(ValueError, OverflowError):
            if not (found := _CLOCK.search(text)):
                return self._day(text)
            hour = int(found[1]) % 12 + 12 * (found[3] == "p") if found[3] else int(found[1])
            clock, day = time(hour, int(found[2])), text[: found.start()]
            return datetime.combine(self._day(day), clock) if day else clock
        raise ValueError("is no time, and no date with its year")

    def _day(self, text: str) -> date:
        figures = re.findall(r"\d+", text)
        named = [_months()[word] for word in re.findall("[a-z]+", text) if word in _months()]
        if named and len(figures) == 2:  # The last, since "mar" is a Tuesday too.
            figures.insert(1, named[-1])
        elif self._order_of in MONTH_FIRST and len(figures) == 3 and len(figures[0]) < 4:
            figures[:2] = figures[1], figures[0]
        day, month, year = figures[::-1] if figures and len(figures[0]) == 4 else figures
        if len(year) not in (2, 4):
            raise ValueError
        century = 0 if len(year) == 4 else 2000 if int(year) < 70 else 1900
        return date(century + int(year), int(month), int(day))


def from_serial(cell: Cell) -> date | time | None:
    """What a spreadsheet's count of days stands for. None if the cell cannot be one."""
    if not _SERIAL_WITH_TIME.fullmatch(text := str(cell)):
        return None
    days = float(text.replace(",", "."))
    moment = datetime.combine(_DAY_ZERO, time()) + timedelta(minutes=round(days * 24 * 60))
    return moment.time() if days < 1 else moment.date() if days.is_integer() else moment


@cache
def _months() -> dict[str, str]:
    """Their numbers, by their names and abbreviations in all languages."""
    tables = (vocabulary(language).months for language in LANGUAGES)
    return {words[0]: number[0] for table in tables for words, number in table.items()}


@lru_cache(maxsize=40_000)  # A century of days, for a check of every row.
def past_date(cell: str, today: date, country: str | None) -> date | None:
    """The date that a cell holds, as `country` orders it. None unless it is one up to today."""
    cell = _TIME.sub("", cell.strip())
    if _SERIAL.fullmatch(cell):
        day = _DAY_ZERO + timedelta(int(cell[:5]))
        return day if day <= today else None
    for language in LANGUAGES if re.search(r"[^\W\d]{3}", cell) else ["en"]:
        if readings := hear_past_date(cell, today, language, country):
            return readings[0] if len(readings) == 1 else None
    return None
