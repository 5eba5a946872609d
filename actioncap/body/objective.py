"""What the inverse kinematics minimises, in squared standard deviations, and its derivatives.

The cost is  sum (p - t)' M (p - t)  over goals,  (q - mean)' P (q - mean)  for the posture, the squared excess of each
angle over its easy range, and a spring on a free root.
"""

import math
from typing import NamedTuple

import numpy as np

from actioncap.body.skeleton import Linkage
from actioncap.compiling import inner
from actioncap.geometry.vectors import Vector, cross, dot, dot_row

ROOT_FREEDOMS = 6


class Goals(NamedTuple):
    """Points fixed to joints, and where they should be.

    A goal with a normal other than zero is one-sided: it counts only while its point is behind the plane through its
    target. Its metric is then usually that of `planar`.
    """

    joints: np.ndarray  # (n,) indices
    points: np.ndarray  # (n, 3) in their joints' frames
    targets: np.ndarray  # (n, 3) in the world; NaN for no goal
    metrics: np.ndarray  # (n, 3, 3) inverse covariances, 1/m²: of rank one for a point that may slide on a plane
    normals: np.ndarray = np.zeros((0, 3))  # (n, 3) in the world, or empty


class Prior(NamedTuple):
    """A Gaussian over postures."""

    mean: np.ndarray  # (angles,) radians
    precision: np.ndarray  # (angles, angles)


class Root(NamedTuple):
    """Where the skeleton's root is held, and how firmly: inverse variances in 1/m² and 1/rad²."""

    anchor: np.ndarray  # (4, 4)
    position_precision: float = np.inf  # infinite: the root is fixed
    rotation_precision: float = np.inf


class Objective(NamedTuple):
    goals: Goals
    prior: Prior
    root: Root
    ease: np.ndarray  # (angles, 3) or empty: each one's easy range in radians, and the precision outside it


class Slopes(NamedTuple):
    """Half the cost's derivatives, over the angles and then the root's six freedoms, and the room to find them."""

    gradient: np.ndarray  # (size,)
    hessian: np.ndarray  # (size, size) Gauss-Newton's; only the lower triangle is filled
    loads: np.ndarray  # (joints, 7, 6) the stiffness of the goals at and below a joint, then their torque and force
    twists: np.ndarray  # (hinges, 6) turn and shift at the root's origin, for a radian of each hinge's angle


@inner
def cost_of(objective: Objective, pose: np.ndarray, angles: np.ndarray, frames: np.ndarray) -> float:
    goals, (mean, precision), root, ease = objective
    cost = 0.0
    for goal in range(len(goals.joints)):
        counts, _, error, pull = _strain(goals, frames, goal)
        if counts:
            cost += dot(error, pull)
    for i in range(len(angles)):
        row = precision[i, i] * (angles[i] - mean[i])
        for j in range(i):
            row += 2 * precision[i, j] * (angles[j] - mean[j])
        cost += row * (angles[i] - mean[i])
    for i in range(len(ease)):
        excess = angles[i] - min(max(angles[i], ease[i, 0]), ease[i, 1])
        cost += ease[i, 2] * excess * excess
    for a in range(3 if root.position_precision < np.inf else 0):
        for b in range(4):  # half the squared difference of two rotations is about their squared angle
            gap = pose[a, b] - root.anchor[a, b]
            cost += gap * gap * (root.position_precision if b == 3 else root.rotation_precision / 2)
    return cost


@inner
def linearise(
    linkage: Linkage,
    objective: Objective,
    pose: np.ndarray,
    angles: np.ndarray,
    frames: np.ndarray,
    axes: np.ndarray,
    slopes: Slopes,
) -> None:
    """Fill the slopes at a posture whose frames and hinges' axes are given."""
    goals, (mean, precision), root, ease = objective
    gradient, hessian, loads, _ = slopes
    count, root_is_free = len(angles), root.position_precision < np.inf
    for i in range(count):
        total = 0.0
        for j in range(count):
            hessian[i, j] = precision[i, j]
            total += precision[i, j] * (angles[j] - mean[j])
        gradient[i] = total
    for i in range(len(ease)):
        excess = angles[i] - min(max(angles[i], ease[i, 0]), ease[i, 1])
        if excess != 0:
            gradient[i] += ease[i, 2] * excess
            hessian[i, i] += ease[i, 2]
    for i in range(count, count + ROOT_FREEDOMS * root_is_free):
        for j in range(i):
            hessian[i, j] = 0.0
    _load_joints(goals, pose, frames, loads)
    _load_hinges(linkage, pose, frames, axes, root_is_free, slopes)
    for a in range(3 * root_is_free):
        b, c, turning, shifting = (a + 1) % 3, (a + 2) % 3, count + a, count + 3 + a
        twist = 0.0
        for k in range(3):
            twist += root.anchor[b, k] * pose[c, k] - root.anchor[c, k] * pose[b, k]
        gradient[turning] = loads[0, 6, a] + root.rotation_precision * twist / 2
        gradient[shifting] = loads[0, 6, 3 + a] + root.position_precision * (pose[a, 3] - root.anchor[a, 3])
        for k in range(ROOT_FREEDOMS):
            hessian[turning, count + k], hessian[shifting, count + k] = loads[0, a, k], loads[0, 3 + a, k]
        hessian[turning, turning] += root.rotation_precision
        hessian[shifting, shifting] += root.position_precision


@inner
def _load_joints(goals: Goals, pose: np.ndarray, frames: np.ndarray, loads: np.ndarray) -> None:
    """Sum each joint's goals into one spring about the root's origin, so that many goals cost little more than one."""
    for joint in range(len(loads)):
        for a in range(7):
            for b in range(6):
                loads[joint, a, b] = 0.0
    for goal in range(len(goals.joints)):
        counts, point, _, pull = _strain(goals, frames, goal)
        if not counts:
            continue
        joint, metrics = goals.joints[goal], goals.metrics
        arm = point[0] - pose[0, 3], point[1] - pose[1, 3], point[2] - pose[2, 3]
        x = cross(arm, (metrics[goal, 0, 0], metrics[goal, 0, 1], metrics[goal, 0, 2]))
        y = cross(arm, (metrics[goal, 1, 0], metrics[goal, 1, 1], metrics[goal, 1, 2]))
        z = cross(arm, (metrics[goal, 2, 0], metrics[goal, 2, 1], metrics[goal, 2, 2]))
        torque = cross(arm, pull)
        for a in range(3):
            mixed = x[a], y[a], z[a]
            turning = cross(arm, mixed)
            for b in range(3):
                loads[joint, a, b] += turning[b]
                loads[joint, a, 3 + b] += mixed[b]
                loads[joint, 3 + b, a] += mixed[b]
                loads[joint, 3 + a, 3 + b] += metrics[goal, a, b]
            loads[joint, 6, a] += torque[a]
            loads[joint, 6, 3 + a] += pull[a]


@inner
def _load_hinges(
    linkage: Linkage, pose: np.ndarray, frames: np.ndarray, axes: np.ndarray, root_is_free: bool, slopes: Slopes
) -> None:
    """Pass the springs up the tree and onto each pair of hinges, as the composite rigid body algorithm does masses."""
    gradient, hessian, loads, twists = slopes
    parents, first, drivers, count = linkage.parents, linkage.first_hinge, linkage.drivers, len(linkage.limits)
    for joint in range(len(parents)):
        place = frames[joint, 0, 3] - pose[0, 3], frames[joint, 1, 3] - pose[1, 3], frames[joint, 2, 3] - pose[2, 3]
        for hinge in range(first[joint], first[joint + 1]):
            gain = linkage.gains[hinge]
            turn = gain * axes[hinge, 0], gain * axes[hinge, 1], gain * axes[hinge, 2]
            shift = cross(place, turn)
            for a in range(3):
                twists[hinge, a], twists[hinge, 3 + a] = turn[a], shift[a]
    for joint in range(len(parents) - 1, -1, -1):
        load = loads[joint]
        for hinge in range(first[joint], first[joint + 1]):
            i, t = drivers[hinge], twists[hinge]
            twist = t[0], t[1], t[2], t[3], t[4], t[5]
            gradient[i] += _dot6(load, 6, twist)
            wrench = (
                _dot6(load, 0, twist),
                _dot6(load, 1, twist),
                _dot6(load, 2, twist),
                _dot6(load, 3, twist),
                _dot6(load, 4, twist),
                _dot6(load, 5, twist),
            )
            hessian[i, i] += _dot6(twists, hinge, wrench)
            above = joint
            while above >= 0:
                for other in range(first[above], min(first[above + 1], hinge)):
                    j = drivers[other]
                    hessian[max(i, j), min(i, j)] += _dot6(twists, other, wrench) * (2 if i == j else 1)
                above = parents[above]
            for a in range(ROOT_FREEDOMS * root_is_free):
                hessian[count + a, i] += wrench[a]
        for a in range(7 if parents[joint] >= 0 else 0):
            for b in range(6):
                loads[parents[joint], a, b] += load[a, b]


@inner
def _strain(goals: Goals, frames: np.ndarray, goal: int) -> tuple[bool, Vector, Vector, Vector]:
    """Whether a goal counts, its point in the world, its error, and that error through its metric."""
    frame, metric, targets = frames[goals.joints[goal]], goals.metrics[goal], goals.targets
    local = goals.points[goal, 0], goals.points[goal, 1], goals.points[goal, 2]
    point = (
        dot_row(frame, 0, local) + frame[0, 3],
        dot_row(frame, 1, local) + frame[1, 3],
        dot_row(frame, 2, local) + frame[2, 3],
    )
    error = point[0] - targets[goal, 0], point[1] - targets[goal, 1], point[2] - targets[goal, 2]
    counts = dot_row(goals.normals, goal, error) <= 0 if len(goals.normals) else not math.isnan(error[0])
    return counts, point, error, (dot_row(metric, 0, error), dot_row(metric, 1, error), dot_row(metric, 2, error))


@inner
def _dot6(rows: np.ndarray, i: int, v: tuple[float, ...]) -> float:
    return dot_row(rows, i, (v[0], v[1], v[2])) + (rows[i, 3] * v[3] + rows[i, 4] * v[4] + rows[i, 5] * v[5])
