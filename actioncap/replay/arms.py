"""Inverse kinematics of the trunk with one arm or both."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from actioncap.body.hand import Side
from actioncap.body.solver import Goals, Prior, Root, isotropic, solve
from actioncap.geometry.transforms import apply
from actioncap.replay.stance import Stance

# A pose is asked for through four points round a centre. They lie evenly, so position and orientation don't mix.
_CORNERS = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]) / np.sqrt(3)
# In metres: the tolerance of a hand that is at work, and the points' radius at which a degree weighs as a millimetre.
EXACT, LEVER = 0.0006, 0.07
ITERATIONS = 30
# A joint whose deviation is below this, in radians, is the trunk's, and gets this share of an arm's leeway.
STIFF, TRUNK_AGILITY = 0.1, 0.3


class Aim(NamedTuple):
    """Where a hand should be."""

    wrist: np.ndarray  # (4, 4)
    centre: np.ndarray  # (3,) the point of the hand whose position matters
    tolerance: float = EXACT
    lever: float = LEVER  # smaller cares less for the orientation


class Arms:
    """Postures going in and out are the whole skeleton's; only the trunk's and these arms' angles change."""

    def __init__(self, stance: Stance, *sides: Side) -> None:
        wrists = [f"{side[0]}_wrist" for side in sides]
        self.stance, self._chain = stance, stance.character.skeleton.chain_to(*wrists)
        self.angles = stance.character.skeleton.indices(self._chain.angle_names)
        self._linkage = self._chain.linkage._replace(limits=stance.limits[self.angles])
        self._joints = np.repeat([self._chain.index[wrist] for wrist in wrists], len(_CORNERS))
        self._precision = np.diag(stance.deviations[self.angles] ** -2.0)
        self._agility = np.where(stance.deviations[self.angles] < STIFF, TRUNK_AGILITY, 1.0)
        self._root = Root(stance.root)

    def solve(
        self, aims: Sequence[Aim], start: np.ndarray, preferred: np.ndarray | None = None, leeway: float | None = None
    ) -> tuple[np.ndarray, float]:
        """The posture nearest to `preferred` (else the most comfortable) that meets the aims, and its cost.

        With a `leeway`, no angle goes further than that many radians from `start`.
        """
        points = [aim.centre + aim.lever * _CORNERS for aim in aims]
        targets = [apply(aim.wrist, corners) for aim, corners in zip(aims, points, strict=True)]
        metrics = isotropic(np.repeat([2 * aim.tolerance for aim in aims], len(_CORNERS)))
        goals = Goals(self._joints, np.concatenate(points), np.concatenate(targets), metrics)
        prior = Prior((self.stance.posture if preferred is None else preferred)[self.angles], self._precision)
        linkage = self._linkage
        if leeway is not None:
            bounds = start[self.angles, None] + leeway * np.outer(self._agility, [-1, 1])
            linkage = linkage._replace(limits=np.clip(bounds, linkage.limits[:, :1], linkage.limits[:, 1:]))
        _, angles, cost = solve(linkage, goals, prior, self._root, self.stance.root, start[self.angles], ITERATIONS)
        posture = start.copy()
        posture[self.angles] = angles
        return posture, cost

    def settle(self, aim: Aim, start: np.ndarray) -> tuple[np.ndarray, float]:
        """As `solve`, for an aim far from `start`. Tightening it by stages avoids most contorted solutions."""
        for tolerance in (0.03, 0.005):
            if tolerance > aim.tolerance:
                start, _ = self.solve([aim._replace(tolerance=tolerance)], start)
        return self.solve([aim], start)

    def frames(self, postures: np.ndarray, joint: str) -> np.ndarray:
        """The poses (..., 4, 4) of one joint."""
        return self._chain.frames(self.stance.root, postures[..., self.angles])[..., self._chain.index[joint], :, :]
