"""The `[exact]` table."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr

from midcall.settings import Section, Table

SITES = {"NL": "nl", "BE": "be", "DE": "de", "FR": "fr", "ES": "es", "GB": "co.uk", "US": "com"}
_ALSO_WRITTEN = {"UK": "GB", "CO.UK": "GB", "COM": "US"}


def _country(typed: str) -> str:
    code = typed.upper().lstrip(".")
    code = _ALSO_WRITTEN.get(code, code)
    if code not in SITES:
        raise ValueError(f"Exact Online has no site for {typed!r}; use one of {', '.join(SITES)}")
    return code


def _site(typed: str) -> str:
    """People paste whatever their browser shows, so all but the host is dropped."""
    parts = urlsplit(typed if "://" in typed else f"https://{typed}")
    local = parts.scheme == "http" and parts.hostname in ("127.0.0.1", "localhost", "::1")
    if not parts.hostname or not (parts.scheme == "https" or local):
        raise ValueError("must be an https address, such as https://start.exactonline.nl")
    return f"{parts.scheme}://{parts.netloc.lower()}"


def _redirect(typed: str) -> str:
    if not typed.startswith("https://"):
        raise ValueError("Exact only redirects to an address that starts with https://")
    return typed


class ExactSettings(Section):
    client_id: str = Field(min_length=1, description="Your app's client ID in Exact's App Store.")
    client_secret: SecretStr = Field(description="That app's client secret.")
    redirect_uri: Annotated[str, AfterValidator(_redirect)] | None = Field(
        None, description="That app's redirect URI, for consent. Nothing has to listen there."
    )
    country: Annotated[str, AfterValidator(_country)] | None = Field(
        None, description="Whose Exact site you log in to. Default: the business's, or else NL."
    )
    url: Annotated[str, AfterValidator(_site)] | None = Field(
        None, description="The site's address, instead of `country`."
    )
    division: int | None = Field(
        None, gt=0, description="The company's number. Default: the one chosen when connecting."
    )
    orders: bool = Field(
        True, description="Answer questions about orders. Turn off if the subscription has none."
    )
    index_max_age_minutes: float = Field(
        60, ge=15, description="Callers are looked up in Exact itself once the index is this old."
    )

    def site(self, business_country: str | None) -> str:
        ending = SITES.get(self.country or business_country or "", "nl")
        return self.url or f"https://start.exactonline.{ending}"


EXACT = Table.optional("exact", ExactSettings)
SERVES = dict.fromkeys(("Customers", "Desk", "Orders"), "[exact]") | {
    "Invoices": "[exact], without [customers]",
    "OrderDesk": "[exact], and take_orders under [sales]",
}
