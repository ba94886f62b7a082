"""Numbers, codes and e-mail addresses as callers dictate them. A word left over means None."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import pairwise, takewhile
from string import ascii_lowercase

from midcall.speech.answers import (
    hints_at_spelling,
    is_prose,
    phrases,
    split_at_correction,
    without_stray_words,
    words_of,
)
from midcall.speech.language import Language, resolve
from midcall.speech.text import MAX_HEARD_CHARS, fold, name_key, tokens
from midcall.speech.values import EmailAddress

Names = dict[tuple[str, ...], str]

# Callers everywhere fall back on this one.
_RADIO_ALPHABET = (
    "alfa|alpha bravo charlie delta echo foxtrot golf hotel india juliet|juliett kilo lima mike "
    "november oscar papa quebec romeo sierra tango uniform victor whiskey|whisky xray|x-ray "
    "yankee zulu"
)
_EMAIL = re.compile(
    r"[\w%+'&=-]+(?:\.[\w%+'&=-]+)*@(?:[^\W_]+(?:-+[^\W_]+)*\.)+[^\W\d_]{2,}",
)
_SPELLED_WITH_SIGNS = re.compile(r"\w(?:-\w){2,}|(?:\w\.){3,}")
_WRITTEN_PART = re.compile(r"\w[.@_]\w|\d")
# Before a written address, these are no part of it: "send the bill to", "certainly,".
_SENTENCE = re.compile(r"(?:\b\w\w+ ){3}\w|\w\w[,:]$")
_PLAIN_WORD = re.compile(r"(?:[^\W\d_]|['’]){2,}")
_NUMBER_SIGN = re.compile(r"\b[nN]\.?[°º]")
_LONGEST_EMAIL = 254
_LONGEST_NAME = 4  # in tokens: "trait d ' union"


class Dictation:
    """Turns the spoken names of digits, letters and signs into what they stand for."""

    def __init__(self, language: Language) -> None:
        table = language.table["spelling"]
        self._language = language
        self._numbers = language.number_words
        self._repeats: dict[str, int] = table["repeats"]
        self._as_in = [tokens(words) for words in table["heard_as_in"].split("|")]
        self._fillers = _names({"": table["fillers"]})
        self._zeros = _names({"0": table["zeros"]})
        self._letters: Names = {}
        for alphabet in (_RADIO_ALPHABET, table["alphabet"], table["letters"]):
            self._letters |= _names(dict(zip(ascii_lowercase, alphabet.split(), strict=True)))
        signs = _names(table["signs"])
        self._in_digits = signs | self._fillers | self._zeros
        self._in_digits |= _names({";": table["heard_extension"]})
        self._in_digits |= dict.fromkeys(phrases("dialling", language), "")
        self._in_code = {name: sign for name, sign in signs.items() if sign != "@"}
        self._in_code |= self._fillers | self._zeros | self._letters
        self._in_code |= {(letter,): letter for letter in ascii_lowercase}
        # No names of letters here: "mike" and "jay" are more likely people.
        self._in_email = signs | _names({"": table["email_fillers"]})

    def without_fillers(self, text: str) -> list[str]:
        return " ".join(_named(tokens(text), self._fillers)).lstrip(" ,").rstrip(" ,.!?#").split()

    def digits(self, text: str) -> str:
        return self._written(tokens(text), self._in_digits)

    def code(self, text: str) -> str:
        """What was written stays as written: the "en" in "1012 en" is not the letter N."""
        has_figures = any(map(str.isdigit, text))
        words: list[str] = []
        for chunk in text.split():
            capitals = chunk.isupper() and len(chunk) <= 4 and (has_figures or not text.isupper())
            if capitals or any(map(str.isdigit, chunk)):
                words += fold(chunk)
            else:
                words += tokens(chunk)
        words = self._without_examples(words)
        if has_figures:
            short = {word for word in words if len(word) == 2 and (word,) not in self._zeros}
            words = [each for word in words for each in (word if word in short else [word])]
        return self._written(words, self._in_code)

    def email(self, text: str) -> str:
        words: list[str] = []
        for chunk in fold(text).replace(",", " ").split():
            if _SPELLED_WITH_SIGNS.fullmatch(chunk):
                words += filter(str.isalnum, chunk)
            elif _WRITTEN_PART.search(chunk):
                words += chunk
            else:
                words += tokens(chunk)
        words = self._without_examples(words)
        named = [word for word in _named(words, self._in_email) if word]
        ending = list(takewhile(lambda word: word != ".", reversed(named)))
        # No address ends in several words: "dot com cheers mate".
        goes_on = len(ending) > 1 and any(len(word) > 1 for word in ending)
        remarks = is_prose(" ".join(named), self._language)
        if goes_on or remarks or hints_at_spelling(named, self._language):
            return ""
        # "Double oh seven" has zeros.
        doubled = [at + 1 for at, word in enumerate(words[:-1]) if word in self._repeats]
        for at in (at for at in doubled if len(words[at]) > 1):
            words[at] = self._zeros.get((words[at],), words[at])
        return self._written(words, self._in_email)

    def _without_examples(self, words: list[str]) -> list[str]:
        """Reads "b as in bravo" as "b"."""
        kept, index = [], 0
        while index < len(words):
            word = words[index]
            letter = self._letters.get((word,), word)
            index += 1
            for link in self._as_in if len(letter) == 1 and letter.isalpha() else ():
                end = index + len(link)
                example = "".join(words[end : end + 1])
                known = self._letters.get((example,), example[:1] if len(example) > 2 else "")
                if words[index:end] == link and known == letter:
                    word, index = letter, end + 1
                    break
            kept.append(word)
        return kept

    def _written(self, words: list[str], names: Names) -> str:
        scanned = self._numbers.scan(words)
        words = [word if n is None or n.ordinal else str(n.value) for word, n in scanned]
        written, times = "", 1
        for word in filter(None, _named(words, names)):
            if word in self._repeats and times == 1:
                times = self._repeats[word]
            else:
                written += word[0] * (times - 1) + word
                times = 1
        # A "double" with nothing after it: the caller was cut off.
        return written if times == 1 else ""


def _names(meanings: dict[str, str]) -> Names:
    return {
        tuple(tokens(name.replace("_", " "))): meaning
        for meaning, names in meanings.items()
        for name in names.split("|")
        if name
    }


def _named(words: list[str], names: Names) -> Iterator[str]:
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
    # A transcriber writes "five thirty" as 5:30.
    digits = re.sub(r"[-.,:/#*()!?]", "", dictation(language).digits(text))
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
    if re.fullmatch(
        rf"[0-9]{{1,15}}|[1-9][0-9]{{0,2}}(?: (?:{group} )?[0-9]{{3}}){{1,4}}", written
    ):
        return sign * int(name_key(written))
    if not all(word.isalpha() or word in "-," for word in words):
        return None
    # A pause may follow "thousand", but "twenty, one" is two numbers.
    read = language.number_words.read
    paused = [read(word) for word, following in pairwise(words) if following == ","]
    numeral = read(written) if all(n and n.value >= 1000 for n in paused) else None
    return sign * numeral.value if numeral else None


def hear_code(text: str, language: str | Language) -> str | None:
    """A postcode or reference as upper-case letters and digits, for comparing."""
    if len(text) > MAX_HEARD_CHARS:
        return None
    return name_key(dictation(language).code(text)).upper() or None


def without_label(text: str, language: str | Language, labels: Collection[str] = ()) -> str:
    """A number without "my order number is" and other stray words. Capitals may be its prefix."""
    text = _NUMBER_SIGN.sub(" ", text)
    return without_stray_words(text, language, labels, keep=str.isupper, also="numbering").strip()


def hear_reference(text: str, language: Language, labels: Collection[str] = ()) -> str | None:
    """As `hear_code`, but None if a remark would become a part of it.

    That is a long word, or two in a row. A name may be its prefix: "Smith 001".
    """
    text = without_label(text, language, labels)
    code = hear_code(text, language)
    if code is None or split_at_correction(text, language):
        return None

    def is_left_over(word: str) -> bool:
        is_word = _PLAIN_WORD.fullmatch(word) and not word.isupper()
        return bool(is_word) and name_key(word).upper() in code

    words = (word.strip(",.!?") for word in text.split())
    left = [word if is_left_over(word) else "" for word in words]
    if left[0].istitle() and not any(left[1:]):
        return code
    either = language.table["words"]["or"]
    is_remark = any(word[3:] or "'" in word or word == either for word in left)
    return None if is_remark or any(map(all, pairwise(left))) else code


def hear_email(text: str, language: str | Language) -> EmailAddress | None:
    """An address, written or dictated, in lower case."""
    if len(text) > MAX_HEARD_CHARS:
        return None
    agreeing = {words[0] for words in phrases("yes", language) if len(words) == 1}
    bare = without_stray_words(text, language, agreeing)
    # One word that seemed stray may be all there is before the @: "hello at example dot com".
    may_belong = len(words_of(text)) == len(words_of(bare)) + 1
    return _email(bare, language) or (_email(text, language) if may_belong else None)


def _email(text: str, language: str | Language) -> EmailAddress | None:
    address = text.strip().lower().removeprefix("mailto:").strip("<>.,!")
    if not _EMAIL.fullmatch(address):
        *before, last = address.split() or [""]
        is_in_a_sentence = _EMAIL.fullmatch(last) and _SENTENCE.search(" ".join(before))
        if is_in_a_sentence or split_at_correction(address, language):
            return None
        address = dictation(language).email(address)
    valid = len(address) <= _LONGEST_EMAIL and _EMAIL.fullmatch(address)
    return EmailAddress(address) if valid else None
