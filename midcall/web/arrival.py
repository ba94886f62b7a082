"""How long a request waited inside gunicorn, which only the kernel knows."""

import socket
import struct
import sys
import time

from msgspec import Struct

# Linux's `struct tcp_info`: the state, and the milliseconds since data last came in.
_TCP_INFO = struct.Struct("B51xI")
_ESTABLISHED = 1
# Some clients close their sending half as soon as they have sent. They have not given up.
_PATIENCE_MS = 250


class Arrival(Struct, frozen=True):
    """When a request came in, and whether its client has hung up since."""

    at: float
    """On `time.monotonic()`."""
    abandoned: bool = False


def arrival(connection: socket.socket | None) -> Arrival:
    """Ask the kernel about a connection. Where it cannot tell, the request came in just now."""
    now = time.monotonic()
    if connection is None or sys.platform != "linux":
        return Arrival(now)
    try:
        info = connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _TCP_INFO.size)
    except OSError:  # A Unix socket.
        return Arrival(now)
    state, waited_ms = _TCP_INFO.unpack(info)
    return Arrival(now - waited_ms / 1000, state != _ESTABLISHED and waited_ms > _PATIENCE_MS)
