"""How far apart two spellings are.

RapidFuzz is imported at first use, since commands and the worker seldom need it. A web process
has it from the start.
"""

from collections.abc import Sequence


def edit_distance(one: str, other: str) -> int:
    from rapidfuzz.distance import Levenshtein

    return Levenshtein.distance(one, other)


def edits(one: str, other: str) -> tuple[int, list[set[str]]]:
    """How many there are, and the two letters of each that puts one in place of another."""
    from rapidfuzz.distance import Levenshtein

    found = Levenshtein.editops(one, other)
    return len(found), [{one[e.src_pos], other[e.dest_pos]} for e in found if e.tag == "replace"]


def likeness(one: str, other: str) -> float:
    """From 0 for no letter in common to 1 for equal."""
    from rapidfuzz.distance import Indel

    return Indel.normalized_similarity(one, other)


def nearest(word: str, others: Sequence[str], slips: int) -> list[str]:
    """The few that are nearest, within so many slips. Two letters that change places are one."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    found = process.extract(word, others, scorer=OSA.distance, score_cutoff=slips)
    return [other for other, *_ in found]
