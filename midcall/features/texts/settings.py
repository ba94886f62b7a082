"""The `[sms]` table. Each gateway's connector adds its own keys."""

from datetime import timedelta
from typing import Annotated, ClassVar, Self

from pydantic import BeforeValidator, Field, SecretStr, field_validator, model_validator

from midcall.settings import Duration, Section, Table
from midcall.settings.address import SecureAddress
from midcall.settings.model import Region, listed
from midcall.settings.spans import DAY_MINUTES, read_spans, to_minutes

LONGEST_REMINDER = timedelta(days=14)


def _one_span(typed: object) -> tuple[int, int]:
    spans = to_minutes(read_spans(typed))
    if len(spans) != 1 or spans[0][1] > DAY_MINUTES or spans[0][1] - spans[0][0] < 60:
        raise ValueError('give one span of at least an hour within a day, such as "8:00-21:00"')
    return spans[0]


class SmsSettings(Section):
    """The keys that all gateways share. Each has a subclass, with a `KIND` and its own keys."""

    KIND: ClassVar[str] = ""
    """In a connector's subclass: the `kind` that it serves."""

    kind: str = Field(description="The gateway: `twilio`, or `http` for one that you declare.")
    sender: str = Field("", description="The number or name that texts come from.")
    token: SecretStr | None = Field(None, description="The gateway's secret.")
    url: SecureAddress | None = Field(None, description="The gateway's API. Default: the vendor's.")
    confirm: bool = Field(True, description="Text a caller after a call that changed a booking.")
    remind: Duration = Field(
        "24h", validate_default=True, description="How long before the start to remind; 0 never."
    )
    remind_between: Annotated[tuple[int, int], BeforeValidator(_one_span)] = Field(
        "8:00-21:00",
        validate_default=True,
        description="The time of day at which reminders may go.",
    )
    remind_typed_in: bool = Field(
        False, description="Also remind the numbers that staff typed in an outside calendar."
    )
    show_service: bool = Field(
        False, description="Name the service and the member of staff, in texts and on their page."
    )
    countries: Annotated[list[Region], BeforeValidator(listed)] = Field(
        default_factory=list, description="Countries to text besides the business's own."
    )
    per_number: int = Field(6, ge=1, description="The most texts to one number in 24 hours.")
    per_call: int = Field(2, ge=1, description="The most that tools can send in one call.")
    per_day: int = Field(500, ge=1, description="The most texts in all in 24 hours.")

    @field_validator("kind")
    @classmethod
    def _known_kind(cls, kind: str) -> str:
        kinds = sorted(filter(None, (vars(each).get("KIND") for each in cls.__mro__)))
        if kind.lower() not in kinds:
            raise ValueError(f"choose from {', '.join(kinds)}")
        return kind.lower()

    @field_validator("remind", mode="before")
    @classmethod
    def _off(cls, typed: object) -> object:
        return 0 if str(typed).lower() in ("false", "off", "no", "never") else typed

    @model_validator(mode="after")
    def _check_remind(self) -> Self:
        if self.remind > LONGEST_REMINDER:
            raise ValueError(f"remind can be {LONGEST_REMINDER.days} days at most")
        return self

    def require(self, *keys: str) -> None:
        """For a connector's validator: raise `ValueError` unless these are set."""
        for key in (key for key in keys if not getattr(self, key)):
            name = "MIDCALL_SMS_TOKEN in .env" if key == "token" else key
            raise ValueError(f'kind = "{self.kind}" needs {name}')


SMS = Table.optional("sms", SmsSettings)
SERVES = {"Texts": "[sms]"}
