"""From a caller's words to a `Wish`. What the call has said before need not be said again."""

from collections.abc import Mapping, Sequence
from typing import Any

from midcall.business.agenda import Asker
from midcall.features.appointments.area import is_inside
from midcall.features.appointments.booking_rules import BookingRules, Wish
from midcall.features.appointments.bookings import Booking
from midcall.features.appointments.choices import Choices
from midcall.features.appointments.fields import PARTY_SIZE, POSTCODE, Fields, NoteAndFields
from midcall.features.appointments.settings import CALENDAR
from midcall.matching import Fit, name_fit
from midcall.systems.connector import Wiring
from midcall.toolbox.call import Call
from midcall.toolbox.errors import Refused
from midcall.translation import N_

_SOUGHT = "appointments.sought"
_NEEDS = "appointments.needs"
_DRAFT = "appointments.draft"


class Wishes:
    """Makes a `Wish`, or raises `Refused`: for what is missing, in doubt or not allowed."""

    def __init__(self, wiring: Wiring, rules: BookingRules, fields: Fields) -> None:
        self._calendar = CALENDAR.of(wiring.settings)
        self._offer = wiring.offer
        self._rules = rules
        self._fields = fields
        self._has_needs = bool(fields.arguments("needs"))
        self.choices = Choices(self._calendar)

    def needs(self, call: Call, given: Mapping[str, Any]) -> dict[str, Any]:
        """The party size and postcode: those given now, or else earlier in the call."""
        if not self._has_needs:
            return {}
        names = [each.name for each in self._fields.arguments("needs")]
        earlier = self._fields.restore(call.recall(_NEEDS, {}))
        needs = earlier | {name: given[name] for name in names if name in given}
        if needs != earlier:
            call.remember(_NEEDS, needs)
        self.check_area(call, needs)
        return needs

    def details(self, asker: Asker, note: str, given: Mapping[str, Any]) -> NoteAndFields:
        """Those given now, with those of the call's earlier tries to book for the same person."""
        call, fields = asker.call, {k: v for k, v in given.items() if k != PARTY_SIZE}
        name, earlier_note, earlier = call.recall(_DRAFT, ("", "", {}))
        if name and name_fit(asker.name, name, call.voice.language) >= Fit.PART:
            note, fields = note or earlier_note, self._fields.restore(earlier) | fields
        if note or fields:
            call.remember(_DRAFT, [asker.name, note, fields])
        return NoteAndFields(note, fields)

    def new(self, call: Call, service: str, staff: str, party_size: int | None) -> Wish:
        """Without words for them, the service and staff are by preference those last sought."""
        services = self._calendar.services
        has_gap = (not service and len(services) > 1) or (
            not staff and len(self._calendar.staff) > 1 and call.write_key
        )
        likely, preferred = call.recall(_SOUGHT, ("", ())) if has_gap else ("", ())
        people = self.choices.staff(call, staff)
        if service and services:
            service = self.choices.service(call, service)
        elif likely in services:
            service = likely
        elif services:
            anyone = people or self._rules.resources
            given = [s for s in services if any(self._rules.gives(r, s) for r in anyone)]
            service = self.choices.only_service(call, given)
        else:
            service = ""
        if self._calendar.largest_party and not party_size:
            call.remember(_SOUGHT, [service, people])
            raise self._fields.question(call, PARTY_SIZE)
        self._check_party(call, party_size)
        return self._wish(call, service, people, party_size, preferred)

    def change(
        self, call: Call, old: Booking, staff: str, service: str = "", party_size: int | None = None
    ) -> Wish:
        """All stays the same unless the caller says otherwise. Any room will do."""
        people = self.choices.staff(call, staff)
        named = service and self._calendar.services and self.choices.service(call, service)
        service, party_size = named or old.service, party_size or old.party_size
        if party_size != old.party_size:
            self._check_party(call, party_size)
        table = self._calendar.rooms.get(old.room or old.resource)
        seats = party_size or (table.seats if table else None)  # An unknown party fits its table.
        wish = self._wish(call, service, people, seats, [old.resource, old.room])
        if service == old.service and not old.is_window:
            wish = wish._replace(length_s=old.ends_at - old.starts_at)
        stays = service == old.service or old.resource in wish.resources
        if not people and stays and old.resource in self._calendar.staff:
            wish = wish._replace(resources=[old.resource])
        return wish._replace(moving=old, party_size=party_size)

    def check_area(self, call: Call, fields: Mapping[str, Any]) -> None:
        area, postcode = self._calendar.area, fields.get(POSTCODE)
        if area and postcode and not is_inside(postcode, area):
            cause = N_("The postcode is outside the service area")
            raise Refused(call.say("agenda.outside_area", postcode=postcode), cause=cause)

    def note_sought(self, call: Call, wish: Wish) -> None:
        call.remember(_SOUGHT, [wish.service, wish.resources])

    def fulfilled(self, call: Call) -> None:
        """A booking is made, so the next one starts afresh."""
        for name in (_SOUGHT, _NEEDS, _DRAFT):
            call.remember(name, None)

    def _wish(
        self,
        call: Call,
        service: str,
        people: Sequence[str],
        party_size: int | None,
        preferred: Sequence[str],
    ) -> Wish:
        able, rooms = self._rules.candidates(service, party_size, preferred)
        if not able or (self._rules.needs_room(service) and not rooms):
            raise self._too_large(call, party_size)
        if not (wanted := [resource for resource in able if not people or resource in people]):
            named = self.choices.name(service, call.language)
            raise call.ask("agenda.not_theirs", service=named, options=call.offer(able))
        length_s = 60 * self._calendar.minutes_of(service)
        return Wish(service, length_s, wanted, None, rooms, party_size)

    def _check_party(self, call: Call, party_size: int | None) -> None:
        if party_size and party_size > (self._calendar.largest_party or party_size):
            raise self._too_large(call, party_size)

    def _too_large(self, call: Call, party_size: int | None) -> Refused:
        said = call.say("agenda.large_party", n=party_size), call.say(self._offer(call))
        return Refused(" ".join(said), cause=N_("The party is too large to book by phone"))
