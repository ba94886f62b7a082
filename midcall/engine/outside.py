"""What a running tool can reach: the HTTP client, and threads for its own lookups."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from threading import get_ident
from typing import Any, TypeVar

from midcall import limits
from midcall.engine.pool import Pool
from midcall.engine.runaways import WatchedWork, runaways
from midcall.store.answers import Answers
from midcall.systems.client import Client
from midcall.systems.fence import Fence
from midcall.threads import is_overdue
from midcall.toolbox.run import Run, current_run
from midcall.toolbox.service import Service
from midcall.toolbox.system import RequestFailed, Response, System, SystemRequest

T = TypeVar("T")

# How long a system may still act on a request that we have stopped waiting for.
IN_FLIGHT_S = 60.0


class SideThreads:
    """Threads for work that cannot be cut off, so that its tool can stop waiting for it.

    They are not the tools' own, because nothing waits for them at a stop.
    """

    def __init__(self) -> None:
        self.pool = Pool(2 * limits.THREADS)

    def __call__(self, work: Callable[[], T], until: float) -> T | None:
        return self.pool.start(work, "a request").wait(until)


class DeploymentOutside:
    """What a deployment lends its running tools: the client, variables and threads."""

    def __init__(
        self, client: Client, pool: Pool, environment: Mapping[str, str], answers: Answers
    ) -> None:
        self.environment = environment
        self.systems: Mapping[System, System] = {}
        self.looked_up: set[str] = set()
        """The systems that lookups read."""
        self.fence: Fence | None = None
        """Only a test has one."""
        self._answers = answers
        self._client = client
        self._pool = pool

    def admit(self, name: str, url: str | None, matters: bool = False) -> None:
        if self.fence:
            self.fence.admit(name, url, matters)

    def send(self, run: Run, request: SystemRequest) -> Response:
        self.admit(request.system.name, request.url, run.live or request.changes)
        try:
            return self._client.send(run, request)
        finally:
            if request.changes and request.outdates:
                self._note_change(run, request.system.name)

    def use(
        self, run: Run, service: Service[Any], work: Callable[[Any], Any], changes: bool
    ) -> Any:
        self.admit(service.name, service.url, run.live or changes)
        try:
            return self._client.use(run, service, work, changes)
        finally:
            if changes:
                self._note_change(run, service.name)

    def outdate(self, system: str, within_s: float = 0) -> None:
        if system in self.looked_up:
            self._answers.note_change(system, within_s)

    def _note_change(self, run: Run, system: str) -> None:
        """The note is stored no later than the write's outcome, and so before its reply."""
        if run.changed:
            self.outdate(system, IN_FLIGHT_S if run.in_flight else 0)

    def together(self, run: Run, jobs: Sequence[Callable[[], Any]]) -> list[Any]:
        """All jobs end before the first error is raised, so the run knows all that they did."""
        tasks = []
        try:
            for job in jobs[1:]:
                tasks.append(self._pool.start(partial(_caught, run, job), "together"))
            endings = [_caught(run, job) for job in jobs[:1]]
        finally:
            others = [task.wait(run.limit + 1) for task in tasks]
        results = []
        for ending in [*endings, *others]:
            if ending is None:
                raise RequestFailed("a lookup did not end in time")
            if ending[1]:
                raise ending[1]
            results.append(ending[0])
        return results


def within(run: Run, work: Callable[[], T]) -> T:
    """Do a run's whole work, with its outside requests on the run's clock."""
    try:
        result = _on_clock(run, work)
    except BaseException as error:
        _end(run, error)
        raise
    _end(run, None)
    return result


def _end(run: Run, error: BaseException | None) -> None:
    while run.at_end:
        run.at_end.pop(0)(error)


def _on_clock(run: Run, work: Callable[[], T]) -> T:
    thread_id, running = get_ident(), WatchedWork(run.limit, within.__code__)
    is_outermost = thread_id not in runaways.by_thread
    token = current_run.set(run)
    if is_outermost:
        overdue_token = is_overdue.set(running.is_overdue)
        runaways.add(thread_id, running)
    try:
        return work()
    finally:
        current_run.reset(token)
        if is_outermost:
            runaways.by_thread.pop(thread_id, None)
            is_overdue.reset(overdue_token)


def _caught(run: Run, job: Callable[[], Any]) -> tuple[Any, Exception | None]:
    try:
        return _on_clock(run, job), None
    except Exception as error:
        return None, error
