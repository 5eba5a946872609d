"""Scores again with one angle at a time a little off, which is the same as having its thresholds a little off."""

from collections.abc import Callable

import numpy as np

from actioncap.ergonomics.angles import LENGTHS, Angles
from actioncap.ergonomics.exertion import Exertion
from actioncap.ergonomics.settings import Settings

Method = Callable[[Angles, Exertion, Settings], np.ndarray]
# The angles that RULA and REBA read.
NUDGED = tuple(name for name in Angles._fields if name not in ("head_inclination", "gaze_depression"))
# So many frames are scored at once, to bound the memory.
BATCH = 1024


def nudged_scores(method: Method, angles: Angles, exertion: Exertion, settings: Settings) -> np.ndarray:
    """(NUDGED, 2, 2, frames): with each angle less and more, for each side."""
    batches = []
    for first in range(0, angles.trunk_flexion.shape[-1], BATCH):
        frames, varied = slice(first, first + BATCH), {}
        for name, values in angles._asdict().items():
            offsets = np.zeros((len(NUDGED), 2, 1, 1), np.float32)
            if name in NUDGED:
                offsets[NUDGED.index(name)].flat = np.array([-1, 1]) * _nudge(name, settings)
            varied[name] = values[:, frames].astype(np.float32) + offsets
        batches.append(method(Angles(**varied), exertion.during(frames), settings).astype(np.int8))
    return np.concatenate(batches, axis=-1)


def tipping_angles(worst: int, nudged: np.ndarray, levels: tuple[int, ...]) -> list[str]:
    """Those whose nudge gives the worst score of a stretch another action level."""
    flips = np.searchsorted(levels, nudged.max(axis=(-1, -2))) != np.searchsorted(levels, worst)
    return [name for name, flipped in zip(NUDGED, flips.any(axis=1), strict=True) if flipped]


def _nudge(name: str, settings: Settings) -> float:
    return settings.nudge_length if name in LENGTHS else settings.nudge
