import gc
import threading
from contextlib import ExitStack
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import settings
from werkzeug.serving import make_server

from midcall.testing import Bench, FakeClock

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

MONDAY = datetime(2027, 3, 1, 10, tzinfo=ZoneInfo("Europe/Amsterdam"))


def pytest_addoption(parser):
    parser.addoption("--seed", type=int, default=1, help="for tests/fuzz: other inputs")
    parser.addoption("--times", type=int, default=1, help="for tests/fuzz: so many times as many")


@pytest.fixture(scope="module", autouse=True)
def frozen_heap():
    """As in the server. With the vendors' SDKs loaded, a full collection outlasts a deadline."""
    gc.collect()
    gc.freeze()


@pytest.fixture
def clock():
    return FakeClock(MONDAY)


@pytest.fixture
def deploy(clock):
    """Deploy a toolbox in Amsterdam, on Monday 1 March 2027 at ten."""
    with ExitStack() as stack:

        def deploy(box, toml="", **env):
            env = {"MIDCALL_TIMEZONE": "Europe/Amsterdam"} | env
            return stack.enter_context(Bench(box, toml, env, clock, allow=box.services))

        yield deploy


@pytest.fixture
def listen():
    """Put an app on a real socket, and return its address."""
    servers = []

    def listen(app, tls=None):
        servers.append(server := make_server("127.0.0.1", 0, app, threaded=True, ssl_context=tls))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        return f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"

    yield listen
    for server in servers:
        server.shutdown()
