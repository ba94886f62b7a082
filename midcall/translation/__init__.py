"""Text for staff, in the language of whoever reads it. What callers hear is in `wording`.

Outside `reading`, as in commands, alerts and the log, it is English and Babel is not imported.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime
from functools import cache
from gettext import NullTranslations
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from babel import Locale

LANGUAGES = {
    "en": "English",
    "nl": "Nederlands",
    "de": "Deutsch",
    "fr": "Français",
    "it": "Italiano",
    "es": "Español",
}


class Reader(NamedTuple):
    """The language and formats of the member of staff who is being served."""

    locale: "Locale | None"
    messages: NullTranslations


_ENGLISH = Reader(None, NullTranslations())
_reader = ContextVar("reader", default=_ENGLISH)


@contextmanager
def reading(reader: Reader) -> Iterator[None]:
    """Translate for that reader, in this thread, until the block ends."""
    token = _reader.set(reader)
    try:
        yield
    finally:
        _reader.reset(token)


@cache
def locale_of(language: str, country: str) -> "Locale":
    """Dates and numbers are those of the business's country, if it speaks the language."""
    from babel import Locale, localedata
    from babel.languages import get_official_languages

    at_home = language in get_official_languages(country, de_facto=True)
    if at_home and localedata.exists(f"{language}_{country}"):
        return Locale(language, country)
    is_known = language != "en" and localedata.exists(language)
    return Locale(language) if is_known else Locale("en", "GB")


def messages() -> NullTranslations:
    return _reader.get().messages


def _(message: str, /, **values: object) -> str:
    """The message, translated, with its `%(name)s` placeholders filled."""
    return messages().gettext(message) % values


def ngettext(singular: str, plural: str, num: int, /, **values: object) -> str:
    """As `_`, in the form that goes with `num`, which fills `%(num)s`."""
    return messages().ngettext(singular, plural, num) % {"num": number(num), **values}


def N_(message: str) -> str:
    """Mark a constant, or a text that is stored in English, for `translated` to look up later."""
    return message


def translated(text: str) -> str:
    """The translation of a text marked with `N_`. Any other text comes back as it is."""
    return text and messages().gettext(text)


def moment(at: datetime) -> str:
    """A day and time as the reader writes them: "Thu 4 Mar, 10:00", or else "2027-03-04 10:00"."""
    locale = _reader.get().locale
    if locale is None:
        return f"{at:%Y-%m-%d %H:%M}"
    day, time = locale.datetime_skeletons["MMMEd"], locale.time_formats["short"]
    return f"{day.apply(at, locale)}, {time.apply(at, locale)}"


def number(value: float, decimals: int = 0) -> str:
    """With the reader's separators."""
    locale = _reader.get().locale
    if locale is None:
        return f"{value:,.{decimals}f}"
    from babel.numbers import format_decimal

    return format_decimal(value, f"#,##0.{'0' * decimals}".rstrip("."), locale)
