"""Keeping the phone index up to date, a slice at a time.

A pass reads accounts and then contacts: either what has changed, or everything. Only the latter,
a sweep, notices deletions. Its place is stored after every page, so a restart goes on from there.
"""

import json
import time
from dataclasses import asdict, dataclass, replace
from datetime import datetime

from midcall.connectors.exact import odata
from midcall.connectors.exact.api import Api
from midcall.connectors.exact.listings import ACCOUNTS, CONTACTS, ListingSource, after_version
from midcall.connectors.exact.odata import Page, Row
from midcall.connectors.exact.phone_index import Listing, PhoneIndex
from midcall.connectors.exact.quota import Forbidden
from midcall.store.file_locks import file_lock
from midcall.systems.connector import Wiring
from midcall.toolbox.errors import Unavailable
from midcall.toolbox.run import running
from midcall.toolbox.system import RequestFailed

# At most 24 calls a minute, which leaves room for queued writes and prefetching.
EVERY_S = 20
SLICE_PAGES = 8
# No page is begun with less of the chore's time left.
PAGE_S = 15
CHANGES_EVERY_S = 600
SWEEP_EVERY_S = 3600
# A large company is swept less often, so that sweeps take at most 480 calls a day.
SWEEP_S_PER_PAGE = 180
# After a failure; and after one that Exact counts against us.
RETRY_S, REFUSED_RETRY_S = 60, 1800
# `Modified` may be the site's wall-clock time, which only in America is behind UTC.
OVERLAP_S, AMERICAN_OVERLAP_S = 300, 11 * 3600

PROGRESS = "exact.sync"
_SOURCES = (ACCOUNTS, CONTACTS)


@dataclass(frozen=True)
class Progress:
    """How far the reading of one division has come. It is stored as JSON."""

    division: int | None = None
    fresh_at: float = 0
    """When the last finished pass began."""
    next_at: float = 0
    sweep_at: float = 0
    sweep: int = 0
    version: int = 1
    """The highest `Timestamp` of a contact. Exact may reset those, so each sweep starts anew."""
    # The pass under way, if it has begun:
    began_at: float | None = None
    sweeping: bool = False
    source: int = 0
    link: str | None = None
    pages: int = 0


class IndexSync:
    """Keeps the `PhoneIndex` up to date with Exact. The worker calls `advance`."""

    def __init__(self, api: Api, wiring: Wiring) -> None:
        self.index = PhoneIndex(wiring.store.database, wiring.store.vault)
        self._api = api
        self._store = wiring.store
        self._settings = wiring.settings
        self._now = wiring.clock.time
        self._overlap_s = AMERICAN_OVERLAP_S if api.system.url.endswith(".com") else OVERLAP_S

    def age_s(self) -> float | None:
        """None until this division has been read in full."""
        fresh_at = self._progress().fresh_at
        return abs(self._now() - fresh_at) if fresh_at else None

    def listings(self, source: ListingSource, rows: list[Row]) -> list[Listing]:
        today = datetime.fromtimestamp(self._now(), self._settings.timezone).date()
        return [source.listing(row, today, self._settings.country) for row in rows]

    def advance(self) -> None:
        """Do one slice, if a pass is due or under way and no other process is at it."""
        with file_lock(self._store.database, "exact-sync") as ours:
            progress = self._progress()
            if not ours or 0 < progress.next_at - self._now() <= REFUSED_RETRY_S:
                return
            if progress.began_at is None:
                progress = self._begin(progress)
            for _ in range(SLICE_PAGES):
                progress = self._step(progress)
                if progress.began_at is None or running().limit - time.monotonic() < PAGE_S:
                    return

    def _begin(self, progress: Progress) -> Progress:
        now = self._now()
        if progress.fresh_at <= now < progress.sweep_at:
            return replace(progress, began_at=now)
        return replace(progress, began_at=now, sweeping=True, sweep=progress.sweep + 1, version=1)

    def _step(self, progress: Progress) -> Progress:
        source = _SOURCES[progress.source]
        try:
            rows, link = self._read(source, progress)
            listings = self.listings(source, rows)
            version = max([progress.version, *(int(row.get("Timestamp", 0)) for row in rows)])
        except Unavailable:  # It cost no request.
            raise
        except Exception as error:
            # A page that was not understood will be the same page in a minute.
            if not isinstance(error, RequestFailed) or error.rejected:
                # The stored link may be what it objects to.
                self._save(replace(progress, link=None, next_at=self._now() + REFUSED_RETRY_S))
            else:
                self._save(replace(progress, next_at=self._now() + RETRY_S))
            raise
        self.index.put(listings, progress.sweep)
        following = progress.source + (not link)
        progress = replace(
            progress, source=following, link=link, pages=progress.pages + 1, version=version
        )
        return self._save(self._finish(progress) if following == len(_SOURCES) else progress)

    def _read(self, source: ListingSource, progress: Progress) -> Page:
        if source is ACCOUNTS:
            changed = f"Modified ge {odata.moment(max(0, progress.fresh_at - self._overlap_s))}"
            return self._page(source, source.everyone if progress.sweeping else changed, progress)
        try:
            with self._api.expendable(source.endpoint):
                return self._page(source, after_version(progress.version), progress)
        except Forbidden:
            return Page([])

    def _page(self, source: ListingSource, where: str, progress: Progress) -> Page:
        if progress.link:
            return self._api.follow(source.endpoint, progress.link)
        return self._api.page(source.endpoint, source.fields, where)

    def _finish(self, progress: Progress) -> Progress:
        now, sweep_at = self._now(), progress.sweep_at
        if progress.sweeping:
            self.index.drop_unseen(progress.sweep)
            sweep_at = now + max(SWEEP_EVERY_S, progress.pages * SWEEP_S_PER_PAGE)
        fresh_at = progress.began_at or now
        return Progress(
            progress.division,
            fresh_at,
            now + CHANGES_EVERY_S,
            sweep_at,
            progress.sweep,
            progress.version,
        )

    def _progress(self) -> Progress:
        stored = Progress(**json.loads(self._store.facts.get(PROGRESS) or "{}"))
        division = self._api.division
        return stored if stored.division == division else Progress(division, sweep=stored.sweep)

    def _save(self, progress: Progress) -> Progress:
        self._store.facts.set(PROGRESS, json.dumps(asdict(progress)))
        return progress
