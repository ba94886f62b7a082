"""Whatever a file holds, it gives a table or a `TableError`, and a cell a value or its cause."""

import csv
import io
import zipfile
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from functools import partial

import pytest

from midcall.tables import DateColumn, NumberColumn, TableError, code_key, one_line, phones_in
from midcall.tables.files import Content
from tests.conftest import MONDAY
from tests.tables.places import REPAIRS, Workbook, as_csv

REQUIRED = ["Number", "Price"]
DATES = ["2027-03-04", "4-3-27 9:30", "Thu 4 March 2027, 2:30 pm", "46450,5", "03/24/1985", "9.30"]
NUMBERS = ["1.250,50", "€ 1,250.50", "(12)", "12,-", "1'000 CHF", "1e3", "-0.5", "USD 7"]
CELLS = [*DATES, *NUMBERS, '="007"', "K-1001", "+31 (0)20 555 0142 / 06-1234 5678", 'a "b"; c']
CELL_CHARS = 32_767  # Excel's limit.


def read(data):
    with suppress(TableError):
        table = Content("it", None).table(io.BytesIO(data), REQUIRED)
        assert len(list(table.column("Price"))) <= len(list(table.rows())) == table.size
        return table


def test_any_text_file(fuzz):
    plain = as_csv(REPAIRS).decode()
    samples = [plain, f'Repairs\n\n{plain.replace(",", ";")}414;"a\n""b""";;;;1,5\n']

    def make():
        encoding = fuzz.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
        data = fuzz.mangled(samples, longest=300_000).encode(encoding, "replace")
        return data[: fuzz.choice([None, None, fuzz.randint(0, len(data))])]

    assert fuzz.check(read, make, 80) > 0.1


def test_what_a_program_wrote_as_csv_is_read_back(fuzz):
    def holds(given):
        rows, separator, encoding = given
        csv.writer(text := io.StringIO(), delimiter=separator).writerows([REQUIRED, *rows])
        table = Content("it", None).table(io.BytesIO(text.getvalue().encode(encoding)), REQUIRED)
        assert [[cell.strip() for cell in row.cells] for row in table.rows()] == rows

    def make():
        rows = [[str(n), fuzz.mangled(CELLS).strip()] for n in range(3)]
        return rows, fuzz.choice(",;\t|"), fuzz.choice(["utf-8", "utf-8-sig", "utf-16"])

    fuzz.check(holds, make, 40)


def test_utf_8_is_never_taken_for_another_encoding():
    rows = [["Number", "Work", "Price"], *[["1", "annual service", "€ 289,00"]] * 3]
    data = "".join("\t".join(row) + "\n" for row in rows).encode()
    assert {cell for _, cell in read(data).column("Price")} == {"€ 289,00"}


@pytest.fixture
def parts(tmp_path):
    """Of a workbook."""
    Workbook(tmp_path / "it.xlsx").fill(REPAIRS)
    with zipfile.ZipFile(tmp_path / "it.xlsx") as book:
        return {name: book.read(name).decode() for name in book.namelist() if "theme" not in name}


def zipped(parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as book:
        for name, text in parts.items():
            book.writestr(name, text)
    return data.getvalue()


def test_a_workbook_without_a_tab(parts):
    assert read(zipped(parts | {"xl/workbook.xml": "<workbook></workbook>"})) is None


def test_any_workbook(fuzz, parts):
    def make():
        spoilt = fuzz.choice([name for name in parts if name.startswith("xl/")])
        return {spoilt: fuzz.mangled([parts[spoilt]])}, fuzz.choice([None] * 9 + [-30])

    def holds(given):
        return read(zipped(parts | given[0])[: given[1]])

    assert fuzz.check(holds, make, 8) > 0.1


def test_any_cell(fuzz):
    numbers, dates = NumberColumn(list, ","), DateColumn("it", [], "NL")

    def holds(cell):
        assert isinstance(code_key(cell), str) and "\n" not in one_line(cell)
        assert all(set(phone) <= set("+()0123456789") for phone in phones_in(cell))
        assert (dates.past(cell, MONDAY.date()) or date.min) <= MONDAY.date()
        found = []
        for parse, kinds in ((numbers.number, Decimal), (dates.when, date | time)):
            try:
                found.append(parse(cell))
                assert isinstance(found[-1], kinds)
            except ValueError as error:
                assert str(error).startswith("is no ")
        return found

    assert fuzz.check(holds, lambda: fuzz.mangled(CELLS, CELL_CHARS), 300) > 0.1


def test_a_cell_of_blanks_is_no_date(fuzz):
    past = partial(DateColumn("it", [], "NL").past, today=MONDAY.date())
    assert not fuzz.check(past, lambda: f"-{' ' * CELL_CHARS}-", 1)


def test_a_written_number_or_moment_is_read_back(fuzz):
    def holds(given):
        amount, moment = given
        for point, signs in ((".", ",."), (",", ".,"), (",", " ,"), (".", "'.")):
            written = f"€ {amount:,}".translate(str.maketrans(",.", signs))
            assert NumberColumn(list, point).number(written, "EUR") == amount
        for form in ("%d-%m-%Y %H:%M", "%a %d %b %Y %I:%M %p", "%B %d, %Y %H:%M:%S", "%FT%R"):
            assert DateColumn("it", [], "NL").when(moment.strftime(form)) == moment

    def make():
        day = date.fromordinal(fuzz.randint(700_000, 760_000))
        moment = datetime.combine(day, time(fuzz.randrange(24), fuzz.randrange(60)))
        return Decimal(fuzz.randint(-(10**9), 10**9)).scaleb(-fuzz.randrange(4)), moment

    fuzz.check(holds, make, 50)
