"""Comparing what a platform holds with what we would give it. Fields of its own do not count."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import orjson

from midcall.platforms.common.wire import Json

# Left behind on an argument, each of these would change who fills it, or with what.
_BINDINGS = ("enum", "dynamic_variable", "constant_value")


class Change(NamedTuple):
    """Something that an update adds, alters or removes, as the operator is shown it."""

    sign: Literal["+", "~", "-"]
    what: str
    details: Sequence[str] = ()

    def lines(self) -> list[str]:
        return [f"{self.sign} {self.what}", *(f"    {each}" for each in self.details)]


@dataclass(frozen=True)
class Drift:
    """Compares and merges an agent's fields, without ever showing `secret`."""

    secret: str
    shows_secrets: bool

    def lines(self, current: Any, wanted: Any, path: tuple[str, ...] = ()) -> Iterator[str]:
        """One for each value that differs. No line holds a secret, be it the old or the new."""
        where = ".".join(path)
        if wanted == self.secret:
            if current != wanted and self._is_readable(current):
                yield f"{where}: {'another secret' if current else 'nothing'} -> our secret"
        elif isinstance(wanted, dict):
            current = current if isinstance(current, dict) else {}
            for key in [*wanted, *_left_behind(current, wanted, path)]:
                yield from self.lines(current.get(key), wanted.get(key), (*path, key))
        elif isinstance(wanted, list) and isinstance(current, list) and len(current) == len(wanted):
            for index, pair in enumerate(zip(current, wanted, strict=True)):
                yield from self.lines(*pair, (*path, str(index)))
        elif current != wanted and (current or wanted):  # APIs leave out what is false or empty.
            yield f"{where}: {_shown(current)} -> {_shown(wanted)}"

    def merged(self, current: Any, wanted: Any) -> Any:
        """Ours laid over theirs. An argument list is ours alone, and None removes a field."""
        if wanted == self.secret and isinstance(current, dict):
            return current  # A reference to a secret that the platform keeps.
        if not isinstance(wanted, dict):
            return wanted
        current = current if isinstance(current, dict) else {}
        merged = current | {
            key: value if key == "properties" else self.merged(current.get(key), value)
            for key, value in wanted.items()
        }
        return {key: value for key, value in merged.items() if wanted.get(key, key) is not None}

    def _is_readable(self, secret: object) -> bool:
        masked = isinstance(secret, dict) or "**" in str(secret)
        return self.shows_secrets and not masked


def joined(current: list[str] | None, wanted: list[str]) -> list[str]:
    return list(dict.fromkeys([*(current or ()), *wanted]))


def _left_behind(current: Json, wanted: Json, path: tuple[str, ...]) -> list[str]:
    is_argument_list = path[-1:] == ("properties",)
    return [key for key in current if key not in wanted and (is_argument_list or key in _BINDINGS)]


def _shown(value: object) -> str:
    return "nothing" if value is None else orjson.dumps(value).decode()
