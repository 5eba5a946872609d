"""Writes events in the layout of the paper's figure 1.4 (schemas/events.xsd)."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from actioncap.events.model import Event, Trajectory
from actioncap.files import replacing
from actioncap.geometry.transforms import X, rows_from_poses
from actioncap.xmlio import Element, element, numbers, to_text
from actioncap.xmlio.writer import DECLARATION


def event_to_text(event: Event) -> str:
    """One `event` element, indented for its place in a file."""
    levels = [element("low-level", _measurements(event))]
    if event.grasp_type:
        labels = element("taxonomy", text="Schlesinger"), element("category", text=event.grasp_type.capitalize())
        levels.append(element("high-level", labels))
    timestamp, duration = numbers(event.start, 4), numbers(event.duration, 4)
    return to_text(
        element("event", levels, timestamp=timestamp, type=event.type, duration=duration, id=str(event.id)), 1
    )


def write_events(path: Path, texts: Iterable[str]) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.write(f'{DECLARATION}<events version="1">\n')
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
    for joint, rotation in event.joint_rotations.items():
        angle = np.linalg.norm(rotation)
        text = f"{numbers(np.degrees(angle), 2)} {numbers(rotation / angle if angle > 1e-9 else X, 3)}"
        joint_angle = element("joint-angle", text=text)
        joint_angle.set("joint-id", joint)
        yield joint_angle
    yield element("object-ids", text=event.object)
    yield element("hand-transform", text=numbers(event.hand_pose.T, 6))
    yield element("hand-side", text=event.side)
    yield element("grip-centre", text=numbers(event.grip_centre, 4))
    yield element("object-transform", text=numbers(event.object_pose.T, 6))
    for sensor, position, normal in event.contacts:
        yield element("contact", sensor=sensor, position=numbers(position, 4), normal=numbers(normal, 3))
    for tag, path in (("hand-trajectory", event.hand_path), ("object-trajectory", event.object_path)):
        if path is not None:
            yield element(tag, _samples(path))


def _samples(path: Trajectory) -> Iterator[Element]:
    for row in np.column_stack([path.times, rows_from_poses(path.poses)]):
        yield element("sample", text=numbers(row, 4))
