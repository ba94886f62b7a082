"""Whose an appointment is: this call's, the verified customer's, or a caller ID's with its name."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import partial
from math import inf
from typing import NamedTuple

from midcall.business.agenda import OFFERED, Asker
from midcall.business.labels import label
from midcall.business.proofs import Proofs
from midcall.features.appointments.booking_rules import Wish
from midcall.features.appointments.bookings import Booking
from midcall.features.appointments.calendar_sync import CalendarSync
from midcall.features.appointments.offers import is_at
from midcall.features.appointments.staff_events import name_within
from midcall.features.appointments.stored import StoredBookings
from midcall.matching import Fit, best_fits, completes, name_fit
from midcall.speech import AnyOf, name_key
from midcall.speech.person_names import names_nobody
from midcall.speech.text import MAX_HEARD_CHARS
from midcall.systems.connector import Wiring
from midcall.toolbox.call import Call
from midcall.toolbox.errors import Refused, Unavailable
from midcall.toolbox.system import RequestFailed
from midcall.translation import N_

# A call this soon after a booking may be the same person, whose line dropped.
REDIAL_S = 1800
# How often a name that finds nothing is asked for letter by letter.
SPELLINGS = 2
# How far ahead the calendars are read for what staff entered since the worker last read them all.
LOOK_AHEAD_DAYS = 28

PENDING = N_("The appointment is not confirmed yet")
_NOT_FOUND = N_("No appointment was found for that name and number")

_ACCEPTED = "appointments.accepted"
_MISSES = "appointments.misses"
_MISSED = "appointments.missed_names"
_DOUBTED = "appointments.doubted"


class Candidates(NamedTuple):
    """The coming appointments that may be an asker's."""

    own: list[Booking]
    """The asker's for certain."""
    unproven: list[Booking]
    """Those that only share their caller ID."""


class Ownership:
    """Finds an asker's own appointments. No reply depends on any that they have not proved."""

    def __init__(self, wiring: Wiring, rows: StoredBookings, sync: CalendarSync) -> None:
        self._wiring = wiring
        self._rows = rows
        self._sync = sync

    def all(self, asker: Asker) -> list[Booking]:
        """At least one, as the outside calendar has them now."""
        asker = _named(asker)
        return self._all(asker, self._linked_ahead(asker))

    def one(self, asker: Asker, when: date) -> Booking:
        """The one at that time whose name fits best, ready to be changed. In doubt, a question."""
        call, asker = asker.call, _named(asker)
        linked = self._linked_on(asker, when)
        exact = [row for row in _at(when, linked.own) if _fit(asker, row) is Fit.EXACT]
        # The name may be that of a housemate, whose appointment fits it better.
        theirs = _at(when, self.current(exact)) or self._in_name(asker, when, linked)
        found = _best(asker, _at(when, theirs))
        if not found:
            raise _other_time(asker, when, theirs)
        if len({name_key(row.name) for row in found}) > 1:
            raise call.ask("agenda.which_name")
        better = [row for row in theirs if _fit(asker, row) > _fit(asker, found[0])]
        if better:
            _doubt(call, when, found[0], better)
        if found[0].state == "held":
            raise Refused(call.say("agenda.pending", when=when), cause=PENDING)
        return found[0]

    def linked(self, asker: Asker) -> Candidates:
        """The coming appointments that may be the asker's, as our own rows have them."""
        call = asker.call
        linked = Candidates([], [])
        for row in self._rows.linked(call.platform, call.id, call.caller, asker.customer_id):
            (linked.own if _is_own(asker, row) else linked.unproven).append(row)
        return linked

    def proven(self, asker: Asker, unproven: Sequence[Booking]) -> list[Booking]:
        """Those of the caller ID that are in the asker's whole name. None is a failed guess."""
        call = asker.call
        unproven = [row for row in unproven if row.caller == call.caller]
        named = (
            self._guess(asker, f"appointments of {call.caller}", unproven) if call.caller else []
        )
        if named:
            names = {*call.recall(_ACCEPTED, ()), *(row.name for row in named)}
            call.remember(_ACCEPTED, sorted(names))
        return named

    def is_redial(self, asker: Asker, start: float, end: float) -> bool:
        """Whether that period was just booked in the asker's name, with a number withheld then or
        now. A name alone opens nothing, so this may only keep them from booking twice."""
        call = asker.call
        recent = self._rows.untraced(start, end, call.caller, call.now.timestamp() - REDIAL_S)
        others = [row for row in recent if not _is_own(asker, row)]
        return bool(others and self.current(self._guess(asker, f"appointment at {start}", others)))

    def current(self, rows: Sequence[Booking]) -> list[Booking]:
        """Those that stand for the same person, as the outside calendar has them now."""
        if self._sync.refresh(rows):
            pairs = [(row, self._rows.get(row.id)) for row in rows]
            rows = [
                new
                for old, new in pairs
                if new and (new.name, new.caller) == (old.name, old.caller)
            ]
        now = self._wiring.clock.time()
        standing = [row for row in rows if row.state != "cancelled" and row.ends_at > now]
        return sorted(standing, key=lambda row: row.starts_at)

    def linked_for_write(self, asker: Asker, wish: Wish, linked: Candidates) -> Candidates:
        """`linked`, with what staff have just entered around the time that a write will take."""
        has_looked = asker.call.caller and self._sync.reads.follow_around_plan(wish)
        return self.linked(asker) if has_looked else linked

    def _linked_ahead(self, asker: Asker) -> Candidates:
        """`linked`, after a look at the coming weeks, and further if none is the asker's."""
        linked = self._after(asker, partial(self._sync.reads.follow_ahead, LOOK_AHEAD_DAYS))
        if asker.name and not _has_any(asker, *linked):
            return self._after(asker, partial(self._sync.reads.follow_ahead, inf))
        return linked

    def _linked_on(self, asker: Asker, when: date) -> Candidates:
        """`linked`, after a look at that day if none at that time is the asker's."""
        linked = self.linked(asker)
        if _has_any(asker, _at(when, linked.own), _at(when, linked.unproven)):
            return linked
        start = datetime.combine(when, time(), asker.call.now.tzinfo)
        end = start + timedelta(days=1)
        return self._after(
            asker, partial(self._sync.reads.follow, start.timestamp(), end.timestamp())
        )

    def _after(self, asker: Asker, look: Callable[[], object]) -> Candidates:
        """`linked`, after a look in all calendars. One that is down keeps nobody from their own."""
        try:
            if asker.call.caller:
                look()
        except (Unavailable, RequestFailed):
            if not _has_any(asker, *self.linked(asker)):
                raise
        return self.linked(asker)

    def _in_name(self, asker: Asker, when: date, linked: Candidates) -> list[Booking]:
        """The asker's own that fit the name. If none does, the one at that time once they agree:
        models send the caller's name for a child's, and spellings get garbled."""
        call = asker.call
        accepted = call.recall(_ACCEPTED, ())
        proven = [
            r for r in _at(when, linked.unproven) if r.caller == call.caller and r.name in accepted
        ]
        try:
            own = self._all(asker, linked)
        except Refused:
            if not (own := self.current(proven)):
                raise
        theirs = [row for row in own if _fit(asker, row) >= Fit.PART]
        if not theirs and (others := _at(when, own)):
            _doubt(call, when, others[0], [])
            return others[:1]
        return theirs

    def _all(self, asker: Asker, linked: Candidates) -> list[Booking]:
        own, unproven = linked
        call = asker.call
        accepted = call.recall(_ACCEPTED, ()) if call.caller else ()
        is_accepted = bool(best_fits(asker.name, accepted, call.voice.language))
        # With nothing to find, a guess still counts, or running out of them would be a hint.
        if (unproven or not own) and not is_accepted:
            own = own + self.proven(asker, unproven)
        if current := self.current(own):
            return current
        raise _not_found(asker, is_known=bool(own or is_accepted or (accepted and not asker.name)))

    def _guess(self, asker: Asker, claim: str, rows: Sequence[Booking]) -> list[Booking]:
        proofs = self._wiring.find(Proofs)
        if not (proofs and name_key(asker.name)):
            return []
        call, answer = asker.call, f"name {name_key(asker.name)}"
        earlier = call.recall(_MISSED, [])
        names = {row: name for row in rows if (name := _whole_name(asker, row))}
        named = list(names) or _pieced_together(asker, earlier, rows)
        if proofs.prove(call, claim, answer, {claim: [answer] if named else []}):
            return [self._rows.narrow_name(row, names.get(row, row.name)) for row in named]
        if asker.name not in earlier:
            call.remember(_MISSED, [*earlier[-1:], asker.name[:MAX_HEARD_CHARS]])
        return []


def is_of_call(call: Call, row: Booking) -> bool:
    """Some platforms do not sign the call id, so it counts only with its caller ID."""
    return (row.platform, row.call_id, row.caller) == (call.platform, call.id, call.caller)


def _is_own(asker: Asker, row: Booking) -> bool:
    call = asker.call
    if is_of_call(call, row) or (asker.customer_id and row.customer_id == asker.customer_id):
        return True
    if call.write_key == row.changed_by:  # It was proven in an earlier attempt at this write.
        return True
    if call.caller is None or row.caller != call.caller:
        return False
    return row.name in call.recall(_ACCEPTED, ()) and _fit(asker, row) >= Fit.PART


def _fit(asker: Asker, row: Booking) -> Fit:
    """Without a name, each of one's own fits as well as the next, and none is proven."""
    if not name_key(asker.name):
        return Fit.PART
    return name_fit(asker.name, row.name, asker.call.voice.language)


def _named(asker: Asker) -> Asker:
    """ "John Doe" and "my son" are no name, and so no wrong guess at one."""
    is_blank = names_nobody(asker.name, asker.call.voice.language)
    return replace(asker, name="") if is_blank else asker


def _whole_name(asker: Asker, row: Booking) -> str | None:
    """The row's name, if the asker gave all of it."""
    if row.title is not None:
        return name_within(asker.name, row.name, asker.call.voice.language)
    return row.name if _fit(asker, row) >= Fit.CLOSE else None


def _has_any(asker: Asker, own: Sequence[Booking], unproven: Sequence[Booking]) -> bool:
    return bool(own) or any(_whole_name(asker, row) for row in unproven)


def _pieced_together(asker: Asker, earlier: list[str], rows: Sequence[Booking]) -> list[Booking]:
    """Those in the name that the call's tries add up to. None if they could be two people's."""
    language = asker.call.voice.language
    found = [row for row in rows if completes(asker.name, earlier, row.name, language)]
    is_one = all(name_fit(row.name, found[0].name, language) >= Fit.CLOSE for row in found)
    return found if is_one else []


def _best(asker: Asker, rows: Sequence[Booking]) -> list[Booking]:
    best = max((_fit(asker, row) for row in rows), default=Fit.NONE)
    return [row for row in rows if _fit(asker, row) == best]


def _at(when: date, rows: Sequence[Booking]) -> list[Booking]:
    if not isinstance(when, datetime):
        return []
    return [row for row in rows if is_at(row.start(when.tzinfo), when)]


def _on_day(call: Call, when: date, rows: Sequence[Booking]) -> list[Booking]:
    day, zone = when.date() if isinstance(when, datetime) else when, call.now.tzinfo
    return [row for row in rows if datetime.fromtimestamp(row.starts_at, zone).date() == day]


def _starts(call: Call, rows: Sequence[Booking]) -> AnyOf:
    return AnyOf(sorted({row.start(call.now.tzinfo) for row in rows}))


def _doubt(call: Call, when: date, found: Booking, better: Sequence[Booking]) -> None:
    """Ask about a better fit on that day, and then about the name. After that the caller has
    confirmed it: it may be one person, whom two calls have spelled in two ways."""
    doubted = call.recall(_DOUBTED, [])
    asked, that_day = doubted.count(found.id), _on_day(call, when, better)
    call.remember(_DOUBTED, [*doubted, found.id])
    if that_day and not asked:
        raise call.ask("when.which", options=_starts(call, that_day))
    if asked <= bool(that_day):
        call.offer([when])
        raise call.ask("agenda.other_name", when=when, name=label(found.name))


def _other_time(asker: Asker, when: date, theirs: Sequence[Booking]) -> Refused:
    """For a day alone or a misremembered time: ask about the asker's own, that day's if any."""
    call = asker.call
    if that_day := _on_day(call, when, theirs):
        return call.ask("when.which", options=_starts(call, _best(asker, that_day)))
    if theirs and (asker.name or not call.caller):
        return call.ask("agenda.not_then", options=_starts(call, theirs[:OFFERED]))
    return _not_found(asker)


def _not_found(asker: Asker, *, is_known: bool = False) -> Refused:
    """The same whether the name is wrong or there is nothing to find."""
    call = asker.call
    if not call.caller or is_known:
        return Refused(call.say("agenda.not_found"), cause=_NOT_FOUND)
    if not name_key(asker.name):
        return call.ask("agenda.which_name")
    call.remember(_MISSES, misses := call.recall(_MISSES, 0) + 1)
    phrase = "agenda.spell_name" if misses <= SPELLINGS else "agenda.not_found"
    return Refused(call.say(phrase), cause=_NOT_FOUND)
