"""When the business is open, what is free, and callers' own appointments."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from functools import partial
from typing import Annotated, Any, Literal, get_args

from pydantic import Field

from midcall.speech import Window
from midcall.toolbox.call import Call, Customer, FeatureEvent, Provided
from midcall.toolbox.moments import hear_moment
from midcall.toolbox.spoken import Day, Moment, Spoken

# More times than this are not remembered by ear.
OFFERED = 3

_DAY, _MOMENT = (get_args(each)[1] for each in (Day, Moment))


def _restore_booked(stored: str) -> object:
    return (_MOMENT if "T" in stored else _DAY).restore(stored)


Booked = Annotated[
    date,
    Spoken(
        "moment",
        f"{_MOMENT.description} Only the date, if the caller gave no time.",
        partial(hear_moment, existing=True),
        _restore_booked,
    ),
]
"""When an appointment is. Callers often remember only its day."""

Given = Mapping[str, Any] | None

Answer = Literal["instead", "as well", "by repeating"] | None
"""To "instead, or as well?". A tool that has no argument for it answers "by repeating": the same
request again then means both."""


@dataclass(frozen=True)
class Appointment:
    """It is only ever given to an asker who has proved their right to it."""

    start: datetime
    """For an arrival window, a `Between`."""
    service: str
    """As it is called in the call's language. Empty where the business has no services."""
    staff: str
    """Empty where it has no staff to choose from."""
    confirmed: bool = True
    name: str = ""
    """Whose it is."""
    previous: datetime | None = None
    """After `book` or `move`: the start of the appointment whose place it took."""
    besides: datetime | None = None
    """In the outcome of `book`: the start of one that the asker chose to keep as well."""
    party_size: int | None = None
    note: str = ""
    fields: Mapping[str, object] = field(default_factory=dict, hash=False)
    """These two are in the outcome of `book` alone: what the asker just gave, to read back."""


class AppointmentEvent(FeatureEvent):
    """An appointment as it was just after a change. `changed` is any but of its time or staff."""

    type: Literal[
        "appointment.booked", "appointment.moved", "appointment.changed", "appointment.cancelled"
    ]
    by: Literal["caller", "staff", "calendar"]
    id: int
    """As `midcall appointments` lists it. A move or a correction can give it a new one."""
    first_id: int
    """The same in all its events."""
    start: datetime
    end: datetime
    is_window: bool = False
    """Somebody comes between `start` and `end`."""
    previous_start: datetime | None = None
    name: str
    phone: str | None = None
    customer_id: str | None = None
    service: str = ""
    staff: str = ""
    room: str = ""
    party_size: int | None = None
    note: str = ""
    fields: dict[str, object] = Field(default_factory=dict)
    """The business's own, without the sensitive ones."""


@dataclass(frozen=True)
class Asker:
    """Who is asking, as far as that is known. `name` is only what they say."""

    call: Call
    customer: Customer | None = None
    name: str = ""

    @property
    def customer_id(self) -> str | None:
        return self.customer.id if self.customer else None


class Agenda(Provided, ABC):
    """Opening hours and appointments. A no, or a question for the caller, is raised as `Refused`.

    `service` and `staff` are the caller's words, or empty. A write makes at most one change.
    `party`, `needs` and `details` are a tool's `Extra` of that name. `party` has the party size, if
    tables have seats. `needs` also has the postcode, if there is a service area. `details` has
    both, and the business's own fields.
    """

    @abstractmethod
    def hours_on(self, day: date) -> Sequence[tuple[time, time]]:
        """The spans of a day; none if the business is closed. Midnight ends as `time.max`."""

    @abstractmethod
    def usual_hours(self, weekday: int) -> Sequence[tuple[time, time]]:
        """The same for a day of any ordinary week, where Monday is 0."""

    @abstractmethod
    def free(self, call: Call, day: date, service: str = "", staff: str = "") -> list[datetime]:
        """Every free start on that day or else on the next day that has any."""

    @abstractmethod
    def search(
        self, call: Call, window: Window, service: str = "", staff: str = "", *, needs: Given = None
    ) -> list[datetime]:
        """Every free start in the window, on the first of its days that has any."""

    @abstractmethod
    def appointments(self, asker: Asker) -> list[Appointment]:
        """The asker's own coming appointments, the soonest first."""

    @abstractmethod
    def book(
        self,
        asker: Asker,
        when: datetime,
        service: str = "",
        staff: str = "",
        *,
        answer: Answer = "by repeating",
        note: str = "",
        details: Given = None,
    ) -> Appointment:
        """Book for `asker.name`, or correct the appointment that they have at that time.

        A second one for the same person in one call raises "instead, or as well?" until there is
        an `answer`.
        """

    @abstractmethod
    def move(
        self, asker: Asker, when: date, to: datetime, staff: str = "", *, party: Given = None
    ) -> Appointment:
        """It stays with the same member of staff unless another is named."""

    @abstractmethod
    def cancel(self, asker: Asker, when: date) -> Appointment:
        """Here and in `move`, a day alone changes nothing: the asker is offered theirs on it."""

    @abstractmethod
    def placed(self, call: Call) -> Appointment | None:
        """For a check: the appointment that this write booked or moved, while it stands so."""

    @abstractmethod
    def cancelled(self, call: Call) -> Appointment | None:
        """For a check: the appointment that this write cancelled, if it did."""

    @abstractmethod
    def booked_again(self, call: Call) -> bool:
        """Whether what this write cancelled has been booked anew since, for the same person."""


def spread(starts: Sequence[datetime]) -> list[datetime]:
    """The few to offer: the first, the last and the one nearest halfway."""
    if len(starts) <= OFFERED:
        return list(starts)
    first, *between, last = starts
    halfway = first + (last - first) / 2
    return [first, min(between, key=lambda start: abs(start - halfway)), last]
