"""A mesh's triangles in a tree of bounding boxes, as `distance` searches them."""

import math
from typing import NamedTuple

import numpy as np

from actioncap.geometry.mesh import face_normals

# A leaf has about so many triangles, and the grid so many cells along each side.
LEAF_SIZE, CELLS = 4, 32


class Tree(NamedTuple):
    """A complete binary tree in heap order: node i has children 2i and 2i + 1, and node 0 is unused."""

    triangles: np.ndarray  # (f, 3, 3), sorted so that each leaf holds a run of them
    runs: np.ndarray  # (leaves + 1,) where each leaf's run starts
    lower: np.ndarray  # (nodes, 3) corners of the boxes
    upper: np.ndarray
    area_vectors: np.ndarray  # (nodes, 3) the sum of area times normal
    centroids: np.ndarray  # (nodes, 3) weighted by area
    grid: np.ndarray  # (CELLS, CELLS, CELLS) over the root's box: signed distances, NaN until first needed
    planes: np.ndarray = np.zeros((0, 4))  # (f, 4) of a convex hull's triangles: the outward normal, then the offset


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


def hull_tree(triangles: np.ndarray, planes: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> Tree:
    """One leaf, which costs nothing to build."""
    unused = np.zeros((2, 3))
    boxes = unused + lower, unused + upper
    return Tree(triangles, np.array([0, len(triangles)]), *boxes, unused, unused, np.zeros((0, 0, 0)), planes)
