"""Rigid transforms. A pose is a 4x4 matrix that takes column vectors from a local frame to its parent's."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

X, Y, Z = _UNTURNED = np.eye(3)
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])
MIRROR_Y = np.diag([1.0, -1.0, 1.0, 1.0])
# For each name of an up axis, the rotation that turns it into +Z.
Z_UP_FROM = {
    "z": np.eye(3),
    "y": np.array([X, -Z, Y]),
    "x": np.array([-Z, Y, X]),
    "-z": np.array([X, -Y, -Z]),
    "-y": np.array([X, Z, -Y]),
    "-x": np.array([Z, Y, -X]),
}


def make_pose(position: ArrayLike | None = None, rotation: np.ndarray | None = None) -> np.ndarray:
    """Poses (..., 4, 4) from positions (..., 3) and rotation matrices (..., 3, 3); either may be left out."""
    position = np.zeros(3) if position is None else np.asarray(position)
    rotation = _UNTURNED if rotation is None else rotation
    pose = np.zeros((*max(position.shape[:-1], rotation.shape[:-2], key=len), 4, 4))
    pose[..., :3, :3], pose[..., :3, 3], pose[..., 3, 3] = rotation, position, 1.0
    return pose


def pose_from_rpy(position: np.ndarray | None, rpy: np.ndarray | None) -> np.ndarray:
    return make_pose(position, None if rpy is None else rotation_from_rpy(rpy))


def rotation_from_rpy(rpy: ArrayLike) -> np.ndarray:
    """Roll, pitch and yaw in radians, about the fixed X, Y and Z axes in that order."""
    return Rotation.from_euler("xyz", rpy).as_matrix()


def rpy_from_rotation(rotation: np.ndarray) -> np.ndarray:
    cos_pitch = math.hypot(rotation[0, 0], rotation[1, 0])
    pitch = math.atan2(-rotation[2, 0], cos_pitch)
    if cos_pitch < 1e-7:  # roll and yaw share an axis here, so yaw takes it all
        return np.array([0.0, pitch, math.atan2(-rotation[0, 1], rotation[1, 1])])
    return np.array([math.atan2(rotation[2, 1], rotation[2, 2]), pitch, math.atan2(rotation[1, 0], rotation[0, 0])])


def rotation_about(axis: np.ndarray, angle: float) -> np.ndarray:
    return Rotation.from_rotvec(axis * angle).as_matrix()


def poses_from_rows(rows: np.ndarray) -> np.ndarray:
    """Poses (n, 4, 4) from rows (n, 7) of x, y, z, qx, qy, qz, qw."""
    return make_pose(rows[..., :3], Rotation.from_quat(rows[..., 3:]).as_matrix())


def rows_from_poses(poses: np.ndarray) -> np.ndarray:
    """Rows (n, 7) from a sequence of poses, with no change of the quaternion's sign along it."""
    quaternions = Rotation.from_matrix(poses[:, :3, :3]).as_quat()
    flips = np.where(np.sum(quaternions[1:] * quaternions[:-1], axis=1) < 0, -1.0, 1.0)
    quaternions[1:] *= np.cumprod(flips)[:, None]
    return np.hstack([poses[:, :3, 3], quaternions])


def invert(pose: np.ndarray) -> np.ndarray:
    inverse, back = np.zeros(pose.shape), pose[..., :3, :3].mT
    inverse[..., :3, :3], inverse[..., :3, 3], inverse[..., 3, 3] = back, -np.matvec(back, pose[..., :3, 3]), 1.0
    return inverse


def apply(pose: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Points (..., 3) moved by one pose, or each by its own."""
    if pose.ndim == 2:
        return points @ pose[:3, :3].T + pose[:3, 3]
    if pose.shape[-3] == 1 and points.ndim > 1:  # each moves a whole row of points, which is one product
        return points @ pose[..., 0, :3, :3].mT + pose[..., :3, 3]
    return (pose[..., :3, :3] @ points[..., None])[..., 0] + pose[..., :3, 3]


def angle_between(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The angle in radians between the orientations of poses or rotation matrices."""
    trace = np.einsum("...ij,...ij", first[..., :3, :3], second[..., :3, :3])
    return np.arccos(np.minimum(np.maximum((trace - 1) / 2, -1.0), 1.0))


def cross(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """As `np.cross` along the last axis, in a third of its time for a few vectors."""
    return first.take(_NEXT, -1) * second.take(_LAST, -1) - first.take(_LAST, -1) * second.take(_NEXT, -1)


def unit(vectors: np.ndarray) -> np.ndarray:
    """Scaled to length one along the last axis; a zero vector stays zero."""
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-12)[..., None]


def frame_from_xy(x: np.ndarray, towards_y: np.ndarray) -> np.ndarray:
    """Rotation matrices whose X axis is `x` and whose Y axis leans as near to `towards_y` as it can."""
    x = unit(x)
    z = unit(cross(x, towards_y))
    return np.stack([x, cross(z, x), z], axis=-1)


def perpendicular(direction: np.ndarray) -> np.ndarray:
    """Some unit vector at right angles to each direction (..., 3)."""
    return unit(cross(direction, np.eye(3)[np.argmin(np.abs(direction), axis=-1)]))


def align_points(local: np.ndarray, seen: np.ndarray, bias: np.ndarray | None = None) -> np.ndarray:
    """The pose that best takes `local` points (n, 3) to `seen` (Kabsch's method).

    `bias`, a rotation matrix times a small weight in square metres, settles what too few points leave open.
    """
    local_centre, seen_centre = local.sum(axis=0) / len(local), seen.sum(axis=0) / len(seen)
    covariance = (seen - seen_centre).T @ (local - local_centre)
    left, _, right = np.linalg.svd(covariance if bias is None else covariance + bias)
    rotation = left @ right
    if np.linalg.det(rotation) < 0:
        rotation = left * [1, 1, -1] @ right
    return make_pose(seen_centre - rotation @ local_centre, rotation)


def align_many(local: np.ndarray, seen: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """As `align_points`, for many sets (..., n, 3) at once. A point whose weight (..., n) is zero may be NaN."""
    weights = np.broadcast_to(1.0 if weights is None else weights, seen.shape[:-1])[..., None]
    shares, seen = weights / weights.sum(axis=-2, keepdims=True), np.where(weights > 0, seen, 0.0)
    local_centre, seen_centre = (shares * local).sum(axis=-2), (shares * seen).sum(axis=-2)
    left, _, right = np.linalg.svd((shares * seen).mT @ (local - local_centre[..., None, :]))
    left[..., 2] *= np.linalg.det(left @ right)[..., None]
    return make_pose(seen_centre - np.matvec(left @ right, local_centre), left @ right)


def blend_poses(first: np.ndarray, second: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Poses (n, 4, 4) on the shortest way from `first` (share 0) to `second` (share 1)."""
    turn = Rotation.from_matrix(np.swapaxes(first[..., :3, :3], -1, -2) @ second[..., :3, :3]).as_rotvec()
    rotations = first[..., :3, :3] @ Rotation.from_rotvec(shares[:, None] * turn).as_matrix()
    return make_pose(first[..., :3, 3] + shares[:, None] * (second - first)[..., :3, 3], rotations)


def minimum_jerk(phase: np.ndarray) -> np.ndarray:
    """The share of a smooth movement that is done at a phase; 0 before phase 0 and 1 after phase 1."""
    phase = np.minimum(np.maximum(phase, 0.0), 1.0)
    return phase**3 * (10 - 15 * phase + 6 * phase**2)
