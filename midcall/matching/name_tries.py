"""One name over several tries, each of which a transcriber may have got partly right."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from midcall.matching import distances
from midcall.matching.names import parse_name, same_first_name
from midcall.matching.spelled_names import is_spelled, letters_for, parted, single, slips
from midcall.matching.spelling import MOST_WORDS
from midcall.matching.vocabulary import Vocabulary, vocabulary, words_of
from midcall.speech import Language
from midcall.speech.text import MAX_HEARD_CHARS

# The share of its letters that may be wrong in a part that was spelled.
_FIRST_NAME_SLIPS = 0.25
_SURNAME_SLIPS = 0.4
# The share of their sounds that a spoken surname and the known one must have in common.
_SURNAME_SOUNDS = 0.55
# "Hollow way" for Holloway. More words would be a list of guesses.
_MOST_SURNAME_WORDS = 2

_FIRST, _OTHER_FIRST, _SURNAME = "first name", "another first name", "surname"


def completes(said: str, earlier: Iterable[str], known: str, language: str | Language) -> bool:
    """Whether `said` and the earlier tries, between them, have both parts of the name right.

    This forgives more than `name_fit`, so saying the same again is not enough, and `said` may
    not begin with another first name.
    """
    table = vocabulary(language)
    theirs = parse_name(known, table)
    tries = [text for text in earlier if words_of(text) not in ([], words_of(said))]
    longest = max(len(words_of(text)) for text in (*tries, said))
    if len(theirs.words) < 2 or not tries or longest > MOST_WORDS:
        return False
    if max(map(len, (*tries, said, known))) > MAX_HEARD_CHARS:
        return False
    names = [parse_name(text, table) for text in (*tries, said)]
    if any(name.contradicts(theirs) for name in names):
        return False
    first, surname = theirs.words[0], "".join(theirs.words[1:])
    others = {w for name in names for w in name.words[:1] if not same_first_name(w, first, table)}
    is_strict = sum(word not in table.particles for word in theirs.words[1:]) > 1
    judge = _Judge(first, surname, is_strict, {word for word in others if len(word) > 2}, table)
    before = {part for text in tries for parts in judge.readings(text) for part in parts}
    return any(
        {_FIRST, _SURNAME} <= parts | before
        for parts in judge.readings(said)
        if _FIRST in parts or parts == {_SURNAME}
    )


@dataclass(frozen=True)
class _Judge:
    first: str
    surname: str
    is_strict: bool
    """For several words, of which a family shares some: José Luis and José María Ruiz."""
    others: set[str]
    """The other first names that the caller was heard to say."""
    table: Vocabulary

    def readings(self, text: str) -> Iterator[set[str]]:
        """What is right in the text, read as the whole name and as either part alone."""
        if is_spelled(words := words_of(text), self.table):
            yield from self._spelled(words)
        elif words := parse_name(text, self.table).words:
            yield from self._spoken(words)

    def _spoken(self, words: list[str]) -> Iterator[set[str]]:
        is_first = same_first_name(words[0], self.first, self.table)
        # A misheard first name may have become several words.
        endings = [words[1:]] if is_first else [words[1:], words[1:][-1:]]
        yield _parts(is_first, any(map(self._sounds_like_surname, endings)))
        if self.table.sound("".join(words)) == self.table.sound(self.surname):
            yield {_SURNAME}

    def _spelled(self, words: list[str]) -> Iterator[set[str]]:
        first, surname, table = self.first, self.surname, self.table
        # Whoever says Carl and spells C-A-R-L is not Carol with a letter lost.
        own = self._distance(words, first)
        is_own = all(own < self._distance(words, other) for other in self.others)
        start, rest = parted(letters_for(words, first + surname, table), surname, table)
        most = 1 if self.is_strict else _SURNAME_SLIPS * len(surname)
        is_surname = slips(rest, surname, table) <= most
        yield _parts(is_own and is_surname and self._spells_first(start), is_surname)
        yield _parts(is_own and self._spells_first(letters_for(words, first, table)), False)
        if slips(letters_for(words, surname, table), surname, table) < 1:
            yield {_SURNAME}

    def _distance(self, words: list[str], first: str) -> float:
        names = first, first + self.surname
        return min(slips(letters_for(words, n, self.table), n, self.table) for n in names)

    def _spells_first(self, letters: str) -> bool:
        """A letter may be lost or added, but Harry is not Barry, nor Daniela Daniel."""
        is_as_long = len(single(letters)) == len(single(self.first))
        limit = 1 if is_as_long else _FIRST_NAME_SLIPS * len(self.first)
        return (
            slips(letters, self.first, self.table) < limit
            and slips(letters[-1:], self.first[-1], self.table) < 1
        )

    def _sounds_like_surname(self, words: list[str]) -> bool:
        sounds = self.table.sound("".join(words)), self.table.sound(self.surname)
        likeness = distances.likeness(*sounds)
        if self.is_strict or len(words) > _MOST_SURNAME_WORDS:
            return likeness == 1
        return likeness >= _SURNAME_SOUNDS


def _parts(is_first: bool, is_surname: bool) -> set[str]:
    return {_FIRST if is_first else _OTHER_FIRST, *[_SURNAME] * is_surname}
