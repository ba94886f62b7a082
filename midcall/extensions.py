"""Finding the folders that hold features and connectors. docs/extending.md lists their parts."""

import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module, invalidate_caches
from importlib.util import find_spec
from pathlib import Path
from pkgutil import iter_modules
from types import ModuleType
from typing import NamedTuple

# The first and last are a deployment's own, beside its app.py. Of two connectors that serve one
# protocol the earlier is used, and a feature can look up any connector as it is made.
PARENTS = ("connectors", "midcall.connectors", "midcall.features", "features")


class Extension(NamedTuple):
    """A feature or a connector."""

    name: str
    package: str
    folder: Path

    def part(self, name: str) -> ModuleType | None:
        """Import its module of that name, if it has one."""
        if name in _modules(self.folder):
            return import_module(f"{self.package}.{name}")
        return None


def discover() -> tuple[Extension, ...]:
    """All that can be imported now, in order. Of two with one name, the earlier stays."""
    found: dict[str, Extension] = {}
    for parent in PARENTS:
        spec = find_spec(parent)
        for location in (spec and spec.submodule_search_locations) or ():
            for extension in _listed(parent, location):
                found.setdefault(extension.name, extension)
    return tuple(found.values())


def parts(extensions: Iterable[Extension], name: str) -> Iterator[tuple[Extension, ModuleType]]:
    """Each of the extensions that has a module of that name, with the module."""
    for extension in extensions:
        if module := extension.part(name):
            yield extension, module


def forget_own() -> None:
    """Have a deployment's own folders found and imported anew, as they are on disk by then."""
    for name in [name for name in sys.modules if name.partition(".")[0] in PARENTS]:
        del sys.modules[name]
    invalidate_caches()
    _listed.cache_clear()
    _modules.cache_clear()


@cache
def _listed(parent: str, location: str) -> list[Extension]:
    folders = sorted(each for each in Path(location).iterdir() if each.is_dir())
    named = [each for each in folders if each.name.isidentifier() and each.name[0] != "_"]
    return [Extension(each.name, f"{parent}.{each.name}", each) for each in named]


@cache
def _modules(folder: Path) -> set[str]:
    return {module.name for module in iter_modules([str(folder)])}
