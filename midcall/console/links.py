"""What the console signs: sessions, and links that work without one."""

from typing import Any

from itsdangerous import BadData, URLSafeSerializer

from midcall.engine.deployment import Deployment
from midcall.settings import SettingsError

PREFIX = "/console"
LINK_S = 15 * 60


class SignedValues:
    """Signed values for one purpose. They all lapse when the password changes."""

    def __init__(self, deployment: Deployment, purpose: str) -> None:
        self._now = deployment.clock.time
        key = deployment.store.vault.key("console")
        self._serializer = URLSafeSerializer(key, salt=f"{purpose}:{password(deployment)}")

    def sign(self, value: object, for_s: float | None = None) -> str:
        return self._serializer.dumps([value, for_s and int(self._now() + for_s)])

    def read(self, token: str) -> Any:
        """The value, or None if the token is forged or has expired."""
        try:
            value, expires = self._serializer.loads(token)
        except BadData:
            return None
        return value if expires is None or self._now() < expires else None


def password(deployment: Deployment) -> str:
    if secret := deployment.settings.console.password:
        return secret.get_secret_value().strip()
    raise SettingsError("The console is off. Set MIDCALL_CONSOLE_PASSWORD to turn it on.")


def sign_in_path(deployment: Deployment, name: str = "Demo") -> str:
    """A path that opens the console without the password, for the next fifteen minutes."""
    return f"{PREFIX}/enter?token={SignedValues(deployment, 'link').sign(name, LINK_S)}"
