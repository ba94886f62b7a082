"""Finds the days and times in a sentence, each with the words that lead up to it."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from midcall.speech.clock import names_time
from midcall.speech.grammar import Chart, Facts, Word, joined, shared_table

# The cues of grammar.toml, or one of "unknown", "filler", "pause" and "question".
Cues = frozenset[str]

UNKNOWN, FILLER = Cues({"unknown"}), Cues({"filler"})
_PAUSES = {"": [], "-": [Cues({"to", "pause"})], "?": [Cues({"question", "pause"})]}
_PAUSE, _SPARE = Cues({"pause"}), Cues({"unknown", "spare"})
# In "before ten or after four", the limit is on what follows.
_BETWEEN_TIMES = {
    Cues({"or_later"}): Cues({"or", "after"}),
    Cues({"or_earlier"}): Cues({"or", "before"}),
}
# Dearer than any part, so that a word is passed over only if no rule can use it.
_UNKNOWN_COST = 8
_PHONE_DIGITS = 7
# A year, a clock's colon, or the signs of "4/3", "4.3.27 14.30" and "10.30-11.30".
_DATED = re.compile(r"\b(?:19|20) ?\d\d\b|[:/]| \.-?\.\.?$")
_MAX_READINGS = 4


class Piece(NamedTuple):
    """Some words that are one part of a day or time (`readings`), or else `cues`."""

    start: int
    end: int
    readings: list[Facts]
    cues: Cues


class Mention(NamedTuple):
    """Parts that stand together, as in "Thursday at ten", after the `lead` since the last."""

    lead: list[Cues]
    readings: list[Facts]
    opening: Facts
    words: int


def find_mentions(chart: Chart) -> list[Mention]:
    """The mentions in order. The last has no readings: its lead is the rest of the sentence."""
    pieces = _pieces(chart)
    found: list[Mention] = []
    lead: list[Cues] = []
    for piece, following in zip(pieces, [*pieces[1:], None], strict=False):
        lead += _PAUSES.get(chart.words[piece.start].pause, [_PAUSE])
        # "Viernes 12" is a date, whatever follows.
        dated = (
            found
            and not lead
            and _is_weekday(found[-1])
            and any("day" in f for f in piece.readings)
        )
        if not piece.readings or (not dated and _is_stray(piece, lead, following, chart.words)):
            lead.append(piece.cues or _passed_over(piece.readings[0]))
            continue
        size = piece.end - piece.start
        if found and all(any(map(names_time, each.readings)) for each in (found[-1], piece)):
            lead[-1:] = [_BETWEEN_TIMES.get(cues, cues) for cues in lead[-1:]]
        adjacent = found and all(cues == FILLER for cues in lead)
        # "Al jueves" and "alle quattro" open with their own "to".
        onward = adjacent and any("to" in cue.facts for cue in chart.match("cue", piece.start))
        joins = adjacent and not (onward and _starts_range(found[-1]))
        if joins and (both := _both(found[-1], piece.readings)):
            found[-1] = found[-1]._replace(readings=both, words=found[-1].words + size)
        else:
            lead += [Cues({"to"})] if onward else []
            found.append(Mention(lead, piece.readings, piece.readings[0], size))
        lead = []
    return [*found, Mention(lead + _PAUSES.get(chart.last_pause, []), [], {}, 0)]


def _passed_over(facts: Facts) -> Cues:
    """What a stray part leaves behind. "Noël" may be a name, or the day after all."""
    if "feast" in facts:
        return Cues({"doubt"})
    return _SPARE if "bare" in facts else UNKNOWN


def _is_weekday(mention: Mention) -> bool:
    facts = mention.readings[0]
    return "weekday" in facts and "day" not in facts and not names_time(facts)


def _starts_range(mention: Mention) -> bool:
    cued = bool(mention.lead) and not mention.lead[-1].isdisjoint({"from", "range_from"})
    return cued and "bare" in mention.opening


def _both(mention: Mention, seconds: list[Facts]) -> list[Facts]:
    # A number that opens a mention is an hour: "eleven on Thursday".
    firsts = [f for f in mention.readings if "bare" not in mention.opening or names_time(f)]
    pairs = (joined(first, second) for first in firsts for second in seconds)
    return [facts for facts in pairs if facts][:_MAX_READINGS]


def _is_stray(piece: Piece, lead: list[Cues], following: Piece | None, words: list[Word]) -> bool:
    """Whether a part is more likely something else: "two fillings", "my first", "this is June"."""
    facts = piece.readings[0]
    if following is None or words[piece.end].pause:
        following = Piece(piece.end, piece.end, [], _PAUSE)
    before = lead[-1] if lead else Cues()
    after_other, before_other = bool(before & {"unknown", "aside"}), "unknown" in following.cues
    alone = piece.end - piece.start == 1
    if "bare" in facts:
        placed = any(each.keys() & shared_table()["parts"] for each in following.readings)
        placed = placed or bool(following.cues & {"to", "until", "or"})
        cued = bool(before & {"after", "before", "until", "between"})
        return (after_other and not placed) or (before_other and not cued)
    if "zone" in facts:
        return alone and bool(lead)
    is_rank = "pick" in facts or ("ordinal" in facts and facts["day"] <= 3)
    if alone and (is_rank or facts.keys() == {"month"} or "feast" in facts):
        return after_other or before_other
    if "figures" in facts and before_other:
        return facts["figures"] % 5 != 0
    return "now" in facts and not names_time(facts)


def _pieces(chart: Chart) -> list[Piece]:
    """The cheapest way to cut the words into parts, cues and unknown words."""
    size = len(chart.words)
    dialled = _phone_numbers(chart.words)
    best: dict[int, tuple[int, Piece]] = {0: (0, Piece(0, 0, [], UNKNOWN))}
    for start in range(size):
        is_number = chart.words[start].numeral and start not in dialled
        passed = _UNKNOWN_COST, Piece(start, start + 1, [], _SPARE if is_number else UNKNOWN)
        opens_range = not best[start][1].cues.isdisjoint({"from", "between"})
        matches = [] if start in dialled else list(_matches(chart, start, opens_range))
        if is_number and _follows_month_alone(chart, start, best[start][1]):
            matches = [each for each in matches if not any(map(names_time, each[1].readings))]
        for cost, piece in (passed, *matches):
            total = best[start][0] + cost
            # On a tie the earlier pieces are the longer ones: "instead of | Monday".
            if piece.end not in best or total <= best[piece.end][0]:
                best[piece.end] = total, piece
    pieces = []
    while size:
        pieces.append(best[size][1])
        size = pieces[-1].start
    return pieces[::-1]


def _follows_month_alone(chart: Chart, start: int, before: Piece) -> bool:
    """Then a number is its day: "March 12 after three" is no 3:12 in March."""
    has_day = any("day" in facts for facts in before.readings)
    return start > 0 and not has_day and any(True for _ in chart.match("month", start - 1))


def _matches(chart: Chart, start: int, opens_range: bool) -> Iterator[tuple[int, Piece]]:
    """For each length, the cheapest parts and the cheapest cues that begin at `start`."""
    for name, base in (("part", 2), ("cue", 1)):
        cheapest: dict[int, tuple[int, list[Facts]]] = {}
        for end, facts, cost in chart.match(name, start):
            # "From ten to eleven" is not from 10:50, nor "entre 2 y 4" 2:04.
            if opens_range and end - start == 3 and _is_range(chart, start, facts):
                continue
            least, readings = cheapest.get(end, (cost, []))
            if cost < least or not readings:
                cheapest[end] = cost, [facts]
            elif cost == least and facts not in readings:
                readings.append(facts)
        for end, (cost, readings) in cheapest.items():
            pauses = sum(word.pause not in ("", "-") for word in chart.words[start + 1 : end])
            if name == "cue":
                piece = Piece(start, end, [], Cues().union(*readings))
            elif any(readings):
                piece = Piece(start, end, [facts for facts in readings if facts], Cues())
            else:
                piece = Piece(start, end, [], _PAUSE if chart.words[start].text in ",." else FILLER)
            yield base + 2 * cost + pauses, piece


def _is_range(chart: Chart, start: int, facts: Facts) -> bool:
    joints = (cue.facts for cue in chart.match("cue", start + 1))
    is_hour = chart.words[start].numeral or "exact" in facts  # "Entre midi et deux"
    numbers = is_hour and chart.words[start + 2].numeral
    return bool(numbers) and names_time(facts) and any(j.keys() & {"to", "and"} for j in joints)


def _phone_numbers(words: list[Word]) -> set[int]:
    """The places of the words in each run of numbers that is no date and too long for a time."""
    found: set[int] = set()
    runs = groupby(enumerate(words), lambda pair: bool(pair[1].numeral) or pair[1].text in ".-:/")
    for is_figures, pairs in runs:
        run = dict(pairs) if is_figures else {}
        numbers = [word for word in run.values() if word.numeral]
        if len(numbers) < 3:
            continue
        figures = [
            w.text if w.text.isdecimal() else str(w.numeral and w.numeral.value) for w in numbers
        ]
        signs = "".join(word.text for word in run.values() if not word.numeral)
        if len("".join(figures)) >= _PHONE_DIGITS and not _DATED.search(
            " ".join([*figures, signs])
        ):
            found.update(run)
    return found
