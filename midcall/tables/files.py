"""A CSV file or workbook, which someone may be saving at this moment."""

import math
import os
import shutil
import time
from collections.abc import Collection, Hashable
from functools import reduce
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO
from zlib import crc32

from midcall.tables.csv_text import is_open, pieces, read_csv
from midcall.tables.table import Table, TableError
from midcall.tables.workbook import read_workbook

MOST_BYTES = 50 * 2**20
# A file is read once it has been left alone this long; longer if it looks cut short.
QUIET_S = 0.2
QUIET_IF_CUT_S = 5.0
# With no earlier version to answer meanwhile, the wait must fit in a caller's deadline.
QUIET_AT_FIRST_S = 2.0

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Content:
    """The versions of one file, wherever they come from."""

    def __init__(self, name: str, tab: str | None) -> None:
        self._name = name
        self._tab = tab
        self.lines = 0
        """Of the CSV that was last read whole."""
        self._checksum: int | None = None

    def is_last(self, file: BinaryIO) -> bool:
        return _checksum(file) == self._checksum

    def looks_cut(self, file: BinaryIO) -> bool:
        """Never a workbook, which cannot be opened until it is whole."""
        return not _is_workbook(file) and (_lines(file) < self.lines or is_open(file))

    def table(self, file: BinaryIO, required: Collection[str]) -> Table:
        if _is_workbook(file):
            file.seek(0)
            return read_workbook(self._name, file.read(), required, self._tab)
        table = read_csv(self._name, file, required)
        self.lines, self._checksum = _lines(file), _checksum(file)
        return table


class File:
    def __init__(self, path: Path, tab: str | None = None) -> None:
        self._path = path
        self._content = Content(path.name, tab)

    def version(self) -> Hashable:
        status = self._status()
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def changed_s(self) -> float:
        try:
            # A file from a machine whose clock is ahead must still be read.
            return abs(time.time() - self._status().st_mtime)
        except TableError:
            return math.inf

    def read(self, required: Collection[str]) -> Table | None:
        version = self.version()
        self._wait(QUIET_S)
        # From a copy, since reading takes seconds in which the file may be saved again.
        with TemporaryFile() as copy:
            with self._open() as file:
                shutil.copyfileobj(file, copy)
            if self._content.looks_cut(copy):
                if not self._content.lines:
                    self._wait(QUIET_AT_FIRST_S)
                elif self.changed_s() < QUIET_IF_CUT_S:
                    return None
            return self._content.table(copy, required) if self.version() == version else None

    def _wait(self, quiet_s: float) -> None:
        time.sleep(max(quiet_s - self.changed_s(), 0))

    def _status(self) -> os.stat_result:
        try:
            return self._path.stat()
        except OSError as error:
            raise self._unreadable(error) from None

    def _open(self) -> BinaryIO:
        if self._status().st_size > MOST_BYTES:
            size = f"{MOST_BYTES // 2**20} MB"
            raise TableError(f"{self._path.name} is over {size}. Export fewer columns")
        try:
            return self._path.open("rb")
        except OSError as error:
            raise self._unreadable(error) from None

    def _unreadable(self, error: OSError) -> TableError:
        return TableError(f"{self._path} cannot be read: {error.strerror}")


def _is_workbook(file: BinaryIO) -> bool:
    return next(pieces(file), b"").startswith(_WORKBOOKS)


def _lines(file: BinaryIO) -> int:
    ends = (sum(piece.count(end) for piece in pieces(file)) for end in (b"\n", b"\r"))
    return max(ends) + is_open(file)


def _checksum(file: BinaryIO) -> int:
    return reduce(lambda so_far, piece: crc32(piece, so_far), pieces(file), 0)
