"""A language: its table, and the parts of the engine that are built from it on first use."""

import re
import tomllib
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import cache, cached_property
from importlib.resources import files
from itertools import chain
from types import MappingProxyType
from typing import Any
from zoneinfo import ZoneInfo

from unicode_rbnf.engine import RbnfError

from midcall.speech.grammar import Grammar
from midcall.speech.number_words import NumberWords
from midcall.speech.template import FORMS, check_form, parse
from midcall.speech.text import Table, tokens
from midcall.speech.values import AnyOf, EmailAddress, InZone, Money, PhoneNumber, Span
from midcall.speech.voice import Speaker

_FOLDER = files(__package__) / "languages"
_SECTIONS = (
    *("numbers", "words", "written", "dates", "clock"),
    *("durations", "spans", "money", "spelling", "hearing"),
)
_KINDS: dict[type, str] = {dict: "a table", list: "a list", str: "text"}
_NOTATION = re.compile(r"<\w+>|\{.*?\}|=>.*|[_|?]")
_SENTENCE_START = re.compile(r"(?:^|[.!?]\s+)[\s¿¡\"“«(]*$")

LANGUAGES: tuple[str, ...] = tuple(
    sorted(f.name.removesuffix(".toml") for f in _FOLDER.iterdir() if f.name.endswith(".toml"))
)


class Language:
    """Made by `load_language`. Safe to share between threads."""

    def __init__(self, code: str, table: Table) -> None:
        self.code = code
        self.table = table
        self.phrases: Mapping[str, str] = MappingProxyType(flat_phrases(table.get("phrases", {})))

    def __repr__(self) -> str:
        return f"<Language {self.code}>"

    @cached_property
    def voice(self) -> Speaker:
        return Speaker(self.table)

    @cached_property
    def number_words(self) -> NumberWords:
        return NumberWords(self.table, self.voice.numerals)

    @cached_property
    def grammar(self) -> Grammar:
        return Grammar(self.table, self.number_words)

    @cached_property
    def date_words(self) -> frozenset[str]:
        """The words that its date rules know, gathered without building the grammar."""
        dates, hearing = self.table["dates"], self.table["hearing"]
        lists = [*hearing["rules"].values(), *hearing.get("cues", {}).values()]
        rules = "\n".join(chain(dates["weekdays"], dates["months"], *lists))
        return frozenset(tokens(_NOTATION.sub(" ", rules)))

    def say(self, value: object, now: datetime, form: str = "") -> str:
        """`value` in words. `now` is aware, in the business's zone."""
        check_form(form)
        return self.voice.say(value, now, form)

    def fill(self, template: str, now: datetime, values: Mapping[str, object]) -> str:
        """The template with its values in words. What a value says is never expanded again."""
        said = ""
        for literal, name, form in parse(template):
            said += self.voice.figures.in_words(literal, now)
            if name is None:
                continue
            if name not in values:
                raise ValueError(f"{template!r} needs a value for {{{name}}}")
            words = self.say(values[name], now, form)
            if _SENTENCE_START.search(said, max(len(said) - 8, 0)):
                words = words[:1].upper() + words[1:]
            said += words
        return said


def load_language(code: str, *overlays: Mapping[str, Any]) -> Language:
    """The built-in table for `code`, with each overlay merged over it key by key."""
    if code in LANGUAGES and not overlays:
        return _built_in(code)
    table = _built_in(code).table if code in LANGUAGES else {}
    for overlay in overlays:
        table = _merged(table, overlay)
    if missing := [section for section in _SECTIONS if section not in table]:
        raise ValueError(
            f"language {code!r} is not built in ({', '.join(LANGUAGES)}), "
            f"and no table of yours gives its [{'], ['.join(missing)}]"
        )
    language = Language(code, table)
    if any(overlay.keys() - {"phrases"} for overlay in overlays):
        _rehearse(language)
    return language


def _rehearse(language: Language) -> None:
    """Use every pattern once, so that a slip in a table stops the start and not a call."""
    now = datetime(2029, 1, 1, tzinfo=UTC)
    try:
        moments = [now + timedelta(days=n * n, hours=n, minutes=n) for n in range(60)]
        values: list[object] = [*moments, *(moment.date() for moment in moments)]
        values += [Span(now, now), Span(1, 2), AnyOf([True, False]), timedelta(1, 3661), "1% -1.5"]
        values += [Money(Decimal("1000000.01"), c) for c in language.table["money"]["currencies"]]
        values += [PhoneNumber("+442079460123,1"), EmailAddress("a@b.com")]
        for form in FORMS:
            for value in values:
                language.say(value, now, form)
        for form in language.table["numbers"]["rules"]:
            language.voice.numerals.whole(21, form)
        language.grammar.chart("1").as_phrase()
        for zone in language.grammar.zones:
            language.say(InZone(now, ZoneInfo(zone)), now)
    except KeyError as error:
        raise ValueError(
            f"the table for {language.code!r} lacks the key, or has no use for the name, {error}"
        ) from error
    except (LookupError, TypeError, ValueError, RecursionError, re.error, RbnfError) as error:
        raise ValueError(f"the table for {language.code!r} cannot be used: {error}") from error


def resolve(language: str | Language) -> Language:
    return load_language(language) if isinstance(language, str) else language


@cache
def _built_in(code: str) -> Language:
    return Language(code, tomllib.loads((_FOLDER / f"{code}.toml").read_text(encoding="utf-8")))


def _merged(base: Table, overlay: Table, path: str = "") -> Table:
    merged = dict(base)
    for key, value in overlay.items():
        old = base.get(key)
        if isinstance(old, Mapping) and isinstance(value, Mapping):
            value = _merged(old, value, f"{path}{key}.")
        elif old is not None and not isinstance(value, type(old)):
            kind = _KINDS.get(type(old), "a number")
            raise ValueError(f"{path}{key} must be {kind}, not {value!r}")
        merged[key] = value
    return merged


def flat_phrases(table: Table, prefix: str = "") -> dict[str, str]:
    """Nested tables of phrases by their dotted names. Raises ValueError for what is not text."""
    flat: dict[str, str] = {}
    for key, value in table.items():
        if isinstance(value, Mapping):
            flat |= flat_phrases(value, f"{prefix}{key}.")
        elif isinstance(value, str):
            flat[prefix + key] = value
        else:
            raise ValueError(f"phrases.{prefix}{key} must be text, not {value!r}")
    return flat
