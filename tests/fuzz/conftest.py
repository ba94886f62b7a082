import pytest

from tests.fuzz.fuzzer import Fuzzer


@pytest.fixture
def fuzz(request):
    option = request.config.getoption
    return Fuzzer(f"{option('seed')} {request.node.name}", option("times"))
