"""Finds, changes, copies and removes stored sessions."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from actioncap.errors import InputError, Problems, unknown
from actioncap.events.corrections import Amended
from actioncap.events.model import Event
from actioncap.events.reader import events_from_xml
from actioncap.events.trimming import trimmed
from actioncap.events.writer import event_to_text
from actioncap.store.claims import ABANDONED
from actioncap.store.corrections import Corrections, read_corrections
from actioncap.store.tables import (
    AS_RECEIVED,
    BY_THE_USER,
    FINDINGS,
    FRAMES,
    actions,
    channels,
    corrected,
    events,
    files,
    sessions,
)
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
    interrupted: bool = False  # its recorder did not get to end it
    recording: bool = False  # its recorder is still running


def summaries(connection: sa.Connection, session_id: int | None = None) -> list[Session]:
    """Of one session, or of all in the order that they were made."""
    plain = sessions.c["name", "created", "source", "person", "video", "notes", "frames", "duration"]
    counts = (
        sa.func.coalesce(
            sa.select(corrected.c[table.name]).where(corrected.c.session_id == sessions.c.id).scalar_subquery(),
            sa.select(sa.func.count()).where(table.c.session_id == sessions.c.id).scalar_subquery(),
        ).label(table.name)
        for table in (events, actions)
    )
    states = (_is_interrupted(connection).label("interrupted"), _is_recording(connection).label("recording"))
    query = sa.select(*plain, *counts, *states).where(sa.true() if session_id is None else sessions.c.id == session_id)
    rows = connection.execute(query.order_by(sessions.c.id)).mappings()
    return [Session(**{**row, "created": row["created"].replace(tzinfo=UTC)}) for row in rows]


def _is_recording(connection: sa.Connection) -> sa.ColumnElement[bool]:
    return (sessions.c.state == "open") & sessions.c.take.not_in(connection.info.get(ABANDONED, ()))


def _is_interrupted(connection: sa.Connection) -> sa.ColumnElement[bool]:
    return (sessions.c.state != "complete") & ~_is_recording(connection)


def find(connection: sa.Connection, name: str) -> int:
    session_id = connection.scalar(sa.select(sessions.c.id).where(sessions.c.name == name))
    if session_id is None:
        raise InputError(unknown("session", name, connection.scalars(sa.select(sessions.c.name))))
    return session_id


def find_take(connection: sa.Connection, take: str) -> int:
    return connection.execute(sa.select(sessions.c.id).where(sessions.c.take == take)).scalar_one()


def find_at_rest(connection: sa.Connection, name: str) -> int:
    """A session that no recorder is writing."""
    session_id = find(connection, name)
    if summaries(connection, session_id)[0].recording:
        raise InputError(f"'{name}' is still being recorded; end the take first")
    return session_id


def read_row(connection: sa.Connection, session_id: int, *, lock: bool = False) -> sa.Row:
    """With `lock`, nobody else changes it until the transaction ends."""
    query = sessions.select().where(sessions.c.id == session_id)
    return connection.execute(query.with_for_update() if lock else query).one()


def create(connection: sa.Connection, **texts: str | bool) -> int:
    """A session with nothing in it yet."""
    empty = {"scene": "", "script": "", "frames": 0, "start": 0.0, "duration": 0.0}
    return insert(connection, {**empty, **texts, "created": datetime.now(UTC).replace(tzinfo=None, microsecond=0)})


def check_name(connection: sa.Connection, name: str) -> None:
    """For a new session."""
    if not name.strip() or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise InputError(f"a session's name must be 1 to {MAX_NAME_LENGTH} printable characters")
    if connection.scalar(sa.select(sessions.c.id).where(sessions.c.name == name)):
        raise _taken(name)


def insert(connection: sa.Connection, row: Mapping[str, Any]) -> int:
    check_name(connection, row["name"])
    try:
        return connection.execute(sessions.insert().returning(sessions.c.id), dict(row)).scalar_one()
    except sa.exc.IntegrityError as error:  # on a server, another writer can get in between
        raise _taken(row["name"]) from error


def _taken(name: str) -> InputError:
    return InputError(f"a session named '{name}' already exists; choose another name, or delete that one first")


def update(connection: sa.Connection, session_id: int, values: Mapping[str, Any]) -> None:
    connection.execute(sessions.update().where(sessions.c.id == session_id), dict(values))


def delete(connection: sa.Connection, session_id: int) -> None:
    connection.execute(sessions.delete().where(sessions.c.id == session_id))


def copy(source: sa.Connection, session_id: int, target: sa.Connection, name: str | None = None) -> int:
    """Gives the copy's id. No recorder will add to it, so that of a take that has not ended is interrupted."""
    row = read_row(source, session_id)._asdict()
    row |= {"name": row["name"] if name is None else name, "take": ""}
    row["state"] = "complete" if row["state"] == "complete" else "interrupted"
    del row["id"]
    new_id = insert(target, row)
    replace_rows(source, session_id, target, new_id, (*AS_RECEIVED, *FRAMES, *FINDINGS, *BY_THE_USER, files))
    return new_id


def replace_rows(
    source: sa.Connection, source_id: int, target: sa.Connection, target_id: int, tables: Iterable[sa.Table]
) -> None:
    """Give one session another's rows in these tables, in place of its own."""
    for table in tables:
        target.execute(table.delete().where(table.c.session_id == target_id))
        query = table.select().where(table.c.session_id == source_id).execution_options(yield_per=100)
        for rows in source.execute(query).mappings().partitions():
            target.execute(table.insert(), [{**row, "session_id": target_id} for row in rows])


def event_texts(connection: sa.Connection, session_id: int) -> Iterator[str]:
    """The XML of each event as corrected, in order of time."""
    if (corrections := read_corrections(connection, session_id)) == Corrections():
        return _found_texts(connection, session_id)
    found = found_events(connection, session_id)
    texts = dict(zip(found, _found_texts(connection, session_id), strict=True))
    return (texts.get(event) or event_to_text(event) for event in _corrected(found, corrections))


def read_events(connection: sa.Connection, session_id: int) -> list[Event]:
    """As corrected and trimmed, in order of time."""
    return _corrected(found_events(connection, session_id), read_corrections(connection, session_id))


def _corrected(found: list[Event], corrections: Corrections) -> list[Event]:
    kept = trimmed(Amended(found, corrections.of_events).events, corrections.trim)
    return sorted(kept, key=lambda event: event.start)


def _found_texts(connection: sa.Connection, session_id: int) -> Iterator[str]:
    query = sa.select(events.c.xml).where(events.c.session_id == session_id)
    return iter(connection.scalars(query.order_by(events.c.start, events.c.id)))


def found_events(connection: sa.Connection, session_id: int) -> list[Event]:
    """Without corrections, in order of time. They were validated on their way in."""
    problems, text = Problems(), f"<events>{''.join(_found_texts(connection, session_id))}</events>"
    found = events_from_xml(parse_xml(text.encode(), Path("the stored events")), problems)
    problems.raise_any()
    return found


def measure_events(connection: sa.Connection, session_id: int) -> tuple[int, int]:
    """How many were found, and the characters that they take."""
    query = sa.select(sa.func.count(), sa.func.sum(sa.func.length(events.c.xml)))
    count, size = connection.execute(query.where(events.c.session_id == session_id)).one()
    return count, size or 0


def task_texts(connection: sa.Connection, session_id: int) -> tuple[str, str]:
    """The XML of the scene, and of a `Sequential` that holds the actions, both as corrected and trimmed.

    The second is empty until the actions have been found.
    """
    row = read_row(connection, session_id)
    row = (row.script and _outcome(connection, session_id)) or row
    return row.scene, row.script


def outline(connection: sa.Connection, session_id: int) -> tuple[list[str], list[tuple[str, str, str]]]:
    """The names of the channels, and each action's kind, hand and object, as corrected."""
    tracked = sa.select(channels.c.kind, channels.c.name).where(
        channels.c.session_id == session_id, channels.c.kind != "raw"
    )
    done = sa.select(actions.c.kind, actions.c.hand, actions.c.object).where(actions.c.session_id == session_id)
    names = [f"{name} ({kind})" for kind, name in connection.execute(tracked.order_by(channels.c.id))]
    outcome = _outcome(connection, session_id)
    performed = outcome.performed if outcome else connection.execute(done.order_by(actions.c.id))
    return names, [tuple(row) for row in performed]


def _outcome(connection: sa.Connection, session_id: int) -> sa.Row | None:
    return connection.execute(corrected.select().where(corrected.c.session_id == session_id)).first()
