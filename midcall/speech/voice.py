"""Any value in words: the value's type chooses how."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from enum import Enum
from itertools import groupby

from midcall.speech.numerals import Numerals, sayable
from midcall.speech.say_figures import Figures
from midcall.speech.say_signs import Speller
from midcall.speech.say_when import DateSpeaker
from midcall.speech.text import Respelling, Table
from midcall.speech.values import (
    AllOf,
    AnyOf,
    Between,
    EmailAddress,
    InZone,
    Money,
    PhoneNumber,
    Reference,
    Span,
)

_ROUGHLY = Context(prec=2, rounding=ROUND_HALF_UP)
# Of a list that is longer than a listener can hold, a few are said and the rest counted.
_LONGEST_LIST = 8
_FEW = 5


def local(moment: datetime, now: datetime) -> datetime:
    """`moment` in the business's zone; a naive one is taken to be in it already."""
    return moment.astimezone(now.tzinfo) if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)


class Speaker:
    """Puts values into the words of one language, from its table."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self.numerals = Numerals(table)
        self._put = self.numerals.put
        self._calendar = DateSpeaker(table, self.numerals)
        self._speller = Speller(table, self.numerals)
        self._as_object = Respelling(table["words"].get("object", ()))
        self.figures = Figures(table, self.say, self._calendar, self._speller)

    def say(self, value: object, now: datetime, form: str = "") -> str:
        match value:
            case Enum():
                return self.say(value.value, now, form)
            case str() if "|" in form:
                if not re.fullmatch(r"-?\d{1,12}(\.\d+)?", value):
                    raise TypeError(f"the plural {form!r} needs a number or a list, not text")
                return self._number(Decimal(value), form)
            case PhoneNumber():
                return self._speller.phone(value, form)
            case EmailAddress():
                return self._speller.email(value, form)
            case str() | int() if isinstance(value, Reference) or form in ("digits", "spelled"):
                return self._speller.reference(str(value), form)
            case str():
                return self.figures.in_words(value, now)
            case bool() if "|" not in form:
                return str(self._table["words"]["yes" if value else "no"])
            case int() | Decimal() | float():
                return self._number(
                    Decimal(str(value)) if isinstance(value, float) else value, form
                )
            case Between(end=datetime()) if form in ("", "on", "of", "full"):
                return self._calendar.day_and(
                    self._window(value, now), value.date(), now.date(), form
                )
            case datetime():
                return self._calendar.moment(local(value, now), now.date(), form)
            case date():
                return self._calendar.day(value, now.date(), form)
            case time():
                return self._calendar.clock(value, form)
            case timedelta() | Money() if form == "object":
                return self._as_object(self.say(value, now))
            case timedelta():
                return self._duration(value, form)
            case Money():
                return self._money(
                    sayable(Decimal(str(value.amount))), value.currency.upper(), form
                )
            case InZone():
                return self._in_zone(value, now, form)
            case Span():
                return self._span(value.start, value.end, now, form)
            case AnyOf():
                return self._list(value.items, now, form, "or")
            case list() | tuple():
                return self._list(value, now, form, "or" if form == "or" else "and")
        raise TypeError(f"a value of type {type(value).__name__} cannot be said")

    def _number(self, number: int | Decimal, form: str) -> str:
        if "|" in form:
            return self.numerals.count(number, form)
        if form == "about" and (rough := _ROUGHLY.create_decimal(number)) != number:
            return self._about(self.numerals.number(rough))
        return self.numerals.number(number, form)

    def _about(self, said: str) -> str:
        return self._put(self._table["words"]["about"], value=said)

    def _duration(self, length: timedelta, form: str) -> str:
        if form == "about":
            units = (timedelta(days=1), timedelta(hours=1), timedelta(minutes=1))
            unit = next((unit for unit in units if abs(length) >= 2 * unit), timedelta(seconds=1))
            if (rough := round(length / unit) * unit) != length:
                return self._about(self._duration(rough, ""))
        said = self._join(self._calendar.duration(length), "and")
        return self._put(self._table["numbers"]["minus"], number=said) if length.days < 0 else said

    def _money(self, amount: Decimal, currency: str, form: str) -> str:
        if form == "about" and (rough := _ROUGHLY.create_decimal(amount)) != amount:
            return self._about(self._money(rough, currency, ""))
        if amount < 0:
            said = self._money(amount.copy_abs(), currency, "")
            return self._put(self._table["numbers"]["minus"], number=said)
        money = self._table["money"]
        if currency not in money["currencies"]:
            return f"{self.numerals.number(amount)} {self._speller.reference(currency)}".rstrip()
        unit, *small = money["currencies"][currency]
        whole = int(amount)
        cents = (amount - whole) * 100
        if not small or not cents or cents != int(cents):
            return self.numerals.count(amount, unit)
        said = self.numerals.count(cents, small[0])
        if not whole:
            return said
        return self._put(money["both"], units=self.numerals.count(whole, unit), cents=said)

    def _in_zone(self, value: InZone, now: datetime, form: str) -> str:
        here = local(value.moment, now)
        there = here.astimezone(value.zone)
        said = self.say(here, now, form)
        if here.utcoffset() == there.utcoffset():
            return said
        words = self._table["words"]
        city = value.zone.key.rpartition("/")[2].replace("_", " ")
        names = self._table.get("zones", {}).get(value.zone.key)
        name = names.partition("|")[0] if names else self._put(words["zone"], city=city)
        time = self._calendar.clock(there.time(), "at")
        if there.date() != here.date():
            time = f"{self._calendar.day(there.date(), now.date(), 'weekday')} {time}"
        return self._put(words["in_zone"], here=said, there=time, zone=name)

    def _span(self, start: object, end: object, now: datetime, form: str) -> str:
        spans = self._table["spans"]
        if isinstance(start, datetime) and isinstance(end, datetime):
            first, last = local(start, now), local(end, now)
            if first.date() == last.date():
                times = self._span(first.time(), last.time(), now, form)
                if form in ("time", "at"):
                    return times
                day_form = "on" if form == "between" else form
                return self._calendar.day_and(times, first.date(), now.date(), day_form)
        if isinstance(start, date) and start == end:
            return self.say(start, now, "on")
        if form == "between" and not isinstance(start, date):
            return self._put(spans["between"], start=self.say(start, now), end=self.say(end, now))
        if isinstance(start, date | time):
            return f"{self.say(start, now, 'from')} {self.say(end, now, 'until')}"
        opening = self.say(start, now, "" if "|" in form else form)
        return self._put(spans["other"], start=opening, end=self.say(end, now, form))

    def _list(self, items: Sequence[object], now: datetime, form: str, word: str) -> str:
        if "|" in form:
            return self.numerals.count(len(items), form)
        if len(items) > _LONGEST_LIST and not isinstance(items, AllOf):
            few = [self.say(item, now, form) for item in items[:_FEW]]
            rest = self.numerals.count(len(items) - _FEW, self._table["words"][f"{word}_more"])
            return self._join([*few, rest], word)
        moments = [
            item if isinstance(item, Between) else local(item, now)
            for item in items
            if isinstance(item, datetime)
        ]
        if len(moments) < len(items) or form not in ("", "on", "or", "full"):
            return self._join([self.say(item, now, form) for item in items], word)
        days = []
        for day, group in groupby(moments, datetime.date):
            same_day = list(group)
            windows = [each for each in same_day if isinstance(each, Between) and each.end]
            if len(windows) == len(same_day):
                times = self._join([self._window(each, now) for each in windows], word)
            else:
                times = self._times([moment.time() for moment in same_day], word)
            days.append(self._calendar.day_and(times, day, now.date(), form))
        return self._join(days, word, pause=",")

    def _window(self, window: Between, now: datetime) -> str:
        return self._span(window.time(), (window.end or window).time(), now, "between")

    def _times(self, times: list[time], word: str) -> str:
        """Neighbours share their part of the day: "at nine or at ten in the morning"."""
        parts = [*map(self._calendar.part, times), None]
        said = [
            self._calendar.clock(at, "at", part=parts[index] != parts[index + 1])
            for index, at in enumerate(times)
        ]
        return self._join(said, word)

    def _join(self, said: list[str], word: str, pause: str = "") -> str:
        if len(said) < 2:
            return "".join(said)
        words = self._table["words"]
        joint = words[word]
        for sound, other in words.get(f"{word}_before", {}).items():
            if re.match(sound, said[-1], re.IGNORECASE):
                joint = other
        return f"{', '.join(said[:-1])}{pause} {joint} {said[-1]}"
