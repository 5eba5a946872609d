"""A shape as convex pieces, which is how a physics engine needs a thing that moves. Metres."""

import heapq
from functools import lru_cache
from itertools import count

import numpy as np
from scipy.spatial import ConvexHull

from actioncap.geometry.mesh import face_normals
from actioncap.geometry.shape import Shape, spread_directions
from actioncap.geometry.transforms import unit

# A shape is a container if some place is this far from it, and yet walled in on this share of all sides.
ROOM, WALLED = 0.008, 0.55
RAYS, STEPS = 48, 24
# Pieces are split until no sample of one is further than this out of the shape, or there are so many.
TOLERANCE, MOST_PIECES = 0.002, 128
SAMPLES = 256


def container_pieces(shape: Shape) -> list[np.ndarray]:
    """For a bin, a cup or a bowl, point sets (n, 3) whose hulls cover its surface and leave its hollow free.

    For any other shape, none: one hull will do. The points are the shape's own, so a flat base stays flat.
    """
    return _pieces(shape.triangles.tobytes(), only_container=True)


def convex_pieces(shape: Shape) -> list[np.ndarray]:
    """The same for any shape, so that fingers can get into its every dent."""
    return _pieces(shape.triangles.tobytes(), only_container=False)


@lru_cache(maxsize=64)
def _pieces(content: bytes, *, only_container: bool) -> list[np.ndarray]:
    """Kept by content, since each take loads its scene anew."""
    shape = Shape(np.frombuffer(content).reshape(-1, 3, 3))
    random, order = np.random.default_rng(0), count()
    if not _is_container(shape, random):
        if only_container:
            return []
        if _excess(shape, shape.triangles.reshape(-1, 3), random).max() <= TOLERANCE:
            return [hull_corners(shape.triangles)]
    pieces = [(-np.inf, next(order), shape.triangles)]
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


def _is_container(shape: Shape, random: np.random.Generator) -> bool:
    places = _within_hull(shape.outline, random)
    places = places[shape.distance(np.eye(4), places, 2 * ROOM)[0] > ROOM][:RAYS]
    ends, rays = np.repeat(places, RAYS, axis=0), np.tile(spread_directions(RAYS), (len(places), 1))
    for _ in range(STEPS):  # each ray goes on by as much as is sure to be free
        free = shape.distance(np.eye(4), ends, shape.radius / 4)[0]
        ends += free[:, None] * rays
    return bool(((free < TOLERANCE).reshape(-1, RAYS).mean(axis=1) > WALLED).any())


def _excess(shape: Shape, points: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """How far some places in the hull of points (n, 3) are outside the shape."""
    return np.maximum(shape.distance(np.eye(4), _within_hull(points, random))[0], 0)


def _within_hull(points: np.ndarray, random: np.random.Generator) -> np.ndarray:
    return np.einsum("nk,nkj->nj", random.dirichlet([1, 1, 0.5], SAMPLES), random.choice(points, (SAMPLES, 3)))


def _halvings(triangles: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Ways to part two or more triangles: by where they are, and by how they face."""
    middles, normals = triangles.mean(axis=1), unit(face_normals(triangles))
    spread, facing = (np.linalg.eigh(np.cov(values.T))[1] for values in (middles, normals))
    measures = [*(middles @ spread).T, normals @ facing[:, 2], abs(normals @ facing[:, 2]), np.arange(len(middles))]
    sides = [measure > (measure.min() + measure.max()) / 2 for measure in measures]
    return [(triangles[side], triangles[~side]) for side in sides if side.any()]
