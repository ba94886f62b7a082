"""Settings."""

from midcall.settings.section import Section


class DeclaredSystem(Section):
    pass


class DeclaredTool(Section):
    pass
