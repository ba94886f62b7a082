"""A CSV file, as a table. It is never in memory as a whole."""

import codecs
import csv
import io
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import BinaryIO, TextIO

from midcall.tables.table import HEADER_WITHIN, Table, TableError, missing_from

_SEPARATORS = ",;\t|"
_UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_SAMPLE_BYTES = 100_000


def read_csv(name: str, file: BinaryIO, required: Collection[str]) -> Table:
    """Split at the separator that shows most of the required columns. Raises TableError."""
    text = io.TextIOWrapper(file, _encoding(name, file), newline="")
    try:
        return _read(name, text, required, ends_open=is_open(file))
    finally:
        text.detach()  # Or it would close the file.


def _read(name: str, text: TextIO, required: Collection[str], *, ends_open: bool) -> Table:
    text.seek(0)
    top = [line[:_SAMPLE_BYTES].rstrip("\r\n") for line in islice(text, HEADER_WITHIN)]

    def badness(separator: str) -> tuple[int, int]:
        rows = (next(csv.reader([line], delimiter=separator), []) for line in top)
        # The header decides: the rows below it may be full of decimal commas.
        return min(((len(missing_from(row, required)), -len(row)) for row in rows), default=(0, 0))

    separator = min(_SEPARATORS, key=badness)
    text.seek(0)
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        table = Table(name, reader, required)
    except csv.Error as error:
        raise TableError(f"{name}, line {reader.line_num}: {error}. Check its quotes") from None
    if table.too_wide:
        raise TableError(
            f"{name}, row {table.too_wide}: it has more cells than the header. "
            "Put quotes around a cell that holds the separator"
        )
    first = next(table.rows(), table.last)
    if ends_open and len(table.last.cells) < len(first.cells):
        raise TableError(f"{name} ends in the middle of a row. Save it again")
    return table


def pieces(file: BinaryIO) -> Iterator[bytes]:
    """All of it, from its start."""
    file.seek(0)
    return iter(partial(file.read, _SAMPLE_BYTES), b"")


def is_open(file: BinaryIO) -> bool:
    """Whether the last line lacks its end, in any of the encodings."""
    file.seek(max(file.seek(0, io.SEEK_END) - 2, 0))
    return not file.read().rstrip(b"\0").endswith((b"\n", b"\r"))


def _encoding(name: str, file: BinaryIO) -> str:
    """The first that fits every byte. Text in Windows-1252 is as good as never valid UTF-8."""
    is_marked = next(pieces(file), b"").startswith(_UTF_16_MARKS)
    for encoding in ["utf_16"] if is_marked else ["utf_8_sig", "cp1252"]:
        with suppress(UnicodeError):
            deque(codecs.iterdecode(pieces(file), encoding), maxlen=0)
            return encoding
    raise TableError(f"{name} is not text. Save it as CSV UTF-8")
