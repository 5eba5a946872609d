"""When and where the feet step, to stay under hips that move sideways. Lengths are in hip heights."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from actioncap.geometry.transforms import Y, Z, minimum_jerk
from actioncap.replay.stage import FRAME_RATE

# The hips go this far to a side by a shift of weight alone, and a foot at most this far in one step.
SHIFT, STRIDE = 0.08, 0.52
# A foot is lifted this high, and is in the air for between so many frames.
LIFT, SHORTEST, LONGEST = 0.045, 0.3 * FRAME_RATE, 0.6 * FRAME_RATE
# Hips that go less than this in a frame are at rest. The feet wait for the first share of a move, and lead its last.
STILL, ONSET = 0.0005, 0.02
# Steps are timed this far from evenly towards keeping pace with the hips.
KEEPING_UP = 0.4
# A foot leaves the floor this share of its time before it moves along, and is above its place as long before it lands.
CLEARING = 0.08


def footsteps(aside: np.ndarray) -> np.ndarray:
    """The feet's offsets (frames, 2, 3), the right one's first, for hips that are so far (frames,) to the left.

    The foot on the side of the move goes first, and the other is drawn after it once that has landed.
    """
    frames, offsets, free = np.arange(len(aside)), np.zeros((len(aside), 2, 3)), 0.0
    for first, last, way in _moves(aside):
        pairs = math.ceil(abs(way) / STRIDE)
        gone = np.abs(aside[first : last + 1] - aside[first])
        marks = np.interp(np.linspace(ONSET, 1 - ONSET, 2 * pairs + 1) * gone[-1], gone, frames[first : last + 1])
        begin = max(min(marks[0], marks[-1] - 2 * pairs * SHORTEST), free)
        free = min(max(marks[-1], begin + 2 * pairs * SHORTEST), frames[-1])
        even = np.linspace(begin, free, len(marks))
        with_the_hips = np.interp(marks, marks[[0, -1]], even[[0, -1]])
        for step, (start, end) in enumerate(pairwise(even + KEEPING_UP * (with_the_hips - even))):
            phases = np.clip(0.5 + (frames - (start + end) / 2) / np.clip(end - start, 1, LONGEST), 0, 1)
            along = way / pairs * minimum_jerk((phases - CLEARING) / (1 - 2 * CLEARING))
            offsets[:, (step + (way > 0)) % 2] += np.outer(along, Y) + np.outer(LIFT * np.sin(np.pi * phases) ** 2, Z)
    return offsets


def _moves(aside: np.ndarray) -> Iterator[tuple[int, int, float]]:
    """Each run of the hips that takes them off the feet: its first and last frames, and how far the feet must go."""
    speeds, feet, last = np.diff(aside), 0.0, 0
    while len(beyond := np.flatnonzero(np.abs(aside[last + 1 :] - feet) > SHIFT)):
        leaving = last + beyond[0]
        halts = np.flatnonzero(speeds * np.sign(aside[leaving + 1] - feet) < STILL)
        first = max(halts[halts < leaving].max(initial=-1) + 1, last)
        last = halts[halts > leaving].min(initial=len(speeds))
        place = aside[last] if abs(aside[last]) > SHIFT / 2 else 0.0
        yield first, last, place - feet
        feet = place
