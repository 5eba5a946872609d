"""Where things were when a step of a finished motion was done."""

from functools import cached_property

import numpy as np

from actioncap.actions.operation import Stops, stops
from actioncap.actions.step import Step
from actioncap.errors import InputError
from actioncap.export.page import Showing
from actioncap.geometry.transforms import invert
from actioncap.replay.stage import Stage, frame_at


class Moment:
    def __init__(self, showing: Showing, step: Step) -> None:
        self.step, self.scene, self.stage = step, showing.motion.scene, stage_of(showing)
        self.last = min(max(frame_at(step.done), 1), self.stage.frames - 1)
        self.first = min(frame_at(step.contact), self.last - 1)

    @classmethod
    def of(cls, showing: Showing, index: int) -> "Moment":
        for step in showing.timeline.steps:
            if step.index == index:
                return cls(showing, step)
        raise InputError("that action is no longer in the task")

    @cached_property
    def poses(self) -> dict[str, np.ndarray]:
        """As replay has them when it works out the path: the piece and its load at the start, all else at the end."""
        before, after, piece = self.stage.poses(self.first), self.stage.poses(self.last), self.step.piece.id
        move = after[piece] @ invert(before[piece])
        return after | {name: pose for name, pose in before.items() if np.allclose(move @ pose, after[name], atol=1e-6)}

    @property
    def frame(self) -> np.ndarray:
        """The one that the action's goal and via points are given in."""
        return self.poses[self.step.action.relative_to] if self.step.action.relative_to else np.eye(4)

    @property
    def stops(self) -> Stops | None:
        """Of the control that it works, as if that began at rest. The last is right wherever it began."""
        part = self.step.worked or self.step.piece
        return stops(self.step.action, part, part.values) if self.step.action.operates else None


def stage_of(showing: Showing) -> Stage:
    return Stage.of_tracks(showing.motion.scene, len(showing.motion.postures), showing.motion.objects)
