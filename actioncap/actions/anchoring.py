"""Ties a recorded task to its scene, so that it follows when things are moved. Metres and radians."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from actioncap.actions.handling import handled_piece
from actioncap.actions.model import Action, Fall, Via
from actioncap.actions.operation import stops
from actioncap.actions.path import fall_path, goal_pose
from actioncap.geometry.transforms import Z, apply, invert, make_pose, rotation_about
from actioncap.scene.model import Scene, SceneObject
from actioncap.scene.riders import Riders
from actioncap.scene.support import SINKING, support_under

# An object that is let go this near to the side of another hangs on it or sticks in it.
ATTACHED = 0.015
# An outline that changes by less than this share of its width as it turns about the vertical is round.
ROUND = 0.12
_Placed = TypeVar("_Placed", Action, Fall, Via)


def anchored(scene: Scene, actions: Iterable[Action]) -> tuple[Scene, list[Action]]:
    """From actions in the order that they ended, with goals in the scene's frame.

    Each goal becomes relative to what its object was put on or in, and loose objects get what they stand on as parent.
    """
    riders = Riders(scene)
    objects = {name: replace(item, parent=riders.carrier(name)) for name, item in scene.objects.items()}
    layout = _Layout(scene := replace(scene, objects=objects), riders)
    return scene, [layout.move(action) if action.moves else layout.operate(action) for action in actions]


class _Layout:
    """Where everything is between two actions."""

    def __init__(self, scene: Scene, riders: Riders) -> None:
        self._scene, self._poses, self._values, self._riders = scene, scene.poses, scene.values, riders

    def move(self, action: Action) -> Action:
        name, start = action.target, self._poses[action.target]
        self._put(name, goal_pose(action, self._scene, self._poses))
        if action.fall:
            self._put(name, fall_path(action, self._scene, self._poses, 1)[-1])
        taken_from, holder = self._riders.carrier(name), self._holder(name)
        self._riders.put(name, holder)
        if holder is None:
            return _relative(action, start, np.eye(4))
        if action.rotation is None and holder != taken_from and not _is_round(self._scene.objects[name], start):
            action = replace(action, rotation=start[:3, :3])  # so that it turns with what it is put on
        return replace(_relative(action, start, invert(self._poses[holder])), relative_to=holder)

    def operate(self, action: Action) -> Action:
        part = handled_piece(action, self._scene)
        if part.actuator and (found := stops(action, part, self._values[part.id])):
            values = self._values[part.id] = part.actuator.resting(found.values[-1])
            self._put(part.id, self._poses[part.parent or ""] @ part.actuator.pose(values))
        return action

    def _put(self, name: str, pose: np.ndarray) -> None:
        self._poses |= self._riders.moved(name, pose, self._poses.__getitem__)

    def _holder(self, name: str) -> str | None:
        """What it stands on, or else what it is right against, or else the fixture that it is held over."""
        scene, poses, own = self._scene, self._poses, {name, *self._riders.on(name)}
        below, drop = support_under(scene, poses, name, own)
        if drop < SINKING:
            return below
        outline = apply(poses[name], scene.objects[name].shape.outline)
        gaps = {
            other: float(item.shape.distance(poses[other], outline, 2 * ATTACHED)[0].min())
            for other, item in scene.objects.items()
            if other not in own
        }
        if gaps and min(gaps.values()) < ATTACHED:
            return min(gaps, key=gaps.__getitem__)
        loose = {other for other, item in scene.objects.items() if item.movable}
        return support_under(scene, poses, name, own | loose)[0]


def _relative(action: Action, start: np.ndarray, into: np.ndarray) -> Action:
    """`into` (4, 4) takes the scene's frame to the new one."""

    def moved(it: _Placed) -> _Placed:
        position = None if it.position is None else apply(into, it.position)
        it = replace(it, position=position, rotation=None if it.rotation is None else into[:3, :3] @ it.rotation)
        return it if isinstance(it, Via) else replace(it, vias=tuple(map(moved, it.vias)))

    begun = into @ start
    return replace(
        moved(action),
        fall=action.fall and moved(action.fall),
        start_position=begun[:3, 3] if any(via.position is not None for via in action.vias) else None,
        start_rotation=begun[:3, :3] if any(via.rotation is not None for via in action.vias) else None,
    )


def _is_round(item: SceneObject, pose: np.ndarray) -> bool:
    """Whether nobody could tell if it were turned about the vertical through its origin."""
    outline = apply(make_pose(rotation=pose[:3, :3]), item.shape.outline)
    reaches = [(outline @ rotation_about(Z, angle)[0]).max() for angle in np.radians(np.arange(0, 360, 15))]
    return bool(np.ptp(reaches) < ROUND * max(reaches))
