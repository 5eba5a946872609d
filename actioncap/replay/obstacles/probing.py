"""The path optimiser's compiled loops."""

import math

import numpy as np

from actioncap.body.kinematics import pose_joints
from actioncap.body.skeleton import Linkage
from actioncap.compiling import compiled
from actioncap.geometry.distance import Tree, signed_distance

# A probe looks this many metres further than it has to, and so can answer for the spheres round it.
FORESIGHT = 0.08


@compiled
def probe(
    tree: Tree, poses: np.ndarray, centres: np.ndarray, radii: np.ndarray, within: np.ndarray, probes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Gaps (n, s) and normals (n, s, 3) from a mesh at poses (n or 1, 4, 4) to spheres, exact below `within` (n, s).

    `probes` (n, s, 4) keeps a place in the mesh's frame for each sphere, and its distance there, or NaN. A distance
    changes no faster than the place, so a sphere's own last probe, or a neighbour's, mostly spares it a query.
    """
    gaps, normals = np.empty(within.shape), np.zeros(centres.shape)
    for i in range(centres.shape[0]):
        pose = poses[min(i, len(poses) - 1)]
        for j in range(centres.shape[1]):
            dx, dy, dz = centres[i, j, 0] - pose[0, 3], centres[i, j, 1] - pose[1, 3], centres[i, j, 2] - pose[2, 3]
            x = dx * pose[0, 0] + dy * pose[1, 0] + dz * pose[2, 0]
            y = dx * pose[0, 1] + dy * pose[1, 1] + dz * pose[2, 1]
            z = dx * pose[0, 2] + dy * pose[1, 2] + dz * pose[2, 2]
            beyond = 0.0
            for axis, place in enumerate((x, y, z)):
                beyond += max(tree.lower[1, axis] - place, place - tree.upper[1, axis], 0.0) ** 2
            least, needed = math.sqrt(beyond) if beyond else -1e9, radii[j] + within[i, j]
            for row, column in ((i, j), (max(i - 1, 0), j), (i, max(j - 1, 0))):
                if least >= needed:
                    break
                u, v, w = probes[row, column, 0], probes[row, column, 1], probes[row, column, 2]
                known = probes[row, column, 3]
                bound = known - math.sqrt((x - u) ** 2 + (y - v) ** 2 + (z - w) ** 2)
                if bound >= needed:
                    least = bound
                    probes[i, j, 0], probes[i, j, 1], probes[i, j, 2], probes[i, j, 3] = u, v, w, known
            if least < needed:
                distance, normal = signed_distance(tree, pose, centres[i, j : j + 1], max(needed, 0.0) + FORESIGHT)
                least = distance[0]
                probes[i, j, 0], probes[i, j, 1], probes[i, j, 2], probes[i, j, 3] = x, y, z, least
                normals[i, j, 0], normals[i, j, 1], normals[i, j, 2] = normal[0, 0], normal[0, 1], normal[0, 2]
            gaps[i, j] = least - radii[j]
    return gaps, normals


@compiled
def pose_with_twists(
    linkage: Linkage, root: np.ndarray, postures: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Joint poses (n, joints, 4, 4), and the twists (n, joints, 6, freedoms) that each freedom gives each joint.

    `columns` (angles,) has each angle's freedom, or -1. A twist (v, w) moves the point p of the scene at v + w x p.
    """
    frames = np.zeros((len(postures), len(linkage.parents), 4, 4))
    twists = np.zeros((len(postures), len(linkage.parents), 6, columns.max() + 1))
    axes = np.zeros((len(linkage.axes), 3))
    for i in range(len(postures)):
        pose_joints(linkage, root, postures[i], frames[i], axes)
        for joint in range(len(linkage.parents)):
            for row in range(6 if linkage.parents[joint] >= 0 else 0):
                for column in range(twists.shape[3]):
                    twists[i, joint, row, column] = twists[i, linkage.parents[joint], row, column]
            for hinge in range(linkage.first_hinge[joint], linkage.first_hinge[joint + 1]):
                column, gain = columns[linkage.drivers[hinge]], linkage.gains[hinge]
                for a in range(3 if column >= 0 else 0):
                    b, c = (a + 1) % 3, (a + 2) % 3
                    moment = frames[i, joint, b, 3] * axes[hinge, c] - frames[i, joint, c, 3] * axes[hinge, b]
                    twists[i, joint, a, column] += gain * moment
                    twists[i, joint, 3 + a, column] += gain * axes[hinge, a]
    return frames, twists


@compiled
def add_pushes(
    twists: np.ndarray,
    bones: np.ndarray,
    against: int,
    points: np.ndarray,
    directions: np.ndarray,
    wants: np.ndarray,
    hessians: np.ndarray,
    gradients: np.ndarray,
) -> None:
    """Add to each sample's Gauss-Newton terms for points (n, s, 3) on bones (s,) that want to go along directions.

    They want to go by `wants` (n, s), where that isn't zero, relative to the bone `against`, or with -1 to the scene.
    """
    row, wrench = np.empty(twists.shape[3]), np.empty(6)
    for i in range(points.shape[0]):
        for j in range(points.shape[1]):
            if wants[i, j] == 0:
                continue
            for a in range(3):
                b, c = (a + 1) % 3, (a + 2) % 3
                wrench[a] = directions[i, j, a]
                wrench[3 + a] = points[i, j, b] * directions[i, j, c] - points[i, j, c] * directions[i, j, b]
            for f in range(len(row)):
                row[f] = 0.0
                for a in range(6):
                    row[f] += wrench[a] * (twists[i, bones[j], a, f] - (against >= 0) * twists[i, against, a, f])
                gradients[i, f] -= row[f] * wants[i, j]
            for f in range(len(row)):
                for g in range(len(row)):
                    hessians[i, f, g] += row[f] * row[g]
