"""The tables that features and connectors add to the settings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar

from pydantic import Field, create_model

from midcall.extensions import Extension, discover
from midcall.settings.model import Settings
from midcall.settings.section import Section

S = TypeVar("S", bound=Section)
T = TypeVar("T")


@dataclass(frozen=True)
class Table(Generic[T]):
    """A `[name]` in midcall.toml, declared at the top level of a folder's settings.py.

    To add keys to another folder's table, declare it again with a subclass of its section.
    """

    name: str
    section: type[Section]
    field: Callable[[Any], tuple[Any, Any]]
    """Gives pydantic's type and default for a section."""

    @staticmethod
    def always(name: str, section: type[S]) -> "Table[S]":
        """One that has its defaults when it is left out."""
        return Table(name, section, lambda whole: (whole, Field(default_factory=whole)))

    @staticmethod
    def optional(name: str, section: type[S]) -> "Table[S | None]":
        """One that is None when it is left out."""
        return Table(name, section, lambda whole: (whole | None, None))

    @staticmethod
    def named(name: str, section: type[S]) -> "Table[dict[str, S]]":
        """Any number of `[name.ANYTHING]`."""
        return Table(name, section, _by_name)

    def of(self, settings: Settings) -> T:
        """Its value in a deployment."""
        value: T = getattr(settings, self.name)
        return value


def _by_name(section: Any) -> tuple[Any, Any]:
    return dict[str, section], Field(default_factory=dict)


def settings_class() -> type[Settings]:
    """`Settings`, with the tables of every feature and connector."""
    return _with_tables(*((each.package, table) for each in discover() for table in _tables(each)))


def in_use(settings: Settings) -> list[Extension]:
    """The extensions that have a table set or need none, unless their own `in_use` decides."""

    def is_used(extension: Extension) -> bool:
        if decide := getattr(extension.part("settings"), "in_use", None):
            return bool(decide(settings))
        tables = _tables(extension)
        return not tables or any(table.of(settings) for table in tables)

    return list(filter(is_used, discover()))


def _tables(extension: Extension) -> list[Table[Any]]:
    module = extension.part("settings")
    return [each for each in vars(module).values() if isinstance(each, Table)] if module else []


@cache
def _with_tables(*declared: tuple[str, Table[Any]]) -> type[Settings]:
    by_name: dict[str, list[Table[Any]]] = {}
    for package, table in declared:
        if table.name in Settings.model_fields:
            raise ValueError(f"{package} declares [{table.name}], which is midcall's")
        by_name.setdefault(table.name, []).append(table)
    fields: dict[str, Any] = {
        name: tables[0].field(_merged([table.section for table in tables]))
        for name, tables in by_name.items()
    }
    return create_model("Settings", __base__=Settings, **fields)


def _merged(sections: Sequence[type[Section]]) -> type[Section]:
    inherited = {base for section in sections for base in section.__mro__[1:]}
    first, *others = dict.fromkeys(each for each in sections if each not in inherited)
    return create_model(first.__name__, __base__=(first, *others)) if others else first
