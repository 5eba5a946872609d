"""Finds a stored session's events and actions again, from what was received."""

import logging
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import sqlalchemy as sa

from actioncap.body.sensors import load_sensors, sensors_from_text
from actioncap.capture.pipeline import task_from_events
from actioncap.errors import InputError, Problems, unknown
from actioncap.events.corrections import Amended
from actioncap.events.dispatcher import Dispatcher
from actioncap.events.model import state_detail
from actioncap.models.repertoire import Repertoire, load_repertoire
from actioncap.recording.frames import Frame, Recording
from actioncap.recording.readings import Received
from actioncap.scene.reader import load_scene
from actioncap.scene.writer import scene_to_xml
from actioncap.sources.devices.registry import kind_of
from actioncap.sources.gloves.document import calibration_from_text, calibration_to_text
from actioncap.sources.live.mixer import Mixer
from actioncap.sources.live.setup import Setup, setup_from_xml, setup_to_xml
from actioncap.store import calibrations, sessions
from actioncap.store.channels import read_recording
from actioncap.store.corrections import Corrections, read_corrections
from actioncap.store.database import Address, transaction
from actioncap.store.readings import count_readings, read_readings
from actioncap.store.scenes import load_stored_scene, with_sources_of
from actioncap.store.sessions import Session
from actioncap.store.tables import FINDINGS, FRAMES, files
from actioncap.store.writer import SessionWriter
from actioncap.workflows.correcting import save_corrections
from actioncap.workflows.live.stage import File, Stage
from actioncap.xmlio import Node, load_xml, parse_xml, to_text

log = logging.getLogger(__name__)
_NO_TEXTS = {"source": "", "person": "", "video": "", "notes": ""}


def rebuild_session(
    name: str,
    *,
    new_name: str | None = None,
    scene: File | None = None,
    setup: File | None = None,
    keep_calibration: bool = False,
    sensors: File | None = None,
    states: str | None = None,
    models: File | None = None,
    physical: bool | None = None,
    db: Address = None,
) -> Session:
    """Replace a session's events and actions, or make a new session with them: all of it, or on an error nothing.

    A live session starts from its readings, with its person's latest calibration unless `keep_calibration`, and an
    imported one from its frames. `scene`, `setup`, `sensors`, `states` and `physical` take the place of those that it
    was recorded with, and `models` is as for `import_recording`. Corrections stay, with a warning for each that no
    longer fits.
    """
    detail = None if states is None else state_detail(states)
    # The work is done in a database of its own, so that a recorder is not kept waiting for this one meanwhile.
    with tempfile.TemporaryDirectory() as folder, transaction(Path(folder, "work.db"), create=True) as work:
        with transaction(db) as connection:
            row = sessions.read_row(connection, sessions.find_at_rest(connection, name))
            if new_name is not None:
                sessions.check_name(connection, new_name)
            if setup and not row.setup:
                raise InputError(f"'{name}' was imported from a file, so a set-up does not apply to it")
            devices = _setup(row.setup, setup)
            calibration = row.calibration if keep_calibration else _calibration(connection, row, devices)
            staged = row.staged_scene or row.scene
            stage = Stage(
                scene=load_scene(Path(scene)) if scene else load_stored_scene(connection, row.id, staged),
                setup=devices,
                calibration=calibration_from_text(calibration),
                sensors=load_sensors(Path(sensors)) if sensors else sensors_from_text(row.sensors),
                states=detail or state_detail(row.states),
                models=load_repertoire(Path(models)) if models else Repertoire(),
                physical=row.physical if physical is None else physical,
            )
            result = sessions.read_row(work, _process(connection, row, stage, work))
        values = {"script": result.script, "scene": result.scene if scene else with_sources_of(staged, result.scene)}
        values |= stage.options
        if row.setup:
            values |= {"frames": result.frames, "start": result.start, "duration": result.duration, "raw_only": True}
            values["calibration"] = calibration
            values["setup"] = to_text(setup_to_xml(stage.setup)) if setup else row.setup
            values["staged_scene"] = to_text(scene_to_xml(stage.scene)) if scene else staged
        replaced = (*(FRAMES if row.setup else ()), *FINDINGS, *([files] if scene else ()))
        with transaction(db, write=True) as connection:
            now = sessions.read_row(connection, sessions.find_at_rest(connection, name), lock=True)
            if (now.id, now.created, now.take, now.batches) != (row.id, row.created, row.take, row.batches):
                raise InputError(f"'{name}' changed while it was being rebuilt; try again")
            target = row.id if new_name is None else sessions.copy(connection, row.id, connection, new_name)
            sessions.replace_rows(work, result.id, connection, target, replaced)
            sessions.update(connection, target, values)
            _correct_again(connection, sessions.read_row(connection, target))
            return sessions.summaries(connection, target)[0]


def _correct_again(connection: sa.Connection, row: sa.Row) -> None:
    """Those that don't fit are kept, since they may after another rebuild."""
    if (corrections := read_corrections(connection, row.id)) == Corrections():
        return
    found = sessions.found_events(connection, row.id)
    save_corrections(connection, row, load_stored_scene(connection, row.id, row.scene), found, corrections)
    for correction in Amended(found, corrections.of_events).unfit:
        log.warning("a correction no longer fits the events of '%s', and is not applied: %s", row.name, correction)


def _setup(stored: str, file: File | None) -> Setup:
    """One from a file that says nothing of the room leaves it where it was."""

    def build(root: Node, problems: Problems) -> Setup:
        return setup_from_xml(root, problems, installed=False)

    recorded = build(parse_xml(stored.encode(), Path("the stored set-up")), Problems()) if stored else Setup()
    given = load_xml(Path(file), build, "Setup") if file else recorded
    return given if given.room is not None else replace(given, room=recorded.room)


def _calibration(connection: sa.Connection, row: sa.Row, setup: Setup) -> str:
    """The XML of the person's latest, laid over the session's own."""
    if not row.setup or not (stored := calibrations.latest(connection, row.person)):
        return row.calibration
    latest = calibration_from_text(stored).for_devices({kind_of(device.connect) for device in setup.devices})
    log.info("Using the latest calibration of %s: %s.", row.person, ", ".join(latest.parts))
    return calibration_to_text(calibration_from_text(row.calibration).updated(latest))


def _process(connection: sa.Connection, row: sa.Row, stage: Stage, work: sa.Connection) -> int:
    """Gives the id of the session in `work` that holds what was found."""
    recording = _mixed(connection, row, stage) if row.setup else read_recording(connection, row.id)
    for missing in sorted(recording.tracked_objects - set(stage.scene.declared)):
        raise InputError(f"the scene lacks a tracked object: {unknown('object', missing, stage.scene.declared)}")
    writer, dispatcher = SessionWriter(work, recording, name=row.name, **_NO_TEXTS), Dispatcher()
    dispatcher.subscribe("the database", writer.add_event, essential=True)
    if not (row.setup or row.frames):  # it came from an event file
        writer.finish(task_from_events(stage.scene, sessions.found_events(connection, row.id), dispatcher))
        return writer.id
    with closing(stage.capture(recording, dispatcher)) as capture:
        for frame in map(capture.feed, recording.frames):
            if row.setup:
                writer.add_frame(frame)
        writer.finish(capture.finish())
    return writer.id


def _mixed(connection: sa.Connection, row: sa.Row, stage: Stage) -> Recording:
    heard, latencies = count_readings(connection, row.id), {it.id: it.latency for it in stage.setup.devices}
    if unheard := [device for device in heard if device not in latencies]:
        lacks = f"the set-up has no device with the id {' or '.join(map(repr, unheard))}"
        if len(unheard) == len(heard):
            raise InputError(f"{lacks}, from which '{row.name}' was recorded")
        log.warning("%s, whose readings are left out", lacks)
    # The readings' times have the latencies of the day taken off already.
    recorded = {device.id: device.latency for device in _setup(row.recorded_setup, None).devices}
    shifts = {device: recorded.get(device, 0.0) - latency for device, latency in latencies.items()}
    mixer = stage.mixer()
    return replace(mixer.recording, frames=_frames(mixer, read_readings(connection, row.id), shifts))


def _frames(mixer: Mixer, readings: Iterable[Received], shifts: Mapping[str, float]) -> Iterator[Frame]:
    for received in readings:
        if received.device in shifts:
            yield from mixer.feed(received._replace(time=received.time + shifts[received.device]))
    yield from mixer.finish()
