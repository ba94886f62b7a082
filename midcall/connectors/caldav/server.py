"""Speaking WebDAV to one server: the login, and replies that list resources."""

import hashlib
import secrets
from base64 import b64encode
from collections.abc import Sequence
from itertools import count
from urllib.parse import quote, unquote, urlsplit
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from midcall.connectors.caldav.ical import File
from midcall.toolbox.system import RequestFailed, Response, System

NAMES = {
    "D": "DAV:",
    "C": "urn:ietf:params:xml:ns:caldav",
    "OC": "http://owncloud.org/ns",
}
_DECLARED = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMES.items())
_XML = "application/xml; charset=utf-8"


class Server:
    """Logs in with Basic, or with Digest once the server has asked for that, as Baikal does."""

    def __init__(self, origin: str, user: str, password: str) -> None:
        self.system = System("caldav", origin)
        self._basic = f"Basic {b64encode(f'{user}:{password}'.encode()).decode()}"
        self._user, self._password = user, password
        self._challenge: dict[str, str] | None = None
        self._uses = count(1)

    def send(
        self,
        method: str,
        path: str,
        content: bytes | None = None,
        headers: dict[str, str] | None = None,
        allow: Sequence[int] = (),
    ) -> Response:
        """As `System.request`. A 401 changed nothing, so after a challenge it is sent again."""
        path = quote(path, safe="/%:@!$&'()*+,;=")

        def attempt() -> Response:
            login = {"Authorization": self._login(method, path)} | (headers or {})
            if content is None:
                return self.system.request(method, path, headers=login, allow=allow)
            return self.system.request(method, path, content=content, headers=login, allow=allow)

        try:
            return attempt()
        except RequestFailed as error:
            if not (challenge := _digest_challenge(error.response)):
                raise
            self._challenge = challenge
        return attempt()

    def properties(self, path: str, names: str) -> Element:
        """Those of a folder itself. `names` are separated by spaces."""
        wanted = "".join(f"<{name}/>" for name in names.split())
        body = f"<D:propfind {_DECLARED}><D:prop>{wanted}</D:prop></D:propfind>"
        return self._ask("PROPFIND", path, body, depth=0)

    def report(self, path: str, kind: str, content: str, depth: int = 1) -> list[Element]:
        """What a report such as `C:calendar-query` lists, less the folder itself."""
        root = self._ask("REPORT", path, f"<{kind} {_DECLARED}>{content}</{kind}>", depth)
        return [item for item in root.findall("D:response", NAMES) if not _is_the_folder(item)]

    def _ask(self, method: str, path: str, body: str, depth: int) -> Element:
        headers = {"Content-Type": _XML, "Depth": str(depth)}
        response = self.send(method, path, body.encode(), headers)
        try:
            root = ElementTree.fromstring(response.content)
        except ElementTree.ParseError:
            root = None
        if root is None or root.tag != "{DAV:}multistatus":
            raise RequestFailed("the reply is not CalDAV", response)
        return root

    def _login(self, method: str, path: str) -> str:
        if self._challenge is None:
            return self._basic
        return self._digest(self._challenge, method, path)

    def _digest(self, challenge: dict[str, str], method: str, path: str) -> str:
        """RFC 7616. curl would answer by resending, and urllib takes only ASCII passwords."""
        algorithm = challenge.get("algorithm", "MD5")
        function = hashlib.sha256 if algorithm.upper() == "SHA-256" else hashlib.md5

        def hashed(*parts: str) -> str:
            return function(":".join(parts).encode()).hexdigest()

        realm, nonce = challenge.get("realm", ""), challenge.get("nonce", "")
        use, cnonce = f"{next(self._uses):08x}", secrets.token_hex(8)
        secret = hashed(self._user, realm, self._password)
        answer = hashed(secret, nonce, use, cnonce, "auth", hashed(method, path))
        fields = {"username": self._user, "realm": realm, "nonce": nonce, "uri": path}
        fields |= {"cnonce": cnonce, "response": answer}
        fields |= {"opaque": challenge["opaque"]} if "opaque" in challenge else {}
        quoted = ", ".join(f'{name}="{value}"' for name, value in fields.items())
        return f"Digest {quoted}, algorithm={algorithm}, qop=auth, nc={use}"


def text(item: Element, name: str) -> str:
    """That of the first such element at any depth; empty if there is none."""
    return item.findtext(f".//{name}", "", NAMES).strip()


def path_of(href: str) -> str:
    """The same for every way of writing one resource's address."""
    return unquote(urlsplit(href).path).rstrip("/")


def file_of(item: Element) -> File:
    """Raises if the server lists an event without showing it."""
    name = path_of(text(item, "D:href"))
    if not (data := text(item, "C:calendar-data")):
        raise RequestFailed(f"the CalDAV server left events out of its reply, at {name}")
    return File(name, data.encode())


def _is_the_folder(item: Element) -> bool:
    """Some servers list the calendar among its events. With a 507, they cut the list short."""
    return text(item, "D:href").endswith("/") and " 507" not in text(item, "D:status")


def _digest_challenge(response: Response | None) -> dict[str, str] | None:
    if response is None or response.status_code != 401:
        return None
    from werkzeug.datastructures import WWWAuthenticate  # A worker has no other use for it.

    asked = WWWAuthenticate.from_header(response.headers.get("www-authenticate"))
    if asked is None or asked.type != "digest":
        return None
    return {name: value or "" for name, value in asked.parameters.items()}
