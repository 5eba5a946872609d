"""A shape as convex pieces, which is how a physics engine needs a thing that moves. Metres."""

import heapq
from functools import lru_cache
from itertools import count

import numpy as np
from scipy.spatial import ConvexHull

from actioncap.geometry.mesh import face_normals
from actioncap.geometry.shape import Shape
from actioncap.geometry.transforms import unit

# A shape is a container if its hull holds room this far from it, and if this share of the hull is empty.
ROOM, EMPTY = 0.015, 0.5
# Pieces are split until none reaches further than this out of the shape, or there are so many.
TOLERANCE, MOST_PIECES = 0.002, 128
SAMPLES = 256


@lru_cache(maxsize=256)
def container_pieces(shape: Shape) -> list[np.ndarray]:
    """For a bin, a cup or a bowl, point sets (n, 3) whose hulls cover its surface and leave its hollow free.

    For any other shape, none: one hull will do. The points are the shape's own, so a flat base stays flat.
    """
    random = np.random.default_rng(0)
    room = _excess(shape, shape.outline, random)
    if room.max() < ROOM or np.mean(room > TOLERANCE) < EMPTY:
        return []
    order = count()
    pieces = [(-room.max(), next(order), shape.triangles)]
    while -pieces[0][0] > TOLERANCE and len(pieces) < MOST_PIECES:
        ways = [
            [(_excess(shape, half.reshape(-1, 3), random), half) for half in halves]
            for halves in _halvings(heapq.heappop(pieces)[2])
        ]
        for excess, half in min(ways, key=lambda way: sum(np.mean(excess**2) * len(half) for excess, half in way)):
            heapq.heappush(pieces, (-excess.max() * (len(half) > 1), next(order), half))
    return [hull_corners(triangles) for _, _, triangles in pieces]


def hull_corners(triangles: np.ndarray) -> np.ndarray:
    vertices = np.unique(triangles.reshape(-1, 3), axis=0)
    return vertices[ConvexHull(vertices, qhull_options="QJ").vertices] if len(vertices) > 4 else vertices


def _excess(shape: Shape, points: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """How far some places in the hull of points (n, 3) are outside the shape."""
    places = np.einsum("nk,nkj->nj", random.dirichlet([1, 1, 0.5], SAMPLES), random.choice(points, (SAMPLES, 3)))
    return np.maximum(shape.distance(np.eye(4), places)[0], 0)


def _halvings(triangles: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Ways to part two or more triangles: by where they are, and by how they face."""
    middles, normals = triangles.mean(axis=1), unit(face_normals(triangles))
    spread, facing = (np.linalg.eigh(np.cov(values.T))[1] for values in (middles, normals))
    measures = [*(middles @ spread).T, normals @ facing[:, 2], abs(normals @ facing[:, 2]), np.arange(len(middles))]
    sides = [measure > (measure.min() + measure.max()) / 2 for measure in measures]
    return [(triangles[side], triangles[~side]) for side in sides if side.any()]
