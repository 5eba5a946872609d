"""Points that ride on bones, compiled."""

import numpy as np

from actioncap.compiling import compiled, plain
from actioncap.geometry.vectors import dot_row, row


def carried(poses: np.ndarray, bones: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The places (..., s, 3) under poses (..., b, 4, 4) of points on bones (s,), at offsets (s, 3) or (n, s, 3)."""
    stack, rows = plain(poses.reshape(-1, *poses.shape[-3:])), plain(offsets[None] if offsets.ndim == 2 else offsets)
    places = np.empty((max(len(stack), len(rows)) if len(stack) else 0, len(bones), 3))
    _carry(stack, bones, rows, places)
    return places if poses.ndim == 4 else places.reshape(*poses.shape[:-3], len(bones), 3)


@compiled
def _carry(poses: np.ndarray, bones: np.ndarray, offsets: np.ndarray, places: np.ndarray) -> None:
    for i in range(len(places)):
        frames, own = poses[min(i, len(poses) - 1)], offsets[min(i, len(offsets) - 1)]
        for j in range(len(bones)):
            frame, offset = frames[bones[j]], row(own, j)
            for axis in range(3):
                places[i, j, axis] = dot_row(frame, axis, offset) + frame[axis, 3]
