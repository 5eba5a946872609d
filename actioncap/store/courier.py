"""Carries a take's batches to the database on a thread of its own, by way of the spool when it is slow or away."""

import logging
import sqlite3
import threading
import time
from contextlib import suppress
from typing import cast

from actioncap.errors import StoreError
from actioncap.store.batches import Batch, deliver
from actioncap.store.database import Database
from actioncap.store.sessions import Session, find_take, summaries
from actioncap.store.spool import Spool

log = logging.getLogger(__name__)
# In seconds. A batch that is not in the database after the first is spooled. After the second the user is told.
GRACE, SILENCE = 0.05, 3.0
# Seconds between tries, and between signs of life when there is nothing to carry.
RETRY, IDLE = 0.25, 1.0
# At its end, a take waits this many seconds for a database that takes nothing.
FAREWELL = 5.0
# So many bytes wait in memory when the spool can't be written either.
MOST_HELD = 256 * 2**20


class Courier:
    """The database is the courier's from now on, and it closes it."""

    def __init__(self, database: Database, take: str) -> None:
        self._database, self._take, self._spool = database, take, Spool(take)
        self._held: dict[int, Batch] = {}  # neither stored nor spooled
        self._sent = self._stored = 0
        self._last: Batch | None = None
        self._answered = time.monotonic()
        self._failure = self._spool_failure = ""
        self._overflowed = self._dismissed = False
        self._told = False, False, False
        self._session: Session | None = None
        self._news = threading.Condition()
        self._thread = threading.Thread(target=self._run, name="database", daemon=True)
        self._thread.start()

    @property
    def trouble(self) -> str:
        if self._overflowed:
            return "neither the database nor the spool could be written for too long. The rest of this take is lost"
        if not (outage := self._outage):
            return ""
        if self._spool_failure:
            return f"{outage}, and the spool can't be written ({self._spool_failure}). The take is only in memory"
        return f"{outage}. The take is kept in {self._spool.folder} until the database can be written"

    def send(self, batch: Batch, *, last: bool = False) -> None:
        """On return it is on a disk, if any can be written."""
        self._overflowed |= sum(held.size for held in self._held.copy().values()) > MOST_HELD
        with self._news:
            if not self._overflowed:
                self._sent += 1
                self._held[self._sent] = batch
            if last:
                self._last = batch
            self._news.notify_all()
            self._news.wait_for(lambda: self._stored == self._sent, GRACE)
        self._spill()

    def report(self) -> None:
        """Log the trouble, if it is of a new kind."""
        away = bool(self._outage)
        if (kind := (away, away and bool(self._spool_failure), self._overflowed)) != self._told:
            self._told = kind
            if trouble := self.trouble:
                log.warning("%s.", trouble)
            else:
                log.info("%s is being written again, and nothing is lost.", self._database.shown)

    def close(self) -> Session | None:
        """After the last batch. Gives the stored session, or None if it was discarded."""
        stored, since = self._stored, time.monotonic()
        while self._thread.is_alive() and time.monotonic() - since < FAREWELL:
            self._thread.join(RETRY)
            if self._stored > stored:
                stored, since = self._stored, time.monotonic()
        self._dismissed = True
        if self._stored == self._sent:
            self._thread.join(FAREWELL)
            self._spool.clear()
            if self._overflowed:
                raise StoreError(f"{self.trouble}.")
            return self._session
        self._spill()
        outage = self._outage or f"{self._database.shown} does not answer"
        if self._held or self._overflowed:
            lost = "The end of the take is lost, and what came before is marked as interrupted"
            raise StoreError(f"{outage}, and the spool can't be written ({self._spool_failure}). {lost}.")
        safe = f"The take is safe in {self._spool.folder}"
        raise StoreError(f"{outage}. {safe}, and will be stored when you next open that database on this machine.")

    @property
    def _outage(self) -> str:
        silent = time.monotonic() - self._answered > SILENCE and self._stored < self._sent
        return self._failure or (f"{self._database.shown} does not answer" if silent else "")

    def _spill(self) -> None:
        try:
            for number, batch in self._held.copy().items():
                self._spool.write(number, batch)
                self._held.pop(number, None)
            self._spool_failure = ""
        except OSError as error:
            self._spool_failure = f"{self._spool.folder.parent}: {error.strerror}"

    def _run(self) -> None:
        try:
            while not self._dismissed:
                with self._news:
                    self._news.wait_for(lambda: self._stored < self._sent or self._last, IDLE)
                    sent, last = self._sent, self._last
                if last and self._stored == sent:
                    return self._checkpoint()
                try:
                    self._carry(sent, last)
                    self._failure, self._answered = "", time.monotonic()
                except Exception as error:  # whatever it is, the spool has the take, and the next try may do better
                    self._failure = str(error).rstrip(".") or repr(error)
                    time.sleep(RETRY)
        finally:
            self._database.close()

    def _carry(self, sent: int, last: Batch | None) -> None:
        """With nothing to carry it still connects, which renews the take's claim after a server's restart."""

        def fetch(number: int) -> Batch | None:
            return (self._held.get(number) or self._spool.read(number)) if number <= sent else None

        with self._database.begin(write=True) as connection:
            stored = deliver(connection, self._take, fetch)
            if stored is None and not (last and last.session is None):
                raise StoreError(f"{self._database.shown}: the session is no longer there")
            if stored is not None and stored <= self._stored and stored < sent:
                raise StoreError(f"{self._spool.folder}: part {stored + 1} is missing or damaged")
            if stored is not None and last:
                self._session = summaries(connection, find_take(connection, self._take))[0]
        with self._news:
            before, self._stored = self._stored, sent if stored is None else stored
            self._news.notify_all()
        for number in range(before + 1, self._stored + 1):
            if not self._held.pop(number, None):
                with suppress(OSError):
                    self._spool.remove(number)

    def _checkpoint(self) -> None:
        """Move SQLite's log into the file itself, so that a copy of the file is whole."""
        if not self._database.file:
            return
        with suppress(StoreError), self._database.connect() as connection:
            driver, deadline = (
                cast(sqlite3.Connection, connection.connection.driver_connection),
                time.monotonic() + SILENCE,
            )
            while time.monotonic() < deadline:
                busy, logged, moved = driver.execute("PRAGMA wal_checkpoint(FULL)").fetchone()
                if not busy or 0 <= logged == moved:
                    return
                time.sleep(GRACE)
        name = self._database.file.name
        log.warning("%s is in use or out of room, so part of it is still in %s-wal; copy the two together", name, name)
