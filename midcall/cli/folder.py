"""The settings, for commands that must work when app.py or the database does not."""

import click
from flask.cli import ScriptInfo

from midcall.settings import Settings, load_settings


def folder_settings() -> Settings:
    # Under `flask` the app has loaded, or the command would not have been found.
    if info := click.get_current_context().find_object(ScriptInfo):
        settings: Settings = info.load_app().extensions["midcall"].deployment.settings
        return settings
    return load_settings()
