"""A recording's points, whatever they are called."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from actioncap.sources.rows import Rows

MOST_IN_A_FRAME, MOST_POINTS = 250, 30_000_000
UNNAMED = -1
# No marker is this small, in metres, so points this close are one marker that was reconstructed twice.
DOUBLE = 0.002


@dataclass(frozen=True, eq=False)
class Cloud:
    times: np.ndarray  # (frames,)
    points: np.ndarray  # (frames, n, 3) in no order; NaN fills the frames that have fewer than n
    columns: np.ndarray  # (frames, n) the trajectory of the file that each came from, UNNAMED for the filling

    @cached_property
    def step(self) -> float:
        """The usual seconds between frames."""
        return float(np.median(np.diff(self.times))) if len(self.times) > 1 else 1.0


def read_cloud(rows: Rows) -> Cloud:
    """Unlabelled files have thousands of trajectories that are mostly empty, so only what is seen is kept."""
    times, frames, width = [], [], 1
    for row in rows:
        seen = np.flatnonzero(~np.isnan(row.points[:, 0]))
        times.append(row.time)
        frames.append((seen, row.points[seen]))
        width = max(width, len(seen))
        if width > MOST_IN_A_FRAME or width * len(frames) > MOST_POINTS:
            limits = f"{MOST_IN_A_FRAME} points in a frame, and {MOST_POINTS:,} in all"
            raise rows.grid.error(f"at {row.time:g} s it goes over the limit for labelling: {limits}", row.line)
    points, columns = np.full((len(frames), width, 3), np.nan), np.full((len(frames), width), UNNAMED)
    for frame, (seen, places) in enumerate(frames):
        columns[frame, : len(seen)], points[frame, : len(seen)] = seen, places
    return Cloud(np.array(times), points, columns)


def without_doubles(cloud: Cloud, named: np.ndarray) -> Cloud:
    """A double would leave the label in doubt. The first stays, or else those that are `named` (frames, n)."""
    doubles, earlier = np.zeros(named.shape, bool), np.tri(named.shape[1], k=-1, dtype=bool)
    for frame, (points, kept) in enumerate(zip(cloud.points, named, strict=True)):
        doubles[frame] = ~kept & ((distances(points, points) < DOUBLE) & (earlier | kept)).any(axis=1)
    return Cloud(cloud.times, np.where(doubles[..., None], np.nan, cloud.points), cloud.columns)


def tracks_of(points: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    """Trajectories (frames, count, 3) from points (frames, n, 3) and their labels (frames, n)."""
    tracks, (frames, slots) = np.full((len(points), count, 3), np.nan), np.nonzero(labels != UNNAMED)
    tracks[frames, labels[frames, slots]] = points[frames, slots]
    return tracks


def distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(..., n, m) between points (..., n, 3) and (..., m, 3)."""
    squares = np.vecdot(first, first)[..., None] + np.vecdot(second, second)[..., None, :] - 2 * first @ second.mT
    return np.sqrt(np.maximum(squares, 0))


def spread_over(frames: np.ndarray, most: int) -> np.ndarray:
    """At most so many, evenly."""
    return frames[:: max(1, math.ceil(len(frames) / most))]
