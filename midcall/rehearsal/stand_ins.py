"""Putting stand-ins in the place of a deployment's vendors. All know the sample customer."""

import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar

from midcall.clock import Clock
from midcall.engine.deployment import Deployment
from midcall.extensions import discover, parts
from midcall.sandbox import StandIn
from midcall.settings import Settings
from midcall.settings.load import read_toml, variables_of

S = TypeVar("S", bound=StandIn)

Furnish = Callable[[Deployment], None]
"""Fills a stand-in once the deployment exists, and does what an operator does once."""


class Sandbox:
    """A connector's rehearsal.py has a `stand_in(sandbox)`, which may return a `Furnish`.

    The settings cannot be loaded before that, since the real credentials may be missing.
    """

    def __init__(self, stack: ExitStack, scratch: Path, clock: Clock, *, everything: bool) -> None:
        self._stack = stack
        self._tables: Mapping[str, Any] = {}
        self._given: Mapping[str, str] = {}
        self._furnishers: list[Furnish] = []
        self._overrides: dict[str, dict[str, object]] = {}
        self._named_overrides: dict[tuple[str, str], dict[str, object]] = {}
        self.scratch = scratch
        self.clock = clock
        self.everything = everything
        """False if only what is unsafe to rehearse against is to be replaced."""
        self.stand_ins: dict[str, StandIn] = {}
        self.variables: dict[str, str] = {}
        """The settings that point a deployment at the stand-ins."""

    def stand_in_for(self, home: Path) -> None:
        """Start the stand-ins for the deployment in `home`."""
        tables = read_toml(home / "midcall.toml") if (home / "midcall.toml").exists() else {}
        self.stand_in_for_tables(tables, variables_of(home, os.environ))

    def stand_in_for_tables(self, tables: Mapping[str, Any], variables: Mapping[str, str]) -> None:
        self._tables, self._given = tables, variables
        for _, module in parts(discover(), "rehearsal"):
            if hasattr(module, "stand_in") and (furnish := module.stand_in(self)):
                self._furnishers.append(furnish)

    def has(self, table: str) -> bool:
        """Whether the deployment sets anything in this table."""
        prefix = f"MIDCALL_{table.upper()}_"
        return table in self._tables or any(name.startswith(prefix) for name in self._given)

    def typed(self, table: str, key: str) -> str:
        """A setting as it was typed, in lower case; empty if it is not set."""
        keys = self._tables.get(table)
        in_file = keys.get(key, "") if isinstance(keys, dict) else ""
        return str(self._given.get(f"MIDCALL_{table}_{key}".upper(), in_file)).lower()

    def named(self, table: str) -> dict[str, dict[str, Any]]:
        """Each `[table.NAME]` as it was typed."""
        named = self._tables.get(table)
        items = named.items() if isinstance(named, dict) else ()
        return {name: keys for name, keys in items if isinstance(keys, dict)}

    def start(self, name: str, stand_in: S) -> S:
        """Run it until the rehearsal ends. Scripts know it by `name`."""
        self.stand_ins[name] = self._stack.enter_context(stand_in)
        return stand_in

    def set(self, table: str, **values: str) -> None:
        """Replace settings, as variables would."""
        self.variables |= {f"MIDCALL_{table}_{key}".upper(): each for key, each in values.items()}

    def supply(self, variable: str, value: str) -> None:
        """Give a variable that the settings name a value, if it has none."""
        if not self._given.get(variable):
            self.variables[str(variable)] = value

    def override(self, table: str, **values: object) -> None:
        """Replace settings after they have been checked."""
        self._overrides.setdefault(table, {}).update(values)

    def override_named(self, table: str, name: str, **values: object) -> None:
        """The same for one `[table.NAME]`."""
        self._named_overrides[table, name] = values

    def adapt(self, settings: Settings) -> Settings:
        """The settings with the overrides."""
        tables = {
            name: getattr(settings, name).model_copy(update=values)
            for name, values in self._overrides.items()
        }
        for (table, name), values in self._named_overrides.items():
            named = tables.setdefault(table, dict(getattr(settings, table)))
            named[name] = named[name].model_copy(update=values)
        return settings.model_copy(update=tables)

    def furnish(self, deployment: Deployment) -> None:
        for furnish in self._furnishers:
            furnish(deployment)
