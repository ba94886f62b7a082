"""Microsoft Graph, signed in as an app with its client secret."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from typing import Unpack
from urllib.parse import quote

from midcall.connectors.microsoft.settings import MicrosoftSettings
from midcall.store.file_locks import POLL_S, file_lock
from midcall.systems.bearer import Bearer, Grant
from midcall.systems.connector import Wiring
from midcall.toolbox.errors import Busy, Unavailable
from midcall.toolbox.run import running
from midcall.toolbox.system import Options, RequestFailed, Response, System

# Graph's limit for one app and one mailbox.
AT_ONCE = 4
# By the number in Entra's AADSTS error codes.
_FIXES = {
    7000215: "MIDCALL_MICROSOFT_CLIENT_SECRET must be the secret's value, not its ID",
    7000222: "its secret has expired; make a new one for MIDCALL_MICROSOFT_CLIENT_SECRET",
    700016: "the tenant has no app with this microsoft.client_id",
    90002: "there is no such microsoft.tenant",
}
_CHECK_ALL = "check microsoft.tenant, microsoft.client_id and MIDCALL_MICROSOFT_CLIENT_SECRET"


class Graph:
    """Sends requests for a mailbox, at most `AT_ONCE` at a time from all processes.

    `name` is that of its system. A connector lists `systems` among its own.
    """

    def __init__(self, name: str, settings: MicrosoftSettings, wiring: Wiring) -> None:
        self._settings = settings
        self._database = wiring.store.database
        self._api = System(name, f"{settings.url}/v1.0")
        self._login = System(f"{name}-token", f"{settings.login_url}/{settings.tenant}")
        self.systems = [self._api, self._login]
        self.bearer = Bearer(self._grant, wiring.clock)

    def request(self, method: str, mailbox: str, path: str, **options: Unpack[Options]) -> Response:
        """As `System.request`, for a path below a mailbox or a link that Graph gave.

        A refused login raises `Unavailable`, with the fix.
        """
        path = path if "://" in path else f"/users/{quote(mailbox, safe='@')}/{path}"
        with self._turn(mailbox):
            return self.bearer.request(self._api, method, path, **options)

    @contextmanager
    def _turn(self, mailbox: str) -> Iterator[None]:
        """One of a mailbox's places, which all our processes share."""
        run, name = running(), sha256(mailbox.lower().encode()).hexdigest()[:12]
        until = run.limit if run.changed else run.deadline
        while True:
            for place in range(AT_ONCE):
                with file_lock(self._database, f"mailbox-{name}-{place}") as ours:
                    if ours:
                        yield
                        return
            if time.monotonic() + POLL_S >= until:
                raise Busy(f"{mailbox} has {AT_ONCE} requests in flight, which is Graph's limit")
            time.sleep(POLL_S)

    def _grant(self) -> Grant:
        form = {
            "grant_type": "client_credentials",
            "client_id": self._settings.client_id,
            "client_secret": self._settings.client_secret.get_secret_value(),
            "scope": f"{self._settings.url}/.default",
        }
        path = "/oauth2/v2.0/token"
        response = self._login.post(path, form=form, changes=False, allow=(400, 401))
        if response.status_code == 200:
            return Grant.of(response)
        code = _error_code(response)
        fix = _FIXES.get(code, _CHECK_ALL)
        raise Unavailable(f"Microsoft refused the app's login (AADSTS{code}): {fix}")


def _error_code(refusal: Response) -> int:
    with suppress(RequestFailed):
        match refusal.json():
            case {"error_codes": [int(code), *_]}:
                return code
    return 0
