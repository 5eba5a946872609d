"""A step that is done through a tool: the hand carries it to the work and uses it, all in the grip that it has."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from actioncap.actions.path import LIFT
from actioncap.actions.step import Step
from actioncap.actions.tooling import working_end
from actioncap.body.hand import Side
from actioncap.geometry.transforms import Z, apply, blend_poses, invert, make_pose, minimum_jerk, unit
from actioncap.replay.arms import LEVER, Aim
from actioncap.replay.attempt import Attempt, Stroke, Wrists
from actioncap.replay.course import Course
from actioncap.replay.grasp.grip import Grip
from actioncap.replay.miss import AT_ENDS, Miss
from actioncap.replay.obstacles.bending import bump
from actioncap.replay.obstacles.carry import Bearer, detour
from actioncap.replay.planner import HandPlanner
from actioncap.replay.stage import Stage, frame_at
from actioncap.replay.toolwork import work_of

# A tool is lifted by this share of its way, up to the usual lift of a carry.
ARCH = 0.4
# A tool in mid-air may turn a little for the arm's sake, but less than other things, since its far end swings wide.
CARRYING_LEVER = 0.04
# The cosine between a tool's working direction and the thumb's side, from which it counts as held backwards.
BACKWARDS = 0.3


@dataclass(frozen=True, eq=False)
class Use(Attempt):
    """Its one stroke is the tool's, from where the hand sets out. It has none if the hand never got the tool."""

    engaged: np.ndarray  # (n,) whether the tool is on its work

    @property
    def may_slip(self) -> bool:
        return False  # that is told of the pick-up

    @property
    def focus(self) -> np.ndarray:
        return np.zeros((0, 3)) if not self.strokes else apply(self.goal, self._end)[None]

    def move_piece(self, stroke: Stroke, stage: Stage, wrists: Wrists) -> None:
        """The tool goes with the hand, and a control for as long as the tool stays on it."""
        course, worked = stroke.course, self.step.worked
        stage.move(self.step.piece.id, course.first, stroke.carried(wrists))
        frames = np.argmax(np.append(self.engaged & ~self._misses(wrists).within(AT_ENDS), True))
        if worked and course.values is not None and frames:
            stage.operate(worked, course.first, course.values[:frames])

    def let_go(self, stage: Stage) -> None:
        if self.step.worked:
            self._come_to_rest(self.step.worked, stage)

    @cached_property
    def _as_inspected(self) -> Step:
        return _as_carry(self.step)

    @property
    def _end(self) -> np.ndarray:
        return working_end(self.step.piece, self.step.action.tool_site)[:3, 3]

    def _misses(self, wrists: Wrists) -> Miss:
        return Miss.between(self.strokes[0].carried(wrists), self.strokes[0].course.poses, self._end)

    def _fault(self, wrists: Wrists) -> tuple[str | None, float]:
        if not self.strokes:
            return f"the hand could not pick up '{self.step.piece.id}'", 0.0
        worst = Miss(*(values[self.engaged] for values in self._misses(wrists))).worst()
        if worst.within(AT_ENDS):
            return None, float(worst.distance)
        return worst.explain(f"with '{self.step.piece.id}', the object")


def wield(step: Step, hand: HandPlanner, stage: Stage) -> Use:
    """Plan a step into the hand's track and the stage."""
    if (grip := hand.kept) is None:
        return Use(step, [], np.eye(4), None, 0.0, np.zeros(0, bool))
    work, engaged = work_of(step, stage, hand.steering.arms, hand.steering.flesh, grip, hand.trunk)
    course, (plan,) = _carried_to(work, step, hand, grip)
    plan = replace(plan, note=_if_backwards(step, grip, plan.side))
    hand.commit(step, course, plan, len(course.poses), regrip=False)

    engaged = np.pad(engaged, (work.first - work.reach, 0))
    use = Use(step, [Stroke(course, [plan])], course.poses[engaged.argmax()], None, 0.0, engaged)
    use.enact(stage, {plan.side: hand.track.wrists})
    hand.finish(step, frame_at(step.end))
    return use


def laid_down(step: Step, whole: Course, hand: HandPlanner, grip: Grip) -> Stroke:
    """The carry of a tool from its last work to the end of a course, on the way that the arm finds natural."""
    at_goal = replace(whole, reach=whole.first, first=whole.last, poses=whole.poses[-1:])
    return _carried_to(at_goal, step, hand, grip)


def _if_backwards(step: Step, grip: Grip, side: Side) -> str | None:
    """A note if the tool strikes across its shaft towards the thumb, so that the arm has to work upside down."""
    end = invert(grip.wrist) @ working_end(step.piece, step.action.tool_site)
    thumbwards = np.cross(Z, unit(end[:3, 3] - grip.centre)) * (1 if side == "right" else -1)
    if end[:3, 0] @ thumbwards < BACKWARDS:
        return None
    return f"'{step.piece.id}' is held backwards, as it lay; turn it over in the scene, or change its `mirrored`"


def _carried_to(work: Course, step: Step, hand: HandPlanner, grip: Grip) -> Stroke:
    """From the frame in which the hand sets out for a course, to that course's end."""
    poses, postures = _carry(step, hand, grip, work)
    course, after = work.led_up_to(poses[:-1]), len(work.poses) - 1
    levers = LEVER * (CARRYING_LEVER / LEVER) ** np.pad(bump(np.linspace(0, 1, len(poses))), (0, after))
    plan = hand.in_grip(grip, course, levers, np.pad(postures, ((0, after), (0, 0)), "edge"))
    return Stroke(course, [hand.spared(plan, course)])


def _carry(step: Step, hand: HandPlanner, grip: Grip, work: Course) -> tuple[np.ndarray, np.ndarray]:
    """The tool's poses (n, 4, 4) up to the work's first, and postures for them: each joint goes the direct way."""
    steering, phases = hand.steering, np.linspace(0, 1, work.first - work.reach + 1)
    aim = Aim(work.poses[0] @ grip.wrist, grip.centre)
    poised, _ = steering.arms.settle(aim, steering.arms.stance.posture)
    (poised,) = steering.spare(aim._replace(wrist=aim.wrist[None]), poised[None], work.first)
    shares = minimum_jerk(phases)
    postures = hand.posture + np.outer(shares, poised - hand.posture)
    poses = steering.wrists(postures) @ invert(grip.wrist)
    poses = blend_poses(np.eye(4), work.poses[0] @ invert(poses[-1]), shares) @ poses
    lift = min(LIFT, ARCH * float(np.linalg.norm((poses[-1] - poses[0])[:2, 3])))
    poses = make_pose(np.outer(lift * bump(phases, sharpness=4), Z)) @ poses
    bearer = Bearer(steering, postures, np.tile(grip.angles, (len(phases), 1)))
    bent = detour(Course(work.reach, work.reach, poses, np.zeros(1)), _as_carry(step), [bearer])
    return poses if bent is None else bent, postures


def _as_carry(step: Step) -> Step:
    """To what is in its way, a tool is a carried thing."""
    return replace(step, action=replace(step.action, kind="PickAndPlace", target=step.piece.id))
