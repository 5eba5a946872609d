"""A device's keypoints in the scene, if they can be a hand's. Metres."""

import math

import numpy as np

from actioncap.compiling import compiled
from actioncap.geometry.vectors import dot_row, row

# Nothing is tracked further out than this.
OUT_OF_THE_WORLD = 100.0
# The diagonal of the box round a hand's keypoints. Trackers collapse or scatter a hand that they have lost.
SMALLEST, LARGEST = 0.04, 0.45


def in_scene(origin: np.ndarray, points: np.ndarray) -> np.ndarray | None:
    """Points (21, 3) of a device whose origin has this pose (4, 4), with NaN for those that are not seen."""
    placed, size = _placed(origin, np.array(points, dtype=float, order="C"))
    return placed if SMALLEST < size < LARGEST else None


@compiled
def _placed(origin: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, float]:
    """Moves them in place, and gives their size too."""
    lower, upper = np.full(3, math.inf), np.full(3, -math.inf)
    for i in range(len(points)):
        point = row(points, i)
        seen = abs(point[0]) + abs(point[1]) + abs(point[2]) < OUT_OF_THE_WORLD
        for axis in range(3):
            points[i, axis] = value = dot_row(origin, axis, point) + origin[axis, 3] if seen else math.nan
            if seen:
                lower[axis], upper[axis] = min(lower[axis], value), max(upper[axis], value)
    return points, math.sqrt((upper[0] - lower[0]) ** 2 + (upper[1] - lower[1]) ** 2 + (upper[2] - lower[2]) ** 2)
