from pathlib import Path
from typing import get_args

import pytest

from midcall import Customer, Reference, Toolbox
from midcall.business.orders import Order, Orders, Parcel, State
from midcall.sandbox import AnySystem
from midcall.speech import LANGUAGES
from tests.business.helpers import ANNA, at

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("state", get_args(State))
def test_every_state_of_an_order_has_its_own_words_in_every_language(with_shopify, state):
    bench = with_shopify()
    day = at(3, 4).date()
    for parcels in ([], [Parcel()], [Parcel(day, day, carrier="DHL")] * 5):
        order = Order(Reference("1042"), state, parcels, day, postcodes=["1012 AB"])
        bench.deployment.wiring.find(Orders).order = lambda number, order=order: order
        replies = {
            bench.call(ANNA, code).ask("order_status", number="1042", postcode="1012 AB")
            for code in LANGUAGES
        }
        assert [reply.status for reply in replies] == ["ok"] * len(LANGUAGES)


def test_the_manuals_own_proof_works(deploy):
    page = (ROOT / "docs/verification.md").read_text(encoding="utf-8")
    code = page.partition("```python")[2].partition("```")[0].replace("from tools import box", "")
    with AnySystem(lambda request: {"id": "7", "name": "Anna", "pin": "0412"}) as members:
        box = Toolbox()
        exec(code.replace("https://members.example", members.url), {"box": box})

        @box.read()
        def greet(customer: Customer) -> str:
            """Greet a member."""
            return f"Hello, {customer.name}."

        call = deploy(box).call()
        assert call.ask("verify_member", number="7", pin="0413").status == "refused"
        assert call.ask("greet").status == "unverified"
        call.ask("verify_member", number="7", pin="oh four one two")
        assert call.ask("greet").text == "Hello, Anna."
