"""The one inverse kinematics: the likeliest posture, within joint limits, that brings points to their targets.

It fits hands to markers, closes fingers on objects and moves arms. The method is Levenberg-Marquardt with an active
set for the limits, on the cost that `objective` defines.
"""

import math
from typing import NamedTuple

import numpy as np

from actioncap.body.kinematics import pose_joints, turn
from actioncap.body.objective import ROOT_FREEDOMS, Goals, Objective, Prior, Root, Slopes, cost_of, linearise
from actioncap.body.skeleton import Linkage
from actioncap.compiling import compiled, inner

# The cost counts squared standard deviations, so a gain below this is far under anything that shows.
NEGLIGIBLE_GAIN = 1e-3
# Shares of the Hessian's diagonal: to begin with, and at least after a step that failed.
FIRST_DAMPING, SETBACK_DAMPING = 1e-5, 1e-3
# An undamped step near the end leaves little for the next, so one worth under this many negligible gains is the last.
LAST_STEP = 100
# The precision, in 1/rad², of a spring that nothing else can stretch.
RIGID = 1e14


class State(NamedTuple):
    """A skeleton's pose and posture, with the frames and axes that `pose_joints` gives for them."""

    pose: np.ndarray  # (4, 4)
    angles: np.ndarray  # (angles,)
    frames: np.ndarray  # (joints, 4, 4)
    axes: np.ndarray  # (hinges, 3)


class Scratch(NamedTuple):
    """Room for `descend`, so that a loop over frames makes no arrays."""

    slopes: Slopes
    lower: np.ndarray  # (size, size) Cholesky's factor
    step: np.ndarray  # (size,)
    pose: np.ndarray  # (4, 4) the best so far
    angles: np.ndarray  # (angles,) likewise


def isotropic(deviations: np.ndarray) -> np.ndarray:
    """Metrics (n, 3, 3) for goals with these standard deviations in metres."""
    return np.eye(3) / deviations[:, None, None] ** 2


def planar(normals: np.ndarray, deviations: np.ndarray) -> np.ndarray:
    """Metrics (n, 3, 3) for goals that may slide on planes with these unit normals (n, 3)."""
    return normals[:, :, None] * normals[:, None, :] / deviations[:, None, None] ** 2


@compiled
def solve(
    linkage: Linkage, goals: Goals, prior: Prior, root: Root, pose: np.ndarray, angles: np.ndarray, iterations: int
) -> tuple[np.ndarray, np.ndarray, float]:
    """Improve on a root pose (4, 4) and a posture. Returns the new pose, the new posture and their cost."""
    state, scratch = prepare(linkage)
    place(linkage, pose, angles, scratch.step, state)
    objective = Objective(goals, prior, root, np.zeros((0, 3)))
    cost = descend(linkage, objective, state, scratch, iterations, NEGLIGIBLE_GAIN, np.zeros(0, np.int64))
    return state.pose, state.angles, cost


@compiled
def prepare(linkage: Linkage) -> tuple[State, Scratch]:
    """A blank state, and scratch whose step is zero."""
    count, joints, hinges = len(linkage.limits), len(linkage.parents), len(linkage.axes)
    size = count + ROOT_FREEDOMS
    slopes = Slopes(np.zeros(size), np.zeros((size, size)), np.zeros((joints, 7, 6)), np.zeros((hinges, 6)))
    return (
        State(np.zeros((4, 4)), np.zeros(count), np.zeros((joints, 4, 4)), np.zeros((hinges, 3))),
        Scratch(slopes, np.zeros((size, size)), np.zeros(size), np.zeros((4, 4)), np.zeros(count)),
    )


@inner
def place(linkage: Linkage, pose: np.ndarray, angles: np.ndarray, step: np.ndarray, state: State) -> None:
    """Set the state to a pose and a posture, moved by a step and kept within the limits."""
    count, limits = len(angles), linkage.limits
    _copy(pose, angles, state.pose, state.angles)
    for i in range(count):
        state.angles[i] = min(max(angles[i] + step[i], limits[i, 0]), limits[i, 1])
    for axis in range(3):
        state.pose[axis, 3] += step[count + 3 + axis]
    x, y, z = step[count], step[count + 1], step[count + 2]
    angle = math.sqrt(x * x + y * y + z * z)
    if angle > 0:
        turn(state.pose, x / angle, y / angle, z / angle, angle)
    pose_joints(linkage, state.pose, state.angles, state.frames, state.axes)


@inner
def descend(
    linkage: Linkage,
    objective: Objective,
    state: State,
    scratch: Scratch,
    iterations: int,
    enough: float,
    leaning: np.ndarray,
) -> float:
    """Improve a state in place until a step promises to gain less than `enough`. Returns its cost.

    `leaning` has the indices of angles that are drawn far below their limits, so that cutting a step short won't do.
    """
    pose, angles, frames, axes = state
    slopes, lower, step, best_pose, best_angles = scratch
    size = len(step) if objective.root.position_precision < np.inf else len(angles)
    cost, damping, moved = cost_of(objective, pose, angles, frames), FIRST_DAMPING, True
    for _ in range(iterations):
        if moved:
            _copy(pose, angles, best_pose, best_angles)
            linearise(linkage, objective, pose, angles, frames, axes, slopes)
        promised = _newton_step(slopes, linkage.limits, best_angles, size, damping, lower, step)
        for _ in range(len(leaning)):
            if not _stop_at_limit(slopes, linkage.limits, best_angles, leaning, step):
                break
            promised = _newton_step(slopes, linkage.limits, best_angles, size, damping, lower, step)
        if promised < enough:
            break
        place(linkage, best_pose, best_angles, step, state)
        new_cost = cost_of(objective, pose, angles, frames)
        moved = new_cost < cost
        cost, damping = (new_cost, damping / 4) if moved else (cost, max(damping * 8, SETBACK_DAMPING))
        if damping < FIRST_DAMPING and promised < LAST_STEP * enough:
            break
    for i in range(len(step)):
        step[i] = 0.0
    if not moved:
        place(linkage, best_pose, best_angles, step, state)
    return cost


@inner
def _stop_at_limit(
    slopes: Slopes, limits: np.ndarray, angles: np.ndarray, leaning: np.ndarray, step: np.ndarray
) -> bool:
    """Tie to its lower limit the leaning angle that a step takes furthest below it. Returns whether there is one."""
    worst, excess = -1, 1e-6
    for i in leaning:
        if limits[i, 0] - angles[i] - step[i] > excess:
            worst, excess = i, limits[i, 0] - angles[i] - step[i]
    if worst >= 0:
        slopes.hessian[worst, worst] += RIGID
        slopes.gradient[worst] += RIGID * (angles[worst] - limits[worst, 0])
    return worst >= 0


@inner
def _copy(pose: np.ndarray, angles: np.ndarray, to_pose: np.ndarray, to_angles: np.ndarray) -> None:
    for a in range(4):
        for b in range(4):
            to_pose[a, b] = pose[a, b]
    for i in range(len(angles)):
        to_angles[i] = angles[i]


@inner
def _newton_step(
    slopes: Slopes,
    limits: np.ndarray,
    angles: np.ndarray,
    size: int,
    damping: float,
    lower: np.ndarray,
    step: np.ndarray,
) -> float:
    """Solve for the first `size` variables' step by Cholesky's method, and return the gain that it promises.

    The factor's diagonal is kept inverted. A zero there holds an angle that presses against its limit.
    """
    gradient, hessian, gain = slopes.gradient, slopes.hessian, 0.0
    for i in range(size):
        diagonal, forward = hessian[i, i] * (1 + damping), -gradient[i]
        for k in range(i):
            diagonal -= lower[i, k] * lower[i, k]
            forward -= lower[i, k] * step[k]
        held = i < len(angles) and (angles[i] <= limits[i, 0] if gradient[i] > 0 else angles[i] >= limits[i, 1])
        lower[i, i] = inverse = 0.0 if held else 1 / math.sqrt(max(diagonal, 1e-9))
        step[i] = forward * inverse
        gain += step[i] * step[i]
        for j in range(i + 1, size):
            total = hessian[j, i]
            for k in range(i):
                total -= lower[j, k] * lower[i, k]
            lower[j, i] = total * inverse
    for i in range(size - 1, -1, -1):
        step[i] *= lower[i, i]
        for k in range(i):
            step[k] -= lower[i, k] * step[i]
    return gain
