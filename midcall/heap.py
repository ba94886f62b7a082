"""Keeping a process with hundreds of threads small."""

import ctypes
import platform

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """glibc spreads threads over many heaps, and each keeps the most that it ever held."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
