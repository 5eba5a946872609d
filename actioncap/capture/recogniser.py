"""Turns each hand's events into actions. Metres, seconds and radians."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from actioncap.actions.model import Action, ActionKind
from actioncap.body.hand import Side
from actioncap.capture.vias import with_vias
from actioncap.events.model import Event
from actioncap.geometry.shape import Shape
from actioncap.geometry.transforms import angle_between, apply, invert, make_pose
from actioncap.scene.model import Scene

# An object whose base rises this far has been lifted, and one whose middle stays this near has been turned in place.
LIFTED, IN_PLACE = 0.015, 0.03
# A smaller change of orientation is not worth writing.
UNTURNED = np.radians(2)
# A hand with this many sensors on a fixed, level surface is resting there.
RESTING_CONTACTS, LEVEL = 4, 0.8
# The time for a reach that was not recorded.
UNSEEN_REACH = 0.8


class Performed(NamedTuple):
    """An action, and when it was done on the recording's clock."""

    action: Action
    side: Side
    start: float
    end: float


class Recogniser:
    """A listener to events."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._pending: dict[Side, list[Event]] = defaultdict(list)
        self._moved_until: dict[str, float] = {}
        self._performed: list[Performed] = []

    def __call__(self, event: Event) -> None:
        self._pending[event.side].append(event)
        if event.type in ("touch", "release"):
            self._recognise(self._pending.pop(event.side))

    def finish(self) -> list[Performed]:
        """All the actions, with any that the end of the recording cut short."""
        while self._pending:
            self._recognise(self._pending.popitem()[1])
        return sorted(self._performed, key=lambda performed: performed.start)

    def _recognise(self, events: list[Event]) -> None:
        contact, last = next(event for event in events if event.type != "reach"), events[-1]
        moves = [event for event in events if event.type == "displace"]
        if contact.type == "touch":
            if self._is_rest(contact):
                return
            action, began, ended = _press(contact), contact.start, contact.end
        else:
            began, ended = contact.end, last.start if last.type == "release" else last.end
            grasp = _grasp(contact.object_pose, contact.hand_pose, contact)
            action = Action("Touch", contact.object, grasp_type=contact.grasp_type, grasp=grasp)
            action = replace(action, release=last.type == "release")
        if moves:
            # After a hand-over, this hand's work starts when the other's is done. Rounding must not undo that.
            began = max(began, self._moved_until.get(contact.object, -np.inf) + 0.05)
            ended = self._moved_until[contact.object] = max(ended, began + 0.05)
            action = self._move(action, moves, began, ended, contact.object_pose, last.object_pose)
        start = events[0].start if events[0].type == "reach" else began - UNSEEN_REACH
        ids = tuple(event.id for event in events)
        action = replace(action, reach_duration=began - start, interaction_duration=ended - began, events=ids)
        self._performed.append(Performed(action, contact.side, start, ended))

    def _is_rest(self, touch: Event) -> bool:
        level = sum(contact.normal[2] > LEVEL for contact in touch.contacts)
        return not self._scene.objects[touch.object].movable and level >= RESTING_CONTACTS

    def _move(
        self, hold: Action, moves: list[Event], began: float, ended: float, origin: np.ndarray, goal: np.ndarray
    ) -> Action:
        paths = [
            (move.start, move.hand_path, move.object_path) for move in moves if move.hand_path and move.object_path
        ]
        times = np.concatenate([start - began + path.times for start, path, _ in paths])
        wrists = np.concatenate([path.poses for _, path, _ in paths])
        poses = np.concatenate([path.poses for _, _, path in paths])
        grasps = _grasp(poses, wrists, moves[0])
        turned = angle_between(origin, goal) > UNTURNED
        kind = _kind(self._scene.objects[hold.target].shape, np.concatenate([poses, goal[None]]))
        rotation = goal[:3, :3] if turned or kind == "Turn" else None
        action = replace(hold, kind=kind, grasp=grasps[0], position=goal[:3, 3], rotation=rotation)
        padded = np.clip(np.arange(-1, len(times) + 1), 0, len(times) - 1)
        times = np.clip([0.0, *times, ended - began], 0.0, ended - began)
        return with_vias(action, self._scene, times, poses[padded], grasps[padded])


def _grasp(object_poses: np.ndarray, wrists: np.ndarray, event: Event) -> np.ndarray:
    return invert(object_poses) @ wrists @ make_pose(event.grip_centre)


def _press(touch: Event) -> Action:
    tips = [contact for contact in touch.contacts if contact.sensor == "index-tip"] or touch.contacts
    point = apply(invert(touch.object_pose), np.mean([contact.position for contact in tips], axis=0))
    return Action("Touch", touch.object, point=point, grasp_type="TIP")


def _kind(shape: Shape, poses: np.ndarray) -> ActionKind:
    if np.ptp(shape.lowest(poses)) > LIFTED:
        return "PickAndPlace"
    middles = shape.middle(poses)
    in_place = np.linalg.norm(middles - middles[0], axis=1).max() < IN_PLACE
    return "Turn" if in_place and angle_between(poses, poses[0]).max() > 5 * UNTURNED else "Translate"
