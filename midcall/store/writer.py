"""The one thread of a process that writes to SQLite, so that many callers share one commit."""

import logging
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from operator import itemgetter, length_hint
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

log = logging.getLogger(__name__)

# The longest that a statement nobody waits for stays in memory.
FLUSH_S = 0.05
# How many of them are kept while the database cannot be written. The oldest go first.
BACKLOG = 20_000
# SQLite's own busy handler sleeps ever longer, so a busy process would starve the others.
LOCK_POLL_S = 0.0005
# One piece of work that computes for longer than this is stopped, so that the others can go on.
LONGEST_S = 5.0
# How often it is checked that the file is still the one at the database's path.
FILE_CHECK_S = 1.0
# The errors that are the file's or the machine's. Any other is the fault of one statement.
FILE_ERRORS = {
    sqlite3.SQLITE_BUSY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR, sqlite3.SQLITE_NOMEM, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_PROTOCOL, sqlite3.SQLITE_READONLY,
}  # fmt: skip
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


class Transaction:
    """Work that waits for the writer's next commit. If `durable`, that is synced to disk."""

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
        """The work's result. Raises its error, `NotStored` or `MaybeStored`."""
        if not self.done.acquire(timeout=max(timeout_s, 0)):
            if self.taken.acquire(blocking=False):
                raise NotStored("the database is locked or slow")
            if not self.done.acquire(timeout=0.02):
                raise MaybeStored("the disk is slow")
        if self.error:
            raise self.error
        return self.result


class Writer:
    """Commits `jobs` and `deferred` statements in batches. One that fails undoes no other."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self.jobs: SimpleQueue[Transaction | None] = SimpleQueue()
        self.deferred: deque[Statement] = deque(maxlen=BACKLOG)
        self._connection = connection
        connection.executescript(TUNING)
        self._path, self._file, self._file_checked = path, _identity(path), 0.0
        self._stop_at = 0.0
        connection.set_progress_handler(lambda: time.thread_time() > self._stop_at, 1_000_000)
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

    def _gather(self, batch: list[Transaction]) -> list[Transaction]:
        while not self.jobs.empty():
            if job := self.jobs.get():
                batch.append(job)
        return batch

    def _commit(self, batch: list[Transaction]) -> None:
        statements: list[Statement] = []
        mine: list[Transaction] | None = None
        try:
            self._require_same_file()
            self._begin(batch)
            mine = [job for job in batch if job.taken.acquire(blocking=False)]
            # While the file fails, a few statements find that out as well as thousands would.
            most = 20 if self._failing else BACKLOG
            statements = [self.deferred.popleft() for _ in range(min(len(self.deferred), most))]
            jobs = list(mine)
            while not self._run(statements, jobs):
                self._undo()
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

    def _require_same_file(self) -> None:
        """SQLite goes on writing to a file that was deleted, and all of that would be lost."""
        if (now := time.monotonic()) - self._file_checked > FILE_CHECK_S:
            if _identity(self._path) != self._file:
                raise sqlite3.OperationalError(f"{self._path} was deleted or replaced while in use")
            self._file_checked = now

    def _begin(self, batch: list[Transaction]) -> None:
        """Take the write lock, for as long as anyone is still waiting for it."""
        while True:
            durable = any(job.durable for job in batch)
            try:
                if durable != self._durable:
                    mode = "FULL" if durable else "NORMAL"
                    self._connection.execute(f"PRAGMA synchronous = {mode}")
                    self._durable = durable
                self._lock()
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                    raise
            self._connection.rollback()
            time.sleep(LOCK_POLL_S)
            batch[:] = [job for job in self._gather(batch) if not job.taken.locked()]

    def _lock(self) -> None:
        """As BEGIN IMMEDIATE, with a way back to the start that keeps the lock.

        A savepoint inside a transaction would do too, but it copies every page that changes.
        """
        self._connection.execute("SAVEPOINT batch")
        self._connection.execute("DELETE FROM facts WHERE FALSE")

    def _run(self, statements: list[Statement], jobs: list[Transaction]) -> bool:
        """Run all, or return False once one that fails by its own fault is taken off its list.

        Deferred statements go first: they were handed over before these jobs.
        """
        self._stop_at = time.thread_time() + LONGEST_S
        if not _execute(self._connection, statements):
            return False
        for job in jobs:
            try:
                job.result = job.work(self._connection)
            except Exception as error:
                if _is_the_files(error):
                    raise
                is_sql = isinstance(error, sqlite3.OperationalError)
                job.error = NotStored(str(error)) if is_sql else error
                jobs.remove(job)
                return False
        return True

    def _undo(self) -> None:
        if self._connection.in_transaction:
            self._connection.execute("ROLLBACK TO batch")
        else:  # Some failures take the whole transaction with them.
            self._lock()

    def _abandon(self, error: sqlite3.Error) -> None:
        if not self._failing:
            log.error("The database cannot be written: %s", error)
        self._failing = True
        with suppress(sqlite3.Error):
            self._connection.rollback()


def _execute(db: sqlite3.Connection, statements: list[Statement]) -> bool:
    """Drop what fails by its own fault. False if that ended the transaction."""
    failed: set[int] = set()
    for sql, group in groupby(list(statements), itemgetter(0)):
        same = list(group)
        waiting = iter(same)
        while (before := length_hint(waiting)) and db.in_transaction:
            try:
                db.executemany(sql, map(itemgetter(1), waiting))
            except Exception as error:
                if _is_the_files(error):
                    raise
                log.error("A row could not be stored: %r, in %s", error, sql.strip()[:60])
                # With no row taken, the SQL itself is wrong. Otherwise the last row taken is.
                left = length_hint(waiting)
                failed.update(map(id, waiting if left == before else [same[-left - 1]]))
    if failed:
        statements[:] = [each for each in statements if id(each) not in failed]
    return db.in_transaction


def _is_the_files(error: Exception) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in FILE_ERRORS


def _identity(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except OSError:
        return None
