"""Exact's OAuth, for one app and one user.

Consent needs an HTTPS redirect and yields a code that works once. An access token lasts 600 s and
cannot be replaced in its first 570. Each refresh or consent voids the previous refresh token, which
also dies after 30 idle days. `expires_in` is a string. The token endpoint takes a form, and refuses
a request that still carries a Bearer header.
"""

import secrets
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import urlencode

from midcall.connectors.exact.stand_in.quirks import Quirks
from midcall.sandbox.messages import Refusal, Request, Response
from midcall.sandbox.server import Clock

CODE_LIFE_S = 180
ACCESS_LIFE_S = 600
EARLIEST_REFRESH_S = 570
REFRESH_LIFE_S = 30 * 86400


@dataclass(frozen=True)
class Tokens:
    access_token: str
    refresh_token: str
    issued_at: float

    @property
    def expires_at(self) -> float:
        return self.issued_at + ACCESS_LIFE_S


def _refusal(status: int, error: str, description: str, **headers: str) -> Refusal:
    body = {"error": error, "error_description": description}
    return Refusal(Response.json(body, status, headers))


class OAuth:
    """Issues consent codes and token pairs, and judges access tokens, as the `Quirks` say."""

    def __init__(self, client_id: str, client_secret: str, quirks: Quirks, clock: Clock) -> None:
        self.refreshes = 0
        self.current: Tokens | None = None
        self._client = (client_id, client_secret)
        self._quirks = quirks
        self._clock = clock
        self._previous: Tokens | None = None  # only while it survives
        self._expiry: dict[str, float] = {}
        self._codes: dict[str, tuple[str, float]] = {}
        self._calls_by_day: Counter[float] = Counter()

    def issue(self, age_s: float = 0, replacing: Tokens | None = None) -> Tokens:
        access, refresh = (f"{kind}-{secrets.token_hex(16)}" for kind in ("at", "rt"))
        self.current = Tokens(access, refresh, self._clock() - age_s)
        self._previous = replacing if self._quirks.old_token_survives else None
        self._expiry[access] = self.current.expires_at
        return self.current

    def revoke(self) -> None:
        self.current = self._previous = None
        self._expiry.clear()

    def accepts(self, access_token: str) -> bool:
        if self.current and access_token == self.current.access_token:
            self._previous = None
        return access_token in self._expiry and self._clock() < self._expiry[access_token]

    def consent(self, request: Request) -> Response:
        """Answer as if the user had logged in and agreed."""
        query = request.query
        redirect = query.get("redirect_uri", "")
        if query.get("client_id") != self._client[0]:
            raise _refusal(400, "invalid_client", "Unknown client_id.")
        if query.get("response_type") != "code":
            raise _refusal(400, "unsupported_response_type", "response_type must be code.")
        if not redirect.startswith("https://"):
            raise _refusal(400, "invalid_request", "redirect_uri must use HTTPS.")
        # The punctuation catches a client that does not decode the redirect's query.
        answer = {"code": f"stampNL001.{secrets.token_hex(8)}!{secrets.token_hex(8)}"}
        self._codes[answer["code"]] = (redirect, self._clock())
        if "state" in query:
            answer["state"] = query["state"]
        joiner = "&" if "?" in redirect else "?"
        return Response(302, headers={"Location": redirect + joiner + urlencode(answer)})

    def token(self, request: Request) -> Response:
        form = request.form()
        day, limit = self._clock() // 86400, self._quirks.token_calls_per_day
        self._calls_by_day[day] += 1
        if limit is not None and self._calls_by_day[day] > limit:
            return Response(429)
        if request.bearer:
            return Response(401)
        if form.get("grant_type") not in ("authorization_code", "refresh_token"):
            raise _refusal(400, "unsupported_grant_type", "Send grant_type in a form.")
        if (form.get("client_id"), form.get("client_secret")) != self._client:
            raise _refusal(400, "invalid_client", "Wrong client_id or client_secret.")
        if form["grant_type"] == "refresh_token":
            tokens = self._refresh(form.get("refresh_token"))
        else:
            tokens = self._redeem(form.get("code", ""), form.get("redirect_uri"))
        return Response.json(
            {
                "access_token": tokens.access_token,
                "token_type": "bearer",
                "expires_in": str(ACCESS_LIFE_S),
                "refresh_token": tokens.refresh_token,
            }
        )

    def _redeem(self, code: str, redirect: str | None) -> Tokens:
        if code not in self._codes:
            raise _refusal(400, "invalid_request", "The code is unknown or was used before.")
        expected, issued_at = self._codes.pop(code)
        if redirect != expected:
            raise _refusal(400, "invalid_request", "redirect_uri differs from the consent's.")
        if self._quirks.code_expires and self._clock() - issued_at > CODE_LIFE_S:
            raise _refusal(400, "invalid_request", "The code has expired.")
        return self.issue()

    def _refresh(self, token: str | None) -> Tokens:
        quirks = self._quirks
        pairs = (self.current, self._previous)
        held = next((pair for pair in pairs if pair and pair.refresh_token == token), None)
        if held is None:
            raise _refusal(quirks.spent_status, "unauthorized_client", "Old refresh token used.")
        age_s = self._clock() - held.issued_at
        if age_s > REFRESH_LIFE_S:
            end = datetime.fromtimestamp(held.issued_at + REFRESH_LIFE_S, UTC)
            raise _refusal(400, "invalid_request", f"The refresh token expired at {end:%F %T}.")
        if age_s < EARLIEST_REFRESH_S:
            if quirks.too_early_spends_token:
                self.current = self._previous = None
            raise _refusal(
                quirks.too_early_status,
                "access_denied",
                "Rate limit exceeded: access_token not expired",
                Reason="TooEarlyToRefreshTokens",
            )
        self.refreshes += 1
        return self.issue(replacing=held)
