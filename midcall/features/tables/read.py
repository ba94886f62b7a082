"""A declared read of a table: from the caller's words to one row, or to a question."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time
from typing import NamedTuple, NoReturn

from pydantic_core import to_json

from midcall.declared.fields import CannotWord
from midcall.declared.source import Outline
from midcall.declared.templates import Values, written
from midcall.features.tables.match import Term, require_privacy, terms
from midcall.features.tables.place import Place
from midcall.features.tables.row_reader import RowReader
from midcall.features.tables.version import Version, whole_name_key
from midcall.matching import Fit, NameIndex, best_fits
from midcall.speech import placeholders
from midcall.speech.answers import phrases, words_of
from midcall.tables import Row, TableError, code_key, one_line
from midcall.toolbox.call import Call
from midcall.toolbox.errors import Refused
from midcall.toolbox.system import Response
from midcall.translation import N_

log = logging.getLogger(__name__)

# A caller can choose among this many by ear.
MOST_OFFERED = 4
# The most rows that the first term may fit; fewer for a name that nothing else narrows down.
MOST_ROWS = 2000
MOST_NAMED = 40


class _NameMatch(NamedTuple):
    """The names in a column that a caller's words could be."""

    names: list[str]
    settled: bool
    """There is one, and it needs no question."""


class TableRead:
    """Runs one declared tool that has a `match`. It raises `Refused` unless one row answers."""

    def __init__(self, tool: Outline, place: Place, language: str) -> None:
        """`language` is the table's. Raises SettingsError for a mistake in the declaration."""
        self._tool = tool
        self._place = place
        self._language = language
        self._terms = terms(tool)
        if not place.settings.public:
            require_privacy(tool, self._terms)
        self.names = {name for term in self._terms for name in term.template.names}
        self.reader = RowReader(tool, place.wanted)
        self._answer = tool.answer([404], self.reader.declaration)
        first, self._latest = self._terms[0].key, tool.given.latest
        is_plain_search = first.how == "name" and len(self._terms) == 1 and not self._latest
        self._most = MOST_NAMED if is_plain_search else MOST_ROWS
        keys, latest = [term.key for term in self._terms], [self._latest] if self._latest else []
        place.wanted.keys.add(first)
        place.wanted.columns.update(dict.fromkeys([*(key.column for key in keys), *latest]))
        place.wanted.dated |= {*(key.column for key in keys if key.how == "day"), *latest}

    def run(self, call: Call, values: Values) -> str | None:
        if call.caller is None and "caller" in self.names:
            raise Refused(
                call.say("declared.no_caller"), cause=N_("The caller withheld their number")
            )
        given = {
            term: written(term.template.value(values))
            for term in self._terms
            if all(values[name] is not None for name in term.template.names)
        }
        version, rows = self._find(call, given)
        if not rows:
            self._not_found(call, values)
        row = self._one_of(call, version, rows, given)
        # The caller hears the table's own name for what was found, and so can tell a wrong fit.
        own = {
            t.argument: _name(version, row, t) for t in given if t.argument and t.key.how == "name"
        }
        with suppress(CannotWord):
            if not any(self.reader.flaws(version, row, deciding=True)):
                reply = Response(200, to_json(self.reader.of(version, row)))
                return self._answer.to_read(reply, call, {**values, **own})
        flaws = ", ".join(self.reader.flaws(version, row)) or "a cell to be said is empty"
        log.warning("%s: %s, row %d: %s", self._tool.key, version.table.name, row.number, flaws)
        call.explain(N_("The row in the table has an empty or unreadable cell"))
        raise Refused(f"{call.say('table.incomplete')} {call.say('offer.callback')}")

    def _find(self, call: Call, given: dict[Term, str]) -> tuple[Version, list[Row]]:
        """The rows that fit every term. Raises a question about a name that leaves a choice."""
        first = self._terms[0]
        version = self._place.version(first.key, given[first], self._most + 1)
        rows = version.find(first.key, given[first], self._most + 1)
        is_too_many = len(rows) > self._most
        if is_too_many and first.key.how != "name":
            column = f"{version.table.name}, column {first.key.column!r}"
            raise TableError(f"{column}: over {self._most} rows have one value. Match on another")
        for term, value in given.items():
            if term.key.how != "name":
                rows = [row for row in rows if version.has(row, term.key, value)]
        for term in (term for term in given if term.key.how == "name"):
            names = list(dict.fromkeys(_name(version, row, term) for row in rows))
            fitting = (
                _NameMatch([], False) if is_too_many else self._fitting(term, given[term], names)
            )
            if not fitting.settled:
                if (picked := _picked(call, given[term])) is not None:
                    return self._find(call, given | {term: picked})
                if is_too_many or fitting.names:
                    raise _which(call, fitting.names)
            rows = [row for row in rows if _name(version, row, term) in fitting.names]
        return version, rows

    def _fitting(self, term: Term, said: str, names: list[str]) -> _NameMatch:
        key = whole_name_key(said)
        if exact := [name for name in names if whole_name_key(name) == key]:
            return _NameMatch(exact, True)
        found = NameIndex(names, self._language).find(said)
        fitting, sure, whole = [names[at] for at in found.positions], found.sure, found.whole
        if term.type == "name" and len(fitting) <= MOST_OFFERED:  # Mario is not Maria.
            whole_fits = best_fits(said, fitting, self._language)
            fits = whole_fits or best_fits(said, fitting, self._language, at_least=Fit.PART)
            fitting, sure, whole = fits or fitting, bool(fits), bool(whole_fits)
        return _NameMatch(fitting, len(fitting) == 1 and sure and (whole or self._says(term)))

    def _says(self, term: Term) -> bool:
        """Whether every answer names what was found."""
        given = self._tool.given
        naming = {term.argument, *(n for n, f in given.fields.items() if f.pick == term.key.column)}
        sentences = [given.say or {}, *(case.say for case in given.cases)]
        return all(naming & set(placeholders(text)) for each in sentences for text in each.values())

    def _one_of(self, call: Call, version: Version, rows: list[Row], given: dict[Term, str]) -> Row:
        """Raises a question if an argument that was left out would tell them apart."""
        if self._agree(version, rows):
            return rows[0]
        for term in self._terms:
            names = {code_key(name): name for name in (_name(version, row, term) for row in rows)}
            if term not in given and term.argument and len(names) > 1:
                if term.key.how == "name":
                    raise _which(call, [name for name in names.values() if name])
                raise self._ask_for(call, term.argument)
        if self._latest:
            with suppress(ValueError):
                dates = [_moment(version, row, self._latest) for row in rows]
                last = max(dates)
                rows = [row for row, when in zip(rows, dates, strict=True) if when == last]
        if not self._agree(version, rows):
            numbers = ", ".join(str(row.number) for row in rows[:MOST_OFFERED])
            log.warning("%s: %s, rows %s: all fit", self._tool.key, version.table.name, numbers)
            call.explain(N_("Several rows in the table fit, and they differ"))
            raise Refused(f"{call.say('table.several')} {call.say('offer.callback')}")
        return rows[0]

    def _agree(self, version: Version, rows: list[Row]) -> bool:
        first, *others = rows
        return all(self.reader.of(version, row) == self.reader.of(version, first) for row in others)

    def _ask_for(self, call: Call, argument: str) -> Refused:
        own = f"ask.{self._tool.key.removeprefix('tools.')}.{argument}"
        phrase = own if own in call.voice.phrases else "ask_for.other"
        return call.ask(phrase, name=argument.replace("_", " "))

    def _not_found(self, call: Call, values: Values) -> NoReturn:
        call.explain(N_("No row in the table fits what the caller gave"))
        if self._tool.given.not_found:
            self._answer.to_read(Response(404, b""), call, values)
        raise Refused(call.say("table.not_found"))


def _name(version: Version, row: Row, term: Term) -> str:
    return one_line(version.cell(row, term.key.column))


def _moment(version: Version, row: Row, column: str) -> datetime:
    """Raises ValueError for a row without a date, which could well be the newest."""
    when = version.dates[column].when(version.cell(row, column))
    if not isinstance(when, date):
        raise ValueError
    return (when if isinstance(when, datetime) else datetime.combine(when, time())).replace(
        tzinfo=None
    )


def _picked(call: Call, said: str) -> str | None:
    """What the words choose from an earlier question: "the second one", "yes"."""
    is_yes = words_of(said) in phrases("yes", call.voice.language)
    picks = list(next(iter(call.memory.named()), ())) if is_yes else call.pick(said)
    # "The blue wiper" does not choose the wiper that it was just taken for.
    if len(picks) == 1 and code_key(picks[0]) not in code_key(said):
        return picks[0] if call.pick(picks[0]) == picks else None
    return None


def _which(call: Call, names: Sequence[str]) -> Refused:
    if 0 < len(names) <= MOST_OFFERED:
        return call.ask("table.which", options=call.offer(names))
    return call.ask("table.many")
