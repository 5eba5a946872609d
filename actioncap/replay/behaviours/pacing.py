"""Times a bent path anew, so that it is travelled with one peak of speed."""

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

from actioncap.geometry.transforms import angle_between, minimum_jerk, poses_from_rows, rows_from_poses

# The phases at which a path is measured.
FINELY = np.linspace(0, 1, 120)
# A turn of the whole, and one of a finger's joint, count as the way that they take a point so many metres out.
TURNING, FINGERING = 0.08, 0.03
# This share of the old timing is kept, so that a sharp corner is still taken slowly.
KEPT = 0.15


def paced(poses: np.ndarray, progress: np.ndarray, fingers: np.ndarray | None = None) -> np.ndarray:
    """The phases at which a path has gone each share of its way, from its poses and the fingers' angles at `FINELY`."""
    places = poses[:, :3, 3] if fingers is None else np.hstack([poses[:, :3, 3], FINGERING * fingers])
    steps = np.linalg.norm(np.diff(places, axis=0), axis=1)
    gone = np.append(0, np.cumsum(np.hypot(steps, TURNING * angle_between(poses[1:], poses[:-1]))))
    gone += (KEPT * gone[-1] + 0.001) * minimum_jerk(FINELY)
    return rising_curve(gone / gone[-1], FINELY, progress)


def rising_curve(x: np.ndarray, y: np.ndarray, at: np.ndarray) -> np.ndarray:
    """The monotone cubic of Fritsch and Butland through points that rise in both x and y, at places within them.

    It is SciPy's `PchipInterpolator`, which takes longer to set up than a reach takes to time.
    """
    widths = x[1:] - x[:-1]
    slopes, tangents = (y[1:] - y[:-1]) / widths, np.empty(len(x))
    before, after = 2 * widths[1:] + widths[:-1], widths[1:] + 2 * widths[:-1]
    tangents[1:-1] = (before + after) / (before / slopes[:-1] + after / slopes[1:])
    for end, inner in ((0, 1), (-1, -2)):
        share = widths[end] / (widths[end] + widths[inner])
        tangents[end] = max(slopes[end] + share * (slopes[end] - slopes[inner]), 0)
    i = np.searchsorted(x[1:-1], at)
    t, first, last = (at - x[i]) / widths[i], tangents[i] - slopes[i], tangents[i + 1] - slopes[i]
    return (y[i] + widths[i] * t * (slopes[i] + (1 - t) * (first - t * (first + last)))).clip(y[0], y[-1])


def evened(poses: np.ndarray, rounding: float = 0.0) -> np.ndarray:
    """The same way (n, 4, 4) with one peak of speed, and its corners rounded over a share of its length."""
    phases = np.linspace(0, 1, len(poses))
    curve = CubicSpline(phases, rows_from_poses(poses), bc_type="clamped")
    if rounding:
        rows, count = curve(paced(poses_from_rows(curve(FINELY)), FINELY)), len(FINELY)
        mirrored = np.pad(rows, ((count, count), (0, 0)), "reflect", reflect_type="odd")  # so that the ends stay
        curve = CubicSpline(FINELY, gaussian_filter1d(mirrored, rounding * count, axis=0)[count:-count])
    return poses_from_rows(curve(paced(poses_from_rows(curve(FINELY)), minimum_jerk(phases))))
