"""The letters of a name that was spelled, and how far they are from a known one."""

import re
from collections.abc import Sequence
from heapq import nsmallest
from itertools import product

from midcall.matching.distances import edit_distance, edits
from midcall.matching.spelling import steps
from midcall.matching.vocabulary import Vocabulary

_LEAST_SPELLED = 3
_BEAM = 6
_REPEATED = re.compile(r"(.)(?=\1)")


def is_spelled(words: Sequence[str], table: Vocabulary) -> bool:
    """Whether enough of the words are letters."""
    letter_words = table.alphabet.keys() | table.letter_names.keys()
    return sum(len(word) <= 2 or (word,) in letter_words for word in words) >= _LEAST_SPELLED


def letters_for(words: Sequence[str], name: str, table: Vocabulary) -> str:
    """Of the runs of letters that the words could spell, the nearest to the name.

    A word may be letters run together, and one that is in the name may be said as well as spelled.
    """
    goal = single(name)

    def on_course(letters: str) -> float:
        letters = single(letters)
        # Each letter earns a little, or passing over every word would be nearest.
        return edit_distance(letters, goal[: len(letters)]) - len(letters) / 4

    reached: list[dict[str, None]] = [{"": None}, *({} for _ in words)]
    for at, options in enumerate(steps(words, table)):
        moves = [(step.end, step.characters) for step in options if step.characters.isalpha()]
        # Fillers, and numbers that count letters: "deux P".
        moves += [(s.end, "") for s in options if not (s.characters.isalpha() or s.by_sound)]
        moves.append((at + 1, words[at] if words[at].isalpha() else ""))
        if len(words[at]) >= _LEAST_SPELLED and words[at] in name:
            moves.append((at + 1, ""))
        for letters, (end, more) in product(nsmallest(_BEAM, reached[at], on_course), moves):
            reached[end][letters + more] = None
    return min(reached[-1], key=lambda letters: (slips(letters, name, table), letters != name))


def parted(letters: str, surname: str, table: Vocabulary) -> tuple[str, str]:
    """A first name and a surname. A letter in doubt goes to the first: Daniela Adams."""

    def distance(cut: int) -> float:
        return edit_distance(letters[cut:], surname) + slips(letters[cut:], surname, table)

    cut = min(reversed(range(len(letters) + 1)), key=distance)
    return letters[:cut], letters[cut:]


def slips(letters: str, name: str, table: Vocabulary) -> float:
    """Letters that are wrong, lost or added. One that rhymes with the right one counts half."""
    count, swaps = edits(single(letters), single(name))
    return count - sum(pair in table.rhymes for pair in swaps) / 2


def single(letters: str) -> str:
    """Without doubled letters, which transcribers add and drop freely."""
    return _REPEATED.sub("", letters)
