"""Reads an event file (schemas/events.xsd), or one event as the paper's figure 1.4 prints it."""

from itertools import count
from pathlib import Path
from typing import cast

import numpy as np

from actioncap.body.hand import Side
from actioncap.errors import Problems
from actioncap.events.model import Contact, Event, EventType, GraspLabel, JointTrack, Trajectory
from actioncap.geometry.transforms import poses_from_rows, unit
from actioncap.scene.annotation import GRASP_TYPES, GraspType
from actioncap.xmlio import Node, load_xml


def load_events(path: Path) -> list[Event]:
    return load_xml(path, events_from_xml, "events", "event")


def events_from_xml(root: Node, problems: Problems) -> list[Event]:
    """In the file's order. Events without an id get the next free ones."""
    nodes = [root] if root.tag == "event" else list(root.children("event"))
    free = count(1 + max((int(node.get("id") or 0) for node in nodes), default=0))
    events: dict[int, Event] = {}
    for node in nodes:
        with problems.noting():
            event = _event(node, int(node.get("id") or next(free)))
            if events.setdefault(event.id, event) is not event:
                raise node.error(f"the id {event.id} is used twice")
    return list(events.values())


def _event(node: Node, event_id: int) -> Event:
    low = cast(Node, node.child("low-level"))

    def needed(tag: str) -> Node:
        if (found := low.child(tag)) is None:
            raise low.error(f"<low-level> needs <{tag}>")
        return found

    angles = {child["joint-id"]: _numbers(child) for child in low.children("joint-angle")}
    grip, placed, raw, actuator, state = map(
        low.child, ("grip-centre", "object-transform", "sensor-data", "actuator", "state")
    )
    if raw and int(raw.get("numsensors") or len(_numbers(raw))) != len(_numbers(raw)):
        raise raw.error(f"numsensors is {raw['numsensors']}, but there are {len(_numbers(raw))} readings")
    grasp_type, grasp_label = _grasp(node.child("high-level"))
    return Event(
        id=event_id,
        type=cast(EventType, node["type"]),
        start=float(node["timestamp"]),
        duration=float(node["duration"]),
        side=cast(Side, _text(needed("hand-side"))),
        object=_text(needed("object-ids")),
        hand_pose=_pose(needed("hand-transform")),
        grip_centre=None if grip is None else _numbers(grip),
        object_pose=None if placed is None else _pose(placed),
        joint_rotations={joint: np.radians(row[0]) * unit(row[1:]) for joint, row in angles.items()},
        contacts=tuple(
            Contact(child["sensor"], np.asarray(child.numbers("position")), np.asarray(child.numbers("normal")))
            for child in low.children("contact")
        ),
        hand_path=_trajectory(low.child("hand-trajectory")),
        object_path=_trajectory(low.child("object-trajectory")),
        grasp_type=grasp_type,
        actuator=None if actuator is None else _text(actuator),
        state=None if state is None else _text(state),
        joint_values=_joint_track(list(low.children("joint-values"))),
        sensor_data=None if raw is None else _numbers(raw),
        glove=None if raw is None else raw.get("glove"),
        grasp_label=grasp_label,
    )


def _text(node: Node) -> str:
    return (node.element.text or "").strip()


def _numbers(node: Node) -> np.ndarray:
    return np.array(_text(node).split(), dtype=float)


def _pose(node: Node) -> np.ndarray:
    pose = _numbers(node).reshape(4, 4).T
    rotation = pose[:3, :3]
    if not np.allclose(
        [*(rotation @ rotation.T - np.eye(3)).ravel(), *pose[3], np.linalg.det(rotation)], [0] * 12 + [1, 1], atol=0.02
    ):
        raise node.error(f"<{node.tag}> must be a rotation, with the translation in the last row")
    return pose


def _trajectory(node: Node | None) -> Trajectory | None:
    if node is None:
        return None
    rows = np.array([_numbers(sample) for sample in node.children("sample")])
    if (np.diff(rows[:, 0]) < 0).any() or not np.allclose(np.linalg.norm(rows[:, 4:], axis=1), 1, atol=0.02):
        raise node.error("samples need rising times, and quaternions of length 1")
    return Trajectory(rows[:, 0], poses_from_rows(rows[:, 1:]))


def _joint_track(nodes: list[Node]) -> JointTrack | None:
    if not nodes:
        return None
    if len(sizes := {len(_numbers(node)) for node in nodes}) > 1 or not min(sizes) or min(sizes) % 2:
        raise nodes[0].error("<joint-values> needs pairs of a time and a value, as many for each joint")
    pairs, angular = (
        np.array([_numbers(node).reshape(-1, 2) for node in nodes]),
        [node["unit"] == "deg" for node in nodes],
    )
    return JointTrack(pairs[0, :, 0], np.where(angular, np.radians(pairs[..., 1].T), pairs[..., 1].T), tuple(angular))


def _grasp(node: Node | None) -> tuple[GraspType | None, GraspLabel | None]:
    if node is None:
        return None, None
    labels = list(map(GraspLabel, map(_text, node.children("taxonomy")), map(_text, node.children("category"))))
    types = [label.category.upper() for label in labels if label.is_schlesingers]
    own = [label for label in labels if not label.is_schlesingers]
    if types[1:] or own[1:]:
        raise node.error("a grasp takes one category of Schlesinger's, and one of another taxonomy")
    if not all(map(all, labels)):
        raise node.error("a taxonomy and its category need names")
    if not set(types) <= set(GRASP_TYPES):
        raise node.error(f"the grasp must be one of Schlesinger's: {', '.join(map(str.capitalize, GRASP_TYPES))}")
    return cast(GraspType, types[0]) if types else None, own[0] if own else None
