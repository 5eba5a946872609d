"""Depth images as a few hundred points: voxel subsampling, which also removes flying pixels. Metres."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from actioncap.compiling import compiled, inner
from actioncap.geometry.transforms import apply, invert
from actioncap.geometry.vectors import dot_row
from actioncap.sources.depth.camera import View

NEAREST, FURTHEST = 0.1, 1.5
# A voxel is read at about this many pixels along each side, and counts if this share of them fall in it.
READINGS, DENSITY = 4.0, 0.2
# A reading is in front of the background by this much, plus this share of its square, or it is part of it.
CLEARANCE, CLEARANCE_GROWTH = 0.004, 0.014
# The slots of the hash table, of which three quarters may fill.
_SLOTS = 2**15


class Cloud(NamedTuple):
    points: np.ndarray  # (n, 3) in the scene
    cameras: np.ndarray  # (n,) the index of the view that each is from

    def part(self, chosen: np.ndarray | slice) -> "Cloud":
        return Cloud(np.ascontiguousarray(self.points[chosen]), np.ascontiguousarray(self.cameras[chosen]))


def cloud_within(views: Sequence[View], voxel: float, centre: np.ndarray, radius: float) -> Cloud:
    """The mean of the readings in each voxel of a ball."""
    parts = []
    for view in views:
        middle = apply(invert(view.pose), centre)
        z, window = middle[2], np.array([0, 0, *view.image.shape[::-1]])
        if z - radius > NEAREST:
            corners = (middle[:2] + np.array([[[-radius]], [[radius]]])) / [[z - radius], [z + radius]]
            pixels = (corners * view.lens[:2] + view.lens[2:4]).reshape(-1, 2)
            window = np.clip([pixels.min(axis=0), pixels.max(axis=0) + 1], 0, window[2:]).astype(int).ravel()
        stride = max(int(voxel * view.lens[0] / max(z, NEAREST) / READINGS + 0.5), 1)
        parts.append(_subsample(*view, window, stride, voxel, middle, radius))
    return _joined(parts)


def whole_cloud(views: Sequence[View], voxel: float) -> Cloud:
    """Of all that is in range."""
    parts = []
    for view in views:
        stride, window = max(int(voxel * view.lens[0] / READINGS), 1), np.array([0, 0, *view.image.shape[::-1]])
        parts.append(_subsample(*view, window, stride, voxel, np.zeros(3), FURTHEST))
    return _joined(parts)


def _joined(parts: list[np.ndarray]) -> Cloud:
    return Cloud(np.concatenate(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts]))


@compiled
def _subsample(
    image: np.ndarray,
    background: np.ndarray,
    lens: np.ndarray,
    pose: np.ndarray,
    window: np.ndarray,
    stride: int,
    voxel: float,
    middle: np.ndarray,
    radius: float,
) -> np.ndarray:
    """Voxels are twice as deep as wide, so that noise seldom splits a surface in two."""
    slots, keys, sums = np.zeros(_SLOTS, np.int16), np.empty(_SLOTS, np.int64), np.empty((_SLOTS, 4))
    count = 0
    for v in range(window[1], window[3], stride):
        for u in range(window[0], window[2], stride):
            z = image[v, u] * lens[4]
            if z < NEAREST or (len(background) and _is_background(z, background[v, u] * lens[4])):
                continue
            x, y = (u - lens[2]) / lens[0] * z, (v - lens[3]) / lens[1] * z
            if (x - middle[0]) ** 2 + (y - middle[1]) ** 2 + (z - middle[2]) ** 2 > radius**2:
                continue
            key = (math.floor(x / voxel) * 4099 + math.floor(y / voxel)) * 4099 + math.floor(z / (2 * voxel))
            slot = (key * 2654435761 >> 11) % _SLOTS
            while slots[slot] and keys[slots[slot]] != key:
                slot = (slot + 1) % _SLOTS
            if not slots[slot]:
                if count > 0.75 * _SLOTS:
                    continue
                slots[slot] = count = count + 1
                keys[count], sums[count, 0], sums[count, 1], sums[count, 2], sums[count, 3] = key, 0, 0, 0, 0
            for a, value in enumerate((x, y, z, 1.0)):
                sums[slots[slot], a] += value
    points, kept = np.empty((count, 3)), 0
    for i in range(1, count + 1):
        mean = sums[i, 0] / sums[i, 3], sums[i, 1] / sums[i, 3], sums[i, 2] / sums[i, 3]
        if sums[i, 3] >= DENSITY * lens[0] * lens[1] * (voxel / mean[2] / stride) ** 2:
            for a in range(3):
                points[kept, a] = dot_row(pose, a, mean) + pose[a, 3]
            kept += 1
    return points[:kept]


@inner
def _is_background(z: float, behind: float) -> bool:
    return behind > 0 and z > behind - CLEARANCE - CLEARANCE_GROWTH * behind**2


@compiled
def spread(points: np.ndarray, reached: np.ndarray, step: float) -> None:
    """Extend `reached` (n,) to all the points that steps of this length join to them."""
    order, done = np.empty(len(points), np.int64), 0
    for i in range(len(points)):
        order[i] = i
        if reached[i]:
            order[i], order[done], done = order[done], i, done + 1
    at = 0
    while at < done:
        x, y, z = points[order[at], 0], points[order[at], 1], points[order[at], 2]
        for k in range(done, len(points)):
            i = order[k]
            if (points[i, 0] - x) ** 2 + (points[i, 1] - y) ** 2 + (points[i, 2] - z) ** 2 < step**2:
                reached[i], order[k], order[done], done = True, order[done], i, done + 1
        at += 1
