"""The one inverse kinematics: the likeliest posture, within joint limits, that brings points to their targets.

It fits hands to markers, closes fingers on objects and moves arms. The method is Levenberg-Marquardt with an active
set for the limits, on the cost  sum (p - t)' M (p - t) + (q - mean)' P (q - mean)  and a spring on a free root.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from actioncap.body.kinematics import pose_joints, turn
from actioncap.body.skeleton import Linkage

ROOT_FREEDOMS = 6
# The cost counts squared standard deviations, so a gain below this is far under anything that shows.
NEGLIGIBLE_GAIN = 1e-3


class Goals(NamedTuple):
    """Points fixed to joints, and where they should be."""

    joints: np.ndarray  # (n,) indices
    points: np.ndarray  # (n, 3) in their joints' frames
    targets: np.ndarray  # (n, 3) in the world; NaN for no goal
    metrics: np.ndarray  # (n, 3, 3) inverse covariances, 1/m²: of rank one for a point that may slide on a plane


class Prior(NamedTuple):
    """A Gaussian over postures."""

    mean: np.ndarray  # (angles,) radians
    precision: np.ndarray  # (angles, angles)


class Root(NamedTuple):
    """Where the skeleton's root is held, and how firmly: inverse variances in 1/m² and 1/rad²."""

    anchor: np.ndarray  # (4, 4)
    position_precision: float = np.inf  # infinite: the root is fixed
    rotation_precision: float = np.inf


def isotropic(deviations: np.ndarray) -> np.ndarray:
    """Metrics (n, 3, 3) for goals with these standard deviations in metres."""
    return np.eye(3) / deviations[:, None, None] ** 2


@njit(cache=True)
def solve(
    linkage: Linkage, goals: Goals, prior: Prior, root: Root, pose: np.ndarray, angles: np.ndarray, iterations: int
) -> tuple[np.ndarray, np.ndarray, float]:
    """Improve on a root pose (4, 4) and a posture. Returns the new pose, the new posture and their cost."""
    count, limits = len(angles), linkage.limits
    size = count + ROOT_FREEDOMS
    frames, axes = np.zeros((len(linkage.parents), 4, 4)), np.empty_like(linkage.axes)
    hessian, gradient, step = np.empty((size, size)), np.empty(size), np.zeros(size)
    free = np.empty(size, np.int64)
    pose, angles = _stepped(limits, pose, angles, step)
    pose_joints(linkage, pose, angles, frames, axes)
    cost = _cost(goals, prior, root, pose, angles, frames)
    damping, moved = 1e-5, True
    for _ in range(iterations):
        if moved:
            _linearise(linkage, goals, prior, root, pose, angles, frames, axes, hessian, gradient)
        free_count = 0
        for i in range(size if root.position_precision < np.inf else count):
            if i >= count or not (angles[i] <= limits[i, 0] if gradient[i] > 0 else angles[i] >= limits[i, 1]):
                free[free_count] = i
                free_count += 1
        if _newton_step(hessian, gradient, free[:free_count], damping, step) < NEGLIGIBLE_GAIN:
            break
        new_pose, new_angles = _stepped(limits, pose, angles, step)
        pose_joints(linkage, new_pose, new_angles, frames, axes)
        new_cost = _cost(goals, prior, root, new_pose, new_angles, frames)
        moved = new_cost < cost
        if moved:
            pose, angles, cost, damping = new_pose, new_angles, new_cost, damping / 4
        else:
            damping = max(damping * 8, 1e-3)
    return pose, angles, cost


@njit(cache=True)
def _stepped(
    limits: np.ndarray, pose: np.ndarray, angles: np.ndarray, step: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    count = len(angles)
    new_pose, new_angles = pose.copy(), np.empty(count)
    for i in range(count):
        new_angles[i] = min(max(angles[i] + step[i], limits[i, 0]), limits[i, 1])
    for axis in range(3):
        new_pose[axis, 3] += step[count + axis]
    x, y, z = step[count + 3], step[count + 4], step[count + 5]
    angle = math.sqrt(x * x + y * y + z * z)
    if angle > 0:
        turn(new_pose, x / angle, y / angle, z / angle, angle)
    return new_pose, new_angles


@njit(cache=True, inline="always")
def _coordinate(goals: Goals, frames: np.ndarray, goal: int, axis: int) -> float:
    joint, points = goals.joints[goal], goals.points
    return (
        frames[joint, axis, 0] * points[goal, 0]
        + frames[joint, axis, 1] * points[goal, 1]
        + frames[joint, axis, 2] * points[goal, 2]
        + frames[joint, axis, 3]
    )


@njit(cache=True)
def _cost(goals: Goals, prior: Prior, root: Root, pose: np.ndarray, angles: np.ndarray, frames: np.ndarray) -> float:
    cost, error = 0.0, np.empty(3)
    for goal in range(len(goals.joints)):
        if not math.isnan(goals.targets[goal, 0]):
            for a in range(3):
                error[a] = _coordinate(goals, frames, goal, a) - goals.targets[goal, a]
            for a in range(3):
                for b in range(3):
                    cost += error[a] * goals.metrics[goal, a, b] * error[b]
    for i in range(len(angles)):
        for j in range(len(angles)):
            cost += (angles[i] - prior.mean[i]) * prior.precision[i, j] * (angles[j] - prior.mean[j])
    if root.position_precision < np.inf:
        for a in range(3):
            cost += root.position_precision * (pose[a, 3] - root.anchor[a, 3]) ** 2
            for b in range(3):  # half the squared difference of two rotations is about their squared angle
                cost += root.rotation_precision * (pose[a, b] - root.anchor[a, b]) ** 2 / 2
    return cost


@njit(cache=True)
def _linearise(
    linkage: Linkage,
    goals: Goals,
    prior: Prior,
    root: Root,
    pose: np.ndarray,
    angles: np.ndarray,
    frames: np.ndarray,
    axes: np.ndarray,
    hessian: np.ndarray,
    gradient: np.ndarray,
) -> None:
    """Fill half the cost's gradient and Gauss-Newton Hessian, over the angles and then the root's six freedoms."""
    count = len(angles)
    hessian.fill(0.0)
    gradient.fill(0.0)
    for i in range(count):
        for j in range(count):
            hessian[i, j] = prior.precision[i, j]
            gradient[i] += prior.precision[i, j] * (angles[j] - prior.mean[j])
    root_is_free = root.position_precision < np.inf
    for a in range(3 if root_is_free else 0):
        b, c = (a + 1) % 3, (a + 2) % 3
        hessian[count + a, count + a] = root.position_precision
        hessian[count + 3 + a, count + 3 + a] = root.rotation_precision
        gradient[count + a] = root.position_precision * (pose[a, 3] - root.anchor[a, 3])
        for k in range(3):
            twist = root.anchor[b, k] * pose[c, k] - root.anchor[c, k] * pose[b, k]
            gradient[count + 3 + a] += root.rotation_precision * twist / 2

    # A point moves only with the hinges above it, so its Jacobian is kept as that short list of columns.
    columns = np.empty((len(axes) + ROOT_FREEDOMS, 3))
    variables = np.empty(len(columns), np.int64)
    point = np.empty(3)
    for goal in range(len(goals.joints)):
        if math.isnan(goals.targets[goal, 0]):
            continue
        for a in range(3):
            point[a] = _coordinate(goals, frames, goal, a)
        used, joint = 0, goals.joints[goal]
        while joint >= 0:
            for hinge in range(linkage.first_hinge[joint], linkage.first_hinge[joint + 1]):
                for a in range(3):
                    b, c = (a + 1) % 3, (a + 2) % 3
                    arm_b, arm_c = point[b] - frames[joint, b, 3], point[c] - frames[joint, c, 3]
                    columns[used, a] = linkage.gains[hinge] * (axes[hinge, b] * arm_c - axes[hinge, c] * arm_b)
                variables[used] = linkage.drivers[hinge]
                used += 1
            joint = linkage.parents[joint]
        for a in range(3 if root_is_free else 0):
            b, c = (a + 1) % 3, (a + 2) % 3
            columns[used, a], columns[used, b], columns[used, c] = 1.0, 0.0, 0.0
            columns[used + 1, a] = 0.0
            columns[used + 1, b], columns[used + 1, c] = pose[c, 3] - point[c], point[b] - pose[b, 3]
            variables[used], variables[used + 1] = count + a, count + 3 + a
            used += 2
        metric = goals.metrics[goal]
        for i in range(used):
            for a in range(3):
                weighted = metric[a, 0] * columns[i, 0] + metric[a, 1] * columns[i, 1] + metric[a, 2] * columns[i, 2]
                gradient[variables[i]] += weighted * (point[a] - goals.targets[goal, a])
                for j in range(used):
                    hessian[variables[i], variables[j]] += weighted * columns[j, a]


@njit(cache=True)
def _newton_step(
    hessian: np.ndarray, gradient: np.ndarray, free: np.ndarray, damping: float, step: np.ndarray
) -> float:
    """Solve for the step of the free variables by Cholesky's method, and return the gain that it promises."""
    size, gain = len(free), 0.0
    lower, forward = np.empty((size, size)), np.empty(size)
    for i in range(size):
        for j in range(i + 1):
            total = hessian[free[i], free[j]] * (1 + damping if i == j else 1.0)
            for k in range(j):
                total -= lower[i, k] * lower[j, k]
            lower[i, j] = math.sqrt(max(total, 1e-9)) if i == j else total / lower[j, j]
        total = -gradient[free[i]]
        for k in range(i):
            total -= lower[i, k] * forward[k]
        forward[i] = total / lower[i, i]
        gain += forward[i] ** 2
    step.fill(0.0)
    for i in range(size - 1, -1, -1):
        total = forward[i]
        for k in range(i + 1, size):
            total -= lower[k, i] * step[free[k]]
        step[free[i]] = total / lower[i, i]
    return gain
