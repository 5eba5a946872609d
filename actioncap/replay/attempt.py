"""What the hands set out to do in one step, what that does to the scene, and the verdict on it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from actioncap.actions.path import fall_path
from actioncap.actions.step import Step
from actioncap.body.hand import Side
from actioncap.geometry.transforms import apply, invert, minimum_jerk
from actioncap.replay.course import Course
from actioncap.replay.miss import AT_ENDS, LEFT_BEHIND, LEVER, ON_THE_WAY, Miss
from actioncap.replay.obstacles.collisions import Inspector
from actioncap.replay.plan import Plan
from actioncap.replay.reel import Reel
from actioncap.replay.stage import FRAME_RATE, Stage, frame_at
from actioncap.scene.model import SceneObject

# A spring or a detent takes this many frames to bring a control to rest.
SETTLING_FRAMES = 5
Wrists = Mapping[Side, Reel]  # of poses


@dataclass(frozen=True)
class ActionResult:
    """How one character did at one action."""

    character: str
    index: int  # of the action in its file with the repeats written out, from 0
    action: str
    hand: str
    target: str
    start: float  # of the reach, in seconds
    end: float  # of the interaction
    ok: bool
    reason: str | None  # why not
    miss_mm: float
    scene: str | None = None  # the name of the one that it was played in, if not its own
    note: str | None = None  # what was done otherwise than the file says


class Stroke(NamedTuple):
    """A course, and the plan of each hand that takes part. The first hand leads."""

    course: Course
    plans: list[Plan]

    @property
    def followed(self) -> int:
        return min(plan.followed for plan in self.plans)

    @property
    def is_complete(self) -> bool:
        return self.followed == len(self.course.poses)

    def carried(self, wrists: Wrists) -> np.ndarray:
        """Where the leading hand has the piece (n, 4, 4)."""
        lead = self.plans[0]
        return wrists[lead.side].at(self.course.frames) @ invert(lead.holds)

    def misses(self, wrists: Wrists) -> list[Miss]:
        return [plan.miss(wrists[plan.side].at(self.course.frames), self.course.poses) for plan in self.plans]


@dataclass(frozen=True, eq=False)
class Attempt:
    step: Step
    strokes: list[Stroke]  # ending with the first that could not be completed
    goal: np.ndarray  # (4, 4) where the piece should end
    blocker: str | None  # an object that is in the goal's place
    unlifted: float  # metres by which a fingertip would have had to lift the piece

    @property
    def may_slip(self) -> bool:
        return any(grip.may_slip for stroke in self.strokes for plan in stroke.plans for grip in plan.grips)

    @property
    def last(self) -> int:
        """The frame in which the hands let go, or go on to the next step."""
        return max([frame_at(self.step.end), *(stroke.course.last for stroke in self.strokes)])

    @property
    def focus(self) -> np.ndarray:
        """Where the work is (n, 3), from contact on."""
        course, plans = self.strokes[0]
        return np.mean([apply(course.poses @ plan.holds, plan.grips[0].centre) for plan in plans], axis=0)

    def enact(self, stage: Stage, wrists: Wrists) -> None:
        for stroke in self.strokes:
            self.move_piece(stroke, stage, wrists)
        self.let_go(stage)

    def move_piece(self, stroke: Stroke, stage: Stage, wrists: Wrists) -> None:
        """As the hands do."""
        action, piece, course = self.step.action, self.step.piece, stroke.course
        if stroke.followed and course.values is not None:
            stage.operate(piece, course.first, course.values[: stroke.followed])
        elif stroke.followed and action.moves:
            poses = course.poses if stroke.plans[0].press else stroke.carried(wrists)
            stage.move(piece.id, course.first, poses[: stroke.followed], action.relative_to)

    def let_go(self, stage: Stage) -> None:
        """Let the piece fall or spring back, unless the hand keeps hold."""
        action, piece, last = self.step.action, self.step.piece, self.last
        if action.moves and action.release and self.strokes[0].followed:
            arrived = Miss.between(stage.pose(piece.id, last), self.goal, np.zeros(3)).within(ON_THE_WAY)
            if action.fall or not arrived:
                fall = fall_path(
                    action if arrived else replace(action, fall=None), stage.scene, stage.poses(last), FRAME_RATE
                )
                stage.move(piece.id, last, fall, action.relative_to)
                last += len(fall) - 1
            stage.set_down(piece.id, last)
        if action.release:
            self._come_to_rest(piece, stage)

    def judge(self, character: str, wrists: Wrists, inspector: Inspector) -> ActionResult:
        """From the poses that the body really has."""
        step, (reason, metres) = self.step, self._fault(wrists)
        if reason is None and (
            collision := inspector.worst(self._as_inspected, self.strokes[0].course.reach, self.last)
        ):
            reason, metres = collision
        names, times = (step.action.kind, step.hands, step.action.target), (round(step.start, 3), round(step.end, 3))
        note = next((plan.note for stroke in self.strokes for plan in stroke.plans if plan.note), None)
        result = ActionResult(character, step.index, *names, *times, reason is None, reason, round(1000 * metres, 1))
        return replace(result, note=note)

    @cached_property
    def _as_inspected(self) -> Step:
        return self.step

    def _come_to_rest(self, piece: SceneObject, stage: Stage) -> None:
        """Leave a control to its springs and detents."""
        if piece.actuator and not np.allclose(rest := piece.actuator.resting(now := stage.values[piece.id]), now):
            shares = minimum_jerk(np.linspace(0, 1, SETTLING_FRAMES + 1))
            stage.operate(piece, self.last, now + np.outer(shares, rest - now))

    def _fault(self, wrists: Wrists) -> tuple[str | None, float]:
        first, last = self.strokes[0], self.strokes[-1]
        misses = [stroke.misses(wrists) for stroke in self.strokes]
        at_start = _worst([miss.at(0) for miss in misses[0]])
        if first.plans[0].too_large and at_start.within(ON_THE_WAY):
            return "the object is too large for this hand to grasp", first.plans[0].too_large
        if not (first.followed and at_start.within(AT_ENDS)):
            return at_start.explain("the object")
        if self.unlifted:
            return "a fingertip can push the object but not lift it", self.unlifted
        if not last.is_complete:
            return self._why_stuck(last)
        at_goal = _worst([miss.at(-1) for miss in misses[-1]])
        if self.step.action.moves and not last.plans[0].press and len(last.plans) == 1:
            at_goal = Miss.between(last.carried(wrists)[-1], self.goal, np.zeros(3))
        if self.step.action.kind != "Touch" and not at_goal.within(AT_ENDS):
            return at_goal.explain("the goal")
        on_the_way = _worst([miss.worst() for of_stroke in misses for miss in of_stroke])
        if not on_the_way.within(AT_ENDS if last.course.is_guided else ON_THE_WAY):
            return on_the_way.explain("the path")
        return f"the goal is inside '{self.blocker}'" if self.blocker else None, float(at_goal.distance)

    def _why_stuck(self, stroke: Stroke) -> tuple[str, float]:
        lead, poses = min(stroke.plans, key=lambda plan: plan.followed), stroke.course.poses
        if self.step.action.kind == "Touch" and lead.press and lead.strays:
            return lead.strays.explain("the object")
        # The goal alone won't do, since a way may come back to where it began.
        stuck, ahead = poses[max(stroke.followed - 1, 0)], np.concatenate([poses[stroke.followed :], self.goal[None]])
        short = Miss.between(stuck @ lead.holds[-1], ahead @ lead.holds[-1], lead.grips[0].centre)
        return LEFT_BEHIND, float(max(*short.distance, *LEVER * short.angle))


def _worst(misses: list[Miss]) -> Miss:
    return Miss(*np.array(misses).T).worst()
