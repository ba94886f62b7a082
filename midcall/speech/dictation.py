"""Numbers, codes and e-mail addresses as callers dictate them. A word left over means None."""

import re
from collections.abc import Iterator
from functools import lru_cache
from string import ascii_lowercase

from midcall.speech.language import Language, resolve
from midcall.speech.text import MAX_HEARD_CHARS, fold, name_key, tokens
from midcall.speech.values import EmailAddress

# Callers everywhere fall back on this one.
_RADIO_ALPHABET = (
    "alfa|alpha bravo charlie delta echo foxtrot golf hotel india juliet|juliett kilo lima mike "
    "november oscar papa quebec romeo sierra tango uniform victor whiskey|whisky xray|x-ray "
    "yankee zulu"
)
_EMAIL = re.compile(
    r"[\w%+'&=-]+(?:\.[\w%+'&=-]+)*@(?:[^\W_]+(?:-+[^\W_]+)*\.)+[^\W\d_]{2,}",
)
_LONGEST_EMAIL = 254
_LONGEST_NAME = 4  # in tokens: "trait d ' union"


class Dictation:
    """Turns the spoken names of digits, letters and signs into what they stand for."""

    def __init__(self, language: Language) -> None:
        table = language.table["spelling"]
        self._numbers = language.number_words
        self._repeats: dict[str, int] = table["repeats"]
        self._as_in = [tokens(words) for words in table["heard_as_in"].split("|")]
        self._signs = _names(table["signs"] | {"": table["fillers"], ";": table["heard_extension"]})
        self._zeros = _names({"0": table["zeros"]})
        self._letters: dict[tuple[str, ...], str] = {}
        for alphabet in (_RADIO_ALPHABET, table["alphabet"], table["letters"]):
            self._letters |= _names(dict(zip(ascii_lowercase, alphabet.split(), strict=True)))

    def digits(self, text: str) -> list[str]:
        return self._pieces(tokens(text), self._signs | self._zeros)

    def without_fillers(self, text: str) -> list[str]:
        fillers = {name: sign for name, sign in self._signs.items() if not sign}
        return " ".join(_named(tokens(text), fillers)).strip(" ,.!?#").split()

    def code(self, text: str) -> list[str]:
        """Letters written against digits are letters: the "en" in "1012EN" is not an N."""
        words = []
        for chunk in text.split():
            written = any(map(str.isdigit, chunk)) or (chunk.isupper() and not text.isupper())
            for word in tokens(chunk):
                words += list(word) if written and self._is_letters(word, chunk) else [word]
        if any(map(str.isdigit, text)):
            # Beside figures a short word is written, not spoken: "1012 el" is no L.
            words = [w for word in words for w in (word if len(word) == 2 else [word])]
        return self._pieces(self._without_examples(words), self._signs | self._letters | self._zeros)

    def _is_letters(self, word: str, chunk: str) -> bool:
        return word.isalpha() and (len(word) <= 3 or any(map(str.isdigit, chunk)))

    def email(self, text: str) -> list[str]:
        """Names of letters are left alone here: "mike" and "jay" are more likely people."""
        signs = {name: sign for name, sign in self._signs.items() if sign not in ("", ";")}
        return self._pieces(self._without_examples(tokens(text)), signs)

    def _without_examples(self, words: list[str]) -> list[str]:
        """ "b as in bravo" is "b"."""
        kept, index = [], 0
        while index < len(words):
            word = words[index]
            letter = self._letters.get((word,), word)
            index += 1
            for link in self._as_in if len(letter) == 1 and letter.isalpha() else ():
                end = index + len(link)
                example = "".join(words[end : end + 1])
                if words[index:end] == link and len(example) > 2 and example[0] == letter:
                    word, index = letter, end + 1
                    break
            kept.append(word)
        return kept

    def _pieces(self, words: list[str], names: dict[tuple[str, ...], str]) -> list[str]:
        pieces, times = [], 1
        for word, numeral in self._numbers.scan(list(_named(words, names))):
            if word in self._repeats and times == 1:
                times = self._repeats[word]
            elif word:
                piece = str(numeral.value) if numeral and not numeral.ordinal else word
                pieces.append(piece[0] * (times - 1) + piece)
                times = 1
        return pieces if times == 1 else []


def _names(meanings: dict[str, str]) -> dict[tuple[str, ...], str]:
    return {
        tuple(tokens(name.replace("_", " "))): meaning
        for meaning, names in meanings.items()
        for name in names.split("|")
        if name
    }


def _named(words: list[str], names: dict[tuple[str, ...], str]) -> Iterator[str]:
    start = 0
    while start < len(words):
        for end in range(min(start + _LONGEST_NAME, len(words)), start, -1):
            if (meaning := names.get(tuple(words[start:end]))) is not None:
                break
        yield words[start] if meaning is None else meaning
        start = end


@lru_cache(maxsize=64)
def dictation(language: str | Language) -> Dictation:
    return Dictation(resolve(language))


def hear_digits(text: str, language: str | Language) -> str | None:
    """The digits in "oh four double five", "04-55" or "0455#", with their leading zeros."""
    if len(text) > MAX_HEARD_CHARS:
        return None
    digits = re.sub(r"[-.,/#*()!?]", "", "".join(dictation(language).digits(text)))
    return digits if digits.isascii() and digits.isdigit() else None


def hear_number(text: str, language: str | Language) -> int | None:
    """One whole number, in words or figures. "two three" and "2.5" are not one."""
    if len(text) > MAX_HEARD_CHARS:
        return None
    language = resolve(language)
    words = dictation(language).without_fillers(text)
    minus = name_key(language.table["numbers"]["minus"].partition("{")[0])
    sign = -1 if words[:1] in (["-"], [minus]) else 1
    words = words[sign < 0 :]
    group = re.escape(language.table["written"]["group"])
    written = " ".join(words)
    if re.fullmatch(rf"[0-9]{{1,15}}|[1-9][0-9]{{0,2}}(?: (?:{group} )?[0-9]{{3}}){{1,4}}", written):
        return sign * int(name_key(written))
    if not all(word.isalpha() or word == "-" for word in words):
        return None
    numeral = language.number_words.read(written)
    return sign * numeral.value if numeral else None


def hear_code(text: str, language: str | Language) -> str | None:
    """A postcode or reference as upper-case letters and digits, for comparing."""
    if len(text) > MAX_HEARD_CHARS:
        return None
    return name_key("".join(dictation(language).code(text))).upper() or None


def hear_email(text: str, language: str | Language) -> EmailAddress | None:
    """An address, written or dictated, in lower case."""
    if len(text) > MAX_HEARD_CHARS:
        return None
    address = text.strip().lower().removeprefix("mailto:").strip("<>.,")
    if not _EMAIL.fullmatch(address):
        address = "".join(dictation(language).email(fold(address))).replace(",", "")
    valid = len(address) <= _LONGEST_EMAIL and _EMAIL.fullmatch(address)
    return EmailAddress(address) if valid else None
