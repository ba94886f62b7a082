"""The server under every stand-in: real sockets, a record of requests, and scripted faults."""

import selectors
import socket
import struct
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from typing import Any, Literal, Self, get_args
from urllib.parse import parse_qsl

from midcall.sandbox.messages import Refusal, Request, Response

Clock = Callable[[], float]
Fault = Literal["hang", "drip", "reset", "act_then_drop", "act_then_hang", "html", "endless"]

# Fast enough that no idle timeout fires: only a limit on the whole request ends a drip.
DRIP_INTERVAL_S = 0.02
HTML_PAGE = "<!DOCTYPE html><html><title>Maintenance</title><h1>Back soon</h1></html>"


@dataclass
class _Script:
    fault: Fault | Response
    times: int | None
    method: str | None
    path: str

    def matches(self, request: Request) -> bool:
        return (
            self.times != 0
            and self.method in (None, request.method)
            and self.path.lower() in request.path.lower()
        )


class StandIn:
    """Serves `handle` on a free port of 127.0.0.1 for the length of a `with` block.

    `clock` is the system's own idea of the time. Latency and faults run on the real one.
    """

    def __init__(self, *, clock: Clock = time.time, latency_s: float = 0) -> None:
        self.clock = clock
        self.latency_s = latency_s
        self.url = ""
        self.requests: list[Request] = []
        self.connections = 0
        self.in_flight = 0
        self.peak_in_flight = 0
        self._state = threading.Condition()
        self._scripts: list[_Script] = []
        self._sockets: set[socket.socket] = set()
        self._released = threading.Event()
        self._closed = threading.Event()
        self._crash: Exception | None = None

    def handle(self, request: Request) -> Response:
        """Act on one request. Runs for one request at a time."""
        raise NotImplementedError

    def answered(self, request: Request) -> None:
        """Called once a request has its response, scripted ones included."""

    def fail(
        self,
        fault: Fault | int | Response,
        times: int | None = 1,
        *,
        method: str | None = None,
        path: str = "",
    ) -> None:
        """Spoil the next `times` requests (None: all) with this method and `path` in their path.

        hang           say nothing until `release`, then act and answer
        act_then_hang  act, then say nothing until `release`
        drip           act, send a byte now and then, and finish on `release`
        reset          reset the connection without acting
        act_then_drop  act, then close the connection without answering
        html           answer 200 with a maintenance page, without acting
        endless        answer 200 with a body that never ends, without acting
        503, Response  answer that, without acting
        """
        if isinstance(fault, int):
            fault = Response(fault)
        elif fault == "html":
            fault = Response(200, HTML_PAGE, {"Content-Type": "text/html; charset=utf-8"})
        elif isinstance(fault, str) and fault not in get_args(Fault):
            raise ValueError(f"No fault {fault!r}. Choose from {', '.join(get_args(Fault))}.")
        with self._state:
            self._scripts.append(_Script(fault, times, method and method.upper(), path))

    def release(self) -> None:
        """Let the requests that hang or drip right now carry on."""
        with self._state:
            self._released.set()
            self._released = threading.Event()

    def heal(self) -> None:
        """Forget all scripted faults and release what hangs."""
        with self._state:
            self._scripts.clear()
            self.release()

    def wait_for(self, condition: int | Callable[[], object], timeout_s: float = 5) -> None:
        """Block until that many requests have arrived, or until a request makes it true."""
        met = condition if callable(condition) else lambda: len(self.requests) >= condition
        with self._state:
            if not self._state.wait_for(met, timeout_s):
                raise TimeoutError(f"Still waiting after {len(self.requests)} requests.")

    def __enter__(self) -> Self:
        listener = socket.create_server(("127.0.0.1", 0), backlog=512)
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self._stop, stopped = socket.socketpair()
        self._acceptor = threading.Thread(
            target=self._accept, args=(listener, stopped), daemon=True
        )
        self._acceptor.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop serving. An exception that a handler raised, and answered 500 for, surfaces here."""
        self._closed.set()
        with suppress(OSError):
            # Closing is not enough when a forked child holds a copy of the socket.
            self._stop.shutdown(socket.SHUT_RDWR)
        self._acceptor.join()
        self._stop.close()
        self.heal()
        for connection in self._sockets.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        crash, self._crash = self._crash, None
        if crash:
            raise crash

    def _accept(self, listener: socket.socket, stopped: socket.socket) -> None:
        with listener, stopped, selectors.DefaultSelector() as waiting:
            for each in (listener, stopped):
                waiting.register(each, selectors.EVENT_READ)
            while all(key.fileobj is listener for key, _ in waiting.select()):
                with suppress(ConnectionError):
                    connection, _ = listener.accept()
                    self.connections += 1
                    self._sockets.add(connection)
                    threading.Thread(target=self._converse, args=(connection,), daemon=True).start()

    def _converse(self, connection: socket.socket) -> None:
        with connection, suppress(OSError):
            _Wire(connection, self._serve)
        self._sockets.discard(connection)

    def _serve(self, request: Request, wire: "_Wire") -> None:
        with self._state:
            fault, released = self._next_fault(request), self._released
            self.requests.append(request)
            self.in_flight += 1
            self.peak_in_flight = max(self.peak_in_flight, self.in_flight)
            self._state.notify_all()
        try:
            response = self._play(request, fault, released, wire)
        finally:
            with self._state:
                self.in_flight -= 1
                self._state.notify_all()
        # Sent last, so that a client who has its answer never sees itself still in flight.
        if response:
            wire.send(response)

    def _next_fault(self, request: Request) -> Fault | Response | None:
        for script in self._scripts:
            if script.matches(request):
                script.times = script.times and script.times - 1
                return script.fault
        return None

    def _play(
        self,
        request: Request,
        fault: Fault | Response | None,
        released: threading.Event,
        wire: "_Wire",
    ) -> Response | None:
        """Act out the fault, and return the response if it is still to be sent."""
        self._closed.wait(self.latency_s)
        if fault == "hang":
            released.wait()
        if fault == "reset" or self._closed.is_set():
            wire.reset()
            return None
        if fault == "endless":
            wire.flood()
            return None
        response = self._act(request, fault if isinstance(fault, Response) else None)
        if fault == "act_then_hang":
            released.wait()
        if fault == "act_then_drop" or self._closed.is_set():
            wire.close_connection = True
            return None
        if fault == "drip":
            wire.drip(response, released)
            return None
        return response

    def _act(self, request: Request, scripted: Response | None) -> Response:
        with self._state:
            try:
                response = scripted or self.handle(request)
            except Refusal as refusal:
                response = refusal.response
            except Exception as crash:
                self._crash = self._crash or crash
                response = Response(500, f"The stand-in itself failed: {crash!r}")
            request.response = response
            self.answered(request)
            self._state.notify_all()
            return response


class AnySystem(StandIn):
    """A system made of one function, which returns a `Response` or a value to send as JSON."""

    def __init__(
        self,
        handler: Callable[[Request], object] = lambda request: {},
        *,
        clock: Clock = time.time,
        latency_s: float = 0,
    ) -> None:
        super().__init__(clock=clock, latency_s=latency_s)
        self.handler = handler

    def handle(self, request: Request) -> Response:
        answer = self.handler(request)
        return answer if isinstance(answer, Response) else Response.json(answer)


class _Wire(BaseHTTPRequestHandler):
    """One connection: reads its requests and writes replies, well or badly."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(
        self, connection: socket.socket, serve: Callable[[Request, "_Wire"], None]
    ) -> None:
        self._serve = serve
        super().__init__(connection, ("127.0.0.1", 0), None)  # type: ignore[arg-type]

    def _read(self) -> None:
        if "Transfer-Encoding" in self.headers:
            self.send_error(411)
            return
        path, _, query = self.path.partition("?")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        arguments = dict(parse_qsl(query, keep_blank_values=True))
        self._serve(Request(self.command, path, arguments, self.headers, body), self)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_REPORT = do_PROPFIND = _read

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def send(self, response: Response) -> None:
        body = _bytes(response.body)
        self._head(response, {"Content-Length": str(len(body))})
        self.wfile.write(body)

    def drip(self, response: Response, released: threading.Event) -> None:
        self._head(response, {"Transfer-Encoding": "chunked"})
        while not released.wait(DRIP_INTERVAL_S):
            self._chunk(b" ")
        self._chunk(_bytes(response.body) or b" ")
        self._chunk(b"")

    def flood(self) -> None:
        self._head(Response.json(None), {"Transfer-Encoding": "chunked"})
        while True:  # until either side closes
            self._chunk(b" " * 65536)

    def reset(self) -> None:
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.close_connection = True

    def _head(self, response: Response, framing: dict[str, str]) -> None:
        self.send_response_only(response.status)
        for name, value in (response.headers | framing).items():
            self.send_header(name, value)
        self.end_headers()

    def _chunk(self, data: bytes) -> None:
        self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))


def _bytes(body: bytes | str) -> bytes:
    return body.encode() if isinstance(body, str) else body
