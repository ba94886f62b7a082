import multiprocessing
import sqlite3
from contextlib import closing
from functools import partial

import pytest

from midcall.settings import SettingsError
from midcall.store import migrate


@pytest.fixture
def database(tmp_path):
    migrate.prepare(tmp_path / "midcall.db")
    return tmp_path / "midcall.db"


@pytest.fixture
def add_migration(database, tmp_path, monkeypatch):
    monkeypatch.setattr(migrate, "MIGRATIONS", tmp_path)

    def add_migration(sql):
        number = query(database, "PRAGMA user_version")[0][0] + len([*tmp_path.glob("*.sql")]) + 1
        (tmp_path / f"{number:04}_step.sql").write_text(sql)
        return number

    return add_migration


def query(database, sql):
    with closing(sqlite3.connect(database)) as db:
        return db.execute(sql).fetchall()


def test_migrations_apply_once_and_in_order_when_processes_start_together(database, add_migration):
    add_migration("CREATE TABLE IF NOT EXISTS ran (step); INSERT INTO ran VALUES ('first');")
    last = add_migration("INSERT INTO ran VALUES ('second'); -- A closing comment.")
    context = multiprocessing.get_context("fork")
    together = context.Barrier(8)

    def start():
        together.wait()
        migrate.prepare(database)

    processes = [context.Process(target=start) for _ in range(8)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert {process.exitcode for process in processes} == {0}
    assert query(database, "SELECT * FROM ran") == [("first",), ("second",)]
    assert query(database, "PRAGMA user_version") == [(last,)]


def test_a_failing_migration_leaves_the_database_whole(database, add_migration):
    before = query(database, "SELECT * FROM sqlite_schema, pragma_user_version")
    add_migration("DROP TABLE writes; SELECT * FROM absent;")
    with pytest.raises(SettingsError, match="no such table: absent"):
        migrate.prepare(database)
    assert query(database, "SELECT * FROM sqlite_schema, pragma_user_version") == before


@pytest.mark.parametrize(("version", "cause"), [(9999, "Upgrade midcall"), (0, "another program")])
def test_a_newer_or_foreign_database_is_refused_untouched(database, version, cause):
    query(database, "PRAGMA journal_mode = DELETE")
    query(database, f"PRAGMA user_version = {version}")
    before = database.read_bytes()
    with pytest.raises(SettingsError, match=cause):
        migrate.prepare(database)
    assert database.read_bytes() == before


def test_nothing_is_migrated_under_a_server_that_still_runs(database, add_migration, monkeypatch):
    monkeypatch.setattr(sqlite3, "connect", partial(sqlite3.connect, timeout=0))
    number = add_migration("DROP TABLE writes;")
    with closing(sqlite3.connect(database)) as server:
        server.execute("SELECT * FROM writes").fetchall()
        with pytest.raises(SettingsError, match="an older midcall is using it"):
            migrate.prepare(database)
        assert server.execute("SELECT * FROM writes").fetchall() == []
    migrate.prepare(database)
    assert query(database, "PRAGMA user_version") == [(number,)]
