"""Tells a take that is running from one whose recorder is gone, by locks that end with their process.

One is on a file: beside an SQLite database, or else in the spool, where it outlasts an outage of the server. For other
machines, the recorder's connection to PostgreSQL holds an advisory lock too.
"""

import sqlite3
import uuid
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from actioncap.errors import StoreError
from actioncap.store.spool import spool_folder

# The key in `Connection.info` of the takes whose recorders are gone.
ABANDONED = "abandoned takes"
_ADVISORY_LOCKS = sa.text("SELECT (classid::bigint << 32) | objid::bigint FROM pg_locks WHERE locktype = 'advisory'")
# So that the server lets go of the lock within seconds when the recorder's machine loses its power or its network.
_WATCHFUL = "SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 5"


class Claim:
    """On a new take, whose id is `take`. It must be made before the engine first connects."""

    def __init__(self, engine: sa.Engine, database_file: Path | None) -> None:
        self.take = uuid.uuid4().hex
        self._path, self._lock = _lock_file(database_file, self.take), None
        if engine.dialect.name == "postgresql":
            sa.event.listen(engine, "connect", self._lock_on_server)
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            # SQLite's locks work on every platform and between threads, and those who only look don't shut others out.
            self._lock = sqlite3.connect(self._path, isolation_level=None, check_same_thread=False)
            self._lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except (OSError, sqlite3.Error) as error:
            if database_file:
                raise StoreError(f"{database_file}: its folder can't be written") from error

    def release(self) -> None:
        if self._lock:
            self._lock.close()
            _remove(self._path)

    def _lock_on_server(self, driver: Any, _record: Any) -> None:
        with closing(driver.cursor()) as cursor:
            cursor.execute(f"{_WATCHFUL}; SELECT pg_advisory_lock_shared({_key(self.take)})")
        driver.commit()


def is_claimed(connection: sa.Connection, database_file: Path | None, take: str) -> bool:
    if not take.isalnum():  # it comes from the database, and is about to be part of a path
        return False
    path = _lock_file(database_file, take)
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=0)) as lock:
            lock.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            return True
        return connection.dialect.name == "postgresql" and _key(take) in connection.scalars(_ADVISORY_LOCKS).all()
    _remove(path)
    return False


def _lock_file(database_file: Path | None, take: str) -> Path:
    return Path(f"{database_file}-{take}.lock") if database_file else spool_folder() / f"{take}.lock"


def _key(take: str) -> int:
    return int(take[:15], 16)


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
