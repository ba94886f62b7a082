"""What every table of the settings has in common."""

from pydantic import BaseModel, ConfigDict, GetCoreSchemaHandler
from pydantic_core import CoreSchema, core_schema


class Section(BaseModel):
    """A misspelt key is an error. Each field's description is its line in the reference."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        defer_build=True,
        str_strip_whitespace=True,
        coerce_numbers_to_str=True,
    )

    @classmethod
    def __get_pydantic_core_schema__(
        cls, source: type[BaseModel], handler: GetCoreSchemaHandler, /
    ) -> CoreSchema:
        """A table inside another validates itself, so one that is absent costs no start-up time."""
        if handler.field_name:
            return core_schema.no_info_plain_validator_function(cls.model_validate)
        return handler(source)
