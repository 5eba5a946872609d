"""Planes that keep points of the body on one side of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Pushes(NamedTuple):
    """Points of the body that must stay on the outer side of planes. The planes may have a leading axis of frames."""

    joints: Sequence[str]  # (n,) any of the skeleton's; one that the arms don't turn stays as the stance has it
    points: np.ndarray  # (n, 3) in their joints' frames
    origins: np.ndarray  # (n, 3) on the planes, in the scene; NaN for no plane
    normals: np.ndarray  # (n, 3) outward, of unit length; zero for no plane
    tolerance: float | np.ndarray = 0.003  # metres behind a plane that cost one standard deviation; or (n,)

    def joined(self, other: "Pushes", frames: int) -> "Pushes":
        def both(field: str, *shape: int) -> np.ndarray:
            parts = [np.broadcast_to(getattr(own, field), (frames, len(own.joints), *shape)) for own in (self, other)]
            return np.concatenate(parts, axis=1)

        joints = [*self.joints, *other.joints]
        return Pushes(joints, both("points", 3)[0], both("origins", 3), both("normals", 3), both("tolerance")[0])


NO_PUSHES = Pushes((), np.zeros((0, 3)), np.zeros((0, 3)), np.zeros((0, 3)))
