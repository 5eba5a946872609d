"""Opens a database, brings it up to date, and wraps each use of it in one transaction."""

import logging
import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import sqlalchemy as sa

from actioncap.errors import StoreError
from actioncap.resources import MIGRATIONS
from actioncap.store.batches import deliver
from actioncap.store.claims import ABANDONED, is_claimed
from actioncap.store.engines import Address, file_engine, parse_address, read_only_engine, server_engine
from actioncap.store.spool import Spool
from actioncap.store.tables import REVISION, VERSION_TABLE, sessions

log = logging.getLogger(__name__)
_MIGRATING = threading.Lock()  # Alembic keeps its state in globals
_MIGRATION_LOCK = int.from_bytes(b"actioncp")


@contextmanager
def transaction(
    address: Address, *, write: bool = False, create: bool = False, untouched: bool = False
) -> Iterator[sa.Connection]:
    """All that is done in the block is stored, or none of it. A missing file reads as empty, unless `create`.

    A file that is to stay `untouched`, or that can't be written, is read whatever its revision, and not migrated.
    """
    with closing(Database(address, write=write, create=create, untouched=untouched)) as database:
        database.upgrade()
        abandoned = database.recover()
        with database.begin(write=write or create) as connection:
            connection.info[ABANDONED] = abandoned
            yield connection


class Database:
    """For one thread at a time."""

    def __init__(self, address: Address, *, write: bool = False, create: bool = False, untouched: bool = False) -> None:
        url, self.shown = parse_address(address)
        self.file = Path(url.database or "").resolve() if url.get_backend_name() == "sqlite" else None
        if self.file is None:
            self.engine = server_engine(url, self.shown)
        elif self.file.is_file() and not (write or create) and (untouched or not _is_writable(self.file)):
            self.engine = read_only_engine(self.file)
        else:
            self.engine = file_engine(url, create=create)

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def connect(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except (sa.exc.DBAPIError, sqlite3.Error) as error:
            reason = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            raise StoreError(f"{self.shown}: {reason}") from error

    @contextmanager
    def begin(self, *, write: bool = False) -> Iterator[sa.Connection]:
        """A reader sees the database as it was at one instant."""
        with self.connect() as connection:
            if not write and connection.dialect.name == "postgresql":
                connection.execution_options(isolation_level="REPEATABLE READ")
            with connection.execution_options(write=write).begin():
                yield connection

    def upgrade(self) -> None:
        with self.begin() as connection:
            if self._is_current(connection):
                return
        from alembic import command, config  # slow to import, and seldom needed

        with _MIGRATING, self.begin(write=True) as connection:
            if connection.dialect.name == "postgresql":
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            if not self._is_current(connection):  # another may have got in first
                settings = config.Config(attributes={"connection": connection})
                settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
                command.upgrade(settings, "head")

    def recover(self) -> frozenset[str]:
        """Store what recorders that are gone have left in the spool. Gives the ids of their takes.

        Asked before the transaction proper, so that a take that ends in between is never taken for interrupted.
        """
        spooled = Spool.takes()
        with self.begin() as connection:
            unsettled = (sessions.c.state == "open") | sessions.c.take.in_(spooled)
            found = connection.execute(sa.select(sessions.c.take, sessions.c.name).where(unsettled)).all()
            abandoned = {take: name for take, name in found if not is_claimed(connection, self.file, take)}
        for take in abandoned.keys() & spooled:
            self._catch_up(take, abandoned[take])
        return frozenset(abandoned)

    def _catch_up(self, take: str, name: str) -> None:
        spool, stored = Spool(take), -1
        try:
            while stored < spool.last():
                with self.begin(write=True) as connection:
                    now = deliver(connection, take, spool.read)
                if now is None:  # it was discarded
                    break
                if now == stored:
                    raise StoreError(f"its part {stored + 1} is missing or damaged")
                stored = now
        except (StoreError, OSError) as error:
            log.warning("the rest of '%s' waits in %s, and can't be stored yet: %s", name, spool.folder, error)
        else:
            log.info("Caught up with what the spool held of '%s'.", name)
            spool.clear()

    def _is_current(self, connection: sa.Connection) -> bool:
        if not sa.inspect(connection).has_table(VERSION_TABLE):
            return False
        revision = connection.scalar(sa.select(sa.column("version_num")).select_from(sa.table(VERSION_TABLE))) or ""
        if revision > REVISION:
            raise StoreError(f"{self.shown}: it was written by a newer actioncap (revision {revision}); please upgrade")
        return revision == REVISION


def _is_writable(file: Path) -> bool:
    return os.access(file, os.W_OK) and os.access(file.parent, os.W_OK)
