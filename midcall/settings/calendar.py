"""What can be booked, with whom, and in which calendar."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, model_validator

from midcall.settings.hours import Shifts
from midcall.settings.section import Section
from midcall.speech import name_key

_LENGTH = re.compile(r"(?:(\d+(?:\.\d+)?) ?h[a-z]*)? ?(?:(\d+) ?(?:m[a-z]*)?)?")


def _minutes(typed: object) -> object:
    if not isinstance(typed, str | bool):
        return typed
    if not (found := _LENGTH.fullmatch(str(typed).strip().lower())):
        raise ValueError(f'write {typed!r} as minutes, such as 45, "45 min" or "1h30"')
    return round(float(found[1] or 0) * 60) + int(found[2] or 0)


def _kind(typed: object) -> str:
    key = name_key(str(typed))
    return {"builtin": "built-in", "googlecalendar": "google"}.get(key, key)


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


Minutes = Annotated[int, BeforeValidator(_minutes)]
Length = Annotated[int, Field(ge=5, le=24 * 60), BeforeValidator(_minutes)]


class ResourceSettings(Section):
    """A member of staff or a room."""

    calendar: str | None = Field(
        None, description="Their own calendar: a CalDAV URL, whole or from `url`, or a Google id."
    )
    services: Annotated[list[str], BeforeValidator(_listed)] = Field(
        [], description="The services that they give. Default: all."
    )
    hours: Shifts = Field(
        default_factory=Shifts,
        description="Their days and times, as in `[hours]` and within those. Default: the same.",
    )


class CalendarSettings(Section):
    kind: Annotated[Literal["built-in", "caldav", "google"], BeforeValidator(_kind)] = Field(
        "built-in", description='Where appointments are kept: "built-in", "caldav" or "google".'
    )
    url: Annotated[str, AfterValidator(_url)] | None = Field(
        None, description="CalDAV: the calendar's address. Google: the API's, if not its own."
    )
    user: str | None = Field(None, description="CalDAV: the login.")
    password: SecretStr | None = Field(None, description="CalDAV: the password or app password.")
    id: str | None = Field(None, description="Google: the calendar's id.")
    key_file: Path | None = Field(None, description="Google: the service account's JSON key.")
    minutes: Length = Field(
        30, description="An appointment's length, and the longest step between start times."
    )
    notice_minutes: Minutes = Field(
        30, ge=0, description='How soon an appointment may start, such as 120 or "24h".'
    )
    horizon_days: int = Field(365, ge=0, le=730, description="How far ahead callers can book.")
    max_per_caller: int = Field(
        5, ge=1, description="The most coming appointments of one number, customer or call."
    )
    services: dict[str, Length] = Field(
        {}, description="Each service as callers name it, with its minutes."
    )
    staff: Annotated[dict[str, ResourceSettings], BeforeValidator(_tables)] = Field(
        {}, description="The people who can be booked, each by the name that the agent says."
    )
    rooms: Annotated[dict[str, ResourceSettings], BeforeValidator(_tables)] = Field(
        {}, description="As `staff`, for rooms or chairs: callers neither choose nor hear them."
    )

    @property
    def resources(self) -> dict[str, ResourceSettings]:
        """Who or what can be booked. With no staff or rooms, that is one without a name."""
        return self.staff or self.rooms or {"": ResourceSettings(calendar=self.id)}

    @model_validator(mode="after")
    def _check_connection(self) -> Self:
        needs = {"caldav": ["url", "user", "password"], "google": ["key_file"], "built-in": []}
        needed = needs[self.kind] + ["id"] * (self.kind == "google" and "" in self.resources)
        if missing := [key for key in needed if getattr(self, key) is None]:
            key = missing[0]
            raise ValueError(f'kind "{self.kind}" needs `{key}` (MIDCALL_CALENDAR_{key.upper()})')
        calendars = [resource.calendar for resource in self.resources.values()]
        if self.kind == "built-in":
            # Otherwise bookings would silently stay out of the calendar that staff look at.
            if self.url or self.key_file or any(calendars):
                raise ValueError('an outside calendar needs kind = "caldav" or kind = "google"')
        elif "" not in self.resources and len(set(filter(None, calendars))) < len(calendars):
            raise ValueError("give each member of staff or room a `calendar` of their own")
        return self

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if self.staff and self.rooms:
            raise ValueError("use `staff` or `rooms`, not both: an appointment takes one of them")
        for names in (self.services, self.staff, self.rooms):
            if len(set(filter(None, map(name_key, names)))) < len(names):
                raise ValueError(f"these names must each sound different: {', '.join(names)}")
        known = {name_key(service): service for service in self.services}
        given: set[str] = set()
        for name, resource in self.resources.items():
            if unknown := [each for each in resource.services if name_key(each) not in known]:
                raise ValueError(f"{name} gives {unknown[0]!r}; add it to [calendar.services]")
            given |= set(map(name_key, resource.services or known))
        if idle := known.keys() - given:
            raise ValueError(f"nobody gives {known[min(idle)]!r}; add it to someone's `services`")
        return self
