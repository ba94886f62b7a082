"""Copying the list of articles, a page at a time.

A sweep reads all of it, and then drops what it did not come across. Its place is stored after
every page, so a restart goes on from there.
"""

import json
from dataclasses import asdict, dataclass, replace
from zlib import crc32

from midcall.business.articles import Articles
from midcall.features.sales.stored import StoredArticles
from midcall.store.file_locks import file_lock
from midcall.systems.connector import Wiring
from midcall.toolbox.errors import Busy

# A page this often leaves most of every vendor's rate limit to callers.
EVERY_S = 5
SWEEP_EVERY_S = 3600
RETRY_S = 60
# Each further failure doubles the wait, this many times.
DOUBLINGS = 4
PROGRESS = "sales.sync"


@dataclass(frozen=True)
class Progress:
    """How far the copying of one `source` has come. It is stored as JSON."""

    source: str
    sweep: int = 1
    # Of the last finished sweep:
    finished_at: float | None = None
    count: int = 0
    version: str = ""
    """It changes when the names do."""
    # Of the one under way:
    cursor: str | None = None
    pages: int = 0
    checksum: int = 0
    failures: int = 0
    rests_from: float = 0
    rests_until: float = 0


class ArticleSync:
    """Keeps `StoredArticles` equal to the system's list. The worker calls `advance`."""

    def __init__(self, articles: Articles, stored: StoredArticles, wiring: Wiring) -> None:
        self._articles = articles
        self._stored = stored
        self._store = wiring.store
        self._now = wiring.clock.time

    def progress(self) -> Progress:
        source, text = self._articles.source, self._store.facts.get(PROGRESS)
        stored = Progress(**json.loads(text)) if text else Progress(source)
        return stored if stored.source == source else Progress(source, stored.sweep + 1)

    def advance(self) -> None:
        """Copy one page, if a sweep is due or under way and no other process is at it."""
        with file_lock(self._store.database, "articles") as ours:
            progress = self.progress()
            if not ours or progress.rests_from <= self._now() < progress.rests_until:
                return
            try:
                self._save(self._step(progress))
            except Busy:  # Callers go first.
                return
            except Exception as error:  # A page that cannot be understood costs a request too.
                self._save(self._failed(progress, getattr(error, "retry_after_s", 0)))
                raise

    def wake(self) -> None:
        """The list can be read, so the worker need not sit out its wait after a failure."""
        with file_lock(self._store.database, "articles") as ours:
            if ours and (progress := self.progress()).failures:
                self._save(replace(progress, failures=0, rests_until=0))

    def _step(self, progress: Progress) -> Progress:
        articles, cursor = self._articles.page(progress.cursor)
        self._stored.put(articles, progress.sweep)
        names = ascii([(each.id, each.name, each.code) for each in articles])
        checksum, pages = crc32(names.encode(), progress.checksum), progress.pages + 1
        if cursor is not None:
            return replace(progress, cursor=cursor, pages=pages, checksum=checksum, failures=0)
        self._stored.drop_unseen(progress.sweep)
        count, last = self._stored.extent()
        done = Progress(
            progress.source, progress.sweep + 1, self._now(), count, f"{checksum} {last}"
        )
        return self._resting(done, max(SWEEP_EVERY_S, pages * self._articles.rest_per_page_s))

    def _failed(self, progress: Progress, asked_s: float) -> Progress:
        """A refusal can count against us, so one that lasts is earned ever less often."""
        wait_s = max(RETRY_S, asked_s) * 2 ** min(progress.failures, DOUBLINGS)
        if progress.failures >= DOUBLINGS:  # The cursor may be what the system objects to.
            progress = replace(progress, sweep=progress.sweep + 1, cursor=None, pages=0, checksum=0)
        return self._resting(replace(progress, failures=progress.failures + 1), wait_s)

    def _resting(self, progress: Progress, seconds: float) -> Progress:
        return replace(progress, rests_from=self._now(), rests_until=self._now() + seconds)

    def _save(self, progress: Progress) -> None:
        self._store.facts.set(PROGRESS, json.dumps(asdict(progress)))
