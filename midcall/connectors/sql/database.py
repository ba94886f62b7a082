"""One database: its connections, on the caller's clock, and what its errors prove."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

from sqlalchemy import Connection, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DataError, DBAPIError, IntegrityError

from midcall import limits
from midcall.features.tables.place import RowRefused
from midcall.settings import Settings
from midcall.tables import TableError
from midcall.toolbox.errors import Unavailable
from midcall.toolbox.run import running
from midcall.toolbox.service import Service
from midcall.toolbox.system import RequestFailed

T = TypeVar("T")

CONNECTIONS = 8

# So that a connection that was given up on ends too, and frees its place.
_DRIVER_OPTIONS: dict[str, dict[str, Any]] = {
    # No prepared statements, which a pooler in front of the database would lose.
    "psycopg": {"connect_timeout": 5, "tcp_user_timeout": 10_000, "prepare_threshold": None},
    "pymysql": {"connect_timeout": 5, "read_timeout": limits.DEADLINE_S},
}
_STEPS_BETWEEN_LOOKS = 10_000


class SqlDatabase:
    """Runs work on a pooled connection, and stops it at the tool's time limit."""

    def __init__(self, name: str, url: str, settings: Settings) -> None:
        """Connects to nothing yet. Raises ValueError for a URL that cannot work."""
        try:
            parsed = make_url(url)
            if "@" in (parsed.host or ""):
                raise ValueError
        except (ArgumentError, ValueError):
            raise ValueError("it is no database URL; write an @ in a password as %40") from None
        if parsed.get_backend_name() == "sqlite" and "uri" not in parsed.query:
            # A wrong path must not make an empty database.
            path = settings.path(Path(parsed.database or ""))
            url, file = f"sqlite:///{path}", f"file:{quote(str(path))}"
            parsed = parsed.set(database=file).update_query_dict({"mode": "rw", "uri": "true"})
        try:
            self.engine = create_engine(
                parsed,
                connect_args=_DRIVER_OPTIONS.get(parsed.get_driver_name(), {}),
                pool_size=CONNECTIONS,
                # Or a connection that the server has dropped would put the next write in doubt.
                pool_pre_ping=True,
                hide_parameters=True,
            )
        except (ArgumentError, ImportError) as error:
            raise ValueError(f"its driver cannot be loaded: {error}") from None
        if self.engine.dialect.name == "sqlite":
            event.listen(self.engine, "checkin", _reset_sqlite)
        self.service = Service(
            name,
            lambda _: self.engine.connect(),
            rejections=(TableError, RowRefused),
            concurrency=CONNECTIONS,
            url=url,
        )

    def read(self, work: Callable[[Connection], T]) -> T:
        """Nothing is committed. Raises TableError for a statement that the database rejects."""
        return self._use(self.service.read, work)

    def change(self, work: Callable[[Connection], T]) -> T:
        """In one transaction. Raises RowRefused for values that the database rejects."""
        return self._use(self.service.change, work)

    def _use(
        self, use: Callable[[Callable[[Connection], T]], T], work: Callable[[Connection], T]
    ) -> T:
        try:
            return use(partial(self._in_time, work, running().limit))
        except (Unavailable, RequestFailed) as error:
            cause = error.__cause__
            if isinstance(cause, TableError | RowRefused):
                raise cause from None
            if isinstance(error, Unavailable) and isinstance(cause, DBAPIError):
                reason = _first_line(cause)  # Of a failure to connect, which names no password.
                raise Unavailable(f"{self.service.name} cannot be reached: {reason}") from None
            raise

    def _in_time(self, work: Callable[[Connection], T], limit: float, connection: Connection) -> T:
        try:
            _stop_at(limit, connection)
            result = work(connection)
        except (IntegrityError, DataError) as error:  # Their text quotes the values.
            raise RowRefused(
                f"{self.service.name} refused a value: {type(error.orig).__name__}"
            ) from None
        except DBAPIError as error:
            if error.connection_invalidated or time.monotonic() >= limit:
                raise
            raise TableError(f"{self.service.name} says: {_first_line(error)}") from None
        if time.monotonic() >= limit:
            # A row that had to wait for a lock must not land after its check has said no.
            raise TimeoutError
        return result


def _stop_at(limit: float, connection: Connection) -> None:
    """Have the database itself give up, where it can be told to."""
    left_ms = max(int((limit - time.monotonic()) * 1000), 0) + 1
    dialect = connection.dialect
    if dialect.name == "postgresql":
        connection.exec_driver_sql(f"SET LOCAL statement_timeout = {left_ms}")
    elif getattr(dialect, "is_mariadb", False):
        connection.exec_driver_sql(f"SET max_statement_time = {left_ms / 1000}")
    elif dialect.name == "mysql":
        connection.exec_driver_sql(f"SET max_execution_time = {left_ms}")
    elif dialect.name == "sqlite":
        driver: Any = connection.connection.driver_connection
        driver.set_progress_handler(lambda: time.monotonic() >= limit, _STEPS_BETWEEN_LOOKS)


def _reset_sqlite(driver: Any, _: object) -> None:
    """It keeps a transaction whose commit met a lock, which the next commit would then land."""
    if driver:
        driver.set_progress_handler(None, 0)
        driver.rollback()


def _first_line(error: DBAPIError) -> str:
    """Without the cell that SQLite quotes when it is not UTF-8."""
    return str(error.orig).partition("\n")[0].partition(" with text '")[0]
