"""Settings."""

from midcall.settings.section import Section


class AlertSettings(Section):
    pass
