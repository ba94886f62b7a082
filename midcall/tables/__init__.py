"""Tables that a business keeps itself, read as people save them.

A `Source` gives rows, `Table` finds the header among them, and `Current` keeps what was built from
the last whole version. A new kind of source is one class.
"""

from midcall.tables.cells import Cell, code_key, one_line, phone_ending, phones_in, whole
from midcall.tables.current import Current
from midcall.tables.dates import DateColumn, from_serial, past_date
from midcall.tables.fetched import Fetched
from midcall.tables.files import File
from midcall.tables.numbers import NumberColumn
from midcall.tables.table import Row, Source, Table, TableError, name_rows

__all__ = [
    "Cell",
    "Current",
    "DateColumn",
    "Fetched",
    "File",
    "NumberColumn",
    "Row",
    "Source",
    "Table",
    "TableError",
    "code_key",
    "from_serial",
    "name_rows",
    "one_line",
    "past_date",
    "phone_ending",
    "phones_in",
    "whole",
]
