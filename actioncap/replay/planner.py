"""Plans one hand's part in a course, as if the other had nothing to do."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from actioncap.actions.handling import handling
from actioncap.actions.model import Action
from actioncap.actions.timeline import Step
from actioncap.body.hand import Side
from actioncap.geometry.transforms import blend_poses, invert, make_pose, minimum_jerk
from actioncap.replay.arms import EXACT, LEVER, Aim, Arms
from actioncap.replay.choice import Chooser, errand_of
from actioncap.replay.course import Course
from actioncap.replay.grip import Grip
from actioncap.replay.manner import Manner
from actioncap.replay.miss import AT_ENDS, ON_A_CONTROL, ON_THE_WAY, Miss
from actioncap.replay.rest import resting_key
from actioncap.replay.stage import SURROUNDINGS, Stage
from actioncap.replay.stance import Stance
from actioncap.replay.track import Key, Track
from actioncap.replay.transit import transit

# How far out a hand lines up with its approach, in metres.
STAND_OFF = 0.03
# In a carry, each posture is drawn this far towards the one before, so that the elbow never flips.
INERTIA = 0.8
# Nor does a joint turn in one frame by more than these radians and so many times what the hand's motion asks of a
# forearm this long.
CREEP, GEARING, FOREARM = 0.02, 2.5, 0.25
# A fingertip's lever, in metres: it hardly matters how it points.
PRESS_LEVER = 0.015


@dataclass(frozen=True, eq=False)
class Plan:
    """One hand's way through a course."""

    side: Side
    grips: list[Grip]
    press: bool
    holds: np.ndarray  # (n, 4, 4) the wrist in the piece's frame
    angles: np.ndarray  # (n, 22)
    postures: np.ndarray  # (n, skeleton's angles)
    followed: int  # for how many frames the hand stays on the piece; 0 if it never gets hold
    too_large: float  # by how many metres the piece is too thick to be lifted, or 0
    kept: bool  # whether the hand had hold already

    def miss(self, wrists: np.ndarray, poses: np.ndarray) -> Miss:
        """Of wrists (n, 4, 4) from their places on the piece at its poses. A fingertip may point as it likes."""
        miss = Miss.between(wrists, poses @ self.holds, self.grips[0].centre)
        return miss._replace(angle=0 * miss.angle) if self.press else miss


@dataclass(frozen=True)
class _Change:
    """The hand moves on to a new grip between two fractions of the course."""

    begins: float
    ends: float
    grasp: np.ndarray | None


class HandPlanner:
    def __init__(
        self, stance: Stance, side: Side, stage: Stage, frames: int, steps: list[Step], manner: Manner
    ) -> None:
        self._side, self._arms, self._stage, self._wrist = side, Arms(stance, side), stage, f"{side[0]}_wrist"
        self._chooser = Chooser(self._arms, side, manner)
        self._manner = manner
        self._key = self._rest = resting_key(self._arms, self._chooser.gripper, stage.scene, steps)
        self._kept: Grip | None = None  # from an action that didn't let go
        self.track = Track.staying(self._rest, frames)

    def rehearse(self, step: Step, course: Course, *, regrip: bool) -> Plan:
        """Work a course out, changing nothing. A `regrip` is not the step's first, so its grip is free."""
        action, kept = step.action, None if regrip else self._kept
        if kept and not Miss.between(self._key.wrist, course.poses[0] @ kept.wrist, kept.centre).within(ON_THE_WAY):
            kept = None  # it has been carried off with what it stands on
        if regrip or (step.hands == "both" and self._side == "left"):
            action = replace(action, site=None, grasp=None, vias=())
        how, changes = handling(action, step.piece), _changes(action)
        excerpt = self._manner.excerpts.get((self._side, action.events))
        grips, shape = [kept] if kept else [], excerpt.held if excerpt else None
        for change, until in list(zip(changes, [*(later.begins for later in changes[1:]), 1.0], strict=True))[
            len(grips) :
        ]:
            grips.append(
                self._chooser.choose(how, change.grasp, errand_of(step, course, self._stage, change.ends, until), shape)
            )
        holds, angles = _blend(grips, changes, np.linspace(0, 1, len(course.poses)))

        aims = [
            Aim(wrist, grips[0].centre, EXACT, PRESS_LEVER if how.press else LEVER) for wrist in course.poses @ holds
        ]
        postures = self._follow(
            aims, self._key.posture if kept else self._arms.settle(aims[0], self._arms.stance.posture)[0]
        )
        too_large = 0.0 if step.hands == "both" else self._chooser.too_large_by(action, grips[0], step.piece)
        plan = Plan(self._side, grips, how.press, holds, angles, postures, len(aims), too_large, kept is not None)
        miss = plan.miss(self._arms.frames(postures, self._wrist), course.poses)
        # A free object goes wherever the hand gets to, but what is guided can only be left behind.
        on_it = miss.within(ON_A_CONTROL) | (not (course.is_guided or how.press))
        on_it[0] = miss.within(AT_ENDS)[0] and not too_large
        return replace(plan, followed=int(np.argmin(np.append(on_it, False))))

    def commit(self, course: Course, plan: Plan, frames: int, *, keep_hold: bool) -> None:
        """Put the reach and so many frames of a plan in the track. With none, the hand stops short."""
        if not plan.kept:
            self._go_to(
                self._key_for(plan.grips[0], plan.postures[0], has_hold=plan.followed > 0), course.reach, course.first
            )
        if frames:
            postures, exact = plan.postures[:frames], np.ones(frames)
            wrists = self._arms.frames(postures, self._wrist)
            self.track.splice(course.first, Track(wrists, plan.angles[:frames], postures, EXACT * exact, LEVER * exact))
            self._key = self._key_for(plan.grips[-1], postures[-1], has_hold=True)
        self._kept = plan.grips[-1] if keep_hold and frames else None

    def relax(self, first: int, last: int) -> None:
        self._go_to(self._rest, first, last)

    def _follow(self, aims: list[Aim], posture: np.ndarray) -> np.ndarray:
        postures, comfortable = [posture], self._arms.stance.posture
        for before, aim in pairwise(aims):
            step = Miss.between(before.wrist, aim.wrist, aim.centre)
            leeway = CREEP + GEARING * float(step.angle + step.distance / FOREARM)
            preferred = comfortable + INERTIA * (postures[-1] - comfortable)
            postures.append(self._arms.solve([aim], postures[-1], preferred, leeway)[0])
        return np.array(postures)

    def _key_for(self, grip: Grip, posture: np.ndarray, has_hold: bool) -> Key:
        wrist = self._arms.frames(posture, self._wrist)
        approach = STAND_OFF * wrist[:3, :3] @ grip.approach
        return Key(wrist, grip.angles if has_hold else grip.opened, grip.opened, approach, posture)

    def _go_to(self, key: Key, first: int, last: int) -> None:
        first = min(first, max(last - 1, 0))
        start, end = self._key.wrist[:3, 3], key.wrist[:3, 3]
        obstacles = self._stage.obstacles(
            first, (start + end) / 2, float(np.linalg.norm(end - start)) / 2 + SURROUNDINGS
        )
        self.track.splice(first, transit(self._key, key, last - first, self._arms, self._chooser.gripper, obstacles))
        self._key = key


def _changes(action: Action) -> list[_Change]:
    changes, before = [_Change(0.0, 0.0, action.grasp)], 0.0
    for via in action.vias:
        if via.grasp is not None:
            changes.append(_Change(before, via.fraction, via.grasp))
        before = via.fraction
    return changes


def _blend(grips: list[Grip], changes: list[_Change], fractions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The wrist's poses on the object (n, 4, 4) and the hand's angles (n, 22), at each fraction."""
    holds, angles = np.tile(grips[0].wrist, (len(fractions), 1, 1)), np.tile(grips[0].angles, (len(fractions), 1))
    for grip, change in zip(grips[1:], changes[1:], strict=True):
        shares = minimum_jerk((fractions - change.begins) / max(change.ends - change.begins, 1e-9))
        to_centre = make_pose(grip.centre)  # so that the middle of the grip stays on the object
        holds = blend_poses(holds @ to_centre, grip.wrist @ to_centre, shares) @ invert(to_centre)
        angles += shares[:, None] * (grip.angles - angles)
    return holds, angles
