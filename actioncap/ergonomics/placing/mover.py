"""Moves one object of a design, and tells where it would be inside something. Metres."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from actioncap.actions.timeline import schedule
from actioncap.body.character import load_character
from actioncap.ergonomics.placing.lattice import Move
from actioncap.ergonomics.trial import Design
from actioncap.errors import InputError, unknown
from actioncap.geometry.shape import Shape
from actioncap.geometry.transforms import apply, make_pose
from actioncap.replay.obstacles.bulk import CORE, Bulk
from actioncap.replay.obstacles.solids import Solid, near
from actioncap.replay.settling.settle import settle
from actioncap.replay.stage import FLOOR
from actioncap.scene.model import Scene
from actioncap.scene.placement import staffed
from actioncap.scene.support import carried_by

# An object may be this much deeper in others than it is mounted now, and in a body, whose flesh gives.
SLACK, BODY_SLACK = 0.003, 0.02
BODY, TYPICAL_BODY = "the person", "male-p50"
# A shape is probed at so many points each way. With this share of them inside others, it is buried.
GRID, BURIED = 9, 0.95


class Mover:
    def __init__(self, design: Design, name: str, *, own_axes: bool = False) -> None:
        """Moves are in the frame of the object's parent, else of the scene; or along its `own_axes`."""
        self.is_unstaffed = design.task.scene.actor is None
        if self.is_unstaffed:  # an actor who is placed by the objects would follow every move
            design = _in_scene(design, design.name, staffed(design.task.scene, design.timeline.targets)[0])
        self.design, self.name, scene = design, name, design.task.scene
        if name not in scene.declared:
            raise InputError(unknown("object", name, scene.declared))
        item = scene.objects[name]
        self._parent = scene.objects[item.parent].pose[:3, :3] if item.parent else np.eye(3)
        self._axes, self._carried = item.pose[:3, :3] if own_axes else self._parent, carried_by(scene, name)
        depths = self._depths(design)
        self._in_body, self._in_things = depths.pop(BODY, 0.0), max(depths.values(), default=0.0)

    def offset(self, move: Move) -> np.ndarray:
        """As a variant's `Change` gives it."""
        return self._parent.T @ self._axes @ move

    def moved(self, move: Move) -> Design:
        scene, shift = self.design.task.scene, make_pose(self._axes @ move)
        poses = {name: shift @ scene.objects[name].pose for name in self._carried}
        return _in_scene(self.design, str(move), scene.with_poses(poses))

    def inside(self, design: Design) -> str | None:
        """What the object, or something that it carries, is sunk in once it is moved."""
        depths, scene = self._depths(design), design.task.scene
        own = [scene.objects[self.name], *scene.parts(self.name)]
        points = np.vstack([apply(item.pose, _probes(item.shape)) for item in own])
        for solid in near(self._solids(scene, carried=False), points, 0.0):
            if (solid.shape.distance(solid.poses[0], points, 0.0)[0] < 0).mean() >= BURIED:
                return solid.name
        allowed = dict.fromkeys(depths, self._in_things + SLACK) | {BODY: self._in_body + BODY_SLACK}
        return max((name for name in depths if depths[name] > allowed[name]), key=depths.__getitem__, default=None)

    def _depths(self, design: Design) -> dict[str, float]:
        scene, character = design.task.scene, load_character(TYPICAL_BODY)
        settled = settle(scene, design.timeline, character)
        stance, moving = settled.stance(character), self._solids(scene, carried=True)
        body = [solid._replace(name=BODY) for solid in Bulk(stance).solids(CORE, stance.posture[None])]
        depths = _overlaps(moving, self._solids(scene, carried=False))
        if scene.floor is not None:
            depths[FLOOR] = max(0.0, *(scene.floor - float(it.shape.lowest(it.poses[0])) for it in moving))
        return depths | _overlaps(self._solids(settled.scene, carried=True), body)

    def _solids(self, scene: Scene, *, carried: bool) -> list[Solid]:
        items = (item for item in scene.objects.values() if (item.id in self._carried) == carried)
        return [Solid(f"'{item.owner}'", item.shape, item.pose[None]) for item in items]


def _in_scene(design: Design, name: str, scene: Scene) -> Design:
    task = replace(design.task, scene=scene)
    return Design(name, task, schedule(task), design.manner)


def _overlaps(moving: list[Solid], others: list[Solid]) -> dict[str, float]:
    """By the others' names, the depth of the deepest point of either in the other."""
    depths: dict[str, float] = {}
    for one in moving:
        for other in near(others, apply(one.poses[0], one.shape.outline), 0.0):
            depths[other.name] = max(depths.get(other.name, 0.0), _depth(one, other), _depth(other, one))
    return depths


def _depth(one: Solid, other: Solid) -> float:
    return -float(other.shape.distance(other.poses[0], apply(one.poses[0], _probes(one.shape)), 0.0)[0].min())


@lru_cache(maxsize=256)
def _probes(shape: Shape) -> np.ndarray:
    """Points (n, 3) throughout a shape and on its surface."""
    grid = shape.lower + np.indices((GRID,) * 3).reshape(3, -1).T / (GRID - 1) * (shape.upper - shape.lower)
    distances, normals = shape.distance(np.eye(4), grid)
    return np.vstack([shape.outline, grid - np.maximum(distances, 0)[:, None] * normals])
