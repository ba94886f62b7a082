"""Figures inside free text, which a voice would read as "nine double zero"."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal

from midcall.speech.say_when import Calendar
from midcall.speech.text import Table
from midcall.speech.values import Money, PhoneNumber

_SYMBOLS = {"€": "EUR", "£": "GBP", "$": "USD"}
_DIGIT = re.compile(r"\d")
_FIGURES = r"""
    (?P<iso>\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:\d\d)?)?)(?!\d)
  | (?P<phone>\+[1-9]\d{6,14})(?!\d)
  | (?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?::00)?(?!:?\d)
    (?:\ ?(?P<half>[ap])(?:m\b|\.m\.)|\ ?(?:CLOCK)\b)?(?=(?P<part>\ (?:PART)\b)?)
  | (?P<nth>[1-9]\d{0,2})(?:ORDINAL)\b
  | (?P<minus>(?<!\S)-)?(?:(?P<before>[€£$])\ ?)?
    (?P<number>\d+(?:[.,]\d+)*)(?:\ ?(?P<after>%|[€£$](?!\d)))?
"""


class Figures:
    def __init__(
        self, table: Table, say: Callable[[object, datetime, str], str], calendar: Calendar
    ) -> None:
        self._table = table
        self._say = say
        self._calendar = calendar
        written = table["written"]
        figures = re.sub(
            "CLOCK|PART|ORDINAL", lambda key: written[key[0].lower()].replace(" ", r"\ "), _FIGURES
        )
        self._figures = re.compile(figures, re.VERBOSE | re.IGNORECASE)
        group, point = re.escape(written["group"]), re.escape(written["point"])
        self._grouped = re.compile(rf"[1-9]\d{{0,2}}(?:{group}\d{{3}}){{1,3}}(?:{point}\d+)?")

    def in_words(self, text: str, now: datetime) -> str:
        """Text as it is, but with every figure in words."""
        if not _DIGIT.search(text):
            return text

        def replace(match: re.Match[str]) -> str:
            before = text[max(match.start() - 1, 0) : match.start()]
            after = text[match.end() : match.end() + 1]
            said = self._figure(match, now, in_code=before.isalpha() or "-" in (before, after))
            return " " * before.isalpha() + said + " " * after.isalnum()

        return self._figures.sub(replace, text)

    def _figure(self, match: re.Match[str], now: datetime, *, in_code: bool) -> str:
        if match["iso"]:
            with suppress(ValueError, OverflowError):
                kind = datetime if len(match["iso"]) > 10 else date
                return self._say(kind.fromisoformat(match["iso"].upper()), now, "")
            return self._say(match["iso"], now, "digits")
        if match["phone"]:
            return self._say(PhoneNumber(match["phone"]), now, "")
        if match["hour"]:
            return self._written_time(match)
        if match["nth"]:
            return self._say(int(match["nth"]), now, "ordinal")
        sign = match["before"] or match["after"]
        number = self._written_number(match["number"], is_amount=bool(sign))
        if number is None or (in_code and not sign and len(match["number"]) > 2):
            return f"{self._say(match['number'], now, 'digits')} {sign or ''}".rstrip()
        if match["minus"]:
            number = -number
        if sign in _SYMBOLS:
            return self._say(Money(number, _SYMBOLS[sign]), now, "")
        said = self._say(number, now, "")
        return f"{said} {self._table['words']['percent']}" if sign else said

    def _written_time(self, match: re.Match[str]) -> str:
        hour = int(match["hour"])
        if match["half"] and hour <= 12:
            hour = hour % 12 + 12 * (match["half"].lower() == "p")
        # "2:30" is seldom at night, so its part of the day stays unsaid, as the writer left it.
        unsure = not match["half"] and len(match["hour"]) == 1 and 0 < hour < 8
        part = not (unsure or match["part"])
        return self._calendar.clock(time(hour, int(match["minute"])), "bare", part=part)

    def _written_number(self, figures: str, *, is_amount: bool) -> Decimal | None:
        """None for what is no quantity: a leading zero, a long run, a version number."""
        if self._grouped.fullmatch(figures):
            figures = figures.replace(self._table["written"]["group"], "")
        elif not is_amount and len(figures) > 4 and figures.isdecimal():
            return None
        if re.fullmatch(r"(?:0|[1-9]\d{0,11})(?:[.,]\d{1,6})?", figures):
            return Decimal(figures.replace(",", "."))
        return None
