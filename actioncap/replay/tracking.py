"""The compiled loop that takes the trunk and arms through a run of frames."""

import math
from typing import NamedTuple

import numpy as np

from actioncap.body.objective import Goals, Objective, Prior, Root
from actioncap.body.skeleton import Linkage
from actioncap.body.solver import descend, place, prepare
from actioncap.compiling import compiled, inner

# A pose is asked for through four points round a centre. They lie evenly, so position and orientation don't mix.
_CORNERS = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]) / np.sqrt(3)
ITERATIONS, ENOUGH = 30, 1e-3


class Chain(NamedTuple):
    """The trunk with one arm or both, and what it finds comfortable."""

    linkage: Linkage
    root: np.ndarray  # (4, 4)
    wrists: np.ndarray  # (arms,) joints' indices
    comfortable: np.ndarray  # (angles,) radians
    precisions: np.ndarray  # (angles,) 1/rad²
    agility: np.ndarray  # (angles,) each one's share of a leeway


class Demands(NamedTuple):
    """What is asked in each frame. `Arms.follow` says what these mean."""

    wrists: np.ndarray  # (frames, arms, 4, 4)
    centres: np.ndarray  # (frames, arms, 3)
    tolerances: np.ndarray  # (frames, arms)
    levers: np.ndarray  # (frames, arms)
    starts: np.ndarray  # (frames, angles); NaN to go on from the frame before
    preferred: np.ndarray  # (frames, angles); NaN for where the frame starts
    inertias: np.ndarray  # (frames,)
    leeways: np.ndarray  # (frames,)
    pushed: np.ndarray  # (pushes,) joints' indices
    points: np.ndarray  # (pushes, 3)
    origins: np.ndarray  # (frames, pushes, 3)
    normals: np.ndarray  # (frames, pushes, 3), divided by their tolerances


@compiled
def track(chain: Chain, demands: Demands, postures: np.ndarray, costs: np.ndarray) -> None:
    """Fill postures (frames, angles) and their costs (frames,)."""
    own, count, pushes = chain.linkage, len(chain.comfortable), len(demands.pushed)
    linkage = Linkage(own.parents, own.rest, own.first_hinge, own.axes, own.drivers, own.gains, np.zeros((count, 2)))
    n = pushes + len(_CORNERS) * len(chain.wrists)
    goals = Goals(np.zeros(n, np.int64), np.zeros((n, 3)), np.zeros((n, 3)), np.zeros((n, 3, 3)), np.zeros((n, 3)))
    prior = Prior(np.zeros(count), np.zeros((count, count)))
    objective = Objective(goals, prior, Root(chain.root, np.inf, np.inf), np.zeros((0, 3)))
    state, scratch = prepare(linkage)
    for frame in range(len(costs)):
        if not math.isnan(demands.starts[frame, 0]):
            place(own, chain.root, demands.starts[frame], scratch.step, state)
        for i in range(count):
            angle, leeway = state.angles[i], demands.leeways[frame] * chain.agility[i]
            linkage.limits[i, 0] = max(angle - leeway, own.limits[i, 0])
            linkage.limits[i, 1] = min(angle + leeway, own.limits[i, 1])
            preferred = angle if math.isnan(demands.preferred[frame, 0]) else demands.preferred[frame, i]
            prior.mean[i] = chain.comfortable[i] + demands.inertias[frame] * (preferred - chain.comfortable[i])
            prior.precision[i, i] = chain.precisions[i]
        _set_goals(chain, demands, frame, goals)
        costs[frame] = descend(linkage, objective, state, scratch, ITERATIONS, ENOUGH)
        for i in range(count):
            postures[frame, i] = state.angles[i]


@inner
def _set_goals(chain: Chain, demands: Demands, frame: int, goals: Goals) -> None:
    """The pushes first, then each hand's corners."""
    goal = len(demands.pushed)
    for push in range(goal):
        goals.joints[push] = demands.pushed[push]
        for a in range(3):
            goals.points[push, a], goals.targets[push, a] = demands.points[push, a], demands.origins[frame, push, a]
            goals.normals[push, a] = demands.normals[frame, push, a]
            for b in range(3):
                goals.metrics[push, a, b] = demands.normals[frame, push, a] * demands.normals[frame, push, b]
    for arm in range(len(chain.wrists)):
        wrist, tolerance = demands.wrists[frame, arm], demands.tolerances[frame, arm]
        for corner in range(len(_CORNERS)):
            goals.joints[goal], point = chain.wrists[arm], goals.points[goal]
            for a in range(3):
                point[a] = demands.centres[frame, arm, a] + demands.levers[frame, arm] * _CORNERS[corner, a]
                goals.metrics[goal, a, a] = 1 / (len(_CORNERS) * tolerance * tolerance)
            for a in range(3):
                turned = wrist[a, 0] * point[0] + wrist[a, 1] * point[1] + wrist[a, 2] * point[2]
                goals.targets[goal, a] = turned + wrist[a, 3]
            goal += 1
