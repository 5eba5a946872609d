"""Writes events in the layout of the paper's figure 1.4 (schemas/events.xsd)."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.sax.saxutils import quoteattr

import numpy as np

from actioncap.events.model import SCHLESINGER, Event, GraspLabel, Trajectory
from actioncap.files import replacing
from actioncap.geometry.transforms import X, rows_from_poses
from actioncap.xmlio import Element, element, numbers, to_text
from actioncap.xmlio.writer import DECLARATION, schema_pointer


def event_to_text(event: Event) -> str:
    """One `event` element, indented for its place in a file."""
    levels = [element("low-level", _measurements(event))]
    typed = event.grasp_type and GraspLabel(SCHLESINGER, event.grasp_type.capitalize())
    if labels := [label for label in (typed, event.grasp_label) if label]:
        pairs = (pair for label in labels for pair in label._asdict().items())
        levels.append(element("high-level", (element(tag, text=text) for tag, text in pairs)))
    timestamp, duration = numbers(event.start, 4), numbers(event.duration, 4)
    return to_text(
        element("event", levels, timestamp=timestamp, type=event.type, duration=duration, id=str(event.id)), 1
    )


def write_events(path: Path, texts: Iterable[str]) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        pointer = "".join(f"\n        {name}={quoteattr(value)}" for name, value in schema_pointer("events").items())
        file.write(f'{DECLARATION}<events version="1"{pointer}>\n')
        file.writelines(texts)
        file.write("</events>\n")


class EventFile:
    """A listener that gathers events, which two hands finish out of turn, and saves them in order of time."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._entries: list[tuple[float, int, str]] = []

    def __call__(self, event: Event) -> None:
        self._entries.append((event.start, event.id, event_to_text(event)))

    def save(self) -> None:
        write_events(self._path, (text for _, _, text in sorted(self._entries)))


def _measurements(event: Event) -> Iterator[Element]:
    if event.sensor_data is not None:
        count = str(len(event.sensor_data))
        yield element("sensor-data", text=numbers(event.sensor_data, 6), numsensors=count, glove=event.glove)
    for joint, rotation in event.joint_rotations.items():
        angle = np.linalg.norm(rotation)
        text = f"{numbers(np.degrees(angle), 2)} {numbers(rotation / angle if angle > 1e-9 else X, 3)}"
        joint_angle = element("joint-angle", text=text)
        joint_angle.set("joint-id", joint)
        yield joint_angle
    yield element("object-ids", text=event.object)
    yield element("hand-transform", text=numbers(event.hand_pose.T, 6))
    yield element("hand-side", text=event.side)
    if event.grip_centre is not None:
        yield element("grip-centre", text=numbers(event.grip_centre, 4))
    if event.object_pose is not None:
        yield element("object-transform", text=numbers(event.object_pose.T, 6))
    yield from (element(tag, text=text) for tag, text in (("actuator", event.actuator), ("state", event.state)) if text)
    if track := event.joint_values:
        for values, angular in zip(track.values.T, track.angular, strict=True):
            pairs = np.column_stack([track.times, np.degrees(values) if angular else values])
            yield element("joint-values", text=numbers(pairs, 4), unit="deg" if angular else "m")
    for sensor, position, normal in event.contacts:
        yield element("contact", sensor=sensor, position=numbers(position, 4), normal=numbers(normal, 3))
    for tag, path in (("hand-trajectory", event.hand_path), ("object-trajectory", event.object_path)):
        if path is not None:
            yield element(tag, _samples(path))


def _samples(path: Trajectory) -> Iterator[Element]:
    for row in np.column_stack([path.times, rows_from_poses(path.poses)]):
        yield element("sample", text=numbers(row, 4))
