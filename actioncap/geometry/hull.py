"""Convex hulls, which are quick to make and quick to measure against. Metres."""

from functools import cached_property

import numpy as np
from scipy.spatial import ConvexHull

from actioncap.geometry.mesh import face_normals
from actioncap.geometry.shape import Shape, spread_directions
from actioncap.geometry.tree import Tree, hull_tree

_DIRECTIONS = spread_directions(100)


class Hull(Shape):
    def __init__(self, triangles: np.ndarray, planes: np.ndarray) -> None:
        """`planes` (f, 4) has each triangle's outward normal and offset."""
        super().__init__(triangles)
        self._planes = planes

    @classmethod
    def round(cls, points: np.ndarray) -> "Hull":
        hull = ConvexHull(points)
        triangles = points[hull.simplices]
        inside_out = np.vecdot(face_normals(triangles), hull.equations[:, :3]) < 0
        return cls(np.where(inside_out[:, None, None], triangles[:, ::-1], triangles), hull.equations)

    def mirrored(self) -> "Hull":
        """In Y."""
        return Hull(self.triangles[:, ::-1] * [1, -1, 1], self._planes * [1, -1, 1, 1])

    @cached_property
    def tree(self) -> Tree:
        return hull_tree(np.ascontiguousarray(self.triangles), self._planes, self.lower, self.upper)


def outermost(points: np.ndarray) -> np.ndarray:
    """Indices of the points (n, 3) that lie furthest out once their cloud is made round, so a limb keeps its sides."""
    rounded = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[0]
    return np.unique((_DIRECTIONS @ rounded.T).argmax(axis=1))
