"""How the moving part of a control moves. A value is metres along a slider, or radians about a hinge."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from actioncap.geometry.transforms import make_pose

# A control is in a state within this share of the way to the nearest other one.
IN_STATE = 0.12


@dataclass(frozen=True, eq=False)
class Joint:
    """Forces are in newtons, or for a hinge in newton metres."""

    angular: bool
    axis: np.ndarray  # (3,) unit, in the object's frame
    position: np.ndarray  # (3,) on a hinge's axis
    lower: float = -np.inf
    upper: float = np.inf
    spring: float = 0.0
    detent: float = 0.0
    detent_step: float | None = None
    friction: float = 0.0

    def pose(self, values: np.ndarray) -> np.ndarray:
        """The part's poses (..., 4, 4) at these values (...)."""
        if not self.angular:
            return make_pose(values[..., None] * self.axis)
        cross, angles = self._cross, values[..., None, None]
        rotations = np.eye(3) + np.sin(angles) * cross + (1 - np.cos(angles)) * (cross @ cross)
        return make_pose(self.position - rotations @ self.position, rotations)

    def describe(self, value: float) -> str:
        return f"{np.degrees(value):.6g} degrees" if self.angular else f"{value:.6g} m"

    @cached_property
    def _cross(self) -> np.ndarray:
        return np.cross(np.eye(3), self.axis)


@dataclass(frozen=True, eq=False)
class Actuator:
    name: str
    joints: tuple[Joint, ...]
    # For each state, the corners (n, joints) of its way from zero, ending with its own values.
    ways: Mapping[str, np.ndarray]

    @cached_property
    def states(self) -> dict[str, np.ndarray]:
        return {name: way[-1] for name, way in self.ways.items()}

    @cached_property
    def limits(self) -> np.ndarray:
        """Lower and upper (2, joints)."""
        return np.array([[joint.lower for joint in self.joints], [joint.upper for joint in self.joints]])

    @property
    def angular(self) -> tuple[bool, ...]:
        """For each joint, whether it is a hinge."""
        return tuple(joint.angular for joint in self.joints)

    @property
    def is_button(self) -> bool:
        return len(self.joints) == 1 and self.joints[0].spring > 0 and not self.joints[0].angular

    def suits(self, action: str) -> bool:
        """Whether Shift, Rotate or Switch can operate it."""
        if action == "Switch":
            return bool(self.states)
        return len(self.joints) == 1 and self.joints[0].angular == (action == "Rotate")

    def pose(self, values: np.ndarray) -> np.ndarray:
        """The part's poses (..., 4, 4) in the frame of what it is mounted on, for values (..., joints)."""
        pose = self.joints[0].pose(values[..., 0])
        for index, joint in enumerate(self.joints[1:], 1):
            pose = pose @ joint.pose(values[..., index])
        return pose

    def state_at(self, values: np.ndarray) -> str | None:
        """The named state that these values are in, if any."""
        if not self.states:
            return None
        name = self.nearest_state(values)
        spacings = [np.linalg.norm(other - self.states[name]) for key, other in self.states.items() if key != name]
        return name if np.linalg.norm(values - self.states[name]) <= IN_STATE * min(spacings, default=0.01) else None

    def resting(self, values: np.ndarray) -> np.ndarray:
        """Where springs and detents take it when it is let go."""
        rest = np.array(values, dtype=float)
        for index, joint in enumerate(self.joints):
            if joint.detent_step:
                rest[index] = joint.detent_step * round(values[index] / joint.detent_step)
            elif joint.detent and self.states:
                rest[index] = self.states[self.nearest_state(values)][index]
            elif joint.spring:
                rest[index] = 0.0
            rest[index] = min(max(rest[index], joint.lower), joint.upper)
        return rest

    def route(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """The corners (n, joints) of the way from one setting to another, both included."""
        if not len(self.lanes):
            return np.array([start, end])
        back, on = (list(map(tuple, self.ways[self.nearest_state(values)])) for values in (start, end))
        while len(back) > 1 and len(on) > 1 and back[1] == on[1]:
            back, on = back[1:], on[1:]
        corners = [tuple(start), *back[:0:-1], *on, tuple(end)]
        distinct = np.array([corners[0], *(now for before, now in pairwise(corners) if not np.allclose(before, now))])
        return distinct if len(distinct) > 1 else np.array([start, end])

    def nearest_state(self, values: np.ndarray) -> str:
        return min(self.states, key=lambda name: float(np.linalg.norm(self.states[name] - values)))

    @cached_property
    def lanes(self) -> np.ndarray:
        """The gate's straight pieces (n, 2, joints). Only several joints with states make a gate."""
        ways = self.ways.values() if len(self.joints) > 1 else ()
        lanes = [lane for way in ways for lane in pairwise(way) if not np.allclose(*lane)]
        return np.array(lanes, float).reshape(-1, 2, len(self.joints))
