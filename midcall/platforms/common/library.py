"""Platforms where tools belong to the account, and an agent lists their ids."""

from abc import abstractmethod
from typing import ClassVar
from urllib.parse import urlsplit

from midcall.platforms.common.drift import Change
from midcall.platforms.common.remote import Remote
from midcall.platforms.common.wire import Json


class RemoteWithLibrary(Remote):
    """Creates, updates and attaches our tools. It deletes none, since other agents may use them."""

    tools_path: ClassVar[str]

    @abstractmethod
    def library(self) -> dict[str, Json]:
        """The account's tools by id."""

    @abstractmethod
    def attached(self) -> list[str]: ...

    @abstractmethod
    def attach(self, theirs: list[str], ours: list[str]) -> None:
        """Give the agent these tools and no others."""

    def follows(self, id: str) -> bool:
        """Whether the agent has this tool, and gets its updates."""
        return id in self.attached()

    def beside(self, tool: Json, current: Json) -> Json:
        """Our definition, where it depends on what the user has added."""
        return tool

    def set_tools(self) -> None:
        library, wanted, before = self.library(), self.export["tools"], self.attached()
        held = [library[id] for id in before if id in library]
        namesakes = [self.namesake(tool, held) for tool in wanted]
        ours = [self._provide(*pair, library) for pair in zip(wanted, namesakes, strict=True)]
        gone = [
            tool
            for tool in held
            if tool["id"] not in ours and (tool in namesakes or self.is_stale(tool, wanted))
        ]
        moves = [f"detach {self.name_of(tool)}" for tool in gone]
        for tool, id in zip(wanted, ours, strict=True):
            if not self.follows(id):
                moves.append(f"{'unpin' if id in before else 'attach'} {self.name_of(tool)}")
        if moves:
            self.changes.append(Change("~", "the agent's tools", moves))
            handled = {*ours, *(tool["id"] for tool in gone)}
            self.attach([id for id in before if id not in handled], ours)

    def _provide(self, tool: Json, held: Json | None, library: dict[str, Json]) -> str:
        """The id of an account's tool that is as wanted, after updating or creating one."""
        what = f"tool {self.name_of(tool)}"
        if not (found := held if held and self._may_edit(held, tool) else None):
            # One that was made for another agent, or by an update that was cut short.
            key = self.name_of(tool), self.url_of(tool)
            same = (t for t in library.values() if (self.name_of(t), self.url_of(t)) == key)
            found = next(same, None)
        if found is None:
            self.changes.append(Change("+", what))
            return self.api.create(self.tools_path, tool)
        tool = self.beside(tool, found)
        if self.differs(what, found, tool):
            merged = self.drift.merged(found, tool)
            fields = {key: merged[key] for key in tool if key != "type"}
            self.api.send("PATCH", self.tools_path + "/{id}", fields, found["id"])
        return str(found["id"])

    def _may_edit(self, held: Json, tool: Json) -> bool:
        """Other agents may have it too, so it keeps its deployment, language and direction."""
        old, new = self.url_of(held) or "", self.url_of(tool) or ""
        return self.is_here(old, self.name_of(tool)) and urlsplit(old).query == urlsplit(new).query
