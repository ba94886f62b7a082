"""Reading the record, for the commands and the console alike."""

from midcall.engine.deployment import Deployment


def install(deployment: Deployment) -> None:
    """Add the chores that keep the totals and the search index current."""
