"""Waiting for what another thread or process does, and for the port that it does it on."""

import socket
import time


def until(condition, timeout_s=60):
    end = time.monotonic() + timeout_s
    while not (found := condition()):
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.01)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def until_idle(deployment):
    """Wait for what runs in the background. Unlike `Bench.wait`, it keeps the pool's threads."""
    until(lambda: not any(deployment.pool.lanes.values()))
