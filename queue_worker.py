"""This deployment's worker: `python queue_worker.py`."""

from midcall import run_worker
from tools import box

if __name__ == "__main__":
    run_worker(box)
