"""How far the hands reach while they work, and how much further they could. Metres."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from actioncap.actions.step import Step
from actioncap.body.hand import SIDES
from actioncap.ergonomics.envelope import shoulder_places
from actioncap.ergonomics.poses import Poses
from actioncap.ergonomics.stretches import Stretch
from actioncap.replay.attempt import ActionResult
from actioncap.replay.miss import LEFT_BEHIND, OUT_OF_REACH
from actioncap.replay.stance import take_stance

# A hand that stops on its way with less margin than this has run out of arm, and not of turn.
STRETCHED = 0.05
# One frame in so many is looked at, besides the last.
EVERY = 3


class Reach(NamedTuple):
    distance: float  # from the shoulder at rest to the middle of the grip
    margin: float  # that the wrist could still go, with a straight arm and the trunk leaning all that it may


class Reaches:
    def __init__(self, poses: Poses) -> None:
        stance, self._poses = take_stance(poses.motion.character, poses.actor, poses.floor), poses
        self._shoulders = [shoulder_places(stance, side) for side in SIDES]
        at_rest = stance.skeleton.frames(stance.root, stance.posture)[:, :3, 3]
        joints = [[stance.skeleton.index[f"{side}_{it}"] for it in ("shoulder", "elbow", "wrist")] for side in "rl"]
        self._at_rest = at_rest[joints][:, 0]
        self._arms = np.linalg.norm(np.diff(at_rest[joints], axis=1), axis=-1).sum(axis=1)
        # Someone who has stepped aside reaches from there.
        left = poses.actor.pose[:3, 1]
        self._aside = np.outer((poses.place("humanoid_root") - stance.root[:3, 3]) @ left, left)

    def of(self, step: Step, result: ActionResult | None) -> Reach:
        work, distances, margins = Stretch.at_work(step, self._poses.count), [], []
        frames = np.append(np.arange(work.frames.start, work.frames.stop, EVERY), work.frames.stop - 1)
        for row in range(2)[work.sides]:
            grips, aside = self._poses.grips[row, frames], self._aside[frames]
            wrists = self._poses.place(f"{SIDES[row][0]}_wrist")[frames]
            distances.append(np.linalg.norm(grips - aside - self._at_rest[row], axis=1).max())
            margins.append(self._arms[row] - cdist(wrists - aside, self._shoulders[row]).min(axis=1).max())
        reason = (result and result.reason) or ""
        if result and (OUT_OF_REACH in reason or (reason == LEFT_BEHIND and min(margins) < STRETCHED)):
            return Reach(max(distances), -result.miss_mm / 1000)
        return Reach(max(distances), max(min(margins), 0.0))
