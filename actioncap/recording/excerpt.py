"""What one hand really did in one action, for a replay that follows it."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from actioncap.geometry.transforms import MIRROR_Y, poses_from_rows, rows_from_poses
from actioncap.recording.frames import HandSeries

# Samples a second, the fewest and the most in all, and the seconds over which the tracker's noise is smoothed away.
RATE, SAMPLES, SMOOTHING = 60, (8, 600), 0.025


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Sampled evenly in time, from the start of the reach to the moment of contact."""

    wrists: np.ndarray  # (n, 4, 4) in the recording's scene
    angles: np.ndarray  # (n, 22)
    held: np.ndarray  # (22,) the hand's usual shape while it had hold

    @classmethod
    def cut(cls, series: HandSeries, start: float, contact: float, end: float) -> "Excerpt":
        """The times are on the recording's clock; `end` is when the hand lets go."""
        after = np.searchsorted(series.times, [start, contact, end], side="right")
        near = slice(max(after[0] - 1, 0), after[1] + 1)
        rows = np.hstack([rows_from_poses(series.wrists[near]), series.angles[near]])
        times, step = np.linspace(start, contact, np.clip(round((contact - start) * RATE), *SAMPLES), retstep=True)
        rows = np.column_stack([np.interp(times, series.times[near], column) for column in rows.T])
        rows = gaussian_filter1d(rows, SMOOTHING / max(step, 1 / RATE), axis=0, mode="nearest")
        holding = series.angles[after[1] : after[2]]
        return cls(
            poses_from_rows(rows[:, :7]), rows[:, 7:], np.median(holding, axis=0) if len(holding) else rows[-1, 7:]
        )

    def mirrored(self) -> "Excerpt":
        """For the other hand, in a scene whose Y is negated."""
        return Excerpt(MIRROR_Y @ self.wrists @ MIRROR_Y, self.angles, self.held)
