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
SAMPLES_PER_FACE, MOST_SAMPLES = 8, 100_000
# Round each part in the row, in tolerances.
GAP = 5


def proxies(shells: Sequence[Shell], tolerances: np.ndarray) -> list[Shell]:
    """Each shell with fewer triangles, no further from it than its tolerance, and with its colours where they were."""
    # A thousand small parts cost no more than one large, when they are laid out in a row of slots and done together.
    meshes = [shell.mesh for shell in shells]
    scaled = [(mesh.vertices - mesh.vertices.min(axis=0)) / unit for mesh, unit in zip(meshes, tolerances, strict=True)]
    slots = np.cumsum([0, *(places[:, 0].max() + 2 * GAP for places in scaled[:-1])])
    row = joined([Mesh(scaled[k] + X * (slots[k] + GAP), mesh.faces) for k, mesh in enumerate(meshes)])
    light = _simplified(Shell(row, np.concatenate([shell.colors for shell in shells])), slots)
    faces, vertices = light.mesh.faces, joined(meshes).vertices
    owners = _slot_of(row.vertices[faces[:, 0]], slots)
    each = np.split(np.argsort(owners, kind="stable"), np.cumsum(np.bincount(owners))[:-1])
    return [Shell(Mesh(vertices, faces[own]).compacted(), light.colors[own]) for own in each]


def _simplified(original: Shell, slots: np.ndarray) -> Shell:
    """On the same vertices, and within one unit of the original."""
    light = _stage(original, STAGES[0], original.mesh.vertices, None, slots)
    reference = light.mesh.compacted()  # which is near enough to the original, and far quicker to measure against
    witnesses = np.vstack([original.mesh.vertices, _samples(reference)])
    for limit in STAGES[1:]:
        light = _stage(light, limit, witnesses, reference, slots)
    return light


def _stage(start: Shell, limit: float, witnesses: np.ndarray, reference: Mesh | None, slots: np.ndarray) -> Shell:
    """Its surface passes near all the `witnesses` (n, 3), and nowhere far from the reference, or else from `start`.

    Only the parts that stray are tried again. One that always does stays as it was.
    """
    places, faces, colors = start.mesh.vertices, start.mesh.faces, start.colors
    owners, pinned, done = _slot_of(places, slots), np.zeros(len(places), bool), []
    for attempt in range(ATTEMPTS):
        mesh, used = Mesh(places, faces).compacted(), np.unique(faces)
        fewer, painted = collapsed(mesh, colors, limit, pinned[used])
        trial = Mesh(mesh.vertices, fewer)
        samples = _samples(trial)
        missed = witnesses[_nearest(trial, witnesses)[0] > MARGIN]
        strays = np.vstack([missed, samples[_nearest(reference or mesh, samples)[0] > MARGIN]])
        failed = np.unique(_slot_of(strays, slots))
        passed, again = ~np.isin(owners[used[fewer[:, 0]]], failed), np.isin(owners[faces[:, 0]], failed)
        done.append((used[fewer[passed]], painted[passed]))
        if len(strays):
            pinned[faces[_nearest(mesh, strays)[1]]] = True
        faces, colors, witnesses = faces[again], colors[again], witnesses[np.isin(_slot_of(witnesses, slots), failed)]
        if not len(faces):
            break
        if attempt:
            pinned[faces[pinned[faces].any(axis=1)]] = True
    all_faces, all_colors = zip(*done, (faces, colors), strict=True)
    return Shell(Mesh(places, np.vstack(all_faces)), np.concatenate(all_colors))


def _slot_of(points: np.ndarray, slots: np.ndarray) -> np.ndarray:
    return np.searchsorted(slots, points[:, 0]) - 1


def _samples(mesh: Mesh) -> np.ndarray:
    """The middle of each face, and points strewn by area, since a large face has most room to stray."""
    triangles, random = mesh.triangles, np.random.default_rng(0)
    areas = np.cumsum(np.linalg.norm(face_normals(triangles), axis=1))
    count = min(SAMPLES_PER_FACE * len(areas), MOST_SAMPLES)
    chosen = np.searchsorted(areas, np.linspace(0, areas.max(initial=0), count))
    strewn = np.einsum("nk,nkj->nj", random.dirichlet([0.5] * 3, len(chosen)), triangles[chosen])
    return np.vstack([triangles.mean(axis=1), strewn])


def _nearest(mesh: Mesh, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Distances to the surface, and the nearest faces. Our own query would load the compiler."""
    import igl

    if not len(mesh.faces):  # all of it was thinner than the tolerance
        return np.full(len(points), np.inf), np.zeros(len(points), int)
    squares, faces, _ = igl.point_mesh_squared_distance(points, mesh.vertices, mesh.faces.astype(np.int64))
    return np.sqrt(squares), faces
