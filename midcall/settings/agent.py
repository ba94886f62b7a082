"""Settings."""

from midcall.settings.section import Section


class AgentSettings(Section):
    pass
