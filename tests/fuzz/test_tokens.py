"""Whatever a token endpoint answers, nothing crashes, no secret is logged, and the next works."""

import re
from itertools import count
from unittest.mock import patch

import pytest

from tests.business.conftest import *  # noqa: F403
from tests.business.vendors import ExactDivision, ShopifyShop
from tests.calendar.conftest import *  # noqa: F403
from tests.exact.helpers import authorise
from tests.fuzz.spoiling import is_grant, spoiling

# Longer than any of these tokens lasts.
A_DAY_S = 86_400
# Each stand-in's tokens end in this.
SECRET = re.compile(r"\b[0-9a-f]{32}\b|sandbox-secret")


def spoil_grants(fuzz, bench, server, ask, caplog, mend=lambda: None):
    """Each round, the endpoint's yes or no is spoilt. `mend` is what a person does after that."""
    handle = server.handle

    def refuse(request):
        request.body = request.body.replace(b"grant_type=", b"grant_type=x")
        return handle(request)

    def holds(is_refused):
        caplog.clear()
        bench.deployment.clock.advance(A_DAY_S)
        answering = patch.object(server, "handle", refuse if is_refused else handle)
        with answering, spoiling(fuzz, server, is_grant) as spoilt:
            first = ask()
            bench.wait()
            assert spoilt and first.status in ("ok", "unavailable"), first
            assert not SECRET.search(caplog.text)
        mend()
        # A token that only looks right costs one more question.
        assert ask().status == "ok" or ask().status == "ok", spoilt

    assert ask().status == "ok"
    fuzz.check(holds, lambda: fuzz.random() < 0.2, 6)


@pytest.mark.parametrize("name", ["google", "microsoft"])
def test_a_calendar_s(fuzz, request, business, name, caplog):
    bench = business(host := request.getfixturevalue(name))
    spoil_grants(fuzz, bench, host.server, lambda: bench.call().ask("free_slots"), caplog)


def test_shopify_s(fuzz, request, caplog):
    shop = ShopifyShop(request.getfixturevalue)
    numbers = count(5001)
    bench = shop.start(
        MIDCALL_SHOPIFY_TOKEN="",
        MIDCALL_SHOPIFY_CLIENT_ID=shop.server.client_id,
        MIDCALL_SHOPIFY_CLIENT_SECRET=shop.server.client_secret,
    )

    def ask():
        shop.add_order(number := next(numbers), "1012 AB")  # Shopify hides old ones.
        return bench.call().ask("order_status", number=str(number), postcode="1012 AB")

    spoil_grants(fuzz, bench, shop.server, ask, caplog)


def test_exact_s(fuzz, request, caplog):
    """The answer has the only refresh token, so a person may have to connect it again."""
    erp = ExactDivision(request.getfixturevalue)
    anna = erp.add_customer(1001, None, "1012 AB")
    bench = erp.start()

    def ask():
        return bench.call().verify(anna).ask("balance")

    spoil_grants(
        fuzz, bench, erp.server, ask, caplog, lambda: authorise(bench.deployment, erp.server)
    )
