"""Normals for shading."""

import numpy as np
from scipy import sparse

from actioncap.geometry.mesh import Mesh, face_normals
from actioncap.geometry.transforms import Z, unit

# Faces that meet at more than this angle keep a sharp edge.
CREASE = np.radians(35)
# Beyond this many faces round a vertex, comparing each with each would cost too much; they are shaded flat.
MOST_FACES_AT_A_VERTEX = 64


def smooth_normals(mesh: Mesh) -> np.ndarray:
    """One (v, 3) for each vertex."""
    sums = np.zeros_like(mesh.vertices)
    np.add.at(sums, mesh.faces, face_normals(mesh.triangles)[:, None])
    return _unit_or_up(sums)


def creased(mesh: Mesh) -> tuple[Mesh, np.ndarray]:
    """The mesh with its vertices split along sharp edges, and their normals."""
    corners, weighted = mesh.faces.ravel(), np.repeat(face_normals(mesh.triangles), 3, axis=0)
    shared = np.flatnonzero(np.bincount(corners)[corners] <= MOST_FACES_AT_A_VERTEX)
    at_vertex = sparse.csr_array(
        (np.ones(len(shared), bool), (shared, corners[shared])), (len(corners), len(mesh.vertices))
    )
    neighbours, flat = (at_vertex @ at_vertex.T).tocoo(), unit(weighted).astype(np.float32)
    neighbours.data = np.vecdot(flat[neighbours.row], flat[neighbours.col]) > np.cos(CREASE)
    normals = _unit_or_up(neighbours @ weighted + 1e-6 * weighted)
    _, kept, faces = np.unique(
        np.column_stack([corners, normals.round(2)]), axis=0, return_index=True, return_inverse=True
    )
    return Mesh(mesh.vertices[corners[kept]], faces.reshape(-1, 3)), normals[kept]


def _unit_or_up(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.where(lengths > 0, vectors / np.maximum(lengths, 1e-300), Z)
