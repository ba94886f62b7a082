"""What a request to book means, given what the asker already has: a new one, or a correction."""

from collections.abc import Sequence
from datetime import datetime
from difflib import SequenceMatcher

from pydantic_core import to_jsonable_python

from midcall.business.agenda import Answer, Asker
from midcall.business.labels import label
from midcall.features.appointments.bookings import Booking
from midcall.features.appointments.fields import NoteAndFields
from midcall.matching import Fit, name_fit
from midcall.speech import name_key
from midcall.toolbox.call import Call

# Daniel and Daniela may be two people or one misheard. Tom and Tim are taken for two.
_ALIKE = 0.75
_ASKED = "appointments.instead"
_NOTES = "appointments.notes"


def corrected(
    asker: Asker, when: datetime, just_booked: Sequence[Booking], answer: Answer
) -> Booking | None:
    """The booking of this call whose place the request takes. None if it is for one more.

    Raises a question where that cannot be told.
    """
    call = asker.call
    same_time = [row for row in just_booked if row.starts_at == when.timestamp()]
    if same := same_person(asker, same_time):
        return same
    earlier = same_person(asker, just_booked)
    if answer == "instead":
        return earlier or (same_time[-1] if same_time else None)
    alike = [row for row in same_time if _is_alike(asker.name, row.name)]
    # A person who has a write tried again cannot be asked.
    if not (earlier or alike) or call.attempt > 1 or _wants_both(asker, when, answer):
        return None
    if earlier:
        raise call.ask("agenda.instead", when=when, earlier=earlier.start(call.now.tzinfo))
    raise call.ask("agenda.instead_of_name", name=label(asker.name), earlier=label(alike[-1].name))


def same_person(asker: Asker, rows: Sequence[Booking]) -> Booking | None:
    """Among the asker's own, the newest of those whose name fits best. A first name will do."""
    fits = {row: name_fit(asker.name, row.name, asker.call.voice.language) for row in rows}
    best = max(fits, key=lambda row: (fits[row], row.id), default=None)
    return best if best and fits[best] >= Fit.PART else None


def better_name(said: str, booked: str, call: Call) -> str:
    """A new spelling corrects the name. A part of it, or the same in small letters, does not."""
    if name_fit(said, booked, call.voice.language) is Fit.PART:
        return max(booked, said, key=len)
    return booked if said.casefold() == booked.casefold() else said


def amended(call: Call, stored: NoteAndFields, given: NoteAndFields) -> NoteAndFields:
    """A new note replaces one of this call. Any other, the caller has not heard, so it stays."""
    note = stored.note
    if given.note:
        replaced = [*call.recall(_NOTES, []), given.note]
        own = max(
            (each for each in replaced if f"; {note}".endswith(f"; {each}")), key=len, default=""
        )
        note = "; ".join(filter(None, [note.removesuffix(own).removesuffix("; "), given.note]))
    return NoteAndFields(note, {**stored.fields, **to_jsonable_python(given.fields)})


def note_given(call: Call, note: str) -> None:
    """For `amended`."""
    if note:
        call.remember(_NOTES, [*call.recall(_NOTES, [])[-1:], note])


def _wants_both(asker: Asker, when: datetime, answer: Answer) -> bool:
    """Whether the answer is the caller's. Models fill in arguments before anybody was asked, so
    one that has not changed since the question counts only once that was asked twice."""
    call, request = asker.call, f"{when.isoformat()} {name_key(asker.name)}"
    asked: dict[str, list[Answer]] = call.recall(_ASKED, {})
    before = asked.get(request, [])
    call.remember(_ASKED, asked | {request: [*before, answer][-2:]})
    if not before or answer is None:
        return False
    return answer == "by repeating" or answer != before[-1] or len(before) > 1


def _is_alike(name: str, other: str) -> bool:
    first, other_first = (name_key(each.split()[0]) for each in (name, other))
    return SequenceMatcher(None, first, other_first).ratio() >= _ALIKE
