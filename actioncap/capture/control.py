"""A control during capture: how fingers move its joints, and the record of that. Metres, radians and seconds."""

import numpy as np

from actioncap.capture.contact import Proximity
from actioncap.geometry.transforms import apply, invert
from actioncap.scene.model import SceneObject

# How hard a finger presses for its depth in a surface, in N/m.
STIFFNESS = 5000.0
# A finger slides off, or just leans, unless this share of its pressure is along the joint's motion.
PURCHASE = 0.4
# A finger this near, in metres, presses next to nothing, but keeps the part from springing back into it.
FLESH = 0.002
_NUDGE = 1e-5


class Control:
    def __init__(self, part: SceneObject) -> None:
        assert part.actuator
        self.part, self.actuator, self.values = part, part.actuator, part.values
        self.log: list[tuple[float, np.ndarray]] = []  # since a hand came to it

    def pressed(self, pose: np.ndarray, proximity: Proximity) -> tuple[np.ndarray, np.ndarray]:
        """The values that would free the deepest sensor with a purchase on the part at `pose`, and its forces."""
        inside = proximity.gaps < FLESH
        depths, inwards = (
            np.maximum(-proximity.gaps[inside], _NUDGE),
            -proximity.normals[inside] @ (pose @ invert(self.actuator.pose(self.values)))[:3, :3],
        )
        _, rates = self._rates(self.values, apply(invert(pose), proximity.centres[inside]))
        along = np.vecdot(rates, inwards).T  # (sensors, joints)
        gains = np.linalg.norm(along, axis=1)
        depths = depths * (gains > PURCHASE * np.linalg.norm(rates, axis=-1).max(axis=0) + 1e-9)
        if not depths.any():
            return self.values, np.zeros_like(self.values)
        deepest = depths.argmax()
        wanted = self.values + depths[deepest] * along[deepest] / gains[deepest] ** 2
        return self.actuator.towards(self.values, wanted), STIFFNESS * depths[deepest] * np.abs(along[deepest])

    def follow(self, points: np.ndarray, targets: np.ndarray) -> None:
        """Move the joints to bring points (n, 3) of the part nearest to targets in the frame of its mounting."""
        values = self.values
        for _ in range(2):
            places, rates = self._rates(values, points)
            values = values + np.linalg.lstsq(rates.reshape(len(values), -1).T, (targets - places).ravel())[0]
        self.values = self.actuator.towards(self.values, values)

    def _rates(self, values: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where the part's points are (n, 3), and how each joint moves them (joints, n, 3), in the mounting's frame."""
        nudged = values + _NUDGE * np.eye(len(values) + 1, len(values), -1)
        places = apply(self.actuator.pose(nudged)[:, None], points)
        return places[0], (places[1:] - places[0]) / _NUDGE
