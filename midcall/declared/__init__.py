"""Tools declared in `midcall.toml`. They become ordinary tools, with every guarantee of one."""

from midcall.engine.deployment import Deployment


def install(deployment: Deployment) -> None:
    """Add the settings' tools and systems."""
    if deployment.settings.systems or deployment.settings.tools:
        # Most commands of most deployments should not pay for importing JMESPath.
        from midcall.declared.toolbox import include_declared

        include_declared(deployment)
