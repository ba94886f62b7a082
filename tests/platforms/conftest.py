import threading
from functools import partial

import pytest
from werkzeug.serving import make_server

from tests.platforms.shop import ENV, Agent, Shop


@pytest.fixture
def shop():
    shop = Shop()
    yield shop
    shop.unstuck.set()


@pytest.fixture
def serve(deploy, shop):
    """Deploy the shop with the secret of one platform, and return an agent on it."""

    def serve(name, toml="", secret=None, **env):
        variable = f"MIDCALL_{name.upper()}_SECRET"
        return Agent(deploy(shop.box, toml, **{variable: ENV[variable]} | env), name, secret)

    return serve


@pytest.fixture
def listen():
    """Put an app on a real socket, and return its address."""
    servers = []

    def listen(app):
        servers.append(server := make_server("127.0.0.1", 0, app, threaded=True))
        threading.Thread(target=partial(server.serve_forever, 0.01), daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}"

    yield listen
    for server in servers:
        server.shutdown()
