"""The one forward kinematics, compiled."""

import math

import numpy as np

from actioncap.body.skeleton import Linkage
from actioncap.compiling import compiled, inner


@compiled
def pose_many(linkage: Linkage, root: np.ndarray, postures: np.ndarray) -> np.ndarray:
    """Joint poses (n, joints, 4, 4) for postures (n, angles)."""
    frames = np.zeros((len(postures), len(linkage.parents), 4, 4))
    axes = np.zeros((len(linkage.axes), 3))
    for i in range(len(postures)):
        pose_joints(linkage, root, postures[i], frames[i], axes)
    return frames


@inner
def pose_joints(linkage: Linkage, root: np.ndarray, angles: np.ndarray, frames: np.ndarray, axes: np.ndarray) -> None:
    """Fill the zeroed `frames` (joints, 4, 4) and each hinge's world axis (hinges, 3)."""
    rest, local = linkage.rest, linkage.axes
    for joint in range(len(linkage.parents)):
        above = root if linkage.parents[joint] < 0 else frames[linkage.parents[joint]]
        frame = frames[joint]
        for row in range(3):
            for column in range(4):
                frame[row, column] = (
                    above[row, 0] * rest[joint, 0, column]
                    + above[row, 1] * rest[joint, 1, column]
                    + above[row, 2] * rest[joint, 2, column]
                )
            frame[row, 3] += above[row, 3]
        frame[3, 3] = 1.0
        for hinge in range(linkage.first_hinge[joint], linkage.first_hinge[joint + 1]):
            for row in range(3):
                axes[hinge, row] = (
                    frame[row, 0] * local[hinge, 0] + frame[row, 1] * local[hinge, 1] + frame[row, 2] * local[hinge, 2]
                )
            angle = angles[linkage.drivers[hinge]] * linkage.gains[hinge]
            turn(frame, axes[hinge, 0], axes[hinge, 1], axes[hinge, 2], angle)


@inner
def turn(frame: np.ndarray, x: float, y: float, z: float, angle: float) -> None:
    """Turn a pose in place about a unit world axis through its origin (Rodrigues' formula)."""
    cos, sin = math.cos(angle), math.sin(angle)
    for column in range(3):
        a, b, c = frame[0, column], frame[1, column], frame[2, column]
        along = (x * a + y * b + z * c) * (1 - cos)
        frame[0, column] = a * cos + (y * c - z * b) * sin + x * along
        frame[1, column] = b * cos + (z * a - x * c) * sin + y * along
        frame[2, column] = c * cos + (x * b - y * a) * sin + z * along
