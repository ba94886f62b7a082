"""Settings."""

from midcall.settings.section import Section


class HubSpotSettings(Section):
    pass
