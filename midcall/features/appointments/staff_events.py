"""Events that staff entered in an outside calendar. One with a phone number is an appointment."""

import re
from collections.abc import Iterator
from dataclasses import replace
from uuid import uuid4

from phonenumbers import (
    PhoneNumberFormat,
    PhoneNumberMatcher,
    PhoneNumberType,
    format_number,
    number_type,
)

from midcall.business.labels import label
from midcall.features.appointments.bookings import OUTSIDE, Booking
from midcall.features.appointments.host import Entry
from midcall.features.appointments.settings import CALENDAR
from midcall.matching import Fit, name_fit
from midcall.matching.vocabulary import vocabulary
from midcall.settings import Settings
from midcall.speech import Language, name_key

# No more of an event is read, since a description can be a whole e-mail.
_MOST_CHARS = 2000
_MOST_WORDS, _MOST_NAME_WORDS = 12, 6
_DIGITS = re.compile(r"\+?\(?\d(?:[ ()./-]{0,2}\d){6,}")
_BREAK = re.compile(r"[,;:|/()\[\]]|\s[-–—]\s")
_NUMBER_LABEL = re.compile(r"\b(?:t[eé]l|phone|mob|mobile|gsm|cell)\b[.:]? *(?=[+(\d])", re.I)


class StaffEvents:
    """Reads a name, a number and a service from what staff wrote in an event."""

    def __init__(self, settings: Settings) -> None:
        self._country = settings.country
        self._services = {
            name.casefold(): service
            for service, own in CALENDAR.of(settings).services.items()
            for name in (service, *own.names.values(), *own.also_called)
        }
        names = "|".join(map(re.escape, sorted(self._services, key=len, reverse=True)))
        self._service = re.compile(rf"\b(?:{names or '(?!)'})\b", re.I)

    def may_be_one(self, entry: Entry) -> bool:
        """Quick, and false for most events."""
        return bool(entry.id and entry.title and _DIGITS.search(_written(entry)))

    def booking(
        self, resource: str, calendar: str | None, entry: Entry, now: float
    ) -> Booking | None:
        """The appointment that an event stands for, if it has a phone number."""
        if not (numbers := self._numbers(entry)):
            return None
        key, service = str(uuid4()), self._service.search(entry.title)
        return Booking(
            key=key,
            changed_by=key,
            state="booked",
            resource=resource,
            service=self._services.get(service[0].casefold(), "") if service else "",
            starts_at=entry.starts_at,
            ends_at=entry.ends_at,
            name=self._name(entry),
            platform=OUTSIDE,
            call_id="",
            caller=numbers[0],
            customer_id=None,
            created_at=now,
            event_id=entry.id,
            calendar=calendar,
            title=entry.title[:_MOST_CHARS],
        )

    def followed(self, row: Booking, entry: Entry) -> Booking:
        """The row with the name and number that its event has now: staff may give it to another."""
        if row.title is None or not entry.title:
            return row
        numbers, name = self._numbers(entry), self._name(entry)
        is_same = f" {label(row.name)} " in f" {label(name)} "
        return replace(
            row,
            title=entry.title[:_MOST_CHARS],
            name=row.name if is_same else name,
            caller=row.caller if row.caller in numbers else next(iter(numbers), None),
        )

    def _numbers(self, entry: Entry) -> list[str]:
        """In E.164, mobile ones first."""
        found = [each.number for each in PhoneNumberMatcher(_written(entry), self._country)]
        found.sort(key=lambda number: number_type(number) != PhoneNumberType.MOBILE)
        return [format_number(number, PhoneNumberFormat.E164) for number in found]

    def _name(self, entry: Entry) -> str:
        """What the title says besides a service and a number, or else the first line that does."""
        for line in _written(entry).splitlines():
            rest = self._service.sub(",", _DIGITS.sub(",", _NUMBER_LABEL.sub("", line)))
            if parts := list(filter(None, map(label, _BREAK.split(rest)))):
                return " ".join(", ".join(parts).split()[:_MOST_WORDS])
        return ""


def name_within(said: str, written: str, language: Language) -> str | None:
    """The words, among what staff wrote, that are the whole name which was said.

    A surname alone will do only where staff began with no more than that.
    """
    fits = {run: name_fit(said, run, language) for run in _runs(written, language)}
    best = max(fits, key=lambda run: (fits[run], -len(run)), default=None)
    if best and fits[best] >= Fit.CLOSE:
        return best
    first = written.partition(",")[0]
    is_alone = _count(first, language) == 1 and _count(said, language) <= 2
    return first if is_alone and name_fit(said, first, language) >= Fit.PART else None


def _runs(written: str, language: Language) -> Iterator[str]:
    words = written.split()
    for start in range(len(words)):
        for end in range(start + 2, min(start + _MOST_NAME_WORDS, len(words)) + 1):
            if _count(run := label(" ".join(words[start:end])), language) > 1:
                yield run


def _count(name: str, language: Language) -> int:
    """Its words, less such as "Mrs" and "de"."""
    table = vocabulary(language)
    words = filter(None, map(name_key, name.split()))
    return sum(word not in table.particles and (word,) not in table.titles for word in words)


def _written(entry: Entry) -> str:
    return f"{entry.title}\n{entry.text}"[:_MOST_CHARS]
