"""Which row answers, who may hear it, and how its cells are read."""

import io
import re
from datetime import date
from pathlib import Path

import openpyxl
import pytest

from midcall import Customer, Toolbox
from midcall.sandbox import Response
from midcall.settings import SettingsError
from tests.tables.places import PARTS, PRICE, REPAIR, REPAIRS, WAITING, as_csv, doctor

ANNA = Customer("1001", "Anna Smit", "customers")
CUSTOMERS = "[customers]\nfile = 'customers.csv'\n"
MINE = f"""{CUSTOMERS}
[tools.mine]
description = "Say how the caller's repair is going."
table = "it"
verified = true
match = {{ Customer = "{{customer_id}}", Plate = "{{plate}}" }}
arguments.plate = {{ type = "reference", optional = true, ask = "Which number plate?" }}
fields.state = "Status"
say = "It is {{state}}."
"""
INCOMPLETE = "I've found it, but I don't have that detail. Shall I have someone call you back?"


@pytest.mark.parametrize(
    "rows",
    [
        "Week 9\n\n;;;\nNUMBER ;Status;Ready on;Price\n\n0412;Waiting;04-03-2027;€ 1.250,50\n",
        'Number,Status,Ready on,Price\n412.0,waiting,3/4/27,"1,250.50"\n1,,3/24/27,\n',
        "Number\tStatus\tReady on\tPrice\n412\twaiting\tdo 4 maart 2027\t1 250,5 EUR\n",
        'Number,Status,Ready on,Price\n412,waiting,"Thursday, March 4th, 2027 2:30 pm",1250.5\n',
        "Number;Status;Ready on;Price\n412;waiting;46450;1’250.50\n",
    ],
)
def test_cells_are_read_as_people_write_them(on, csv, rows):
    csv.save(rows)
    assert on(csv, REPAIR).call().ask("repair", number="412").text == WAITING


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ("waiting;4-3-2027;1.250", "'Price' could have decimals or thousands"),
        ("waiting;4-3-2027;$12", "'Price' is not in EUR"),
        ("waiting;4-3-2027;#REF!", "'Price' is no number"),
        ("waiting;4-Mar;12", "'Ready on' is no time, and no date with its year"),
        ("scrapped;4-3-2027;12", "'status' is none of waiting"),
    ],
)
def test_a_cell_in_doubt_is_never_said_and_the_doctor_names_it(on, csv, cells, cause):
    csv.save(f"Number;Status;Ready on;Price\n412;{cells}\n")
    bench = on(csv, REPAIR)
    assert bench.call().ask("repair", number="412").text == INCOMPLETE
    assert f"it.csv, row 2: column {cause}" in doctor(bench)


@pytest.mark.parametrize(("more", "setting"), [("Bolt;0,35\n", ""), ("", "decimal = ','")])
def test_the_column_or_a_setting_says_which_sign_is_the_decimal_one(on, csv, more, setting):
    csv.save(f"Part;Price\nEngine;2.000\n{more}")
    call = on(csv, PRICE, f"public = true\n{setting}").call()
    assert call.ask("price", part="engine").text == "Engine: two thousand euros."


def test_a_condition_compares_numbers_and_is_not_decided_by_a_cell_that_is_none(on, csv):
    csv.save("Part;Price;In stock\nBolt;1;0,0\nNut;1;12\nCap;1;ask Jan\n")
    sold_out = """cases = [{ when = '"In stock" < `1`', say = "Sold out." }]"""
    call = on(csv, PRICE + sold_out, "public = true").call()
    said = [call.ask("price", part=part).text for part in ("bolt", "nut", "cap")]
    assert said == ["Sold out.", "Nut: one euro.", INCOMPLETE]


def test_a_name_that_only_comes_close_or_fits_too_many_is_asked_about(on, csv):
    csv.fill([*PARTS, *([f"Bolt M{size}", 1] for size in range(60))])
    bench = on(csv, PRICE, "public = true")
    assert bench.call().ask("price", part="rear wiper").status != "ok"
    call = bench.call()
    assert [call.ask("price", part="blue wiper").text for _ in "12"] == ["Do you mean Wiper?"] * 2
    assert call.ask("price", part="yes").text == "Wiper: nine euros."
    call = bench.call()
    assert call.ask("price", part="a bolt").text.endswith("Which one exactly do you mean?")
    assert call.ask("price", part="bolt m twelve").status == "ok"


def test_names_that_differ_only_in_a_sign_are_different_things(on, csv):
    csv.fill([PARTS[0], ["Cable 1,5 mm", 1], ["Cable 15 mm", 2], ["Pro", 3], ["Pro+", 4]])
    bench = on(csv, PRICE, "public = true")
    said = ["cable 1.5 mm", "cable 15 mm", "pro", "pro plus"]
    prices = [bench.call().ask("price", part=part).text.split()[-2] for part in said]
    assert prices == ["one", "two", "three", "four"]


def test_a_person_is_not_taken_for_a_namesake(on, csv):
    csv.fill([["Part", "Price"], ["Mario Rossi", 1], ["Stephen Clarke", 2]])
    bench = on(csv, PRICE.replace('"text"', '"name"'), "public = true")
    assert bench.call().ask("price", part="Maria Rossi").text == "Do you mean Mario Rossi?"
    assert bench.call().ask("price", part="Mr Steven Clark").text == "Stephen Clarke: two euros."


def test_a_customer_hears_only_their_own_rows(on, csv):
    csv.fill(REPAIRS)
    bench = on(csv, MINE)
    assert bench.call().ask("mine", plate="AB-123-C").status == "unverified"
    call = bench.call().verify(ANNA)
    assert call.ask("mine").text == "It is waiting."
    assert call.ask("mine", plate="XY-987-Z").text == "I can't find that, I'm afraid."


def test_of_several_rows_none_is_guessed(on, csv):
    csv.fill(
        [
            *REPAIRS,
            [9, "CD-4", 1001, "sold", "2026-01-05", 1],
            [8, "CD-4", 1001, "old", "2025-01-05", 1],
        ]
    )
    call = on(csv, MINE).call().verify(ANNA)
    assert call.ask("mine").text == "Which number plate?"
    assert call.ask("mine", plate="CD4").text.startswith("I've found more than one")
    call = on(csv, f"{MINE}latest = 'Ready on'").call().verify(ANNA)
    assert call.ask("mine", plate="CD4").text == "It is sold."


def test_a_row_is_found_by_a_day_or_a_phone_number(on, csv):
    csv.save("Part;Price\n4-3-2027;1\n06 12345678;2\n")
    by_day = on(csv, PRICE.replace('"text"', '"day"'), "public = true")
    assert by_day.call().ask("price", part="Thursday").text.endswith("one euro.")
    by_phone = on(csv, PRICE.replace('"text"', '"phone"'), "public = true")
    assert by_phone.call().ask("price", part="+31612345678").text.endswith("two euros.")


@pytest.mark.parametrize(
    ("tool", "message"),
    [
        (PRICE, "a search by name reads other rows out"),
        (REPAIR + "verified = true\n" + CUSTOMERS, "any verified caller would hear"),
        (REPAIR + "fields.who = 'Klantnaam'", "would hear the column 'Klantnaam'"),
        (REPAIR + "fields.more = 'Notes'", "whatever staff write in the column 'Notes'"),
        (REPAIR + "fields.more = 'Status remarks'", "write in the column 'Status remarks'"),
        (REPAIR.replace("Number =", "Mobile ="), "find a row by its 'Mobile'"),
        (REPAIR.replace('"{number}"', '"{caller}"'), "find a row by its 'Number'"),
        (REPAIR.replace('"{number}"', '"{customer_id}"'), "verified: set it to true"),
        (REPAIR.replace('"digits"', '{ type = "digits", optional = true }'), "not optional"),
        (REPAIR.replace('"it"', '"its"'), "Did you mean it?"),
        (REPAIR.replace("{number}", "{nr}"), "there is no {nr} here"),
        (REPAIR + "path = '/x'", "has no use for it"),
        ("url = 'https://example.com'", "give exactly one of"),
        ("[tools.add]\ndescription = 'Add.'\ntable = 'it'\nkind = 'queued'", "only to a `sheet`"),
    ],
)
def test_what_would_leak_or_cannot_work_stops_start_up(on, csv, tool, message):
    with pytest.raises(SettingsError) as mistake:
        on(csv, tool)
    assert message in mistake.value.message


def test_a_half_written_workbook_never_answers(on, workbook):
    workbook.fill(REPAIRS)
    bench = on(workbook, REPAIR)
    assert bench.call().ask("repair", number="412").text == WAITING
    workbook.save(workbook.path.read_bytes()[:-200], age_s=1)
    assert bench.call().ask("repair", number="412").text == WAITING
    assert on(workbook, REPAIR).call().ask("repair", number="412").status == "unavailable"


def test_a_workbook_that_needs_gigabytes_is_refused(on, workbook):
    workbook.fill(REPAIRS)
    book = openpyxl.load_workbook(workbook.path)
    book["Rows"]["XFD6000"] = "a slip of the hand"
    book.save(data := io.BytesIO())
    workbook.save(data.getvalue())
    bench = on(workbook, REPAIR)
    assert bench.call().ask("repair", number="412").status == "unavailable"
    assert "Delete any cells far below" in doctor(bench)


def test_a_workbook_s_tab_is_found_by_its_columns_but_never_guessed(on, workbook):
    workbook.fill(REPAIRS, Notes=[["Number"]])
    assert on(workbook, REPAIR).call().ask("repair", number="412").text == WAITING
    workbook.fill(REPAIRS, Archive=REPAIRS[:1])
    assert "in Archive and Rows. Set `tab`" in doctor(on(workbook, REPAIR))
    assert on(workbook, REPAIR, "tab = 'rows'").call().ask("repair", number="412").text == WAITING


def test_an_address_is_fetched_once_in_a_while_and_an_old_copy_does_not_answer(on, url, clock):
    url.fill(REPAIRS)
    bench = on(url, REPAIR)
    ask = lambda: bench.call().ask("repair", number="412").status  # noqa: E731
    assert [ask(), ask(), len(url.server.requests)] == ["ok", "ok", 1]
    url.server.fail("html", None)
    clock.advance(31)
    assert ask() == "ok"
    clock.advance(31)
    assert ask() == "unavailable"
    assert "gives a web page" in doctor(bench)
    url.server.heal()
    assert ask() == "ok"


def test_a_download_that_is_cut_short_does_not_answer(on, url):
    url.fill(REPAIRS)
    url.server.fail(Response(200, as_csv(REPAIRS[:2])[:-5]))
    bench = on(url, REPAIR)
    assert bench.call().ask("repair", number="412").status == "unavailable"
    assert bench.call().ask("repair", number="412").text == WAITING


def test_a_redirect_is_followed_and_kept_out_of_the_record(on, url):
    url.fill(REPAIRS)
    url.server.fail(Response(307, headers={"Location": "/signed/secret"}))
    bench = on(url, REPAIR)
    assert bench.call().ask("repair", number="412").text == WAITING
    bench.wait()
    (logged,) = bench.deployment.store.database.rows("SELECT requests FROM invocations")
    assert "307" in logged[0] and "secret" not in logged[0]


def test_the_manual_s_examples_work_as_printed(deploy, workbook, sqlite):
    page = (Path(__file__).parents[2] / "docs/tables.md").read_text(encoding="utf-8")
    toml = "\n".join(re.findall(r"```toml\n(.*?)```", page, re.DOTALL))
    workbook.fill(REPAIRS)
    sqlite.execute("CREATE TABLE leads (name, phone, source, write_key)")
    toml = toml.replace("repairs.xlsx", str(workbook.path))
    call = deploy(Toolbox(), toml, CRM_DATABASE=sqlite.url).call()
    assert call.ask("repair_status", number="413").text == "It's ready to be collected."
    assert call.ask("note_lead", name="Eva de Wit").text == "We'll ring you with a quote."


def test_a_sheets_date_is_said_as_one_also_without_a_type(on, sheet, clock):
    sheet.fill([["Number", "Ready", "Mileage"], [1, date(2027, 8, 4), 46603]])
    tool = """
        [tools.car]
        description = "Say when a car is ready."
        table = "it"
        match.Number = "{number}"
        arguments.number = "digits"
        fields = { ready = "Ready", mileage = "Mileage" }
        say = "Ready: {ready}. Mileage: {mileage}."
    """
    bench = on(sheet, tool, "public = true")
    for _ in range(2):
        ready, mileage = bench.call().ask("car", number="1").text.split(". ")
        assert "fourth of August" in ready and "forty-six thousand" in mileage
        clock.advance(60)
    bench.wait()
    asked = [request.query.get("dateTimeRenderOption") for request in sheet.google.requests]
    assert asked.count("FORMATTED_STRING") == 2


def test_a_date_among_a_sheets_remarks_spoils_no_other_remark(on, sheet, clock):
    rows = [["Number", "Remark"], [1, date(2027, 8, 4)], [2, "13/4/27 rang"], [3, "4/13/27 rang"]]
    sheet.fill(rows)
    tool = """
        [tools.car]
        description = "Say the remark about a car."
        table = "it"
        match.Number = "{number}"
        arguments.number = "digits"
        fields.remark = "Remark"
        say = "It says {remark}."
    """
    bench = on(sheet, tool, "public = true")
    assert "rang" in bench.call().ask("car", number="2").text
    sheet.fill([*rows, [4, 12]])
    clock.advance(61)
    assert bench.call().ask("car", number="4").text == "It says twelve."
