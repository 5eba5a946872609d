"""How far the skin stands out from each of a hand's spheres, direction by direction.

No finger is round. A grasp that was bred with plain spheres would miss by millimetres, and fall apart with the skin on.
"""

from functools import lru_cache

import numpy as np

from actioncap.body.flesh import Flesh
from actioncap.body.sensors import Sensors
from actioncap.geometry.transforms import apply, invert, unit
from actioncap.models.prototypes import PROTOTYPES

# Each component of a direction is rounded to a step of one over this.
STEPS = 6
# The skin is taken as it lies in this posture, against a surface that curves away with this radius in metres.
POSTURE, CURVE = PROTOTYPES["CYLINDRICAL"].at(0.3), 0.04
# As shares of a sphere's radius. Towards its neighbours it has no skin of its own.
THINNEST, THICKEST = 0.5, 1.5
# Skin belongs to its nearest sphere, and to any other within this multiple of that distance.
OVERLAP = 1.08


class Contours:
    def __init__(self, flesh: Flesh, spheres: Sensors, thickest: float) -> None:
        """No radius comes out larger than `thickest` times its sphere's."""
        frames = flesh.hand.skeleton.frames(np.eye(4), flesh.hand.skeleton.clip(POSTURE))
        directions, skin, rows = unit(np.indices((2 * STEPS + 1,) * 3).T - float(STEPS)), flesh.posed(frames), []
        apart = np.linalg.norm(skin - spheres.centres(frames)[:, None], axis=2) / spheres.radii[:, None]
        for i, own in enumerate(apart <= OVERLAP * apart.min(axis=0)):
            points = apply(invert(frames[spheres.joints[i]]), skin[own]) - spheres.offsets[i]
            # A point reaches out by along - (|point|² - along²) / (2 CURVE); here with the square completed.
            reach = np.square(np.tensordot(points, directions, (1, 3)) + CURVE)
            reach -= (np.vecdot(points, points) + CURVE**2)[:, None, None, None]
            furthest = reach.max(axis=0, initial=0.0) / (2 * CURVE)
            rows.append(furthest.clip(THINNEST * spheres.radii[i], thickest * spheres.radii[i]).T)
        self.spheres, self._radii = spheres, np.array(rows)  # by sphere, then by a direction in its joint's frame

    def radii(self, frames: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """(hands, n) for joint poses (hands, 21, 4, 4), along a unit direction (hands, n, 3) for each sphere."""
        local = (directions[..., None, :] @ frames[:, self.spheres.joints, :3, :3])[..., 0, :]
        cells = np.rint(STEPS * (local + 1)) @ (2 * STEPS + 1.0) ** np.arange(3)[::-1]
        return self._radii.take(cells.astype(int) + self._radii[0].size * np.arange(len(self._radii)))


@lru_cache(maxsize=16)
def contours_of(flesh: Flesh) -> tuple[Contours, Contours]:
    """Of its spheres, and of its core, which only has to stay under the skin."""
    return Contours(flesh, flesh.spheres, THICKEST), Contours(flesh, flesh.core, 1.0)
