from datetime import datetime

import pytest

from tests.record.shop import ANNA, call, listed, run, toolbox


@pytest.fixture
def trouble(shop):
    talk = call(shop, "one")
    talk.ask("reserve", item="doubt")
    talk.ask("ring_back", topic="nothing")
    talk.ask("ring_back", topic="a refund")
    shop.work()


def test_writes_are_listed_by_state_with_their_arguments(shop, trouble):
    def ids(state):
        return [write["id"] for write in listed(shop, "writes", "list", "--state", state)]

    states = ("unknown", "failed", "done", "queued", "running", "attention")
    assert [ids(state) for state in states] == [[1], [2], [3], [], [], [2, 1]]
    assert listed(shop, "writes", "list")[0]["arguments"] == {"topic": "a refund", "note": ""}
    assert "the caller was told it would" in run(shop, "writes", "show", "2").stdout


def test_retry_runs_it_again_and_records_who_asked(shop, trouble, done, clock):
    clock.advance(60)
    assert run(shop, "writes", "retry", "1").exit_code == 0
    shop.work()
    write = listed(shop, "writes", "show", "1")
    assert (write["state"], done) == ("done", ["doubt", "doubt"])
    assert write["actions"][0]["who"].endswith("(terminal)")
    assert "only if it failed" in run(shop, "writes", "retry", "1").stderr


def test_an_unknown_write_is_resolved_only_with_its_outcome(shop, trouble):
    assert "say whether" in run(shop, "writes", "resolve", "1").stderr
    run(shop, "writes", "resolve", "1", "done", "--note", "it is on the shelf")
    assert "resolve as done: it is on the shelf" in run(shop, "calls", "show", "one").stdout
    assert listed(shop, "status")["attention"] == {"late": 1, "failed": 1, "callback": 1}
    run(shop, "writes", "resolve", "1")
    assert listed(shop, "status")["attention"] == {"failed": 1, "callback": 1}
    assert "no write 9" in run(shop, "writes", "show", "9").stderr


def test_tools_says_why_one_is_not_offered(shop):
    tools = {tool["name"]: tool for tool in listed(shop, "tools")}
    assert tools["stock"]["parameters"]["required"] == ["item"]
    assert not tools["debts"]["offered"]
    listing = run(shop, "tools").stdout
    assert "provides Invoices" in listing and "[staff]" not in listing
    assert "provides Invoices" in run(shop, "try", "debts").stderr


def test_try_is_a_real_invocation_and_a_write_says_so(shop, done):
    read = run(shop, "try", "stock", "item=rye bread", "--caller", "0655501234", "--call-id", "c")
    assert read.stdout == "We have rye bread.\n" and "real" not in read.stderr
    for _ in range(2):
        assert "it is real" in run(shop, "try", "reserve", "item=rye", "--call-id", "c").stderr
    assert done == ["rye"]
    assert {row["caller"] for row in listed(shop, "calls", "list")} == {ANNA}


def test_try_speaks_the_language_asked_for_and_gives_the_cause(shop):
    english, dutch = (
        run(shop, "try", "stock", "item=broken", "--language", c) for c in ("en", "nl")
    )
    assert english.exit_code == 1 and "the warehouse is offline" in english.stderr
    assert english.stdout != dutch.stdout


@pytest.mark.parametrize(
    ("typed", "hint"),
    [("stok", "Did you mean stock?"), ("stock rye", "NAME=VALUE"), ("stock itm=rye", "takes item")],
)
def test_try_runs_nothing_after_a_typing_mistake(shop, typed, hint):
    assert hint in run(shop, "try", *typed.split()).stderr
    assert listed(shop, "calls", "list") == []


def test_status_names_each_problem(shop, clock):
    shop.work()
    assert run(shop, "status", "--check").exit_code == 0
    store = shop.deployment.store
    call(shop, "one").ask("ring_back", topic="a refund")
    for _ in range(9):
        store.budgets.spend("erp", None)
    store.budgets.note_outage("erp", "status 503")
    store.log.count_rejection("vapi", "wrong signature", 3)
    store.facts.set("reconnect.erp", "its consent was withdrawn")
    store.facts.set("reconnect.crm", "")
    clock.advance(120)
    result = run(shop, "status", "--check")
    assert result.exit_code == 1 and "crm" not in result.stdout
    for part in (
        "silent for 2 minutes",
        "1 write, the oldest due for 2 minutes",
        "9 of 9",
        "status 503",
        "3 from vapi: wrong signature",
        "consent was withdrawn",
    ):
        assert part in result.stdout


@pytest.mark.parametrize("zone", ["Europe/Amsterdam", "Asia/Kathmandu"])
def test_a_month_ends_at_the_businesss_own_midnight(deploy, clock, zone):
    shop = deploy(toolbox(), MIDCALL_TIMEZONE=zone)
    midnight = datetime(2027, 4, 1, tzinfo=shop.deployment.settings.timezone)
    clock.advance(midnight.timestamp() - 1 - clock.time())
    for item in ("rye", "broken"):
        call(shop, "march").ask("stock", item=item)
    clock.advance(2)
    call(shop, "april").ask("offers")
    for settle in (shop.wait, shop.work):
        settle()
        for typed in ("last", "March", "2027-03"):
            march = listed(shop, "report", typed)
            assert (march["calls"], march["invocations"], march["failures"]) == (1, 2, 1)
        assert march["days"][30]["invocations"] == 2
        assert "April 2027: 1 call\nBusiest day: Thursday 1," in run(shop, "report").stdout
    assert "not a month" in run(shop, "report", "2027-13").stderr
