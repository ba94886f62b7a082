"""Google Calendar, through a service account that the calendars are shared with."""

import re
from datetime import date, datetime
from html import escape, unescape
from pathlib import Path
from typing import Any, Unpack

from midcall.connectors._google.account import ServiceAccount
from midcall.connectors.google.settings import CALENDAR
from midcall.features.appointments.bookings import Booking
from midcall.features.appointments.host import (
    DAY_S,
    Entry,
    Host,
    instant,
    notes,
    renoted,
    stamp,
    title,
)
from midcall.systems.connector import Connector, Wiring
from midcall.toolbox.errors import Busy, Unavailable
from midcall.toolbox.system import Options, RequestFailed, Response, System

Json = dict[str, Any]

API = "https://www.googleapis.com"
SCOPE = "calendar.events"
_EDITORS = ("writer", "owner")
_SEE_NO_EVENTS = ("none", "freeBusyReader")
_GONE = (404, 410)
_TAG = re.compile(r"</?[a-z][^<>]*>")
_FIELDS = (
    "kind,accessRole,nextPageToken,"
    "items(id,status,transparency,start,end,attendees(self,responseStatus),"
    "recurringEventId,organizer,visibility,summary,description,location)"
)


class Google(Host):
    """A `Host` that lists events, as free/busy has no ids to tell ours from their neighbours."""

    def __init__(self, wiring: Wiring) -> None:
        settings = CALENDAR.of(wiring.settings)
        key_file = wiring.settings.path(settings.key_file or Path())
        self._account = ServiceAccount(key_file, "calendar.key_file", SCOPE, wiring.clock)
        self._clock = wiring.clock
        self._api = System("google-calendar", settings.url or API)
        self.systems = [self._api, self._account.system]
        self._ids = {name: resource.calendar for name, resource in settings.resources.items()}
        self._zone = wiring.settings.timezone

    def busy(self, resource: str, start: float, end: float) -> list[Entry]:
        # Google cuts whole days in the calendar's zone, which need not be ours.
        period = {"timeMin": stamp(start - DAY_S), "timeMax": stamp(end + DAY_S)}
        query: Json = {**period, "singleEvents": "true", "maxResults": 2500}
        entries: list[Entry] = []
        while True:
            page = self._page(resource, query)
            entries += [self._entry(event) for event in page.get("items", []) if _blocks(event)]
            if not page.get("nextPageToken"):
                return entries
            query["pageToken"] = page["nextPageToken"]

    def find(self, booking: Booking) -> Entry | None:
        response = self._send("GET", booking.resource, booking.event_id, allow=_GONE)
        if response.status_code in _GONE:
            return None
        event = response.json()
        if event["status"] == "cancelled" or event.get("recurrence") or "date" in event["start"]:
            return None
        return self._entry(event)

    def add(self, booking: Booking) -> str | None:
        # Google shows a description as HTML.
        texts = {"summary": title(booking), "description": escape(notes(booking))}
        event = {"id": booking.event_id, **texts, **_times(booking)}
        response = self._send("POST", booking.resource, json=event, allow=[409])
        return booking.event_id if response.status_code != 409 and _stands(response) else None

    def move(self, booking: Booking) -> None:
        _stands(self._send("PATCH", booking.resource, booking.event_id, json=_times(booking)))

    def rename(self, booking: Booking) -> None:
        written = self._send("GET", booking.resource, booking.event_id).json().get("description")
        description = renoted(written or "", booking, html=True)
        change = {"summary": title(booking), "description": description}
        _stands(self._send("PATCH", booking.resource, booking.event_id, json=change))

    def remove(self, booking: Booking) -> None:
        response = self._send("DELETE", booking.resource, booking.event_id, allow=_GONE)
        if response.status_code == 404:  # Also the answer when the calendar is no longer shared.
            self.check(booking.resource)
        elif response.status_code == 200 and response.content:
            raise RequestFailed("a web page answered in Google's place", response)

    def check(self, resource: str) -> None:
        role = self._page(resource, {"maxResults": 1}).get("accessRole", "writer")
        if not role.startswith(_EDITORS):
            raise self._unusable(resource, "cannot be written to")

    def warm(self) -> None:
        self._account.bearer.token()

    def probe(self) -> str:
        now = self._clock.time()
        for resource in self._ids:
            self.busy(resource, now, now + 28 * DAY_S)
        return "the coming four weeks can be read"

    def _page(self, resource: str, query: Json) -> Json:
        try:
            page: Json = self._send("GET", resource, params=query | {"fields": _FIELDS}).json()
        except RequestFailed as error:
            if not error.response or error.response.status_code not in (403, 404):
                raise
            if "limitexceeded" in error.response.text.lower():
                raise Busy("Google is throttling this account") from None
            fixes = "enable the Calendar API in the account's project, check its id, and "
            raise self._unusable(resource, f"cannot be read ({error})", fixes) from None
        if page.get("kind") != "calendar#events":
            raise RequestFailed("Google's reply is not a list of events")
        if page.get("accessRole") in _SEE_NO_EVENTS:
            raise self._unusable(resource, "does not show its events")
        return page

    def _unusable(self, resource: str, why: str, fixes: str = "") -> Unavailable:
        return Unavailable(
            f"the Google calendar {self._ids[resource]} {why}: {fixes}share it with "
            f'{self._account.email} as "Make changes to events". If that choice is missing, a '
            "Workspace admin must allow it under Calendar's external sharing options"
        )

    def _send(
        self, method: str, resource: str, event_id: str | None = None, **options: Unpack[Options]
    ) -> Response:
        path = "/calendar/v3/calendars/{calendar}/events" + (f"/{event_id}" if event_id else "")
        options["path_args"] = {"calendar": self._ids[resource]}
        return self._account.bearer.request(self._api, method, path, **options)

    def _entry(self, event: Json) -> Entry:
        try:
            start, end = (instant(_edge(event[side]), self._zone) for side in ("start", "end"))
        except (KeyError, ValueError):
            raise RequestFailed(f"the Google event {event.get('id')} has no time") from None
        # An imported one-day event can have its own day as the end, which is exclusive.
        whole_day = "date" in event["start"] and end <= start
        return Entry(
            event.get("id"), start, start + DAY_S if whole_day else end, *_staff_wrote(event)
        )


def _staff_wrote(event: Json) -> tuple[str, str]:
    """Its title and text, if it is one appointment, and neither private nor an invitation."""
    is_single = "dateTime" in event["start"] and not event.get("recurringEventId")
    is_own = event.get("organizer", {"self": True}).get("self")
    if not (is_single and is_own) or event.get("visibility") in ("private", "confidential"):
        return "", ""
    description = unescape(_TAG.sub("\n", event.get("description", "")))
    return event.get("summary", ""), f"{description}\n{event.get('location', '')}"


def _blocks(event: Json) -> bool:
    answers = [
        each.get("responseStatus") for each in event.get("attendees", []) if each.get("self")
    ]
    free = event.get("transparency") == "transparent" or event.get("status") == "cancelled"
    return not free and "declined" not in answers


def _stands(response: Response) -> bool:
    """Google also accepts changes to an event that staff have just deleted."""
    if response.json().get("status") not in ("confirmed", "tentative"):
        raise RequestFailed("Google does not confirm the event", response)
    return True


def _edge(edge: Json) -> date:
    return datetime.fromisoformat(edge.get("dateTime") or edge["date"])


def _times(booking: Booking) -> Json:
    start, end = stamp(booking.starts_at), stamp(booking.ends_at)
    return {"start": {"dateTime": start}, "end": {"dateTime": end}}


def connect(wiring: Wiring) -> Connector:
    return Google(wiring)
