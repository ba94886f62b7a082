"""The main calendar of each mailbox."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, time
from typing import Any, Unpack
from urllib.parse import quote

from midcall.connectors.microsoft.graph import Graph
from midcall.connectors.microsoft.settings import CALENDAR, MicrosoftSettings
from midcall.features.appointments.bookings import Booking
from midcall.features.appointments.host import (
    DAY_S,
    Entry,
    Host,
    has_proposed_id,
    instant,
    notes,
    renoted,
    side_by_side,
    stamp,
    title,
)
from midcall.systems.connector import Wiring
from midcall.systems.hints import hinting
from midcall.toolbox.system import Options, RequestFailed, Response

Json = dict[str, Any]

# Holds the proposed id. Graph can search by such a property, but not by `transactionId`.
MARK = "String {5d0c8a52-7c1e-4b6f-9a43-2f1e6b8d90c7} Name midcall"
_FIELDS = (
    "id,type,start,end,isAllDay,isCancelled,showAs,"
    "subject,bodyPreview,location,sensitivity,isOrganizer,transactionId"
)
_PROPOSED = re.compile(r"[0-9a-f]{32}")
# With other ids, an event that staff delete and restore comes back under another id.
_PREFER = {"Prefer": 'IdType="ImmutableId", outlook.body-content-type="text"'}
_RIGHTS = (
    "give the app the application permission Calendars.ReadWrite with an admin's consent, or that "
    "role over {} in Exchange's RBAC for Applications"
)
_NO_MAILBOX = "{} must be the sign-in name of a mailbox in Exchange Online, not a group or an alias"


class Outlook(Host):
    """A `Host` on Graph, which picks its own ids. Ours is kept in the property `MARK`."""

    def __init__(self, wiring: Wiring, app: MicrosoftSettings) -> None:
        self._calendar = CALENDAR.of(wiring.settings)
        self._mailboxes = {name: r.calendar or "" for name, r in self._calendar.resources.items()}
        self._graph = Graph("microsoft-calendar", app, wiring)
        self.systems = self._graph.systems
        self._clock = wiring.clock
        self._zone = wiring.settings.timezone

    def busy(self, resource: str, start: float, end: float) -> list[Entry]:
        # Whole days are cut in a zone that need not be ours.
        events = self._during(resource, start - DAY_S, end + DAY_S)
        return [self._entry(event) for event in events if _blocks(event)]

    def find(self, booking: Booking) -> Entry | None:
        if booking.calendar not in (None, self._calendar.address(booking.resource)):
            return None  # An id means nothing in another mailbox.
        if has_proposed_id(booking):
            event = next(iter(self._marked(booking.resource, booking.event_id)), None)
        else:
            event = self._listed(booking, booking.starts_at, booking.ends_at) or self._moved(
                booking
            )
        return self._entry(event) if event and _is_single(event) else None

    def add(self, booking: Booking) -> str | None:
        once = {
            "transactionId": booking.event_id,
            "singleValueExtendedProperties": [{"id": MARK, "value": booking.event_id}],
        }
        texts = _texts(booking, "text", notes(booking))
        event = texts | _times(booking.starts_at, booking.ends_at) | once
        try:
            return _id_in(self._send("POST", booking.resource, "events", json=event))
        except RequestFailed as error:
            # A repeat may get the first event back, or be refused.
            if error.rejected and error.response and "duplicate" in error.response.text.lower():
                return None
            raise

    def move(self, booking: Booking) -> str:
        times = _times(booking.starts_at, booking.ends_at)
        return _id_in(self._send("PATCH", booking.resource, _path(booking.event_id), json=times))

    def rename(self, booking: Booking) -> str:
        resource, path = booking.resource, _path(booking.event_id)
        body = self._send("GET", resource, path, params={"$select": "body"}).json()["body"]
        kind = body["contentType"]
        texts = _texts(booking, kind, renoted(body["content"], booking, html=kind == "html"))
        return _id_in(self._send("PATCH", resource, path, json=texts))

    def remove(self, booking: Booking) -> None:
        event_id = booking.event_id
        if has_proposed_id(booking):
            event_id = found.id if (found := self.find(booking)) else None
        if event_id and not self._delete(booking.resource, event_id):
            self.check(booking.resource)  # A mailbox that is gone answers "not found" as well.

    def check(self, resource: str) -> None:
        self._page(resource, "events", {"$top": 1, "$select": "id"})

    def warm(self) -> None:
        self._graph.bearer.token()

    def probe(self) -> str:
        side_by_side(self._probe, list(self._mailboxes))
        return "the coming four weeks can be read, and a test event was made and deleted"

    def _probe(self, resource: str) -> None:
        """Only a write proves the right to write: a role given in Exchange is not in the token."""
        now = self._clock.time()
        self.busy(resource, now, now + 28 * DAY_S)
        self._marked(resource, "doctor")
        quiet = {"subject": "midcall doctor", "showAs": "free", "isReminderOn": False}
        event = quiet | _times(now - 28 * DAY_S, now - 28 * DAY_S + 300)
        self._delete(resource, _id_in(self._send("POST", resource, "events", json=event)))

    def _during(self, resource: str, start: float, end: float) -> Iterator[Json]:
        period = {"startDateTime": stamp(start), "endDateTime": stamp(end)}
        return self._list(resource, "calendarView", period)

    def _listed(self, booking: Booking, start: float, end: float) -> Json | None:
        events = self._during(booking.resource, start - 60, end + 60)
        return next((each for each in events if each["id"] == booking.event_id), None)

    def _moved(self, booking: Booking) -> Json | None:
        """An id can also find its event among the deleted items, so the calendar must list it."""
        path, query = _path(booking.event_id), {"$select": _FIELDS}
        response = self._send("GET", booking.resource, path, params=query, allow=[404])
        if response.status_code == 404:
            return None
        entry = self._entry(response.json())
        return self._listed(booking, entry.starts_at, entry.ends_at)

    def _marked(self, resource: str, proposed: str | None) -> list[Json]:
        test = f"ep/id eq '{MARK}' and ep/value eq '{proposed}'"
        query = {"$filter": f"singleValueExtendedProperties/Any(ep: {test})"}
        return list(self._list(resource, "events", query))

    def _delete(self, resource: str, event_id: str) -> bool:
        """False if it was not found."""
        response = self._send("DELETE", resource, _path(event_id), allow=[404])
        if response.status_code not in (204, 404):
            raise RequestFailed("a web page answered in Microsoft's place", response)
        return response.status_code == 204

    def _list(self, resource: str, path: str, query: Json) -> Iterator[Json]:
        """One page at a time is in memory, where a thousand events take megabytes."""
        page = self._page(resource, path, query | {"$select": _FIELDS, "$top": 1000})
        yield from page.pop("value")
        while link := page.get("@odata.nextLink"):
            page = self._page(resource, link, {})
            yield from page.pop("value")

    def _page(self, resource: str, path: str, query: Json) -> Json:
        response = self._send("GET", resource, path, params=query)
        page: Json = response.json()
        if not isinstance(page.get("value"), list):
            raise RequestFailed("Microsoft's reply is not a list of events", response)
        return page

    def _send(self, method: str, resource: str, path: str, **options: Unpack[Options]) -> Response:
        mailbox = self._mailboxes[resource]
        options["headers"] = _PREFER
        gone = "the event has just been deleted" if method == "PATCH" else _NO_MAILBOX
        with hinting({403: _RIGHTS.format(mailbox), 404: gone.format(mailbox)}):
            below = path if "://" in path else f"calendar/{path}"
            return self._graph.request(method, mailbox, below, **options)

    def _entry(self, event: Json) -> Entry:
        try:
            start, end = (self._instant(event, side) for side in ("start", "end"))
            return Entry(event["id"], start, end, *_staff_wrote(event))
        except (KeyError, TypeError, ValueError):
            raise RequestFailed(f"the Outlook event {event.get('id')} cannot be read") from None

    def _instant(self, event: Json, side: str) -> float:
        moment = datetime.fromisoformat(event[side]["dateTime"])
        # A whole day comes as its bare midnight, or else converted like any other time.
        if event.get("isAllDay") and moment.time() == time():
            return instant(moment.date(), self._zone)
        if event[side]["timeZone"] != "UTC":
            raise ValueError
        return instant(moment, UTC)


def _blocks(event: Json) -> bool:
    return event.get("showAs") != "free" and not event.get("isCancelled")


def _is_single(event: Json) -> bool:
    return event["type"] == "singleInstance" and not (event["isAllDay"] or event["isCancelled"])


def _staff_wrote(event: Json) -> tuple[str, str]:
    """Its title and text, if a caller whose number it holds may manage it.

    The app sees private events and others' invitations too. Those only block their time.
    """
    is_ours = _PROPOSED.fullmatch(event.get("transactionId") or "")
    is_open = event["sensitivity"] == "normal" and event["isOrganizer"]
    if is_ours or not (is_open and _is_single(event)):
        return "", ""
    place = (event["location"] or {}).get("displayName")
    return event["subject"] or "", "\n".join(filter(None, [event["bodyPreview"], place]))


def _path(event_id: str | None) -> str:
    return f"events/{quote(str(event_id), safe='')}"


def _id_in(response: Response) -> str:
    match response.json():
        case {"id": str(event_id)} if event_id.strip():
            return event_id
    raise RequestFailed("Microsoft does not confirm the event", response)


def _texts(booking: Booking, kind: str, content: str) -> Json:
    return {"subject": title(booking), "body": {"contentType": kind, "content": content}}


def _times(start: float, end: float) -> Json:
    edges = {"start": start, "end": end}
    return {side: {"dateTime": stamp(at)[:-1], "timeZone": "UTC"} for side, at in edges.items()}
