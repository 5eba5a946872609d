"""The one forward kinematics, compiled."""

import math

import numpy as np

from actioncap.body.skeleton import Linkage
from actioncap.compiling import Plain, compiled, inner
from actioncap.geometry.vectors import Vector, column, cross, dot, dot_row, mixed, row, set_row

# Taylor's coefficients of the cosine and the sine, highest first.
_SERIES = tuple(((-1) ** n / math.factorial(2 * n), (-1) ** n / math.factorial(2 * n + 1)) for n in range(8, -1, -1))


@compiled
def pose_many(plain_linkage: Plain, root: np.ndarray, postures: np.ndarray) -> np.ndarray:
    """Joint poses (n, joints, 4, 4) for postures (n, angles)."""
    linkage = Linkage(*plain_linkage)
    frames = np.zeros((len(postures), len(linkage.parents), 4, 4))
    axes = np.zeros((len(linkage.axes), 3))
    for i in range(len(postures)):
        pose_joints(linkage, root, postures[i], frames[i], axes)
    return frames


@inner
def pose_joints(linkage: Linkage, root: np.ndarray, angles: np.ndarray, frames: np.ndarray, axes: np.ndarray) -> None:
    """Fill the zeroed `frames` (joints, 4, 4) and each hinge's world axis (hinges, 3)."""
    for joint in range(len(linkage.parents)):
        above, rest = root if linkage.parents[joint] < 0 else frames[linkage.parents[joint]], linkage.rest[joint]
        x, y, z = _moved(above, column(rest, 0)), _moved(above, column(rest, 1)), _moved(above, column(rest, 2))
        place = mixed(_moved(above, column(rest, 3)), 1.0, column(above, 3), 1.0)
        for hinge in range(linkage.first_hinge[joint], linkage.first_hinge[joint + 1]):
            along = row(linkage.axes, hinge)
            axis = mixed(mixed(x, along[0], y, along[1]), 1.0, z, along[2])
            set_row(axes, hinge, axis)
            cos, sin = _cos_and_sin(angles[linkage.drivers[hinge]] * linkage.gains[hinge])
            if abs(along[0]) == 1:  # most hinges lie along an axis of their frame, which makes far less work
                y, z = _spun(y, z, cos, sin * along[0])
            elif abs(along[1]) == 1:
                z, x = _spun(z, x, cos, sin * along[1])
            elif abs(along[2]) == 1:
                x, y = _spun(x, y, cos, sin * along[2])
            else:
                x, y, z = _turned(x, axis, cos, sin), _turned(y, axis, cos, sin), _turned(z, axis, cos, sin)
        for a in range(3):
            frames[joint, a, 0], frames[joint, a, 1], frames[joint, a, 2] = x[a], y[a], z[a]
            frames[joint, a, 3] = place[a]
        frames[joint, 3, 3] = 1.0


@inner
def turn(frame: np.ndarray, x: float, y: float, z: float, angle: float) -> None:
    """Turn a pose in place about a unit world axis through its origin."""
    cos, sin = _cos_and_sin(angle)
    for i in range(3):
        frame[0, i], frame[1, i], frame[2, i] = _turned(column(frame, i), (x, y, z), cos, sin)


@inner
def _moved(pose: np.ndarray, v: Vector) -> Vector:
    return dot_row(pose, 0, v), dot_row(pose, 1, v), dot_row(pose, 2, v)


@inner
def _turned(v: Vector, axis: Vector, cos: float, sin: float) -> Vector:
    """Rodrigues' formula."""
    return mixed(mixed(v, cos, cross(axis, v), sin), 1.0, axis, dot(axis, v) * (1 - cos))


@inner
def _spun(first: Vector, second: Vector, cos: float, sin: float) -> tuple[Vector, Vector]:
    """Two axes of a frame, turned about its third."""
    return mixed(first, cos, second, sin), mixed(second, cos, first, -sin)


@inner
def _cos_and_sin(angle: float) -> tuple[float, float]:
    """Most joints turn by little, and there the series are exact to rounding, and quicker than the library."""
    if abs(angle) > 0.8:
        return math.cos(angle), math.sin(angle)
    cos, sin = 0.0, 0.0
    for of_cos, of_sin in _SERIES:
        cos, sin = cos * (angle * angle) + of_cos, sin * (angle * angle) + of_sin
    return cos, sin * angle
