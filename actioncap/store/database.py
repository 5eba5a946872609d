"""Opens a database, brings it up to date, and wraps each use of it in one transaction."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from actioncap.errors import StoreError
from actioncap.resources import MIGRATIONS
from actioncap.store.tables import REVISION, VERSION_TABLE

log = logging.getLogger(__name__)
Address = str | os.PathLike[str] | None
# How long to wait for another process that is writing to an SQLite file, in seconds.
PATIENCE = 60


@contextmanager
def transaction(address: Address, *, write: bool = False, create: bool = False) -> Iterator[sa.Connection]:
    """All that is done in the block is stored, or none of it. A missing file reads as empty, unless `create`."""
    name = os.fspath(address or os.environ.get("ACTIONCAP_DB") or "actioncap.db")
    shown = "the database"
    try:
        url = sa.make_url(name) if "://" in name else sa.URL.create("sqlite", database=name)
        shown = url.render_as_string() if "://" in name else name
        engine = _sqlite(url, write or create, create) if url.get_backend_name() == "sqlite" else sa.create_engine(url)
    except (sa.exc.SQLAlchemyError, ValueError) as error:
        raise StoreError(f"{shown}: not a usable address: {error}") from error
    except ImportError as error:
        raise StoreError(f"{shown}: needs the driver {error.name}, which is not installed") from error
    try:
        with engine.begin() as connection:
            _upgrade(connection, shown)
            yield connection
    except sa.exc.DBAPIError as error:
        raise StoreError(f"{shown}: {str(error.orig).strip()}") from error
    finally:
        engine.dispose()


def _sqlite(url: sa.URL, write: bool, create: bool) -> sa.Engine:
    path = Path(url.database or "")
    if create:
        path.parent.mkdir(parents=True, exist_ok=True)
    elif not path.exists():
        log.info("There is no database at %s yet.", path)
    engine = sa.create_engine(url if create or path.exists() else "sqlite://", connect_args={"timeout": PATIENCE})

    @sa.event.listens_for(engine, "connect")
    def configure(driver: Any, _record: Any) -> None:
        driver.isolation_level = None  # or the driver would commit a migration's first table on its own
        driver.execute("PRAGMA foreign_keys = ON")

    @sa.event.listens_for(engine, "begin")
    def begin(connection: sa.Connection) -> None:
        # A writer that began as a reader would be refused at once if another got in first; this one waits its turn.
        connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")

    return engine


def _upgrade(connection: sa.Connection, shown: str) -> None:
    if sa.inspect(connection).has_table(VERSION_TABLE):
        revision = connection.scalar(sa.select(sa.column("version_num")).select_from(sa.table(VERSION_TABLE))) or ""
        if revision == REVISION:
            return
        if revision > REVISION:
            raise StoreError(f"{shown}: it was written by a newer actioncap (revision {revision}); please upgrade")
    from alembic import command, config  # slow to import, and seldom needed

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(settings, "head")
