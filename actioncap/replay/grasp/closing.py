"""Closes hands on an object: bones that bear are drawn to its surface, and nothing may sink into anything."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from actioncap.body.skeleton import Linkage
from actioncap.body.solver import Goals, Prior, Root, planar, solve
from actioncap.geometry.transforms import apply, cross, invert
from actioncap.replay.grasp.touch import Probes, Touch

# A surface is only known near where it was felt. So in one round a bone is drawn at most these metres, and a joint is
# held back as by a spring of these radians.
STRIDE, SWING = 0.012, np.radians(14)
# A bone that is further off is drawn less firmly: its deviation grows by this share of its gap.
SLACKENING = 0.25
# Only surfaces within this many metres are in the way.
NEAR = 0.012
# A pad with this gap is taken to press half as hard as one that touches.
CLOSE_BY = 0.005
# A grasp drifts by up to this much in a round.
DRIFT = 0.005
# The solver's steps in a round. Its first few often fail, on surfaces that they weren't yet touching.
ITERATIONS = 10


Feel = Callable[[np.ndarray, np.ndarray], Touch]


class Firmness(NamedTuple):
    """How a hand closes: in so many rounds, with these standard deviations in metres for gaps and for the wrist."""

    rounds: int
    tips: float
    bones: float  # the others that bear
    depth: float
    shift: float
    turn: float  # radians
    reach: float  # a bone further from the object than this is left alone
    slide: float = np.inf  # along the surface, towards opposing the other digits
    gap: float = 0.0  # to keep from the object


class Hands(NamedTuple):
    wrists: np.ndarray  # (n, 4, 4)
    angles: np.ndarray  # (n, 22)


def close(
    linkage: Linkage,
    feel: Feel,
    start: Hands,
    prior: Prior,
    bearing: np.ndarray,
    firmness: Firmness,
    focus: np.ndarray | None = None,
) -> Hands:
    """`prior` has a mean for each hand, and `bearing` lists joints. Each grasp drifts towards its `focus` (n, 3)."""
    wrists, angles = start.wrists.copy(), start.angles.copy()
    held_back = prior.precision + np.eye(len(prior.precision)) / SWING**2
    towards_prior = np.linalg.solve(held_back, prior.precision)
    stiffness = (firmness.shift**-2, firmness.turn**-2) if firmness.shift else ()
    for left in reversed(range(firmness.rounds)):
        touch, means = feel(wrists, angles), angles + (prior.mean - angles) @ towards_prior.T
        pads = touch.pads(bearing)
        # The last rounds only lay the pads down where they are.
        slides = _towards_opposition(pads, pads.gaps < firmness.reach, focus) * np.clip((left - 1) / 2, 0, 1)
        goals = _goals(touch, pads, slides, firmness)
        for i, anchor in enumerate(start.wrists):
            own = Goals(goals.joints, *(values[i] for values in goals[1:]))
            wrists[i], angles[i], _ = solve(
                linkage, own, Prior(means[i], held_back), Root(anchor, *stiffness), wrists[i], angles[i], ITERATIONS
            )
    return Hands(wrists, angles)


def _goals(touch: Touch, pads: Probes, slides: np.ndarray, firmness: Firmness) -> Goals:
    """With a leading axis of hands on all but the joints."""
    bearing, walls = pads.joints, touch.whole
    felt = walls.normals.any(axis=-1) & (walls.gaps < NEAR)
    kept = felt.any(axis=0)
    walls = Probes(walls.joints[kept], *(values[:, kept] for values in walls[1:]))

    drawn, short = pads.gaps < firmness.reach, np.minimum(pads.gaps - firmness.gap, firmness.reach)
    slack = np.where(bearing % 4 == 3, firmness.tips, firmness.bones) + SLACKENING * np.abs(short)
    moves = np.clip(np.hstack([short, walls.gaps]), -STRIDE, STRIDE)
    moves[~np.hstack([drawn, felt[:, kept]])] = np.nan
    deviations = np.hstack([slack, np.full(walls.gaps.shape, firmness.depth)])
    joints, points, normals = np.append(bearing, walls.joints), *(np.hstack([pads[i], walls[i]]) for i in (1, 3))
    targets = points - moves[..., None] * normals
    metrics = planar(normals.reshape(-1, 3), deviations.ravel()).reshape(*normals.shape, 3)
    targets[:, : len(bearing)] += slides
    metrics[:, : len(bearing)] += np.eye(3) / (firmness.slide + slack)[..., None, None] ** 2
    sides = np.hstack([np.zeros_like(pads.normals), walls.normals])
    return Goals(joints, apply(invert(touch.frames)[:, joints], points), targets, metrics, sides)


def _towards_opposition(pads: Probes, drawn: np.ndarray, focus: np.ndarray | None) -> np.ndarray:
    """Moves (hands, n, 3) along the surface that lessen what is left when thumb and fingers press equally hard.

    The pads follow the force that would squirt the object out, and line up against the moment that would twist it.
    """
    groups = [drawn * own / (1 + np.abs(pads.gaps) / CLOSE_BY) for own in (pads.joints <= 3, pads.joints > 3)]
    shares = sum(group / (group.sum(axis=1, keepdims=True) + 1e-9) for group in groups)
    shares *= np.prod([group.any(axis=1, keepdims=True) for group in groups], axis=0)
    forces = -pads.normals * shares[..., None]
    middles = np.sum(pads.points * shares[..., None], axis=1, keepdims=True) / 2
    moment = cross(pads.points - middles, forces).sum(axis=1, keepdims=True)
    moves = STRIDE * forces.sum(axis=1, keepdims=True) + cross(pads.normals, moment) / 2
    if focus is not None:
        moves += DRIFT * np.tanh((focus[:, None] - middles) / (3 * DRIFT)) * shares.any(axis=1)[:, None, None]
    return np.clip(moves - pads.normals * np.vecdot(moves, pads.normals)[..., None], -STRIDE, STRIDE)
