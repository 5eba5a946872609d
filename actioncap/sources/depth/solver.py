"""Fits a hand to a cloud, solving surface constraints together with joint limits, contacts and the posture model.

Costs are in squared standard deviations. Each constraint's grows only with the logarithm once it is far off, so that
a sleeve or a held object can't drag the hand away.
"""

import math

import numpy as np

from actioncap.body.kinematics import pose_joints
from actioncap.body.objective import Goals, Prior, Root
from actioncap.body.skeleton import Linkage
from actioncap.body.solver import solve
from actioncap.compiling import Plain, compiled, inner
from actioncap.geometry.vectors import column, length, mixed
from actioncap.sources.depth.camera import Shot
from actioncap.sources.depth.capsules import FOREARM, Capsules
from actioncap.sources.depth.constraints import PROBES, Seen, contact, exposure, match, pose_capsules, set_goal, surface

# Standard deviations in metres: of a point from the surface, of a bone from the outline, and of a contact.
SURFACE, OUTLINE, CONTACT = 0.004, 0.004, 0.002
# Beyond these distances constraints weaken: in the first step of a fit, and in its last.
FIRST_REACH, REACH = 0.02, 0.008
# Forearms and sleeves vary, so theirs count for only this much.
FOREARM_SHARE = 0.2
# The step that the root may take in one iteration: its precision in 1/m² and 1/rad².
ROOT_DAMPING = 1e3, 10.0


@compiled
def fit(
    plain_linkage: Plain,
    plain_capsules: Plain,
    plain_shot: Plain,
    plain_seen: Plain,
    weight: float,
    plain_prior: Plain,
    wrist: np.ndarray,
    angles: np.ndarray,
    iterations: int,
) -> tuple[np.ndarray, np.ndarray, float, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Improve on a wrist's pose (4, 4) and a posture. Each point counts `weight` times.

    Returns those, the cost of the constraints, the posed capsules, each point's capsule (n,) and distance from it
    (n,), and how far each capsule stands out into empty space.
    """
    linkage, capsules, shot = Linkage(*plain_linkage), Capsules(*plain_capsules), Shot(*plain_shot)
    seen, prior = Seen(*plain_seen), Prior(*plain_prior)
    count, pieces = len(seen.cameras), len(capsules.joints)
    most, none = count + len(PROBES) * pieces * len(shot.images) + 2 * len(capsules.pairs), np.zeros((0, 3))
    room = Goals(np.empty(most, np.int64), np.empty((most, 3)), np.empty((most, 3)), np.empty((most, 3, 3)), none)
    frames, axes = np.zeros((len(linkage.parents), 4, 4)), np.empty((len(linkage.axes), 3))
    posed, nearest = np.empty((pieces, 2, 4)), np.zeros(count, np.int64)
    distances, exposed, cost = np.empty(count), np.empty(pieces), 0.0
    for left in range(iterations, -1, -1):
        reach = REACH + (FIRST_REACH - REACH) * max(left - 1, 0) / max(iterations, 1)
        pose_joints(linkage, wrist, angles, frames, axes)
        pose_capsules(capsules, frames, posed)
        match(posed, seen, nearest, distances)
        cost = _attract(capsules, posed, frames, seen, nearest, weight, reach, room, distances)
        used, outside = _confine(capsules, posed, frames, shot, seen, reach, room, exposed)
        used, within = _part(capsules, posed, frames, room, used)
        cost += outside + within
        if left:
            goals = Goals(room.joints[:used], room.points[:used], room.targets[:used], room.metrics[:used], none)
            root = Root(wrist, ROOT_DAMPING[0], ROOT_DAMPING[1])
            wrist, angles, _ = solve(linkage, goals, prior, root, wrist, angles, 2)
    return wrist, angles, cost, posed, nearest, distances, exposed


@inner
def _attract(
    capsules: Capsules,
    posed: np.ndarray,
    frames: np.ndarray,
    seen: Seen,
    nearest: np.ndarray,
    weight: float,
    reach: float,
    goals: Goals,
    distances: np.ndarray,
) -> float:
    """A surface constraint for each point. Returns their cost."""
    cost = 0.0
    for i in range(len(nearest)):
        joint = capsules.joints[nearest[i]]
        place, normal, height = surface(posed[nearest[i]], column(seen.points, i), column(seen.rays, i))
        precision, excess = weight / SURFACE**2 * (FOREARM_SHARE if joint == FOREARM else 1.0), (height / reach) ** 2
        set_goal(goals, i, frames, joint, place, normal, height, precision / (1 + excess))
        distances[i] = abs(height)
        # Far from the forearm a point costs as much as any, or a fit would gain by leaving the hand's points to it.
        share = FOREARM_SHARE + (1 - FOREARM_SHARE) * excess / (4 + excess) if joint == FOREARM else 1.0
        cost += share * weight * (reach / SURFACE) ** 2 * math.log(1 + excess)
    return cost


@inner
def _confine(
    capsules: Capsules,
    posed: np.ndarray,
    frames: np.ndarray,
    shot: Shot,
    seen: Seen,
    reach: float,
    goals: Goals,
    exposed: np.ndarray,
) -> tuple[int, float]:
    """Outline constraints, after the points' own. Returns how many goals there are then, and the cost of these."""
    used, cost = len(seen.cameras), 0.0
    for c in range(len(posed)):
        joint, exposed[c] = capsules.joints[c], 0.0
        precision = (FOREARM_SHARE if joint == FOREARM else 1.0) / OUTLINE**2
        for camera in range(len(shot.images)):
            for probe in range(len(PROBES)):
                place, move = exposure(posed[c], joint, probe, shot, camera, seen)
                far = length(move)
                if far > 0:
                    excess, normal = (far / reach) ** 2, mixed(move, 1 / far, move, 0.0)
                    set_goal(goals, used, frames, joint, place, normal, far, precision / (1 + excess))
                    used, cost = used + 1, cost + precision * reach**2 * math.log(1 + excess)
                    exposed[c] = max(exposed[c], far)
    return used, cost


@inner
def _part(capsules: Capsules, posed: np.ndarray, frames: np.ndarray, goals: Goals, used: int) -> tuple[int, float]:
    """Each of two capsules that overlap gives way by half, but the palm stays. Returns as `_confine` does."""
    cost = 0.0
    for pair in range(len(capsules.pairs)):
        first, second = capsules.pairs[pair, 0], capsules.pairs[pair, 1]
        place, normal, depth = contact(posed[first], posed[second])
        if depth > 0:
            one, other = capsules.joints[first], capsules.joints[second]
            share = 0.5 if one else 1.0
            set_goal(goals, used, frames, other, place, normal, -share * depth, 1 / (share * CONTACT**2))
            set_goal(goals, used + 1, frames, one, place, normal, share * depth, 1 / (share * CONTACT**2))
            used, cost = used + (2 if one else 1), cost + (depth / CONTACT) ** 2
    return used, cost
