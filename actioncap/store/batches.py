"""A take reaches the database as batches, numbered from 1. Each is stored once and in turn, whoever brings it."""

import base64
import json
import logging
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import sqlalchemy as sa

from actioncap.store.tables import AS_RECEIVED, channels, metadata, sessions

log = logging.getLogger(__name__)
Rows = Mapping[str, list[dict[str, Any]]]  # by their table's name, without their session's id
# So many go into one transaction, which lets other writers have their turn while a long outage is made up.
AT_ONCE = 50


class Batch(NamedTuple):
    session: dict[str, Any] | None  # new values for the session's own row; None discards the session
    rows: Rows

    @property
    def size(self) -> int:
        """Roughly, in bytes."""
        return sum(500 + len(row.get("samples") or row.get("xml", "")) for rows in self.rows.values() for row in rows)

    def to_json(self) -> str:
        return json.dumps(self, default=lambda data: {"base64": base64.b64encode(data).decode()})

    @classmethod
    def from_json(cls, text: bytes) -> "Batch":
        return cls(*json.loads(text, object_hook=lambda it: base64.b64decode(it["base64"]) if "base64" in it else it))


def deliver(connection: sa.Connection, take: str, fetch: Callable[[int], Batch | None]) -> int | None:
    """Store the next few batches that `fetch` has. Gives how many are stored by now, or None if there is no session."""
    query = sa.select(*sessions.c["id", "batches", "raw_only"]).where(sessions.c.take == take).with_for_update()
    if (found := connection.execute(query).first()) is None:
        return None
    session_id, stored, raw_only = found
    own, values = sessions.c.id == session_id, dict[str, Any]()
    for _ in range(AT_ONCE):
        if (batch := fetch(stored + 1)) is None:
            break
        if batch.session is None:
            connection.execute(sessions.delete().where(own))
            return None
        received = {table.name: batch.rows.get(table.name, []) for table in AS_RECEIVED}
        insert_rows(connection, session_id, received)
        derived = {name: rows for name, rows in batch.rows.items() if rows and name not in received}
        raw_only = raw_only or not _insert_if_sound(connection, session_id, derived)
        stored, values = stored + 1, values | batch.session
    if stored > found.batches:
        unprocessed = {"script": "", "raw_only": True} if raw_only else {}
        connection.execute(sessions.update().where(own), values | unprocessed | {"batches": stored})
    return stored


def insert_rows(connection: sa.Connection, session_id: int, rows: Rows) -> None:
    """A channel that is there already gets its new layout."""
    for table in metadata.tables.values():
        new = [{"session_id": session_id, **row} for row in rows.get(table.name, ())]
        if table is channels:
            new = [row for row in new if not _update_layout(connection, row)]
        if new:
            connection.execute(table.insert(), new)


def _update_layout(connection: sa.Connection, row: Mapping[str, Any]) -> bool:
    own = (channels.c.session_id == row["session_id"]) & (channels.c.id == row["id"])
    return bool(connection.execute(channels.update().where(own), {"layout": row["layout"]}).rowcount)


def _insert_if_sound(connection: sa.Connection, session_id: int, rows: Rows) -> bool:
    """A frame or an event that the database will never accept must not hold up the readings behind it."""
    try:
        with connection.begin_nested():
            insert_rows(connection, session_id, rows)
    except (sa.exc.IntegrityError, sa.exc.DataError) as error:
        log.warning("the database refused a frame or an event, so the take will need rebuilding: %s", error.orig)
        return False
    return True
