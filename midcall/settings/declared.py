"""`[systems.NAME]` and `[tools.NAME]`: any HTTP API, without Python."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from midcall.settings.section import Section


def _shorthand(key: str) -> Callable[[object], object]:
    """A plain string stands for a table with this one key."""
    return lambda value: {key: value} if isinstance(value, str) else value


def _variable(name: str) -> str:
    # Not quoted in the message: it may be the secret itself.
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]{0,63}", name):
        raise ValueError("give a variable's name, such as SHOP_TOKEN, and put its value in .env")
    return name


def _sentence(value: object) -> object:
    if not isinstance(value, str | dict):
        raise ValueError('give a sentence, or one for each language: { en = "…", nl = "…" }')
    return _shorthand("")(value)


def _unnamed(value: object) -> object:
    """A list of choices, or a single one, stands for a table that gives them no names."""
    listed = [value] if isinstance(value, str | int) else value
    if isinstance(listed, list) and all(isinstance(each, str | int | float) for each in listed):
        return {str(each): {} for each in listed}
    return value


def _read_back(value: object) -> object:
    """True, also in quotes, is the standard sentence: a table with none of one's own."""
    switch: dict[str, object] = {"true": {}, "yes": {}, "false": None, "no": None}
    return switch.get(str(value).lower(), value)


_lower = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
_upper = BeforeValidator(lambda value: value.strip().upper() if isinstance(value, str) else value)
_listed = BeforeValidator(lambda value: [value] if isinstance(value, str | int) else value)

Sentence = Annotated[dict[str, str], BeforeValidator(_sentence)]
"""By language code; a plain string is filed under ""."""
Variable = Annotated[str, AfterValidator(_variable)]
Names = Annotated[list[str], _listed]
Statuses = Annotated[list[Annotated[int, Field(ge=400, le=499)]], _listed]
Method = Annotated[Literal["GET", "POST", "PUT", "PATCH", "DELETE"], _upper]
ArgumentType = Literal[
    "text", "integer", "number", "boolean", "day", "moment", "date", "past_date",
    "name", "phone", "email", "digits", "reference", "period", "pick",
]  # fmt: skip
FieldType = Literal[
    "text", "number", "day", "moment", "time", "money", "reference", "phone", "email"
]


class DeclaredSystem(Section):
    """A `[systems.NAME]`."""

    url: str | None = Field(None, description="Where the system is. Tools' paths are added to it.")
    url_env: Variable | None = Field(
        None, description="The variable that holds the URL, if the URL is itself a secret."
    )
    auth: Annotated[Literal["bearer", "basic", "header"], _lower] | None = Field(
        None, description="How the secret is sent."
    )
    secret_env: Variable | None = Field(
        None, description="The variable that holds the token, password or key."
    )
    user: str | None = Field(None, description="The user name, for `basic`.")
    header: str | None = Field(None, description="The header that carries the key, for `header`.")
    headers: dict[str, str] = Field(default_factory=dict, description="Other, fixed headers.")
    signing_secret_env: Variable | None = Field(
        None, description="The variable with a `whsec_…` secret: sign as Standard Webhooks."
    )
    errors_per_hour: int | None = Field(
        None, ge=2, description="The system's own limit on errors. midcall stops one short of it."
    )
    uncounted_statuses: Statuses = Field(
        default_factory=list, description="Statuses that the system does not count as errors."
    )
    concurrency: int = Field(200, ge=1, description="Requests at once from one process.")
    warm: str | None = Field(
        None, description="A harmless path to GET when a call starts, and for `midcall doctor`."
    )
    ca_file: Path | None = Field(None, description="The certificate of a private authority.")


class DeclaredArgument(Section):
    """One of a declared tool's `arguments`."""

    type: Annotated[ArgumentType, _lower] = Field("text", description="How it is heard.")
    description: str = Field("", description="What the model is told about it.")
    choices: Annotated[dict[str, Sentence], BeforeValidator(_unnamed)] = Field(
        default_factory=dict,
        description="The only texts that it can be: a list, or a table with the names of each.",
    )
    min: float | None = Field(None, description="The least that a number can be.")
    max: float | None = Field(None, description="The most that a number can be.")
    optional: bool = Field(False, description="It may be absent, and is then not sent.")
    default: Any = Field(None, description="Its value when absent.")
    sensitive: bool = Field(False, description="It is never stored in clear.")
    ask: Sentence | None = Field(None, description="The question when it is missing or unclear.")


class DeclaredField(Section):
    """One of a declared tool's `fields`."""

    pick: str = Field(description="Where it is in the reply, as JMESPath; or its column.")
    type: Annotated[FieldType, _lower] = Field("text", description="How it is said.")
    currency: Annotated[str, _upper] | None = Field(None, description="Of money, such as EUR.")
    currency_pick: str | None = Field(None, description="Or where the currency is in the reply.")
    offer: bool = Field(
        False, description="It lists options, of which a later argument can pick one."
    )
    cents: bool = Field(False, description="The amount of money comes in hundredths.")
    words: dict[str, Sentence] = Field(
        default_factory=dict, description="What to say for each code that the system uses."
    )


class DeclaredCase(Section):
    when: str = Field(description="A JMESPath condition on the reply.")
    say: Sentence = Field(description="The sentence if this is the first case that holds.")


class DeclaredRequest(Section):
    """The keys that describe a request, which a tool and its check share."""

    system: str | None = Field(None, description="Its `[systems.NAME]`, if there are several.")
    method: Method | None = Field(
        None, description="Default: POST for a write or with a body, otherwise GET."
    )
    path: str = Field("", description="Added to the system's URL: `/orders/{number}`.")
    query: dict[str, Any] = Field(default_factory=dict, description="The query's parameters.")
    body: Any = Field(None, description="A table or array, sent as JSON.")
    form: dict[str, Any] | None = Field(None, description="Or a table, sent as a form.")
    headers: dict[str, str] = Field(
        default_factory=dict, description="Headers, which may use `{write_key}` and `{language}`."
    )
    not_found_statuses: Statuses | None = Field(
        None, description="Statuses that mean no such record. Default: 404 if the path names one."
    )


class DeclaredCheck(DeclaredRequest):
    """A declared write's `check`."""

    found: str = Field(
        description="JMESPath: the record if the write happened; `[]` or false if it did not."
    )


class DeclaredTool(DeclaredRequest):
    """A `[tools.NAME]`."""

    description: str = Field(min_length=1, description="Tells the model when to use the tool.")
    table: str | None = Field(None, description="A `[tables.NAME]`, in place of `system`.")
    match: dict[str, str] = Field(
        default_factory=dict, description='The row to read, by column: `{ Number = "{number}" }`.'
    )
    latest: str | None = Field(
        None, description="Of several rows that match, read the one with this column's last date."
    )
    row: dict[str, str | bool | int | float] = Field(
        default_factory=dict, description='The row to add, by column: `{ Name = "{name}" }`.'
    )
    kind: Annotated[Literal["read", "queued", "confirmed"], _lower] | None = Field(
        None, description="A read, or a queued or confirmed write. Only a GET may leave it out."
    )
    verified: bool = Field(False, description="Only for a caller who has been verified.")
    owner: str | None = Field(
        None, description="JMESPath: the id of the customer whose record the reply is."
    )
    public: bool = Field(
        False, description="Whoever may use the tool may reach any record through it."
    )
    arguments: dict[str, Annotated[DeclaredArgument, BeforeValidator(_shorthand("type"))]] = Field(
        default_factory=dict, description="What the model fills in: a type or a table each."
    )
    fields: dict[str, Annotated[DeclaredField, BeforeValidator(_shorthand("pick"))]] = Field(
        default_factory=dict, description="What is taken from the reply: JMESPath or a table each."
    )
    say: Sentence | None = Field(None, description="The answer, confirmation or acknowledgement.")
    cases: list[DeclaredCase] = Field(
        default_factory=list, description="Other sentences, for replies that meet a condition."
    )
    not_found: Sentence | None = Field(None, description="Said when there is no such record.")
    not_found_when: str | None = Field(None, description="JMESPath: a 2xx reply that means so.")
    refused: Sentence | None = Field(None, description="Said when the system says no.")
    refused_statuses: Statuses = Field([409, 422], description="The statuses that mean no.")
    refused_when: str | None = Field(None, description="JMESPath: a 2xx reply that means no.")
    filler: Sentence | None = Field(None, description="Said while the caller waits.")
    deadline_s: float | None = Field(
        None, gt=0, le=30, description="Default: 4 for a read, 7 for a confirmed write."
    )
    prefetch: bool = Field(False, description="Read when the call starts, for one question.")
    read_ahead: bool = Field(
        False, description="Send the request at the call's first sign, and keep its reply."
    )
    key: Names | None = Field(
        None, description="The arguments that make two requests the same write. Default: all."
    )
    subject: Names = Field(default_factory=list, description="What it touches: `order:{number}`.")
    read_back: Annotated[Sentence | None, BeforeValidator(_read_back)] = Field(
        None,
        description="Have the caller agree first: true, or your own sentence. "
        "By default only an e-mail address is spelled back.",
    )
    after_call: bool = Field(False, description="Hold a queued write until the call ends.")
    repeatable: bool = Field(False, description="Doing this queued write twice is harmless.")
    knows_repeats: bool = Field(
        False, description="The system itself recognises a repeat, so the caller is never asked."
    )
    check: DeclaredCheck | None = Field(
        None, description="A request that tells whether a write in doubt happened."
    )
