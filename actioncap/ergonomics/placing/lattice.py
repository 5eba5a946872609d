"""The moves that a search may try: whole steps from where the object is, and the ends of the user's bounds. Metres."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from actioncap.errors import InputError

AXES = "xyz"
FINEST_STEP, FURTHEST = 0.001, 10.0
# The first look has at most so many places each way, by the number of axes that are free.
COARSE = {1: 9, 2: 6, 3: 4}

Move = tuple[float, float, float]
Bounds = tuple[float, float]
STAY: Move = (0.0, 0.0, 0.0)


def length(move: Move) -> float:
    return round(math.hypot(*move), 9)


def nearest_first(moves: set[Move] | Sequence[Move]) -> list[Move]:
    return sorted(moves, key=lambda move: (length(move), move))


class Lattice:
    def __init__(self, bounds: Sequence[Bounds | None], step: float) -> None:
        """For X, Y and Z. An axis without bounds is kept."""
        if not FINEST_STEP <= step <= 1:
            raise InputError(f"the step must lie between {FINEST_STEP:g} and 1 m, not {step:g}")
        self.step, self.values = step, [_values(*each, step) for each in zip(AXES, bounds, strict=True)]
        self.free = [axis for axis, values in enumerate(self.values) if len(values) > 1]
        if not self.free:
            raise InputError("say where the object may go: a range of moves along x, y or z, such as --z -0.3 0.1")
        count = COARSE[len(self.free)]
        self.coarse_values = [
            [values[i] for i in np.unique(np.linspace(0, len(values) - 1, count).round().astype(int))]
            for values in self.values
        ]
        # In steps: half the way from one coarse place to the next, and on down to one.
        widest = math.ceil(max(map(len, self.values)) / (count - 1) / 2)
        self.strides = sorted({math.ceil(widest / 2**i) for i in range(widest.bit_length() + 1)}, reverse=True)

    @property
    def coarse(self) -> list[Move]:
        return nearest_first(list(product(*self.coarse_values)))  # type: ignore[arg-type]

    @property
    def least(self) -> Move:
        """The smallest move that the bounds allow."""
        x, y, z = (min(values, key=abs) for values in self.values)
        return x, y, z

    def around(self, move: Move, stride: int, rings: int = 1) -> list[Move]:
        """Its neighbours up to `rings` strides away along each axis, the smallest moves first."""
        ways = [
            {
                values[min(max(values.index(own) + stride * ring, 0), len(values) - 1)]
                for ring in range(-rings, rings + 1)
            }
            for values, own in zip(self.values, move, strict=True)
        ]
        return nearest_first(set(product(*ways)) - {move})  # type: ignore[arg-type]


def _values(axis: str, bounds: Bounds | None, step: float) -> list[float]:
    low, high = bounds or (0.0, 0.0)
    if not (abs(low) <= FURTHEST and abs(high) <= FURTHEST):
        raise InputError(f"the bounds along {axis} are metres of a move, up to {FURTHEST:g}; not {low:g} and {high:g}")
    if low > high:
        raise InputError(f"the bounds along {axis} go from the lower to the higher, not from {low:g} to {high:g}")
    inside = step * np.arange(math.ceil(low / step), math.floor(high / step) + 1)
    return sorted({round(float(value), 6) + 0.0 for value in (low, *inside, high)})
