"""A recorded file into a stored session."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from actioncap.body.sensors import default_sensors, load_sensors
from actioncap.capture.pipeline import Capture
from actioncap.events.dispatcher import Dispatcher, Listener
from actioncap.events.file import EventFile
from actioncap.scene.file import load_scene
from actioncap.sources.files import open_recording
from actioncap.sources.markermap import load_marker_map
from actioncap.store.database import Address, transaction
from actioncap.store.sessions import Session, summaries
from actioncap.store.writer import SessionWriter


def import_recording(
    file: str | PathLike[str],
    *,
    scene: str | PathLike[str],
    name: str,
    markers: str | PathLike[str] | None = None,
    units: str | None = None,
    up: str = "z",
    sensors: str | PathLike[str] | None = None,
    person: str = "",
    video: str = "",
    notes: str = "",
    events: str | PathLike[str] | None = None,
    listeners: Iterable[Listener] = (),
    db: Address = None,
) -> Session:
    """Fit, segment and store a keypoint table or a Qualisys TSV: all of it, or on an error nothing.

    `units` and `up` describe the file. `events` is an event file to write as well, and each of the `listeners` is
    called with every event as it is found.
    """
    path, stage = Path(file), load_scene(Path(scene))
    hand_sensors = load_sensors(Path(sensors)) if sensors else default_sensors()
    marker_map = load_marker_map(Path(markers)) if markers else None
    recording = open_recording(path, stage, marker_map, units and units.lower(), up.lower())
    with transaction(db, create=True) as connection:
        writer = SessionWriter(
            connection, recording, name=name, source=path.name, person=person, video=video, notes=notes
        )
        dispatcher = Dispatcher()
        dispatcher.subscribe("the database", writer.add_event, essential=True)
        if event_file := EventFile(Path(events)) if events else None:
            dispatcher.subscribe("the event file", event_file, essential=True)
        for listener in listeners:
            dispatcher.subscribe(f"the listener {getattr(listener, '__name__', listener)}", listener)
        capture = Capture(stage, recording, hand_sensors, dispatcher)
        for frame in recording.frames:
            writer.add_frame(frame)
            capture.feed(frame)
        writer.finish(capture.finish())
        if event_file:
            event_file.save()
        return summaries(connection, writer.id)[0]
