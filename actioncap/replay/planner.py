"""Plans one hand's steps, as if the other had nothing to do."""

from dataclasses import dataclass

import numpy as np

from actioncap.actions.model import Action
from actioncap.actions.path import Waypoints, waypoints
from actioncap.actions.timeline import Step
from actioncap.body.hand import Side
from actioncap.geometry.transforms import blend_poses, invert, make_pose, minimum_jerk
from actioncap.replay.arms import EXACT, LEVER, Aim, Arms
from actioncap.replay.attempt import Attempt, pose_miss
from actioncap.replay.choice import Chooser, Errand
from actioncap.replay.grip import Grip
from actioncap.replay.rest import resting_key
from actioncap.replay.stage import Stage, frame_at
from actioncap.replay.stance import Stance
from actioncap.replay.track import Key, Track
from actioncap.replay.transit import transit

# How far out a hand lines up with its approach, and the reach within which things may be in its way; metres.
STAND_OFF, SURROUNDINGS = 0.03, 0.45
# A grip is tried at so many poses of its object, at most.
POSES_TRIED = 7
# In a carry, each posture is drawn this far towards the one before, so that the elbow never flips.
INERTIA = 0.8
# A fingertip's lever, in metres: it hardly matters how it points.
PRESS_LEVER = 0.015


@dataclass(frozen=True)
class _Change:
    """The hand moves on to a new grip between two fractions of the interaction."""

    begins: float
    ends: float
    grasp: np.ndarray | None


class HandPlanner:
    def __init__(self, stance: Stance, side: Side, stage: Stage, frames: int, steps: list[Step]) -> None:
        self._arms, self._stage, self._wrist = Arms(stance, side), stage, f"{side[0]}_wrist"
        self._chooser = Chooser(self._arms, side)
        self._key = self._rest = resting_key(self._arms, self._chooser.gripper, stage.scene, steps)
        self._kept: tuple[Grip, bool] | None = None  # the last grip, and whether it got hold
        self.track = Track.staying(self._rest, frames)

    def plan(self, step: Step) -> Attempt:
        action, first, last = step.action, frame_at(step.contact), frame_at(step.end)
        fractions = np.linspace(0, 1, last - first + 1) if last > first else np.array([0.0, 1.0])
        first = max(last + 1 - len(fractions), 0)
        if action.moves:
            path = waypoints(action, self._stage.scene, self._stage.poses(first))
            poses = path.at(fractions)
        else:
            poses = self._stage.track(action.target)[np.minimum(first + np.arange(len(fractions)), last)]
            path = Waypoints(fractions[[0, -1]], poses[[0, -1]])
        changes = _changes(action)
        grips = self._grips(step, changes, path, fractions, poses)
        holds, angles = _blend(grips, changes, fractions)
        lever = PRESS_LEVER if action.presses else LEVER

        aims = [Aim(wrist, grips[0].centre, EXACT, lever) for wrist in poses @ holds]
        if step.continues and self._kept:
            posture, has_hold = self._key.posture, self._kept[1]
        else:
            posture, _ = self._arms.settle(aims[0], self._arms.stance.posture)
            has_hold = pose_miss(self._arms.frames(posture, self._wrist), aims[0].wrist, grips[0].centre).holds(action)
            self._go_to(self._key_for(grips[0], posture, has_hold), frame_at(step.start), first)
        if has_hold:
            postures = self._follow(aims, posture)
            wrists, count = self._arms.frames(postures, self._wrist), len(postures)
            self.track.splice(first, Track(wrists, angles, postures, np.full(count, EXACT), np.full(count, LEVER)))
            self._key = self._key_for(grips[-1], postures[-1], has_hold=True)
        self._kept = grips[-1], has_hold

        too_large = self._chooser.is_too_large(action, grips[0], self._stage.scene.objects[action.target])
        attempt = Attempt(step, first, poses, invert(holds), grips[0].centre, has_hold, too_large)
        attempt.enact(self._stage, self.track.wrists)
        if action.release and step.relax:
            self._go_to(self._rest, last, frame_at(step.end + step.relax))
        return attempt

    def _grips(
        self, step: Step, changes: list[_Change], path: Waypoints, fractions: np.ndarray, poses: np.ndarray
    ) -> list[Grip]:
        """One for each change, chosen for the stretch in which it is held."""
        action, stage, grips = step.action, self._stage, list[Grip]()
        item, frame = stage.scene.objects[action.target], frame_at(step.contact)
        for change, until in zip(changes, [*(later.begins for later in changes[1:]), 1.0], strict=True):
            marks = np.unique(np.clip(path.fractions, change.ends, until))
            marks = marks[np.unique(np.linspace(0, len(marks) - 1, POSES_TRIED).round().astype(int))]
            held = path.at(marks) if action.moves else poses[:1]
            start, end = (
                stage.obstacles(frame, item.shape.middle(pose), SURROUNDINGS, item.id) for pose in held[[0, -1]]
            )
            errand = Errand(item, held, (start, end if len(held) > 1 else []))
            if not grips and step.continues and self._kept:
                grips.append(self._kept[0])
            elif action.presses:
                grips.append(self._chooser.press(action, errand))
            else:
                grips.append(self._chooser.grasp(action, change.grasp, errand))
        return grips

    def _follow(self, aims: list[Aim], posture: np.ndarray) -> np.ndarray:
        postures, comfortable = [posture], self._arms.stance.posture
        for aim in aims[1:]:
            preferred = comfortable + INERTIA * (postures[-1] - comfortable)
            postures.append(self._arms.solve([aim], postures[-1], preferred)[0])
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
