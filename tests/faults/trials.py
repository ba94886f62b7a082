"""Running collected tests in a fork, which pays for no import and takes its damage with it."""

import os
import signal
import time
from multiprocessing import get_context
from typing import NamedTuple

FORK = get_context("fork")


class Outcome(NamedTuple):
    test: str
    passed: bool
    seconds: float
    reached: set[str]


def start(work, *arguments):
    """Do it in a fork. Gives the pipe on which its result arrives."""
    ours, theirs = FORK.Pipe(duplex=False)
    FORK.Process(target=lambda: theirs.send(work(*arguments))).start()
    theirs.close()
    return ours


def trial(items, switches, broken, patience_s):
    """Yield each test's outcome, up to the first that fails or outlasts `patience_s(test)`."""
    ours, theirs = FORK.Pipe(duplex=False)
    child = FORK.Process(target=_run, args=[items, switches, broken, theirs])
    child.start()
    os.setpgid(child.pid, child.pid)  # So that what it starts ends with it.
    theirs.close()
    try:
        for item in items:
            wait_s = patience_s(item.nodeid)
            outcome = _receive(ours, wait_s) or Outcome(item.nodeid, False, wait_s, set())
            yield outcome
            if not outcome.passed:
                return
    finally:
        os.killpg(child.pid, signal.SIGKILL)
        child.join()


def _receive(pipe, wait_s):
    try:
        return pipe.recv() if pipe.poll(wait_s) else None
    except EOFError:
        return None


def _run(items, switches, broken, pipe):
    switches.broken = broken
    for item, following in zip(items, [*items[1:], None], strict=True):
        switches.reached, started = set(), time.monotonic()
        item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        passed = not item.session.testsfailed
        pipe.send(Outcome(item.nodeid, passed, time.monotonic() - started, set(switches.reached)))
    signal.pause()
