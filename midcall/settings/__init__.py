"""What a deployment is told: `midcall.toml`, overridden by `.env` and the environment."""

from midcall.settings.load import SettingsError, env, load_settings
from midcall.settings.model import Settings

__all__ = ["Settings", "SettingsError", "env", "load_settings"]
