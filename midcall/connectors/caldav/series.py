"""Series that a server's search by period can miss.

sabre/dav, which Baikal and Nextcloud build on, takes a series' span from its first component and
its RRULE alone, and Xandikos overlooks RDATE. So those with an RDATE or a moved occurrence are
fetched whatever their time, and kept until they change. Listing them makes a server read every
event, so from then on it is asked only what has changed (RFC 6578).
"""

import threading
from html import escape
from typing import NamedTuple
from xml.etree.ElementTree import Element

from midcall.connectors.caldav.ical import File
from midcall.connectors.caldav.server import NAMES, Server, file_of, path_of, text
from midcall.features.appointments.host import side_by_side
from midcall.toolbox.system import RequestFailed

EVENTS = (
    '<C:filter><C:comp-filter name="VCALENDAR"><C:comp-filter name="VEVENT">{}'
    "</C:comp-filter></C:comp-filter></C:filter>"
)
DATA = "<D:prop><C:calendar-data/></D:prop>"
BATCH = 50
# How long a caller waits for an update that is under way, such as that of the call's start.
JOIN_S = 3
_ETAGS = "<D:prop><D:getetag/></D:prop>"
_MARKS = ("RDATE", "RECURRENCE-ID")
# How servers decline a filter that they do not have, or a sync token that is too old.
_DECLINED = (400, 403, 409, 410, 412, 422, 501)


class _Kept(NamedTuple):
    etag: str
    file: File | None
    """None for a plain event that was listed as well."""


class IrregularSeries:
    """Keeps one calendar's files that have an RDATE or a moved occurrence."""

    def __init__(self, server: Server, path: str) -> None:
        self._server = server
        self._path = path
        self._state: tuple[str, dict[str, _Kept]] = "", {}
        self._updating = threading.Lock()

    def at(self, token: str) -> list[File]:
        """`token` is the calendar's sync token, read just now; empty if the server has none."""
        seen, kept = self._state
        if not token:
            kept = self._update(token)
        elif token != seen:
            joined = self._updating.acquire(timeout=JOIN_S)
            try:
                kept = self._update(token)
            finally:
                if joined:
                    self._updating.release()
        return [each.file for each in kept.values() if each.file]

    def _update(self, token: str) -> dict[str, _Kept]:
        seen, old = self._state
        if token and token == seen:
            return old
        etags = self._since(seen, old) if seen else None
        if etags is None:
            first, second = side_by_side(self._having, _MARKS)
            etags = first | second
        kept = {href: each for href, each in old.items() if each.etag == etags.get(href) != ""}
        changed = [href for href in etags if href not in kept]
        for start in range(0, len(changed), BATCH):
            batch = changed[start : start + BATCH]
            for href, file in zip(batch, self._fetch(batch), strict=True):
                irregular = any(mark.encode() in file.data.upper() for mark in _MARKS)
                kept[href] = _Kept(etags[href], file if irregular else None)
        self._state = token, kept
        return kept

    def _since(self, token: str, old: dict[str, _Kept]) -> dict[str, str] | None:
        """The ETags of the old series and of all that changed. None if the server cannot tell."""
        query = f"<D:sync-token>{escape(token)}</D:sync-token><D:sync-level>1</D:sync-level>"
        changes = self._unless_declined("D:sync-collection", query + _ETAGS, depth=0)
        if changes is None or any(" 507" in text(item, "D:status") for item in changes):
            return None
        touched = {path_of(text(item, "D:href")) for item in changes}
        etags = {href: e.etag for href, e in old.items() if e.file and path_of(href) not in touched}
        present = [item for item in changes if " 404" not in item.findtext("D:status", "", NAMES)]
        return etags | _etags(present)

    def _having(self, mark: str) -> dict[str, str]:
        """The ETags of the events that have this property, or of all if the server cannot tell."""
        query = _ETAGS + EVENTS.format(f'<C:prop-filter name="{mark}"/>')
        items = self._unless_declined("C:calendar-query", query, depth=1)
        if items is None:
            items = self._server.report(self._path, "C:calendar-query", _ETAGS + EVENTS.format(""))
        return _etags(items)

    def _unless_declined(self, kind: str, query: str, depth: int) -> list[Element] | None:
        try:
            return self._server.report(self._path, kind, query, depth)
        except RequestFailed as error:
            if error.response and error.response.status_code in _DECLINED:
                return None
            raise

    def _fetch(self, hrefs: list[str]) -> list[File]:
        wanted = "".join(f"<D:href>{escape(href)}</D:href>" for href in hrefs)
        items = self._server.report(self._path, "C:calendar-multiget", DATA + wanted)
        files = {file.name: file for file in map(file_of, items)}
        if missing := set(map(path_of, hrefs)) - files.keys():
            raise RequestFailed(f"the CalDAV server left {min(missing)} out of its reply")
        return [files[path_of(href)] for href in hrefs]


def _etags(items: list[Element]) -> dict[str, str]:
    return {text(item, "D:href"): text(item, "D:getetag") for item in items}
