"""Looks back over recent samples for the moment when a movement began or ended."""

from collections.abc import Sequence

import numpy as np

from actioncap.capture.sample import Sample, smoothed
from actioncap.geometry.transforms import angle_between, apply

# A turn of one radian counts as a shift of this many metres, so that 10 degrees weigh as 15 mm.
LEVER = 0.086
# An object this near to where it rests, in metres, has not yet left; or has arrived, and is only being nudged.
UNMOVED, ARRIVED = 0.003, 0.007
# A hand that comes from less far than this, in metres, was already there.
SHORTEST_REACH = 0.03
# As shares of a reach's top speed: a hand below the first stands still, and a dip below the second is a pause.
STILL, PAUSE = 0.1, 0.45
# A pause ends the search only once the hand has covered this share of its longest stretch.
MAIN_STRETCH = 0.3


def separation(first: np.ndarray, second: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """How far apart poses of an object with this centre are, in metres: by shift or by turn, whichever is more."""
    shift = np.linalg.norm(apply(first, centre) - apply(second, centre), axis=-1)
    return np.maximum(shift, LEVER * angle_between(first, second))


def reach_start(samples: Sequence[Sample]) -> int | None:
    """The index of the pause before the last movement of the wrist, or None if it hardly moved."""
    if len(samples) < 3:
        return None
    wrists = smoothed(samples, np.array([sample.state.wrist[:3, 3] for sample in samples]))
    away = np.linalg.norm(wrists - wrists[-1], axis=1)
    if away.max() < SHORTEST_REACH:
        return None
    velocities = np.gradient(wrists, [sample.time for sample in samples], axis=0)
    speeds = np.linalg.norm(smoothed(samples, velocities), axis=1)
    # The corrections that end a reach have pauses of their own, so the search starts from before them.
    index = int(np.flatnonzero(away >= max(SHORTEST_REACH, MAIN_STRETCH * away.max()))[-1])
    top = speeds[index:].max()
    while index > 0:
        top = max(top, speeds[index])
        if speeds[index] < STILL * top or speeds[index - 1] > speeds[index] < PAUSE * top:
            break
        index -= 1
    return index


def moving_span(samples: Sequence[Sample], poses: np.ndarray, centre: np.ndarray) -> tuple[int, int]:
    """Of an object's poses from rest to rest: the last index before it leaves, and the first when it has arrived."""
    rows = smoothed(samples, poses)
    left, _, right = np.linalg.svd(rows[:, :3, :3])
    rows[:, :3, :3] = left @ right

    def last_at_rest(path: np.ndarray, margin: float) -> int:
        apart = separation(path, path[0], centre)
        gone = int(np.argmax(apart > min(5 * UNMOVED, apart.max() / 2)))
        return int(np.flatnonzero(apart[: gone + 1] <= max(margin, 2 * np.median(apart[: gone + 1]))).max(initial=0))

    first, last = last_at_rest(rows, UNMOVED), len(rows) - 1 - last_at_rest(rows[::-1], ARRIVED)
    return (first, last) if first < last else (0, len(rows) - 1)
