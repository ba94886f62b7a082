"""Answers that give no value, yes and no, and the stray words around an answer."""

import re
import tomllib
from collections.abc import Callable, Collection, Sequence
from functools import cache
from importlib.resources import files

from midcall.speech.language import Language
from midcall.speech.text import MAX_HEARD_CHARS, fold

Phrase = tuple[str, ...]

WORD = re.compile(r"[^\W_]+")
# No phrase in the table is longer, in characters and in words.
_LONGEST_CHARS, _LONGEST_WORDS = 48, 8
# A correction is in full if it has as many of these as what it takes back.
_PIECE = re.compile(r"\d|[^\W\d_]+")
_SPELLING = re.compile(r"\w[ ,.-]+\w\b")
_HESITATIONS = frozenset({("um",), ("uh",), ("ehm",), ("euh",), ("ahm",)})
# "[Name]", "<phone>", "{email}", "$NAME", "...", "???"
_TEMPLATE = re.compile(r"\[[^\d\[\]\"]*\]|<[^\d<>@]*>|\{[^\d{}\"]*\}|\$[A-Z_]+|[-_.…?*\s]+")


def words_of(text: str) -> Phrase:
    """Its runs of letters and digits, without accents or case."""
    return tuple(WORD.findall(fold(text)))


@cache
def _table() -> dict[str, dict[str, str]]:
    return tomllib.loads((files(__package__) / "answers.toml").read_text(encoding="utf-8"))


@cache
def _phrases(kind: str, code: str | None) -> frozenset[Phrase]:
    listed = (
        own.get(kind) for each, own in _table().items() if code in (None, each) or each == "en"
    )
    return frozenset(words_of(each) for line in listed if line for each in line.split("|"))


def phrases(kind: str, language: str | Language | None = None) -> frozenset[Phrase]:
    """One list of `answers.toml`, in a language and English, or else in all languages."""
    return _phrases(kind, language.code if isinstance(language, Language) else language)


def as_listed(kind: str, language: Language) -> list[str]:
    """One list as it is written, and without the English: a Dutch "dozen" is boxes."""
    line = _table().get(language.code, {}).get(kind)
    return fold(line).split("|") if line else []


@cache
def _vocabulary() -> frozenset[str]:
    """The words of answers that give no value, and of what may stand around those."""
    kinds = ("placeholder", "nothing", "indifferent", "any", "people", "opening", "closing")
    return frozenset(word for kind in kinds for phrase in phrases(kind) for word in phrase)


def may_be_stock(text: str, others: Collection[str] = ()) -> bool:
    """A quick test that most answers fail: short, and all its words stock ones or in `others`."""
    if len(text) > 2 * _LONGEST_CHARS:
        return False
    known = _vocabulary()
    for word in text.lower().split():
        if word not in known and word.isascii() and word.isalnum() and word not in others:
            return text[0] in "[<{$"
    return text[0] in "[<{$" or all(word in known or word in others for word in words_of(text))


def starting(words: Sequence[str], known: Collection[Phrase]) -> int:
    """How many words the longest known phrase has that `words` start with; 0 for none."""
    lengths = range(min(len(words), _LONGEST_WORDS), 0, -1)
    return next((n for n in lengths if tuple(words[:n]) in known), 0)


def _ending(words: Sequence[str], known: Collection[Phrase]) -> int:
    lengths = range(min(len(words), _LONGEST_WORDS), 0, -1)
    return next((n for n in lengths if tuple(words[-n:]) in known), 0)


def _introduction(words: Sequence[str], labels: frozenset[Phrase], language: str | Language) -> int:
    """How many words there are up to a label. "De" alone may start a name, so it is not one."""
    before = phrases("my", language) | phrases("article", language)
    for at, word in enumerate(words):
        if count := starting(words[at:], labels):
            return at + count
        if (word,) not in before:
            break
    return 0


def without_stray_words(
    text: str,
    language: str | Language,
    labels: Collection[str] | None = None,
    keep: Callable[[str], bool] = lambda word: False,
    *,
    also: str = "",
) -> str:
    """The text between openings ("yes, it's") and closings ("thank you"), as it was written.

    With `labels`, such as "order", an introduction goes too: "my order number is". A word for
    which `keep` holds stays, unless punctuation sets it apart. The last word left is never taken.
    `also` names one more list of openings. A value that is put right in full gives way to the new
    one: "1042, no sorry, 1043".
    """
    if len(text) > MAX_HEARD_CHARS:
        return text
    text = _trimmed(text, language, labels, keep, also)
    if parts := split_at_correction(text, language):
        old, new = (_trimmed(part, language, labels, keep, also) for part in parts)
        if len(_PIECE.findall(old)) == len(_PIECE.findall(new)):
            return new
    return text


def split_at_correction(text: str, language: str | Language) -> tuple[str, str] | None:
    """What stands before and after "no, sorry". A single word must be set off, unlike "no milk"."""
    found = list(WORD.finditer(text))
    words = [fold(each[0]) for each in found]
    for at in range(1, len(words) - 1):
        if count := starting(words[at:-1], phrases("correction", language)):
            old, new = text[: found[at].start()].rstrip(), text[found[at + count - 1].end() :]
            is_set_off = re.search(r"[\d,.]$", old) and re.match(r",| \d", new)
            if count > 1 or (is_set_off and not found[at][0].isupper()):
                return old.rstrip(",."), new.lstrip(" ,")
    return None


def is_prose(text: str, language: str | Language) -> bool:
    """Whether words that should be a name or an address still hold a remark or a correction."""
    remarks = (words_of(word) for word in text.replace(",", " ").split() if word.islower())
    has_remark = not phrases("prose", language).isdisjoint(remarks)
    return has_remark or split_at_correction(text, language) is not None


def _trimmed(
    text: str,
    language: str | Language,
    labels: Collection[str] | None,
    keep: Callable[[str], bool],
    also: str,
) -> str:
    found = list(WORD.finditer(text))
    words = [fold(each[0]) for each in found]
    openings, more = phrases("opening", language), phrases(also, language)
    first, last = 0, len(words)

    def is_joint(before: int, stray: int, count: int) -> bool:
        """Whether the text can be cut between word `before` and the next."""
        gap = text[found[before].end() : found[before + 1].start()]
        kept = count == 1 and gap.isspace() and keep(found[stray][0])
        return not kept and (gap == "," or any(map(str.isspace, gap)))

    while first < last - 1:
        ahead = words[first : min(first + _LONGEST_WORDS, last - 1)]
        count = max(starting(ahead, openings), starting(ahead, more))
        if not count and labels is not None and found[first][0] not in ("e", "E"):  # Not "è".
            known = phrases("label", language) | more | {(label,) for label in labels}
            count = _introduction(ahead, known, language)
        if not count or not is_joint(first + count - 1, first, count):
            break
        if _SPELLING.match(text, found[first].start()):  # "I M" is not "I'm".
            break
        first += count
    while count := _ending(words[first + 1 : last], phrases("closing", language)):
        if not is_joint(last - count - 1, last - 1, count):
            break
        last -= count
    start = found[first - 1].end() if first else 0
    end = found[last].start() if last < len(words) else len(text)
    return text[start:end].lstrip(" ,.:;!" * bool(first)).rstrip(" ,.;!" * (last < len(words)))


def hints_at_spelling(words: Sequence[str], language: str | Language) -> bool:
    """Whether the words say how something is written, without spelling it: "Anne with an e"."""
    return any((word,) in phrases("describing", language) for word in words[1:-1])


def is_placeholder(text: str) -> bool:
    """Whether it is what a model writes for lack of a value: "N/A", "[Name]", "onbekend"."""
    if len(text) > _LONGEST_CHARS:
        return False
    return words_of(text) in phrases("placeholder") or bool(_TEMPLATE.fullmatch(text.strip()))


def _says(kind: str, text: str, language: str | Language) -> bool:
    if len(text) > 2 * _LONGEST_CHARS:
        return False
    known = phrases(kind)
    return words_of(text) in known or words_of(without_stray_words(text, language)) in known


def is_nothing(text: str, language: str | Language) -> bool:
    """Whether the caller has no such thing, or does not know it: "none", "geen idee"."""
    return _says("nothing", text, language)


def is_own_number(text: str, language: str | Language) -> bool:
    """Whether it means the number that the call comes from: "same number"."""
    return _says("own_number", text, language)


def is_indifferent(text: str, language: str | Language, things: Collection[str] = ()) -> bool:
    """Whether the caller does not mind: "egal", "any doctor", or "any" and one of `things`."""
    if len(text) > 2 * _LONGEST_CHARS:
        return False
    words = words_of(without_stray_words(text, language))
    count = starting(words, phrases("any"))
    rest = words[count:]
    is_any = count and (rest in phrases("people") or (len(rest) == 1 and rest[0] in things))
    return bool(is_any) or _says("indifferent", text, language)


def hear_yes_or_no(text: str, language: str | Language) -> bool | None:
    """True for "oui" or "yes, please", False for "no thanks", None for all else."""
    return _verdict(text, phrases("yes"), language)


def takes_offer(text: str, language: str | Language) -> bool:
    """Whether the words accept what was offered, and say no more: "yes, that one", "va bene"."""
    return bool(_verdict(text, phrases("yes") | phrases("taking", language), language))


def _verdict(text: str, yes: frozenset[Phrase], language: str | Language) -> bool | None:
    if len(text) > 2 * _LONGEST_CHARS:
        return None
    words, heard = words_of(text), set()
    kinds = {True: yes, False: phrases("no"), None: phrases("closing", language) | _HESITATIONS}
    while words:
        lengths = {meaning: starting(words, known) for meaning, known in kinds.items()}
        meaning = max(lengths, key=lengths.__getitem__)
        if not lengths[meaning]:
            return None
        heard.add(meaning)
        words = words[lengths[meaning] :]
    heard.discard(None)
    return heard.pop() if len(heard) == 1 else None
