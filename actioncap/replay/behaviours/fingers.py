"""Grasp open and grasp close: paths in the posture model's low-dimensional space.

Each gives the change (n, 22) that it has made to the hand's angles by each phase of a reach, so they add up.
"""

import numpy as np

from actioncap.geometry.transforms import minimum_jerk
from actioncap.models.postures import PostureModel
from actioncap.replay.track import Key

# Between these phases the fingers let go, take the shape for what comes next, and close. As in people, they are widest
# at about seven tenths of the reach (Jeannerod 1984).
LETTING_GO, SHAPING, CLOSING = (0.0, 0.27), (0.2, 0.68), (0.7, 1.0)


def grasp_open(model: PostureModel, start: Key, end: Key, phases: np.ndarray) -> np.ndarray:
    """Let go, and then open wider than the next object, or relax."""
    letting_go = _change(model, start.angles, start.opened, phases, LETTING_GO)
    return letting_go + _change(model, start.opened, end.opened, phases, SHAPING)


def grasp_close(model: PostureModel, end: Key, phases: np.ndarray) -> np.ndarray:
    return _change(model, end.opened, end.angles, phases, CLOSING)


def _change(
    model: PostureModel, old: np.ndarray, new: np.ndarray, phases: np.ndarray, span: tuple[float, float]
) -> np.ndarray:
    if np.array_equal(old, new):
        return np.zeros((len(phases), len(old)))
    return model.path(old, new, minimum_jerk((phases - span[0]) / (span[1] - span[0]))) - old
