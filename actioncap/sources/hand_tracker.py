"""Fits the hand model to tracked points, frame by frame. The posture model fills in what they leave open."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from actioncap.body.hand import Hand
from actioncap.body.skeleton import Linkage
from actioncap.body.solver import Goals, Prior, Root, isotropic, solve
from actioncap.compiling import Plain, compiled
from actioncap.geometry.transforms import align_points, apply
from actioncap.models.postures import posture_model
from actioncap.models.prototypes import RELAXED
from actioncap.recording.frames import HandState
from actioncap.sources.steadying import Components, steadied

FEWEST_POINTS = 3
# How fast a finger joint, the wrist's position and its orientation may change unseen: rad/s, m/s and rad/s.
FINGER_RATE, WRIST_SPEED, WRIST_RATE = 8.0, 3.0, 15.0
# After a gap this long, in seconds, the last fit says nothing.
FORGOTTEN_AFTER = 0.3
# A fit this bad, in squared standard deviations a point, may have lost the hand; one from scratch is tried too.
LOST_COST = 25.0
# How firmly a fit is drawn to its start: the wrist's position in 1/m², its orientation and the fingers in 1/rad².
_Pulls = tuple[float, float, float]


class Attachments(NamedTuple):
    """Where tracked points sit on a hand."""

    joints: np.ndarray  # (n,) indices
    points: np.ndarray  # (n, 3) in their joints' frames
    deviations: np.ndarray  # (n,) how far off the model they usually are, metres

    def places(self, hand: Hand, wrist: np.ndarray, angles: np.ndarray) -> np.ndarray:
        """The points (..., n, 3) for postures (..., 22)."""
        return apply(hand.skeleton.frames(wrist, angles)[..., self.joints, :, :], self.points)


class HandTracker:
    def __init__(self, hand: Hand, attachments: Attachments, prior: Prior | None = None) -> None:
        """`prior` stands in for the posture model, while that is being fitted."""
        self.hand = hand
        joints, points = attachments.joints, np.ascontiguousarray(attachments.points)
        self._relaxed = apply(hand.skeleton.frames(np.eye(4), RELAXED)[joints], points)
        goals = joints, points, isotropic(attachments.deviations)
        self._refit = partial(
            _refit, tuple(hand.skeleton.linkage), tuple(Components.of(prior or posture_model())), goals
        )
        self._last: tuple[float, HandState] | None = None

    def track(self, time: float, seen: np.ndarray) -> HandState | None:
        """The hand's state from points (n, 3), NaN where missing, or None if they are too few."""
        count = sum(map(math.isfinite, seen[:, 0].tolist()))
        if count < FEWEST_POINTS:
            return None
        state, cost = None, math.inf
        if self._last and (step := time - self._last[0]) < FORGOTTEN_AFTER:
            pulls = (WRIST_SPEED * step) ** -2, (WRIST_RATE * step) ** -2, (FINGER_RATE * step) ** -2
            state, cost = self._solve(seen, self._last[1], pulls, iterations=5)
        if state is None or cost > LOST_COST * count:
            fresh, fresh_cost = self.fit(seen)
            state = fresh if state is None or fresh_cost < cost / 2 else state
        self._last = time, state
        return state

    def fit(self, seen: np.ndarray) -> tuple[HandState, float]:
        """Fit one frame with no past. Also gives the cost, in squared standard deviations."""
        known = ~np.isnan(seen[:, 0])
        state = HandState(align_points(self._relaxed[known], seen[known]), RELAXED)
        for _ in range(2):  # the second round has the posture model's component for the first one's answer
            state, cost = self._solve(seen, state, (1.0, 0.1, 0.0), iterations=20)
        return state, cost

    def _solve(self, seen: np.ndarray, start: HandState, pulls: _Pulls, iterations: int) -> tuple[HandState, float]:
        wrist, angles, cost = self._refit(np.ascontiguousarray(seen), *start, pulls, iterations)
        return HandState(wrist, angles), cost


@compiled
def _refit(
    linkage: Plain,
    components: Plain,
    attached: Plain,
    seen: np.ndarray,
    wrist: np.ndarray,
    angles: np.ndarray,
    pulls: _Pulls,
    iterations: int,
) -> tuple[np.ndarray, np.ndarray, float]:
    """As `solve`, with the posture model's prior near these angles. `attached` has joints, points and metrics."""
    joints, points, metrics = attached
    mean, precision = steadied(Components(*components), angles, pulls[2])
    goals, root = Goals(joints, points, seen, metrics, np.zeros((0, 3))), Root(wrist, pulls[0], pulls[1])
    return solve(Linkage(*linkage), goals, Prior(mean, precision), root, wrist, angles, iterations)
