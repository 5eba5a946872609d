"""A control during capture: how fingers move its joints, and the record of that. Metres, radians and seconds."""

import numpy as np

from actioncap.capture.contact import Proximity
from actioncap.capture.joints import Chain, fit_values, motion_of, part_pose, seen_from, towards
from actioncap.capture.logbook import Logbook
from actioncap.scene.model import SceneObject

# How hard a finger presses for its depth in a surface, in N/m.
STIFFNESS = 5000.0
# A finger slides off, or just leans, unless this share of its pressure is along the joint's motion.
PURCHASE = 0.4
# A finger this near, in metres, presses next to nothing, but keeps the part from springing back into it.
FLESH = 0.002
_LEAST_DEPTH = 1e-5


class Control:
    def __init__(self, part: SceneObject) -> None:
        assert part.actuator
        self.part, self.actuator, self.values = part, part.actuator, part.values
        self._chain = Chain.of(part.actuator)
        self.log = Logbook(part)  # since a hand came to it

    def pose(self, mounting: np.ndarray) -> np.ndarray:
        return part_pose(self._chain, self.values, np.ascontiguousarray(mounting))

    def pressed(self, mounting: np.ndarray, pose: np.ndarray, proximity: Proximity) -> tuple[np.ndarray, np.ndarray]:
        """The values that would free the deepest sensor with a purchase on the part at `pose`, and its forces."""
        inside = proximity.gaps < FLESH
        depths = np.maximum(-proximity.gaps[inside], _LEAST_DEPTH)
        inwards = -proximity.normals[inside] @ mounting[:3, :3]
        _, rates = motion_of(self._chain, self.values, seen_from(pose, proximity.centres[inside]))
        along = np.vecdot(rates, inwards).T  # (sensors, joints)
        gains = np.sqrt(np.vecdot(along, along))
        depths = depths * (gains > PURCHASE * np.sqrt(np.vecdot(rates, rates).max(axis=0)) + 1e-9)
        if not depths.any():
            return self.values, np.zeros_like(self.values)
        deepest = depths.argmax()
        wanted = self.values + depths[deepest] * along[deepest] / gains[deepest] ** 2
        return towards(self.actuator, self.values, wanted), STIFFNESS * depths[deepest] * np.abs(along[deepest])

    def following(self, points: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The values that bring points (n, 3) of the part nearest to targets in the frame of its mounting."""
        return towards(self.actuator, self.values, fit_values(self._chain, self.values, points, targets, 2))

    def catching_up(self, points: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The same for targets that have got far ahead, perhaps round a corner of its gate."""
        values = fit_values(self._chain, self.values, points, targets, 12)
        return towards(self.actuator, values, values)

    def warm_up(self) -> None:
        points = np.ones((1, 3))
        self.following(points, seen_from(self.pose(np.eye(4)), motion_of(self._chain, self.values, points)[0]))
