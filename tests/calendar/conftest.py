import subprocess
import sys

import pytest

from tests.calendar.hosts import PASSWORD, USER, BuiltIn, Google, Radicale
from tests.waiting import free_port, is_listening, until
from tools import box


@pytest.fixture(scope="session")
def radicale_port(tmp_path_factory):
    folder = tmp_path_factory.mktemp("radicale")
    (folder / "users").write_text(f"{USER}:{PASSWORD}\n", encoding="utf-8")
    port = free_port()
    options = f"""--server-hosts 127.0.0.1:{port} --storage-filesystem-folder {folder / "data"}
        --auth-type htpasswd --auth-htpasswd-filename {folder / "users"} --auth-delay 0
        --auth-htpasswd-encryption plain --logging-level error"""
    command = [sys.executable, "-m", "radicale", "--config", "", *options.split()]
    with subprocess.Popen(command) as process:
        try:
            until(lambda: is_listening(port) or process.poll() is not None, timeout_s=30)
            assert process.poll() is None, "Radicale stopped"
            yield port
        finally:
            process.terminate()


@pytest.fixture
def built_in():
    return BuiltIn()


@pytest.fixture
def caldav(radicale_port):
    host = Radicale(radicale_port)
    with host.server:
        yield host


@pytest.fixture
def google(clock, tmp_path):
    host = Google(clock, tmp_path)
    with host.server:
        yield host


@pytest.fixture(params=["built_in", "caldav", "google"])
def host(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["caldav", "google"])
def outside(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def business(deploy, built_in):
    """Deploy the shipped tools. `toml` continues the [calendar] table."""

    def business(host=built_in, toml="", **env):
        return deploy(box, f"[calendar]\n{host.toml}{toml}", **host.env | env)

    return business
