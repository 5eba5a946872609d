"""A control during capture: how fingers move its joints, and the record of that. Metres, radians and seconds."""

import math

import numpy as np

from actioncap.capture.contact import Proximity
from actioncap.capture.joints import Chain, carried_by, fit_values, motion_of, part_pose, seen_from, towards
from actioncap.capture.logbook import Logbook
from actioncap.capture.strokes import History
from actioncap.compiling import Plain, compiled
from actioncap.geometry.vectors import dot_row, length, row
from actioncap.scene.model import SceneObject

# How hard a finger presses for its depth in a surface, in N/m.
STIFFNESS = 5000.0
# A finger slides off, or just leans, unless this share of its pressure is along the joint's motion.
PURCHASE = 0.4
# A finger this near, in metres, presses next to nothing, but keeps the part from springing back into it.
FLESH = 0.002
# A control this near to where it would rest, in metres or radians, needs no dynamics.
AT_REST = 1e-4
_LEAST_DEPTH = 1e-5


class Control:
    def __init__(self, part: SceneObject) -> None:
        assert part.actuator
        self.part, self.actuator, self.values = part, part.actuator, part.values
        self._chain = Chain.of(part.actuator)
        self.log = Logbook(part)  # since a hand came to it

    @property
    def is_at_rest(self) -> bool:
        return max(map(abs, (self.values - self.actuator.resting(self.values)).tolist())) <= AT_REST

    def pose(self, mounting: np.ndarray) -> np.ndarray:
        return part_pose(self._chain, self.values, np.ascontiguousarray(mounting))

    def pressed(self, mounting: np.ndarray, pose: np.ndarray, proximity: Proximity) -> tuple[np.ndarray, list[float]]:
        """The values that would free the deepest sensor with a purchase on the part at `pose`, and its forces."""
        sensors = proximity.centres, proximity.gaps, proximity.normals
        step, forces = _deepest_push(tuple(self._chain), self.values, np.ascontiguousarray(mounting), pose, *sensors)
        pressing = forces.tolist()
        return towards(self.actuator, self.values, self.values + step) if any(pressing) else self.values, pressing

    def following(self, points: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The values that bring points (n, 3) of the part nearest to targets in the frame of its mounting."""
        return towards(self.actuator, self.values, fit_values(self._chain, self.values, points, targets, 2))

    def catching_up(self, points: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The same for targets that have got far ahead, perhaps round a corner of its gate."""
        values = fit_values(self._chain, self.values, points, targets, 12)
        return towards(self.actuator, values, values)

    def warm_up(self) -> None:
        points = np.ones((1, 3))
        self.following(points, seen_from(self.pose(np.eye(4)), carried_by(np.eye(4), points)))
        _deepest_push(tuple(self._chain), self.values, np.eye(4), np.eye(4), points, np.ones(1), points)
        History.of([(0.0, self.values)])


@compiled
def _deepest_push(
    chain: Plain,
    values: np.ndarray,
    mounting: np.ndarray,
    pose: np.ndarray,
    centres: np.ndarray,
    gaps: np.ndarray,
    normals: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The change of values and the forces (joints,), for sensors as a `Proximity` has them."""
    rates = motion_of(Chain(*chain), values, seen_from(pose, centres))[1]
    joints, back, deepest = len(rates), mounting.T, 0.0
    step, forces, along = np.zeros(joints), np.zeros(joints), np.zeros(joints)
    for sensor in range(len(gaps)):
        normal, depth = row(normals, sensor), max(-gaps[sensor], _LEAST_DEPTH)
        inwards = (-dot_row(back, 0, normal), -dot_row(back, 1, normal), -dot_row(back, 2, normal))
        gain2 = fastest = 0.0
        for joint in range(joints):
            along[joint] = dot_row(rates[joint], sensor, inwards)
            gain2 += along[joint] ** 2
            fastest = max(fastest, length(row(rates[joint], sensor)))
        if gaps[sensor] < FLESH and depth > deepest and math.sqrt(gain2) > PURCHASE * fastest + 1e-9:
            deepest = depth
            for joint in range(joints):
                step[joint], forces[joint] = depth * along[joint] / gain2, STIFFNESS * depth * abs(along[joint])
    return step, forces
