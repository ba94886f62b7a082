import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest
from click.testing import CliRunner

from midcall.cli.backup import restore
from midcall.engine.write_runner import WriteRunner
from tests.operations.shop import rows, run
from tests.operations.test_privacy import ANNA, BERT, forget, live_a_little


@pytest.fixture
def file(tmp_path):
    return tmp_path / "my backup?.db"


@pytest.fixture
def run_restore(bench, monkeypatch):
    """As `midcall restore` runs: without the app."""
    monkeypatch.chdir(bench.home)

    def run_restore(file):
        bench.deployment.close()
        return CliRunner().invoke(restore, [str(file)])

    return run_restore


def test_a_backup_under_load_is_consistent_private_and_alone(bench, file):
    started, stop = threading.Event(), threading.Event()

    def ring():
        while not stop.is_set():
            assert bench.call().ask("note", text="x").status == "queued"
            started.set()

    caller = threading.Thread(target=ring)
    caller.start()
    started.wait()
    results = [run(bench, "backup", file) for _ in range(3)]
    stop.set()
    caller.join()
    assert [result.exit_code for result in results] == [0, 0, 0]
    assert "midcall.db.key too" in results[0].output
    assert (list(file.parent.iterdir()), file.stat().st_mode & 0o777) == ([file], 0o600)
    with closing(sqlite3.connect(file)) as db:
        ids = db.execute("SELECT id FROM writes ORDER BY 1").fetchall()
        assert ids == db.execute("SELECT write_id FROM invocations ORDER BY 1").fetchall() != []
    assert rows(bench, "SELECT DISTINCT state FROM writes") == [("queued",)]


def test_a_backup_that_runs_out_of_room_leaves_the_last_one_whole(bench, file):
    run(bench, "backup", file)
    before = file.read_bytes()
    limited = (
        "import resource; from midcall.cli.backup import backup;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (65536, 65536)); backup()"
    )
    command = [sys.executable, "-B", "-c", limited, file]
    result = subprocess.run(command, cwd=bench.home, capture_output=True, text=True)
    assert result.stderr.startswith("Error: No backup was made")
    assert (list(file.parent.iterdir()), file.read_bytes()) == ([file], before)


@pytest.mark.parametrize("name", ["midcall.db", "midcall.db.key", "midcall.toml", "absent/x.db"])
def test_a_backup_overwrites_nothing_but_a_backup(deploy, box, name):
    bench = deploy(box, 'name = "Shop"')
    result = run(bench, "backup", bench.home / name)
    assert result.exit_code == 1
    assert "No backup was made" in result.output


def test_a_database_that_came_from_a_backup_is_not_taken_for_one(bench, run_restore, file):
    run(bench, "backup", file)
    run_restore(file)
    bench.call().ask("note", text="since")
    bench.deployment.close()
    shutil.copy(bench.home / "midcall.db", file)
    assert "is not a backup" in run(bench, "backup", file).output


def test_a_missing_folder_is_not_taken_for_a_file(bench, tmp_path):
    result = bench.app.test_cli_runner().invoke(args=["backup", f"{tmp_path}/missing/"])
    assert "no folder" in result.output
    assert not (tmp_path / "missing").exists()


def test_a_backup_into_a_folder_gets_a_dated_name(bench, tmp_path):
    run(bench, "backup", tmp_path)
    assert len(list(tmp_path.glob("midcall-*-*.db"))) == 1


@pytest.mark.parametrize("way", ["restore", "copied by hand", "restore of a plain copy"])
def test_no_write_runs_twice_after_going_back(bench, run_restore, file, clock, sent, way):
    ledger, call = bench.deployment.store.ledger, bench.call()
    for tool, text in [("note", "a"), ("checked_note", "b"), ("held_note", "c"), ("note", "d")]:
        call.ask(tool, text=text)
    call.ask("checked_note", text="never sent")
    ledger.start([4], lease_s=35)
    if way == "restore of a plain copy":
        bench.deployment.close()
        shutil.copy(bench.home / "midcall.db", file)
    else:
        run(bench, "backup", file)
    sent += "abcd"  # What happened after the backup.

    if way == "copied by hand":
        bench.deployment.close()
        shutil.copy(file, bench.home / "midcall.db")
    else:
        assert "5 writes may have happened since" in run_restore(file).output
    WriteRunner(bench.deployment, lambda: None).perform([1, 2, 3, 4, 5, 99])  # Ids still in Redis.
    call.event("call.ended")
    bench.work()
    assert sent == [*"abcd"]
    for _ in range(4):
        clock.advance(200)
        bench.work()
    assert sent == [*"abcd", "never sent"]
    states = [state for (state,) in rows(bench, "SELECT state FROM writes ORDER BY id")]
    assert states == ["unknown", "done", "unknown", "unknown", "done"]


def test_a_failed_write_that_staff_may_have_done_since_is_not_called_undone(
    bench, run_restore, file, clock
):
    bench.call().ask("checked_note", text="refuse")
    bench.work()
    run(bench, "backup", file)
    run_restore(file)
    for _ in range(2):
        clock.advance(200)
        bench.work()
    assert rows(bench, "SELECT attention FROM writes") == [("unknown",)]


def test_a_restore_is_refused_while_the_database_is_open(bench, file):
    run(bench, "backup", file)
    bench.call().ask("note", text="since")
    command = [sys.executable, "-m", "midcall", "restore", file]
    result = subprocess.run(command, cwd=bench.home, capture_output=True, text=True)
    assert "Stop the server" in result.stderr
    assert (result.returncode, rows(bench, "SELECT count(*) FROM writes")) == (1, [(1,)])


@pytest.mark.parametrize("damaged", [False, True])
def test_a_restore_keeps_the_database_that_it_replaces(bench, run_restore, file, damaged):
    run(bench, "backup", file)
    bench.call().ask("note", text="since")
    bench.deployment.close()
    if damaged:
        (bench.home / "midcall.db").write_bytes(b"damaged" * 1000)
    before = (bench.home / "midcall.db").read_bytes()
    assert run_restore(file).exit_code == 0
    (kept,) = bench.home.glob("midcall.db.replaced-*")
    assert kept.read_bytes() == before
    assert rows(bench, "SELECT * FROM writes") == []
    assert rows(bench, "PRAGMA journal_mode") == [("wal",)]


def test_who_was_forgotten_since_is_erased_again(bench, run_restore, file, clock):
    live_a_little(bench, ANNA, "Annabel")
    live_a_little(bench, BERT, "Bert")
    run(bench, "backup", file)
    clock.advance(60)
    forget(bench, ANNA)
    bench.deployment.close()
    (bench.home / "midcall.db").unlink()
    assert "erased again: 1 number" in run_restore(file).output
    left = b"".join(each.read_bytes() for each in bench.home.glob("midcall.db*"))
    assert b"Annabel" not in left and b"612345678" not in left
    assert rows(bench, "SELECT DISTINCT caller FROM invocations") == [(BERT,)]
    assert rows(bench, "SELECT value FROM facts WHERE name = 'resumed.at'") == [(0,)]


@pytest.mark.parametrize(
    ("number", "written"),
    [(ANNA, "06-12 34 56 78, 2 times"), ("+442079460958", "+44 (0)20 7946 0958")],
)
def test_so_is_a_number_that_only_another_callers_waiting_write_has(
    bench, run_restore, file, clock, sent, number, written
):
    bench.call(BERT).ask("checked_note", text=f"Ring {written}")
    run(bench, "backup", file)
    forget(bench, number)
    (bench.home / "midcall.toml").write_text('region = "NL"')
    run_restore(file)
    for _ in range(3):
        clock.advance(200)
        bench.work()
    ((arguments, attention),) = rows(bench, "SELECT arguments, attention FROM writes")
    assert ("Ring (erased)" in arguments, attention, sent) == (True, "unknown", [])


def test_who_came_back_after_being_forgotten_stays(bench, run_restore, file, clock):
    bench.call(ANNA).ask("look", text="before")
    forget(bench, ANNA)
    clock.advance(60)
    bench.call(ANNA).ask("look", text="after")
    bench.wait()
    run(bench, "backup", file)
    assert "erased" not in run_restore(file).output
    assert rows(bench, "SELECT arguments FROM invocations") == [('{"text":"after"}',)]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        ("UPDATE facts SET value = 'other' WHERE name = 'key'", "another key"),
        ("PRAGMA user_version = 9999", "Upgrade midcall"),
        ("DROP TABLE facts", "not a midcall database"),
        (None, "damaged"),
    ],
)
def test_an_unfit_backup_is_refused_and_nothing_moves(bench, run_restore, file, spoil, cause):
    run(bench, "backup", file)
    if spoil:
        with closing(sqlite3.connect(file)) as db:
            db.executescript(spoil)
    else:
        file.write_bytes(file.read_bytes()[:40000])
    bench.deployment.close()
    before = {each.name: each.read_bytes() for each in bench.home.iterdir()}
    result = run_restore(file)
    assert result.exit_code == 1
    assert cause in result.output
    assert {each.name: each.read_bytes() for each in bench.home.iterdir()} == before
