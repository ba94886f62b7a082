"""The process in which a workbook is opened. It runs as a script, without the rest of midcall.

Opening one takes up to a hundred bytes for every cell at once, empty ones included, and ends the
process if there is not that much. A server must neither keep that memory nor run that risk.

Both directions are pickles. To the file's bytes it answers with whether each tab is visible. To a
tab's name and a most number of rows it answers with batches of rows, and then an empty one. A text
in place of an answer says why the workbook cannot be opened.
"""

import pickle
import resource
import sys
from contextlib import suppress
from functools import cache, partial
from io import BytesIO
from itertools import islice

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

_BATCH = 500
_MOST_MEMORY = 2 * 2**30


def _serve() -> None:
    book = CalamineWorkbook.from_filelike(BytesIO(pickle.load(sys.stdin.buffer)))
    _send({each.name: each.visible == SheetVisibleEnum.Visible for each in book.sheets_metadata})
    sheet_named = cache(partial(book.get_sheet_by_name, load_merged_cells=False))
    while True:
        tab, most = pickle.load(sys.stdin.buffer)
        sheet = sheet_named(tab)
        rows = islice(sheet.iter_rows() if sheet.height else (), most)
        while batch := list(islice(rows, _BATCH)):
            _send(batch)
        _send([])


def _send(answer: object) -> None:
    pickle.dump(answer, sys.stdout.buffer)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    with suppress(ValueError):  # The limit is lower already, or the system has none.
        resource.setrlimit(resource.RLIMIT_AS, (_MOST_MEMORY, _MOST_MEMORY))
    try:
        _serve()
    except CalamineError as error:
        _send(str(error))
