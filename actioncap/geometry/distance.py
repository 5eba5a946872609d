"""The one distance query: signed distance to any triangle mesh, open or closed.

A bounding-box tree gives the exact nearest point. The sign comes from the generalised winding number (Jacobson et al.
2013), summed over the same tree with far nodes as dipoles (Barill et al. 2018), so holes in a scan do no harm.
That sum is the dearer part, so a grid keeps the distance at each cell's centre, which settles the sign for most points.
A convex hull needs neither: the planes of its faces tell all.
"""

import math

import numpy as np

from actioncap.compiling import Plain, compiled, inner
from actioncap.geometry.tree import CELLS, Tree
from actioncap.geometry.vectors import Vector, column, cross, dot, length, row

# A node counts as far, for the winding number, from this many of its radii away.
FAR_RADII = 1.6
# A cell whose winding number is this near to a half, by a hole, tells nothing.
DOUBTFUL = 0.35
# A query looks this many metres further than it has to, for the sake of the next.
FORESIGHT = 0.002


@compiled
def signed_distance(tree: Plain, pose: np.ndarray, points: np.ndarray, within: float) -> tuple[np.ndarray, np.ndarray]:
    """Distances (n,), negative inside, and outward unit normals (n, 3) of points (n, 3) to the mesh placed at `pose`.

    A point outside and further than `within` gets that distance and a zero normal, which is much cheaper.
    """
    distances, normals = np.full(len(points), within), np.zeros((len(points), 3))
    take_nearer(tree, pose, points, distances, normals)
    return distances, normals


@compiled
def take_nearer(mesh: Plain, pose: np.ndarray, points: np.ndarray, distances: np.ndarray, normals: np.ndarray) -> None:
    """Put the mesh's distances and normals in place of those that are greater.

    A distance changes no faster than the place, so in a dense cloud one point answers for many that follow it.
    """
    tree, stack, known, measured = Tree(*mesh), np.empty(128, np.int64), -np.inf, (0.0, 0.0, 0.0)
    for i in range(len(points)):
        if known - length(_minus(row(points, i), measured)) >= distances[i]:
            continue
        measured = row(points, i)
        known, normal = locate(tree, in_frame(pose, measured), max(distances[i], 0.0), FORESIGHT, stack)
        if known < distances[i]:
            distances[i] = known
            for axis in range(3):
                normals[i, axis] = dot(row(pose, axis), normal)


@inner
def in_frame(pose: np.ndarray, point: Vector) -> Vector:
    shifted = _minus(point, column(pose, 3))
    return dot(shifted, column(pose, 0)), dot(shifted, column(pose, 1)), dot(shifted, column(pose, 2))


@inner
def locate(tree: Tree, point: Vector, within: float, foresight: float, stack: np.ndarray) -> tuple[float, Vector]:
    """The signed distance and outward normal of a point in the mesh's frame.

    Beyond `within` it may be only a lower bound, with a zero normal. More `foresight` makes that a closer one.
    """
    from_box = _box_distance2(tree, 1, point)
    if from_box > within * within:
        return math.sqrt(from_box), (0.0, 0.0, 0.0)
    if len(tree.planes):
        return _from_hull(tree, point, within)
    known, apart = 0.0, 0.0
    if within < np.inf or from_box == 0:
        known, apart = _known_nearby(tree, point, stack)
    # From outside the box, the way to the mesh leads past the box's nearest point, and never back.
    least = math.sqrt(from_box + max(known - apart, 0.0) ** 2)
    if least > within:
        return least, (0.0, 0.0, 0.0)
    away, triangle = _nearest(tree, point, within + foresight, stack)
    clear = within + foresight if triangle < 0 else length(away)
    # No surface lies between two points whose empty balls overlap.
    inside = from_box == 0 and (
        known < 0 if known and abs(known) + clear > apart + 1e-9 else _winding(tree, point, stack) > 0.5
    )
    if triangle < 0:
        if not inside:
            return clear, (0.0, 0.0, 0.0)
        away, triangle = _nearest(tree, point, np.inf, stack)
    distance = -length(away) if inside else length(away)
    if abs(distance) < 1e-9:
        a, b, c = _corners(tree, triangle)
        normal = cross(_minus(b, a), _minus(c, a))
        return distance, _scaled(normal, 1 / (length(normal) + 1e-300))
    return distance, _scaled(away, 1 / distance)


@inner
def _from_hull(tree: Tree, point: Vector, within: float) -> tuple[float, Vector]:
    """Inside, the nearest face is the one whose plane is nearest. Outside, it is one of those that face the point."""
    planes, highest, face = tree.planes, -np.inf, 0
    for i in range(len(planes)):
        height = dot(row(planes, i), point) + planes[i, 3]
        if height > highest:
            highest, face = height, i
            if highest > 2 * within + FORESIGHT:  # far enough to answer for the next point too
                break
    if highest > within:
        return highest, (0.0, 0.0, 0.0)
    if highest < 1e-9:
        return highest, row(planes, face)
    a, b, c = _corners(tree, face)
    away = _from_triangle(point, a, b, c, row(planes, face))
    best = dot(away, away)
    for i in range(len(planes) if best > highest * highest * (1 + 1e-9) else 0):  # unless it lies over that face
        if dot(row(planes, i), point) + planes[i, 3] > 0:
            a, b, c = _corners(tree, i)
            offset = _from_triangle(point, a, b, c, row(planes, i))
            if dot(offset, offset) < best:
                best, away = dot(offset, offset), offset
    return math.sqrt(best), _scaled(away, (best <= within * within) / math.sqrt(best))


@inner
def _known_nearby(tree: Tree, point: Vector, stack: np.ndarray) -> tuple[float, float]:
    """The signed distance at the centre of a point's cell, or zero if in doubt, and how far off that centre is.

    A point outside the box counts as the nearest one in it.
    """
    point = _in_box(tree, point, 0), _in_box(tree, point, 1), _in_box(tree, point, 2)
    (i, x), (j, y), (k, z) = _cell(tree, point[0], 0), _cell(tree, point[1], 1), _cell(tree, point[2], 2)
    if math.isnan(tree.grid[i, j, k]):
        away, outside = _nearest(tree, (x, y, z), np.inf, stack)[0], 0.5 - _winding(tree, (x, y, z), stack)
        tree.grid[i, j, k] = math.copysign(length(away), outside) * (abs(outside) > DOUBTFUL)
    offset = _minus(point, (x, y, z))
    return tree.grid[i, j, k], length(offset)


@inner
def _in_box(tree: Tree, point: Vector, axis: int) -> float:
    return min(max(point[axis], tree.lower[1, axis]), tree.upper[1, axis])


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
        nearer = _box_distance2(tree, node, point)
        while node < leaves and nearer < best:  # down the nearer side, leaving the other for later
            left, right = _box_distance2(tree, 2 * node, point), _box_distance2(tree, 2 * node + 1, point)
            node, nearer = 2 * node + (right < left), min(left, right)
            stack[size] = node ^ 1
            size += max(left, right) < best
        if nearer >= best:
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
        towards = _minus(row(tree.centroids, node), point)
        diagonal = _minus(row(tree.upper, node), row(tree.lower, node))
        distance2 = dot(towards, towards)
        if distance2 > (FAR_RADII / 2) ** 2 * dot(diagonal, diagonal) and _box_distance2(tree, node, point) > 0:
            solid_angle += dot(towards, row(tree.area_vectors, node)) / (distance2 * math.sqrt(distance2))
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
    return row(corners, 0), row(corners, 1), row(corners, 2)


@inner
def _minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inner
def _scaled(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor
