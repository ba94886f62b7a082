"""The `[shopify]` table."""

import re
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr, model_validator

from midcall.settings import Section, Table
from midcall.settings.address import secure_address

_SHOP = re.compile(
    r"(?:https?://)?(?:admin\.shopify\.com/store/)?([a-z0-9][a-z0-9-]*)(?:\.myshopify\.com)?(?:/.*)?"
)


def _shop(typed: str) -> str:
    if found := _SHOP.fullmatch(typed.lower()):
        return f"https://{found[1]}.myshopify.com"
    address = secure_address(typed)
    if urlsplit(address).port is None:  # With one, it is a stand-in or a proxy.
        raise ValueError("use the name that ends in .myshopify.com, found under Settings > Domains")
    return address


class ShopifySettings(Section):
    shop: Annotated[str, AfterValidator(_shop)] = Field(
        description='The shop\'s name at Shopify, such as "my-shop" or "my-shop.myshopify.com".'
    )
    token: SecretStr | None = Field(None, description="A lasting Admin API access token.")
    client_id: str | None = Field(None, description="The app's client ID, instead of a token.")
    client_secret: SecretStr | None = Field(None, description="The app's client secret.")

    @model_validator(mode="after")
    def _has_a_login(self) -> Self:
        if not (self.token or (self.client_id and self.client_secret)):
            raise ValueError(
                "set client_id and MIDCALL_SHOPIFY_CLIENT_SECRET, or else MIDCALL_SHOPIFY_TOKEN"
            )
        return self


SHOPIFY = Table.optional("shopify", ShopifySettings)
SERVES = {"Orders": "[shopify]"}
