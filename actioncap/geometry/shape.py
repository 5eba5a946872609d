"""A solid that can be touched."""

import hashlib
from functools import cached_property

import numpy as np

from actioncap.geometry.mesh import face_normals
from actioncap.geometry.transforms import apply
from actioncap.geometry.tree import Tree, build_tree

OUTLINE_DIRECTIONS = 128


class Shape:
    """Triangles (f, 3, 3) in an object's own frame, in metres."""

    def __init__(self, triangles: np.ndarray) -> None:
        self.triangles = triangles
        by_axis = triangles.reshape(-1, 3).T.copy()
        self.lower, self.upper = by_axis.min(axis=1), by_axis.max(axis=1)
        self.centre = (self.lower + self.upper) / 2
        self.radius = float(np.linalg.norm(self.upper - self.lower)) / 2

    def distance(self, pose: np.ndarray, points: np.ndarray, within: float = np.inf) -> tuple[np.ndarray, np.ndarray]:
        """Signed distances (n,) and outward normals (n, 3) of points to the shape placed at `pose`.

        Points further away than `within` get that distance and no normal.
        """
        from actioncap.geometry.distance import signed_distance  # so that reading a scene loads no compiler

        return signed_distance(tuple(self.tree), np.ascontiguousarray(pose), np.ascontiguousarray(points), within)

    def nearest_point(self, pose: np.ndarray, point: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The surface point nearest to `point`, and the outward normal there."""
        distances, normals = self.distance(pose, point[None])
        return point - distances[0] * normals[0], normals[0]

    def lowest(self, pose: np.ndarray) -> np.ndarray:
        """The height of the lowest point, for one pose or for each of many."""
        return (pose[..., 2, :3] @ self.outline.T).min(axis=-1) + pose[..., 2, 3]

    def middle(self, pose: np.ndarray) -> np.ndarray:
        return apply(pose, self.centre)

    @cached_property
    def box(self) -> np.ndarray:
        """Its middle and its half sizes (2, 3)."""
        return np.array([self.centre, self.upper - self.centre])

    @cached_property
    def outline(self) -> np.ndarray:
        """The vertices (n, 3) that lie furthest out in evenly spread directions: a cheap convex hull."""
        vertices = self.triangles.reshape(-1, 3)
        directions = np.vstack([np.eye(3), -np.eye(3), spread_directions(OUTLINE_DIRECTIONS)])
        return np.unique(vertices[[np.argmax(vertices @ direction) for direction in directions]], axis=0)

    @cached_property
    def extents(self) -> np.ndarray:
        """Its sizes (3,) along its principal axes, smallest first."""
        offsets = self.outline - self.outline.mean(axis=0)
        principal = np.sort(np.ptp(offsets @ np.linalg.eigh(offsets.T @ offsets)[1], axis=0))
        return min(principal, np.sort(self.upper - self.lower), key=np.prod)  # a cube has no principal axes

    @cached_property
    def centre_of_mass(self) -> np.ndarray:
        """As a solid of one density. A mesh too open to enclose anything counts as a shell."""
        corners, areas = self.triangles - self.centre, face_normals(self.triangles)
        volumes, sizes = np.vecdot(corners[:, 0], areas), np.linalg.norm(areas, axis=1) + 1e-30
        if np.linalg.norm(areas.sum(axis=0)) * self.radius < 0.1 * abs(volumes.sum()):
            return self.centre + volumes @ corners.sum(axis=1) / (4 * volumes.sum())
        return self.centre + sizes @ corners.mean(axis=1) / sizes.sum()

    @cached_property
    def fingerprint(self) -> bytes:
        return hashlib.blake2b(self.triangles.tobytes(), digest_size=16).digest()

    @cached_property
    def tree(self) -> Tree:
        return build_tree(self.triangles)


def spread_directions(count: int) -> np.ndarray:
    """Unit vectors (count, 3) spread evenly over the sphere, on a Fibonacci spiral."""
    heights = 1 - (2 * np.arange(count) + 1) / count
    turns = np.arange(count) * np.pi * (3 - np.sqrt(5))
    radii = np.sqrt(1 - heights**2)
    return np.column_stack([radii * np.cos(turns), radii * np.sin(turns), heights])
