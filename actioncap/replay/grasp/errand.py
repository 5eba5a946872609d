"""What one grip has to serve for."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from actioncap.actions.handling import Handling
from actioncap.actions.step import Step
from actioncap.geometry.transforms import X, Y, Z, apply, invert
from actioncap.replay.course import Course
from actioncap.replay.obstacles.solids import near
from actioncap.replay.stage import SURROUNDINGS, Obstacle, Stage, clearance
from actioncap.scene.model import SceneObject

# In metres.
LOWEST_CUP, WIDEST_CUP = 0.06, 0.11


class LaterUse(NamedTuple):
    """Of a tool, in the same grip."""

    ways: np.ndarray  # (ways, poses, 4, 4) of the tool; any one way will do
    obstacles: list[Obstacle]


@dataclass(frozen=True, eq=False)
class Errand:
    item: SceneObject
    poses: np.ndarray  # (n, 4, 4) of the object while it is held so
    obstacles: tuple[list[Obstacle], list[Obstacle]]  # in the scene, at the first pose and the last
    shared: bool  # with the other hand
    lifted: bool  # by this hand alone
    uses: tuple[LaterUse, ...] = ()

    @cached_property
    def is_a_cup(self) -> bool:
        """Whether the object stands open upwards, with walls all round that are near enough for a hand to go round."""
        shape, pose = self.item.shape, self.poses[0]
        heights, inside = apply(pose, shape.outline)[:, 2], apply(pose, shape.centre_of_mass)
        inside[2] = (heights.min() + 3 * heights.max()) / 4
        steps, turns = np.linspace(0, WIDEST_CUP / 2, 16), np.linspace(0, 2 * np.pi, 8, endpoint=False)
        directions = np.vstack([Z, np.outer(np.cos(turns), X) + np.outer(np.sin(turns), Y)])
        rays = inside + directions[:, None] * steps[:, None]
        blocked = (clearance([Obstacle(shape, pose)], rays, steps[1])[0] < steps[1] / 2).any(axis=1)
        return bool(np.ptp(heights) > LOWEST_CUP and blocked[1:].all() and not blocked[0])

    @cached_property
    def around(self) -> list[Obstacle]:
        """The obstacles of both ends, in the object's frame."""
        ends = zip(invert(self.poses[[0, -1]]), self.obstacles, strict=True)
        return [Obstacle(shape, back @ pose) for back, obstacles in ends for shape, pose in obstacles]


class Request(NamedTuple):
    """For a grip."""

    how: Handling
    recorded: np.ndarray | None  # a grip frame (4, 4) to keep to
    errand: Errand
    shape: np.ndarray | None = None  # a posture (22,) to keep to


def errand_of(step: Step, course: Course, stage: Stage, begin: float = 0.0, end: float = 1.0) -> Errand:
    """For the stretch of a course between two fractions."""
    item, poses, shared = step.piece, course.tested_between(begin, end), step.hands == "both"
    first, last = (
        stage.obstacles(course.first, item.shape.middle(pose), SURROUNDINGS, item.id) for pose in poses[[0, -1]]
    )
    cargo = near(stage.cargo(item.id, course.first), item.shape.outline, SURROUNDINGS)
    first += [Obstacle(shape, poses[0] @ pose) for _, shape, (pose,) in cargo]
    lifted = step.action.kind == "PickAndPlace" and not shared
    return Errand(item, poses, (first, last if len(poses) > 1 else []), shared, lifted)
