"""The one thread of a process that writes to SQLite, so that many callers share one commit."""

import logging
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from queue import Empty, SimpleQueue
from typing import Any

log = logging.getLogger(__name__)

# The longest that a statement nobody waits for stays in memory.
FLUSH_S = 0.05
# How many of them are kept while the database cannot be written. The oldest go first.
BACKLOG = 20_000
# SQLite's own busy handler sleeps ever longer, so a busy process would starve the others.
LOCK_POLL_S = 0.0005
# A savepoint's journal stays off the disk, and a page is copied out of the WAL less often.
TUNING = """
    PRAGMA temp_store = MEMORY; PRAGMA wal_autocheckpoint = 4000; PRAGMA cache_size = -1500;
    PRAGMA busy_timeout = 0
"""

Parameters = Sequence[Any] | Mapping[str, Any]
Statement = tuple[str, Parameters]


class NotStored(Exception):
    """The database could not be written, and certainly was not."""


class MaybeStored(Exception):
    """The commit began but did not end in time."""


class Job:
    __slots__ = ("done", "durable", "error", "result", "taken", "work")

    def __init__(self, work: Callable[[sqlite3.Connection], Any], durable: bool) -> None:
        self.work = work
        self.durable = durable
        self.result: Any = None
        self.error: Exception | None = None
        # Whoever gets this first decides: the writer runs the job, or its owner withdraws it.
        self.taken = threading.Lock()
        self.done = threading.Lock()
        self.done.acquire()

    def wait(self, timeout_s: float) -> Any:
        if not self.done.acquire(timeout=max(timeout_s, 0)):
            if self.taken.acquire(blocking=False):
                raise NotStored("the database is locked or slow")
            if not self.done.acquire(timeout=0.02):
                raise MaybeStored("the disk is slow")
        if self.error:
            raise self.error
        return self.result


class Writer:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.jobs: SimpleQueue[Job | None] = SimpleQueue()
        self.deferred: deque[Statement] = deque(maxlen=BACKLOG)
        self._connection = connection
        connection.executescript(TUNING)
        self._durable: bool | None = None
        self._failing = False
        self._stopping = False
        self._thread = threading.Thread(target=self._work, name="writer", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        self.jobs.put(None)
        self._thread.join(2)

    def _work(self) -> None:
        while not self._stopping:
            try:
                first = self.jobs.get(timeout=FLUSH_S)
            except Empty:
                first = None
            if first or self.deferred:
                self._commit(self._gather([first] if first else []))
        self._commit(self._gather([]))
        self._connection.close()

    def _gather(self, batch: list[Job]) -> list[Job]:
        while not self.jobs.empty():
            if job := self.jobs.get():
                batch.append(job)
        return batch

    def _commit(self, batch: list[Job]) -> None:
        statements: list[Statement] = []
        mine: list[Job] | None = None
        try:
            self._begin(batch)
            mine = [job for job in batch if job.taken.acquire(blocking=False)]
            # While the file fails, a few statements find that out as well as thousands would.
            most = 20 if self._failing else BACKLOG
            statements = [self.deferred.popleft() for _ in range(min(len(self.deferred), most))]
            # Deferred statements go first: they were handed over before these jobs.
            self._run([Job(lambda db: _execute(db, statements), False), *mine])
            self._connection.execute("COMMIT")
            self._failing = False
        except sqlite3.Error as error:
            self._abandon(error)
            self.deferred.extendleft(reversed(statements))
            if mine is None:
                mine = [job for job in batch if job.taken.acquire(blocking=False)]
            for job in mine:
                job.error = NotStored(str(error))
        for job in mine:
            job.done.release()

    def _begin(self, batch: list[Job]) -> None:
        """Take the write lock, for as long as anyone is still waiting for it."""
        while True:
            durable = any(job.durable for job in batch)
            try:
                if durable != self._durable:
                    mode = "FULL" if durable else "NORMAL"
                    self._connection.execute(f"PRAGMA synchronous = {mode}")
                    self._durable = durable
                self._connection.execute("BEGIN IMMEDIATE")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                    raise
            time.sleep(LOCK_POLL_S)
            batch[:] = [job for job in self._gather(batch) if not job.taken.locked()]

    def _run(self, jobs: list[Job]) -> None:
        """Run the jobs. If one raises, undo them all and run the others again."""
        self._connection.execute("SAVEPOINT batch")
        position = 0
        while position < len(jobs):
            job = jobs[position]
            try:
                job.result = job.work(self._connection)
                position += 1
            except Exception as error:
                if isinstance(error, sqlite3.OperationalError):
                    raise  # The file is at fault, not the job.
                self._connection.execute("ROLLBACK TO batch")
                job.error = error
                del jobs[position]
                position = 0

    def _abandon(self, error: sqlite3.Error) -> None:
        if not self._failing:
            log.error("The database cannot be written: %s", error)
        self._failing = True
        with suppress(sqlite3.Error):
            self._connection.rollback()


def _execute(db: sqlite3.Connection, statements: list[Statement]) -> None:
    for sql, group in groupby(statements, itemgetter(0)):
        rows = map(itemgetter(1), group)
        while True:
            try:
                db.executemany(sql, rows)
                break
            except (sqlite3.IntegrityError, sqlite3.ProgrammingError, ValueError, OverflowError):
                log.exception("A row could not be stored")  # `rows` goes on after it.
