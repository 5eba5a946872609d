"""Tells where tracking has a gap, and whether a hand is the same on both sides of one. Metres and seconds."""

import math
from collections.abc import Sequence

import numpy as np

from actioncap.capture.sample import Sample
from actioncap.geometry.transforms import apply, invert

# Little can have happened in a gap this short.
BRIEF = 0.1
# Frames were skipped if a step is so many times the usual one, and longer than this.
SKIP, SHORTEST_SKIP = 2.5, 0.03
# What gets further than this distance and this speed allow was not followed there.
SLACK, FASTEST = 0.03, 4.0
# A hand that comes back this near to where it was, or to where it was heading, has only gone on.
SAME_PLACE = 0.02


class Cadence:
    """Notices frames that never came."""

    def __init__(self) -> None:
        self._time = self._usual = math.nan

    def has_skipped(self, time: float) -> bool:
        """To be asked once for each frame."""
        step, self._time = time - self._time, time
        usual = step if math.isnan(self._usual) else self._usual
        self._usual = usual + (min(step, max(SKIP * usual, SHORTEST_SKIP)) - usual) / 10
        return step > max(SKIP * usual, SHORTEST_SKIP)


def has_leapt(before: np.ndarray, after: np.ndarray, seconds: float) -> bool:
    """From one pose to another."""
    return math.dist(before[:3, 3].tolist(), after[:3, 3].tolist()) > SLACK + FASTEST * seconds


def goes_on(history: Sequence[Sample], sample: Sample) -> bool:
    """Whether the gap was brief, and the hand has kept its course through it."""
    earlier, last = history[max(len(history) - 4, 0)], history[-1]
    ahead = (sample.time - last.time) / (last.time - earlier.time or math.inf)
    expected = last.centres + ahead * (last.centres - earlier.centres)
    astray = np.linalg.norm((sample.centres - expected).mean(axis=0))
    return bool(sample.time - last.time <= BRIEF and astray < SAME_PLACE)


def has_stayed_on(name: str, before: Sample, after: Sample) -> bool:
    """Whether the sensor that was nearest to an object is at the same place on it."""
    if name not in before.near or name not in after.near:
        return False
    sensor = before.near[name].gaps.argmin()
    return math.dist(*(apply(invert(it.poses[name]), it.centres[sensor]) for it in (before, after))) < SAME_PLACE
