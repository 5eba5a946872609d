"""From a path or a URL to an SQLAlchemy engine with one connection."""

import logging
import os
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from actioncap.errors import StoreError
from actioncap.store.tables import REVISION, VERSION_TABLE

log = logging.getLogger(__name__)
Address = str | os.PathLike[str] | None
# How long to wait for another process that is writing to an SQLite file, in seconds.
PATIENCE = 60
# For libpq, so that a server that has fallen silent is given up within seconds. A URL may say otherwise.
_TIMEOUTS = {"connect_timeout": "10", "keepalives_idle": "5", "keepalives_interval": "2", "tcp_user_timeout": "15000"}


def parse_address(address: Address) -> tuple[sa.URL, str]:
    """The URL, and a name for messages that gives no password away."""
    name = os.fspath(address or os.environ.get("ACTIONCAP_DB") or "actioncap.db")
    if "://" not in name:
        return sa.URL.create("sqlite", database=name), name
    unusable = "the database: not a usable address; write postgresql://USER:PASSWORD@HOST:PORT/NAME"
    try:
        url = sa.make_url(name)
    except (sa.exc.ArgumentError, ValueError):
        raise StoreError(unusable) from None  # the reason may quote the password
    if url.get_backend_name() != "sqlite" and "@" in f"{url.host}{url.database}":
        raise StoreError(f"{unusable}, with %40 for an @ in the password")
    shown = url.set(query={}).render_as_string()
    if url.drivername in ("postgresql", "postgres", "postgresql+psycopg"):
        url = url.set(drivername="postgresql+psycopg", query=_TIMEOUTS | dict(url.query))
    return url, shown


def server_engine(url: sa.URL, shown: str) -> sa.Engine:
    try:
        return sa.create_engine(url, pool_size=1, max_overflow=0)
    except (sa.exc.SQLAlchemyError, ValueError) as error:
        raise StoreError(f"{shown}: not a usable address: {error}") from error
    except ImportError as error:
        if url.drivername == "postgresql+psycopg":
            raise StoreError(f"{shown}: PostgreSQL needs an extra: pip install 'actioncap[postgres]'") from error
        raise StoreError(f"{shown}: needs the driver {error.name}, which is not installed") from error


def file_engine(url: sa.URL, *, create: bool) -> sa.Engine:
    """A missing file reads as empty, unless `create`."""
    path = Path(url.database or "")
    if create:
        path.parent.mkdir(parents=True, exist_ok=True)
    elif not path.exists():
        log.info("There is no database at %s yet.", path)
        url = sa.URL.create("sqlite")
    return _sqlite(url, connect_args={"timeout": PATIENCE, "check_same_thread": False})


def read_only_engine(path: Path) -> sa.Engine:
    """A file of an earlier revision is read through a temporary copy, which can be migrated."""

    def connect() -> sqlite3.Connection:
        # SQLite needs files beside a database to read it together with its log. Without a log, it can do without them.
        frozen = not (os.access(path.parent, os.W_OK) or Path(f"{path}-wal").exists())
        original = sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable={frozen:d}", uri=True, timeout=PATIENCE)
        with suppress(sqlite3.DatabaseError):
            if original.execute(f"SELECT 1 FROM {VERSION_TABLE} WHERE version_num = ?", [REVISION]).fetchall():
                return original
        with closing(original):
            original.backup(copy := sqlite3.connect(""))
        return copy

    return _sqlite(sa.URL.create("sqlite"), creator=connect)


def log_ahead(driver: sqlite3.Connection) -> None:
    """Put a file in write-ahead mode for good, in which readers and the writer don't wait for each other."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            driver.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:  # of two that change the mode at once, one is refused with no wait
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def _sqlite(url: sa.URL, **options: Any) -> sa.Engine:
    engine = sa.create_engine(url, poolclass=sa.StaticPool, **options)

    @sa.event.listens_for(engine, "connect")
    def configure(driver: Any, _record: Any) -> None:
        driver.isolation_level = None  # or the driver would commit a migration's first table on its own
        driver.execute("PRAGMA foreign_keys = ON")

    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        # A writer that began as a reader would be refused at once if another got in first; this one waits its turn.
        connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options()["write"] else "BEGIN")

    return engine
