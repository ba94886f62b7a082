"""How fast the worker drains its queue, and how soon it starts a write."""

import time

from bench import load
from bench.load import percentile
from bench.stage import resident_mb, stage
from tests.waiting import until

SLOW = ("slow_callback", {"topic": "slow"}, load.WRITE[2])


def measure():
    for name, redis in (("on RQ", True), ("without Redis", False)):
        with stage() as on:
            if not redis:
                del on.env["MIDCALL_REDIS_URL"]
            load.run(load.crowd(on.port, load.WRITE, 16, 3))
            worker = on.python("bench.apps.ours")
            until(lambda: drained(on))
            ((count, seconds),) = on.rows(
                "SELECT count(*), max(updated_at) - min(updated_at) FROM writes"
            )
            yield f"{name}: {count / seconds:.0f} writes a second, {resident_mb(worker):.0f} MB"
            yield f"  from stored to done, idle: {delay(on)}"
            load.run(load.crowd(on.port, SLOW, 16, 0.2, warm_s=0))
            yield f"  the same, behind hundreds of writes to a hung system: {delay(on)}"


def drained(on):
    time.sleep(0.2)
    return not on.rows(
        "SELECT 1 FROM writes WHERE tool = 'request_callback' AND state = 'queued' LIMIT 1"
    )


def delay(on):
    since = time.time()
    load.run(load.crowd(on.port, load.WRITE, 1, 4, warm_s=0, pause_s=0.037))
    until(lambda: drained(on))
    sql = f"SELECT (updated_at - created_at) * 1000 FROM writes WHERE created_at > {since}"
    ms = [row[0] for row in on.rows(sql)]
    return f"median {percentile(ms, 0.5):.0f} ms, slowest {max(ms):.0f} ms"
