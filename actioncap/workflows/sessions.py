"""What can be done with a stored session. `db` is a path or a URL, else ACTIONCAP_DB, else ./actioncap.db."""

from os import PathLike
from pathlib import Path

from actioncap.errors import InputError, Location
from actioncap.events import writer as event_file
from actioncap.files import replacing
from actioncap.recording.table import write_recording
from actioncap.scene.writer import localise
from actioncap.store import sessions
from actioncap.store.channels import read_recording
from actioncap.store.database import Address, transaction
from actioncap.store.sessions import Session
from actioncap.xmlio import element, parse_xml, write_xml


def list_sessions(*, db: Address = None) -> list[Session]:
    """All sessions, oldest first."""
    with transaction(db) as connection:
        return sessions.summaries(connection)


def describe_session(name: str, *, db: Address = None) -> tuple[Session, list[str], list[tuple[str, str, str]]]:
    """A session, the names of its channels, and each action's kind, hand and object."""
    with transaction(db) as connection:
        session_id = sessions.find(connection, name)
        return sessions.summaries(connection, session_id)[0], *sessions.outline(connection, session_id)


def annotate_session(
    name: str, *, person: str | None = None, video: str | None = None, notes: str | None = None, db: Address = None
) -> Session:
    """Replace the texts that are given, and keep the others."""
    given = {key: text for key, text in (("person", person), ("video", video), ("notes", notes)) if text is not None}
    with transaction(db, write=True) as connection:
        session_id = sessions.find(connection, name)
        if given:
            sessions.update(connection, session_id, given)
        return sessions.summaries(connection, session_id)[0]


def delete_session(name: str, *, db: Address = None) -> None:
    """Remove a session with its samples, events and actions."""
    with transaction(db, write=True) as connection:
        sessions.delete(connection, sessions.find_at_rest(connection, name))


def export_session(name: str, output: str | PathLike[str], *, db: Address = None) -> None:
    """Write the fitted hands and tracked objects as a keypoint table (.csv), or all as a new database (.db)."""
    path = Path(output)
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".db"):
        raise InputError("a session is exported as .csv (a keypoint table) or .db (a database)", Location(str(path)))
    if suffix == ".db" and path.exists():
        raise InputError("already exists, and a database is never overwritten", Location(str(path)))
    with transaction(db) as connection:
        session_id = sessions.find(connection, name)
        if suffix == ".csv":
            write_recording(path, read_recording(connection, session_id))
        else:
            with replacing(path) as scratch, transaction(scratch, create=True) as target:
                sessions.copy(connection, session_id, target)


def write_events(name: str, output: str | PathLike[str], *, db: Address = None) -> None:
    """Write a session's events, in order of time."""
    with transaction(db) as connection:
        event_file.write_events(Path(output), sessions.event_texts(connection, sessions.find(connection, name)))


def write_actions(name: str, output: str | PathLike[str], *, db: Address = None) -> None:
    """Write a session's action file. It holds its scene, and replays without the database."""
    path = Path(output)
    with transaction(db) as connection:
        texts = sessions.task_texts(connection, sessions.find(connection, name))
    scene, script = (parse_xml(text.encode(), path).element for text in texts)
    localise(scene, path.parent)
    write_xml(element("Actions", [scene, *script], version="1", session=name), path)
