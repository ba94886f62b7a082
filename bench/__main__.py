"""Run the measurements named, or all but the long ones (soak, large)."""

import argparse
import platform
import sys
from importlib import import_module

from bench.stage import OTHER_CORES

USUAL = [
    "throughput",
    "silence",
    "businesses",
    "pressure",
    "calls",
    "worker",
    "interfaces",
    "conversations",
]
LONG = ["soak", "large"]

parser = argparse.ArgumentParser("python -m bench", description=__doc__)
parser.add_argument("names", nargs="*", help=", ".join([*USUAL, *LONG]))
names = parser.parse_args().names or USUAL
if unknown := set(names) - {*USUAL, *LONG}:
    parser.error(f"there is no measurement {min(unknown)}")
if not OTHER_CORES:
    sys.exit("The bench needs two cores: one for the server, one for its callers.")

print(f"Python {platform.python_version()}, {platform.machine()}, {len(OTHER_CORES) + 1} cores")
for name in names:
    print(f"\n{name}")
    for line in import_module(f"bench.{name}").measure():
        print(f"  {line}", flush=True)
