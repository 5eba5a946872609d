"""Places and poses that were seen now and then, at other times."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from actioncap.geometry.transforms import blend_poses

# Seconds between two sightings beyond which a thing counts as lost in between.
LONGEST_STEP = 0.3


class Resampled(NamedTuple):
    values: np.ndarray  # (times, ...); they go straight across a gap, and stay put before the first and after the last
    seen: np.ndarray  # (times,) whether it was tracked then

    def where_seen(self) -> np.ndarray:
        """The values, with NaN in the gaps."""
        return np.where(self.seen.reshape(-1, *[1] * (self.values.ndim - 1)), self.values, np.nan)


def resampled(sightings: Iterable[tuple[float, np.ndarray | None]], times: np.ndarray) -> Resampled | None:
    """From rising times, each with a vector, a pose (4, 4) or nothing. None if there is never anything."""
    if not (found := [(time, value) for time, value in sightings if value is not None]):
        return None
    known, values = map(np.array, zip(*found, strict=True))
    before = np.maximum(np.searchsorted(known, times, side="right") - 1, 0)
    after = np.minimum(before + 1, len(known) - 1)
    shares = np.clip((times - known[before]) / np.maximum(known[after] - known[before], 1e-9), 0, 1)
    seen = np.minimum(abs(times - known[before]), abs(times - known[after])) < LONGEST_STEP / 2
    if values.ndim == 3:
        return Resampled(blend_poses(values[before], values[after], shares), seen)
    return Resampled(values[before] + shares[:, None] * (values[after] - values[before]), seen)
