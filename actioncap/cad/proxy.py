"""Light stand-ins for heavy surfaces. Each is measured against its original, so a hollow stays as hollow as it was."""

from collections.abc import Sequence

import numpy as np

from actioncap.cad.assembly import Shell
from actioncap.cad.collapse import collapsed
from actioncap.geometry.mesh import Mesh, face_normals, joined
from actioncap.geometry.transforms import X

# Each stage starts afresh from the last, and may stray so many tolerances from its planes.
STAGES = (0.5, 1.0, 1.0, 1.0)
# A stage that strays too far is tried again so often, with the surface pinned where it strayed.
ATTEMPTS = 6
# Samples must be within this share of the tolerance. The rest is for what lies between them.
MARGIN = 0.8
SAMPLES_PER_FACE = 8


def proxies(shells: Sequence[Shell], tolerances: np.ndarray) -> list[Shell]:
    """Each shell with fewer triangles, no further from it than its tolerance, and with its colours where they were."""
    # A thousand small parts cost no more than one large, when they are laid out in a row and done together.
    meshes = [shell.mesh for shell in shells]
    scaled = [(mesh.vertices - mesh.vertices.min(axis=0)) / unit for mesh, unit in zip(meshes, tolerances, strict=True)]
    starts = np.cumsum([0, *(places[:, 0].max() + 10 for places in scaled)])
    row = joined([Mesh(scaled[k] + X * starts[k], mesh.faces) for k, mesh in enumerate(meshes)])
    faces, colors = _simplified(row, np.concatenate([shell.colors for shell in shells]))
    owners = np.repeat(np.arange(len(meshes)), [len(mesh.vertices) for mesh in meshes])[faces[:, 0]]
    vertices, bounds = joined(meshes).vertices, np.searchsorted(owners, np.arange(1, len(meshes)))
    return [
        Shell(Mesh(vertices, own).compacted(), painted)
        for own, painted in zip(np.split(faces, bounds), np.split(colors, bounds), strict=True)
    ]


def _simplified(original: Mesh, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Faces on the same vertices and in the same order, within one unit of the original; and their labels."""
    faces, reference, witnesses = original.faces, None, original.vertices
    for limit in STAGES:
        if (stage := _stage(Mesh(original.vertices, faces), labels, limit, witnesses, reference)) is None:
            break
        faces, labels = stage
        if reference is None:  # which is near enough to the original, and far quicker to measure against
            reference = Mesh(original.vertices, faces).compacted()
            witnesses = np.vstack([original.vertices, _samples(reference)])
    return faces, labels


def _stage(
    start: Mesh, labels: np.ndarray, limit: float, witnesses: np.ndarray, reference: Mesh | None
) -> tuple[np.ndarray, np.ndarray] | None:
    """Its surface passes near all the `witnesses` (n, 3), and nowhere far from the reference, or else from `start`."""
    mesh, used = start.compacted(), np.unique(start.faces)
    pinned = np.zeros(len(used), bool)
    for attempt in range(ATTEMPTS):
        faces, kept = collapsed(mesh, labels, limit, pinned)
        trial = Mesh(mesh.vertices, faces)
        samples = _samples(trial)
        strays = np.vstack(
            [
                witnesses[_nearest(trial, witnesses)[0] > MARGIN],
                samples[_nearest(reference or mesh, samples)[0] > MARGIN],
            ]
        )
        if not len(strays):
            return used[faces], kept
        pinned[mesh.faces[_nearest(mesh, strays)[1]]] = True
        if attempt > 1:
            pinned[mesh.faces[pinned[mesh.faces].any(axis=1)]] = True
    return None


def _samples(mesh: Mesh) -> np.ndarray:
    """The middle of each face, and points strewn by area, since a large face has most room to stray."""
    triangles, random = mesh.triangles, np.random.default_rng(0)
    areas = np.cumsum(np.linalg.norm(face_normals(triangles), axis=1))
    chosen = np.searchsorted(areas, np.linspace(0, areas[-1], min(SAMPLES_PER_FACE * len(areas), 200_000)))
    strewn = np.einsum("nk,nkj->nj", random.dirichlet([0.5] * 3, len(chosen)), triangles[chosen])
    return np.vstack([triangles.mean(axis=1), strewn])


def _nearest(mesh: Mesh, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Distances to the surface, and the nearest faces. Our own query would load the compiler."""
    import igl

    squares, faces, _ = igl.point_mesh_squared_distance(points, mesh.vertices, mesh.faces.astype(np.int64))
    return np.sqrt(squares), faces
