"""The voice agent, as its platform knows it."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from midcall.settings.section import Section


def _pairs(value: object) -> object:
    """A table, or `name=value, name=value` as a variable of the environment has to say it."""
    if isinstance(value, dict):
        # Platforms take only text, and a template would show Python's "True".
        return {k: str(v).lower() if isinstance(v, bool) else v for k, v in value.items()}
    if isinstance(value, str) and all("=" in pair for pair in value.split(",")):
        return dict(pair.split("=", 1) for pair in value.split(","))
    raise ValueError('it must be a table such as { name = "value" }, or name=value in a variable')


Pairs = Annotated[dict[str, str], BeforeValidator(_pairs)]


class AgentSettings(Section):
    url: str | None = Field(
        None, description="The address at which platforms reach midcall, for `export` and `push`."
    )
    ids: Pairs = Field(
        default_factory=dict,
        description='The agent\'s id on each platform, such as `{ vapi = "…" }`. `push` updates '
        "that agent, and Vapi's call-start hook hands it the call.",
    )
    variables: Pairs = Field(
        default_factory=dict,
        description="Every variable that the agent's prompt uses, with its value at call start.",
    )
