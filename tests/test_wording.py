"""The shipped tools' sentences. The engine's own are checked with each language's table."""

import tomllib

import pytest

from midcall.speech import LANGUAGES, load_language, placeholders
from tools import box


def phrases(code):
    table = tomllib.loads((box.wording / f"{code}.toml").read_text(encoding="utf-8"))
    return load_language(code, table).phrases


@pytest.mark.parametrize("code", LANGUAGES)
def test_every_language_has_every_phrase_with_the_same_placeholders(code):
    english, own = phrases("en"), phrases(code)
    assert {name: placeholders(text) for name, text in own.items()} == {
        name: placeholders(text) for name, text in english.items()
    }
