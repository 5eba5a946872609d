"""The compiled loop that takes the trunk and arms through a run of frames."""

import math
from typing import NamedTuple, cast

import numpy as np

from actioncap.body.objective import Goals, Objective, Prior, Root
from actioncap.body.skeleton import Linkage
from actioncap.body.solver import State, descend, place, prepare
from actioncap.compiling import compiled, inner
from actioncap.geometry.vectors import dot_row, mixed
from actioncap.models.swivel import Swivel
from actioncap.replay.habits import girdle_rhythm, limb_at, set_swivel_goal

# A pose is asked for through four points round a centre. They lie evenly, so position and orientation don't mix.
_CORNERS = tuple((x / math.sqrt(3), y / math.sqrt(3), x * y / math.sqrt(3)) for x in (1, -1) for y in (1, -1))
# A frame is done after so many steps at most. A plain int would have numba compile the solver a second time.
ITERATIONS = cast(int, np.int64(30))
# Habits are read off the posture that a frame starts from. Where an angle then moves by more than these radians, they
# are read again, up to so many times.
NEARBY, ROUNDS = 0.1, 3


class Chain(NamedTuple):
    """The trunk with one arm or both, and what it finds comfortable."""

    linkage: Linkage
    root: np.ndarray  # (4, 4)
    limbs: np.ndarray  # (arms, 8) each a `Limb`
    comfortable: np.ndarray  # (angles,) radians
    precisions: np.ndarray  # (angles,) 1/rad²
    ease: np.ndarray  # (angles, 3) as the objective's
    swivel: Swivel
    agility: np.ndarray  # (angles,) each one's share of a leeway
    leaning: np.ndarray  # the indices of the angles whose comfort lies beyond their limits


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
    enough: float  # a frame is done when a step promises less than this many squared standard deviations


@compiled
def track(chain: Chain, demands: Demands, postures: np.ndarray, costs: np.ndarray) -> None:
    """Fill postures (frames, angles) and their costs (frames,)."""
    own, count = chain.linkage, len(chain.comfortable)
    linkage = Linkage(own.parents, own.rest, own.first_hinge, own.axes, own.drivers, own.gains, np.zeros((count, 2)))
    n = len(chain.limbs) * (1 + len(_CORNERS)) + len(demands.pushed)
    goals = Goals(np.zeros(n, np.int64), np.zeros((n, 3)), np.zeros((n, 3)), np.zeros((n, 3, 3)), np.zeros((n, 3)))
    prior = Prior(np.zeros(count), np.zeros((count, count)))
    objective = Objective(goals, prior, Root(chain.root, np.inf, np.inf), np.zeros((count, 3)))
    state, scratch = prepare(linkage)
    for frame in range(len(costs)):
        goes_on, inertia = math.isnan(demands.starts[frame, 0]), demands.inertias[frame]
        start, posture = postures[frame - 1] if goes_on else demands.starts[frame], postures[frame]
        guided = inertia > 0 and not math.isnan(demands.preferred[frame, 0])
        if guided:
            place(own, chain.root, demands.preferred[frame], scratch.step, state)
            _set_comfort(chain, state, inertia, objective)
        if guided or not goes_on:
            place(own, chain.root, start, scratch.step, state)
        for i in range(count):
            posture[i], leeway = state.angles[i], demands.leeways[frame] * chain.agility[i]
            linkage.limits[i, 0] = max(posture[i] - leeway, own.limits[i, 0])
            linkage.limits[i, 1] = min(posture[i] + leeway, own.limits[i, 1])
        _set_goals(chain, demands, frame, goals)
        for _ in range(1 if inertia > 0 else ROUNDS):
            if not guided:
                _set_comfort(chain, state, inertia, objective)
            costs[frame] = descend(linkage, objective, state, scratch, ITERATIONS, demands.enough, chain.leaning)
            moved = 0.0
            for i in range(count):
                moved, posture[i] = max(moved, abs(state.angles[i] - posture[i])), state.angles[i]
            if moved < NEARBY:
                break


@inner
def _set_comfort(chain: Chain, state: State, inertia: float, objective: Objective) -> None:
    """Seek what is comfortable near the state's posture, but for the share `inertia` that posture itself."""
    goals, (mean, precision), _, ease = objective
    for i in range(len(mean)):
        angle, low, high = state.angles[i], chain.ease[i, 0], chain.ease[i, 1]
        mean[i], precision[i, i] = chain.comfortable[i] + inertia * (angle - chain.comfortable[i]), chain.precisions[i]
        ease[i, 0], ease[i, 1] = low + inertia * min(angle - low, 0.0), high + inertia * max(angle - high, 0.0)
        ease[i, 2] = chain.ease[i, 2]
    for arm in range(len(chain.limbs)):
        limb = limb_at(chain.limbs, arm)
        protraction, elevation = girdle_rhythm(limb, state)
        mean[limb.protraction] += (1 - inertia) * protraction
        mean[limb.elevation] += (1 - inertia) * elevation
        set_swivel_goal(chain.swivel, chain.linkage, limb, state, inertia, goals, arm)


@inner
def _set_goals(chain: Chain, demands: Demands, frame: int, goals: Goals) -> None:
    """After the swivels come each hand's corners, then the pushes."""
    goal = len(chain.limbs)
    for arm in range(len(chain.limbs)):
        wrist, centre = demands.wrists[frame, arm], demands.centres[frame, arm]
        lever, tolerance = demands.levers[frame, arm], demands.tolerances[frame, arm]
        for corner in _CORNERS:
            goals.joints[goal] = limb_at(chain.limbs, arm).wrist
            point = mixed((centre[0], centre[1], centre[2]), 1.0, corner, lever)
            for a in range(3):
                goals.points[goal, a], goals.targets[goal, a] = point[a], dot_row(wrist, a, point) + wrist[a, 3]
                goals.metrics[goal, a, a] = 1 / (len(_CORNERS) * tolerance * tolerance)
            goal += 1
    for push in range(len(demands.pushed)):
        goals.joints[goal], normal = demands.pushed[push], demands.normals[frame, push]
        for a in range(3):
            goals.points[goal, a], goals.targets[goal, a] = demands.points[push, a], demands.origins[frame, push, a]
            goals.normals[goal, a] = normal[a]
            for b in range(3):
                goals.metrics[goal, a, b] = normal[a] * normal[b]
        goal += 1
