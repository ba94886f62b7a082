"""The pages at `/console`."""

from typing import Annotated

from pydantic import AfterValidator, Field, SecretStr

from midcall.settings.section import Section

SHORTEST_PASSWORD = 8


def _long_enough(password: SecretStr) -> SecretStr:
    if len(password.get_secret_value().strip()) < SHORTEST_PASSWORD:
        raise ValueError(
            f"it opens every call on record, so use {SHORTEST_PASSWORD} characters or more"
        )
    return password


class ConsoleSettings(Section):
    password: Annotated[SecretStr, AfterValidator(_long_enough)] | None = Field(
        None, description="Turns the console on. Changing it signs everyone out."
    )
    session_hours: float = Field(12, gt=0, le=8760, description="How long a sign-in lasts.")
