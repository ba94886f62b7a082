"""The table that lists the customers."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from midcall.settings import Section, Table


class Columns(Section):
    id: str = Field("id", min_length=1, description="The column of customer numbers.")
    name: str | list[str] = Field(
        "name", min_length=1, description="That of names, or several to join: first and last."
    )
    phone: str | list[str] = Field(
        "phone", min_length=1, description="That of phone numbers, or several: home and mobile."
    )
    postcode: str = Field("postcode", min_length=1, description="That of postcodes.")
    birth_date: str = Field("birth_date", min_length=1, description="That of dates of birth.")

    def of(self, field: str) -> list[str]:
        columns: str | list[str] = getattr(self, field)
        return [columns] if isinstance(columns, str) else columns


class CustomersSettings(Section):
    file: Path | None = Field(
        None, description="A CSV file or workbook with a row for each. Changes count at once."
    )
    table: str | None = Field(None, description="Or the `[tables.NAME]` that has those rows.")
    columns: Columns = Field(default_factory=Columns)

    @model_validator(mode="after")
    def _check_place(self) -> Self:
        if bool(self.file) == bool(self.table):
            raise ValueError("give either `file`, or `table` with the name of a [tables.NAME]")
        return self


CUSTOMERS = Table.optional("customers", CustomersSettings)
SERVES = {"Customers": "[customers]"}
