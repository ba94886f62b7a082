"""The HubSpot account that knows the callers and takes notes and tickets."""

from pydantic import Field, SecretStr

from midcall.settings import Section, Table
from midcall.settings.address import SecureAddress


class HubSpotSettings(Section):
    token: SecretStr = Field(description="A service key, or a private app's access token.")
    url: SecureAddress = Field("https://api.hubapi.com", description="The API's address.")
    postcode_property: str = Field(
        "zip", min_length=1, description="The internal name of the contacts' postcode property."
    )
    birth_date_property: str = Field(
        "date_of_birth", min_length=1, description="That of their date of birth, if it is in use."
    )
    customer_number_property: str | None = Field(
        None, description="That of their customer number. Without it, only caller ID finds them."
    )
    pipeline: str = Field("0", description="The id of the pipeline that tickets go into.")
    stage: str = Field("1", description="The id of the stage that they start in.")


HUBSPOT = Table.optional("hubspot", HubSpotSettings)
SERVES = dict.fromkeys(("Customers", "Desk"), "[hubspot]")
