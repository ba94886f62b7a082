import csv
import io
import json
import stat
import threading

import pytest

from midcall import Customer
from midcall.record.search import follow
from midcall.store.search import Search
from tests.record.shop import ANNA, BRAM, call, hang_up, held_booking, listed, run


@pytest.fixture
def two_days(shop, clock, settle):
    first = call(shop, "first").verify(Customer("7", "Bakkerij Smit", "test"))
    first.ask("stock", item="crème")
    clock.advance(10)
    first.ask("stock", item="broken")
    hang_up(first, "My postcode is 1012 AB", "Where is my parcel?", summary="Wants a refund.")
    clock.advance(86400)
    call(shop, "second", BRAM).ask("reserve", item="rye")
    settle()


def found(shop, *filters):
    return [row["arguments"]["item"] for row in listed(shop, "calls", "list", *filters)]


def test_the_listing_is_newest_first_with_all_that_was_logged(shop, two_days):
    newest, _, oldest = listed(shop, "calls", "list")
    assert (newest["call_id"], newest["write_id"]) == ("second", 1)
    assert oldest["at"] == "2027-03-01T10:00:00.000+01:00"
    expected = {"call_id": "first", "caller": ANNA, "tool": "stock", "status": "ok"}
    expected |= {"arguments": {"item": "crème", "pin": ""}, "reply": "We have crème."}
    assert expected.items() <= oldest.items()
    assert oldest["requests"] == [] and oldest["latency_ms"] >= 0


def test_filters_find_what_they_name(shop, two_days):
    both = ["broken", "crème"]
    for filters, expected in {
        ("-n", "1"): ["rye"],
        ("--caller", "06 - 555 012 34"): both,
        ("--caller", "0031 (0)6 55501234"): both,
        ("--caller", "020-5550142", "--tool", "stock"): [],
        ("--tool", "reserve"): ["rye"],
        ("--status", "failed"): ["broken"],
        ("--status", "OK", "--tool", "stock"): ["crème"],
        ("--since", "today"): ["rye"],
        ("--since", "2h"): ["rye"],
        ("--until", "yesterday"): both,
        ("--since", "2027-03-01 10:00:05", "--until", "2027-03-01"): ["broken"],
        ("-q", "CREME"): ["crème"],
        ("-q", "warehouse offline"): ["broken"],
        ("-q", "stock"): both,
        ("-q", "parcel"): both,
        ("-q", "smit refund"): both,
        ("-q", "parcel", "--status", "failed"): ["broken"],
        ("-q", "parcel", "--since", "today"): [],
        ("-q", "parcel", "--caller", BRAM): [],
        ("-q", '"rye*" OR'): [],
        ("-q", "(rye*"): ["rye"],
    }.items():
        assert found(shop, *filters) == expected, filters


@pytest.mark.parametrize(
    ("option", "typed", "cause"),
    [
        ("--caller", "1234", "not a phone number"),
        ("--since", "soonish", "not a time"),
        ("--until", "9999-12-31", "not a time"),
        ("-q", "???", "no letters or digits"),
        ("-q", "word " * 50, "at most 200"),
    ],
)
def test_a_filter_that_makes_no_sense_says_why(shop, option, typed, cause):
    result = run(shop, "calls", "list", option, typed)
    assert result.exit_code == 2 and cause in result.stderr


def test_a_number_that_only_an_event_gave_finds_the_invocations(shop, settle):
    call(shop, "one", caller=None).ask("stock", item="rye")
    hang_up(call(shop, "one"))
    settle()
    assert found(shop, "--caller", ANNA) == ["rye"]


def test_a_call_without_any_tool_is_found_by_its_words(shop, settle):
    hang_up(call(shop, "silent"), "You know nothing about my order")
    settle()
    (only,) = listed(shop, "calls", "list", "--by-call", "-q", "order")
    assert (only["call_id"], only["tools"]) == ("silent", [])


def test_show_tells_what_was_said_and_what_really_happened(shop):
    talk = call(shop, "abc-123")
    talk.ask("reserve", item="doubt", day_said="tomorrow")
    talk.ask("stock", item="rye", pin="4711")
    hang_up(talk, "Thank you")
    text = run(shop, "calls", "show", "abc").stdout
    for part in ("day_said=tomorrow", "day=2027-03-02", "may or may not", "went dead", "Thank you"):
        assert part in text
    assert "4711" not in text
    assert listed(shop, "calls", "show", "abc-123")["writes"][0]["state"] == "unknown"


def test_show_asks_which_call_and_says_when_there_is_none(shop):
    for call_id in ("abc", "abcd", "abce"):
        call(shop, call_id).ask("offers")
    assert listed(shop, "calls", "show", "abc")["call_id"] == "abc"
    assert "abcd (test), abce (test)" in run(shop, "calls", "show", "ab").stderr
    assert "no call xyz" in run(shop, "calls", "show", "xyz").stderr


def test_prefetches_are_hits_or_waste_but_never_invocations(shop, settle):
    talk = call(shop, "one")
    talk.event("call.started")
    shop.wait()
    talk.ask("offers")
    settle()
    assert [(r["tool"], r["source"]) for r in listed(shop, "calls", "list")] == [
        ("offers", "prefetched")
    ]
    prefetches = listed(shop, "calls", "show", "one")["prefetches"]
    assert {each["tool"]: each["used"] for each in prefetches} == {"offers": True, "queue": False}
    month = listed(shop, "report")
    counts = [month[key] for key in ("calls", "invocations", "prefetch_hits", "prefetch_waste")]
    assert counts == [1, 1, 1, 1]


def test_control_characters_do_not_reach_the_terminal(shop):
    talk = call(shop, "a\x1b[2J")
    talk.ask("reserve", item="x\x1b]0;title\x07\u202e")
    hang_up(talk, "one\x1b[31m\ntwo")
    for command in ("calls list", "calls show a", "writes list", "writes show 1", "calls export"):
        text = shop.app.test_cli_runner().invoke(args=command, color=True).stdout
        assert "[2J" in text and not {"\x1b", "\x07", "\u202e"} & set(text), command


def test_tail_starts_with_the_latest_and_then_follows(shop):
    talk = call(shop, "one")
    talk.ask("stock", item="old")
    talk.ask("stock", item="last")
    shop.wait()
    rows = follow(shop.deployment, Search(tool="stock"), 1)
    assert next(rows).reply == "We have last."
    talk.ask("offers")
    talk.ask("stock", item="new")
    shop.work()
    assert next(rows).reply == "We have new."


def test_tail_holds_a_write_back_until_it_has_its_reply(deploy):
    box, started, finish = held_booking()
    bench = deploy(box)
    call(bench, "one").ask("first")
    bench.wait()
    rows = follow(bench.deployment, Search(), 1)
    assert next(rows).tool == "first"
    threading.Thread(target=call(bench, "two").ask, args=["book"]).start()
    started.wait(5)
    call(bench, "one").ask("second")
    assert next(rows).tool == "second"
    finish.set()
    assert next(rows).reply == "Booked."


def test_export_gives_every_row_once_in_order(shop):
    for number in range(330):
        call(shop, f"call{number // 3}").ask("stock", item=str(number))
        if number == 220:
            hang_up(call(shop, "call1"), "in stock")
            shop.work()
    for filters in ([], ["--caller", ANNA], ["-q", "stock"]):
        lines = run(shop, "calls", "export", *filters).stdout.splitlines()
        assert [int(json.loads(line)["heard"]["item"]) for line in lines] == list(range(330))


def test_csv_holds_no_formula_and_overwrites_nothing(shop, tmp_path):
    call(shop, "=1+1").ask("stock", item='é;=cmd|x;"@y')
    file = tmp_path / "calls.csv"
    run(shop, "calls", "export", "-o", str(file))
    text = file.read_text(encoding="utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(text))
    assert (row["call_id"], row["caller"]) == ("'=1+1", f"'{ANNA}")
    assert row["reply"] == "We have é;'=cmd|x;'\"@y."
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "File exists" in run(shop, "calls", "export", "-o", str(file)).stderr
