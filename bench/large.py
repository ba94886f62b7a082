"""Ten million logged invocations: every listing, and the call path beside an empty database.

Filling takes 10 GB and about 40 minutes. BENCH_DATABASE names a file to keep for the next run.
"""

import os
import subprocess
import sys
import time
from collections import defaultdict
from statistics import median
from tempfile import TemporaryDirectory

from bench import load
from bench.stage import stage
from tests.waiting import until

ROUNDS, TURNS, TURN_S = 7, 8, 0.25
BEHIND = """SELECT 1 FROM writes WHERE settled = 0
    UNION ALL SELECT 1 FROM invocations WHERE filed = 0 LIMIT 1"""


def measure():
    figures = defaultdict(list)
    with TemporaryDirectory() as folder:
        path = os.environ.get("BENCH_DATABASE", f"{folder}/large.db")
        listings = [sys.executable, "-m", "bench.record", "--size=10000000", f"--database={path}"]
        subprocess.run(listings, check=False)
        for _ in range(ROUNDS):
            with stage() as empty, stage(MIDCALL_DATABASE=path) as large:
                for name, pair in one_round([empty, large]):
                    figures[name].append(pair)
    for name, pairs in figures.items():
        empty, large = map(median, zip(*pairs, strict=True))
        low, *_, high = ratios = sorted(large / empty for empty, large in pairs)
        spread = f"{median(ratios):.2f}x, from {low:.2f} to {high:.2f}"
        yield f"{name:34} empty {empty:5.0f}  large {large:5.0f}  ({spread})"


def one_round(stages):
    for kind, job in (("read", load.READ), ("write", load.WRITE)):
        alone, flat_out = in_turns(stages, job, 1), in_turns(stages, job, 16)
        yield f"one {kind}, median µs", [median(ms) * 1000 for ms in alone]
        yield f"{kind}s a second", [len(ms) / (TURNS * TURN_S) for ms in flat_out]
    for on in stages:
        on.python("bench.apps.ours")
    catch_up(stages)
    steady = in_turns(stages, load.WRITE, 4, pause_s=0.02)
    yield "200 writes a second, p99 µs", [load.percentile(ms, 0.99) * 1000 for ms in steady]
    yield "writes a second beside the worker", [beside_the_worker(on) for on in stages]


def in_turns(stages, job, callers, **options):
    """Each one's latencies. The turns are short, since the machine's speed drifts by the second."""
    found = {on: [] for on in stages}
    for turn in range(TURNS):
        for on in reversed(stages) if turn % 2 else stages:
            crowd = load.crowd(on.port, job, callers, TURN_S, warm_s=0.05, **options)
            found[on] += load.run(crowd)[0].ms[job[2]]
    return found.values()


def beside_the_worker(on):
    (result,) = load.run(load.crowd(on.port, load.WRITE, 16, 2, warm_s=0.3))
    catch_up([on])
    return result.rate


def catch_up(stages):
    until(lambda: time.sleep(0.2) or not any(on.rows(BEHIND) for on in stages), 600)
    os.sync()
