"""Which of some named things a caller's words mean."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from midcall.speech.answers import Phrase, phrases, starting, without_stray_words, words_of
from midcall.speech.language import Language
from midcall.speech.text import MAX_HEARD_CHARS

Names = Mapping[str, Sequence[str]]
"""Each value with all that it is called."""
Known = Mapping[str, list[Phrase]]

# "Smith" for "Smit" is a transcriber's spelling; "Jan" for "Jana" is somebody else.
_ALIKE = 0.88
# Each word is compared with each word of each name.
_MOST_WORDS = 25
# These tell "A+" from "A-".
_SIGN = re.compile(r"[+#]|(?<=\w)-(?!\w)|(?<!\w)-(?=\d)")


def hear_choice(
    text: str,
    names: Names,
    language: str | Language,
    *,
    partly: bool = True,
    negations: bool = True,
) -> list[str]:
    """The values that fit best: none if the words name none, several if they leave a choice.

    "Anyone but Jones" gives all the others, unless `negations` is off. With `partly`, a part of a
    name is enough, and a name may stand among other words.
    """
    if len(text) > MAX_HEARD_CHARS:
        return []
    known = {value: [_words(name) for name in own] for value, own in names.items()}
    if whole := _named(_words(text), known):
        return whole
    text = without_stray_words(text, language)
    if len(words_of(text)) > _MOST_WORDS:
        return []
    if not negations:
        return _meant(_words(text), known, language, partly)
    runs = [run for clause in text.split(",") for run in _runs(_words(clause), known, language)]
    if not any(kind for kind, _ in runs):
        return _meant(sum((words for _, words in runs), ()), known, language, partly)
    wanted, unwanted = [], []
    for kind, words in runs:
        if kind:
            unwanted += _mentioned(words, known, language)
        else:
            wanted += _meant(words, known, language, partly)
    # Nothing is chosen by ruling out what nobody has heard of: it may be one of them, misheard.
    leaves_the_rest = unwanted and not wanted and all(kind != "lack" for kind, _ in runs)
    left = known if leaves_the_rest else dict.fromkeys(wanted)
    return [value for value in left if value not in unwanted]


def _words(text: str) -> Phrase:
    return words_of(_SIGN.sub(lambda sign: f" sign{ord(sign[0])} ", text))


def _runs(said: Phrase, known: Known, language: str | Language) -> list[tuple[str, Phrase]]:
    """A clause's parts, each with the kind of word that rules it out, or "" if none does."""
    runs: list[tuple[str, Phrase]] = [("", ())]
    at = 0
    while at < len(said):
        # A "but" ends a refusal, or else starts one.
        kinds = (
            ("contrast", "negation", "lack") if runs[-1][0] else ("negation", "lack", "contrast")
        )
        lengths = {kind: starting(said[at:], phrases(kind, language)) for kind in kinds}
        kind = max(lengths, key=lengths.__getitem__)
        if lengths[kind] and not _is_in_a_name(said, at, known):
            runs.append(("" if kind == "contrast" else kind, ()))
            at += lengths[kind]
        else:
            runs[-1] = (runs[-1][0], (*runs[-1][1], said[at]))
            at += 1
    match runs:
        # "Visser niet" refuses, but "de kraan werkt niet" does not.
        case [("", words), ("lack" | "negation", ())]:
            if _fitting(known, partial(_is_part, _bare(words, language))):
                return [("negation", words)]
    return [run for run in runs if run[1]]


def _meant(said: Phrase, known: Known, language: str | Language, partly: bool) -> list[str]:
    bare = _bare(said, language)
    found = _named(said, known) or _fitting(
        known, lambda name: _is_same(bare, _bare(name, language))
    )
    if found or not partly:
        return found
    inside = _fitting(known, lambda name: _is_part(name, said))
    # "An extra large shirt" has "large" in it too.
    longest = [value for value in inside if not _is_outdone(value, inside, known, said)]
    return _fitting(known, lambda name: _is_part(bare, name)) or longest


def _mentioned(said: Phrase, known: Known, language: str | Language) -> list[str]:
    """Every value that the words may be about, for ruling out: too many does no harm."""
    if meant := _meant(said, known, language, partly=True):
        return meant
    sharing = [_fitting(known, partial(_is_part, (word,))) for word in _bare(said, language)]
    return [value for values in sharing if len(values) < len(known) for value in values]


def _named(said: Phrase, known: Known) -> list[str]:
    """The whole name, in any spacing of its letters."""
    joined = "".join(said)
    return _fitting(
        known, lambda name: name == said or (joined.isalpha() and "".join(name) == joined)
    )


def _fitting(known: Known, fits: Callable[[Phrase], bool]) -> list[str]:
    return [value for value, names in known.items() if any(map(fits, names))]


def _bare(words: Phrase, language: str | Language) -> Phrase:
    articles = phrases("article", language)
    return tuple(word for word in words if (word,) not in articles) or words


def _is_in_a_name(said: Phrase, at: int, known: Known) -> bool:
    """The "no" of "no sugar, please" rules nothing out where that is a choice."""
    return bool(_fitting(known, lambda name: said[at] in name and _is_part(name, said)))


def _is_outdone(value: str, rivals: list[str], known: Known, said: Phrase) -> bool:
    def heard(one: str) -> set[str]:
        return {word for name in known[one] if _is_part(name, said) for word in name}

    return any(heard(value) < heard(rival) for rival in rivals)


def _is_same(one: Phrase, other: Phrase) -> bool:
    return bool(one) and len(one) == len(other) and all(map(_is_alike, one, other))


def _is_part(part: Phrase, whole: Phrase) -> bool:
    return bool(part) and all(any(_is_alike(word, other) for other in whole) for word in part)


def _is_alike(word: str, other: str) -> bool:
    # With the same start, so that "incomplete" is not "complete".
    if word[:2] != other[:2] or not word.isalpha():
        return word == other
    return likeness(word, other) >= _ALIKE


def likeness(word: str, other: str) -> float:
    """From 0 for no letter in common to 1 for the same word."""
    from rapidfuzz.distance import Indel  # It takes 25 ms to load.

    return Indel.normalized_similarity(word, other)
