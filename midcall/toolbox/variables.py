"""`env()`: a variable, with the value that it has in each deployment.

Code is imported once for a process, which may serve several deployments. So what `env()` gives
during the import is noted, and each deployment puts its own value in its place.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from traceback import walk_stack

from midcall.settings import SettingsError
from midcall.settings.load import variables_of
from midcall.toolbox.run import current_run

# Anything shorter could stand inside a longer text by chance.
_RECOGNISABLE_CHARS = 8
UNSET = " is not set>"


class Variable(str):
    """What `env()` gave outside a tool."""

    name: str
    at_import: bool
    """Then the module may have made anything of it."""


_unclaimed: dict[tuple[str, str], Variable] = {}


def env(name: str) -> str:
    """A required variable from the environment or `.env`, for a secret in your own tools.

    In a tool, a page and the options of `box.system`, it is the running deployment's own.
    Raises `SettingsError` if it is not set; during an import, that is left to start-up.
    """
    if run := current_run.get(None):
        return _required(run.outside.environment, name)
    at_import = any(
        "importlib._bootstrap" in frame.f_code.co_filename for frame, _ in walk_stack(None)
    )
    if not at_import:
        from flask import current_app, has_app_context  # A worker has no other use for it.

        if has_app_context() and (engine := current_app.extensions.get("midcall")):
            return _required(engine.deployment.settings.environment, name)
    absent = {name: f"<{name}{UNSET}"} if at_import else {}
    variable = Variable(_required(absent | variables_of(Path.cwd(), os.environ), name))
    variable.name, variable.at_import = name, at_import
    _unclaimed[name, variable] = variable
    return variable


def claim_variables() -> list[Variable]:
    """Those that were read since the last claim, for the toolbox that is being filled."""
    return [_unclaimed.pop(key) for key in list(_unclaimed)]


class Substitution:
    """Puts one deployment's values in the place of those that the import saw."""

    def __init__(self, read: list[Variable], environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._differing = [each for each in read if environment.get(each.name) != each]
        self._replaced: set[str] = set()

    def apply(self, text: str) -> str:
        """The text with this deployment's values."""
        if isinstance(text, Variable):
            self._replaced.add(text.name)
            return _required(self._environment, text.name)
        for each in self._differing:
            if len(each) >= _RECOGNISABLE_CHARS and each in text:
                self._replaced.add(each.name)
                text = text.replace(each, _required(self._environment, each.name))
        return text

    def check(self, kept: list[str]) -> None:
        """Raise unless all is replaced. `kept` are the constants that tools use directly."""
        for each in self._differing:
            is_lost = each.at_import and each.name not in self._replaced
            if is_lost or any(each in text for text in kept):
                _required(self._environment, each.name)
                raise SettingsError(
                    f"{each.name} was read when the tools were imported, with another "
                    f'deployment\'s value. Call env("{each.name}") inside the tool that uses it.'
                )


def _required(environment: Mapping[str, str], name: str) -> str:
    if name not in environment:
        raise SettingsError(f"{name} is not set. Add it to .env or the environment.")
    return environment[name]
