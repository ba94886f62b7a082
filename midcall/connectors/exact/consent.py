"""A person's consent. They open a link on any machine, and bring back where it led."""

import secrets
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from itsdangerous import BadData, SignatureExpired, URLSafeTimedSerializer

from midcall.connectors.exact.api import Api, if_permitted
from midcall.connectors.exact.quota import Forbidden
from midcall.store.vault import Vault

LINK_S = 1800
DIVISIONS = "system/Divisions"


class BadRedirect(Exception):
    """The pasted address gives no consent. The message says what to do instead."""


class Divisions(NamedTuple):
    """The companies that the connected user can open, by number."""

    names: dict[int, str] | None
    """None if the app may not list them."""
    current: int | None
    """The one that the user last had open, if Exact tells."""


class OAuthConsent:
    """Makes the link, and turns the address that it led to into a first pair of tokens."""

    def __init__(self, api: Api, client_id: str, vault: Vault) -> None:
        self._api = api
        self._client_id = client_id
        self._states = URLSafeTimedSerializer(vault.key("exact consent"))

    def link(self, redirect_uri: str) -> str:
        query = {
            "client_id": self._client_id,
            "redirect_uri": redirect_uri,
            "response_type": "code",
            "force_login": 1,  # Whoever happens to be logged in may not be the right user.
            "state": self._states.dumps([redirect_uri, secrets.token_hex(4)]),
        }
        return f"{self._api.system.url}/api/oauth2/auth?{urlencode(query)}"

    def accept(self, redirected: str) -> None:
        """The signed state shows that the link was ours, and so whose books these are."""
        try:
            query = dict(parse_qsl(urlsplit(redirected.strip(" \t\n'\"<>")).query))
        except ValueError:
            query = {}
        if "error" in query:
            raise BadRedirect(f"Exact did not give consent: {query['error']!r}.")
        if "code" not in query:
            raise BadRedirect("That address has no code. Paste the whole address after consent.")
        try:
            redirect_uri, _ = self._states.loads(query.get("state", ""), max_age=LINK_S)
        except SignatureExpired:
            raise BadRedirect("That link is over half an hour old. Start again.") from None
        except BadData:
            raise BadRedirect(
                "That address is cut short, or is not from this deployment's link."
            ) from None
        self._api.tokens.redeem(query["code"], redirect_uri)
        self._api.quota.counts.forget()

    def divisions(self) -> Divisions:
        me = if_permitted(lambda: self._api.page("Me", "CurrentDivision", division="current").rows)
        if not me:
            return Divisions(None, None)
        current = me[0]["CurrentDivision"]
        try:
            rows = self._api.rows(DIVISIONS, "Code Description", division=current)
        except Forbidden:
            return Divisions(None, current)
        return Divisions({row["Code"]: row["Description"] or "" for row in rows}, current)
