"""Settings."""

from midcall.settings.section import Section


class CalendarSettings(Section):
    pass
