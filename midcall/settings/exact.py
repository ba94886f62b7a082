"""Settings."""

from midcall.settings.section import Section


class ExactSettings(Section):
    pass
