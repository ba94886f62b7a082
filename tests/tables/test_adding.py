"""Adding a row, and what is particular to sheets and to databases."""

import json
import re
import sys
from datetime import datetime

import pytest
from sqlalchemy import event

from midcall import Toolbox
from midcall.connectors.sheets.connector import SCOPE
from midcall.sandbox import Response
from midcall.settings import SettingsError
from tests.tables.places import REPAIR, REPAIRS, WAITING, doctor
from tests.vendor_schemas import check_google_value, google_discovery
from tests.waiting import until

LEAD = """
[tools.lead]
description = "Note a lead."
kind = "confirmed"
table = "it"
row = { Wish = "{wish}", phone = "{caller}" }
arguments.wish = "text"
say = "Noted."
refused = "We have that already."
"""
HEADER = ["Phone", "Wish", "write_key"]
CALLER = "+31612345678"


def states(bench):
    return [row[0] for row in bench.deployment.store.database.rows("SELECT state FROM writes")]


@pytest.mark.parametrize("kind", ["sheet", "sqlite", "postgresql"])
@pytest.mark.parametrize("write", ["confirmed", "queued"])
def test_a_row_is_added_once_and_a_caller_s_words_stay_text(on, request, kind, write):
    (place := request.getfixturevalue(kind)).fill([HEADER])
    bench = on(place, LEAD.replace("confirmed", write))
    call, wish = bench.call(CALLER), "=SUM(A1) '); DROP TABLE it; -- %s :x é"
    assert [call.ask("lead", wish=wish).text for _ in range(2)] == ["Noted."] * 2
    bench.work()
    assert [row[:2] for row in place.rows()] == [[CALLER, wish]]
    assert "ok: it has the columns" in doctor(bench)


@pytest.mark.parametrize("fault", ["act_then_drop", "reset", "html", 503])
def test_a_row_in_doubt_is_settled_by_looking_in_the_sheet(on, sheet, clock, fault):
    sheet.fill([HEADER])
    sheet.google.fail(fault, path=":append")
    bench = on(sheet, LEAD.replace("confirmed", "queued"))
    bench.call(CALLER).ask("lead", wish="tyres")
    bench.work()
    for _ in range(4):
        clock.advance(70)
        bench.work()
    assert (len(sheet.rows()), states(bench)) == (1, ["done"])


def test_a_row_lands_under_its_headers_in_a_sheet_as_staff_keep_it(on, sheet):
    rows = [
        ["Leads"],
        [],
        ["", "Wish", "Done", "Phone"],
        ["", "oil", "", "", "ring Jan"],
        [],
        ["Total"],
    ]
    sheet.fill([["Other"]])
    sheet.fill(rows, tab="Jan's leads")
    bench = on(sheet, LEAD, 'tab = "Jan\'s leads"')
    for wish in ("tyres", "wipers"):
        assert bench.call(CALLER).ask("lead", wish=wish).text == "Noted."
    assert sheet.grid[2] == ["", "Wish", "Done", "Phone", "", "write_key"]
    assert [row[:5] for row in sheet.grid[4:6]] == [
        ["", w, "", CALLER, ""] for w in ("tyres", "wipers")
    ]
    assert [sheet.grid[3], *sheet.grid[6:]] == rows[3:]


def test_a_sheet_that_is_not_shared_says_with_whom_to_share_it(on, sheet):
    sheet.fill([HEADER])
    sheet.google.roles[sheet.ID] = "reader"
    bench = on(sheet, LEAD)
    assert bench.call(CALLER).ask("lead", wish="tyres").text.startswith("I couldn't do that")
    assert states(bench) == ["failed"]
    sheet.google.roles.clear()
    assert "share it with midcall@sandbox" in doctor(bench)


def test_requests_and_the_stand_in_follow_the_discovery_document(on, sheet):
    sheet.fill([HEADER[:2]])
    assert on(sheet, LEAD).call(CALLER).ask("lead", wish="tyres").status == "ok"
    document, used = google_discovery("sheets.v4"), set()
    methods = document["resources"]["spreadsheets"]["resources"]["values"]["methods"]
    for request in sheet.google.requests[1:]:  # After the token.
        ((name, method),) = [
            (name, each)
            for name, each in methods.items()
            if each["httpMethod"] == request.method
            and re.fullmatch(re.sub(r"{\w+}", "[^/:]+", f"/{each['path']}"), request.path)
        ]
        used.add(name)
        assert f"https://www.googleapis.com/auth/{SCOPE}" in method["scopes"]
        for key, value in request.query.items():
            assert value in (method["parameters"] | document["parameters"])[key].get(
                "enum", [value]
            )
        if request.body:
            check_google_value(document, method["request"], request.json())
        check_google_value(document, method["response"], json.loads(request.response.body))
    assert used == {"get", "update", "append"}


def test_values_take_the_types_of_their_columns(on, postgresql):
    postgresql.execute(
        "CREATE TABLE it (wish timestamp, zoned timestamptz, phone text, n int, write_key uuid)"
    )
    tool = LEAD.replace('"text"', '"moment"').replace("row = {", 'row = { zoned = "{wish}", n = 2,')
    assert on(postgresql, tool).call().ask("lead", wish="Thursday at 10 am").status == "ok"
    ((local, zoned, phone, count, _),) = postgresql.rows()
    assert (local.isoformat(), phone, count) == ("2027-03-04T10:00:00", None, 2)
    assert zoned == datetime.fromisoformat("2027-03-04T09:00Z")


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_a_database_s_no_is_a_certain_one(on, request, kind):
    database = request.getfixturevalue(kind)
    database.execute("CREATE TABLE it (phone text, wish text UNIQUE)")
    bench = on(database, LEAD)
    assert bench.call().ask("lead", wish="tyres").text.startswith("I couldn't do that")
    assert "ALTER TABLE it ADD write_key" in doctor(bench)
    database.execute("ALTER TABLE it ADD write_key VARCHAR(36)")
    said = [bench.call().ask("lead", wish="tyres").text for _ in range(2)]
    assert (said, states(bench)) == (
        ["Noted.", "We have that already."],
        ["failed", "done", "failed"],
    )


@pytest.mark.parametrize("happens", [True, False])
def test_a_commit_in_doubt_is_settled_by_looking_in_the_table(on, postgresql, clock, happens):
    """The server either ends the connection in the commit, or just after it."""
    postgresql.fill([HEADER])
    bench = on(postgresql, LEAD)
    (service,) = bench.deployment.services.values()
    with service.connect(1) as connection:
        engine = connection.engine

    @event.listens_for(engine, "commit", once=True)
    def lose_connection(connection):
        driver = connection.connection.driver_connection
        if happens:
            driver.commit()
        driver.execute("SELECT pg_terminate_backend(pg_backend_pid())")

    assert bench.call().ask("lead", wish="tyres").status == "unconfirmed"
    for _ in range(3):
        clock.advance(70)
        bench.work()
    assert (len(postgresql.rows()), states(bench)) == (happens, ["done" if happens else "failed"])


def test_a_commit_that_met_a_lock_does_not_land_with_the_next(on, sqlite):
    sqlite.fill([HEADER])
    sqlite.settings = f"sql = '{sqlite.url}?timeout=0'"
    bench = on(sqlite, LEAD)
    sqlite.execute("BEGIN")
    assert sqlite.rows() == []
    assert bench.call().ask("lead", wish="tyres").status == "unconfirmed"
    sqlite.execute("COMMIT")
    assert bench.call().ask("lead", wish="wipers").status == "ok"
    assert [row[1] for row in sqlite.rows()] == ["wipers"]


def test_a_slow_query_ends_in_the_database_too(on, postgresql):
    postgresql.fill(REPAIRS)
    slow = "query = 'SELECT it.* FROM it, pg_sleep(600) AS slow'"
    bench = on(postgresql, f"{REPAIR}deadline_s = 1", slow)
    assert bench.call().ask("repair", number="412").status == "timeout"
    sleeping = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    until(lambda: postgresql.execute(sleeping).fetchall())
    until(lambda: not postgresql.execute(sleeping).fetchall())


def test_a_query_is_passed_on_as_it_was_written_and_survives_a_restart(on, postgresql):
    postgresql.fill(REPAIRS)
    query = """query = '''SELECT *, 'a:b'::text FROM it WHERE "Status" LIKE 'w%' -- open\n;'''"""
    bench = on(postgresql, REPAIR, query)
    assert bench.call().ask("repair", number="413").status == "refused"
    others = "backend_type = 'client backend' AND pid <> pg_backend_pid()"
    postgresql.execute(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {others}")
    assert bench.call().ask("repair", number="412").text == WAITING


@pytest.mark.parametrize(
    "ready",
    ["'infinity'::date", "'soon'::date", '"Status"::date'],
    ids=["unreadable", "in the query", "computed"],
)
def test_a_value_that_the_database_cannot_give_is_never_no_such_row(on, postgresql, ready):
    postgresql.fill(REPAIRS)
    query = f"""query = '''SELECT "Number", "Status", "Price", {ready} AS "Ready on" FROM it'''"""
    assert on(postgresql, REPAIR, query).call().ask("repair", number="412").status == "unavailable"


def test_a_cell_that_is_not_utf_8_is_named_by_its_column_alone(on, sqlite):
    sqlite.fill(REPAIRS)
    sqlite.execute("UPDATE it SET Status = CAST(? AS TEXT)", ["for Zoë".encode("cp1252")])
    assert doctor(on(sqlite, REPAIR)).endswith("Could not decode to UTF-8 column 'Status'.")


def test_a_sheet_s_answer_that_is_no_object_is_named(on, sheet):
    sheet.fill(REPAIRS)
    sheet.google.fail(Response.json(None), times=None, path="/values")
    assert "not a range of cells" in doctor(on(sheet, REPAIR))


def test_a_token_that_cannot_be_sent_is_not_kept_and_its_write_is_tried_again(on, sheet, clock):
    sheet.fill([HEADER])
    sheet.google.fail(Response.json({"access_token": "a\n", "expires_in": 3599}), path="/token")
    bench = on(sheet, LEAD.replace("confirmed", "queued"))
    bench.call(CALLER).ask("lead", wish="tyres")
    for _ in range(2):
        bench.work()
        clock.advance(2)
    assert (len(sheet.rows()), states(bench)) == (1, ["done"])


def test_a_database_that_is_not_there_is_not_made(on, sqlite, tmp_path):
    sqlite.settings = sqlite.settings.replace("it.db", "other.db")
    assert "unable to open database file" in doctor(on(sqlite, REPAIR))
    assert not (tmp_path / "other.db").exists()


def test_a_missing_driver_names_its_install_command(deploy, monkeypatch):
    monkeypatch.setitem(sys.modules, "pymysql", None)
    with pytest.raises(SettingsError, match=r"pip install 'midcall\[mysql\]'"):
        deploy(Toolbox(), "[tables.it]\nsql_env = 'DB'", DB="mysql://user:secret@127.0.0.1/shop")
