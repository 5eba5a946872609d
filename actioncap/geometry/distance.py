"""The one distance query: signed distance to any triangle mesh, open or closed.

A bounding-box tree gives the exact nearest point. The sign comes from the generalised winding number (Jacobson et al.
2013), summed over the same tree with far nodes as dipoles (Barill et al. 2018), so holes in a scan do no harm.
That sum is the dearer part, so a grid keeps the distance at each cell's centre, which settles the sign for most points.
"""

import math
from typing import NamedTuple

import numpy as np

from actioncap.compiling import compiled, inner
from actioncap.geometry.mesh import face_normals
from actioncap.geometry.vectors import Vector, cross, dot, length

LEAF_SIZE = 4
# A node counts as far, for the winding number, from this many of its radii away.
FAR_RADII = 1.6
# The grid has so many cells along each side. One whose winding number is this near to a half, by a hole, tells nothing.
CELLS, DOUBTFUL = 32, 0.35


class Tree(NamedTuple):
    """A complete binary tree in heap order: node i has children 2i and 2i + 1, and node 0 is unused."""

    triangles: np.ndarray  # (f, 3, 3), sorted so that each leaf holds a run of them
    runs: np.ndarray  # (leaves + 1,) where each leaf's run starts
    lower: np.ndarray  # (nodes, 3) corners of the boxes
    upper: np.ndarray
    area_vectors: np.ndarray  # (nodes, 3) the sum of area times normal
    centroids: np.ndarray  # (nodes, 3) weighted by area
    grid: np.ndarray  # (CELLS, CELLS, CELLS) over the root's box: signed distances, NaN until first needed


def build_tree(triangles: np.ndarray) -> Tree:
    count = len(triangles)
    levels = max(0, math.ceil(math.log2(count / LEAF_SIZE)))
    centres, order = triangles.mean(axis=1), np.arange(count)
    for level in range(levels):  # sort each node's run along its longest side, a whole level at once
        starts = np.arange(2**level + 1) * count >> level
        node = np.repeat(np.arange(2**level), np.diff(starts))
        placed = centres[order]
        extent = np.maximum.reduceat(placed, starts[:-1]) - np.minimum.reduceat(placed, starts[:-1])
        order = order[np.lexsort((placed[np.arange(count), extent.argmax(axis=1)[node]], node))]
    triangles, runs = np.ascontiguousarray(triangles[order]), np.arange(2**levels + 1) * count >> levels

    def gather(operation: np.ufunc, values: np.ndarray) -> np.ndarray:
        rows = [operation.reduceat(values, runs[:-1])]
        while len(rows[0]) > 1:
            rows.insert(0, operation(rows[0][::2], rows[0][1::2]))
        return np.vstack([rows[0], *rows])

    area_vectors = face_normals(triangles) / 2
    areas = np.linalg.norm(area_vectors, axis=1, keepdims=True) + 1e-30
    return Tree(
        triangles,
        runs,
        gather(np.minimum, triangles.min(axis=1)),
        gather(np.maximum, triangles.max(axis=1)),
        gather(np.add, area_vectors),
        gather(np.add, areas * centres[order]) / gather(np.add, areas),
        np.full((CELLS,) * 3, np.nan),
    )


@compiled
def signed_distance(tree: Tree, pose: np.ndarray, points: np.ndarray, within: float) -> tuple[np.ndarray, np.ndarray]:
    """Distances (n,), negative inside, and outward unit normals (n, 3) of points (n, 3) to the mesh placed at `pose`.

    A point outside and further than `within` gets that distance and a zero normal, which is much cheaper.
    """
    distances, normals = np.full(len(points), within), np.zeros((len(points), 3))
    stack = np.empty(128, np.int64)
    for i in range(len(points)):
        shifted = _minus(_row(points, i), _column(pose, 3))
        point = (dot(shifted, _column(pose, 0)), dot(shifted, _column(pose, 1)), dot(shifted, _column(pose, 2)))
        if _box_distance2(tree, 1, point) > within * within:
            continue
        away, triangle, inside = _locate(tree, point, within, stack)
        if triangle < 0:
            continue
        sign = -1.0 if inside else 1.0
        distances[i] = sign * length(away)
        if length(away) < 1e-9:
            a, b, c = _corners(tree, triangle)
            away, sign = cross(_minus(b, a), _minus(c, a)), 1.0
        for axis in range(3):
            normals[i, axis] = sign * dot(_row(pose, axis), away) / (length(away) + 1e-300)
    return distances, normals


@inner
def _locate(tree: Tree, point: Vector, within: float, stack: np.ndarray) -> tuple[Vector, int, bool]:
    """As `_nearest`, with no limit for a point that is inside, and whether it is."""
    in_box = _box_distance2(tree, 1, point) == 0
    known, apart = _known_nearby(tree, point, stack) if in_box else (0.0, 0.0)
    if known - apart > within:
        return point, -1, False
    away, triangle = _nearest(tree, point, within, stack)
    clear = within if triangle < 0 else length(away)
    # No surface lies between two points whose empty balls overlap.
    inside = in_box and (
        known < 0 if known and abs(known) + clear > apart + 1e-9 else _winding(tree, point, stack) > 0.5
    )
    if inside and triangle < 0:
        away, triangle = _nearest(tree, point, np.inf, stack)
    return away, triangle, inside


@inner
def _known_nearby(tree: Tree, point: Vector, stack: np.ndarray) -> tuple[float, float]:
    """The signed distance at the centre of a point's cell, or zero if in doubt, and how far off that centre is."""
    (i, x), (j, y), (k, z) = _cell(tree, point[0], 0), _cell(tree, point[1], 1), _cell(tree, point[2], 2)
    if math.isnan(tree.grid[i, j, k]):
        away, outside = _nearest(tree, (x, y, z), np.inf, stack)[0], 0.5 - _winding(tree, (x, y, z), stack)
        tree.grid[i, j, k] = math.copysign(length(away), outside) * (abs(outside) > DOUBTFUL)
    offset = _minus(point, (x, y, z))
    return tree.grid[i, j, k], length(offset)


@inner
def _cell(tree: Tree, place: float, axis: int) -> tuple[int, float]:
    """Along one axis: the index of the cell that holds a place, and its centre."""
    lower, size = tree.lower[1, axis], (tree.upper[1, axis] - tree.lower[1, axis]) / CELLS + 1e-12
    index = min(max(int((place - lower) / size), 0), CELLS - 1)
    return index, lower + (index + 0.5) * size


@inner
def _nearest(tree: Tree, point: Vector, within: float, stack: np.ndarray) -> tuple[Vector, int]:
    """The vector from the nearest surface point to `point`, and its triangle, or -1 if none is within reach."""
    leaves = len(tree.runs) - 1
    best, away, found = within * within, (0.0, 0.0, 0.0), -1
    stack[0], size = 1, 1
    while size:
        size -= 1
        node = stack[size]
        if _box_distance2(tree, node, point) >= best:
            continue
        if node < leaves:
            nearer = 2 * node + (_box_distance2(tree, 2 * node + 1, point) < _box_distance2(tree, 2 * node, point))
            stack[size], stack[size + 1] = nearer ^ 1, nearer
            size += 2
            continue
        for triangle in range(tree.runs[node - leaves], tree.runs[node - leaves + 1]):
            a, b, c = _corners(tree, triangle)
            normal = cross(_minus(b, a), _minus(c, a))
            if dot(_minus(point, a), normal) ** 2 > best * dot(normal, normal):  # even its plane is too far
                continue
            offset = _from_triangle(point, a, b, c, normal)
            if dot(offset, offset) < best:
                best, away, found = dot(offset, offset), offset, triangle
    return away, found


@inner
def _winding(tree: Tree, point: Vector, stack: np.ndarray) -> float:
    leaves = len(tree.runs) - 1
    solid_angle = 0.0
    stack[0], size = 1, 1
    while size:
        size -= 1
        node = stack[size]
        towards = _minus(_row(tree.centroids, node), point)
        diagonal = _minus(_row(tree.upper, node), _row(tree.lower, node))
        distance2 = dot(towards, towards)
        if distance2 > (FAR_RADII / 2) ** 2 * dot(diagonal, diagonal) and _box_distance2(tree, node, point) > 0:
            solid_angle += dot(towards, _row(tree.area_vectors, node)) / (distance2 * math.sqrt(distance2))
        elif node < leaves:
            stack[size], stack[size + 1] = 2 * node, 2 * node + 1
            size += 2
        else:
            for triangle in range(tree.runs[node - leaves], tree.runs[node - leaves + 1]):
                a, b, c = _corners(tree, triangle)
                solid_angle += _solid_angle(_minus(a, point), _minus(b, point), _minus(c, point))
    return abs(solid_angle) / (4 * math.pi)


@inner
def _solid_angle(a: Vector, b: Vector, c: Vector) -> float:
    """Of a triangle seen from the origin (van Oosterom and Strackee 1983)."""
    la, lb, lc = length(a), length(b), length(c)
    return 2 * math.atan2(dot(a, cross(b, c)), la * lb * lc + dot(a, b) * lc + dot(b, c) * la + dot(c, a) * lb)


@inner
def _from_triangle(point: Vector, a: Vector, b: Vector, c: Vector, normal: Vector) -> Vector:
    best, best2 = (0.0, 0.0, 0.0), np.inf
    for start, end in ((a, b), (b, c), (c, a)):
        edge, offset = _minus(end, start), _minus(point, start)
        if dot(cross(edge, offset), normal) <= 0:  # beyond this edge, so the nearest point may be on it
            along = min(max(dot(offset, edge) / (dot(edge, edge) + 1e-300), 0.0), 1.0)
            offset = _minus(offset, _scaled(edge, along))
            if dot(offset, offset) < best2:
                best, best2 = offset, dot(offset, offset)
    return best if best2 < np.inf else _scaled(normal, dot(_minus(point, a), normal) / dot(normal, normal))


@inner
def _box_distance2(tree: Tree, node: int, point: Vector) -> float:
    x = max(tree.lower[node, 0] - point[0], point[0] - tree.upper[node, 0], 0.0)
    y = max(tree.lower[node, 1] - point[1], point[1] - tree.upper[node, 1], 0.0)
    z = max(tree.lower[node, 2] - point[2], point[2] - tree.upper[node, 2], 0.0)
    return x * x + y * y + z * z


@inner
def _corners(tree: Tree, triangle: int) -> tuple[Vector, Vector, Vector]:
    corners = tree.triangles[triangle]
    return _row(corners, 0), _row(corners, 1), _row(corners, 2)


# Tuples live in registers; small arrays would be allocated.
@inner
def _row(array: np.ndarray, i: int) -> Vector:
    return array[i, 0], array[i, 1], array[i, 2]


@inner
def _column(array: np.ndarray, i: int) -> Vector:
    return array[0, i], array[1, i], array[2, i]


@inner
def _minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inner
def _scaled(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor
