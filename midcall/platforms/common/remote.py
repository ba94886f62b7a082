"""An agent on its platform, and the changes that would bring it up to date.

A tool is ours if its address is one of our routes. Everything else is left as it is.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import ClassVar
from urllib.parse import urlsplit

from midcall.platforms.common.definition import Target
from midcall.platforms.common.drift import Change, Drift
from midcall.platforms.common.payload import tables, text
from midcall.platforms.common.wire import Json
from midcall.toolbox.system import System


class CannotPush(Exception):
    """The agent is not in a state that we can update. The message names the fix."""


class Remote(ABC):
    api_url: ClassVar[str]
    agent_path: ClassVar[str]
    name_at: ClassVar[tuple[str, ...]] = ("name",)
    url_at: ClassVar[tuple[str, ...]] = ("url",)
    shows_secrets: ClassVar[bool] = True

    def __init__(
        self, api: System, agent_id: str, route: str, target: Target, export: Json, force: bool
    ) -> None:
        self.api = api
        self.target = target
        self.export = export
        self.notes: list[str] = []
        """What the operator should know was left alone."""
        self.agent_args = {"id": agent_id}
        self._route = route
        self._force = force
        self._drift = Drift(target.secret, self.shows_secrets)

    @staticmethod
    def headers(api_key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {api_key}"}

    @abstractmethod
    def changes(self) -> Iterator[Change]:
        """Reads, and writes nothing until the changes are applied, in order."""

    def name_of(self, tool: Json) -> str | None:
        return text(tool, *self.name_at)

    def url_of(self, tool: Json) -> str | None:
        return text(tool, *self.url_at)

    def read_agent(self) -> Json:
        agent: Json = self.api.get(self.agent_path, path_args=self.agent_args).json()
        return agent

    def update_agent(self, fields: Json) -> None:
        self.api.patch(self.agent_path, path_args=self.agent_args, json=fields)

    def may_take_events(self, url: str | None) -> bool:
        if url and not _same_route(url, self._route):
            self.notes.append(f"Events go to {urlsplit(url).hostname}, which is left as it is.")
            return False
        return True

    def amend(
        self, what: str, current: Json, wanted: Json, save: Callable[[Json], object] | None = None
    ) -> Iterator[Change]:
        """The change, if one is needed, that saves the wanted fields. By default, the agent's."""
        if (details := list(self._drift.lines(current, wanted))) or self._force:
            merged = self._drift.merged(current, wanted)
            fields = {key: merged[key] for key in wanted}
            yield Change("~", what, details, partial(save or self.update_agent, fields))

    def inline(
        self, current: list[Json], wanted: list[Json], save: Callable[[list[Json]], object]
    ) -> Iterator[Change]:
        """The changes to a list of tools that can only be saved as a whole."""
        stale = [tool for tool in current if self.is_stale(tool, wanted)]
        merged = [dict(tool) for tool in current if tool not in stale]
        changes = [Change("-", f"tool {self.name_of(tool)}", []) for tool in stale]
        for tool in wanted:
            what = f"tool {self.name_of(tool)}"
            if found := self.namesake(tool, merged):
                changes += [each._replace(apply=None) for each in self.amend(what, found, tool)]
                found.update(self._drift.merged(found, tool))
            else:
                merged.append(tool)
                changes.append(Change("+", what, []))
        if changes:
            yield from changes[:-1]
            yield changes[-1]._replace(apply=partial(save, merged))

    def namesake(self, tool: Json, current: Iterable[Json]) -> Json | None:
        """Our tool as the agent has it now, also if the deployment has moved since."""
        name = self.name_of(tool)
        found = next((each for each in current if self.name_of(each) == name), None)
        url = self.url_of(found) if found else None
        if found and not (url and _same_route(url, self._route, f"{self._route}/{name}")):
            raise CannotPush(f"the agent has a tool {name} of its own; rename or remove that one")
        return found

    def is_stale(self, tool: Json, wanted: list[Json]) -> bool:
        url, name = (self.url_of(tool) or "").partition("?")[0], self.name_of(tool)
        base = self.target.base_url + self._route
        return url in (base, f"{base}/{name}") and name not in map(self.name_of, wanted)


class Library(Remote):
    """For platforms where tools belong to the account, and an agent lists their ids."""

    tools_path: ClassVar[str]

    @abstractmethod
    def library(self) -> dict[str, Json]:
        """The account's tools by id."""

    @abstractmethod
    def attached(self, agent: Json) -> list[str]: ...

    @abstractmethod
    def attach(self, agent: Json, ids: list[str]) -> None: ...

    def events(self, agent: Json) -> Iterator[Change]:
        yield from ()

    def beside(self, tool: Json, current: Json) -> Json:
        """Our definition, where it depends on what the user has added."""
        return tool

    def update_tool(self, id: str, fields: Json) -> None:
        fields = {key: value for key, value in fields.items() if key != "type"}
        self.api.patch(self.tools_path + "/{id}", path_args={"id": id}, json=fields)

    def changes(self) -> Iterator[Change]:
        agent, library, wanted = self.read_agent(), self.library(), self.export["tools"]
        before = self.attached(agent)
        stale = [id for id in before if self.is_stale(library.get(id, {}), wanted)]
        ids = [id for id in before if id not in stale]
        mine = [library[id] for id in ids if id in library]
        moves = [f"detach {self.name_of(library[id])}" for id in stale]
        for tool in wanted:
            name = self.name_of(tool)
            found = self.namesake(tool, mine) or self._unattached(tool, library.values())
            if found not in mine:
                moves.append(f"attach {name}")
            if found is None:
                yield Change("+", f"tool {name}", [], partial(self._create, tool, ids))
                continue
            if found not in mine:
                ids.append(found["id"])
            save = partial(self.update_tool, found["id"])
            yield from self.amend(f"tool {name}", found, self.beside(tool, found), save)
        if moves:
            yield Change("~", "the agent's tools", moves, partial(self.attach, agent, ids))
        yield from self.events(agent)

    def _unattached(self, tool: Json, library: Iterable[Json]) -> Json | None:
        """Made for another agent, or by a push that was cut short."""
        key = self.name_of(tool), self.url_of(tool)
        return next((t for t in library if (self.name_of(t), self.url_of(t)) == key), None)

    def _create(self, tool: Json, ids: list[str]) -> None:
        ids.append(self.api.post(self.tools_path, json=tool).json()["id"])


def pages(api: System, path: str, items: str, next_page: str, parameter: str) -> Iterator[Json]:
    cursor = None
    while True:
        page = api.get(path, params={parameter: cursor}).json()
        yield from tables(page, items)
        cursor = text(page, next_page)
        if not (cursor and page.get("has_more")):
            return


def _same_route(url: str, *routes: str) -> bool:
    return url.partition("?")[0].rstrip("/").endswith(routes)
