"""What can be done with a stored session. `db` is a path or a URL, else ACTIONCAP_DB, else ./actioncap.db."""

import logging
import math
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from actioncap.actions.mirroring import reflected
from actioncap.actions.writer import part_to_xml
from actioncap.errors import InputError, Location, StoreError
from actioncap.events import writer as event_file
from actioncap.events.corrections import Amended
from actioncap.events.dispatcher import Dispatcher
from actioncap.files import replacing
from actioncap.recording.readings import Mark
from actioncap.recording.table import write_recording
from actioncap.scene.writer import localise
from actioncap.store import sessions
from actioncap.store.channels import read_recording
from actioncap.store.corrections import read_corrections
from actioncap.store.database import Address, transaction
from actioncap.store.readings import count_readings, read_marks
from actioncap.store.scenes import attach_files, load_stored_scene, unpacked_scene
from actioncap.store.sessions import Session
from actioncap.xmlio import Element, element, parse_xml, write_xml

log = logging.getLogger(__name__)


class Description(NamedTuple):
    session: Session
    channels: list[str]
    performed: list[tuple[str, str, str]]  # each action's kind, hand and object
    readings: dict[str, int]  # how many from each device
    marks: list[Mark]
    corrections: list[str]  # in words


def list_sessions(*, db: Address = None) -> list[Session]:
    """All sessions, oldest first."""
    with transaction(db) as connection:
        return sessions.summaries(connection)


def describe_session(name: str, *, db: Address = None) -> Description:
    with transaction(db) as connection:
        key = sessions.find(connection, name)
        (session,), (channels, performed) = sessions.summaries(connection, key), sessions.outline(connection, key)
        readings, marks = count_readings(connection, key), read_marks(connection, key)
        return Description(session, channels, performed, readings, marks, _corrections_in_words(connection, key))


def _corrections_in_words(connection: sa.Connection, session_id: int) -> list[str]:
    of_events, trim = read_corrections(connection, session_id)
    unfit = Amended(sessions.found_events(connection, session_id), of_events).unfit if of_events else []
    edges = [f"trimmed to {edge} at {time:.2f} s" for edge, time in trim._asdict().items() if math.isfinite(time)]
    return [*edges, *(f"{it}{' (no longer fits)' * (it in unfit)}" for it in sorted(of_events, key=lambda it: it.time))]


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


def video_offset(name: str, db: Address) -> float:
    """The seconds into a session's video at which its recording starts."""
    with transaction(db) as connection:
        return sessions.read_row(connection, sessions.find(connection, name)).video_offset


def set_video_offset(name: str, offset: float, db: Address) -> None:
    with transaction(db, write=True) as connection:
        sessions.update(connection, sessions.find(connection, name), {"video_offset": offset})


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
    if suffix == ".csv":
        with whole_session(name, db) as (connection, session_id):
            write_recording(path, read_recording(connection, session_id))
    else:
        with replacing(path) as scratch:
            _copy_out(name, db, scratch)


def import_sessions(file: str | PathLike[str], *, name: str | None = None, db: Address = None) -> list[Session]:
    """Copy every session of a database file, such as an export: all of them, or on an error none.

    If it has only one, `name` gives that another name.
    """
    path = Path(file)
    if not path.is_file():
        raise InputError("can't be read: there is no such file", Location(str(path)))
    with transaction(path, untouched=True) as source:
        if not (found := sessions.summaries(source)):
            raise InputError("has no sessions", Location(str(path)))
        if name is not None and len(found) > 1:
            raise InputError(f"has {len(found)} sessions, which can't all have one name", Location(str(path)))
    with transaction(db, create=True) as target, transaction(path, untouched=True) as source:
        copies = [sessions.copy(source, sessions.find(source, session.name), target, name) for session in found]
        return [sessions.summaries(target, session_id)[0] for session_id in copies]


def write_events(name: str, output: str | PathLike[str], *, db: Address = None) -> None:
    """Write a session's events, in order of time."""
    with whole_session(name, db) as (connection, session_id):
        event_file.write_events(Path(output), sessions.event_texts(connection, session_id))


def write_actions(name: str, output: str | PathLike[str], *, db: Address = None) -> None:
    """Write a session's action file. It holds its scene, and replays without the database."""
    write_xml(action_file(name, Path(output), db), Path(output))


def action_file(name: str, path: Path, db: Address) -> Element:
    """The root of a session's action file that is to lie at `path`."""
    with whole_session(name, db) as (connection, session_id):
        scene_text, script_text = sessions.task_texts(connection, session_id)
        scene = unpacked_scene(connection, session_id, scene_text, path.with_suffix(".files")).element
        script = parse_xml(script_text.encode(), path).element if script_text else _so_far(connection, session_id)
    localise(scene, path.parent)
    return element("Actions", [scene, *script], version="1", session=name)


@contextmanager
def whole_session(name: str, db: Address) -> Iterator[tuple[sa.Connection, int]]:
    """For reading a session's frames, events or actions. Those that an interruption left unfound are found first."""
    with transaction(db) as connection:
        session_id = sessions.find(connection, name)
        if recording := sessions.summaries(connection, session_id)[0].recording:
            log.warning("'%s' is still being recorded; this is what it has so far", name)
        if recording or sessions.task_texts(connection, session_id)[1]:
            yield connection, session_id
            return
    from actioncap.workflows.live.reprocessing import rebuild_session  # loads all of capture

    log.info("'%s' was interrupted, so its events are being rebuilt from its readings.", name)
    with tempfile.TemporaryDirectory() as folder:
        try:
            rebuild_session(name, keep_calibration=True, db=db)
        except StoreError as error:  # such as that its disk is still full
            log.warning("%s; rebuilding a temporary copy", error)
            original, db = db, Path(folder, "copy.db")
            _copy_out(name, original, db)
            rebuild_session(name, keep_calibration=True, db=db)
        with transaction(db) as connection:
            yield connection, sessions.find(connection, name)


def _copy_out(name: str, db: Address, file: Path) -> None:
    with transaction(db) as connection:
        session_id = sessions.find(connection, name)
        with transaction(file, create=True) as target:
            attach_files(target, sessions.copy(connection, session_id, target))


def _so_far(connection: sa.Connection, session_id: int) -> Element:
    """The script of a take that is running."""
    from actioncap.capture.pipeline import task_from_events  # loads all of capture

    scene = load_stored_scene(connection, session_id, sessions.task_texts(connection, session_id)[0])
    task = task_from_events(scene, sessions.read_events(connection, session_id), Dispatcher())
    return part_to_xml(reflected(task.script, task.scene))
