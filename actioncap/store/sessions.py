"""Finds, changes, copies and removes stored sessions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from actioncap.errors import InputError, Problems, unknown
from actioncap.events.model import Event
from actioncap.events.reader import events_from_xml
from actioncap.store.tables import actions, channels, events, metadata, sessions
from actioncap.xmlio import parse_xml

MAX_NAME_LENGTH = 200


@dataclass(frozen=True)
class Session:
    """A stored recording."""

    name: str
    created: datetime
    source: str  # the file or device that it came from
    person: str
    video: str  # a link or a path
    notes: str
    frames: int  # as received
    duration: float  # seconds from the first frame to the last
    events: int
    actions: int


def summaries(connection: sa.Connection, session_id: int | None = None) -> list[Session]:
    """Of one session, or of all in the order that they were made."""
    plain = sessions.c["name", "created", "source", "person", "video", "notes", "frames", "duration"]
    counts = (
        sa.select(sa.func.count()).where(table.c.session_id == sessions.c.id).scalar_subquery().label(table.name)
        for table in (events, actions)
    )
    query = sa.select(*plain, *counts).where(sa.true() if session_id is None else sessions.c.id == session_id)
    rows = connection.execute(query.order_by(sessions.c.id)).mappings()
    return [Session(**{**row, "created": row["created"].replace(tzinfo=UTC)}) for row in rows]


def find(connection: sa.Connection, name: str) -> int:
    session_id = connection.scalar(sa.select(sessions.c.id).where(sessions.c.name == name))
    if session_id is None:
        raise InputError(unknown("session", name, connection.scalars(sa.select(sessions.c.name))))
    return session_id


def insert(connection: sa.Connection, row: Mapping[str, Any]) -> int:
    name = row["name"]
    if not name.strip() or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise InputError(f"a session's name must be 1 to {MAX_NAME_LENGTH} printable characters")
    if connection.scalar(sa.select(sessions.c.id).where(sessions.c.name == name)):
        raise InputError(f"a session named '{name}' already exists; choose another name, or delete that one first")
    return connection.execute(sessions.insert().returning(sessions.c.id), dict(row)).scalar_one()


def update(connection: sa.Connection, session_id: int, values: Mapping[str, Any]) -> None:
    connection.execute(sessions.update().where(sessions.c.id == session_id), dict(values))


def delete(connection: sa.Connection, session_id: int) -> None:
    connection.execute(sessions.delete().where(sessions.c.id == session_id))


def copy(source: sa.Connection, session_id: int, target: sa.Connection) -> None:
    row = source.execute(sessions.select().where(sessions.c.id == session_id)).mappings().one()
    new_id = insert(target, {column: value for column, value in row.items() if column != "id"})
    for table in (table for table in metadata.sorted_tables if "session_id" in table.c):
        for rows in source.execute(table.select().where(table.c.session_id == session_id)).mappings().partitions(100):
            target.execute(table.insert(), [{**row, "session_id": new_id} for row in rows])


def event_texts(connection: sa.Connection, session_id: int) -> Iterator[str]:
    """The XML of each event, in order of time."""
    query = sa.select(events.c.xml).where(events.c.session_id == session_id)
    return iter(connection.scalars(query.order_by(events.c.start, events.c.id)))


def read_events(connection: sa.Connection, session_id: int) -> list[Event]:
    """In order of time. They were validated on their way in."""
    problems, text = Problems(), f"<events>{''.join(event_texts(connection, session_id))}</events>"
    found = events_from_xml(parse_xml(text.encode(), Path("the stored events")), problems)
    problems.raise_any()
    return found


def task_texts(connection: sa.Connection, session_id: int) -> tuple[str, str]:
    """The XML of the scene, and of a `Sequential` that holds the actions."""
    scene, script = connection.execute(
        sa.select(sessions.c.scene, sessions.c.script).where(sessions.c.id == session_id)
    ).one()
    return scene, script


def outline(connection: sa.Connection, session_id: int) -> tuple[list[str], list[tuple[str, str, str]]]:
    """The names of the channels, and each action's kind, hand and object."""
    tracked = sa.select(channels.c.kind, channels.c.name).where(
        channels.c.session_id == session_id, channels.c.kind != "raw"
    )
    done = sa.select(actions.c.kind, actions.c.hand, actions.c.object).where(actions.c.session_id == session_id)
    names = [f"{name} ({kind})" for kind, name in connection.execute(tracked.order_by(channels.c.id))]
    return names, [tuple(row) for row in connection.execute(done.order_by(actions.c.id))]
