"""Ten million logged invocations: every listing, and the call path beside an empty database.

Filling takes 8 GB and about twenty minutes. BENCH_DATABASE names a file to keep for the next run.
"""

import os
import subprocess
import sys
from statistics import median
from tempfile import TemporaryDirectory

from bench import load
from bench.stage import stage
from bench.throughput import beside

ROUNDS = 5
FIGURES = ["one read, median µs", "reads a second", "one write, median µs", "writes a second"]


def measure():
    with TemporaryDirectory() as folder:
        path = os.environ.get("BENCH_DATABASE", f"{folder}/large.db")
        listings = [sys.executable, "-m", "bench.record", "--size=10000000", f"--database={path}"]
        subprocess.run(listings, check=False)
        rounds = [(*figures(), *figures(MIDCALL_DATABASE=path)) for _ in range(ROUNDS)]
    medians = [median(column) for column in zip(*rounds, strict=True)]
    for name, empty, large in zip(FIGURES, medians, medians[len(FIGURES) :], strict=False):
        yield f"{name:28} empty {empty:5.0f}  large {beside(large, empty)}"


def figures(**env):
    with stage(**env) as on:
        for job in (load.READ, load.WRITE):
            (alone,) = load.run(load.crowd(on.port, job, 1, 2))
            yield median(alone.ms[job[2]]) * 1000
            yield load.run(load.crowd(on.port, job, 16, 3))[0].rate
