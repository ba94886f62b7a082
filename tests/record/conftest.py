import pytest

from tests.record.shop import toolbox


@pytest.fixture
def done():
    return []


@pytest.fixture
def shop(deploy, done):
    return deploy(toolbox(done), MIDCALL_METRICS_TOKEN="scraper")


@pytest.fixture(params=["from the log", "from the index"])
def settle(request, shop):
    """Results must be the same whether or not the worker has indexed them."""
    return shop.wait if request.param == "from the log" else shop.work
