"""An object's pose from the markers on it."""

import numpy as np

from actioncap.geometry.transforms import align_points, apply, invert

# Settles what the markers leave open, such as the roll about the line through two of them; m².
BIAS = 1e-6


class ObjectTracker:
    """With three markers or more the pose is theirs. With two the object stays as upright as it began."""

    def __init__(self, start: np.ndarray, places: np.ndarray | None) -> None:
        """`places` (n, 3) are in the object's frame. Without them, it is at `start` when all are first seen."""
        self._start, self._pose, self._places = start, start, places

    def track(self, seen: np.ndarray) -> np.ndarray | None:
        known = ~np.isnan(seen[:, 0])
        if self._places is None:
            if not known.all():
                return None
            self._places = apply(invert(self._start), seen)
        if known.sum() < min(len(seen), 2):
            return None
        bias = self._pose[:3, :3]
        if len(seen) == 2:
            bias = np.outer([0, 0, 1], self._start[2, :3]) + 1e-3 * bias
        self._pose = align_points(self._places[known], seen[known], BIAS * bias)
        return self._pose
