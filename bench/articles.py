"""The sales tools through a signed route, on a short and a long list: python -m bench.articles

Times are this process's CPU time, so they include the stand-in's, and no network.
"""

import tracemalloc
from contextlib import ExitStack
from datetime import UTC, datetime
from itertools import count
from random import Random
from statistics import median
from time import process_time

from tabulate import tabulate

from midcall.business.articles import Article
from midcall.connectors.exact.stand_in import ExactOnline
from midcall.connectors.shopify.stand_in import Shopify
from midcall.connectors.woocommerce.stand_in import WooCommerce
from midcall.features.sales.stored import StoredArticles
from midcall.matching import NameIndex
from midcall.testing import Bench, FakeClock
from midcall.toolbox.call import Line
from tests.engine.desk import SECRET, Desk
from tests.exact.helpers import authorise, customer, environment
from tests.sales.helpers import copy_articles, shop_environment
from tests.waiting import until_idle
from tools import box

TIMES = 30
THINGS = "bolt washer hinge bracket cable hose valve clamp filter bearing gasket spring"
KINDS = "steel brass zinc nylon black white heavy light flat round"
WANTED = "Oak curtain rail 240 cm"


def names(size: int) -> list[str]:
    """Makes, things, kinds and sizes, as a hardware wholesaler has them."""
    pick = Random(1)
    syllables = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
    makes = ["".join(pick.choices(syllables, k=3)) for _ in range(size // 20)]
    return [WANTED] + [
        f"{pick.choice(makes)} {pick.choice(KINDS.split())} {pick.choice(THINGS.split())} "
        f"{pick.randrange(3, 30)} x {pick.randrange(10, 400)} mm"
        for _ in range(size - 1)
    ]


def measure(vendor: str, size: int, stack: ExitStack) -> dict[str, float]:
    clock = FakeClock(datetime(2027, 3, 1, 9, tzinfo=UTC))
    desk, account = deploy(vendor, size, stack, clock)
    calls = count()

    def timed(tool: str, status: str, *turns: dict[str, object], times: int = TIMES) -> float:
        """The last of a call's turns."""
        spent = []
        for _ in range(times):
            call, caller = f"c{next(calls)}", f"+3162{next(calls):07}"
            if account:
                line = desk.deployment.call(Line("tools", call, caller))
                desk.deployment.store.calls.verify(line, account)
            for arguments in turns:
                began = process_time()
                heard = desk.ask(tool, call=call, caller=caller, **arguments)
                last = process_time() - began
                until_idle(desk.deployment)  # Reading ahead.
            spent.append(last)
            assert heard.status == status, heard
            clock.advance(4)
        return median(spent) * 1000

    found = {
        "First question of a process": timed("check_stock", "ok", {"article": WANTED}, times=1),
        "`check_stock`, by name": timed("check_stock", "ok", {"article": "oak curtain rail"}),
        "`check_stock`, misheard": timed("check_stock", "question", {"article": "curtian rails"}),
        "`check_stock`, many fit": timed("check_stock", "question", {"article": "bolts"}),
    }
    wish: dict[str, object]
    if account:
        tool, done, wish = "place_order", "ok", {"items": [{"article": WANTED, "quantity": 2}]}
    else:
        tool, done = "request_order_change", "queued"
        wish = {"change": "return", "details": "The rail", "number": "1042", "postcode": "1012 AB"}
    found[f"`{tool}`, read-back"] = timed(tool, "read_back", wish)
    found[f"`{tool}`, after the yes"] = timed(tool, done, wish, wish | {"confirmed": True})
    tracemalloc.start()
    index = NameIndex((n for _, n in StoredArticles(desk.database).names()), "en")
    found["The index, MB"] = (tracemalloc.get_traced_memory()[0] + 4 * size) / 2**20
    tracemalloc.stop()
    assert index.find(WANTED).total == 1
    return found


def deploy(vendor: str, size: int, stack: ExitStack, clock: FakeClock):
    """Only the wanted article is in the stand-in, whose searches would be what is timed."""
    kinds = {"Exact": ExactOnline, "Shopify": Shopify, "WooCommerce": WooCommerce}
    system, account = stack.enter_context(kinds[vendor](clock=clock.time)), None
    if vendor == "Exact":
        account = customer(system.add_customer(1001))
        system.add_item("1", WANTED, 20, stock=5)
        env, toml = environment(system), "[sales]\ntake_orders = true"
    else:
        system.scopes = ("read_orders", "read_products")
        system.add_product(WANTED, "20.00", 5)
        system.add_order("#1042" if vendor == "Shopify" else 1042, postcode="1012 AB")
        env, toml = shop_environment(system), "[sales]"
    bench = stack.enter_context(Bench(box, toml, env | {"MIDCALL_TOOLS_SECRET": SECRET}, clock))
    if account:
        authorise(bench.deployment, system)
    copy_articles(bench)
    others = [Article(f"x{n}", name, f"A{n}") for n, name in enumerate(names(size)[1:])]
    StoredArticles(bench.deployment.store.database).put(others, 1)
    return Desk(bench), account


if __name__ == "__main__":
    columns = {}
    runs = [("Exact", 100), ("Exact", 100), ("Exact", 100_000)]  # The first pays for the imports.
    runs += [(shop, size) for shop in ("Shopify", "WooCommerce") for size in (100, 100_000)]
    for vendor, size in runs:
        with ExitStack() as stack:
            columns[f"{vendor}, {size:,}"] = measure(vendor, size, stack)
    labels = dict.fromkeys(label for column in columns.values() for label in column)
    rows = [[label, *(each.get(label) for each in columns.values())] for label in labels]
    print(tabulate(rows, ["ms", *columns], "github", floatfmt=".1f"))
