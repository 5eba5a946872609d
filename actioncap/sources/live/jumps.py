"""Tells movement from the leaps of a tracker that has lost its target. Metres and seconds."""

import math

import numpy as np

# Nothing that is tracked gets further between two readings than this distance and this speed allow.
SLACK, FASTEST = 0.12, 6.0
# A place that was leapt to is believed when it has been followed smoothly for this long.
SETTLING = 0.1


class JumpGuard:
    def __init__(self) -> None:
        self._believed: tuple[float, list[float]] | None = None
        self._doubted: tuple[float, list[float]] | None = None
        self._doubted_since = 0.0

    def believes(self, time: float, place: np.ndarray) -> bool:
        here = time, place.tolist()
        if self._believed and not _follows(self._believed, here):
            if not (self._doubted and _follows(self._doubted, here)):
                self._doubted_since = time
            self._doubted = here
            if time - self._doubted_since < SETTLING:
                return False
        self._believed, self._doubted = here, None
        return True


def _follows(before: tuple[float, list[float]], after: tuple[float, list[float]]) -> bool:
    return math.dist(before[1], after[1]) < SLACK + FASTEST * (after[0] - before[0])
