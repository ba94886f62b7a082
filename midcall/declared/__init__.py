"""Tools declared in `midcall.toml`."""

from midcall.engine.deployment import Deployment


def install(deployment: Deployment) -> None:
    """Add the settings' tools and systems."""
