"""Whatever a sheet or a database holds or answers, a caller hears its row or that there is none."""

import json

import pytest

from midcall.sandbox import Response
from tests.business.helpers import states, work_through
from tests.fuzz.fuzzer import VALUES
from tests.fuzz.spoiling import RAW, is_grant, spoiling
from tests.fuzz.test_tables import CELLS
from tests.tables.conftest import *  # noqa: F403
from tests.tables.places import REPAIR, REPAIRS, WAITING, doctor
from tests.tables.test_adding import HEADER, LEAD

pytestmark = pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")

BY_PLATE = REPAIR.replace("repair]", "by_plate]").replace("Number =", "Plate =")
BY_PLATE = BY_PLATE.replace('"digits"', '"reference"')
ASKED = [("repair", "412"), ("by_plate", "A B one two three C")]
NO_ROW = "There is no repair"
AN_HOUR_S = 3600
# Each as PostgreSQL's type and a literal of it.
TYPED = """numeric NaN|numeric Infinity|numeric 1e400|numeric 1e-400|float8 NaN|float8 -Infinity
    |float8 1e308|int8 9223372036854775807|money 12.50|bool t|bytea \\xff00|date infinity
    |date 0001-01-01 BC|date 9999-12-31|date 12027-03-04|timestamp -infinity|time 24:00
    |timestamptz 0001-01-01 00:00+14|timestamptz 9999-12-31 23:59-12|timetz 10:00+05
    |interval 178000000 years|interval -1 day|jsonb {"a": [null]}|json 1e999|jsonb null
    |text[] {a,NULL}|int4range [1,5)|inet 127.0.0.1|bit(3) 101|point (1,2)|char(9) Done"""


def heard(bench):
    """What both tools say of the first repair."""
    bench.deployment.clock.advance(AN_HOUR_S)  # Every copy is out of date, and it is still Monday.
    bench.deployment.clock.jump(-AN_HOUR_S)
    replies = [bench.call().ask(tool, number=number) for tool, number in ASKED]
    for reply in replies:
        assert reply.status != "error" and not RAW.search(reply.text), reply
    return [reply.text for reply in replies]


def test_any_answer_of_a_sheet(fuzz, on, sheet):
    sheet.fill(REPAIRS)
    bench = on(sheet, REPAIR + BY_PLATE)

    def holds(_):
        with spoiling(fuzz, sheet.google, lambda request: not is_grant(request)):
            said = heard(bench)
        assert heard(bench) == [WAITING] * 2
        return WAITING in said

    assert fuzz.check(holds, lambda: None, 12) > 0.1


def test_a_sheet_is_read_alike_in_any_layout(fuzz, on, sheet):
    """Its rows are cut out of the answer by a pattern, which no text in a cell may mislead."""
    bench = on(sheet, REPAIR + BY_PLATE)
    signs = ['"', "\\", "]", "[", "],[", '"values":[[', "}", "\n", "é", "😀", ","]

    def make():
        notes = [[n, fuzz.salad(signs), fuzz.salad(signs, CELLS)] for n in (1, 2)]
        return notes, {"indent": fuzz.choice([None, 2]), "ensure_ascii": fuzz.random() < 0.5}

    def holds(given):
        (before, after), layout = given
        sheet.fill([before, REPAIRS[0], after, [], *REPAIRS[1:]])
        body = json.dumps({"range": before[1], "values": sheet.grid}, default=str, **layout)
        sheet.google.fail(Response(200, body), path="/values")
        assert heard(bench) == [WAITING] * 2

    fuzz.check(holds, make, 10)


def test_any_answer_to_a_new_row(fuzz, on, sheet, clock):
    bench = on(sheet, LEAD)

    def holds(_):
        sheet.fill([fuzz.choice([HEADER, HEADER[:2]])])
        with spoiling(
            fuzz, sheet.google, lambda request: request.method != "GET" and not is_grant(request)
        ):
            bench.call().ask("lead", wish="tyres")
            work_through(bench, clock, rounds=2)
            assert states(bench)[-1] == ("done" if sheet.rows() else "failed")
            assert len(sheet.rows()) <= 1

    fuzz.check(holds, lambda: None, 5)


def test_any_value_in_sqlite(fuzz, on, sqlite):
    """A column's type binds nothing there."""
    sqlite.fill(REPAIRS)
    bench = on(sqlite, REPAIR + BY_PLATE)
    odd = [each for each in VALUES if isinstance(each, str | float | None)]
    odd += [-(2**63), 2**63 - 1, float("inf"), 5e-324, b"\xff\x00"]

    def make():
        value = fuzz.choice([fuzz.choice(odd), fuzz.mangled(CELLS)])
        mark = "CAST(? AS TEXT)" if fuzz.random() < 0.2 else "?"
        return fuzz.choice([1, 2]), fuzz.choice(REPAIRS[0]), mark, value

    def holds(given):
        row, column, mark, value = given
        sqlite.fill(REPAIRS)
        sqlite.execute(f'UPDATE it SET "{column}" = {mark} WHERE rowid = {row}', [value])
        said = heard(bench)
        # Another row is no concern of this one's caller, unless a column cannot be searched.
        assert row == 1 or (mark != "?" and isinstance(value, bytes)) or said == [WAITING] * 2
        assert column in ("Number", "Plate") or not any(NO_ROW in each for each in said)
        assert doctor(bench)

    fuzz.check(holds, make, 15)


def test_any_type_in_postgresql(fuzz, on, postgresql):
    postgresql.fill(REPAIRS)
    bench = on(postgresql, REPAIR + BY_PLATE)

    def holds(given):
        column, (kind, literal) = given
        postgresql.fill(REPAIRS)
        change = f"ALTER TABLE it ALTER \"{column}\" TYPE {kind} USING '{literal}'::{kind}"
        postgresql.execute(change)
        said = heard(bench)
        assert column in ("Number", "Plate") or not any(NO_ROW in each for each in said)
        assert doctor(bench)

    def make():
        return fuzz.choice(REPAIRS[0]), fuzz.choice(TYPED.split("|")).strip().split(" ", 1)

    fuzz.check(holds, make, 8)
