"""A person's name, as a caller gives or spells it."""

import re

from midcall.speech.answers import (
    WORD,
    Phrase,
    hints_at_spelling,
    is_indifferent,
    is_nothing,
    is_placeholder,
    is_prose,
    phrases,
    starting,
    without_stray_words,
    words_of,
)
from midcall.speech.choices import likeness
from midcall.speech.language import Language, resolve
from midcall.speech.text import fold, name_key

LONGEST_NAME = 200
# With each letter of a long name spelled.
_MOST_WORDS = 60
_MOST_SPELLED = 5

_LETTER = r"[^\W\d_]"
_ALONE = rf"(?<![\w'’]){_LETTER}(?![\w'’])"
# "S-M-Y-T-H", or three letters and more with anything between them: "S M Y", "S. M. Y."
_SPELLED = re.compile(rf"{_ALONE}(?:-{_ALONE})+|{_ALONE}(?:[.,]?[ .,]{_ALONE}){{2,}}\.?")
# "Tom (my son)"
_ASIDE = re.compile(r"[(,][^(,]*$")
_NO_NAME = re.compile(r"[@\[\]{}<>]|(?:\d\D{0,2}){3}")
# Not that of an initial, or of "Jr."
_FULL_STOP = re.compile(r"(?<=\w{3})[.!?]$")
# A spelling replaces the word that it is at least this like.
_ALIKE = 0.5


def hear_name(text: str, language: str | Language) -> str | None:
    """The name without stray words, and as it was spelled: "Jon Smith (S-M-Y-T-H)" is Jon Smyth.

    None for what names nobody, such as "unknown", "my son", "John Doe" or a number, for a remark,
    and for a hint that is no spelling: "Anne with an e". A name that is spelled is always taken.
    """
    if len(text) > LONGEST_NAME or _NO_NAME.search(text) or _names_nobody(text, language):
        return None
    language = resolve(language)
    also_names = phrases("also_names", language)
    name = without_stray_words(
        text, language, keep=lambda word: words_of(word) in also_names, also="naming"
    )
    name = _without_examples(_without_relative(name, language), language)
    if _names_nobody(name, language) or hints_at_spelling(words_of(name), language):
        return None
    name = _FULL_STOP.sub("", " ".join(_as_spelled(name, language).split()).strip(" ,;:"))
    start, _, rest = name.partition(", ")
    if set(words_of(start)) < set(words_of(rest)):  # "Baker, Tom Baker"
        name = rest
    return None if is_prose(name, language) or _is_introduced(name) else name or None


def _is_introduced(name: str) -> bool:
    """Whether words in lower case lead up to it: "call me Pete", or a sentence that has ended.

    A single one may be a first name, and one after a capital a particle: "Siti binti Ahmad".
    """
    words, fitting = name.split(), phrases("in_names") | phrases("nameless")
    first = next((at for at, word in enumerate(words) if word[0].isupper()), 0)
    leading = words[:first] if first > 1 else [word for word in words[:-1] if word.endswith(".")]
    return any(w.islower() and w.rstrip(".")[3:] and words_of(w) not in fitting for w in leading)


def names_nobody(text: str, language: str | Language) -> bool:
    """True for "unknown", "John Doe" or "my son", but not for a name that is merely garbled."""
    rest = _without_relative(text, resolve(language)) if len(text) <= LONGEST_NAME else text
    return _names_nobody(text, language) or _names_nobody(rest, language)


def _names_nobody(text: str, language: str | Language) -> bool:
    words, nameless = words_of(text), phrases("nameless")
    if not any(map(str.isalpha, text)) or words in nameless or len(words) > _MOST_WORDS:
        return True
    if all((word,) in nameless for word in words) or _holds_placeholder(words):
        return True
    if words in phrases("yes", "en") | phrases("no", "en"):
        return True
    return is_placeholder(text) or is_nothing(text, language) or is_indifferent(text, language)


def _holds_placeholder(words: Phrase) -> bool:
    """ "Name not provided" and "N/A N/A" do. A short one can be a part of a name: Chris Null."""
    half = len(words) // 2
    if words[:half] == words[half:] and words[:half] in phrases("placeholder"):
        return True
    found = (
        words[at : at + starting(words[at:], phrases("placeholder"))] for at in range(len(words))
    )
    return any(len("".join(each)) > len("null") for each in found)


def _without_relative(text: str, language: Language) -> str:
    """ "Tom" from "for my son Tom", and nothing from "my son"."""
    relatives = phrases("relative", language)
    if aside := _ASIDE.search(text):
        said = words_of(aside[0])
        if said[starting(said, phrases("my", language)) :] in relatives and aside[0].islower():
            return text[: aside.start()]
    found = list(WORD.finditer(text))
    words = [fold(each[0]) for each in found]
    for skip in (0, starting(words, phrases("article", language))):
        mine = starting(words[skip:], phrases("my", language))
        for at in (skip + mine, skip + mine + 1) if mine else ():  # "My little boy"
            count = starting(words[at:], relatives)
            if count and (at == skip + mine or found[at][0].islower()):
                rest = text[found[at + count - 1].end() :]
                return re.sub(r"^['’]s\b.*|^(?:-\S+)?[ ,:]*", "", rest)
    return text


def _without_examples(text: str, language: Language) -> str:
    """ "S" from "S as in Sam", and "E E" from "double E"."""
    links = language.table["spelling"]["heard_as_in"]
    for word, times in language.table["spelling"]["repeats"].items():
        text = re.sub(rf"\b{word} ({_ALONE})", " ".join([r"\1"] * times), text, flags=re.I)
    example = rf"({_ALONE}) (?:{links}) \1\w+"
    # One alone may be a name: "J van Jaarsveld".
    spells = len(re.findall(example, text, re.IGNORECASE)) > 1
    return re.sub(example, r"\1", text, flags=re.IGNORECASE) if spells else text


def _as_spelled(text: str, language: Language) -> str:
    runs = [run for run in _SPELLED.finditer(text) if not _are_initials(run, text)]
    if not runs or len(runs) > _MOST_SPELLED:
        return "" if runs else text
    words: list[str] = []
    start = 0
    for run in runs:
        words += _said(text[start : run.start()], language)
        _spell(words, "".join(filter(str.isalpha, run[0])).capitalize())
        start = run.end()
    return " ".join([*words, *_said(text[start:], language)])


def _are_initials(run: re.Match[str], text: str) -> bool:
    """ "J. R. R. Tolkien" and "J-P Martin": a few letters that come before a name."""
    few = sum(map(str.isalpha, run[0])) <= (2 if "-" in run[0] else 4)
    before = text[: run.start()]
    may_stand_here = not before or ("." in run[0] and not re.search(r"[,(:]\s*$", before))
    return few and may_stand_here and bool(re.match(r" ?\w\w", text[run.end() :]))


def _said(text: str, language: Language) -> list[str]:
    """The words of a name that stand before a spelling, without "spelled" or brackets."""
    words = [word for chunk in text.split() if (word := chunk.strip("(),.:;-–—"))]
    for count in (3, 2, 1):
        if words_of(" ".join(words[-count:])) in phrases("spelled", language):
            return words[:-count]
    return words


def _spell(words: list[str], spelled: str) -> None:
    """Put a spelled word in the place of the words that it is most like, or else after them."""
    key = name_key(spelled)
    spans = [(i, j) for i in range(len(words)) for j in range(i + 1, min(i + 4, len(words)) + 1)]
    scores = {(i, j): likeness(key, name_key("".join(words[i:j]))) for i, j in spans}
    best = max(spans, key=scores.__getitem__, default=None)
    if best is None or scores[best] < _ALIKE:
        words.append(spelled)
    elif scores[best] < 1:  # Else it stays as written, with its capitals and accents.
        words[slice(*best)] = _split_like(spelled, words[slice(*best)])


def _split_like(spelled: str, said: list[str]) -> list[str]:
    """Letters that were spelled in one run, parted where the words that were said agree."""
    first, last = name_key(said[0]), name_key(said[-1])
    if len(said) > 1 and spelled.lower().startswith(first) and len(first) < len(spelled):
        return [said[0], *_split_like(spelled[len(first) :].capitalize(), said[1:])]
    if len(said) > 1 and spelled.lower().endswith(last) and len(last) < len(spelled):
        return [*_split_like(spelled[: -len(last)], said[:-1]), said[-1]]
    return [spelled]
