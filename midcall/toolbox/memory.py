"""The call's memory, as one invocation reads it and adds to it."""

from collections.abc import Callable, Iterable
from datetime import date, datetime, tzinfo
from typing import Any, NamedTuple, Self

from msgspec import Struct, field, structs

Record = dict[str, Any]
"""All that a call remembers, as JSON by name. midcall's own names start with a dot."""

OFFERS = ".offers"
DOUBT = ".doubt."
"""Before an argument's name: the days or times that the caller was asked to choose from."""
MENTIONED = ".mentioned"
OFFERED_SINCE = ".offered_since"
"""Whether times were offered after the last mention."""
# Nobody refers further back, and the record stays small.
MOST_OFFERS = 12


class Option(NamedTuple):
    """One thing that the caller was offered."""

    value: str
    """Text, or a day or moment in ISO."""
    name: str | None
    """What it was called; None for a day or moment."""


class Notes(Struct):
    """What one invocation adds to the memory. It counts once the caller is given its reply."""

    kept: Record = field(default_factory=dict)
    offered: list[Option] = field(default_factory=list)
    read: Record = field(default_factory=dict)
    """What it found in the memory, on which its reply may therefore depend."""
    question: str | None = None
    """If the tool asked one: the sentence to say in place of asking it a third time."""
    cause: str | None = None
    """Why the caller does not get what they asked for. Only staff read it."""

    @classmethod
    def load(cls, fields: dict[str, Any]) -> Self:
        """From its fields as JSON."""
        return structs.replace(cls(**fields), offered=[Option(*each) for each in fields["offered"]])


class Memory:
    """`load` gives the call's record. It is called at most once, and only if something is read."""

    __slots__ = ("_load", "_record", "notes")

    def __init__(self, load: Callable[[], Record] = dict) -> None:
        self._load = load
        self._record: Record | None = None
        self.notes = Notes()

    def get(self, name: str) -> Any:
        if name in self.notes.kept:
            return self.notes.kept[name]
        if self._record is None:
            self._record = self._load()
        return self.notes.read.setdefault(name, self._record.get(name))

    def offers(self) -> list[list[Option]]:
        """What earlier replies offered, the newest reply first."""
        return [[Option(*each) for each in offer] for offer in self.get(OFFERS) or ()]

    def times(self, zone: tzinfo | None) -> list[list[date]]:
        """The same, for those replies that offered days or moments."""
        offers = ([each.value for each in offer if each.name is None] for offer in self.offers())
        return [[load_when(each, zone) for each in offer] for offer in offers if offer]

    def named(self) -> list[dict[str, str]]:
        """The same, for those that offered anything else: each value with its name."""
        offers = ({v: name for v, name in offer if name is not None} for offer in self.offers())
        return [offer for offer in offers if offer]

    def adopt(self, notes: Notes) -> None:
        """Take on the notes of another invocation, whose reply this one gives."""
        self.notes.kept |= notes.kept
        self.notes.offered, self.notes.question = list(notes.offered), notes.question
        self.notes.cause = notes.cause

    def agrees_with(self, notes: Notes) -> bool:
        """Whether all that another invocation found in the memory is still so."""
        return all(self.get(name) == value for name, value in notes.read.items())


def updated(record: Record, notes: Iterable[Notes]) -> Record:
    """The record after one request. Its replies are heard together, so they make one offer."""
    record, offer = dict(record), []
    for each in notes:
        record |= each.kept
        offer += each.offered
    if any(each.name is None for each in offer):
        record[OFFERED_SINCE] = True
    if offer:
        record[OFFERS] = [[*dict.fromkeys(offer)], *record.get(OFFERS, ())][:MOST_OFFERS]
    return {name: value for name, value in record.items() if value is not None}


def load_when(stored: str, zone: tzinfo | None) -> date:
    """A day or moment from its ISO form, a moment being put in `zone`."""
    if "T" not in stored:
        return date.fromisoformat(stored)
    moment = datetime.fromisoformat(stored)
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
