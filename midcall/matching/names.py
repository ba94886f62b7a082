"""How well a name that was said fits one that is known: loose for sound, strict for people."""

import re
from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import NamedTuple, TypeVar

from midcall.matching.distances import edit_distance
from midcall.matching.spelled_names import is_spelled, letters_for, parted, single, slips
from midcall.matching.spelling import MOST_WORDS
from midcall.matching.vocabulary import Vocabulary, phrases_at, vocabulary, words_of
from midcall.speech import Language
from midcall.speech.text import MAX_HEARD_CHARS, fold

T = TypeVar("T")

_MOST_NAME_WORDS = 8
# In a shorter name, one other sound makes another person: Tom and Dom.
_LONG_NAME = 5
_GENERATIONS = {"junior", "senior"}
_OPPOSITES = ({"male", "female"}, _GENERATIONS)
# Danielle and Renée are not Daniel and René, wherever in a name they stand.
_FEMININE = re.compile(r"(?:el\+le|[aeo]n\+ne|..e\+e)$")
# Kathryn and Carolyn end as Katherine and Caroline do.
_FINAL_E = re.compile(r"[^aeiy]e$|[lr]ynn?$")
_ASIDE = re.compile(r"\(.*?\)|\b\w(?:-\w){2,}\b")


class Fit(IntEnum):
    """In rising order. From `CLOSE` up, the whole name was given."""

    NONE = 0
    PART = 1
    """Only a first name, or only a surname. It tells one's own apart, and proves nothing."""
    CLOSE = 2
    """The same first name, with a middle name more or less or one slip inside the surname."""
    SOUND = 3
    """Another spelling of the same sounds, or the same name with a title more or less."""
    EXACT = 4
    """The same but for case, accents, spacing and order."""


class ParsedName(NamedTuple):
    words: list[str]
    titles: set[str]

    def contradicts(self, other: "ParsedName") -> bool:
        """Mr is not Mrs, nor junior senior."""
        differing = self.titles ^ other.titles
        return any(pair <= differing and not pair <= self.titles for pair in _OPPOSITES)


def name_fit(said: str, known: str, language: str | Language) -> Fit:
    """How well the words fit the name. They may be a sentence, or spell the name."""
    if max(len(said), len(known)) > MAX_HEARD_CHARS:
        return Fit.NONE
    table = vocabulary(language)
    theirs = parse_name(known, table)
    if not 0 < len(theirs.words) <= _MOST_NAME_WORDS or len(words_of(said)) > MOST_WORDS:
        return Fit.NONE
    ours = parse_name(said, table)
    if ours.contradicts(theirs):
        return Fit.NONE
    fit = max(
        _spoken_fit(ours.words, theirs.words, table),
        _spoken_fit(parse_name(_ASIDE.sub(" ", said), table).words, theirs.words, table),
    )
    if fit < Fit.SOUND:
        fit = max(fit, _spelled_fit(words_of(said), theirs.words, table))
    return fit if ours.titles == theirs.titles else min(fit, Fit.SOUND)


def best_fits(
    said: str,
    options: Iterable[T],
    language: str | Language,
    *,
    name: Callable[[T], str] = str,
    at_least: Fit = Fit.CLOSE,
) -> list[T]:
    """The options whose name fits best, in their order. Several means that the caller must say."""
    fits = [(name_fit(said, name(option), language), option) for option in options]
    best = max([at_least, *(fit for fit, _ in fits)])
    return [option for fit, option in fits if fit == best]


def parse_name(text: str, table: Vocabulary) -> ParsedName:
    """Without "my name is" or "please" around it, and with its titles apart."""
    opening, comma, rest = text.partition(",")
    if comma and tuple(words_of(opening)) in table.fillers:
        text = rest
    elif comma and len(words_of(text)) == 2:
        text = f"{rest} {opening}"  # "Fox, Tom"
    words = [word for word in words_of(text) if word.isalnum()]
    while end := next((end for end, _ in phrases_at(words, 0, table.introductions)), 0):
        if end == len(words) or (end == 1 and len(words) == 2):
            break  # Um and Hi are names too.
        words = words[end:]
    while end := next((at for at in range(2, len(words)) if tuple(words[at:]) in table.fillers), 0):
        words = words[:end]
    name = ParsedName([], set())
    for index, word in enumerate(words):
        kinds = set(table.titles.get((word,), ()))
        # Heer and Senior are surnames too.
        if kinds and (index < len(words) - 1 or (index > 1 and kinds & _GENERATIONS)):
            name.titles.update(kinds - {"other"})
        else:
            name.words.append(word)
    if len(name.words) > 2 and "-".join(name.words[:2]) in fold(text):
        name.words[:2] = ["".join(name.words[:2])]  # Jean-Pierre is not Jean with a middle name.
    return name


def _spoken_fit(said: list[str], known: list[str], table: Vocabulary) -> Fit:
    if not 0 < len(said) <= _MOST_NAME_WORDS:
        return Fit.NONE
    if sorted(said) == sorted(known) or "".join(said) == "".join(known):
        return Fit.EXACT
    orders = (said, said[1:] + said[:1], said[-1:] + said[:-1])
    if any(_sounds_the_same(order, known, table) for order in orders):
        return Fit.SOUND
    said, known = ([w for w in name if w not in table.particles] or name for name in (said, known))
    fewer, more = sorted((said, known), key=len)
    # One word more at most, or a list of surnames would be many guesses.
    if len(fewer) > 1 and any(
        same_first_name(fewer[0], words[0], table) and _nearly_the_same(fewer, words, table)
        for words in (more, *_without_one(more))
    ):
        return Fit.CLOSE
    for part, whole in ((said, known), (known, said)):
        is_less = len(part) < len(whole) or len(part[0]) == 1
        if is_less and all(_is_among(word, whole, table) for word in part):
            return Fit.PART
    return Fit.NONE


def _without_one(words: list[str]) -> list[list[str]]:
    return [words[:index] + words[index + 1 :] for index in range(1, len(words))]


def _sounds_the_same(said: list[str], known: list[str], table: Vocabulary) -> bool:
    """Word for word, where a transcriber may have split or joined words: "Mary Ann"."""
    if len(said) == len(known):
        return same_first_name(said[0], known[0], table) and all(
            _same_word(one, other, table) for one, other in zip(said, known, strict=True)
        )
    fewer, more = sorted((said, known), key=len)
    return len(more) == len(fewer) + 1 and any(
        _sounds_the_same([*more[:at], more[at] + more[at + 1], *more[at + 2 :]], fewer, table)
        for at in range(len(fewer))
    )


def _nearly_the_same(said: list[str], known: list[str], table: Vocabulary) -> bool:
    if len(said) != len(known) or not _sounds_the_same(said[:-1], known[:-1], table):
        return False
    return _same_surname(said[-1], known[-1], table)


def _same_surname(one: str, other: str, table: Vocabulary) -> bool:
    if _is_feminine_form(one, other):
        return False
    one, other = table.sound(one), table.sound(other)
    return table.roughly(one) == table.roughly(other) or _one_slip(one, other)


def _one_slip(one: str, other: str) -> bool:
    """Never in the first or last sound, bar an S: Hansen is not Jansen, nor Mario Maria."""
    return (
        max(len(one), len(other)) >= _LONG_NAME
        and one[:1] == other[:1]
        and (one[-1:] == other[-1:] or f"{one}s" == other or one == f"{other}s")
        and edit_distance(one, other) <= 1
    )


def _same_word(one: str, other: str, table: Vocabulary) -> bool:
    return table.sound(one) == table.sound(other) and not _is_feminine_form(one, other)


def _is_feminine_form(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return long.startswith(short) and bool(_FEMININE.search(f"{short}+{long[len(short) :]}"))


def same_first_name(one: str, other: str, table: Vocabulary) -> bool:
    """Clark and Clarke are one surname, but Martin and Martine are two people."""
    if table.listed_as_same(one, other):
        return True
    same_ending = bool(_FINAL_E.search(one)) == bool(_FINAL_E.search(other))
    return same_ending and _same_word(one, other, table)


def _is_among(word: str, words: list[str], table: Vocabulary) -> bool:
    if len(word) == 1:
        return words[0].startswith(word)
    return same_first_name(word, words[0], table) or any(
        _same_word(word, other, table) for other in words[1:]
    )


def _spelled_fit(said: list[str], known: list[str], table: Vocabulary) -> Fit:
    """The first name must be spelled right. The surname may have a slip, if it is long."""
    if not is_spelled(said, table):
        return Fit.NONE
    first, rest = known[0], "".join(known[1:])
    letters = letters_for(said, first + rest, table)
    ours, surname = parted(letters, rest, table)
    if letters == first + rest or (not rest and single(letters) == single(first)):
        return Fit.SOUND
    if _spells(ours, first) and rest and _may_spell(surname, rest, table):
        return Fit.CLOSE
    main = [word for word in known if word not in table.particles]
    shorter = ("".join(words) for words in _without_one(main) if len(words) > 1)
    if any(letters_for(said, name, table) == name for name in shorter):
        return Fit.CLOSE
    is_part = any(_spells(letters_for(said, word, table), word) for word in known)
    return Fit.PART if is_part else Fit.NONE


def _spells(letters: str, name: str) -> bool:
    return single(letters) == single(name)


def _may_spell(letters: str, surname: str, table: Vocabulary) -> bool:
    return slips(letters, surname, table) <= 0.5 or _one_slip(single(letters), single(surname))
