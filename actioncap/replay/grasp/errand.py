"""What one grip has to serve for."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from actioncap.actions.step import Step
from actioncap.geometry.transforms import invert
from actioncap.replay.course import Course
from actioncap.replay.stage import SURROUNDINGS, Obstacle, Stage
from actioncap.scene.model import SceneObject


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
    def around(self) -> list[Obstacle]:
        """The obstacles of both ends, in the object's frame."""
        ends = zip(invert(self.poses[[0, -1]]), self.obstacles, strict=True)
        return [Obstacle(shape, back @ pose) for back, obstacles in ends for shape, pose in obstacles]


def errand_of(step: Step, course: Course, stage: Stage, begin: float = 0.0, end: float = 1.0) -> Errand:
    """For the stretch of a course between two fractions."""
    item, poses, shared = step.piece, course.tested_between(begin, end), step.hands == "both"
    first, last = (
        stage.obstacles(course.first, item.shape.middle(pose), SURROUNDINGS, item.id) for pose in poses[[0, -1]]
    )
    lifted = step.action.kind == "PickAndPlace" and not shared
    return Errand(item, poses, (first, last if len(poses) > 1 else []), shared, lifted)
