from midcall.operations.backup import restore
from midcall.operations.recovery import replace_key
from tests.exact.helpers import authorise, environment, live, pass_time
from tests.operations.shop import rows, run
from tools import box


def test_after_a_lost_key_it_asks_to_connect_and_then_finds_customers_again(
    bench, deploy, exact, smit, clock
):
    bench.work()
    settings, now = bench.deployment.settings, bench.deployment.now()
    bench.deployment.close()
    (bench.home / "midcall.db.key").unlink()
    lost, _ = replace_key(settings, now)
    assert lost.keys() == {"exact_tokens", "exact_accounts"}

    after = deploy(box, MIDCALL_DATABASE=str(bench.home / "midcall.db"), **environment(exact))
    after.work()
    assert "midcall connect exact" in " ".join(run(after, "doctor").output.split())
    connector = authorise(after.deployment, exact)
    pass_time(after, clock, 120, step_s=60)
    found = live(after, connector.by_phone, "+31655501234")
    assert [each.name for each in found] == ["Bakkerij Smit"]
    assert rows(after, "SELECT count(*) FROM exact_phones") == [(1,)]


def test_a_restore_keeps_the_token_that_still_works(bench, exact, call, clock, tmp_path):
    run(bench, "backup", tmp_path / "backup.db")
    pass_time(bench, clock, 1800, step_s=600)
    bench.deployment.close()
    restore(bench.deployment.settings, tmp_path / "backup.db", bench.deployment.now(), "me")
    pass_time(bench, clock, 600, step_s=600)
    assert (call.ask("balance").status, exact.errors) == ("ok", [])
