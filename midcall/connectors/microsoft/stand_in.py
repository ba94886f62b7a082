"""A stand-in for Microsoft Entra's client credentials grant, and for Graph's mailboxes.

A token lasts 3599 s and carries the app's application permissions. A refused login lists its
AADSTS numbers in `error_codes`. Mail is accepted with a 202 that has no body.
"""

import re
import secrets
import time
from urllib.parse import unquote

from midcall.connectors.microsoft.stand_in_calendar import Calendar, graph_error
from midcall.sandbox.messages import Json, Refusal, Request, Response
from midcall.sandbox.server import Clock, StandIn

TOKEN_LIFE_S = 3599


def _refusal(status: int, error: str, code: int) -> Refusal:
    body = {"error": error, "error_description": f"AADSTS{code}", "error_codes": [code]}
    return Refusal(Response.json(body, status))


class Microsoft365(StandIn):
    """Serves the login and Graph at one address. `sent` holds each mailbox and request body."""

    tenant = "sandbox.onmicrosoft.com"
    client_id = "sandbox-client"
    client_secret = "sandbox-secret"

    def __init__(self, *, clock: Clock = time.time, page_size: int = 1000) -> None:
        super().__init__(clock=clock)
        self.permissions = {"Mail.Send", "Calendars.ReadWrite"}
        self.page_size = page_size
        self.mailboxes: dict[str, Calendar] = {}
        self.sent: list[tuple[str, Json]] = []
        self._tokens: dict[str, float] = {}
        self.add_mailbox("desk@example.com")

    def settings(self) -> dict[str, str]:
        """The keys of a `[microsoft]` table that signs in here."""
        app = {name: getattr(self, name) for name in ("tenant", "client_id", "client_secret")}
        return app | {"url": self.url, "login_url": self.url}

    def add_mailbox(self, address: str) -> Calendar:
        return self.mailboxes.setdefault(address.lower(), Calendar(self.page_size))

    def handle(self, request: Request) -> Response:
        if request.path.endswith("/oauth2/v2.0/token"):
            return self._grant(request)
        if self._tokens.get(request.bearer, 0) <= self.clock():
            raise graph_error(401, "InvalidAuthenticationToken")
        if not (route := re.fullmatch(r"/v1\.0/users/([^/]+)/(.+)", request.path)):
            raise graph_error(400, "BadRequest")
        if (mailbox := unquote(route[1]).lower()) not in self.mailboxes:
            raise graph_error(404, "ErrorInvalidUser")
        if (request.method, route[2]) == ("POST", "sendMail"):
            return self._send_mail(request, mailbox)
        folder, _, path = route[2].partition("/")
        if folder != "calendar":
            raise graph_error(400, "BadRequest")
        self._require("Calendars.ReadWrite", *["Calendars.Read"] * (request.method == "GET"))
        return self.mailboxes[mailbox].handle(request, path, self.url)

    def _require(self, *any_of: str) -> None:
        if self.permissions.isdisjoint(any_of):
            raise graph_error(403, "ErrorAccessDenied")

    def _send_mail(self, request: Request, mailbox: str) -> Response:
        self._require("Mail.Send")
        body = request.fields(otherwise=graph_error(400, "BadRequest"))
        if not body.get("message", {}).get("toRecipients"):
            raise graph_error(400, "ErrorInvalidRecipients")
        self.sent.append((mailbox, body))
        return Response(202)

    def _grant(self, request: Request) -> Response:
        form = request.form()
        if request.path.split("/")[1] != self.tenant:
            raise _refusal(400, "invalid_request", 90002)
        if form.get("grant_type") != "client_credentials":
            raise _refusal(400, "unsupported_grant_type", 70003)
        if form.get("client_id") != self.client_id:
            raise _refusal(400, "unauthorized_client", 700016)
        if form.get("client_secret") != self.client_secret:
            raise _refusal(401, "invalid_client", 7000215)
        if form.get("scope") != f"{self.url}/.default":
            raise _refusal(400, "invalid_scope", 1002012)
        token = secrets.token_hex(16)
        self._tokens[token] = self.clock() + TOKEN_LIFE_S
        body = {"token_type": "Bearer", "expires_in": TOKEN_LIFE_S, "access_token": token}
        return Response.json(body)
