import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.calendar.hosts import PASSWORD, USER, BuiltIn, CalCom, CalDav, Google, Microsoft
from tests.waiting import free_port, is_listening, until
from tools import box


@contextmanager
def listening(port, command):
    """Run a Python module until the block ends."""
    with subprocess.Popen([sys.executable, "-m", *command.split()]) as process:
        try:
            until(lambda: is_listening(port) or process.poll() is not None, timeout_s=30)
            assert process.poll() is None, "The calendar server stopped"
            yield port
        finally:
            process.terminate()


def radicale(folder):
    port = free_port()
    (folder / "users").write_text(f"{USER}:{PASSWORD}\n", encoding="utf-8")
    command = f"""radicale --config= --server-hosts 127.0.0.1:{port}
        --storage-filesystem-folder {folder / "data"}
        --auth-type htpasswd --auth-htpasswd-filename {folder / "users"} --auth-delay 0
        --auth-htpasswd-encryption plain --logging-level error"""
    return listening(port, command)


@pytest.fixture(scope="session")
def radicale_port(tmp_path_factory):
    with radicale(tmp_path_factory.mktemp("radicale")) as port:
        yield port


@pytest.fixture(scope="session")
def xandikos_port(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("xandikos"), free_port()
    with listening(port, f"xandikos serve -d {folder} --defaults -l 127.0.0.1 -p {port}"):
        yield port


@pytest.fixture
def built_in():
    return BuiltIn()


@pytest.fixture
def caldav(radicale_port):
    host = CalDav(radicale_port, f"/{USER}")
    with host.server:
        yield host


@pytest.fixture
def xandikos(xandikos_port):
    host = CalDav(xandikos_port, "/user/calendars")
    with host.server:
        yield host


@pytest.fixture(params=["caldav", "xandikos"])
def either_caldav(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def google(clock, tmp_path):
    host = Google(clock, tmp_path)
    with host.server:
        yield host


@pytest.fixture
def microsoft(clock):
    host = Microsoft(clock)
    with host.server:
        yield host


@pytest.fixture
def calcom(clock):
    host = CalCom(clock)
    with host.server:
        yield host


@pytest.fixture(params=["built_in", "caldav", "xandikos", "google", "microsoft", "calcom"])
def host(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["caldav", "google", "microsoft", "calcom"])
def outside(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def business(deploy, built_in):
    """Deploy the shipped tools. `toml` continues the [calendar] table."""

    def business(host=built_in, toml="", **env):
        bench = deploy(box, f"[calendar]\n{host.toml}{toml}", **host.env | env)
        host.fit(bench.deployment.wiring)
        return bench

    return business
