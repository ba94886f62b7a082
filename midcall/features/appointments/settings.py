"""What can be booked, with whom, and in which calendar."""

from collections.abc import Mapping
from datetime import timedelta
from functools import cached_property
from itertools import pairwise
from math import gcd
from typing import Annotated, ClassVar, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from midcall.features.appointments.area import read_area
from midcall.settings import Section, Table
from midcall.settings.declared import DeclaredArgument, Sentence
from midcall.settings.durations import Duration, Minutes
from midcall.settings.hours import Shifts
from midcall.settings.model import Language
from midcall.settings.spans import read_spans, to_minutes
from midcall.speech import name_key


def _url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("must start with https://")
    if parts.username:
        raise ValueError("must not hold a login; use `user` and MIDCALL_CALENDAR_PASSWORD")
    return url


def _listed(typed: object) -> object:
    return typed.split(",") if isinstance(typed, str) else typed


def _tables(typed: object) -> object:
    """Names alone will do for those who need no settings of their own."""
    names = _listed(typed)
    return {str(name): {} for name in names} if isinstance(names, list) else names


def _figures(typed: object) -> object:
    return str(typed) if type(typed) in (int, float) else typed


def _field(typed: object) -> object:
    return {"type": typed} if isinstance(typed, str) else typed


def _windows(jobs: dict[str, int]) -> list[tuple[int, int, int]]:
    """Each arrival window's start and end in minutes after midnight, and its jobs, in order."""
    windows = sorted(
        (*span, n) for text, n in jobs.items() for span in to_minutes(read_spans(text))
    )
    if len(windows) != len(jobs):
        raise ValueError('give each window a line of its own, such as "8-12" = 3')
    if any(later[0] < earlier[1] for earlier, later in pairwise(windows)):
        raise ValueError("two windows overlap; let one end where the next begins")
    return windows


Length = Annotated[Minutes, Field(ge=5, le=24 * 60)]
Buffer = Annotated[Minutes, Field(ge=0, le=24 * 60)]


class ServiceSettings(Section):
    """A service. A length alone, as in `hygiene = 30`, stands for its `minutes`."""

    minutes: Length | None = Field(None, description="Its length. Default: `calendar.minutes`.")
    names: dict[Language, Annotated[str, Field(min_length=1)]] = Field(
        {}, description='What it is called in other languages, such as `{ nl = "controle" }`.'
    )
    also_called: Annotated[list[str], BeforeValidator(_listed)] = Field(
        [], description="Other names by which callers ask for it, in any language."
    )
    buffer: Buffer | None = Field(None, description="In place of `calendar.buffer`.")
    price: Annotated[Sentence, BeforeValidator(_figures)] | None = Field(
        None, description='An amount in the currency of `region`, or words such as "from €80".'
    )

    @model_validator(mode="before")
    @classmethod
    def _length_alone(cls, typed: object) -> object:
        if not isinstance(typed, dict):
            return {"minutes": typed}
        if len(typed) == 1 and (key := min(typed))[:1].isupper():  # As from `St.Tropez = 30`.
            raise ValueError(f'{key} is no key of a service; a name with a dot needs "quotes"')
        return typed


class ResourceSettings(Section):
    """A member of staff or a room."""

    calendar: str | None = Field(
        None, description="Their own calendar: as `id`, or a CalDAV URL, whole or from `url`."
    )
    services: Annotated[list[str], BeforeValidator(_listed)] = Field(
        [], description="The services that they give. Default: all."
    )
    hours: Shifts = Field(
        default_factory=Shifts,
        description="Their days and times, as in `[hours]` and within those. Default: the same.",
    )


class RoomSettings(ResourceSettings):
    """A room, chair or table."""

    seats: int | None = Field(None, ge=1, description="The largest party that it takes.")


class CalendarSettings(Section):
    """An outside calendar's folder has a subclass, with a `KIND` and keys of its own."""

    KIND: ClassVar[str] = "built-in"

    kind: str = Field(
        "built-in",
        description='Where appointments are kept: "built-in", "caldav", "google", "microsoft" or '
        '"cal.com".',
    )
    url: Annotated[str, AfterValidator(_url)] | None = Field(
        None, description="CalDAV: the calendar's address. Otherwise the API's, if not its own."
    )
    id: str | None = Field(
        None, description="Google: the calendar's id. Microsoft: a mailbox. Cal.com: an event type."
    )
    minutes: Length = Field(30, description="An appointment's length.")
    step: Length | None = Field(
        None, description="The minutes between start times. Default: `minutes` at most."
    )
    buffer: Buffer = Field(0, description="The minutes kept free after each appointment.")
    windows: dict[str, Annotated[int, Field(ge=1)]] = Field(
        {},
        description="Arrival windows in place of start times, with the jobs that each member of "
        'staff takes in one: `{ "8-12" = 3 }`.',
    )
    area: Annotated[list[str], BeforeValidator(read_area)] = Field(
        [], description='The postcodes that are served: beginnings and ranges, such as "1011-1109".'
    )
    max_party: int | None = Field(
        None, ge=1, description="A larger party is left to a person. Default: the most `seats`."
    )
    fields: dict[str, Annotated[DeclaredArgument, BeforeValidator(_field)]] = Field(
        {}, description="What else a booking records: a type or a table each, as for an argument."
    )
    notice_minutes: Minutes = Field(
        30, ge=0, description='How soon an appointment may start, such as 120 or "24h".'
    )
    cancel_notice: Duration = Field(
        timedelta(0),
        description='How long before it starts a caller can still move or cancel, such as "24h".',
    )
    horizon_days: int = Field(365, ge=0, le=730, description="How far ahead callers can book.")
    max_per_caller: int = Field(
        5, ge=1, description="The most coming appointments of one number, customer or call."
    )
    require_verification: bool = Field(
        False, description="Only verified customers can book, hear, move or cancel appointments."
    )
    services: dict[str, ServiceSettings] = Field(
        {}, description="Each service as callers name it, with its minutes or a table."
    )
    staff: Annotated[dict[str, ResourceSettings], BeforeValidator(_tables)] = Field(
        {}, description="The people who can be booked, each by the name that the agent says."
    )
    rooms: Annotated[dict[str, RoomSettings], BeforeValidator(_tables)] = Field(
        {}, description="As `staff`, for rooms, chairs or tables. Callers do not choose them."
    )

    @cached_property
    def resources(self) -> Mapping[str, ResourceSettings]:
        """Those in whose calendars appointments stand: the staff, else the rooms, else one
        without a name."""
        return self.staff or self.rooms or {"": ResourceSettings(calendar=self.id)}

    @property
    def shared_rooms(self) -> Mapping[str, RoomSettings]:
        """The rooms of which an appointment takes one besides its member of staff."""
        return self.rooms if self.staff else {}

    @cached_property
    def arrival_windows(self) -> list[tuple[int, int, int]]:
        return _windows(self.windows)

    @property
    def largest_party(self) -> int | None:
        """None where parties have no size."""
        return (
            self.max_party
            or max((room.seats or 0 for room in self.rooms.values()), default=0)
            or None
        )

    def minutes_of(self, service: str) -> int:
        known = self.services.get(service)
        return (known and known.minutes) or self.minutes

    def buffer_of(self, service: str) -> int:
        known = self.services.get(service)
        return self.buffer if known is None or known.buffer is None else known.buffer

    def step_of(self, service: str) -> int:
        """By default fine enough for one appointment to start where another's buffer ends."""
        step = min(self.minutes, self.minutes_of(service))
        return self.step or max(gcd(step, self.buffer_of(service)), 5)

    def address(self, resource: str) -> str | None:
        """What tells a resource's outside calendar from every other. None if it has none."""
        if self.kind == "built-in" or resource not in self.resources:
            return None
        parts = self.kind, self.url, self.resources[resource].calendar
        return " ".join(part.rstrip("/") for part in parts if part)

    def require(self, *keys: str) -> None:
        """For a subclass's validator: raise unless the keys that its kind needs are set."""
        for key in keys:
            if getattr(self, key) is None:
                variable = f"MIDCALL_CALENDAR_{key.upper()}"
                raise ValueError(f'kind "{self.kind}" needs `{key}` ({variable})')

    @classmethod
    def _kinds(cls) -> list[str]:
        return sorted(vars(each)["KIND"] for each in cls.__mro__ if "KIND" in vars(each))

    @field_validator("kind")
    @classmethod
    def _known_kind(cls, typed: str) -> str:
        kinds = {name_key(kind): kind for kind in cls._kinds()}
        if kind := kinds.get(name_key(typed).removesuffix("calendar")):
            return kind
        raise ValueError(f"choose from {', '.join(kinds.values())}")

    @model_validator(mode="after")
    def _check_calendars(self) -> Self:
        calendars = [resource.calendar for resource in self.resources.values()]
        if self.kind == "built-in":
            # Otherwise bookings would silently stay out of the calendar that staff look at.
            if self.url or any(calendars):
                outside = (f'kind = "{kind}"' for kind in self._kinds() if kind != self.kind)
                raise ValueError(f"an outside calendar needs {' or '.join(outside)}")
        elif "" not in self.resources and len(set(filter(None, calendars))) < len(calendars):
            raise ValueError("give each member of staff or room a `calendar` of their own")
        return self

    @field_validator("windows")
    @classmethod
    def _readable_windows(cls, jobs: dict[str, int]) -> dict[str, int]:
        _windows(jobs)
        return jobs

    @model_validator(mode="after")
    def _check_places(self) -> Self:
        if any(room.calendar for room in self.shared_rooms.values()):
            raise ValueError("with staff, events stand in their calendars; give the rooms none")
        seats = {name: room.seats or 0 for name, room in self.rooms.items()}
        if any(seats.values()) and not all(seats.values()):
            raise ValueError(f"give {min(seats, key=seats.__getitem__)} its `seats` too")
        if 0 < max(seats.values(), default=0) < (self.max_party or 0):
            raise ValueError(f"no table has the {self.max_party} `seats` that max_party allows")
        if self.windows and any(map(self.buffer_of, ["", *self.services])):
            raise ValueError("with `windows` there is no `buffer`; take fewer jobs in each")
        return self

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for names in (list(self.services), [*self.staff, *self.rooms]):
            if len(set(filter(None, map(name_key, names)))) < len(names):
                raise ValueError(f"these names must each sound different: {', '.join(names)}")
        known = {name_key(service): service for service in self.services}
        given: set[str] = set()
        for name, resource in [*self.resources.items(), *self.shared_rooms.items()]:
            if unknown := [each for each in resource.services if name_key(each) not in known]:
                raise ValueError(f"{name} gives {unknown[0]!r}; add it to [calendar.services]")
            if name in self.resources:
                given |= set(map(name_key, resource.services or known))
        if idle := known.keys() - given:
            raise ValueError(f"nobody gives {known[min(idle)]!r}; add it to someone's `services`")
        return self


CALENDAR = Table.always("calendar", CalendarSettings)
SERVES = {"Prices": "a price in [calendar.services]"}
