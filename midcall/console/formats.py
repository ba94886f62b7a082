"""Days, times and phone numbers as the reader writes them, in the business's zone."""

from datetime import date, datetime, tzinfo
from functools import cache
from typing import TYPE_CHECKING

import phonenumbers
from flask import current_app, g

from midcall.engine.deployment import Deployment
from midcall.translation import N_, _, translated

if TYPE_CHECKING:
    from babel import Locale
    from babel.dates import DateTimePattern

_DAYS = {-1: N_("Yesterday"), 0: N_("Today"), 1: N_("Tomorrow")}
_BOOLEANS = {"true": N_("yes"), "false": N_("no")}


def local(when: float | date, skeleton: str = "yMMMMEEEEd") -> str:
    """A timestamp, date or datetime with the fields of a CLDR skeleton, such as "yMMMM"."""
    return _pattern(g.locale, skeleton).apply(_moment(when), g.locale)


def day(when: float | date) -> str:
    """Short: "Today", or "Thu 4 Mar"."""
    moment, today = _moment(when), _deployment().now()
    if near := _DAYS.get(moment.toordinal() - today.toordinal()):
        return translated(near)
    return local(moment, "MMMEd" if moment.year == today.year else "yMMMEd")


def time(when: float | datetime) -> str:
    return str(g.locale.time_formats["short"].apply(_moment(when), g.locale))


def second(when: float | datetime) -> str:
    return local(when, "Hms")


def phone(number: str | None) -> str:
    """As it is dialled from here."""
    if not number:
        return _("Number withheld")
    dialled, _comma, extension = number.partition(",")
    try:
        parsed = phonenumbers.parse(dialled)
    except phonenumbers.NumberParseException:
        return number
    forms = phonenumbers.PhoneNumberFormat
    at_home = phonenumbers.region_code_for_number(parsed) == _deployment().settings.country
    written = phonenumbers.format_number(parsed, forms.NATIONAL if at_home else forms.INTERNATIONAL)
    if extension:
        return _("%(number)s ext. %(extension)s", number=written, extension=extension)
    return written


def value(text: str) -> str:
    """An argument, with a stored day, moment, yes or no written out."""
    if text in _BOOLEANS:
        return translated(_BOOLEANS[text])
    try:
        moment = datetime.fromisoformat(text) if text[4:5] == text[7:8] == "-" else None
        written = moment and g.locale.date_formats["full"].apply(_moment(moment), g.locale)
    except (ValueError, OverflowError):
        return text
    if moment is None:
        return text
    return f"{written}, {time(moment)}" if "T" in text else str(written)


@cache
def _pattern(locale: "Locale", skeleton: str) -> "DateTimePattern":
    from babel.dates import match_skeleton, parse_pattern  # Commands load the console too.

    known = locale.datetime_skeletons
    return parse_pattern(known[match_skeleton(skeleton, known) or "yMd"])


def _moment(when: float | date) -> date:
    zone: tzinfo = _deployment().settings.timezone
    if not isinstance(when, date):
        return datetime.fromtimestamp(when, zone)
    return when.astimezone(zone) if isinstance(when, datetime) and when.tzinfo else when


def _deployment() -> Deployment:
    found: Deployment = current_app.extensions["midcall"].deployment
    return found
