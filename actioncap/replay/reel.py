"""A value for each frame, written from the front."""

import numpy as np
from numpy.typing import ArrayLike


class Reel:
    """It stays at the value written last, so a write costs its own length however long the replay is."""

    def __init__(self, value: ArrayLike, frames: int) -> None:
        self._values, self._last = np.empty((frames, *np.shape(value))), 0
        self._values[0] = value

    @classmethod
    def of(cls, values: np.ndarray) -> "Reel":
        reel = cls(values[0], len(values))
        reel.write(0, values)
        return reel

    def write(self, first: int, values: np.ndarray) -> None:
        """From frame `first` on, in place of all that was there. What is past the end is dropped."""
        first = min(first, len(self._values) - 1)
        self._values[self._last + 1 : first] = self._values[self._last]
        self._last = min(first + len(values), len(self._values)) - 1
        self._values[first : self._last + 1] = values[: self._last + 1 - first]

    def at(self, frames: int | np.ndarray) -> np.ndarray:
        return self._values.take(np.minimum(frames, self._last), axis=0)
