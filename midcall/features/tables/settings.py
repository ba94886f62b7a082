"""`[tables.NAME]`. Connectors add the keys of other places."""

from datetime import timedelta
from pathlib import Path
from typing import ClassVar, Literal, Self

from pydantic import Field, SecretStr, model_validator

from midcall.settings import Duration, Section, Settings, SettingsError, Table
from midcall.settings.declared import Variable


class TableSettings(Section):
    """The keys that all places share. Exactly one of those in `PLACES` must be given."""

    PLACES: ClassVar[tuple[str, ...]] = ("file", "url", "url_env")
    """The keys that say where the rows are. A subclass lists only its own."""

    file: Path | None = Field(None, description="A CSV file or a workbook. Changes count at once.")
    url: SecretStr | None = Field(None, description="Or the address of one.")
    url_env: Variable | None = Field(None, description="Or the variable that holds that address.")
    tab: str | None = Field(None, description="Which tab of a workbook or sheet has the rows.")
    public: bool = Field(False, description="Any caller may hear any of its rows.")
    decimal: Literal[",", "."] | None = Field(
        None, description="The decimal sign, for a column whose own numbers do not show it."
    )
    refresh: Duration = Field(
        timedelta(seconds=30), description="How long a copy answers before it is fetched again."
    )
    sample: Path | None = Field(
        None, description="A file whose rows take the table's place in a rehearsal's sandbox."
    )

    @model_validator(mode="after")
    def _check_place(self) -> Self:
        keys = [key for kind in type(self).__mro__[::-1] for key in vars(kind).get("PLACES", ())]
        if sum(bool(getattr(self, key)) for key in keys) != 1:
            raise ValueError(f"give exactly one of {', '.join(keys)}")
        return self


TABLES = Table.named("tables", TableSettings)


def address(settings: Settings, key: str, given: SecretStr | None, variable: str | None) -> str:
    """The value of the setting `key`, or else of the variable that its `_env` names."""
    if given:
        return given.get_secret_value().strip()
    if not (value := settings.environment.get(variable or "", "").strip()):
        raise SettingsError(f"Setting {key}_env: {variable} is not set. Add it to .env.")
    return value
