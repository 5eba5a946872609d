"""A filter that takes the tremor out of a signal, and keeps up with a movement."""

import numpy as np

# What stays within the tremor's size is averaged over this many seconds.
PATIENCE = 0.2


class TremorFilter:
    """A low-pass filter whose cut-off rises with the fourth power of how far it is behind.

    So it never falls much more than twice the tremor's size behind, however suddenly a movement starts.
    """

    def __init__(self) -> None:
        self._last: tuple[float, np.ndarray] | None = None

    def __call__(self, time: float, values: np.ndarray, size: float | np.ndarray) -> np.ndarray:
        """`size` is the largest tremor, in the values' unit. Each value is filtered by itself."""
        if self._last is not None:
            then, shown = self._last
            behind = values - shown
            values = values - behind * np.exp((then - time) / PATIENCE * (1 + (behind / size) ** 4))
        self._last = time, values
        return values
