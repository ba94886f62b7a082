"""Every outside request: through the guard, onto the wire, into the trace."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from midcall.clock import Clock
from midcall.store.budgets import Budgets
from midcall.systems.budget import Budget, Permit
from midcall.systems.guard import Guard, InSideThread
from midcall.systems.service_use import ServiceUse
from midcall.systems.transport_error import TransportError
from midcall.toolbox.error_replies import is_web_page
from midcall.toolbox.errors import Busy, Refused, Unavailable
from midcall.toolbox.run import Run
from midcall.toolbox.service import Service
from midcall.toolbox.system import RequestFailed, Response, System, SystemRequest

# A gateway's word that it gave up says nothing about the system behind it.
GATEWAY_STATUSES = (502, 504)
LONGEST_PAUSE_S = 3600
# How long we listen on for the status of a request that its tool has stopped waiting for.
LISTEN_S = 50.0
# What a request that left and was never answered counts as in the error budget.
UNANSWERED_STATUS = 504


class HttpGuard(Guard):
    """The guard of one HTTP system, with its connections and its error budget."""

    def __init__(
        self, system: System, budgets: Budgets, clock: Clock, in_side_thread: InSideThread
    ) -> None:
        from midcall.systems.transport import Transport  # Large, and not every process asks.

        super().__init__(system.name, system.concurrency, budgets, clock)
        self.transport = Transport(system)
        self._in_side_thread = in_side_thread
        limit = system.errors_per_hour
        self.budget = Budget(system.name, limit, budgets) if limit else None

    def send(self, run: Run, request: SystemRequest) -> Response:
        """The response, of any status.

        Raises `Unavailable` if the request never left, and `RequestFailed` if it got no answer.
        """
        until = self.enter(run)
        try:
            response = self._perform(run, request, self._permit(run, until))
        finally:
            self.cap.give_back()
        _note_effect(run, request, response)
        self._judge(run, request, response)
        return response

    def _permit(self, run: Run, until: float) -> Permit | None:
        try:
            return self.budget.take(run.live, run.party, until) if self.budget else None
        except Unavailable:
            self.health.turned_away()
            raise

    def _perform(self, run: Run, request: SystemRequest, permit: Permit | None) -> Response:
        try:
            trace = self.begin(run, request.method, _path(request))
        except Unavailable:
            self._count(request, permit, None)
            raise
        ending = self._exchange(run, request, permit)
        self.end(run, trace)
        if isinstance(ending, Response):
            trace.status = ending.status_code
            return ending
        self.unanswered(run, trace, str(ending), sent=ending.sent)
        if not ending.sent:
            raise Unavailable(f"{self.name} cannot be reached: {ending}")
        _note_effect(run, request, None)
        raise RequestFailed(f"{self.name} did not answer: {ending}")

    def _exchange(
        self, run: Run, request: SystemRequest, permit: Permit | None
    ) -> Response | TransportError:
        """Under a budget the request is not cut off: how it ends decides whether it counts."""
        left_s = run.limit - time.monotonic()

        def exchange(longer_s: float) -> Response | TransportError:
            status = None
            try:
                response = self.transport.perform(request, left_s, longer_s)
                status = response.status_code
                return response
            except TransportError as error:
                status = UNANSWERED_STATUS if error.sent else None
                return error
            finally:
                self._count(request, permit, status)

        if permit is None:
            return exchange(0)
        try:
            # A little longer, to learn that a connection was never made.
            ending = self._in_side_thread(partial(exchange, LISTEN_S), run.limit + 0.05)
        except Busy:
            return exchange(0)
        return ending or TransportError("no answer in time", sent=True)

    def _count(self, request: SystemRequest, permit: Permit | None, status: int | None) -> None:
        if self.budget and permit:
            is_error = status is not None and status in request.system.error_statuses
            self.budget.give_back(permit, status if is_error else None)

    def _judge(self, run: Run, request: SystemRequest, response: Response) -> None:
        status = response.status_code
        if status >= 500:
            self.breaker.failed(f"status {status}", run.party)
        else:
            self.breaker.answered()
        if status >= 300:
            self.health.observe(request, response, run.party)
        elif run.party is None and _is_warming(request):
            self.health.worked(only_warmed=True)
        elif response.content[:1] in b"{[":
            self.health.worked()
        else:  # Only the tool knows whether it wanted this, or got a maintenance page.
            run.at_end.append(partial(self._judge_text, response))

    def _judge_text(self, response: Response, error: BaseException | None) -> None:
        is_page = is_web_page(response.content)
        is_blamed = isinstance(error, RequestFailed) and error.response is response
        if is_blamed or (is_page and error and not isinstance(error, Refused)):
            what = "a web page" if is_page else "not what was expected"
            self.health.failed(f"its replies are {what}", answers=True)
        else:
            self.health.worked()


class Client:
    """A deployment's way out. It makes one guard for each system or service, on first use."""

    def __init__(self, budgets: Budgets, clock: Clock, in_side_thread: InSideThread) -> None:
        self._budgets = budgets
        self._clock = clock
        self._in_side_thread = in_side_thread
        self._guards: dict[System, HttpGuard] = {}
        self._service_guards: dict[Service[Any], Guard] = {}

    def send(self, run: Run, request: SystemRequest) -> Response:
        """The response, if it is a 2xx or one that the request allows.

        Raises `Unavailable` if the request never left or got a 429, and else `RequestFailed`.
        """
        guard = self._guard(request.system)
        response = guard.send(run, request)
        status = response.status_code
        if 200 <= status < 300 or status in request.allow:
            return response
        cause = f"{request.system.name} answered {status}"
        if status == 429:
            wait_s = _retry_after_s(response)
            guard.breaker.pause(wait_s)
            raise Unavailable(cause, retry_after_s=wait_s)
        raise RequestFailed(cause, response)

    def use(
        self, run: Run, service: Service[Any], work: Callable[[Any], Any], changes: bool
    ) -> Any:
        """What `work` returns, given a new connection to the service, under its guard."""
        if service not in self._service_guards:
            guard = Guard(service.name, service.concurrency, self._budgets, self._clock)
            self._service_guards.setdefault(service, guard)
        use = ServiceUse(run, service, work, changes)
        return use.perform(self._service_guards[service], self._in_side_thread)

    def rest(self) -> None:
        """Return the permits that no request is using."""
        for guard in list(self._guards.values()):
            if guard.budget:
                guard.budget.release_idle()

    def close(self) -> None:
        for guard in list(self._guards.values()):
            guard.transport.close()

    def _guard(self, system: System) -> HttpGuard:
        if system not in self._guards:
            guard = HttpGuard(system, self._budgets, self._clock, self._in_side_thread)
            self._guards.setdefault(system, guard)
        return self._guards[system]


def _note_effect(run: Run, request: SystemRequest, response: Response | None) -> None:
    """Only a 4xx proves that a request changed nothing."""
    status = response.status_code if response else None
    if request.changes and not (status and 400 <= status < 500):
        run.changed = True
        run.unclear |= not (status and status < 300) and status not in request.allow
        run.in_flight |= status is None or status in GATEWAY_STATUSES
        if response and response.status_code < 300:
            run.acceptances.append((request, response))


def _is_warming(request: SystemRequest) -> bool:
    warm = request.system.warm
    return warm is not None and _path(request).strip("/") == warm.partition("?")[0].strip("/")


def _retry_after_s(response: Response) -> float:
    given = response.headers.get("retry-after", "")
    return min(int(given), LONGEST_PAUSE_S) if given.isdecimal() and len(given) < 9 else 1


def _path(request: SystemRequest) -> str:
    """Without the query and the system's own URL, either of which can hold a secret."""
    base = request.system.url.rstrip("/")
    if request.url.startswith(base):
        return request.url[len(base) :].partition("?")[0] or "/"
    return urlsplit(request.url).path
