"""A tree of joints, turned by named anatomical angles."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from actioncap.geometry.transforms import MIRROR_Y

# The signs that mirror a pose, and an axis of rotation.
_POSE_MIRROR, _AXIS_MIRROR = MIRROR_Y @ np.ones((4, 4)) @ MIRROR_Y, -MIRROR_Y.diagonal()[:3]


@dataclass(frozen=True, eq=False)
class Hinge:
    """One rotation of a joint. An angle may drive several hinges, as trunk flexion drives each vertebra."""

    angle: str
    axis: np.ndarray  # unit vector, in the frame that the joint's earlier hinges leave
    limits: tuple[float, float]  # of the angle, in degrees, as the tables give them
    gain: float = 1.0


@dataclass(frozen=True, eq=False)
class Joint:
    name: str
    parent: str | None
    rest: np.ndarray  # pose in the parent's frame with all angles zero
    hinges: tuple[Hinge, ...] = ()

    def mirrored(self) -> "Joint":
        """The left counterpart of a right joint. Equal angles give mirrored poses."""
        hinges = tuple(Hinge(_left(h.angle), h.axis * _AXIS_MIRROR, h.limits, h.gain) for h in self.hinges)
        return Joint(_left(self.name), self.parent and _left(self.parent), self.rest * _POSE_MIRROR, hinges)


def _left(name: str) -> str:
    return f"l_{name[2:]}" if name.startswith("r_") else name


class Linkage(NamedTuple):
    """A skeleton as arrays, for compiled code."""

    parents: np.ndarray  # (joints,), -1 for the root
    rest: np.ndarray  # (joints, 4, 4)
    first_hinge: np.ndarray  # (joints + 1,) where each joint's hinges start
    axes: np.ndarray  # (hinges, 3)
    drivers: np.ndarray  # (hinges,) the index of each one's angle
    gains: np.ndarray  # (hinges,)
    limits: np.ndarray  # (angles, 2), radians


@cache
def _pose_many() -> Callable[..., np.ndarray]:
    from actioncap.body.kinematics import pose_many  # only now, so that checking a file loads no compiler

    return pose_many


class Skeleton:
    """Joints, parents first. A posture is an array of angles in radians, in the order of `angle_names`."""

    def __init__(self, joints: Sequence[Joint], first_angles: Sequence[str] = ()) -> None:
        self.joints, self._chains = tuple(joints), dict[tuple[str, ...], Skeleton]()
        self.names = [joint.name for joint in joints]
        self.index = {name: i for i, name in enumerate(self.names)}
        hinges = [hinge for joint in joints for hinge in joint.hinges]
        limits = dict.fromkeys(first_angles, (0.0, 0.0)) | {hinge.angle: hinge.limits for hinge in hinges}
        self.angle_names = list(limits)
        self.angle_index = {name: i for i, name in enumerate(limits)}
        self.limits = np.radians(list(limits.values()))
        self.linkage = Linkage(
            np.array([self.index[joint.parent] if joint.parent else -1 for joint in joints]),
            np.array([joint.rest for joint in joints]),
            np.cumsum([0] + [len(joint.hinges) for joint in joints]),
            np.array([hinge.axis for hinge in hinges], dtype=float),
            np.array([self.angle_index[hinge.angle] for hinge in hinges]),
            np.array([hinge.gain for hinge in hinges]),
            self.limits,
        )

    def frames(self, root: np.ndarray, angles: np.ndarray) -> np.ndarray:
        """Poses (..., joints, 4, 4) of all joints, for postures (..., angles) under a root pose (4, 4)."""
        postures = np.ascontiguousarray(angles, dtype=float).reshape(-1, len(self.angle_names))
        frames = _pose_many()(tuple(self.linkage), np.ascontiguousarray(root), postures)
        return frames.reshape(*angles.shape[:-1], -1, 4, 4)

    def posture(self, **degrees: float) -> np.ndarray:
        """A posture with the named angles set and the others zero."""
        angles = np.zeros(len(self.angle_names))
        angles[self.indices(degrees)] = np.radians(list(degrees.values()))
        return angles

    def indices(self, angle_names: Iterable[str]) -> np.ndarray:
        return np.array([self.angle_index[name] for name in angle_names], dtype=int)

    def clip(self, angles: np.ndarray) -> np.ndarray:
        return np.minimum(np.maximum(angles, self.limits[:, 0]), self.limits[:, 1])

    def chain_to(self, *ends: str) -> "Skeleton":
        """The smaller skeleton of these joints and their ancestors."""
        if ends not in self._chains:
            kept = set(ends)
            for joint in reversed(self.joints):
                if joint.name in kept and joint.parent:
                    kept.add(joint.parent)
            self._chains[ends] = Skeleton([joint for joint in self.joints if joint.name in kept])
        return self._chains[ends]
