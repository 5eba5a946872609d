"""Finds what may be hands in a whole scene: the ends of things that are about as thick as an arm. Metres."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import KDTree

from actioncap.geometry.transforms import apply, invert, unit
from actioncap.sources.depth.camera import View
from actioncap.sources.depth.cloud import whole_cloud

VOXEL, STEP = 0.014, 0.03
# Along the surface from an end: how far a hand reaches, and how far the arm's direction is taken from.
HAND, ARM = 0.19, 0.28
# The area that a hand shows one camera, in m², and the most that the arm behind it does.
AREAS, ARM_AREA = (0.003, 0.034), 0.02
# An end within this share of the image's side is only where something leaves the view.
BORDER = 0.03
MOST_PIECES, MOST_ENDS = 8, 5


class Limb(NamedTuple):
    points: np.ndarray  # (n, 3) from its end to the forearm
    end: np.ndarray  # (3,)
    direction: np.ndarray  # (3,) unit vector, outwards


def limbs_in(views: Sequence[View]) -> list[Limb]:
    """Those nearest to their cameras first."""
    found = [(np.linalg.norm(limb.end - view.pose[:3, 3]), limb) for view in views for limb in _limbs(view)]
    return [limb for _, limb in sorted(found, key=lambda entry: entry[0])]


def _limbs(view: View) -> Iterator[Limb]:
    points = whole_cloud([view], VOXEL).points
    if len(points) * VOXEL**2 < AREAS[0]:
        return
    tree, local = KDTree(points), apply(invert(view.pose), points)
    graph = tree.sparse_distance_matrix(tree, STEP, output_type="coo_matrix").tocsr()
    labels = connected_components(graph, connection="strong")[1]
    shares = (local[:, :2] / local[:, 2:] * view.lens[:2] + view.lens[2:4]) / view.image.shape[::-1]
    inside = (np.abs(shares - 0.5) < 0.5 - BORDER).all(axis=1)
    pieces = [np.flatnonzero(labels == label) for label in np.flatnonzero(np.bincount(labels) * VOXEL**2 > AREAS[0])]
    for piece in sorted(pieces, key=lambda piece: local[piece, 2].min())[:MOST_PIECES]:
        # Each end is the point furthest from the middle and from the ends before it.
        middle = piece[np.argmin(np.linalg.norm(points[piece] - points[piece].mean(axis=0), axis=1))]
        remote = dijkstra(graph, indices=middle)[piece]
        for _ in range(MOST_ENDS):
            if not remote.any():
                break
            end = piece[remote.argmax()]
            along = dijkstra(graph, indices=end, limit=ARM)[piece]
            remote[along < min(HAND, 0.9 * along[np.isfinite(along)].max())] = 0
            hand, arm = piece[along < HAND], piece[(along >= HAND) & (along <= ARM)]
            if inside[end] and AREAS[0] < len(hand) * VOXEL**2 < AREAS[1] and len(arm) * VOXEL**2 < ARM_AREA:
                own = piece[np.argsort(along)[: len(hand) + len(arm)]]
                outer, inner = points[own[: len(own) * 2 // 3]], points[own[len(own) * 3 // 4 :]]
                yield Limb(points[own], points[end], unit(outer.mean(axis=0) - inner.mean(axis=0)))
