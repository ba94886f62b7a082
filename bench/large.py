"""Ten million logged invocations: every listing, and the call path beside an empty database.

Filling takes 10 GB and about 40 minutes. BENCH_DATABASE names a file to keep for the next run.
"""

import os
import subprocess
import sys
import time
from statistics import median
from tempfile import TemporaryDirectory

from bench import load
from bench.stage import stage, wait_until

ROUNDS = 9
FIGURES = [
    "one read, median µs",
    "reads a second",
    "one write, median µs",
    "writes a second",
    "writes a second beside the worker",
    "200 writes a second, p99 µs",
]
BEHIND = """SELECT 1 FROM writes WHERE settled = 0
    UNION ALL SELECT 1 FROM invocations WHERE filed = 0 LIMIT 1"""


def measure():
    with TemporaryDirectory() as folder:
        path = os.environ.get("BENCH_DATABASE", f"{folder}/large.db")
        listings = [sys.executable, "-m", "bench.record", "--size=10000000", f"--database={path}"]
        subprocess.run(listings, check=False)
        # Round by round, so that a change in the machine's mood touches both alike.
        rounds = [(figures(), figures(MIDCALL_DATABASE=path)) for _ in range(ROUNDS)]
    for number, name in enumerate(FIGURES):
        pairs = [(empty[number], large[number]) for empty, large in rounds]
        empty, large = map(median, zip(*pairs, strict=True))
        low, *_, high = ratios = sorted(large / empty for empty, large in pairs)
        spread = f"{median(ratios):.2f}x, from {low:.2f} to {high:.2f}"
        yield f"{name:34} empty {empty:5.0f}  large {large:5.0f}  ({spread})"


def figures(**env):
    found = []
    with stage(**env) as on:

        def run(job, callers, **options):
            (result,) = load.run(load.crowd(on.port, job, callers, 2, warm_s=0.3, **options))
            return result.rate, [ms * 1000 for ms in result.ms[job[2]]]

        for job in (load.READ, load.WRITE):
            found += [median(run(job, 1)[1]), run(job, 16)[0]]
        on.python("bench.apps.ours")
        let_the_worker_catch_up(on)
        steady = load.percentile(run(load.WRITE, 4, pause_s=0.02)[1], 0.99)
        found += [run(load.WRITE, 16)[0], steady]
        let_the_worker_catch_up(on)
    return found


def let_the_worker_catch_up(on):
    wait_until(lambda: time.sleep(0.2) or not on.rows(BEHIND), 600)
