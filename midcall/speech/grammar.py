"""A parser for the date rules in the tables.

A phrase is a row of `<part>`s in any order. Each part states some facts (`weekday=3`, `hour=10`),
and parts that state a fact differently cannot stand together. `grammar.toml` has the notation.
"""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from itertools import product
from typing import NamedTuple

from midcall.speech.number_words import NumberWords, Numeral
from midcall.speech.text import Respelling, Table, tokens

Facts = Mapping[str, int]

# These bound the work of reading a text as one phrase; no real phrase comes near them.
_MAX_WORDS = 40
_MAX_NUMBERS = 8
_MAX_PARSES = 24

_NUMBER = re.compile(r"\{(\w+):(\d+)-(\d+)(th)?\}")
_ANY_NUMBER = "<number>"
_SEPARATORS = frozenset(".,:/\\-")
_PAUSES = frozenset(".,;:!?-")
_SILENT = _SEPARATORS | _PAUSES | frozenset("'\"¿¡()“”«»")


class Word(NamedTuple):
    """A word or a number, with any punctuation that stood before it."""

    text: str
    numeral: Numeral | None
    pause: str = ""


class Parse(NamedTuple):
    """One way to read the words up to `end`. The lowest `cost` is the likeliest."""

    end: int
    facts: Facts
    cost: int


class Number(NamedTuple):
    """`{fact:low-high}`. A bound with a leading zero asks for that many figures."""

    fact: str
    low: int
    high: int
    width: int
    ordinal: bool

    def accepts(self, text: str, numeral: Numeral) -> bool:
        if numeral.ordinal != self.ordinal or not self.low <= numeral.value <= self.high:
            return False
        figures = text if text.isdigit() else str(numeral.value)
        return len(figures) == (self.width or len(str(numeral.value)))


@dataclass(eq=False, slots=True)
class Node:
    """A place in the rules of one name; rules that begin alike share their nodes."""

    words: dict[str, list[tuple[list[str], "Node"]]] = field(default_factory=dict)
    numbers: list[tuple[Number, "Node"]] = field(default_factory=list)
    names: list[tuple[str, "Node"]] = field(default_factory=list)
    ends: list[tuple[Facts, int]] = field(default_factory=list)
    children: dict[str, "Node"] = field(default_factory=dict)


class Openers:
    """Which rules can begin with a word, so that the rest need not be tried."""

    def __init__(self, roots: Mapping[str, Node]) -> None:
        self._roots = roots
        self._first: dict[str, frozenset[str]] = {}
        self._all = frozenset().union(*map(self._first_words, roots))
        self._known: dict[tuple[Node, str, bool], list[tuple[str, Node]]] = {}

    def _first_words(self, name: str) -> frozenset[str]:
        """The words that can open a rule, with `_ANY_NUMBER` if a number can."""
        if name not in self._first:
            root = self._roots[name]
            nested = (self._first_words(inner) for inner, _ in root.names)
            self._first[name] = frozenset(root.words).union(
                [_ANY_NUMBER] if root.numbers else [], *nested
            )
        return self._first[name]

    def of(self, node: Node, text: str, is_number: bool) -> list[tuple[str, Node]]:
        """Those of the node's named rules that can begin with this word."""
        key = node, text if text in self._all else "", is_number
        if key not in self._known:
            opening = {text, _ANY_NUMBER} if is_number else {text}
            self._known[key] = [pair for pair in node.names if self._first[pair[0]] & opening]
        return self._known[key]


@cache
def shared_table() -> Table:
    return tomllib.loads((files(__package__) / "grammar.toml").read_text(encoding="utf-8"))


def joined(first: Facts, second: Facts) -> Facts | None:
    """The facts of both, or None if they state one differently."""
    if not first or not second:
        return first or second
    if any(first.get(fact, value) != value for fact, value in second.items()):
        return None
    return {**first, **second}


class Grammar:
    """One language's rules for days and times, with those that all languages share."""

    def __init__(self, table: Table, numbers: NumberWords) -> None:
        shared, hearing = shared_table(), table["hearing"]
        self.parts_of_day: Mapping[str, list[int]] = shared["parts"] | hearing.get("parts", {})
        self._numbers = numbers
        self._noise = frozenset(["'", *tokens(hearing["noise"].replace("|", " "))])
        self._respell = Respelling(hearing.get("respell", ()))
        self._vocabulary: set[str] = set()
        self.zones: list[str] = list(table.get("zones", {}))
        self._roots = {name: Node() for name in (*shared["rules"], *hearing["rules"])}
        for rules in (shared["rules"], hearing["rules"]):
            for name, alternatives in rules.items():
                for rule in alternatives:
                    self._add(name, rule)
        for fact, first in (("weekday", 0), ("month", 1)):
            names = zip(table["dates"][f"{fact}s"], hearing[f"{fact}s"].split(), strict=True)
            for value, (name, others) in enumerate(names, first):
                for word in (name.replace(" ", "_"), *others.split("|")):
                    is_plural = fact == "weekday" and word.startswith(name.lower()) and word != name
                    self._add(fact, f"{word} => {fact}={value}{' every=1' * is_plural}")
        for cues in (shared["cues"], hearing.get("cues", {})):
            for cue, alternatives in cues.items():
                for rule in alternatives:
                    self._add("cue", rule, **{cue: 1})
        for index, names in enumerate(table.get("zones", {}).values()):
            self._add("zone", names.replace(" ", "_"), zone=index)
        self._openers = Openers(self._roots)

    def _add(self, name: str, rule: str, /, **facts: int) -> None:
        pattern, _, stated = rule.partition("=>")
        facts |= {fact: int(value) for fact, value in (f.split("=") for f in stated.split())}
        cost = facts.pop("cost", 0)
        choices = [(e[:-1], "") if e.endswith("?") else (e,) for e in pattern.split()]
        for elements in product(*choices):
            node = self._roots[name]
            for element in filter(None, elements):
                node = node.children.get(element) or self._branch(node, element)
            node.ends.append((facts, cost))

    def _branch(self, node: Node, element: str) -> Node:
        child = node.children[element] = Node()
        for choice in element.split("|"):
            if number := _NUMBER.fullmatch(choice):
                fact, low, high, ordinal = number.groups()
                width = len(low) if low.startswith("0") and len(low) > 1 else 0
                node.numbers.append(
                    (Number(fact, int(low), int(high), width, bool(ordinal)), child)
                )
            elif choice.startswith("<"):
                if choice[1:-1] not in self._roots:
                    raise ValueError(f"hearing.rules uses {choice}, which no rule defines")
                node.names.append((choice[1:-1], child))
            else:
                words = [w for w in tokens(choice.replace("_", " ")) if w not in _SILENT] or [
                    choice
                ]
                self._vocabulary.update(words)
                node.words.setdefault(words[0], []).append((words, child))
        return child

    def chart(self, text: str) -> "Chart":
        """The words of `text`, ready to be matched against the rules."""
        spoken = [word for word in tokens(self._respell(text)) if word not in self._noise]
        pieces = [piece for word in spoken for piece in self._split(word)]
        scanned = [
            Word(text, Numeral(int(text)) if text.isdecimal() else numeral)
            for text, numeral in self._numbers.scan(pieces)
        ]
        words: list[Word] = []
        pause = ""
        for index, word in enumerate(scanned):
            if _is_heard(scanned, index):
                words.append(Word(word.text, word.numeral, pause) if pause else word)
                pause = ""
            elif _is_pause(scanned, index):
                pause = word.text
        return Chart(words, pause, self._roots, self._openers)

    def _split(self, word: str) -> tuple[str, ...]:
        """Two known words written as one: "morgenavond", "halbdrei"."""
        if len(word) < 30 and not self._knows(word):
            for cut in range(3, len(word) - 2):
                if word[:cut] in self._vocabulary and self._knows(word[cut:]):
                    return word[:cut], word[cut:]
        return (word,)

    def _knows(self, word: str) -> bool:
        return word in self._vocabulary or self._numbers.read(word) is not None


def _is_heard(words: list[Word], index: int) -> bool:
    """Punctuation counts only between numbers, and a dot also after figures: "am 4. März"."""
    sign = words[index].text
    if sign not in _SILENT:
        return True
    if sign not in _SEPARATORS or index == 0:
        return False
    before, after = words[index - 1], words[index + 1 : index + 2]
    if before.text.isdigit():
        return sign == "." or (bool(after) and after[0].text.isdigit())
    return sign == "," and bool(before.numeral and after and after[0].numeral)


def _is_pause(words: list[Word], index: int) -> bool:
    """Any stop but the dot of "p.m."."""
    after_letter = index > 0 and len(words[index - 1].text) == 1
    return words[index].text in _PAUSES and not (words[index].text == "." and after_letter)


class Chart:
    """What each rule matches at each place in one text, worked out once."""

    def __init__(
        self,
        words: list[Word],
        last_pause: str,
        roots: Mapping[str, Node],
        openers: Openers,
    ) -> None:
        self.words = words
        self.last_pause = last_pause
        self._texts = [word.text for word in words]
        self._roots = roots
        self._openers = openers
        self._known: dict[tuple[str, int], list[Parse]] = {}

    def as_phrase(self) -> list[Facts]:
        """The facts of each cheapest way to read all the words as parts; none if one is left."""
        words = self.words
        if len(words) > _MAX_WORDS or sum(bool(word.numeral) for word in words) > _MAX_NUMBERS:
            return []
        reached: list[dict[frozenset[tuple[str, int]], int]] = [{} for _ in range(len(words) + 1)]
        reached[0][frozenset()] = 0
        for start in range(len(words)):
            for known, cost in sorted(reached[start].items(), key=lambda p: p[1])[:_MAX_PARSES]:
                for part in self.match("part", start):
                    if (facts := joined(dict(known), part.facts)) is not None:
                        key, total = frozenset(facts.items()), cost + part.cost + 1
                        reached[part.end][key] = min(total, reached[part.end].get(key, total))
        least = min(reached[-1].values(), default=0)
        return [dict(facts) for facts, cost in reached[-1].items() if cost == least and facts]

    def match(self, name: str, start: int) -> list[Parse]:
        """Every way that the rule `name` matches from the word at `start`."""
        found = self._known.get((name, start))
        if found is None:
            found = self._known[name, start] = []
            self._walk(self._roots[name], start, {}, 0, found)
        return found

    def _walk(self, node: Node, at: int, facts: Facts, cost: int, found: list[Parse]) -> None:
        for stated, extra in node.ends:
            if (both := joined(facts, stated)) is not None:
                found.append(Parse(at, both, cost + extra))
        if at == len(self.words):
            return
        text, numeral, _ = self.words[at]
        for words, child in node.words.get(text, ()):
            if self._texts[at : at + len(words)] == words:
                self._walk(child, at + len(words), facts, cost, found)
        if numeral:
            for number, child in node.numbers:
                if number.fact not in facts and number.accepts(text, numeral):
                    self._walk(child, at + 1, {**facts, number.fact: numeral.value}, cost, found)
        if node.names:
            for name, child in self._openers.of(node, text, bool(numeral)):
                for inner in self.match(name, at):
                    if (both := joined(facts, inner.facts)) is not None:
                        self._walk(child, inner.end, both, cost + inner.cost, found)
