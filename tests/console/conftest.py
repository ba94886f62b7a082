import pytest

from tests.console.visitor import PASSWORD, Visitor
from tests.record.shop import toolbox


@pytest.fixture
def done():
    return []


@pytest.fixture
def shop(deploy, done):
    return deploy(toolbox(done), MIDCALL_CONSOLE_PASSWORD=PASSWORD)


@pytest.fixture
def sanne(shop):
    visitor = Visitor(shop)
    visitor.sign_in()
    return visitor
