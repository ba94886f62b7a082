"""One HTTP request, sent at most once and ended on time in every phase, DNS included."""

import re
import ssl
from collections import deque
from collections.abc import Iterable
from functools import cache
from io import BytesIO
from pathlib import Path
from urllib.parse import urlsplit

import pycurl

from midcall import limits
from midcall.systems.transport_error import TransportError
from midcall.toolbox.system import Response, System, SystemRequest

# Past this, a firewall may have dropped the connection without a word, and we do not resend.
IDLE_S = 50
# The least that curl takes. Each request in flight holds one such buffer.
SEND_BYTES = 2**14
_CERTIFICATE = re.compile(rb"BEGIN [A-Z ]*CERTIFICATE-----([^-]+)")


class Handle:
    """A curl handle, which keeps its connection between requests."""

    def __init__(self, ca_file: str | None, ca_folder: str | None) -> None:
        self._sends = 0
        self._curl = curl = pycurl.Curl()
        curl.setopt(pycurl.NOSIGNAL, 1)
        curl.setopt(pycurl.PROTOCOLS, pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS)
        curl.setopt(pycurl.HTTP_VERSION, pycurl.CURL_HTTP_VERSION_1_1)
        curl.setopt(pycurl.PROXY, "")
        curl.setopt(pycurl.ACCEPT_ENCODING, "gzip")
        curl.setopt(pycurl.MAXFILESIZE_LARGE, limits.RESPONSE_BYTES)
        curl.setopt(pycurl.MAXAGE_CONN, IDLE_S)
        curl.setopt(pycurl.UPLOAD_BUFFERSIZE, SEND_BYTES)
        curl.setopt(pycurl.USERAGENT, "midcall")
        curl.setopt(pycurl.PREREQFUNCTION, self._before_send)
        if ca_file:
            curl.setopt(pycurl.CAINFO, ca_file)
        elif ca_folder:
            curl.unsetopt(pycurl.CAINFO)
            curl.setopt(pycurl.CAPATH, ca_folder)

    def perform(self, request: SystemRequest, timeout_s: float, connect_s: float) -> Response:
        """Send the request once and give its response, or raise `TransportError`."""
        curl, content = self._curl, BytesIO()
        header_lines: list[bytes] = []
        if request.body is None and request.method not in ("POST", "PUT", "PATCH"):
            curl.setopt(pycurl.HTTPGET, 1)
        else:
            curl.setopt(pycurl.POSTFIELDS, request.body or b"")
        curl.setopt(pycurl.NOBODY, request.method == "HEAD")
        curl.setopt(pycurl.CUSTOMREQUEST, request.method)
        curl.setopt(pycurl.URL, request.url)
        # An empty "Expect" saves the round trip in which curl asks leave to send a large body.
        curl.setopt(pycurl.HTTPHEADER, ["Expect:", *map(": ".join, request.headers.items())])
        curl.setopt(pycurl.TIMEOUT_MS, max(1, int(timeout_s * 1000)))  # 0 would mean no limit.
        curl.setopt(pycurl.CONNECTTIMEOUT_MS, max(1, int(connect_s * 1000)))
        curl.setopt(pycurl.WRITEFUNCTION, content.write)
        curl.setopt(pycurl.HEADERFUNCTION, header_lines.append)
        self._sends = 0
        try:
            curl.perform()
        except pycurl.error as error:
            # The error code cannot tell whether the request left; only the count can.
            cause = "the connection dropped" if self._sends > 1 else str(error.args[-1])
            raise TransportError(cause, sent=self._sends > 0) from None
        return Response(curl.getinfo(pycurl.RESPONSE_CODE), content.getvalue(), header_lines)

    def _before_send(self, *_: object) -> int:
        """curl quietly sends again when a reused connection drops. That could book twice."""
        self._sends += 1
        return pycurl.PREREQFUNC_OK if self._sends == 1 else pycurl.PREREQFUNC_ABORT


class Transport:
    """One system's handles. The last one used goes first, as its connection is still open."""

    def __init__(self, system: System) -> None:
        self._ca_file = system.ca_file
        needs_folder = urlsplit(system.url).scheme == "https" and not system.ca_file
        self._ca_folder = _ca_folder(ssl.get_default_verify_paths()) if needs_folder else None
        self._idle: deque[Handle] = deque()

    def perform(self, request: SystemRequest, timeout_s: float, longer_s: float = 0) -> Response:
        """The request leaves within `timeout_s` or never; its answer may take `longer_s` more.

        Raises `TransportError`.
        """
        try:
            handle = self._idle.pop()
        except IndexError:
            handle = Handle(self._ca_file, self._ca_folder)
        try:
            return handle.perform(request, timeout_s + longer_s, timeout_s)
        finally:
            # Also after an error: freeing a handle blocks until its DNS lookup has ended.
            self._idle.append(handle)

    def close(self) -> None:
        self._idle.clear()


@cache
def _ca_folder(paths: ssl.DefaultVerifyPaths) -> str | None:
    """The system's authorities as one file each, unless its bundle has others.

    From a folder, a connection loads the one that it needs. From the bundle it loads all, which
    takes nine times the time and memory.
    """
    if not paths.cafile or not paths.capath:
        return None
    filed = filter(Path.is_file, Path(paths.capath).glob("*.[0-9]"))
    bundled = _certificates([Path(paths.cafile)])
    return paths.capath if bundled and bundled <= _certificates(filed) else None


def _certificates(files: Iterable[Path]) -> set[bytes]:
    return {found for file in files for found in _CERTIFICATE.findall(file.read_bytes())}
