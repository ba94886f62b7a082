"""A short-lived access token that can be had again at will, so it is only kept in memory."""

import re
import threading
import time
from collections.abc import Callable
from typing import NamedTuple, Self, Unpack

from midcall.clock import Clock
from midcall.toolbox.errors import Unavailable
from midcall.toolbox.run import running
from midcall.toolbox.system import Options, RequestFailed, Response, System

# A token must outlive the request that carries it.
MARGIN_S = 60

_TOKEN = re.compile(r"[!-~]+")
_SECONDS = re.compile(r"[1-9][0-9]{0,9}(\.[0-9]+)?")


class Grant(NamedTuple):
    """An access token, and how long it lasts."""

    token: str
    lifetime_s: float

    @classmethod
    def of(cls, response: Response) -> Self:
        """From an OAuth token endpoint's yes. Raises `RequestFailed` if it has no usable token."""
        match response.json():
            case {"access_token": token, "expires_in": seconds}:
                if is_token(token) and _SECONDS.fullmatch(str(seconds)):
                    return cls(token, float(seconds))
        raise RequestFailed("the reply to signing in has no access token and lifetime", response)


def is_token(value: object) -> bool:
    """Whether it can be sent in a header."""
    return isinstance(value, str) and _TOKEN.fullmatch(value) is not None


class Bearer:
    """Keeps a token, and calls `fetch` for a new one shortly before it expires.

    `fetch`'s request needs `changes=False`, being a POST that only reads.
    """

    def __init__(self, fetch: Callable[[], Grant], clock: Clock) -> None:
        self._fetch = fetch
        self._clock = clock
        self._lock = threading.Lock()
        self._token = ""
        self._good_until = 0.0

    def token(self) -> str:
        """A valid token. One thread fetches; the others wait, or raise `Unavailable`."""
        if not self._lock.acquire(timeout=max(running().limit - time.monotonic(), 0)):
            raise Unavailable("an access token did not come in time")
        try:
            now = self._clock.time()
            if now >= self._good_until:
                self._token, lifetime_s = self._fetch()
                self._good_until = now + lifetime_s - min(MARGIN_S, lifetime_s / 2)
            return self._token
        finally:
            self._lock.release()

    def send(self, request: Callable[[str], Response]) -> Response:
        """Make a request with the token. After a 401, the next request gets a new one."""
        token = self.token()
        try:
            return request(token)
        except RequestFailed as error:
            if error.response and error.response.status_code == 401 and token == self._token:
                self._good_until = 0.0
            raise

    def request(self, api: System, method: str, path: str, **options: Unpack[Options]) -> Response:
        """As `api.request`, with the token in the Authorization header."""

        def authorised(token: str) -> Response:
            options["headers"] = {**options.get("headers", {}), "Authorization": f"Bearer {token}"}
            return api.request(method, path, **options)

        return self.send(authorised)
