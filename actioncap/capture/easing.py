"""Where to show things. Capture puts an object at the end of a fall or of a gap at once; on show, it travels there."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from actioncap.events.model import Trajectory
from actioncap.geometry.transforms import apply, blend_poses

# In metres a second, and the most seconds that it may take.
SPEED, LONGEST_GLIDE = 0.8, 1.5


class _Glide(NamedTuple):
    start: float
    duration: float
    origin: np.ndarray


class Easing:
    def __init__(self) -> None:
        self._glides: dict[str, _Glide] = {}
        self._falls: dict[str, Trajectory] = {}  # on the recording's clock

    def glide(self, name: str, time: float, before: np.ndarray, after: np.ndarray, outline: np.ndarray) -> None:
        """A piece has been put elsewhere. No point of its outline (n, 3) will be shown to hurry there."""
        origin = self._pose(name, time, before)
        self._falls.pop(name, None)
        furthest = np.linalg.norm(apply(origin, outline) - apply(after, outline), axis=1).max()
        self._glides[name] = _Glide(time, min(float(furthest) / SPEED, LONGEST_GLIDE), origin)

    def fall(self, name: str, time: float, path: Trajectory) -> None:
        self._falls[name] = Trajectory(time + path.times, path.poses)

    def poses(self, time: float, actual: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        return {**actual, **{name: self._pose(name, time, actual[name]) for name in (*self._glides, *self._falls)}}

    def _pose(self, name: str, time: float, pose: np.ndarray) -> np.ndarray:
        fall = self._falls.get(name)
        if fall and time < fall.times[-1] and np.array_equal(pose, fall.poses[-1]):  # unless it has been caught
            after = int(np.searchsorted(fall.times, time, side="right"))
            share = (time - fall.times[after - 1]) / (fall.times[after] - fall.times[after - 1])
            pose = _between(fall.poses[after - 1], fall.poses[after], share)
        else:
            self._falls.pop(name, None)
        glide = self._glides.get(name)
        if glide and time < glide.start + glide.duration:
            return _between(glide.origin, pose, (time - glide.start) / glide.duration)
        self._glides.pop(name, None)
        return pose


def _between(first: np.ndarray, second: np.ndarray, share: float) -> np.ndarray:
    return blend_poses(first[None], second[None], np.array([share]))[0]
