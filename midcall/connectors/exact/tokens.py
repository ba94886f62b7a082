"""The token chain.

Each refresh voids the refresh token that it used, and only a person's consent mends a broken
chain. So one process refreshes at a time, never early, on a clock of its own, and the new pair
is on disk before anyone uses it.
"""

import logging
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager

from msgspec import structs

from midcall.connectors.exact.odata import document
from midcall.connectors.exact.settings import ExactSettings
from midcall.connectors.exact.stored_tokens import Grant, StoredTokens
from midcall.store.file_locks import file_lock
from midcall.store.writer import MaybeStored, NotStored
from midcall.systems.bearer import is_token
from midcall.systems.connector import Wiring
from midcall.toolbox.errors import Unavailable
from midcall.toolbox.run import Run, current_run, running
from midcall.toolbox.system import RequestFailed, Response, System

log = logging.getLogger(__name__)

# Exact refuses a refresh before 570 s, and the token itself from 600 s.
REFRESH_FROM_S = 571
USABLE_S = 592
# However long ago the caller had a reply: hanging up on this request can break the chain.
REFRESH_LIMIT_S = 60.0
# After a failure without a verdict, doubling. Callers never wait out the longer pauses.
RETRY_S, CALLERS_RETRY_S, LONGEST_RETRY_S = 5, 30, 600
# After a refusal, which counts as an error.
REFUSED_RETRY_S = 900

RECONNECT = "reconnect.exact"
_CONNECT = "Run `midcall connect exact` to connect it."

Pair = tuple[str, str]
"""An access token and a refresh token."""


class Tokens:
    """Gives a working access token, or raises `Unavailable` with what a person must do."""

    def __init__(self, system: System, settings: ExactSettings, wiring: Wiring) -> None:
        store = wiring.store
        self.grants = StoredTokens(store.database, store.vault)
        self._system = system
        self._clock = wiring.clock
        self._store = store
        self._client = {
            "client_id": settings.client_id,
            "client_secret": settings.client_secret.get_secret_value(),
        }
        self._credentials = store.vault.digest(repr((system.url, self._client)))
        self._lock = threading.Lock()
        self._renewal: Future[None] | None = None

    def grant(self) -> Grant:
        """A pair whose access token works. Waits for a refresh only if there is none."""
        grant = self._alive()
        if self._is_usable(grant):
            if self._is_due(grant, running().live):
                self._renew(structs.replace(running(), traces=[]))
            return grant
        self.keep_fresh()
        grant = self._alive()
        if not self._is_usable(grant):
            cause = grant.trouble or "the last one does not work, and it is too soon for another"
            wait_s = max(grant.retry_at - self._clock.time(), REFRESH_FROM_S - self._age_s(grant))
            raise Unavailable(f"exact has no access token: {cause}", retry_after_s=wait_s)
        return grant

    def keep_fresh(self) -> None:
        """Refresh if it is time, and wait for that as long as the run allows."""
        run = running()
        if self._is_due(self._alive(), run.live):
            try:
                self._renew(run).result(max(0, run.limit - time.monotonic()))
            except TimeoutError:
                raise Unavailable("exact is still refreshing its token") from None

    def report(self) -> str:
        """What a person must do, if anything. It is also left where alerts and status look."""
        instruction = self._instruction(self.grants.current())
        if (self._store.facts.get(RECONNECT) or "") != instruction:
            self._store.facts.set(RECONNECT, instruction)
        return instruction

    def adopt(self, pair: Pair, age_s: float) -> None:
        with self._turn():
            self._keep(pair, age_s)

    def redeem(self, code: str, redirect_uri: str) -> None:
        """Start a new chain from consent."""
        with self._turn():
            reply = self._ask(grant_type="authorization_code", code=code, redirect_uri=redirect_uri)
            if not (pair := _pair(reply)):
                raise Unavailable(f"Exact gave no tokens: {_reason(reply)}. Start again.")
            self._keep(pair, 0)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with file_lock(self._store.database, "exact-token", REFRESH_LIMIT_S) as ours:
            if not ours:
                raise Unavailable("another process is still refreshing exact's token")
            yield

    def _keep(self, pair: Pair, age_s: float) -> None:
        now, tick = self._clock.time(), self._clock.monotonic()
        self.grants.keep(Grant(*pair, now - age_s, tick - age_s))
        self.report()

    def _alive(self) -> Grant:
        grant = self.grants.current()
        instruction = self._instruction(grant)
        if instruction or grant is None:
            raise Unavailable(instruction, retry_after_s=REFUSED_RETRY_S)
        return grant

    def _instruction(self, grant: Grant | None) -> str:
        if grant is None:
            return f"Exact Online is not connected. {_CONNECT}"
        # A corrected secret deserves another try.
        return grant.trouble if grant.dead_for == self._credentials else ""

    def _age_s(self, grant: Grant) -> float:
        """By the wall clock, which can jump, and the monotonic one, which a reboot resets.
        The lesser age is believed, so that we are never early, until Exact says otherwise."""
        ages = self._clock.time() - grant.received_at, self._clock.monotonic() - grant.received_tick
        possible = [age for age in ages if age >= 0] or [USABLE_S]
        return max(possible) if grant.refused else min(possible)

    def _is_usable(self, grant: Grant) -> bool:
        return bool(grant.access_token) and not grant.refused and self._age_s(grant) < USABLE_S

    def _is_due(self, grant: Grant, live: bool) -> bool:
        """Also while a refresh is under way somewhere, as that is worth waiting for."""
        retry_at = grant.retry_at
        if grant.failures and live:
            retry_at -= max(0, _backoff_s(grant.failures) - CALLERS_RETRY_S)
        paused = 0 < retry_at - self._clock.time() <= REFUSED_RETRY_S
        return self._age_s(grant) >= REFRESH_FROM_S and not paused

    def _renew(self, asker: Run) -> Future[None]:
        with self._lock:
            if self._renewal is None or self._renewal.done():
                renewal: Future[None] = Future()
                # No daemon: a process that is told to stop first stores what it was given.
                threading.Thread(
                    target=self._run, args=(asker, renewal), name="exact-token", daemon=False
                ).start()
                self._renewal = renewal
            return self._renewal

    def _run(self, asker: Run, renewal: Future[None]) -> None:
        try:
            with self._turn():
                # Whoever had the turn before us has probably done it.
                if self._is_due(grant := self._alive(), asker.live):
                    end = time.monotonic() + REFRESH_LIMIT_S
                    current_run.set(Run(asker.outside, asker.started, end, end, True, asker.traces))
                    self._refresh(grant)
        except (NotStored, MaybeStored) as error:
            renewal.set_exception(Unavailable(f"exact's tokens cannot be stored: {error}"))
        except Exception as error:
            renewal.set_exception(error)
        else:
            renewal.set_result(None)

    def _refresh(self, grant: Grant) -> None:
        # Proves that the database takes writes, before we spend the only token that we have.
        self.grants.note_failure(grant.failures, 0, "its refresh was interrupted")
        failures = grant.failures + 1
        try:
            reply = self._ask(grant_type="refresh_token", refresh_token=grant.refresh_token)
        except Unavailable as error:  # It never left, so it is no reason to slow down.
            self._postpone(grant.failures, max(RETRY_S, error.retry_after_s), str(error))
            return
        except RequestFailed as error:
            # If only the reply was lost, the old token may have one more use. Trying tells.
            self._postpone(failures, _backoff_s(failures), str(error))
            return
        if pair := _pair(reply):
            self._store_at_any_cost(pair)
        elif instruction := _fatal(reply):
            log.error("%s", instruction)
            self.grants.note_failure(0, 0, instruction, dead_for=self._credentials)
            self.report()
        elif reply.status_code >= 400:
            self._postpone(0, REFUSED_RETRY_S, _reason(reply))
        else:
            self._postpone(failures, _backoff_s(failures), _reason(reply))

    def _postpone(self, failures: int, wait_s: float, trouble: str) -> None:
        log.warning("Exact's token was not refreshed: %s", trouble)
        retry_at = self._clock.time() + min(wait_s, REFUSED_RETRY_S)
        self.grants.note_failure(failures, retry_at, trouble)

    def _store_at_any_cost(self, pair: Pair) -> None:
        """This is the only copy, so we hold on to it, and to the turn, while the process lives."""
        received = self._clock.monotonic()
        while True:
            try:
                return self._keep(pair, age_s=self._clock.monotonic() - received)
            except (NotStored, MaybeStored):
                if not threading.main_thread().is_alive():
                    raise
                time.sleep(0.2)

    def _ask(self, **form: str) -> Response:
        return self._system.post(
            "/api/oauth2/token", form=form | self._client, allow=range(400, 500), changes=False
        )


def _backoff_s(failures: int) -> float:
    return float(min(RETRY_S * 2 ** (failures - 1), LONGEST_RETRY_S))


def _pair(reply: Response) -> Pair | None:
    """The refresh token is the only way on, so it counts even without a usable access token."""
    match document(reply):
        case {"refresh_token": str(refresh_token)} as body if refresh_token:
            access_token = body.get("access_token")
            return access_token if is_token(access_token) else "", refresh_token
    return None


def _reason(reply: Response) -> str:
    match document(reply):
        case {"error": str(error)} as body:
            return f"{error}, {body.get('error_description') or 'no reason given'}"[:200].rstrip(
                "."
            )
    return f"status {reply.status_code} without tokens"


def _fatal(reply: Response) -> str | None:
    """The fix, if asking again cannot help. Only the body tells: the statuses vary."""
    reason = _reason(reply)
    if reason.startswith("invalid_client"):
        return (
            f"Exact Online does not accept this app ({reason}). "
            "Correct exact.client_id and MIDCALL_EXACT_CLIENT_SECRET, and restart."
        )
    if reason.startswith(("unauthorized_client", "invalid_grant", "invalid_request")):
        return f"Exact Online has ended the connection ({reason}). {_CONNECT}"
    return None
