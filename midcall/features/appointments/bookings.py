"""One appointment, as midcall keeps it."""

from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Literal, NamedTuple

from midcall.speech import Between


@dataclass(frozen=True)
class Booking:
    """A row of `appointments`. Times are Unix seconds.

    A move or correction is a new row, which `replaces` the old one. `key` is that of the write that
    made the row, and `changed_by` that of the last write to touch it. A row is held while it is
    unknown whether its event exists.
    """

    key: str
    changed_by: str
    state: Literal["held", "booked", "cancelled"]
    resource: str
    service: str
    starts_at: float
    ends_at: float
    name: str
    platform: str
    call_id: str
    caller: str | None
    customer_id: str | None
    created_at: float
    event_id: str | None = None
    replaces: int | None = None
    id: int | None = None
    agreed: str | None = None
    """The start as the caller was told it: see `wall_clock`."""
    calendar: str | None = None
    """The address of the outside calendar in which its event was last seen."""
    missing: bool = False
    """Cancelled only because its event is gone, so it stands again if that comes back."""
    room: str = ""
    """One that it takes besides `resource`, where the business has both staff and rooms."""
    party_size: int | None = None
    is_window: bool = False
    """Its start and end are those of an arrival window."""
    note: str = ""
    fields: str = "{}"
    """JSON: the values of the business's own fields, by name."""
    language: str = ""
    """Of the call that booked it."""
    first_id: int | None = None
    """Its id when it was first booked, if it has been moved or corrected since."""
    sensitive: str | None = None
    """Sealed JSON: the values of the fields that are never stored in clear."""
    title: str | None = None
    """If staff made its event in the outside calendar, the title that they gave it."""

    @property
    def lasting_id(self) -> int:
        """The id that the appointment keeps through all its changes."""
        return self.first_id or self.id or 0

    @property
    def occupies(self) -> set[str]:
        """Its resource, and its room if it has one."""
        return {self.resource, self.room or self.resource}

    def start(self, zone: tzinfo | None) -> datetime:
        return as_said(self.starts_at, self.ends_at if self.is_window else None, zone)

    def is_as_agreed(self, zone: tzinfo) -> bool:
        """Whether it still starts at the time that its caller was told."""
        return self.agreed in (None, wall_clock(self.starts_at, zone))


class Owner(NamedTuple):
    """Whom a booking is for, by which a later call can reach it."""

    name: str
    caller: str | None
    customer_id: str | None


Who = Literal["caller", "staff", "calendar"]

# The `platform` of an appointment that staff made in the console, or in the outside calendar.
CONSOLE, OUTSIDE = "console", "calendar"


def as_said(start: float, window_end: float | None, zone: tzinfo | None) -> datetime:
    """A start in the business's zone, with its end if it is that of an arrival window."""
    at = datetime.fromtimestamp(start, zone)
    return Between.of(at, datetime.fromtimestamp(window_end, zone)) if window_end else at


def wall_clock(instant: float, zone: tzinfo) -> str:
    """A time as it is said, without a zone: "2027-03-04T16:30"."""
    return datetime.fromtimestamp(instant, zone).isoformat()[:16]
