"""Scores again with one angle at a time a little off, which is the same as having its thresholds a little off."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from actioncap.ergonomics.angles import LENGTHS, Angles
from actioncap.ergonomics.exertion import Exertion
from actioncap.ergonomics.settings import Settings
from actioncap.ergonomics.stretches import Stretch

Method = Callable[[Angles, Exertion, Settings], np.ndarray]
# The angles that RULA and REBA read.
NUDGED = tuple(name for name in Angles._fields if name not in ("head_inclination", "gaze_depression"))
# So many frames are nudged at once, to bound the memory.
BATCH = 512


class Scores:
    """A method's, as they are and as they nearly are."""

    def __init__(
        self, method: Method, levels: tuple[int, ...], angles: Angles, exertion: Exertion, settings: Settings
    ) -> None:
        self.values, self.levels = method(angles, exertion, settings), levels  # (2, frames)
        batches = [slice(first, first + BATCH) for first in range(0, self.values.shape[1], BATCH)]
        scores = [
            method(_nudged(angles, it, settings), exertion.during(it), settings).astype(np.int8) for it in batches
        ]
        self._nudged = np.concatenate(scores, axis=-1)

    def tipping_angles(self, stretch: Stretch) -> list[str]:
        """Those whose nudge gives the worst score of a stretch another action level."""
        nudged = stretch.cut(self._nudged).max(axis=(-1, -2))
        flips = np.searchsorted(self.levels, nudged) != np.searchsorted(self.levels, stretch.cut(self.values).max())
        return [name for name, flipped in zip(NUDGED, flips.any(axis=1), strict=True) if flipped]


def _nudged(angles: Angles, frames: slice, settings: Settings) -> Angles:
    """With two more axes (NUDGED, 2) in front: which angle is off, and whether it is less or more."""
    pairs = zip(angles, _offsets(settings.nudge, settings.nudge_length), strict=True)
    return Angles(*(values[:, frames].astype(np.float32) + offsets for values, offsets in pairs))


@lru_cache(maxsize=4)
def _offsets(degrees: float, millimetres: float) -> list[np.ndarray]:
    """(NUDGED, 2, 1, 1) for each of the angles."""
    offsets = np.zeros((len(Angles._fields), len(NUDGED), 2, 1, 1), np.float32)
    for row, name in enumerate(NUDGED):
        nudge = millimetres if name in LENGTHS else degrees
        offsets[Angles._fields.index(name), row, :, 0, 0] = -nudge, nudge
    return list(offsets)
