"""A recorded file, or an event file, into a stored session."""

import logging
from collections.abc import Iterable
from contextlib import closing
from os import PathLike
from pathlib import Path

from actioncap.actions.model import Task
from actioncap.body.sensors import default_sensors, load_sensors, sensors_to_text
from actioncap.capture.physical import require_physics
from actioncap.capture.pipeline import Capture, task_from_events
from actioncap.errors import InputError, Location, unknown
from actioncap.events.dispatcher import Dispatcher, Listener
from actioncap.events.model import Event, state_detail
from actioncap.events.reader import load_events
from actioncap.events.writer import EventFile
from actioncap.models.repertoire import Repertoire, load_repertoire
from actioncap.recording.frames import Recording
from actioncap.scene.model import Scene
from actioncap.scene.reader import load_scene
from actioncap.sources.camera.opening import is_from_camera, open_camera_file
from actioncap.sources.depth.recording import depth_recording
from actioncap.sources.depth.sequence import is_depth, load_depth
from actioncap.sources.files import open_recording
from actioncap.sources.markermap import load_marker_map
from actioncap.store.database import Address, transaction
from actioncap.store.sessions import Session, summaries
from actioncap.store.writer import SessionWriter
from actioncap.workflows.calibrations import latest_calibration

log = logging.getLogger(__name__)


def import_recording(
    file: str | PathLike[str],
    *,
    scene: str | PathLike[str],
    name: str,
    markers: str | PathLike[str] | None = None,
    units: str | None = None,
    up: str | None = None,
    camera: str | None = None,
    sensors: str | PathLike[str] | None = None,
    states: str = "intermediate",
    models: str | PathLike[str] | None = None,
    physical: bool = False,
    person: str = "",
    video: str = "",
    notes: str = "",
    events: str | PathLike[str] | None = None,
    listeners: Iterable[Listener] = (),
    db: Address = None,
) -> Session:
    """Store a recording or an event file (.xml) as a session: all of it, or on an error nothing.

    A recording is a keypoint table, a Qualisys TSV, a C3D, a BVH, a depth file, or Leap Motion or WebXR JSON.
    MediaPipe's landmarks and videos take a `camera`, such as "size=640x480,hand_length=185".
    `units` and `up` describe a recording, and `states` is how much controls tell of theirs. `models` is a file from
    `learn_models`, whose classifier then names the grasps of a recording, and whose mapper poses a hand that holds a
    controller. `events` is an event file to write as well, and each of the `listeners` is called with every event as
    it is found. With `physical`, the tracked hands drive dynamic ones, which stop at surfaces and hold by friction.
    """
    if physical:
        require_physics()
    detail = state_detail(states)
    path, stage = Path(file), load_scene(Path(scene))
    hand_sensors = load_sensors(Path(sensors)) if sensors else default_sensors()
    repertoire = load_repertoire(Path(models)) if models else Repertoire()
    if is_depth(path):
        if markers or units or up or camera:
            raise InputError("depth frames take no --markers, --units, --up or --camera", Location(str(path)))
        found, recording = None, depth_recording(load_depth(path))
    elif path.suffix.lower() == ".xml":
        if physical:
            raise InputError("an event file has no hands for --physical to drive", Location(str(path)))
        found, recording = _events_for(path, stage), Recording({}, frozenset(), ())
    elif camera is not None or (not markers and is_from_camera(path)):
        if markers or units or up:
            raise InputError("a camera's landmarks take no --markers, --units or --up", Location(str(path)))
        hands = latest_calibration(person, db=db).hands if person else {}
        found, recording = None, open_camera_file(path, stage, camera or "", hands.values())
    else:
        marker_map = load_marker_map(Path(markers)) if markers else None
        units, up = units and units.lower(), up and up.lower()
        found, recording = None, open_recording(path, stage, marker_map, units, up, repertoire.five_inputs)

    with transaction(db, create=True) as connection:
        texts = {"name": name, "source": path.name, "person": person, "video": video, "notes": notes}
        writer = SessionWriter(
            connection, recording, states=detail, sensors=sensors_to_text(hand_sensors), physical=physical, **texts
        )
        dispatcher, event_file = Dispatcher(), EventFile(Path(events)) if events else None
        dispatcher.subscribe("the database", writer.add_event, essential=True)
        if event_file:
            dispatcher.subscribe("the event file", event_file, essential=True)
        for listener in listeners:
            dispatcher.subscribe(f"the listener {getattr(listener, '__name__', listener)}", listener)
        if found is None:
            grasp_types = repertoire.grasp_types
            capture = Capture(stage, recording, hand_sensors, dispatcher, detail, grasp_types, physical=physical)
            writer.finish(_capture(capture, recording, writer))
        else:
            writer.finish(task_from_events(stage, found, dispatcher))
        if event_file:
            event_file.save()
        return summaries(connection, writer.id)[0]


def _capture(capture: Capture, recording: Recording, writer: SessionWriter) -> Task:
    with closing(capture):
        for frame in recording.frames:
            writer.add_frame(capture.feed(frame))
        return capture.finish()


def _events_for(path: Path, scene: Scene) -> list[Event]:
    events = load_events(path)
    for name in sorted({event.piece for event in events} - scene.objects.keys()):
        log.warning("%s: %s Its events are stored, but make no actions.", path, unknown("object", name, scene.objects))
    for event in events:
        if (item := scene.objects.get(event.piece)) and item.actuator:
            if event.state and event.state not in item.actuator.states:
                raise InputError(
                    f"event {event.id}: {unknown('state', event.state, item.actuator.states)}", Location(str(path))
                )
            if event.joint_values and event.joint_values.angular != item.actuator.angular:
                raise InputError(
                    f"event {event.id}: its joint-values don't suit the joints of '{item.id}'", Location(str(path))
                )
    return events
