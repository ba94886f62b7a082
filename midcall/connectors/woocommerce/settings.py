"""The `[woocommerce]` table."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field, SecretStr

from midcall.settings import Section, Table
from midcall.settings.address import SecureAddress


def _site(address: str) -> str:
    return re.sub(r"/wp-(json|admin)(/.*)?$", "", address)


class WooCommerceSettings(Section):
    url: Annotated[SecureAddress, AfterValidator(_site)] = Field(description="The site's address.")
    key: SecretStr = Field(description="A REST API consumer key with read access: `ck_…`.")
    secret: SecretStr = Field(description="Its consumer secret: `cs_…`.")


WOOCOMMERCE = Table.optional("woocommerce", WooCommerceSettings)
SERVES = {"Orders": "[woocommerce]"}
