"""Settings."""

from midcall.settings.section import Section


class ConsoleSettings(Section):
    pass
