"""Calendars on a CalDAV server (RFC 4791): Nextcloud, Fastmail, iCloud, Radicale and the like."""

import logging
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from urllib.parse import quote, urljoin, urlsplit
from xml.etree.ElementTree import Element

from midcall.connectors.caldav import ical
from midcall.connectors.caldav.ical import File
from midcall.connectors.caldav.series import EVENTS, IrregularSeries
from midcall.connectors.caldav.server import NAMES, Server, file_of, path_of, text
from midcall.connectors.caldav.settings import CALENDAR
from midcall.features.appointments.bookings import Booking
from midcall.features.appointments.host import DAY_S, Entry, Host, side_by_side
from midcall.settings import SettingsError
from midcall.systems.connector import Connector, Finding, Wiring
from midcall.toolbox.errors import Unavailable
from midcall.toolbox.run import running
from midcall.toolbox.system import RequestFailed, Response

log = logging.getLogger(__name__)

_ICS = {"Content-Type": "text/calendar; charset=utf-8"}
_GONE = (404, 410)
_ABOUT = "D:resourcetype D:current-user-principal OC:owner-principal D:sync-token"
_RIGHTS = "D:current-user-privilege-set D:current-user-principal D:owner"
# Any one of these sets lets us create, change and delete an event (RFC 3744).
_ENOUGH = ({"all"}, {"write"}, {"bind", "write-content", "unbind"})
# Servers differ in how they expand a series, so we ask for it whole.
_PERIOD = '<C:time-range start="{:%Y%m%dT%H%M%SZ}" end="{:%Y%m%dT%H%M%SZ}"/>'
_TAGGED_DATA = "<D:prop><D:getetag/><C:calendar-data/></D:prop>"
_PROBED_S = 28 * DAY_S
_FIXES = {
    401: "check calendar.user and MIDCALL_CALENDAR_PASSWORD; many hosts want an app password",
    403: "give calendar.user access to it",
}
_USE_ITS_ADDRESS = "use the address of the calendar itself, as the host's settings show it"
_OWN_IT = (
    "Let calendar.user own the calendar and share it with staff, or set "
    "calendar.no_private_events = true if nobody marks an event there as private"
)


class CalDav(Host):
    """A `Host` whose event ids are the names of files. All calendars are on one server."""

    def __init__(self, wiring: Wiring) -> None:
        settings = CALENDAR.of(wiring.settings)
        password = settings.password.get_secret_value() if settings.password else ""
        base = f"{settings.url}".rstrip("/") + "/"
        origin = urljoin(base, "/")
        self._server = Server(origin, settings.user or "", password)
        self.systems = [self._server.system]
        self._zone = wiring.settings.timezone
        self._clock = wiring.clock
        self._sees_all = settings.no_private_events
        self._warnings: set[str] = set()
        self._listed: dict[int, dict[str, tuple[str, File]]] = {}
        """For each run under way, the files that it has read, with their ETags."""
        self._paths: dict[str, str] = {}
        for name, resource in settings.resources.items():
            url = urljoin(base, resource.calendar if name else None)
            if urljoin(url, "/") != origin:
                raise SettingsError(f"The calendar of {name} must be on the host of calendar.url.")
            self._paths[name] = urlsplit(url).path.rstrip("/") + "/"
        self._series = {name: IrregularSeries(self._server, at) for name, at in self._paths.items()}

    def busy(self, resource: str, start: float, end: float) -> list[Entry]:
        # Servers place whole days and floating times in a zone of their own choosing.
        start, end = start - DAY_S, end + DAY_S
        reads = partial(self._irregular, resource), partial(self._during, resource, start, end)
        files = {file.name: file for found in side_by_side(operator.call, reads) for file in found}
        entries: list[Entry] = []
        for file in files.values():
            reading = ical.occurrences(file, start, end, self._zone)
            entries += [_by_file(entry, file) for entry in reading.entries]
            for doubt in reading.doubts if reading.entries else ():
                self._warn(f"The event {file.name} {doubt}. Enter it anew.")
        return entries

    def find(self, booking: Booking) -> Entry | None:
        path = self._path(booking.resource, booking.event_id)
        response = self._server.send("GET", path, allow=_GONE)
        if response.status_code in _GONE:
            return None
        entry = ical.single(File(path, response.content), self._zone)
        return entry and entry._replace(id=booking.event_id)

    def add(self, booking: Booking) -> str | None:
        event, path = ical.new(booking), self._path(booking.resource, booking.event_id)
        response = self._server.send("PUT", path, event, _ICS | {"If-None-Match": "*"}, [412])
        return booking.event_id if response.status_code != 412 and _done(response) else None

    def move(self, booking: Booking) -> None:
        self._edit(booking, ical.moved)

    def rename(self, booking: Booking) -> None:
        self._edit(booking, ical.renamed)

    def _edit(self, booking: Booking, edited: Callable[[File, Booking], bytes]) -> None:
        path = self._path(booking.resource, booking.event_id)
        tag, listed = self._listed.get(id(running()), {}).pop(path_of(path), ("", None))
        if listed and _if_match(tag):
            headers = _ICS | _if_match(tag)
            response = self._server.send("PUT", path, edited(listed, booking), headers, [412])
            if response.status_code != 412 and _done(response):
                return
        current = self._server.send("GET", path)
        event = edited(File(path, current.content), booking)
        headers = _ICS | _if_match(current.headers.get("etag", ""))
        _done(self._server.send("PUT", path, event, headers))

    def remove(self, booking: Booking) -> None:
        path = self._path(booking.resource, booking.event_id)
        response = self._server.send("DELETE", path, allow=_GONE)
        if response.status_code not in _GONE:
            _done(response)
        else:  # Also the answer for an event that is hidden from us.
            self.check(booking.resource)

    def check(self, resource: str) -> None:
        self._version(resource)

    def warm(self) -> None:
        side_by_side(self._irregular, list(self._paths))

    def probe(self) -> str:
        now = self._clock.time()
        for resource in self._paths:
            self.busy(resource, now, now + _PROBED_S)
            self._check_rights(resource)
        return "the coming four weeks can be read, and no calendar is read-only"

    def findings(self) -> list[Finding]:
        return [Finding("warning", "caldav", each) for each in sorted(self._warnings)]

    def _during(self, resource: str, start: float, end: float) -> list[File]:
        query = _TAGGED_DATA + EVENTS.format(_PERIOD.format(ical.utc(start), ical.utc(end)))
        items = self._server.report(self._paths[resource], "C:calendar-query", query)
        files, run = list(map(file_of, items)), running()
        # So that a write can change one without fetching it again.
        listed = self._listed.setdefault(id(run), {})
        listed |= {f.name: (text(i, "D:getetag"), f) for i, f in zip(items, files, strict=True)}
        run.at_end.append(lambda _: self._listed.pop(id(run), None))
        return files

    def _irregular(self, resource: str) -> list[File]:
        return self._series[resource].at(self._version(resource))

    def _version(self, resource: str) -> str:
        """Its sync token, if it has one. Raises unless we would see all its events."""
        where = f"the calendar {self._paths[resource]}"
        with _explained(where):
            about = self._server.properties(self._paths[resource], _ABOUT)
        # A folder that is no calendar has no events either, and would seem always free.
        if about.find(".//D:resourcetype/C:calendar", NAMES) is None:
            raise Unavailable(f"{where} is a folder but no calendar: {_USE_ITS_ADDRESS}")
        if not self._sees_all and _is_anothers(about, "OC:owner-principal"):
            hides = "Nextcloud hides its owner's private events, which would look free"
            raise Unavailable(f"{where} is shared, and {hides}. {_OWN_IT}")
        return text(about, "D:sync-token")

    def _check_rights(self, resource: str) -> None:
        path = self._paths[resource]
        rights = self._server.properties(path, _RIGHTS)
        held = {each.tag.partition("}")[2] for each in rights.findall(".//D:privilege/*", NAMES)}
        if not held:
            self._warn(f"The server does not tell whether {path} can be written. Try a booking.")
        elif not any(enough <= held for enough in _ENOUGH):
            raise Unavailable(f"the calendar {path} is read-only: let calendar.user edit it")
        if not self._sees_all and _is_anothers(rights, "D:owner/D:href"):
            self._warn(f"{path} is another user's, whose private events may be hidden. {_OWN_IT}.")

    def _warn(self, warning: str) -> None:
        if warning not in self._warnings:
            self._warnings.add(warning)
            log.warning("%s", warning)

    def _path(self, resource: str, event_id: str | None) -> str:
        return f"{self._paths[resource]}{quote(str(event_id), safe='@')}.ics"


def _by_file(entry: Entry, file: File) -> Entry:
    """An event is reached by its file's name, which calendar apps need not take from its UID."""
    name = file.name.rpartition("/")[2]
    if entry.id and name.endswith(".ics"):
        return entry._replace(id=name.removesuffix(".ics"))
    return entry._replace(title="", text="")


def _if_match(tag: str) -> dict[str, str]:
    """Staff may be editing it at this moment. A weak tag can never match, so it is left out."""
    return {"If-Match": tag} if tag.startswith('"') else {}


def _is_anothers(folder: Element, owner_property: str) -> bool:
    owner, login = text(folder, owner_property), text(folder, "D:current-user-principal/D:href")
    return bool(owner) and not path_of(login).endswith(path_of(owner))


def _done(response: Response) -> bool:
    """A proxy's login or maintenance page is a 200 too."""
    if response.status_code == 200 and "html" in response.headers.get("content-type", ""):
        raise RequestFailed("a web page answered in the CalDAV server's place", response)
    return True


@contextmanager
def _explained(where: str) -> Iterator[None]:
    try:
        yield
    except RequestFailed as error:
        if error.response is None or error.response.status_code >= 500:
            raise
        fix = _FIXES.get(error.response.status_code, _USE_ITS_ADDRESS)
        raise Unavailable(f"{where} cannot be read ({error}): {fix}") from None


def connect(wiring: Wiring) -> Connector:
    return CalDav(wiring)
