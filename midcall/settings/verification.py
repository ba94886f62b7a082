"""Settings."""

from midcall.settings.section import Section


class VerificationSettings(Section):
    pass
