"""gunicorn's threaded worker, less two ways in which one idle client holds up everyone."""

from contextlib import suppress
from typing import Any

from gunicorn.errors import AppImportError
from gunicorn.workers.gthread import ThreadWorker

from midcall.settings import SettingsError
from midcall.toolbox.errors import DeclarationError


class Worker(ThreadWorker):
    def load_wsgi(self) -> None:
        try:
            super().load_wsgi()
        except (SettingsError, DeclarationError) as error:
            # The one exception that gunicorn prints without a traceback.
            raise AppImportError(f"Error: {error}") from None

    def handle(self, conn: Any) -> Any:
        """Wait for the client's goodbye here, where gunicorn would on its main loop."""
        stays_open = super().handle(conn)
        if not stays_open:
            with suppress(OSError):
                conn.close(graceful=True)
        return stays_open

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
