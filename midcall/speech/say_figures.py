"""Figures inside free text, which a voice would read as "nine double zero"."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from midcall.speech.say_signs import Speller
from midcall.speech.say_when import DateSpeaker
from midcall.speech.text import Table
from midcall.speech.values import Money, PhoneNumber

_SYMBOLS = {"€": "EUR", "£": "GBP", "$": "USD"}
_DIGIT = re.compile(r"\d")
# `dialled` is a number with a prefix, or in the groups of North America, Spain or Italy,
# that is no date, time or decimal.
_FIGURES = r"""
    (?P<iso>\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:\d\d)?)?)(?!\d)
  | (?P<phone>\+[1-9]\d{6,14})(?!\d)
  | (?<![\w-])(?-i:P(?=T?\d)
        (?:(?P<year>\d{1,3})Y)?(?:(?P<month>\d{1,3})M)?(?:(?P<week>\d{1,3})W)?(?:(?P<day>\d{1,4})D)?
        (?:T(?=\d)(?:(?P<h>\d{1,4})H)?(?:(?P<m>\d{1,5})M)?(?:(?P<s>\d{1,6})S)?)?
    )(?<=[YMWDHS])(?![\w-])
  | (?<![\w,.-])(?=(?:\D{0,4}\d){6})
    (?!\d\d(?:\.\d\d|[./-]\d\d?[./-]\d{2,4})(?![./-]?\d)|0\.|\d\d\.\d\d-)
    (?P<dialled>
        (?:\+[1-9]\d{0,2}|\(?0\d{1,4}\)?)(?:(?:[\ ./-]|\ ?\(0\)\ ?|\ [/-]\ )\d{1,8}){1,6}
      | (?:1[ -])?(?:\(\d{3}\)\ ?|\d{3}[ .-])\d{3}[ .-]\d{4}
      | \d{3}-\d{4}(?<!00) | 116\ ?1\d\d
      | [6-9]\d\d(?:\ \d\d){3} | 3\d\d\ \d{3}\ ?\d{4} | [6-9]\d\d\ \d{3}\ (?!000)\d{3}
    )(?![:\d]|[.,]\d)
  | (?P<hour>[01]?\d|2[0-3])
    (?::|\.(?=\d\d(?:(?:\ ?-\ ?|\ RANGE\ )\d\d?\.\d\d)?\ ?(?:CLOCK|[ap]m)\b))
    (?P<minute>[0-5]\d)(?::00)?(?!:?\d)
    (?:\ ?(?P<half>[ap])(?:m\b|\.m\.)|\ ?(?:CLOCK)\b)?(?=(?P<part>\ (?:PART)\b)?)
  | (?P<nth>[1-9]\d{0,2})(?:ORDINAL)(?!\w)
  | (?<![\w,./-])(?P<count>[1-9]\d{0,2})
    (?-i:\ (?P<unit>UNIT)(?![\w-])|\ ?h(?:00|(?P<past>[0-5]\d))?\b)
  | (?P<minus>(?<!\S)-)?(?:(?P<before>[€£$])\ ?)?
    (?P<number>\d+(?:[.,]\d+)*)(?:,-(?!\d))?(?:\ ?(?P<after>%|[€£$](?!\d)))?
"""
_END = r"[€£$]?(?:\d\d?[.:h]\d\d|[1-9]\d{0,2}(?:[.,]\d\d?)?)(?:\ ?[ap]m|h)?"
# Not within a code, a date or a phone number.
_RANGE = re.compile(rf"(?<![\w.,:/+-])(?<![\d)]\ )({_END})[-–]({_END})(?![\w/-]|[.,\ ]\d)")
_OPENING_HOURS = re.compile(r"[01]?\d\.[03]0[-–](?:1[2-9]|2[0-3])\.[03]0")
_UNITS = ("year", "month", "week", "day", "hour", "minute", "second")
# Emergency and service lines, which are digits wherever a text speaks of calling.
_SHORT_LINES = frozenset(
    {
        "101",
        "110",
        "111",
        "112",
        "113",
        "115",
        "117",
        "118",
        "144",
        "211",
        "311",
        "911",
        "988",
        "999",
    }
)
# How far from a number the words that explain it are looked for.
_NEARBY = 80
_NEVER = "(?!)"


class Figures:
    def __init__(
        self,
        table: Table,
        say: Callable[[object, datetime, str], str],
        calendar: DateSpeaker,
        speller: Speller,
    ) -> None:
        self._table = table
        self._say = say
        self._calendar = calendar
        self._speller = speller
        written = table["written"]
        self._calling, self._call, self._year, self._house, self._dotted = (
            re.compile(pattern.format(written.get(key, _NEVER)), re.IGNORECASE)
            for key, pattern in (
                ("calling", r"\b(?:{})\b"),
                ("call", r"\b(?:{}):? $"),
                ("before_year", r"\b(?:{}),? $"),
                ("after_house_number", r"[a-z]? (?:{})\b"),
                ("before_time", r"\b((?:{}) [012]?\d)\.(?=[0-5]\d\b(?![.,]\d))"),
            )
        )
        # Where a number agrees with its noun, these are the nouns whose gender is known.
        self._units = {
            plural.rpartition(" ")[2]: unit
            for unit in _UNITS
            for plural in table["durations"][unit].split("|")
            if "masculine" in table["numbers"]["rules"] or "#f" in plural
        }
        self._dot_ending: str = written.get("dot_ending", "")
        self._to = written.get("range", "-")
        words = {**written, "range": self._to, "unit": "|".join(self._units) or _NEVER}
        figures = re.sub(
            "CLOCK|PART|ORDINAL|RANGE|UNIT",
            lambda key: words[key[0].lower()].replace(" ", r"\ "),
            _FIGURES,
        )
        self._figures = re.compile(figures, re.VERBOSE | re.IGNORECASE)
        group, point = re.escape(written["group"]), re.escape(written["point"])
        self._grouped = re.compile(rf"[1-9]\d{{0,2}}(?:{group}\d{{3}}){{1,3}}(?:{point}\d+)?")

    def in_words(self, text: str, now: datetime) -> str:
        """Text as it is, but with every figure in words."""
        if not _DIGIT.search(text):
            return text
        text = _RANGE.sub(self._range, self._dotted.sub(r"\1:", text))

        def replace(match: re.Match[str]) -> str:
            before = text[max(match.start() - 1, 0) : match.start()]
            after = text[match.end() : match.end() + 1]
            is_measure = before == "x" and text[match.start() - 2].isdigit()  # "3x2.5"
            in_code = (before.isalpha() and not is_measure) or "-" in (before, after)
            said = self._figure(match, now, in_code=in_code)
            return " " * before.isalpha() + said + " " * after.isalnum()

        return self._figures.sub(replace, text)

    def _range(self, match: re.Match[str]) -> str:
        """ "3-5 days" and "9:00-17:00" are ranges. A bare "10-15" may well be a code."""
        start, end = match.groups()
        if start.isdecimal() and end.isdecimal():
            is_counted = re.match(r" [^\W\d]| ?[%€]", match.string[match.end() : match.end() + 2])
            if not is_counted or int(start) >= int(end):
                return match[0]
        if _OPENING_HOURS.fullmatch(match[0]):
            start, end = start.replace(".", ":"), end.replace(".", ":")
        return f"{start} {self._to} {end}"

    def _figure(self, match: re.Match[str], now: datetime, *, in_code: bool) -> str:
        if match["iso"]:
            with suppress(ValueError, OverflowError):
                kind = datetime if len(match["iso"]) > 10 else date
                return self._say(kind.fromisoformat(match["iso"].upper()), now, "")
            return self._say(match["iso"], now, "digits")
        if match["phone"]:
            return self._say(PhoneNumber(match["phone"]), now, "")
        if match["dialled"]:
            return self._speller.dialled(match["dialled"].replace("(0)", " "))
        if match[0].startswith("P"):
            return self._iso_duration(match, now)
        if match["hour"]:
            return self._written_time(match)
        if match["nth"]:
            ordinal = self._say(int(match["nth"]), now, "ordinal")
            return ordinal + self._dot_ending * match[0].endswith(".")
        if match["count"]:
            length = self._calendar.count(
                int(match["count"]), self._units.get(match["unit"], "hour")
            )
            return (
                f"{length} {self._say(int(past), now, '')}" if (past := match["past"]) else length
            )
        sign = match["before"] or match["after"]
        if not sign and not in_code and (said := self._label(match, now)):
            return said
        number = self._written_number(match["number"], is_amount=bool(sign))
        if number is None or (in_code and not sign and len(match["number"]) > 2):
            return f"{self._say(match['number'], now, 'digits')} {sign or ''}".rstrip()
        if match["minus"]:
            number = -number
        if sign in _SYMBOLS:
            return self._say(Money(number, _SYMBOLS[sign]), now, "")
        said = self._say(number, now, "")
        return f"{said} {self._table['words']['percent']}" if sign else said

    def _iso_duration(self, match: re.Match[str], now: datetime) -> str:
        units = [unit for unit in ("year", "month", "week", "day") if match[unit]]
        parts = [self._calendar.count(int(match[unit]), unit) for unit in units]
        hours, minutes, seconds = (int(match[unit] or 0) for unit in "hms")
        length = timedelta(hours=hours, minutes=minutes, seconds=seconds)
        if length or not parts:
            parts += self._calendar.duration(length)
        return self._say(parts, now, "")

    def _label(self, match: re.Match[str], now: datetime) -> str | None:
        """A number that the words around it show to be a phone number, a year or a house's."""
        figures, text = match[0], match.string
        if not (figures.isdecimal() and 3 <= len(figures) <= 4):
            return None
        before = text[max(match.start() - _NEARBY, 0) : match.start()]
        after = text[match.end() : match.end() + _NEARBY]
        is_line = figures in _SHORT_LINES and self._calling.search(before + after)
        if is_line or self._call.search(before):
            return self._speller.dialled(figures)
        if self._house.match(after) and not figures.startswith("0"):
            return self._house_number(int(figures), now)
        if figures[:2] in ("19", "20") and len(figures) == 4 and self._year.search(before):
            return self._say(int(figures), now, "year")
        return None

    def _house_number(self, number: int, now: datetime) -> str:
        """In two halves, like a clock's time: "fourteen twenty-eight", "two oh five"."""
        hundreds, rest = divmod(number, 100)
        if not rest:
            return self._say(number, now, "year")
        zero = f"{self._table['spelling']['zeros'].partition('|')[0]} " if rest < 10 else ""
        return f"{self._say(hundreds, now, '')} {zero}{self._say(rest, now, '')}"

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
