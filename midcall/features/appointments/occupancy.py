"""What appointments and other events occupy, and what that leaves of an opening.

An appointment occupies its resource and any room, from its start until the end of its buffer. A
slot has place for its `jobs` appointments in each, and for none beside any other event.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from midcall.features.appointments.booking_rules import Opening, Wish
from midcall.features.appointments.host import Entry
from midcall.features.appointments.settings import CalendarSettings
from midcall.features.appointments.stored import Use


class _Periods:
    def __init__(self, starts: Iterable[float], ends: Iterable[float]) -> None:
        self._starts, self._ends = sorted(starts), sorted(ends)

    def overlapping(self, start: float, end: float) -> int:
        return bisect_left(self._starts, end) - bisect_right(self._ends, start)


class Occupancy:
    """Tells which of a wish's resources and rooms are free, given all `uses` and `events`."""

    def __init__(
        self,
        calendar: CalendarSettings,
        wish: Wish,
        uses: Sequence[Use],
        events: Mapping[str, Iterable[Entry]],
    ) -> None:
        self._wish = wish
        self._buffer_s = 60 * calendar.buffer_of(wish.service)
        self._uses = _by_name(calendar, wish, uses)
        self._events = dict[str, _Periods]()
        if any(events.values()):
            counted = {(who, event, start, end) for who, _, _, start, end, event in uses}
            for who, entries in events.items():
                others = [each for each in entries if (who, *each[:3]) not in counted]
                ends = [each.ends_at + 60 * calendar.buffer for each in others]
                self._events[who] = _Periods([each.starts_at for each in others], ends)

    def left_of(self, opening: Opening) -> Opening | None:
        """The opening with only the resources and rooms that have place. None if it is full."""
        start, end, jobs, _ = opening.slot
        end += self._buffer_s

        def with_place(names: Sequence[str]) -> list[str]:
            free = [name for name in names if self._uses[name].overlapping(start, end) < jobs]
            busy = self._events
            return [n for n in free if not (n in busy and busy[n].overlapping(start, end))]

        rooms = with_place(opening.rooms)
        resources = with_place(opening.resources) if rooms or not self._wish.rooms else []
        return Opening(opening.slot, resources, rooms) if resources else None


def reach(calendar: CalendarSettings, start: float, end: float) -> tuple[float, float]:
    """The period of all that can be in the way of slots in this one, buffers included."""
    longest_s = 60 * max(map(calendar.buffer_of, ["", *calendar.services]))
    return start - longest_s, end + longest_s


def _by_name(calendar: CalendarSettings, wish: Wish, uses: Sequence[Use]) -> dict[str, _Periods]:
    """What has left the settings could be any of those that are in them now, so it takes all."""
    starts, ends = defaultdict[str, list[float]](list), defaultdict[str, list[float]](list)
    buffers_s = {service: 60 * calendar.buffer_of(service) for service in calendar.services}
    usual_s = 60 * calendar.buffer
    for resource, room, service, start, end, _ in uses:
        until = end + buffers_s.get(service, usual_s)
        starts[resource].append(start)
        ends[resource].append(until)
        if room:
            starts[room].append(start)
            ends[room].append(until)
    gone = starts.keys() - calendar.resources.keys() - calendar.shared_rooms.keys()
    rooms = {room for _, room, *_ in uses} if gone else set()

    def periods(names: Iterable[str]) -> _Periods:
        return _Periods(*(chain(*(edges[name] for name in names)) for edges in (starts, ends)))

    return {name: periods([name, *gone - rooms]) for name in wish.resources} | {
        name: periods([name, *gone & rooms]) for name in wish.rooms
    }
