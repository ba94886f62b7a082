"""Words to numbers: the inverse of `numerals`, blind to accents, hyphens and spacing."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from midcall.speech.numerals import Numerals
from midcall.speech.text import Respelling, Table, name_key

# "nine hundred and ninety nine thousand nine hundred and ninety nine"
_LONGEST_RUN = 11


class Numeral(NamedTuple):
    """A number that was said in words."""

    value: int
    ordinal: bool = False


class NumberWords:
    def __init__(self, table: Table, numerals: Numerals) -> None:
        heard = table["numbers"]["heard"]
        self._respell = Respelling(heard.get("respell", ()))
        self._joints = frozenset(heard["joints"].split("|"))
        self._scales = sorted(
            ((int(size), words.split("|")) for size, words in heard["scales"].items()), reverse=True
        )
        self._cardinals: dict[str, int] = dict(heard.get("cardinals", {}))
        self._ordinals: dict[str, int] = dict(heard.get("ordinals", {}))
        for form in table["numbers"]["rules"]:
            words, last = (self._ordinals, 31) if "ordinal" in form else (self._cardinals, 99)
            words.update({self._key(numerals.whole(n, form)): n for n in range(last + 1)})
        self.read = lru_cache(maxsize=4096)(self._read)

    def _key(self, words: str) -> str:
        return self._respell(name_key(words))

    def _read(self, words: str) -> Numeral | None:
        """The one number that all of `words` make."""
        key = self._key(words)
        if (value := self._cardinal(key, 0)) is not None:
            return Numeral(value)
        return Numeral(self._ordinals[key], ordinal=True) if key in self._ordinals else None

    def _cardinal(self, key: str, level: int) -> int | None:
        if key in self._cardinals or level == len(self._scales):
            return self._cardinals.get(key)
        size, names = self._scales[level]
        named = [name for name in names if name in key]
        if not named:
            return self._cardinal(key, level + 1)
        # Each name is tried, since "centsix" holds "cents" as well as "cent".
        for name in named:
            before, _, after = key.partition(name)
            times = self._cardinal(before, level + 1) if before else 1
            rest = self._remainder(after, level + 1) if after else 0
            if times and rest is not None and rest < size:
                return times * size + rest
        return None

    def _remainder(self, key: str, level: int) -> int | None:
        rests = (self._cardinal(key.removeprefix(joint), level) for joint in ("", *self._joints))
        return next(filter(None, rests), None)

    def scan(self, words: Sequence[str]) -> Iterator[tuple[str, Numeral | None]]:
        """Each word with its number, if any; words that make one number come out as one."""
        start = 0
        while start < len(words):
            end, numeral = self._longest(words, start)
            yield " ".join(words[start:end]), numeral
            start = end

    def _longest(self, words: Sequence[str], start: int) -> tuple[int, Numeral | None]:
        last = self.read(words[start])
        best = start + 1, last
        for end in range(start + 1, min(start + _LONGEST_RUN, len(words))):
            if last is None:
                break
            if words[end] == "-" or words[end] in self._joints:
                continue
            this = self.read(words[end])
            # "six ten" is two numbers, even in a language whose sixteen is spelled that way.
            if this is None or (last.value < 10 and this.value == 10):
                break
            # "eight hundred five five five" is 800 555.
            if last.value == 100 and this.value < 10 and self._digit_at(words, end + 1):
                break
            if whole := self.read("".join(words[start : end + 1])):
                best = end + 1, whole
            last = this
        return best

    def _digit_at(self, words: Sequence[str], index: int) -> bool:
        numeral = self.read(words[index]) if index < len(words) else None
        return numeral is not None and numeral.value < 10
