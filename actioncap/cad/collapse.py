"""Fewer triangles by edge collapse under quadric errors (Garland and Heckbert 1997), many edges at a time.

A vertex only ever moves on to a neighbour, so those that remain are the original's, and a table keeps its very height.
It is plain numpy, since `check` loads no compiler. The libraries that place vertices freely stall on flat, tilted
faces and on the slivers of a long cylinder, and those are what CAD is made of.
"""

import numpy as np

from actioncap.geometry.mesh import Mesh, edge_keys, face_normals
from actioncap.geometry.transforms import unit

# It stops after so many rounds, or when a few in a row have each removed less than this share of the faces.
MOST_ROUNDS, PATIENCE, WORTHWHILE = 150, 3, 0.005
# The error allowed starts at this share of the limit, and trebles whenever a round removes less than BRISK. So flat
# faces are cleared first, and by then a sharp corner has no neighbour near enough to be rounded off to.
FIRST_SHARE, BRISK = 1 / 81, 0.1
# Each round looks at only this share of the edges, so that a vertex whose best way is barred finds another.
CONSIDERED = 0.7
# No collapse may turn a face by an angle with a smaller cosine, or leave less than this share of its area.
LEAST_COSINE, LEAST_AREA = 0.8, 1e-3
_ROWS, _COLUMNS = np.triu_indices(4)


def collapsed(mesh: Mesh, labels: np.ndarray, limit: float, pinned: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Faces (n, 3) on the same vertices, and their labels.

    No vertex goes further than `limit` from the plane of any face that it stands for, nor from an open edge or a
    border between labels (f,). Those that are `pinned` (v,) stay.
    """
    random, places, faces = np.random.default_rng(0), mesh.vertices, mesh.faces
    quadrics, allowed, idle = _quadrics(mesh, labels), FIRST_SHARE * limit, 0
    for _ in range(MOST_ROUNDS):
        targets = _targets(places, faces, quadrics, allowed, pinned, random)
        targets = _unless_folding(places, faces, _apart(faces, targets, random))
        moving = np.flatnonzero(targets != np.arange(len(places)))
        for total, added in zip(quadrics, _shifted(quadrics[:, moving], places, moving, targets[moving]), strict=True):
            np.add.at(total, targets[moving], added)
        faces = targets[faces]
        kept = (faces != faces[:, [1, 2, 0]]).all(axis=1)
        faces, labels = faces[kept], labels[kept]
        removed = np.count_nonzero(~kept) / max(len(kept), 1)
        idle = idle + 1 if removed < WORTHWHILE and allowed == limit else 0
        allowed = min(3 * allowed, limit) if removed < BRISK else allowed
        if idle == PATIENCE:
            break
    return faces, labels


def _quadrics(mesh: Mesh, labels: np.ndarray) -> np.ndarray:
    """(10, v): the upper triangle of each vertex's 4x4 quadric, which is about that vertex to keep it precise."""
    normals, quadrics = unit(face_normals(mesh.triangles)), np.zeros((10, len(mesh.vertices)))
    _, edges, uses = np.unique(edge_keys(mesh.faces), return_inverse=True, return_counts=True)
    sides = np.repeat(labels, 3)
    borders = np.flatnonzero((uses[edges] != 2) | (np.bincount(edges, sides)[edges] != 2 * sides))
    ends = np.column_stack([mesh.faces.ravel()[borders], mesh.faces[:, [1, 2, 0]].ravel()[borders]])
    fences = unit(np.cross(mesh.vertices[ends[:, 1]] - mesh.vertices[ends[:, 0]], normals[borders // 3]))
    for term in np.flatnonzero(_COLUMNS < 3):
        for planes, vertices in ((normals, mesh.faces), (fences, ends)):
            products = np.repeat(planes[:, _ROWS[term]] * planes[:, _COLUMNS[term]], vertices.shape[1])
            quadrics[term] += np.bincount(vertices.ravel(), products, len(mesh.vertices))
    return quadrics


def _shifted(quadrics: np.ndarray, places: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> list[np.ndarray]:
    """The quadrics (10, n) of some vertices, about others. The last term is the error there."""
    xx, xy, xz, xw, yy, yz, yw, zz, zw, ww = quadrics
    x, y, z = (places[ends] - places[starts]).T
    along_x, along_y, along_z = (
        xx * x + xy * y + xz * z + xw,
        xy * x + yy * y + yz * z + yw,
        xz * x + yz * y + zz * z + zw,
    )
    error = (along_x + xw) * x + (along_y + yw) * y + (along_z + zw) * z + ww
    return [xx, xy, xz, along_x, yy, yz, along_y, zz, along_z, error]


def _targets(
    places: np.ndarray,
    faces: np.ndarray,
    quadrics: np.ndarray,
    limit: float,
    pinned: np.ndarray,
    random: np.random.Generator,
) -> np.ndarray:
    """For each vertex, the neighbour that it had best move to, near and with little error; or itself."""
    targets, best = np.arange(len(places)), np.full(len(places), np.inf)
    for corner in range(3):
        considered = (random.random(len(faces)) < CONSIDERED) & ~pinned[faces[:, corner]]
        starts, ends = faces[considered, corner], faces[considered, corner - 1]
        errors, edges = _shifted(quadrics[:, starts], places, starts, ends)[-1], places[ends] - places[starts]
        scores = np.where(errors <= limit**2, (errors + limit**2 / 10) * np.vecdot(edges, edges), np.nan)
        np.fmin.at(best, starts, scores)
        won = scores == best[starts]
        targets[starts[won]] = ends[won]
    return targets


def _apart(faces: np.ndarray, targets: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Those of the moves that leave at most one moving corner to a face, drawn by lot (Luby 1986)."""
    own = np.arange(len(targets))
    tickets, chosen = np.where(targets != own, random.permutation(len(own)) + 1, 0), np.zeros(len(own), bool)
    for _ in range(3):
        held, beaten = tickets[faces], tickets == 0
        highest = np.maximum(np.maximum(held[:, 0], held[:, 1]), held[:, 2])
        beaten[faces[held < highest[:, None]]] = True
        chosen |= ~beaten
        settled = chosen[faces[:, 0]] | chosen[faces[:, 1]] | chosen[faces[:, 2]]
        tickets[faces[settled]] = 0
        faces = faces[~settled & (highest > 0)]
    return np.where(chosen, targets, own)


def _unless_folding(places: np.ndarray, faces: np.ndarray, targets: np.ndarray) -> np.ndarray:
    moved = targets[faces]
    changed = (moved != faces).any(axis=1) & (moved != moved[:, [1, 2, 0]]).all(axis=1)
    before, after = face_normals(places[faces[changed]]), face_normals(places[moved[changed]])
    old, new = np.linalg.norm(before, axis=1), np.linalg.norm(after, axis=1)
    spoilt = (np.vecdot(before, after) < LEAST_COSINE * old * new) | (new < LEAST_AREA * old)
    corners = faces[changed][spoilt].ravel()
    targets[corners] = corners
    return targets
