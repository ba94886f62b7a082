"""Where and how the web process listens."""

from pydantic import Field

from midcall.settings.section import Section


class ServerSettings(Section):
    host: str = Field("127.0.0.1", description="The address to listen on, behind your proxy.")
    port: int = Field(8000, ge=0, le=65535, description="The port to listen on; 0 is any free one.")
    workers: int = Field(
        1, ge=1, le=64, description="Web processes. More than one helps only on more cores."
    )
