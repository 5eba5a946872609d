"""Triangle meshes, and the simple solids that annotated objects are made of."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from actioncap.geometry.transforms import apply, cross

SECTORS = 40


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: np.ndarray  # (v, 3), metres
    faces: np.ndarray  # (f, 3), anticlockwise seen from outside

    def moved(self, pose: np.ndarray) -> "Mesh":
        return Mesh(apply(pose, self.vertices), self.faces)

    @property
    def triangles(self) -> np.ndarray:
        return self.vertices[self.faces]

    def compacted(self) -> "Mesh":
        """Without the vertices that no face uses."""
        used, faces = np.unique(self.faces, return_inverse=True)
        return Mesh(self.vertices[used], faces.reshape(-1, 3))


def joined(meshes: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes[:-1])])
    faces = [mesh.faces + start for mesh, start in zip(meshes, starts, strict=True)]
    return Mesh(np.vstack([mesh.vertices for mesh in meshes]), np.vstack(faces))


def box(size: np.ndarray) -> Mesh:
    """Centred on the origin."""
    corners = np.array([[x, y, z] for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
    quads = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
    return Mesh(corners * size, _split_quads(quads))


def lathe(profile: np.ndarray) -> Mesh:
    """The solid swept about Z by an outline of (radius, height) points (n, 2), given in either direction."""
    following = np.roll(profile, -1, axis=0)
    if np.sum(profile[:, 0] * following[:, 1] - profile[:, 1] * following[:, 0]) < 0:
        profile = profile[::-1]
    turn = np.linspace(0, 2 * np.pi, SECTORS, endpoint=False)
    radii, heights = profile[:, :1], profile[:, 1:]
    vertices = np.stack(np.broadcast_arrays(radii * np.cos(turn), radii * np.sin(turn), heights), axis=-1)
    here = np.arange(len(profile) * SECTORS).reshape(-1, SECTORS)
    beside = np.roll(here, -1, axis=1)
    quads = np.stack([here, beside, np.roll(beside, -1, axis=0), np.roll(here, -1, axis=0)], axis=-1)
    mesh = Mesh(vertices.reshape(-1, 3), _split_quads(quads.reshape(-1, 4)))
    return Mesh(mesh.vertices, mesh.faces[np.linalg.norm(face_normals(mesh.triangles), axis=1) > 1e-14])


def cylinder(radius: float, length: float) -> Mesh:
    """Along Z, centred on the origin."""
    return lathe(np.array([[0, -0.5], [1, -0.5], [1, 0.5], [0, 0.5]]) * [radius, length])


def sphere(radius: float) -> Mesh:
    latitude = np.linspace(-np.pi / 2, np.pi / 2, SECTORS // 2)
    return lathe(radius * np.column_stack([np.cos(latitude).round(12), np.sin(latitude)]))


def torus(radius: float, tube_radius: float) -> Mesh:
    """A ring about Z."""
    turn = np.linspace(0, 2 * np.pi, SECTORS // 2, endpoint=False)
    return lathe(np.column_stack([radius + tube_radius * np.cos(turn), tube_radius * np.sin(turn)]))


def face_normals(triangles: np.ndarray) -> np.ndarray:
    """Outward normals (f, 3), each twice as long as its triangle's area."""
    return cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])


def edge_keys(faces: np.ndarray) -> np.ndarray:
    """A number (3f,) for the edge from each corner to the next, which is the same in either direction."""
    starts, ends = faces.ravel().astype(np.int64), faces[:, [1, 2, 0]].ravel()
    return np.minimum(starts, ends) << 32 | np.maximum(starts, ends)


def _split_quads(quads: np.ndarray) -> np.ndarray:
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
