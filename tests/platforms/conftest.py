import pytest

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
