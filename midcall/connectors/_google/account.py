"""Signing in to Google's APIs as a service account."""

from pathlib import Path

import jwt
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from pydantic import BaseModel

from midcall.clock import Clock
from midcall.settings import SettingsError
from midcall.systems.bearer import Bearer, Grant
from midcall.toolbox.errors import Unavailable
from midcall.toolbox.system import System


class _KeyFile(BaseModel):
    client_email: str
    private_key: str
    token_uri: str


class ServiceAccount:
    """From the JSON key at `path`, which `setting` names. Raises `SettingsError` if it is none.

    `scope` is such as "calendar.events". Send through `bearer`, and list `system` among
    the connector's own.
    """

    def __init__(self, path: Path, setting: str, scope: str, clock: Clock) -> None:
        try:
            file = _KeyFile.model_validate_json(path.read_bytes())
            # Checking the primes of a key that Google made would slow every command down.
            key = load_pem_private_key(
                file.private_key.encode(), None, unsafe_skip_rsa_key_validation=True
            )
        except OSError as error:
            raise SettingsError(f"Setting {setting}: {path}: {error.strerror}.") from None
        except (ValueError, TypeError):
            key = None
        if not isinstance(key, RSAPrivateKey):
            raise SettingsError(
                f"Setting {setting}: {path} is not a service account's key. "
                "Download one as JSON under IAM, Service accounts, Keys."
            )
        self.email = file.client_email
        self.system = System("google-token", file.token_uri)
        self.bearer = Bearer(self._grant, clock)
        self._key = key
        self._setting = setting
        self._scope = f"https://www.googleapis.com/auth/{scope}"
        self._clock = clock

    def _grant(self) -> Grant:
        now = int(self._clock.time())
        claims = {"iss": self.email, "scope": self._scope, "aud": self.system.url}
        form = {
            "grant_type": "urn:ietf:params:oauth:grant-type:jwt-bearer",
            "assertion": jwt.encode(claims | {"iat": now, "exp": now + 3600}, self._key, "RS256"),
        }
        response = self.system.post(form=form, changes=False, allow=(400, 401))
        if response.status_code != 200:
            raise Unavailable(
                f"Google refused the key of {self.email}: check this machine's clock, "
                f"and that the key in {self._setting} still exists"
            )
        return Grant.of(response)
