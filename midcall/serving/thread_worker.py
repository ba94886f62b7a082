"""gunicorn's threaded worker: quicker on busy connections, and not held up by idle ones."""

import select
from contextlib import suppress
from typing import Any

from gunicorn.errors import AppImportError
from gunicorn.http import wsgi
from gunicorn.workers.gthread import ThreadWorker

from midcall.serving.import_check import why_not_loaded
from midcall.serving.request_threads import RequestThreads

# Under load a connection's next request is this close, and the way back through gunicorn's main
# loop costs more than the request itself.
LINGER_MS = 5
ACCEPTED_AT_ONCE = 256


class WholeResponse(wsgi.Response):
    """Sends a body that comes in one piece together with its headers."""

    def write(self, arg: bytes) -> None:
        if self.headers_sent or self.response_length != len(arg) or self.req.method == "HEAD":
            super().write(arg)
            return
        lines = self.default_headers() + [f"{name}: {value}\r\n" for name, value in self.headers]
        self.headers_sent, self.sent = True, len(arg)
        self.sock.sendall(f"{''.join(lines)}\r\n".encode("latin-1") + arg)


class Worker(ThreadWorker):
    """The `worker_class` of `gunicorn_settings`."""

    def init_process(self) -> None:
        wsgi.Response = WholeResponse  # type: ignore[misc]
        # A request looks up two dozen settings, each by way of a failed attribute lookup.
        vars(self.cfg).update({name: each.get() for name, each in self.cfg.settings.items()})
        super().init_process()

    def get_thread_pool(self) -> Any:
        return RequestThreads(self.cfg.threads)

    def load_wsgi(self) -> None:
        try:
            super().load_wsgi()
        except Exception as error:
            # The one exception that gunicorn prints without a traceback.
            raise AppImportError(f"Error: {why_not_loaded(error)}") from None

    def accept(self, listener: Any) -> None:
        """gunicorn takes one new connection in each turn of its loop, and a busy turn is long."""
        for _ in range(min(ACCEPTED_AT_ONCE, self.worker_connections - self.nr_conns)):
            before = self.nr_conns
            super().accept(listener)
            if self.nr_conns == before:
                return

    def handle(self, conn: Any) -> Any:
        """Serve a connection's requests in a row, while there are threads to spare."""
        stays_open = super().handle(conn)
        while stays_open is True and self._has_threads_to_spare() and _asks_again(conn):
            stays_open = super().handle(conn)
        if not stays_open:
            # Wait for the client's goodbye here, where gunicorn would on its main loop.
            with suppress(OSError):
                conn.close(graceful=True)
        return stays_open

    def _has_threads_to_spare(self) -> bool:
        return bool(self.alive and self.nr_conns < self.cfg.threads)

    def _keepalive_after(self, conn: Any, keepalive: bool) -> bool:
        """A body that was read to its end needs no draining, which takes four system calls."""
        if keepalive and getattr(conn.parser.mesg.body.reader, "length", None) == 0:
            conn.parser.mesg = None
            return True
        return bool(super()._keepalive_after(conn, keepalive))  # type: ignore[misc]

    def finish_request(self, conn: Any, fs: Any) -> None:
        if conn.sock.fileno() < 0:
            self.nr_conns -= 1
        else:
            super().finish_request(conn, fs)

    def murder_pending(self) -> None:
        """A connection that has never said anything is no reason to put off stopping."""
        if not self.alive:
            for conn in self.pending_conns:
                conn.timeout = 0
        super().murder_pending()


def _asks_again(conn: Any) -> bool:
    waiting = select.poll()
    waiting.register(conn.sock, select.POLLIN)
    return bool(waiting.poll(LINGER_MS))
