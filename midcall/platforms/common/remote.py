"""An agent on its platform, and how to bring it up to date.

The steps edit a copy of the agent, which is then saved in one request. Run against a dry `Api`,
the same steps are the plan. A tool is ours if its address is one of our routes; everything else
is left as it is.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar
from urllib.parse import urlsplit

from midcall.platforms.common.api import NEW_ID, Api
from midcall.platforms.common.definition import Persona, Target
from midcall.platforms.common.drift import Change, Drift
from midcall.platforms.common.link import Link
from midcall.platforms.common.payload import dig, table, tables, text
from midcall.platforms.common.wire import Json

Path = tuple[str, ...]


class CannotSetUp(Exception):
    """The message names the cause and the fix."""


@dataclass
class Remote(ABC):
    """One update of one agent. A platform subclasses it with its API's paths and the steps."""

    api_url: ClassVar[str]
    key_hint: ClassVar[str] = "your API key"
    create_path: ClassVar[str]
    agent_path: ClassVar[str]
    id_at: ClassVar[str] = "id"
    update_method: ClassVar[str] = "PATCH"
    merge_depth: ClassVar[int] = 1
    """How deep an update is merged. What lies below that is replaced, so it is sent whole."""
    name_at: ClassVar[Path] = ("name",)
    url_at: ClassVar[Path] = ("url",)
    shows_secrets: ClassVar[bool] = True

    api: Api
    route: str
    target: Target
    export: Json
    link: Link
    remember: Callable[[], None]
    """Stores the link."""
    persona: Persona | None = None
    """Given by `launch`. Without it, only the tools and events are set."""
    force: bool = False

    changes: list[Change] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What the operator should know."""
    is_live: bool = True
    """False if callers still reach other tools than those that were saved."""

    def __post_init__(self) -> None:
        self.id = self.link.id or NEW_ID
        self.is_new = self.link.id is None
        self.agent: Json = {}
        self.drift = Drift(self.target.secret, self.shows_secrets)
        self._edited: dict[Path, None] = {}
        self._written: Json = {}
        self._kept: list[str] = []
        self._bases = {self.target.base_url, self.link.url}
        self._former_bases: set[str] = set()

    def update(self) -> None:
        """Create the agent if the link has no id, and send what differs. Raises CannotSetUp."""
        self.agent = self.blank(self.persona) if self.persona and self.is_new else self.read_agent()
        if self.persona:
            self.personalise(self.persona)
        if self._kept:
            self.notes.append(f"Kept as someone has edited it: the {', '.join(self._kept)}.")
        self.set_tools()
        if self.wants_events:
            self.set_events()
        self.link.transfers = self.set_transfer()
        if self.is_new:
            self.changes.append(Change("+", "the agent"))
            self.id = self.link.id = self.create_agent()
        elif self._edited:
            self.update_agent(self._fields())
        self.link.written |= self._written
        self.remember()
        self.finish()

    # What a platform fills in.

    @staticmethod
    def headers(api_key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {api_key}"}

    @staticmethod
    def issued_secret(api: Api, api_key: str) -> str | None:
        """The secret, where the vendor chooses it."""
        return None

    @abstractmethod
    def blank(self, persona: Persona) -> Json:
        """What a new agent starts with, and is its owner's from then on."""

    @abstractmethod
    def personalise(self, persona: Persona) -> None:
        """Set the prompt, greeting and language, with `offer`."""

    @abstractmethod
    def set_tools(self) -> None: ...

    def set_events(self) -> None:
        return

    def set_transfer(self) -> bool:
        """Add the platform's own transfer, or take ours away. True if the agent then has it."""
        return self.target.when_to_transfer is not None

    def finish(self) -> None:
        """What can only be done once the agent is saved."""
        return

    @abstractmethod
    def where_to_ring(self) -> list[str]:
        """The numbers that reach the agent, and last where to talk to it in a browser."""

    def name_of(self, tool: Json) -> str | None:
        return text(tool, *self.name_at)

    def url_of(self, tool: Json) -> str | None:
        return text(tool, *self.url_at)

    def read_agent(self) -> Json:
        return table(self.api.get(self.agent_path, self.id))

    def create_agent(self) -> str:
        return self.api.create(self.create_path, self.agent, self.id_at)

    def update_agent(self, fields: Json) -> None:
        self.api.send(self.update_method, self.agent_path, fields, self.id)

    # Editing the copy.

    def put(self, path: Path, value: Any) -> None:
        _put(self.agent, path, value)
        self._edited[path[: self.merge_depth]] = None

    def differs(self, what: str, current: Json, wanted: Json) -> bool:
        """Whether the wanted fields have to be sent. If so, the change is listed."""
        details = list(self.drift.lines(current, wanted))
        if details or self.force:
            self.changes.append(Change("~", what, details))
        return bool(details) or self.force

    def amend(self, what: str, wanted: Json, *path: str) -> None:
        """Lay fields over those that the agent has at a path."""
        current = table(self.agent, *path)
        if self.differs(what, current, wanted):
            for key, value in wanted.items():
                self.put((*path, key), self.drift.merged(current.get(key), value))

    def offer(self, what: str, path: Path, wanted: Any) -> None:
        """Set a value unless a person has: it must be as we last wrote it, or never set."""
        current = dig(self.agent, *path)
        if any(self.drift.lines(current, wanted)):
            if any(self.drift.lines(current, self.link.written.get(what))):
                self._kept.append(what)
                return
            self.changes.append(Change("~" if current else "+", what))
            self.put(path, self.drift.merged(current, wanted))
        self._written[what] = wanted

    def inline(self, path: Path, current: list[Json], wanted: list[Json]) -> None:
        """Set our tools in a list that the agent holds itself."""
        before, tools = len(self.changes), []
        namesakes = [self.namesake(tool, current) for tool in wanted]
        for tool in current:
            if self.is_stale(tool, wanted):
                self.changes.append(Change("-", f"tool {self.name_of(tool)}"))
            else:
                tools.append(tool)
        for tool, found in zip(wanted, namesakes, strict=True):
            what = f"tool {self.name_of(tool)}"
            if found:
                self.differs(what, found, tool)
                tools[tools.index(found)] = self.drift.merged(found, tool)
            else:
                self.changes.append(Change("+", what))
                tools.append(self.drift.merged({}, tool))
        if len(self.changes) > before:
            self.put(path, tools)

    def keep_transfer(
        self, path: Path, wanted: list[Json], is_ours: Callable[[Json], bool]
    ) -> bool:
        """Have a list hold our transfer if `wanted` has one, and else not. True if it does."""
        current = tables(self.agent, *path)
        ours, found = (next(filter(is_ours, each), None) for each in (wanted, current))
        if ours and found:
            if not self.differs("transfer", found, ours):
                return True
        elif ours or found:
            self.changes.append(Change("+" if ours else "-", "transfer"))
        else:
            return False
        others = [each for each in current if each is not found]
        self.put(path, [*others, self.drift.merged(found, ours)] if ours else others)
        return ours is not None

    def cannot_transfer(self, cause: str) -> bool:
        """What `set_transfer` returns when something on the agent is in the way."""
        if self.target.when_to_transfer:
            self.notes.append(f"Callers cannot be put through, and are offered a callback: {cause}")
        return False

    def _fields(self) -> Json:
        fields: Json = {}
        for path in self._edited:
            _put(fields, path, dig(self.agent, *path))
        return fields

    # Telling what is ours.

    def namesake(self, tool: Json, current: Iterable[Json]) -> Json | None:
        """Our tool as the agent has it now, also if the deployment has moved since."""
        name = self.name_of(tool)
        found = next((each for each in current if self.name_of(each) == name), None)
        if found is None:
            return None
        if (base := self._base_of(self.url_of(found), name)) is None:
            raise CannotSetUp(
                f"Nothing was sent: the agent has a tool {name} of its own; rename or remove it."
            )
        self._former_bases.add(base)
        return found

    def is_stale(self, tool: Json, wanted: list[Json]) -> bool:
        """Ours, but no longer wanted. Find the namesakes first: they show where we used to be."""
        name = self.name_of(tool)
        return self.is_ours(self.url_of(tool), name) and name not in map(self.name_of, wanted)

    def is_here(self, url: str | None, leaf: str | None = None) -> bool:
        """Whether an address is this deployment's, as it is now or was at the last update."""
        base = self._base_of(url, leaf)
        return base is not None and base in self._bases

    def is_ours(self, url: str | None, leaf: str | None = None) -> bool:
        """As `is_here`, or wherever the agent's midcall tools pointed until now."""
        return self.is_here(url, leaf) or self._base_of(url, leaf) in self._former_bases

    @property
    def elsewhere(self) -> set[str]:
        """The addresses of other deployments at which the agent's tools were found."""
        return {base for base in self._former_bases if base not in self._bases}

    @property
    def wants_events(self) -> bool:
        return self.link.events is not False

    def may_take_events(self, url: str | None, leaf: str | None = None) -> bool:
        if url and not self.is_ours(url, leaf):
            self.notes.append(f"Events go to {urlsplit(url).hostname}, which is left as it is.")
            return False
        return True

    def may_override(self, url: str | None, dependents: Sequence[str] = ()) -> bool:
        """As `may_take_events`, where an agent without an address uses its account's.

        `dependents` are what would come to us with the events, for want of an address.
        """
        if url or self.is_new:
            return self.may_take_events(url)
        if dependents:
            self.notes.append(
                f"Events are left alone, or midcall would also get what is meant for "
                f"{', '.join(dependents)}. Give that an address of its own first."
            )
            return False
        if not self.link.events:
            self.notes.append(
                "Events are left alone, since the account's webhook may be listening to this "
                "agent. `midcall push --events` sends them here in its place."
            )
        return bool(self.link.events)

    def _base_of(self, url: str | None, leaf: str | None) -> str | None:
        """What comes before our route in an address; None if it does not end in that."""
        address = (url or "").partition("?")[0].rstrip("/")
        for route in (self.route, f"{self.route}/{leaf}"):
            if address.endswith(route):
                return address.removesuffix(route)
        return None


def _put(document: Json, path: Path, value: Any) -> None:
    for key in path[:-1]:
        document[key] = table(document, key)
        document = document[key]
    document[path[-1]] = value
