"""What a hand set out to do, and the verdict on what it did."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from actioncap.actions.model import Action
from actioncap.actions.timeline import Step
from actioncap.geometry.transforms import angle_between, apply, invert
from actioncap.replay.stage import Stage

# An action succeeds within these, in metres and radians: where it takes hold and where it ends, and in between.
AT_ENDS, ON_THE_WAY = (0.005, math.radians(5)), (0.03, math.radians(25))
# A miss in orientation alone is given as how far off it puts a point this many metres away.
MISS_LEVER = 0.1


@dataclass(frozen=True)
class ActionResult:
    """How one character did at one action."""

    character: str
    index: int  # of the action in its file, from 0
    action: str
    hand: str
    target: str
    start: float  # of the reach, in seconds
    end: float  # of the interaction
    ok: bool
    reason: str | None  # why not
    miss_mm: float


class Miss(NamedTuple):
    distance: float
    angle: float

    def within(self, tolerance: tuple[float, float]) -> bool:
        return self.distance <= tolerance[0] and self.angle <= tolerance[1]

    def holds(self, action: Action) -> bool:
        """Whether a hand this far off has hold. A fingertip may point as it likes."""
        return self.within((AT_ENDS[0], math.inf) if action.presses else AT_ENDS)


def pose_miss(actual: np.ndarray, wanted: np.ndarray, point: np.ndarray) -> Miss:
    """The worst miss between poses (..., 4, 4), for a point in their frame."""
    distances = np.linalg.norm(apply(actual, point) - apply(wanted, point), axis=-1)
    return Miss(float(np.max(distances)), float(np.max(angle_between(actual, wanted))))


@dataclass(frozen=True, eq=False)
class Attempt:
    step: Step
    first: int  # the frame of contact
    poses: np.ndarray  # (n, 4, 4) that the object should have from then on
    in_hand: np.ndarray  # (n, 4, 4) the object in the wrist's frame
    centre: np.ndarray  # (3,) the working point of the hand
    has_hold: bool
    too_large: bool

    def enact(self, stage: Stage, wrists: np.ndarray) -> None:
        """Move the object with the hand that holds it. If that doesn't get it to its goal, it falls when let go."""
        action = self.step.action
        if action.moves and self.has_hold:
            carried = self._wrists(wrists) @ self.in_hand
            stage.move(action.target, self.first, carried, action.relative_to)
            if action.release and not pose_miss(carried[-1], self.poses[-1], np.zeros(3)).within(ON_THE_WAY):
                stage.drop(action.target, min(self.first + len(carried), len(wrists)) - 1)

    def judge(self, character: str, wrists: np.ndarray) -> ActionResult:
        """From the poses (frames, 4, 4) that the wrist really has."""
        step, (reason, miss) = self.step, self._fault(self._wrists(wrists))
        distance = miss.distance
        if reason and distance <= AT_ENDS[0] * 2 < MISS_LEVER * miss.angle * 2:
            distance = max(distance, MISS_LEVER * miss.angle)
        times = round(step.start, 3), round(step.end, 3)
        names = step.action.kind, step.side, step.action.target
        return ActionResult(character, step.index, *names, *times, reason is None, reason, round(1000 * distance, 1))

    def _wrists(self, wrists: np.ndarray) -> np.ndarray:
        return wrists[np.minimum(self.first + np.arange(len(self.poses)), len(wrists) - 1)]

    def _fault(self, wrists: np.ndarray) -> tuple[str | None, Miss]:
        action, wanted = self.step.action, self.poses @ invert(self.in_hand)
        at_start = pose_miss(wrists[0], wanted[0], self.centre)
        if not (self.has_hold and at_start.holds(action)):
            return _reason("the object", at_start), at_start
        throughout = pose_miss(wrists, wanted, self.centre)
        if not action.moves:
            kept = action.presses or throughout.within(ON_THE_WAY)
            return (None, at_start) if kept else (_reason("the moving object", throughout), throughout)
        if self.too_large:
            return "the object is too large for this hand to grasp", at_start
        at_goal = pose_miss(wrists[-1] @ self.in_hand[-1], self.poses[-1], np.zeros(3))
        if not at_goal.within(AT_ENDS):
            return _reason("the goal", at_goal), at_goal
        return (None, at_goal) if throughout.within(ON_THE_WAY) else (_reason("the path", throughout), throughout)


def _reason(what: str, miss: Miss) -> str:
    if miss.distance > MISS_LEVER * miss.angle / 2:
        return f"{what} is out of reach"
    return f"{what} needs the hand turned {math.degrees(miss.angle):.0f} degrees beyond the arm's joint limits"
