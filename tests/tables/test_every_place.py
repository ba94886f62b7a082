"""What holds wherever the rows are."""

from datetime import date

import pytest

from midcall.features.tables.connector import RENEWALS_A_MINUTE
from tests.tables.places import PARTS, PRICE, REPAIR, REPAIRS, WAITING, doctor
from tests.talking import say


@pytest.fixture(params=["csv", "workbook", "url", "sheet", "sqlite", "postgresql"])
def place(request):
    return request.getfixturevalue(request.param)


def test_a_row_is_found_by_its_number_and_a_change_is_picked_up(on, place, clock):
    place.fill(REPAIRS)
    bench = on(place, REPAIR)
    assert bench.call().ask("repair", number="oh four one two").text == WAITING
    assert bench.call().ask("repair", number="413").text == "It is ready."
    assert bench.call().ask("repair", number="9" * 12).text.startswith("There is no repair nine")
    assert doctor(bench).startswith("ok: it gave 2 rows")
    place.fill([*REPAIRS, [414, "", 1001, "done", date(2027, 3, 1), 5]])
    clock.advance(3600)
    assert bench.call().ask("repair", number="414").text == "It is ready."


def test_a_code_is_found_without_its_dashes(on, place):
    place.fill(REPAIRS)
    by_plate = REPAIR.replace("Number =", "Plate =").replace('"digits"', '"reference"')
    call = on(place, by_plate).call()
    assert call.ask("repair", number="A B one two three C").text == WAITING
    assert call.ask("repair", number="xy-987-z").text == "It is ready."


def test_a_spoken_name_that_several_fit_gets_a_question(on, place):
    place.fill(PARTS)
    call = on(place, PRICE, "public = true").call()
    assert call.ask("price", part="wipers").text == "Wiper: nine euros."
    asked = call.ask("price", part="brake pads")
    assert asked[:2] == ("Do you mean Brake pads, front or Brake pads, rear?", "question")
    assert call.ask("price", part="the second one").text == "Brake pads, rear: thirty-eight euros."
    assert call.ask("price", part="x' OR '1'='1").text == "I can't find that, I'm afraid."


def test_customers_are_verified_against_it(on, place):
    place.fill([["id", "name", "phone", "postcode"], [7, "Anna Smit", "020 555 0142", "1012 AB"]])
    bench = on(place, "[customers]\ntable = 'it'")
    assert bench.call("+31205550142").ask("verify_caller", postcode="9999 ZZ").status != "ok"
    assert bench.call("+31205550142").ask("verify_caller", postcode="1012 AB").status == "ok"


def test_a_missing_column_is_named_and_no_caller_hears_not_found(on, place):
    place.fill([row[:-1] for row in REPAIRS])
    bench = on(place, REPAIR)
    assert bench.call().ask("repair", number="412").status == "unavailable"
    assert "has no column 'Price'" in doctor(bench)


def test_without_a_reported_start_a_table_is_fetched_after_the_first_reply(on, sheet):
    sheet.fill(REPAIRS)
    call = on(sheet, REPAIR).call()
    say(call, "opening_hours")
    sheet.google.fail(503, times=None)
    assert say(call, "repair", number="412").text == WAITING


def test_a_reply_renews_a_copy_that_would_be_too_old_for_the_next_question(on, url, clock):
    url.fill(REPAIRS)
    call, fetches = on(url, REPAIR).call(), []
    for pause_s in (0, 10, 10, 10):
        clock.advance(pause_s)
        say(call, "opening_hours")
        fetches.append(len(url.server.requests))
    assert call.ask("repair", number="412").text == WAITING
    assert [*fetches, len(url.server.requests)] == [1, 1, 2, 2, 2]


def test_renewing_leaves_the_quota_to_questions(on, url):
    url.fill(REPAIRS)
    call = on(url, REPAIR, "refresh = '1s'").call()
    for _ in range(RENEWALS_A_MINUTE + 3):
        say(call, "opening_hours")
    assert len(url.server.requests) == RENEWALS_A_MINUTE
