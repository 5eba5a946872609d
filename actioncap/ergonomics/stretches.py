"""Stretches of a motion's frames."""

from typing import NamedTuple

import numpy as np

from actioncap.actions.model import sides_of
from actioncap.actions.step import Glance, Step
from actioncap.body.hand import SIDES
from actioncap.replay.stage import frame_at

# A frame is worth a look whenever a part has gone so many metres, and in any case one in so many.
STRIDE, EVERY = 0.02, 20


class Stretch(NamedTuple):
    """Some frames, and the sides of the body that count in them."""

    frames: slice
    sides: slice = slice(0, 2)

    @classmethod
    def of(cls, action: Step | Glance, count: int) -> "Stretch":
        """From the start of the reach to the end of the work, in a motion of `count` frames."""
        frames = between(action.start, action.end, count)
        return cls(frames) if isinstance(action, Glance) else cls(frames, rows_of(action))

    @classmethod
    def at_work(cls, step: Step, count: int) -> "Stretch":
        return cls(between(step.contact, step.end, count), rows_of(step))

    def cut(self, values: np.ndarray) -> np.ndarray:
        """Of values (..., 2, frames) for each side, or (..., 1, frames) for the body."""
        return values[..., self.sides if values.shape[-2] == 2 else slice(None), self.frames]


def between(start: float, end: float, count: int) -> slice:
    """The frames from one time to another, and at least one."""
    first = min(max(frame_at(start), 0), count - 1)
    return slice(first, min(max(frame_at(end), first) + 1, count))


def rows_of(step: Step) -> slice:
    """Its hands, in an array that has the right side first."""
    sides = sides_of(step.hands)
    return slice(SIDES.index(sides[0]), SIDES.index(sides[-1]) + 1)


def telling(points: np.ndarray) -> np.ndarray:
    """The frames of points (frames, s, 3) that are worth a look, with the first and the last."""
    moves = points[1:] - points[:-1]
    gone = np.cumsum(np.sqrt(np.vecdot(moves, moves).max(axis=1)) / STRIDE + 1 / EVERY).astype(int)
    worth = np.ones(len(points), bool)
    worth[2:-1] = gone[1:-1] > gone[:-2]
    return np.flatnonzero(worth)
