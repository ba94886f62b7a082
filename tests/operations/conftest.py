import pytest

from tests.operations.shop import toolbox


@pytest.fixture
def sent():
    """The notes that the outside world has been given."""
    return []


@pytest.fixture
def box(sent):
    return toolbox(sent)


@pytest.fixture
def bench(deploy, box):
    return deploy(box)
