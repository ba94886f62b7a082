"""What the doctor has to say."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    level: Literal["ok", "warning", "problem"]
    subject: str
    text: str
    """For a warning or a problem, this includes the fix."""
