"""Texts that were due between a backup and its restoring."""

import shutil

import pytest

from midcall.operations.backup import restore
from midcall.store.store import Store
from tests.calendar.desk import EVA, book
from tests.texts.practice import Practice
from tests.texts.test_gateway import CHECK, PLAIN, carrier  # noqa: F401
from tools import box


def go_back(molar, backup):
    deployment = molar.deployment
    deployment.close()
    shutil.copy(backup, molar.bench.home / "midcall.db")
    Store(deployment.settings, molar.clock)  # As at a start.


@pytest.mark.parametrize("has_gone", [True, False])
@pytest.mark.parametrize("is_queued", [True, False])
def test_each_goes_once(practice, twilio, clock, tmp_path, has_gone, is_queued):
    molar = practice()
    book(call := molar.call())
    if is_queued:
        molar.new_texts()
    molar.run("backup", str(tmp_path / "backup.db"))
    if has_gone:
        assert len(molar.hang_up(call) + molar.at("2027-03-03T10:00")) == 2
    clock.advance(600 if has_gone else 2 * 86400 + 600)

    go_back(molar, tmp_path / "backup.db")
    for _ in range(4):
        molar.after(7200)
    assert len(twilio.messages) == 2
    assert molar.rows("SELECT state FROM texts") == [("sent",)] * 2


@pytest.mark.parametrize("check", ["", CHECK, CHECK.replace("{key}", "{write_key}")])
def test_a_declared_gateway_is_asked_or_else_a_person(deploy, carrier, clock, tmp_path, check):  # noqa: F811
    toml = (PLAIN.replace("{key}", "{write_key}") if "write_key" in check else PLAIN) + check
    bench = deploy(box, toml, MIDCALL_SMS_URL=carrier.url, MIDCALL_SMS_TOKEN="secret")
    molar = Practice(bench, None, clock)
    book(call := bench.call(EVA))
    call.event("call.ended")
    bench.work()
    molar.run("backup", str(tmp_path / "backup.db"))
    clock.advance(2 * 86400 + 60), bench.work(), clock.advance(600)
    assert len(carrier.sent) == 2

    go_back(molar, tmp_path / "backup.db")
    bench.work()
    assert len(carrier.sent) == 2
    reminder = molar.rows("SELECT state, for_staff FROM texts WHERE kind = 'reminder'")
    assert reminder == [("sent", 0) if check else ("skipped", 1)]


def test_a_stop_since_the_backup_holds(practice, tmp_path):
    molar = practice()
    molar.run("backup", str(tmp_path / "backup.db"))
    molar.run("texts", "stop", EVA)
    molar.deployment.close()
    restore(molar.deployment.settings, tmp_path / "backup.db", molar.deployment.now(), "me")
    assert molar.booked() == []
