"""Ten million logged invocations: every listing, and the call path beside an empty database.

Filling takes 8 GB and about twenty minutes. BENCH_DATABASE names a file to keep for the next run.
"""

import os
import subprocess
import sys
from statistics import median
from tempfile import TemporaryDirectory

from bench.stage import OURS
from bench.throughput import ROUNDS, beside, rates


def measure():
    with TemporaryDirectory() as folder:
        path = os.environ.get("BENCH_DATABASE", f"{folder}/large.db")
        listings = [sys.executable, "-m", "bench.record", "--size=10000000", f"--database={path}"]
        subprocess.run(listings, check=False)
        rounds = [(*rates(OURS), *rates(OURS, MIDCALL_DATABASE=path)) for _ in range(ROUNDS)]
    read, write, large_read, large_write = map(median, zip(*rounds, strict=True))
    yield f"empty: read {read:5.0f}          write {write:5.0f}"
    yield f"large: read {beside(large_read, read)}  write {beside(large_write, write)}"
