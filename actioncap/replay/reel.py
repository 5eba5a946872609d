"""A value for each frame, written from the front."""

import numpy as np
from numpy.typing import ArrayLike


class Reel:
    """It stays at the value written last, so a write costs its own length however long the replay is."""

    def __init__(self, value: ArrayLike, frames: int) -> None:
        """It has room for so many frames, and grows if it has to."""
        self._values, self._last = np.empty((frames, *np.shape(value))), 0
        self._values[0] = value
        self._overwritten: list[tuple[int, np.ndarray]] = []  # by each write: from which frame on, and what

    @classmethod
    def of(cls, values: np.ndarray) -> "Reel":
        reel = cls(values[0], len(values))
        reel.write(0, values)
        return reel

    @property
    def writes(self) -> int:
        return len(self._overwritten)

    def write(self, first: int, values: np.ndarray) -> None:
        """From frame `first` on, in place of all that was there."""
        kept, end = min(first, self._last + 1), first + len(values)
        self._overwritten.append((kept, self._values[kept : self._last + 1].copy()))
        if end > len(self._values):
            self._values = np.resize(self._values, (end + end // 8, *self._values.shape[1:]))
        self._values[kept:first] = self._values[self._last]
        self._values[first:end], self._last = values, end - 1

    def at(self, frames: int | np.ndarray) -> np.ndarray:
        return self._values.take(np.minimum(frames, self._last), axis=0)

    def rewound(self, writes: int) -> "Reel":
        """A copy, as it was after so many writes."""
        reel = Reel(self._values[0], len(self._values))
        reel._values[:], reel._last, reel._overwritten = self._values, self._last, self._overwritten[:writes]
        for first, values in reversed(self._overwritten[writes:]):
            reel._values[first : first + len(values)], reel._last = values, first + len(values) - 1
        return reel
