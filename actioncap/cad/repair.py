"""Mends what exporters get wrong: loose triangles, faces that look inwards, and walls with no thickness."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from actioncap.geometry.mesh import Mesh, edge_keys, face_normals, joined
from actioncap.geometry.transforms import unit

# Vertices are one if they agree to this share of the mesh's size, which is about what single precision keeps.
WELD = 2.0**-21
# Only so many of the largest pieces are asked whether another is a cavity in them.
MOST_CONTAINERS = 32
# A surface is a sheet if its opening is this share of its area, unless it faces down, as a solid's missing base does.
WIDE_OPEN, DOWNWARDS = 0.05, -0.7
SHEET_THICKNESS = 0.0005  # metres


def welded(mesh: Mesh) -> tuple[Mesh, np.ndarray]:
    """With one vertex at each place, and without the faces that have no extent; and which (f,) are kept."""
    mesh = mesh.compacted()
    offsets = mesh.vertices - mesh.vertices.min(axis=0)
    cells = np.round(offsets / (offsets.max() or 1.0) * (1 / WELD - 1)).astype(np.int64)
    _, firsts, merged = np.unique(cells @ [2**42, 2**21, 1], return_index=True, return_inverse=True)
    faces = merged[mesh.faces]
    kept = (faces != faces[:, [1, 2, 0]]).all(axis=1)
    return Mesh(mesh.vertices[firsts], faces[kept]).compacted(), kept


def rewound(mesh: Mesh) -> Mesh:
    """With neighbours facing the same way, and closed pieces facing out. A cavity goes on facing into itself."""
    count, keys = len(mesh.faces), edge_keys(mesh.faces)
    _, edges, uses = np.unique(keys, return_inverse=True, return_counts=True)
    shared = np.flatnonzero(uses[edges] == 2)
    ones, others = shared[np.argsort(keys[shared])].reshape(-1, 2).T
    at_odds = mesh.faces.ravel()[ones] == mesh.faces.ravel()[others]
    # Each face is here twice, as it is and turned over, and is linked to the side of its neighbour that agrees.
    starts, ends = ones // 3, others // 3 + count * at_odds
    sides = _components(np.append(starts, starts + count), np.append(ends, (ends + count) % (2 * count)), 2 * count)
    pieces = np.unique(np.minimum(sides[:count], sides[count:]), return_inverse=True)[1]
    turned = sides[:count] > sides[count:]
    share_turned = np.bincount(pieces, turned) / np.bincount(pieces)
    turned ^= share_turned[pieces] > 0.5
    mesh = _turned(mesh, turned)

    closed = np.bincount(pieces, (uses[edges] == 1).reshape(-1, 3).any(axis=1)) == 0
    # Where three faces meet at an edge, what lies between such edges may be only a patch of a surface.
    closed &= np.linalg.norm(_sums(pieces, face_normals(mesh.triangles)), axis=1) <= 1e-6 * _areas(mesh, pieces)
    volumes = _volumes(mesh, pieces)
    inside_out = (volumes < 0) & (closed | (share_turned % 1 > 0))
    lower, upper = np.full((len(volumes), 3), np.inf), np.full((len(volumes), 3), -np.inf)
    np.minimum.at(lower, pieces, mesh.vertices[mesh.faces[:, 0]])
    np.maximum.at(upper, pieces, mesh.vertices[mesh.faces[:, 0]])
    for outer in np.argsort(-abs(volumes))[:MOST_CONTAINERS]:
        within = ((lower > lower[outer]) & (upper < upper[outer])).all(axis=1)
        inside_out[within & (volumes * volumes[outer] < 0) & (share_turned % 1 == 0)] = inside_out[outer]
    return _turned(mesh, inside_out[pieces])


def solid(mesh: Mesh) -> Mesh:
    """What is felt of a mesh in metres with Z up. One with mere holes, or no base, counts as filled.

    A sheet, such as a bin drawn with no thickness, would count as filled too, so it is given a little.
    """
    whole, _ = welded(mesh)
    pieces = _components(whole.faces.ravel(), whole.faces[:, [1, 2, 0]].ravel(), len(whole.vertices))[whole.faces[:, 0]]
    openings, areas = -_sums(pieces, face_normals(whole.triangles)), _areas(whole, pieces)
    widths = np.linalg.norm(openings, axis=1)
    inside_out = (widths > 1e-6 * areas) & (_volumes(whole, pieces) < 0)
    openings[inside_out] *= -1
    flat = widths > 0.99 * areas
    sheets = ((widths > WIDE_OPEN * areas) & (flat | (openings[:, 2] > DOWNWARDS * widths)))[pieces]
    if not (inside_out.any() or sheets.any()):
        return mesh
    faces = _turned(whole, inside_out[pieces]).faces
    return joined([Mesh(whole.vertices, faces[~sheets]), _thickened(Mesh(whole.vertices, faces[sheets]))]).compacted()


def _thickened(sheet: Mesh) -> Mesh:
    places, faces, count = sheet.vertices, sheet.faces, len(sheet.vertices)
    normals = np.zeros_like(places)
    np.add.at(normals, faces, unit(face_normals(sheet.triangles))[:, None])
    offsets = unit(normals) * SHEET_THICKNESS / 2
    _, edges, uses = np.unique(edge_keys(faces), return_inverse=True, return_counts=True)
    starts, ends = faces.ravel()[uses[edges] == 1], faces[:, [1, 2, 0]].ravel()[uses[edges] == 1]
    rim = np.column_stack([ends, starts, starts + count, ends, starts + count, ends + count]).reshape(-1, 3)
    # Within the bounds that it had, so that it stands, and is stood on, at the height that was drawn.
    used = places[faces.ravel()] if len(faces) else places
    both = np.vstack([places + offsets, places - offsets]).clip(used.min(axis=0), used.max(axis=0))
    return Mesh(both, np.vstack([faces, faces[:, ::-1] + count, rim]))


def _components(starts: np.ndarray, ends: np.ndarray, count: int) -> np.ndarray:
    links = sparse.coo_array((np.ones(len(starts), bool), (starts, ends)), (count, count))
    return connected_components(links, directed=False)[1]


def _turned(mesh: Mesh, which: np.ndarray) -> Mesh:
    return Mesh(mesh.vertices, np.where(which[:, None], mesh.faces[:, ::-1], mesh.faces))


def _sums(pieces: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    return np.column_stack([np.bincount(pieces, column) for column in vectors.T])


def _areas(mesh: Mesh, pieces: np.ndarray) -> np.ndarray:
    """Doubled, as `face_normals` has them."""
    return np.bincount(pieces, np.linalg.norm(face_normals(mesh.triangles), axis=1))


def _volumes(mesh: Mesh, pieces: np.ndarray) -> np.ndarray:
    """Six times each piece's, seen from its own middle; negative if it faces inwards."""
    centres, normals = mesh.triangles.mean(axis=1), face_normals(mesh.triangles)
    weighted = centres * np.linalg.norm(normals, axis=1, keepdims=True)
    middles = _sums(pieces, weighted) / (_areas(mesh, pieces)[:, None] + 1e-300)
    return np.bincount(pieces, np.vecdot(centres - middles[pieces], normals))
