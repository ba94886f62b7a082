"""Where a script is played, and what it is allowed to change there."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urlsplit

from midcall import limits, platforms
from midcall.engine.deployment import Deployment
from midcall.platforms import Platform, PlatformRequest
from midcall.rehearsal.script import CannotRehearse
from midcall.sandbox import StandIn
from midcall.store import rehearsals
from midcall.store.log import Entry
from midcall.store.rehearsals import LaterWrite
from midcall.systems.transport import Transport
from midcall.systems.transport_error import TransportError
from midcall.toolbox import system
from midcall.toolbox.call import EventType, Provided
from midcall.toolbox.effects import other_means, reach
from midcall.toolbox.service import Service
from midcall.toolbox.tool import Kind, Tool

POLL_S = 0.01
LOGGED_S = 2.0
SETTLE_S = 15.0


class HttpReply(NamedTuple):
    """What a deployment answered to one request."""

    code: int
    body: bytes
    status: str | None
    """The `Midcall-Status` header."""


Send = Callable[[PlatformRequest], HttpReply]


@dataclass
class ScriptTarget:
    """The deployment that a script is played against, local or running elsewhere."""

    deployment: Deployment
    """The tools and wording. On a throwaway target, also the record."""
    platform: Platform
    secret: str
    send: Send
    throwaway: bool
    writes_allowed: bool
    stand_ins: Mapping[str, StandIn] = field(default_factory=dict)

    @property
    def real_systems(self) -> list[str]:
        ours = {urlsplit(stand_in.url).netloc for stand_in in self.stand_ins.values()}
        systems = self.deployment.systems.items()
        return [name for name, each in systems if urlsplit(each.url).netloc not in ours]

    @property
    def description(self) -> str:
        """A line that tells the user what the script will reach."""
        if not self.throwaway:
            writes = "with writes" if self.writes_allowed else "reads only"
            return f"Speaking {self.platform.name} to a running deployment, {writes}."
        systems = {"Stand-ins": list(self.stand_ins), "Real systems": self.real_systems}
        listed = [f"{kind}: {', '.join(names)}." for kind, names in systems.items() if names]
        return " ".join([f"Speaking {self.platform.name}, on a throwaway database.", *listed])

    def may_ask(self, name: str) -> bool:
        if tool := self.deployment.tools.get(name):
            return tool.kind is Kind.READ or self._may_run(tool)
        # A deployment may have a write that the code in this folder does not.
        return self.throwaway or self.writes_allowed

    def may_report(self, event: EventType) -> bool:
        if not (self.throwaway or self.writes_allowed or event == "call.started"):
            return False
        handlers = [job for job in self.deployment.jobs.values() if job.event == event]
        return all(map(self._may_run, handlers))

    def _may_run(self, write: Tool) -> bool:
        # One that asks for no connector does its work by means that we cannot see.
        connected = any(issubclass(need.type, Provided) for need in write.needs.values())
        # A feature's handlers run after whatever write makes their event.
        handlers = (job for job in self.deployment.jobs.values() if job.event and job.data)
        is_contained = connected and not any(map(self._has_own_way_out, [write, *handlers]))
        return self.writes_allowed or (self.throwaway and is_contained and not self.real_systems)

    def _has_own_way_out(self, tool: Tool) -> bool:
        supplies = self.deployment.provided
        reached = reach(tool, [supplies.get(need.type) for need in tool.needs.values()])
        return bool(other_means(tool, supplies)) or any(isinstance(x, Service) for x in reached)

    def logged(self, call_id: str, index: int) -> Entry | None:
        """The record of a call's invocation, which is written just after its reply."""
        until = time.monotonic() + LOGGED_S
        while self.throwaway and time.monotonic() < until:
            entries = rehearsals.invocations(self.deployment.store.database, call_id)
            if len(entries) > index and entries[index].status != "running":
                return entries[index]
            time.sleep(POLL_S)
        return None

    def settle(self, call_id: str) -> list[LaterWrite]:
        """Wait for the worker to make its first attempt at all that a call left for it."""
        until = time.monotonic() + SETTLE_S
        while self.throwaway:
            now = self.deployment.clock.time()
            writes = rehearsals.afterwards(self.deployment.store.database, call_id, now)
            busy = any(
                w.state == "running" or (w.state == "queued" and not w.error) for w in writes
            )
            if not busy or time.monotonic() > until:
                return writes
            time.sleep(POLL_S)
        return []


def dialect(name: str) -> Platform:
    try:
        return platforms.load(name.strip().lower())
    except LookupError as error:
        raise CannotRehearse(f"The platform {error}.") from None


def over_http(url: str) -> Send:
    """A `Send` to a running deployment. Raises `CannotRehearse` for plain HTTP to another host."""
    parts = urlsplit(url)
    local = parts.hostname in ("localhost", "127.0.0.1", "::1")
    if not parts.hostname or parts.scheme not in (("http", "https") if local else ("https",)):
        raise CannotRehearse("The URL must start with https://, since requests carry your secret.")
    target = system.System("the deployment", url)
    transport = Transport(target)

    def send(request: PlatformRequest) -> HttpReply:
        address = url.rstrip("/") + request.path
        headers = request.headers | {"Connection": "close"}
        outgoing = system.SystemRequest(target, "POST", address, headers, request.body, (), True)
        try:
            response = transport.perform(outgoing, limits.DEADLINE_S + 1)
        except TransportError as error:
            raise CannotRehearse(f"{url} did not answer: {error}.") from None
        status = response.headers.get("midcall-status")
        return HttpReply(response.status_code, response.content, status)

    return send


def deployed(deployment: Deployment, url: str, name: str | None, *, write: bool) -> ScriptTarget:
    """A running deployment, which has the secrets of this one."""
    secrets = deployment.settings.secrets
    platform = dialect(name or next(filter(secrets, ["tools", *platforms.NAMES]), "tools"))
    if len(set(platform.new_secret())) > 1:
        raise CannotRehearse(f"Only {platform.title} can sign as itself. Use another --platform.")
    if not secrets(platform.name):
        raise CannotRehearse(f"Set {platform.secret_variable} to the deployment's secret.")
    secret, send = secrets(platform.name)[0], over_http(url)
    return ScriptTarget(deployment, platform, secret, send, throwaway=False, writes_allowed=write)
