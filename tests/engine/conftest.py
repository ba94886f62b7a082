from concurrent.futures import ThreadPoolExecutor

import pytest

from midcall import Toolbox
from midcall.sandbox import AnySystem
from tests.engine.desk import SECRET, Desk, Directory


@pytest.fixture
def box():
    return Toolbox()


@pytest.fixture
def server():
    """A business system that never deduplicates."""
    with AnySystem() as server:
        yield server


@pytest.fixture
def erp(box, server):
    return box.system("erp", url=server.url)


@pytest.fixture
def open_desk(box, deploy, server):
    """Deploy the box once its tools are declared."""
    yield lambda toml="": Desk(deploy(box, toml, MIDCALL_TOOLS_SECRET=SECRET))
    server.heal()


@pytest.fixture
def directory(monkeypatch):
    """The deployment's only connector is a list of two customers."""
    monkeypatch.setattr(
        "midcall.systems.connector.Wiring.connect",
        lambda wiring, _: wiring.connectors.update(list=Directory()),
    )


@pytest.fixture
def threads():
    with ThreadPoolExecutor(32) as threads:
        yield threads
