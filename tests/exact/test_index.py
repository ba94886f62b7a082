"""Finding callers, in the phone index and without it."""

from datetime import UTC, datetime
from itertools import count

import pytest

from midcall.sandbox import Response
from tests.exact.helpers import authorise, live, pass_time, sent

SMIT, OFFICE = "+31655501234", "+31205550142"


@pytest.fixture
def find(bench, connector):
    return lambda number: sorted(each.name for each in live(bench, connector.by_phone, number))


@pytest.fixture(params=["index", "live"])
def settle(request, bench):
    """Most lookups must end the same whether or not the worker has built the index."""
    return bench.work if request.param == "index" else lambda: None


def test_numbers_are_found_as_people_typed_them(exact, find, settle):
    typed = [
        "020-5550142",
        "020  555 01 42",
        "(020) 555.01.42",
        "+31 (0)20 5550 142",
        "0031 20 5550142",
        "31205550142",
        "020-5550142 (ask for Jan)",
        "tel: 020 5550142 ext. 12",
        "06-55501234 / 020-5550142",
    ]
    for number, phone in enumerate([*typed, "030-5550142", "5550142", "n/a", "", None]):
        exact.add_customer(number, str(phone), phone=phone)
    settle()
    assert find(OFFICE) == sorted(typed)


def test_a_number_is_read_in_its_holders_country(exact, bench, find):
    firm = exact.add_customer(1, "Peeters", phone="0475 12 34 56", Country="BE ")
    exact.add_contact(firm, "An", BusinessMobile="0476 12 34 57")
    bench.work()
    assert find("+32475123456") == find("+32476123457") == ["Peeters"]
    assert find("+31475123456") == []


def test_contacts_lead_to_their_account_and_a_switchboard_to_all(exact, bench, smit, find):
    exact.add_contact(smit, "Anna", BusinessPhone="020 5550142")
    exact.add_contact(smit, "Bram", BusinessPhone="020-5550142")
    exact.add_customer(1002, "Studio Noord", phone="0205550142")
    bench.work()
    assert find(OFFICE) == ["Bakkerij Smit", "Studio Noord"]


def test_a_number_that_everyone_lists_identifies_nobody(exact, find, settle):
    for number in range(21):
        exact.add_customer(number, phone="020 5550142")
    settle()
    assert find(OFFICE) == []


def test_only_active_customers_are_found(exact, bench, connector, smit, find, settle):
    past, today = datetime(2027, 2, 28, tzinfo=UTC), datetime(2027, 3, 1, tzinfo=UTC)
    for number, state in enumerate([{"Blocked": True}, {"EndDate": past}, {"Status": "P"}], 1):
        former = exact.add_customer(number, phone="020 5550142", **state)
        exact.add_contact(former, "Anna", BusinessPhone="020 5550142")
    exact.add_contact(smit, "Left", BusinessPhone="020 5550142", EndDate=past)
    exact.add_customer(4, "Last day", phone="020 5550142", EndDate=today)
    settle()
    assert find(OFFICE) == ["Last day"]
    assert [live(bench, connector.by_number, number) for number in "123"] == [None] * 3


def test_leading_zeros_may_be_left_out_where_that_is_unambiguous(exact, bench, connector, settle):
    for code in ("00042", "07", "007", "k-9"):
        exact.add_customer(code, code)
    settle()
    found = [live(bench, connector.by_number, said) for said in ("42", "007", "7", "K-9")]
    assert [each and each.name for each in found] == ["00042", "007", None, "k-9"]


def test_a_fresh_index_verifies_without_exact_and_holds_nothing_in_clear(exact, bench, smit):
    exact.add_contact(smit, "Anna", phone="020 5550142")
    bench.work()
    exact.requests.clear()
    for caller, number in [(SMIT, None), (OFFICE, None), (None, "1001")]:
        reply = bench.call(caller).ask("verify_caller", postcode="1012AB", customer_number=number)
        assert reply.status == "ok"
    assert bench.call("+31655509999").ask("verify_caller", postcode="1012AB").status == "refused"
    assert exact.requests == []
    rows = bench.deployment.store.database.rows("SELECT * FROM exact_accounts, exact_phones")
    stored = str(list(map(tuple, rows)))
    assert rows and not any(text in stored for text in ("1012 AB", "Bakkerij", SMIT[3:]))


def test_changes_arrive_in_ten_minutes_and_deletions_in_an_hour(exact, bench, smit, find, clock):
    gone = exact.add_customer(1002, "Gone", phone="020 5550142")
    blocked = exact.add_customer(1003, "Blocked", phone="020 5550142")
    exact.add_contact(smit, "Left", mobile="06 55509999")
    bench.work()
    exact.update(smit, Phone="020 5550142")
    exact.update(blocked, Blocked=True)
    exact.tables["Accounts"].remove(gone)
    exact.tables["Contacts"].clear()
    pass_time(bench, clock, 600, step_s=600)
    assert (find(SMIT), find(OFFICE)) == ([], ["Bakkerij Smit", "Gone"])
    pass_time(bench, clock, 3000, step_s=600)
    assert (find("+31655509999"), find(OFFICE)) == ([], ["Bakkerij Smit"])
    assert exact.errors == []


def test_an_old_index_only_suggests_whom_to_ask_exact_about(exact, bench, smit, find, clock):
    exact.add_contact(smit, "Anna", mobile="06 5550 9 9 9 9")
    bench.work()
    exact.update(smit, Phone=None)
    exact.add_customer(1002, "New", phone="020 5550142")
    clock.advance(3601)
    assert (find(SMIT), find(OFFICE), find("+31655509999")) == ([], ["New"], ["Bakkerij Smit"])


def test_a_large_company_is_read_in_slices_that_survive_failure(
    exact, bench, connector, find, clock, monkeypatch
):
    monkeypatch.setattr("midcall.connectors.exact.sync.SLICE_PAGES", 1)
    for number in range(1000):
        exact.add_customer(number)
    exact.add_customer(1000, "Last", phone="020 5550142")
    bench.work()
    assert (connector.sync.age_s(), find(OFFICE)) == (None, ["Last"])
    exact.requests.clear()
    exact.fail("html", path="Accounts")
    pass_time(bench, clock, 100)
    assert ["$skiptoken" in each.query for each in sent(exact, "Accounts")] == [True, True]
    assert live(bench, connector.probe).endswith("index of 1,001 customers, 2 min old")


def test_a_refused_sync_leaves_the_error_budget_to_callers(exact, bench, smit, clock):
    exact.fail(400, times=None, path="bulk/CRM")
    pass_time(bench, clock, 3600, step_s=120)
    assert len(exact.errors) == 2


def test_a_page_that_is_not_understood_is_seldom_asked_for_again(exact, bench, smit, clock):
    exact.fail(Response.json({"d": {"results": [{}]}}), times=None, path="bulk/CRM")
    pass_time(bench, clock, 600, step_s=120)
    assert len(sent(exact, "bulk/CRM")) == 1


def test_accounts_are_indexed_without_the_right_to_contacts(exact, bench, connector, smit, find):
    exact.forbidden.add("Contacts")
    bench.work()
    assert (connector.sync.age_s(), find(SMIT)) == (0, ["Bakkerij Smit"])


def test_a_refused_query_on_contacts_costs_only_the_contacts(exact, bench, smit, find, clock):
    exact.add_contact(smit, "Anna", phone="020 5550142")
    bench.work()
    exact.fail(400, times=None, path="Contacts")
    clock.advance(3601)
    assert [find(number) for number in (OFFICE, OFFICE, SMIT)] == [[], [], ["Bakkerij Smit"]]
    pass_time(bench, clock, 1800, step_s=600)
    exact.requests.clear()
    assert (find(SMIT), exact.requests, len(exact.errors)) == (["Bakkerij Smit"], [], 2)


def test_contacts_are_followed_by_version_also_after_exact_resets_those(
    exact, bench, smit, find, clock
):
    anna = exact.add_contact(smit, "Anna")
    exact.add_contact(smit, "Bram")
    bench.work()
    exact.update(anna, Phone="020 5550142")
    pass_time(bench, clock, 600, step_s=600)
    assert sent(exact, "Contacts")[-1].response.body.count("__metadata") == 1
    assert find(OFFICE) == ["Bakkerij Smit"]
    exact.row_versions = count(2)
    exact.update(anna, Phone="06 55509999")
    pass_time(bench, clock, 3000, step_s=600)
    assert (find(OFFICE), find("+31655509999"), exact.errors) == ([], ["Bakkerij Smit"], [])


def test_another_divisions_customers_are_not_found(exact, bench, connector, smit, find, clock):
    bench.work()
    exact.divisions[7002] = "Other"
    authorise(bench.deployment, exact).api.tokens.grants.choose(7002)
    assert find(SMIT) == []
    pass_time(bench, clock, 20)
    assert (connector.sync.age_s(), find(SMIT)) == (0, [])
