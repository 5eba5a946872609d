"""A simulated tracker."""

from collections.abc import Mapping

import numpy as np

from actioncap.body.hand import Side
from actioncap.geometry.transforms import make_pose, rotation_from_rpy
from actioncap.recording.table import Row

# A rigid body's pose averages over markers that are about this far apart, in metres.
MARKER_SPREAD = 0.1


class Tracker:
    def __init__(self, noise: float, seed: int) -> None:
        """`noise` is the standard deviation of each coordinate of a point, in metres."""
        self._noise, self._random = noise, np.random.default_rng(seed)

    def see(self, time: float, hands: Mapping[Side, np.ndarray], objects: Mapping[str, np.ndarray]) -> Row:
        """From keypoints (21, 3) and poses (4, 4)."""
        points = {side: truth + self._random.normal(0, self._noise, truth.shape) for side, truth in hands.items()}
        errors = self._random.normal(0, self._noise / 2, (len(objects), 2, 3))
        poses = {
            name: pose @ make_pose(shift, rotation_from_rpy(turn / MARKER_SPREAD))
            for (name, pose), (shift, turn) in zip(objects.items(), errors, strict=True)
        }
        return time, points, poses
