"""Google's token endpoint, for one service account.

The client posts a form with a JWT signed with RS256. It names the account (`iss`), the token
endpoint (`aud`) and the scopes, and lives an hour at most. Acting for a user (`sub`) needs
domain-wide delegation. The access token lasts 3599 s and has no refresh token.
"""

import json
import secrets
import time
from base64 import urlsafe_b64decode
from functools import cache
from pathlib import Path

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from midcall.sandbox.messages import Json, Refusal, Request, Response
from midcall.sandbox.server import Clock, StandIn

EMAIL = "midcall@sandbox.iam.gserviceaccount.com"
SCOPE_PREFIX = "https://www.googleapis.com/auth/"
TOKEN_LIFE_S = 3599
CLOCK_SKEW_S = 300


@cache
def _private_key() -> rsa.RSAPrivateKey:
    # One per process: making a key takes far longer than a test.
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def _refusal(error: str, description: str, status: int = 400) -> Refusal:
    return Refusal(Response.json({"error": error, "error_description": description}, status))


def _verified_claims(assertion: str) -> Json:
    try:
        header, claims, signature = (urlsafe_b64decode(p + "==") for p in assertion.split("."))
        signed = assertion.rpartition(".")[0].encode()
        _private_key().public_key().verify(signature, signed, padding.PKCS1v15(), hashes.SHA256())
        if json.loads(header).get("alg") == "RS256":
            return dict(json.loads(claims))
    except (ValueError, InvalidSignature):
        pass
    raise _refusal("invalid_grant", "Invalid JWT Signature.")


class GoogleApi(StandIn):
    """A server that also has the token endpoint. Its `handle` passes `/token` to `grant`."""

    def __init__(self, *, clock: Clock = time.time, delegation: bool = False) -> None:
        super().__init__(clock=clock)
        self.tokens: dict[str, tuple[float, set[str]]] = {}  # expiry and scopes
        self.delegation = delegation

    def save_key(self, path: Path) -> Path:
        path.write_text(json.dumps(self.key_file()))
        return path

    def key_file(self) -> dict[str, str]:
        """The content of the service account's JSON key, pointing at this server."""
        pem = _private_key().private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )
        return {
            "type": "service_account",
            "project_id": "sandbox",
            "private_key_id": "sandbox-key",
            "private_key": pem.decode(),
            "client_email": EMAIL,
            "token_uri": f"{self.url}/token",
        }

    def scopes(self, token: str) -> set[str]:
        """What this token may do, without the common prefix; nothing if it is not valid."""
        expiry, scopes = self.tokens.get(token, (0, set()))
        return scopes if self.clock() < expiry else set()

    def grant(self, request: Request) -> Response:
        form, now = request.form(), self.clock()
        if form.get("grant_type") != "urn:ietf:params:oauth:grant-type:jwt-bearer":
            raise _refusal("unsupported_grant_type", "Invalid grant_type.")
        claims = _verified_claims(form.get("assertion", ""))
        if claims.get("iss") != EMAIL:
            raise _refusal("invalid_grant", "Invalid grant: account not found")
        if claims.get("aud") not in (f"{self.url}/token", "https://oauth2.googleapis.com/token"):
            raise _refusal("invalid_grant", "Invalid JWT: Failed audience check.")
        start, end = claims.get("iat"), claims.get("exp")
        if not (
            isinstance(start, int)
            and isinstance(end, int)
            and start - CLOCK_SKEW_S <= now < end <= start + 3600 + CLOCK_SKEW_S
        ):
            raise _refusal("invalid_grant", "Invalid JWT: check the iat and exp values.")
        if claims.get("sub", EMAIL) != EMAIL and not self.delegation:
            raise _refusal("unauthorized_client", "Client is not authorized for this user.", 401)
        scopes = str(claims.get("scope", "")).split(" ")
        if not all(scope.startswith(SCOPE_PREFIX) and "," not in scope for scope in scopes):
            raise _refusal("invalid_scope", "Invalid OAuth scope.")
        token = f"ya29.{secrets.token_hex(16)}"
        self.tokens[token] = (now + TOKEN_LIFE_S, {s.removeprefix(SCOPE_PREFIX) for s in scopes})
        body = {"access_token": token, "expires_in": TOKEN_LIFE_S, "token_type": "Bearer"}
        return Response.json(body)
