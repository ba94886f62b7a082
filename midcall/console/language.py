"""The language of a page: the one chosen, else the browser's, else the deployment's."""

from contextlib import ExitStack
from functools import cache
from gettext import NullTranslations
from pathlib import Path

from flask import Blueprint, g, request

from midcall.console.links import SignedValues
from midcall.console.page import deployment
from midcall.translation import LANGUAGES, Reader, locale_of, reading

COOKIE = "midcall_language"


def add_to(console: Blueprint) -> None:
    console.before_request(_begin)
    console.teardown_request(_end)


def _begin() -> None:
    settings = deployment().settings
    accepted = (
        tag.partition("-")[0].lower() for tag, quality in request.accept_languages if quality
    )
    chosen = SignedValues(deployment(), COOKIE).read(request.cookies.get(COOKIE, ""))
    wishes = (chosen, *accepted, settings.language, "en")
    language = next(wish for wish in wishes if wish and wish in LANGUAGES)
    folders = tuple(each.folder for each in deployment().extensions)
    reader = _reader(folders, language, settings.country or "")
    g.locale, g.reading = reader.locale, ExitStack()
    g.reading.enter_context(reading(reader))


def _end(_error: BaseException | None) -> None:
    g.pop("reading", ExitStack()).close()


@cache
def _reader(folders: tuple[Path, ...], language: str, country: str) -> Reader:
    locale = locale_of(language, country)
    if language == "en":
        return Reader(locale, NullTranslations())
    from midcall.translation import catalogues  # Slow to import.

    return Reader(locale, catalogues.load([catalogues.CORE, *folders], language))
