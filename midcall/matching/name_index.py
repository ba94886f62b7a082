"""Finding a spoken name in a long list, such as articles, without reading the list."""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from heapq import nsmallest
from typing import NamedTuple

from midcall.matching.distances import nearest
from midcall.matching.vocabulary import vocabulary
from midcall.speech import Language
from midcall.speech.answers import phrases, without_stray_words
from midcall.speech.text import MAX_HEARD_CHARS, fold

MOST_FOUND = 50

_MOST_WORDS = 24
# Words that more names have are no ground for a guess.
_MOST_GUESSED = 5000
# In a shorter word, one other letter makes another thing: bolt and belt.
_LONG_WORD = 5
_WORD = re.compile(r"[0-9]+(?:[.,][0-9]+)?|[^\W\d_]+")
_PLURAL = re.compile(r"(?<=...)(?:e[sn]?|s)$")


class NameMatches(NamedTuple):
    positions: list[int]
    """In the list of names, in order. Only the first, if there are many."""
    total: int
    sure: bool = False
    """Every word that was said is in these names. Otherwise ask, even if there is only one."""
    whole: bool = False
    """And they have no other words."""


class NameIndex:
    """Words count in any order, by sound, singular or plural, and in figures or spoken.

    It keeps no names, only their words. It is safe to share between threads.
    """

    def __init__(self, names: Iterable[str], language: str | Language) -> None:
        """`language` is the one that the names are in."""
        self._language = language
        self._vocabulary = vocabulary(language)
        self._lengths = array("H")
        # Most words of a large list occur once, and an array for each would double the memory.
        self._holders: dict[str, int | array[int]] = {}
        for position, name in enumerate(names):
            words = self._words(name[:MAX_HEARD_CHARS])
            self._lengths.append(len(words))
            for word in words:
                held = self._holders.setdefault(word, position)
                if not isinstance(held, int):
                    held.append(position)
                elif held != position:
                    self._holders[word] = array("I", [held, position])
        self._by_sound: dict[str, tuple[str, ...]] = {}
        self._by_initial: dict[str, list[str]] = {}
        for word in filter(str.isalpha, self._holders):
            for sound in self._sounds(word):
                self._by_sound[sound] = (*self._by_sound.get(sound, ()), word)
            self._by_initial.setdefault(word[0], []).append(word)
        self._all = "".join(f"{word} " for word in self._holders if word.isalpha())

    def find(self, said: str, most: int = MOST_FOUND) -> NameMatches:
        """The names that fit best. A whole name goes before the longer ones that contain it."""
        if len(said) > MAX_HEARD_CHARS:
            return NameMatches([], 0)
        bare = without_stray_words(said, self._language, keep=lambda w: fold(w) in self._holders)
        words = self._words(" ".join(self._respaced(_split(bare))))
        if not 0 < len(words) <= _MOST_WORDS:
            return NameMatches([], 0)
        alike = [self._alike(word) for word in words]
        if fitting := self._holding(alike):
            whole = {at for at in fitting if self._lengths[at] <= len(words)}
            if len(whole) > 1:
                whole = (whole & self._holding([[word] for word in words])) or whole
            return _found(whole or fitting, most, sure=True, whole=bool(whole))
        near = [same or self._near(word) for word, same in zip(words, alike, strict=True)]
        guessed = self._holding(near) or self._holding_all_but_one(near)
        return _found(guessed or self._holding_the_known(alike), most)

    def _words(self, text: str) -> list[str]:
        """A repeat is marked, so that "10 x 10" is not in "10 x 20"."""
        words: list[str] = []
        for word in _split(text):
            word = word.replace(",", ".")
            words.append(f"{word} again" if word in words else word)
        return words

    def _respaced(self, said: list[str]) -> Iterator[str]:
        """Words as the list has them: "brakepads" apart, "rem blokken" joined, "eight" as 8."""
        at = 0
        while at < len(said):
            word, pair = said[at], "".join(said[at : at + 2])
            spoken, number = next(self._vocabulary.numbers.scan(said[at:]))
            known = all(each in self._holders for each in said[at : at + 2])
            if self._is_article(said, at) or self._is_title(said, at):
                pass
            elif pair != word and pair.isalpha() and not known and self._alike(pair):
                yield pair
                at += 1
            elif number and word not in self._holders and str(number.value) in self._holders:
                yield str(number.value)
                at += spoken.count(" ")
            else:
                yield from self._apart(word)
            at += 1

    def _is_article(self, said: list[str], at: int) -> bool:
        """Not the A of A4, nor a word of the names: the Dutch "voor" is "for", and "front"."""
        articles, word = phrases("article", self._language), said[at]
        if at and word in self._holders:
            return False
        if at == len(said) - 1:  # As in "the blue ones".
            return at > 1 and {(said[0],), (word.removesuffix("s"),)} <= articles
        return (word,) in articles and said[at + 1].isalpha()

    def _is_title(self, said: list[str], at: int) -> bool:
        return not at and said[0] not in self._holders and (said[0],) in self._vocabulary.titles

    def _apart(self, word: str) -> Sequence[str]:
        if word.isalpha() and not self._alike(word):
            for cut in range(3, min(len(word) - 2, 20)):
                if word[:cut] in self._holders and self._alike(word[cut:]):
                    return word[:cut], word[cut:]
        return [word]

    def _sounds(self, word: str) -> set[str]:
        """A word without a vowel is a size or code, in which every letter counts: XL is not XXL."""
        if not re.search("[aeiouy]", word):
            return {word}
        return set(map(self._vocabulary.sound, {word, _PLURAL.sub("", word)}))

    def _alike(self, word: str) -> Sequence[str]:
        if word.isalpha():
            return [*{each for key in self._sounds(word) for each in self._by_sound.get(key, ())}]
        return [word] if word in self._holders else ()

    def _near(self, word: str) -> Sequence[str]:
        if len(word) < _LONG_WORD or not word.isalpha():
            return ()
        others = self._by_initial.get(word[0], ())
        slipped = nearest(word, others, slips=1 + len(word) // (2 * _LONG_WORD))
        return slipped or self._compounds(word)

    def _compounds(self, word: str) -> list[str]:
        """A compound ends in what it is: "bloem" may be "tarwebloem"."""
        ends = (found.end() - 1 for found in re.finditer(f"{word} ", self._all))
        return [self._all[self._all.rfind(" ", 0, end) + 1 : end] for end in ends]

    def _holding(self, spellings: Sequence[Sequence[str]]) -> set[int]:
        """The names that have, for every word, one of its spellings."""
        rarest, *others = (
            map(self._positions, each) for each in sorted(spellings, key=self._count)
        )
        fitting = set[int]().union(*rarest)
        for group in others:
            if fitting:
                fitting = set[int]().union(*map(fitting.intersection, group))
        return fitting

    def _holding_all_but_one(self, spellings: list[Sequence[str]]) -> set[int]:
        """The fewest names that lack one word. Of two words, only an unknown one may be lacking."""
        spare = [at for at, words in enumerate(spellings) if not words or len(spellings) > 2]
        rests = [spellings[:at] + spellings[at + 1 :] for at in spare if len(spellings) > 1]
        telling = [rest for rest in rests if min(map(self._count, rest)) <= _MOST_GUESSED]
        return min(filter(None, map(self._holding, telling)), key=len, default=set())

    def _holding_the_known(self, spellings: list[Sequence[str]]) -> set[int]:
        """For a name within a sentence: those of which half or more was said."""
        known = list(filter(None, spellings))
        if not known or min(map(self._count, known)) > _MOST_GUESSED:
            return set()
        return {at for at in self._holding(known) if self._lengths[at] <= 2 * len(known)}

    def _count(self, words: Sequence[str]) -> int:
        return sum(len(self._positions(word)) for word in words)

    def _positions(self, word: str) -> Sequence[int]:
        held = self._holders.get(word, ())
        return (held,) if isinstance(held, int) else held


def _split(text: str) -> list[str]:
    return _WORD.findall(fold(text).replace("'s", "s"))


def _found(
    positions: set[int], most: int, *, sure: bool = False, whole: bool = False
) -> NameMatches:
    return NameMatches(nsmallest(most, positions), len(positions), sure, whole)
