"""A place for each table with `sql`. Those in one database share its connections."""

from importlib.util import find_spec

from midcall.connectors.sql.settings import TABLES
from midcall.declared.mistakes import mistakes_in
from midcall.features.tables.settings import address
from midcall.systems.connector import Connector, Wiring

# By the scheme that people write: the extra, and the driver that it installs.
_DRIVERS = {
    "sqlite": ("sqlite", "sqlite3"),
    **dict.fromkeys(("postgresql", "postgres", "postgresql+psycopg"), ("postgresql", "psycopg")),
    **dict.fromkeys(("mysql", "mariadb", "mysql+pymysql"), ("mysql", "pymysql")),
}


def connect(wiring: Wiring) -> Connector:
    urls = {}
    for name, table in TABLES.of(wiring.settings).items():
        if table.is_sql:
            url = address(wiring.settings, f"tables.{name}.sql", table.sql, table.sql_env)
            with mistakes_in(f"tables.{name}.sql"):
                urls[name] = _with_driver(url)

    # Only now that SQLAlchemy is known to be installed.
    from midcall.connectors.sql.database import SqlDatabase
    from midcall.connectors.sql.table import SqlTable

    connector = Connector()
    databases: dict[str, SqlDatabase] = {}
    for name, url in urls.items():
        with mistakes_in(f"tables.{name}.sql"):
            databases[url] = databases.get(url) or SqlDatabase(f"sql-{name}", url, wiring.settings)
    connector.services = [database.service for database in databases.values()]
    connector.provides = [SqlTable(name, wiring, databases[url]) for name, url in urls.items()]
    return connector


def _with_driver(url: str) -> str:
    """Raises ValueError, with the command, if what the URL needs is not installed."""
    scheme, slashes, rest = url.partition("://")
    if not slashes:
        raise ValueError("write it as postgresql://user:password@host/name or sqlite:///file.db")
    # Another scheme names a driver of the user's own.
    extra, driver = _DRIVERS.get(scheme.lower(), ("sqlite", ""))
    if not (find_spec("sqlalchemy") and find_spec(driver or "sqlalchemy")):
        raise ValueError(f"run `pip install 'midcall[{extra}]'` for its driver")
    if not driver:
        return url
    return f"sqlite://{rest}" if extra == "sqlite" else f"{extra}+{driver}://{rest}"
