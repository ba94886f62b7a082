"""What a platform has to be told about a deployment."""

import math
from dataclasses import dataclass
from urllib.parse import urlencode

from midcall.business.transfers import finds_colleague
from midcall.toolbox.schema import Schema
from midcall.toolbox.tool import Tool
from midcall.toolbox.wording import Voice

# The platform must still be listening when a reply leaves at its deadline.
_MARGIN_S = 3
_AZURE_VOICES = {
    "de": "de-DE-KatjaNeural",
    "en": "en-US-JennyNeural",
    "es": "es-ES-ElviraNeural",
    "fr": "fr-FR-DeniseNeural",
    "it": "it-IT-ElsaNeural",
    "nl": "nl-NL-FennaNeural",
}


@dataclass(frozen=True)
class Definition:
    """One tool, before it is put into a platform's own format."""

    name: str
    description: str
    schema: Schema
    filler: str
    timeout_s: int
    finds_colleague: bool = False
    """Its reply comes with the number that the platform's transfer is to dial."""

    @classmethod
    def of(cls, tool: Tool, schema: Schema, voice: Voice) -> "Definition":
        return cls(
            tool.name,
            tool.description,
            schema,
            voice.template(tool.filler),
            math.ceil(tool.deadline_s) + _MARGIN_S,
            finds_colleague(tool),
        )


@dataclass(frozen=True)
class Target:
    """A deployment as one agent reaches it."""

    base_url: str
    tools: list[Definition]
    secret: str
    """The real one, or a placeholder that names its variable."""
    language: str | None = None
    """Set when this agent speaks another language than the deployment's."""
    outbound: bool = False
    """This agent places calls, for platforms that do not say so themselves."""

    @property
    def when_to_transfer(self) -> str | None:
        """The description of the platform's own transfer; None if the agent is to have none."""
        name = next((tool.name for tool in self.tools if tool.finds_colleague), None)
        return name and (
            f"Put the caller through. Only right after {name} has said that you are doing so, "
            "and you have told the caller."
        )

    def url(self, path: str, **query: str | None) -> str:
        return self.base_url + with_query(path, language=self.language, **query)


@dataclass(frozen=True)
class Persona:
    """What `launch` gives an agent besides its tools."""

    name: str
    greeting: str
    prompt: str
    languages: list[str]
    """Codes. It answers the phone in the first."""
    timezone: str

    @property
    def language(self) -> str:
        return self.languages[0]

    @property
    def locales(self) -> list[str]:
        return ["en-US" if code == "en" else f"{code}-{code.upper()}" for code in self.languages]

    @property
    def heard_language(self) -> str:
        """As Deepgram's transcriber takes it."""
        return self.language if len(self.languages) == 1 else "multi"

    @property
    def azure_voice(self) -> str:
        """For platforms whose own default speaks only English."""
        return _AZURE_VOICES.get(self.heard_language, "en-US-BrianMultilingualNeural")


def with_query(path: str, **values: str | None) -> str:
    query = urlencode({name: value for name, value in values.items() if value})
    return f"{path}?{query}" if query else path
