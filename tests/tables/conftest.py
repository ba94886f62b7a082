import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path
from uuid import uuid4

import psycopg
import pytest

from midcall.connectors.sheets.stand_in import GoogleSheets
from midcall.sandbox import AnySystem
from tests.tables.places import Address, CsvFile, Database, Sheet, Workbook
from tests.waiting import until
from tools import box


@pytest.fixture(scope="session")
def postgres_folder():
    """A server of our own, with only a socket in that folder. As root it runs as nobody."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), default=Path())
    user = {"user": "nobody"} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory(prefix="midcall-pg-") as folder:
        if user:
            shutil.chown(folder, **user)
        options = {"cwd": folder, "stdout": subprocess.DEVNULL, **user}
        create = [
            programs / "initdb",
            "--no-sync",
            "-A",
            "trust",
            "-U",
            "test",
            "-E",
            "UTF8",
            "data",
        ]
        subprocess.run(create, check=True, **options)
        serve = [programs / "postgres", "-F", "-D", "data", "-h", "", "-k", folder]
        with subprocess.Popen(serve, stderr=subprocess.DEVNULL, **options) as server:
            try:
                ready = [programs / "pg_isready", "-q", "-h", folder]
                until(lambda: subprocess.run(ready).returncode == 0)
                yield folder
            finally:
                server.send_signal(signal.SIGQUIT)


@pytest.fixture
def postgresql(postgres_folder):
    schema = f"test_{uuid4().hex}"
    url = f"postgresql://test@/postgres?host={postgres_folder}&options=-csearch_path%3D{schema}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {schema}")
        yield Database(url, connection, "%s")


@pytest.fixture
def sqlite(tmp_path):
    with closing(sqlite3.connect(tmp_path / "it.db", isolation_level=None)) as connection:
        connection.execute("PRAGMA synchronous = OFF")
        yield Database(f"sqlite:///{tmp_path}/it.db", connection, "?")


@pytest.fixture
def sheet(tmp_path, clock):
    with GoogleSheets(clock=clock.time) as google:
        yield Sheet(google, google.save_key(tmp_path / "key.json"))


@pytest.fixture
def url():
    with AnySystem(lambda request: address.answer(request)) as server:
        yield (address := Address(server))


@pytest.fixture
def csv(tmp_path):
    return CsvFile(tmp_path / "it.csv")


@pytest.fixture
def workbook(tmp_path):
    return Workbook(tmp_path / "it.xlsx")


@pytest.fixture
def on(deploy):
    """Deploy tools with a place as the table `it`."""

    def on(place, tools, table="", **env):
        return deploy(box, f"[tables.it]\n{table}\n{place.settings}\n{tools}", **env)

    return on
