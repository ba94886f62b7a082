"""The token chain, which one careless refresh can break."""

import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from midcall import Unavailable
from midcall.connectors.exact.stand_in import ExactOnline
from midcall.sandbox import Response
from midcall.settings import load_settings
from midcall.testing import Bench
from tests.exact.helpers import authorise, customer, environment, live, pass_time, sent
from tools import box


@pytest.fixture(autouse=True)
def open_invoice(exact, smit):
    exact.add_invoice(smit, 7, 100)


def reconnect(bench):
    return bench.deployment.store.facts.get("reconnect.exact")


def test_tokens_are_sealed_at_rest(exact, bench):
    stored = b"".join(path.read_bytes() for path in bench.home.iterdir())
    tokens = exact.oauth.current
    assert tokens.access_token.encode() not in stored
    assert tokens.refresh_token.encode() not in stored


def test_a_cold_start_refreshes_inside_the_first_answer(exact, elsewhere, clock):
    clock.advance(86400)
    assert elsewhere().ask("balance").status == "ok"
    assert (exact.oauth.refreshes, exact.errors) == (1, [])


def test_processes_that_find_it_expired_together_refresh_once(exact, elsewhere, clock):
    calls = [elsewhere() for _ in range(4)]
    clock.advance(700)
    exact.fail("hang", path="token")
    with ThreadPoolExecutor(8) as pool:
        replies = [pool.submit(c.ask, tool) for c in calls for tool in ("balance", "last_invoice")]
        exact.wait_for(1)
        exact.release()
        assert {reply.result().status for reply in replies} == {"ok"}
    assert (len(sent(exact, "token")), exact.errors) == (1, [])


def test_the_new_pair_is_on_disk_before_it_is_used(exact, bench, connector, call, clock):
    clock.advance(700)
    exact.fail("act_then_hang", path="token")
    with ThreadPoolExecutor() as pool, closing(bench.deployment.store.database.connect()) as db:
        reply = pool.submit(call.ask, "balance")
        exact.wait_for(lambda: exact.oauth.refreshes)
        db.execute("BEGIN IMMEDIATE")  # It can be had, so no transaction spans the request.
        exact.release()
        with pytest.raises(TimeoutError):
            exact.wait_for(2, timeout_s=0.15)
        db.rollback()
        assert reply.result().status == "ok"
    assert connector.api.tokens.grants.current().access_token == exact.requests[1].bearer


def test_a_pair_that_cannot_be_stored_is_held_until_it_can(
    exact, bench, connector, call, clock, monkeypatch
):
    grants, refusals = connector.api.tokens.grants, iter([True])
    keep = grants.keep

    def full_disk(db):
        raise sqlite3.OperationalError("database or disk is full")

    def keep_at_second_try(grant):
        if next(refusals, False):
            bench.deployment.store.database.commit(full_disk)
        keep(grant)

    monkeypatch.setattr(grants, "keep", keep_at_second_try)
    clock.advance(700)
    assert call.ask("balance").status == "ok"
    assert len(sent(exact, "token")) == 1


def test_a_refresh_finishes_after_its_asker_has_gone(exact, bench, connector, call, clock):
    clock.advance(700)
    exact.fail("act_then_hang", path="token")
    with pytest.raises(Unavailable, match="still refreshing"):
        bench.deployment.run_task(connector.warm, limit_s=0.05)
    exact.wait_for(lambda: exact.oauth.refreshes)
    exact.release()
    assert call.ask("balance").status == "ok"
    assert len(sent(exact, "token")) == 1


def test_a_caller_does_not_wait_while_the_old_token_still_works(exact, call, clock):
    clock.advance(575)
    exact.fail("hang", path="token")
    assert call.ask("balance").status == "ok"
    exact.wait_for(lambda: sent(exact, "token"))
    exact.release()
    clock.advance(30)
    assert call.ask("balance").status == "ok"
    assert (exact.oauth.refreshes, exact.errors) == (1, [])


def test_the_worker_replaces_each_token_in_its_last_half_minute(exact, bench, clock):
    clock.advance(545)
    pass_time(bench, clock, 25, step_s=5)
    assert sent(exact, "token") == []
    pass_time(bench, clock, 5, step_s=5)
    assert (exact.oauth.refreshes, exact.errors) == (1, [])


def test_the_chain_outlives_quiet_months(exact, bench, call, clock):
    pass_time(bench, clock, 100 * 86400, step_s=20 * 86400)
    assert (call.ask("balance").status, exact.errors) == ("ok", [])


def test_the_start_of_a_call_refreshes_for_its_first_question(exact, bench, clock):
    clock.advance(700)
    bench.call().event("call.started")
    bench.wait()
    assert exact.oauth.refreshes == 1


@pytest.mark.parametrize("jump_s", [3600, -3600])
def test_a_jump_of_our_clock_causes_no_early_refresh(exact, bench, call, clock, jump_s):
    exact.oauth._clock = lambda: clock.time() - jump_s
    clock.jump(jump_s)
    assert (call.ask("balance").status, sent(exact, "token")) == ("ok", [])
    clock.advance(700)
    assert (call.ask("balance").status, exact.errors) == ("ok", [])


def test_after_a_suspend_one_refusal_shows_that_time_has_passed(exact, call, clock):
    clock.jump(3600)
    assert [call.ask("balance").status for _ in range(2)] == ["unavailable", "ok"]
    assert len(exact.errors) == 1


@pytest.mark.parametrize("fault", ["reset", "html", 503])
def test_a_refresh_that_did_not_happen_is_tried_again(exact, bench, call, clock, fault):
    clock.advance(700)
    exact.fail(fault, path="token")
    assert [call.ask("balance").status for _ in range(3)] == ["unavailable"] * 3
    clock.advance(5)
    assert call.ask("balance").status == "ok"
    assert (len(sent(exact, "token")), reconnect(bench)) == (2, None)


def test_a_long_outage_spares_the_token_endpoint_but_not_at_callers_cost(exact, bench, call, clock):
    clock.advance(700)
    exact.maintenance = True
    pass_time(bench, clock, 1800, step_s=30)
    assert len(sent(exact, "token")) < 10
    exact.maintenance = False
    clock.advance(30)
    assert call.ask("balance").status == "ok"


def test_a_lost_reply_is_survived_where_the_old_token_is(exact, bench, call, clock):
    clock.advance(700)
    exact.fail("act_then_drop", path="token")
    call.ask("balance")
    clock.advance(5)
    survived = call.ask("balance").status == "ok"
    assert survived == exact.quirks.old_token_survives == (not reconnect(bench))


def test_a_refusal_of_the_refresh_is_not_repeated_soon(exact, bench, call, clock):
    early = {"error": "access_denied", "error_description": "access_token not expired"}
    exact.fail(Response.json(early, exact.quirks.too_early_status), path="token")
    clock.advance(500)
    for _ in range(4):
        clock.advance(200)
        call.ask("balance")
    assert (len(sent(exact, "token")), reconnect(bench)) == (1, None)
    clock.advance(400)
    assert call.ask("balance").status == "ok"


@pytest.mark.parametrize("death", ["revoked", "unused for a month"])
def test_a_dead_chain_says_how_to_reconnect_and_stops_asking(
    exact, bench, connector, call, elsewhere, clock, death
):
    if death == "revoked":
        exact.oauth.revoke()
        call.ask("balance"), call.ask("balance")
    clock.advance(31 * 86400)
    assert call.ask("balance").status == "unavailable"
    assert len(exact.errors) == len(exact.requests) == 1 + (death == "revoked")
    exact.requests.clear()
    pass_time(bench, clock, 7200, step_s=3600)
    assert (elsewhere().ask("balance").status, exact.requests) == ("unavailable", [])
    assert "midcall connect exact" in reconnect(bench)
    with pytest.raises(Unavailable, match="midcall connect exact"):
        live(bench, connector.probe)
    authorise(bench.deployment, exact)
    assert (call.ask("balance").status, reconnect(bench)) == ("ok", "")


def test_a_corrected_secret_needs_no_new_consent(exact, bench, call, elsewhere, clock):
    wrong = environment(exact) | {"MIDCALL_EXACT_CLIENT_SECRET": "mistyped"}
    mistaken = elsewhere(load_settings(bench.home, wrong))
    for _ in range(3):
        clock.advance(1000)
        assert mistaken.ask("balance").status == "unavailable"
    assert "MIDCALL_EXACT_CLIENT_SECRET" in reconnect(bench)
    assert (call.ask("balance").status, reconnect(bench), len(exact.errors)) == ("ok", "", 1)


def test_a_deployment_that_was_never_connected_says_so(exact, deploy):
    bench = deploy(box, **environment(exact))
    bench.work()
    assert ("midcall connect exact" in reconnect(bench), exact.requests) == (True, [])


REFRESHER = """
import sys
from pathlib import Path
from midcall import Toolbox, create_app
from midcall.settings import load_settings

app = create_app(Toolbox(), load_settings(Path(sys.argv[1])))
deployment = app.extensions["midcall"].deployment
deployment.run_task(deployment.wiring.connectors["exact"].warm)
"""


def test_a_process_killed_while_refreshing_holds_up_nobody(exact):
    with ExactOnline(exact.quirks).sample() as real, Bench(box, env=environment(real)) as bench:
        authorise(bench.deployment, real, age_s=700)
        # Once Exact has acted, only an old token that survives can save the chain.
        real.fail("act_then_hang" if real.quirks.old_token_survives else "reset", path="token")
        real.latency_s = 0.1
        command = [sys.executable, "-c", REFRESHER, bench.home]
        root = Path(__file__).parents[2]
        with subprocess.Popen(command, env=environment(real), cwd=root) as process:
            real.wait_for(1, timeout_s=30)
            process.kill()
        real.wait_for(lambda: real.oauth.refreshes or not real.in_flight)
        real.latency_s = 0
        call = bench.call().verify(customer(real.tables["Accounts"][0]))
        assert (call.ask("balance").status, real.errors) == ("ok", [])


def test_the_chain_outlives_an_answer_with_only_a_refresh_token(exact, bench, call, clock):
    clock.advance(3600)
    only = {"access_token": None, "refresh_token": exact.issue_tokens().refresh_token}
    exact.fail(Response.json(only), path="token")
    assert call.ask("balance").status == "unavailable"
    clock.advance(600)
    assert call.ask("balance").status == "ok"
