"""Stopping any tool, check or lookup that goes on computing after its run's limit.

A read is stopped sooner, at its deadline. A write that is stopped here ends as unknown.
"""

import os
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from types import CodeType

from midcall.engine.interrupts import raise_in_tool
from midcall.threads import Overdue, try_to_start
from midcall.toolbox.tool import Tool

PATROL_S = 1.0
# A thread that computed for this long between two rounds is not merely waiting.
COMPUTING_S = 0.01
# A round looks this often for a moment at which the thread is in its own code.
LOOKS = 200
LOOK_S = 0.002


@dataclass(slots=True)
class WatchedWork:
    """Work in one thread, which may be stopped after `limit`, a `time.monotonic()`."""

    limit: float
    caller: CodeType
    """That of the function which called the work."""
    cpu_s: float | None = None
    is_stopped: bool = False

    def is_overdue(self) -> bool:
        return self.is_stopped


class Runaways:
    """The process's running work by thread, and the one thread that stops what overruns."""

    def __init__(self) -> None:
        self.by_thread: dict[int, WatchedWork] = {}
        self._unstarted = threading.Lock()

    def add(self, thread_id: int, running: WatchedWork) -> None:
        self.by_thread[thread_id] = running
        if self._unstarted.acquire(blocking=False):
            patrol = threading.Thread(target=self._patrol, name="runaways", daemon=True)
            if not try_to_start(patrol):
                self._unstarted.release()  # The next run tries again.

    def reset(self) -> None:
        """Start afresh in a forked child, where no thread has survived."""
        self.by_thread, self._unstarted = {}, threading.Lock()

    def _patrol(self) -> None:
        while sys.platform == "linux":  # Elsewhere, another thread's CPU time cannot be read.
            time.sleep(PATROL_S)
            for thread_id, running in self.by_thread.copy().items():
                if time.monotonic() > running.limit and self._computes(thread_id, running):
                    self._stop(thread_id, running)

    def _computes(self, thread_id: int, running: WatchedWork) -> bool:
        before = running.cpu_s
        with suppress(OSError):
            if self.by_thread.get(thread_id) is running:
                running.cpu_s = time.clock_gettime(time.pthread_getcpuclockid(thread_id))
        return before is not None and (running.cpu_s or 0) - before > COMPUTING_S

    def _stop(self, thread_id: int, running: WatchedWork) -> None:
        # midcall's own chores may take long, and are left to finish.
        running.is_stopped = _is_in_a_tool(thread_id)
        for _ in range(LOOKS):
            if self.by_thread.get(thread_id) is not running or any(
                raise_in_tool(thread_id, Overdue, caller)
                for caller in (Tool.run.__code__, running.caller)
            ):
                return
            time.sleep(LOOK_S)


def _is_in_a_tool(thread_id: int) -> bool:
    frame = sys._current_frames().get(thread_id)
    while frame and frame.f_code is not Tool.run.__code__:
        frame = frame.f_back
    return frame is not None


runaways = Runaways()
os.register_at_fork(after_in_child=runaways.reset)
