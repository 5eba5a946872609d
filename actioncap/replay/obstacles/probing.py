"""The compiled loops that pose spheres and measure their room."""

import numpy as np

from actioncap.body.kinematics import pose_joints
from actioncap.body.skeleton import Linkage
from actioncap.compiling import Plain, compiled
from actioncap.geometry.distance import in_frame, locate
from actioncap.geometry.tree import Tree
from actioncap.geometry.vectors import dot, dot_row, length, mixed, row

# A probe looks this many metres further than it has to, and so can answer for the spheres that follow it.
FORESIGHT = 0.004
# No sphere is this many metres deep in anything.
FAR = 1e9
# So many spheres in a row are first taken as one.
BUNCH = 6


@compiled
def probe(
    mesh: Plain,
    poses: np.ndarray,
    centres: np.ndarray,
    radii: np.ndarray,
    within: np.ndarray,
    gaps: np.ndarray,
    normals: np.ndarray,
) -> float:
    """From a mesh at poses (n or 1, 4, 4) to spheres (n, s, 3): the most by which a gap is too small.

    That is, below `within` (n or 1, s or 1). The other gaps (n, s) are set to that, and have no normals (n, s, 3).
    A distance changes no faster than the place, so the last sphere that was measured mostly answers for the next.
    """
    tree, stack, worst = Tree(*mesh), np.empty(128, np.int64), 0.0
    for i in range(centres.shape[0]):
        pose, wanted, places = poses[min(i, len(poses) - 1)], within[min(i, len(within) - 1)], centres[i]
        known, measured = -FAR, (0.0, 0.0, 0.0)
        for j in range(len(radii)):
            limit, place = wanted[min(j, len(wanted) - 1)], row(places, j)
            gaps[i, j] = limit
            offset, spare = mixed(place, 1.0, measured, -1.0), known - radii[j] - limit
            if dot(offset, offset) < spare * abs(spare):
                continue
            needed, measured = radii[j] + limit, place
            known, normal = locate(tree, in_frame(pose, place), max(needed, 0.0), FORESIGHT, stack)
            if known < needed:
                gaps[i, j], worst = known - radii[j], max(worst, needed - known)
                for axis in range(3):
                    normals[i, j, axis] = dot_row(pose, axis, normal)
    return worst


@compiled
def boxes_touched(
    poses: np.ndarray, boxes: np.ndarray, counts: np.ndarray, centres: np.ndarray, radii: np.ndarray, within: float
) -> np.ndarray:
    """Which boxes (b, 2, 3), each a middle and half sizes, may be within a distance of spheres (n, s, 3).

    Each box has its own run of the poses (m, 4, 4), whose length in `counts` (b,) is n or 1.
    """
    found = np.zeros(len(boxes), np.bool_)
    for i in range(len(centres)):
        for first in range(0, len(radii), BUNCH):
            last, reach, start = min(first + BUNCH, len(radii)), 0.0, 0
            middle = mixed(row(centres[i], first), 0.5, row(centres[i], last - 1), 0.5)
            for j in range(first, last):
                reach = max(reach, length(mixed(row(centres[i], j), 1.0, middle, -1.0)) + radii[j] + within)
            for box in range(len(boxes)):
                if not found[box]:
                    place, apart = in_frame(poses[start + min(i, counts[box] - 1)], middle), 0.0
                    for axis in range(3):
                        apart += max(abs(place[axis] - boxes[box, 0, axis]) - boxes[box, 1, axis], 0.0) ** 2
                    found[box] = apart <= reach * reach
                start += counts[box]
    return found


@compiled
def boxes_meeting(
    poses: np.ndarray, boxes: np.ndarray, counts: np.ndarray, points: np.ndarray, within: float
) -> np.ndarray:
    """Which boxes (b, 2, 3), each a middle and half sizes, come within a distance of the bounds of points (n, 3).

    Each box is tried at its own run of the poses (m, 4, 4), whose lengths are `counts` (b,).
    """
    bounds, found, end = np.empty((2, 3)), np.zeros(len(boxes), np.bool_), 0
    for axis in range(3):
        lowest, highest = np.inf, -np.inf
        for i in range(len(points)):
            lowest, highest = min(lowest, points[i, axis]), max(highest, points[i, axis])
        bounds[0, axis], bounds[1, axis] = lowest - within, highest + within
    for box in range(len(boxes)):
        end += counts[box]
        for i in range(end - counts[box], end):
            pose, meets = poses[i], True
            for axis in range(3):
                middle = dot_row(pose, axis, row(boxes[box], 0)) + pose[axis, 3]
                half = dot_row(boxes[box], 1, (abs(pose[axis, 0]), abs(pose[axis, 1]), abs(pose[axis, 2])))
                meets &= middle + half > bounds[0, axis] and middle - half < bounds[1, axis]
            found[box] |= meets
    return found


@compiled
def pose_with_twists(
    plain_linkage: Plain, root: np.ndarray, postures: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Joint poses (n, joints, 4, 4), and the twists (n, joints, 6, freedoms) that each freedom gives each joint.

    `columns` (angles,) has each angle's freedom, or -1. A twist (v, w) moves the point p of the scene at v + w x p.
    """
    linkage = Linkage(*plain_linkage)
    frames = np.zeros((len(postures), len(linkage.parents), 4, 4))
    twists = np.empty((len(postures), len(linkage.parents), 6, columns.max() + 1))
    flat = twists.reshape(len(postures), len(linkage.parents), -1)
    axes = np.zeros((len(linkage.axes), 3))
    for i in range(len(postures)):
        pose_joints(linkage, root, postures[i], frames[i], axes)
        for joint in range(len(linkage.parents)):
            own, above = flat[i, joint], flat[i, max(linkage.parents[joint], 0)]
            for k in range(len(own)):
                own[k] = above[k] if joint else 0.0
            for hinge in range(linkage.first_hinge[joint], linkage.first_hinge[joint + 1]):
                column, gain = columns[linkage.drivers[hinge]], linkage.gains[hinge]
                for a in range(3 if column >= 0 else 0):
                    b, c = (a + 1) % 3, (a + 2) % 3
                    moment = frames[i, joint, b, 3] * axes[hinge, c] - frames[i, joint, c, 3] * axes[hinge, b]
                    twists[i, joint, a, column] += gain * moment
                    twists[i, joint, 3 + a, column] += gain * axes[hinge, a]
    return frames, twists


@compiled
def berths_for(centres: np.ndarray, berth: float, haste: float, widest: float) -> np.ndarray:
    """(n, s) for spheres (n, s, 3): a berth, and the share `haste` of each one's way between samples."""
    berths = np.empty(centres.shape[:2])
    for i in range(len(centres)):
        before, after = max(i - 1, 0), min(i + 1, len(centres) - 1)
        for j in range(centres.shape[1]):
            way = length(mixed(row(centres[after], j), 1.0, row(centres[before], j), -1.0)) / max(after - before, 1)
            berths[i, j] = min(berth + haste * way, widest)
    return berths


@compiled
def flared(berths: np.ndarray, centres: np.ndarray, anchors: np.ndarray, had: np.ndarray, flare: float) -> np.ndarray:
    """Berths (n, s) cut down to the gaps (a, s) had at some samples, and `flare` more for each metre from there."""
    wanted = berths.copy()
    for a, anchor in enumerate(anchors):
        for j in range(centres.shape[1]):
            for i in range(len(centres)):
                if had[a, j] < wanted[i, j]:
                    gone = length(mixed(row(centres[i], j), 1.0, row(centres[anchor], j), -1.0))
                    wanted[i, j] = min(wanted[i, j], had[a, j] + flare * gone)
    return wanted
