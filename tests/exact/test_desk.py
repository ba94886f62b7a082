"""Tasks and notes, which Exact's API can never take back."""

import pytest

from midcall import Customer
from midcall.business.desk import Filing
from midcall.sandbox import Response
from tests.exact.helpers import live, pass_time

REJECTION = Response.json({"error": {"message": {"value": "Mandatory: User, for Anna"}}}, 500)


def posts(exact):
    return [each for each in exact.requests if each.method == "POST" and "/v1/" in each.path]


def write(bench):
    (row,) = bench.deployment.store.database.rows("SELECT state, error FROM writes")
    return tuple(row)


def test_a_callback_is_a_task_on_the_account(exact, bench, smit, call):
    call.ask("request_callback", topic="Flour", note="Mornings", phone="0655501234", name="Anna")
    bench.work()
    (task,) = exact.tasks
    assert (task["Account"], task["TaskType"], task["ActionDate"].day) == (smit["ID"], 1, 1)
    assert task["Description"].startswith("Flour ref-")
    assert task["Notes"] == "Flour\n\nMornings\n\nAnna, Bakkerij Smit, +31655501234"


@pytest.mark.parametrize("customer", [None, Customer("151", "Anna", "hubspot")])
@pytest.mark.parametrize("kind", ["ticket", "note"])
def test_any_text_from_anyone_is_filed_and_found_again(exact, bench, connector, customer, kind):
    subject = "O'Neill's\n100% \0 & " + "🥐" * 40
    filing, twin = (Filing(key, kind, subject, "\ud83e", customer) for key in "ab")
    live(bench, connector.file, filing)
    assert [live(bench, connector.has, each) for each in (filing, twin)] == [True, False]
    (record,) = exact.notes if kind == "note" else exact.tasks
    title = record.get("Subject") or record["Description"]
    assert len(title.encode("utf-16-le")) <= 120 and record["Notes"].count("🥐") == 40
    assert ("Account" in record, exact.errors) == (False, [])


@pytest.mark.parametrize("fault", ["act_then_drop", "reset", "html", 401, 429, 500, REJECTION])
def test_one_failure_of_any_kind_ends_in_one_task(exact, bench, call, clock, fault):
    exact.fail(fault, method="POST", path="Tasks")
    call.ask("create_ticket", subject="Oven")
    pass_time(bench, clock, 900, step_s=150)
    assert (len(exact.tasks), write(bench)[0]) == (1, "done")


def test_a_record_that_exact_keeps_rejecting_goes_to_a_person(exact, bench, call, clock, caplog):
    exact.fail(REJECTION, times=None, method="POST", path="Tasks")
    call.ask("create_ticket", subject="Oven")
    pass_time(bench, clock, 5000, step_s=150)
    state, error = write(bench)
    assert (state, len(posts(exact)), exact.tasks) == ("failed", 8, [])
    assert "Mandatory: User" in error and "Anna" not in caplog.text


def test_a_deleted_account_does_not_lose_the_request(exact, bench, call):
    call.ask("create_ticket", subject="Oven")
    exact.tables["Accounts"].clear()
    bench.work()
    (task,) = exact.tasks
    assert "Bakkerij Smit" in task["Notes"] and write(bench)[0] == "done"


def test_a_refused_repeat_counts_as_filed(exact, bench, connector):
    filing = Filing("a", "ticket", "Oven", "")
    live(bench, connector.file, filing)
    if not exact.quirks.keeps_ids:
        exact.fail(REJECTION, method="POST")
    live(bench, connector.file, filing)
    assert len(exact.tasks) == 1


def test_maintenance_is_no_proof_that_nothing_was_filed(exact, bench, call, clock):
    exact.fail("act_then_drop", method="POST", path="Tasks")
    call.ask("create_ticket", subject="Oven")
    bench.work()
    exact.maintenance = True
    pass_time(bench, clock, 400, step_s=100)
    assert (write(bench)[0], len(posts(exact))) == ("unknown", 1)
