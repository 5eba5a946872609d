"""The way that a free wrist would go with nothing in it: as the reach model has it, or as it was recorded."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d

from actioncap.geometry.transforms import Z, apply, minimum_jerk, rotation_about
from actioncap.recording.excerpt import Excerpt
from actioncap.replay.behaviours.pacing import FINELY, rising_curve
from actioncap.replay.behaviours.trajectory import PHASES, swing
from actioncap.replay.manner import Manner
from actioncap.replay.obstacles.bending import bump
from actioncap.replay.obstacles.steering import Steering
from actioncap.replay.rest import HANGING
from actioncap.replay.track import Key

# A hand that has less than this far to go with any part, in metres, backs off by that much less.
SHORT_WAY = 0.06
# The phases at which it stands furthest off the key that it leaves, and the one that it comes to.
STANDING_OFF = (0.33, 0.67)
_BULGES = [bump(PHASES, phase)[:, None] for phase in STANDING_OFF]
# A recording is smoothed over this share of its length. Its fingers take over from the start's within the second
# share, and give way to the grasp within the third.
JITTER, TAKING_OVER, GIVING_WAY = 0.02, 0.3, 0.15


class Way(NamedTuple):
    path: np.ndarray  # (n, 3) of the wrist, at `PHASES`
    progress: Callable[[np.ndarray], np.ndarray]  # the share gone by each phase, to be kept however it is bent


def modelled_way(start: Key, end: Key, steering: Steering, manner: Manner, random: np.random.Generator) -> Way:
    """As people reach, leaving and coming in along the keys' approaches."""
    model, here, there = manner.models.reaches, start.wrist[:3, 3], end.wrist[:3, 3]
    drawn = model.path(here, there, steering.side, np.append(PHASES, FINELY), manner.variation, random)
    path, gone = drawn[: len(PHASES)], _gone(drawn[len(PHASES) :], FINELY)
    # The model knows reaches from a bent arm to things in front. A longer one, or one from a hanging arm, is a swing.
    length, shares = math.dist(here, there), minimum_jerk(PHASES)
    hanging = (1 - shares) * (start.tolerance == HANGING) + shares * (end.tolerance == HANGING)
    swinging = np.maximum(hanging, np.interp(length, model.lengths[1] * np.array([1.0, 1.5]), [0.0, 1.0]))
    if swinging.any():
        swung = steering.wrists(swing(start, end, PHASES))[:, :3, 3]
        path += swinging[:, None] * (swung - model.path(here, there, steering.side, PHASES))
    centres = steering.flesh.centres(np.array([start.angles, end.angles]))
    before, after = apply(start.wrist, centres[0]), apply(end.wrist, centres[1])
    backing_off = min(np.linalg.norm(after - before, axis=1).max() / SHORT_WAY, 1.0)
    for key, bulge in zip((start, end), _BULGES, strict=True):
        path -= backing_off * bulge * key.approach
    return Way(path, partial(rising_curve, FINELY, gone))


def recorded_way(excerpt: Excerpt, start: Key, end: Key) -> Way:
    """Turned about the vertical to the new heading, and stretched along its length to the new ends."""
    path, way = _resampled(excerpt.wrists[:, :3, 3], PHASES), end.wrist[:3, 3] - start.wrist[:3, 3]
    path -= path[0]
    turn = complex(*way[:2]) * complex(*path[-1, :2]).conjugate() + SHORT_WAY**2  # a steep way has no heading
    path = path @ rotation_about(Z, float(np.angle(turn))).T
    path += start.wrist[:3, 3] + np.outer(_gone(path, PHASES), way - path[-1])
    return Way(path, PchipInterpolator([-1, *PHASES, 2], [0, *_gone(path, PHASES), 1]))  # at rest at both ends


def recorded_fingers(excerpt: Excerpt, modelled: np.ndarray, phases: np.ndarray) -> np.ndarray:
    """The recorded angles (n, 22), shifted towards the new grasp as they near it, and eased in and out."""
    recorded = _resampled(excerpt.angles, phases)
    recorded += np.outer(minimum_jerk(phases), modelled[-1] - _resampled(excerpt.angles, np.ones(1)))
    shares = minimum_jerk(phases / TAKING_OVER) * minimum_jerk((1 - phases) / GIVING_WAY)
    return modelled + shares[:, None] * (recorded - modelled)


def _gone(path: np.ndarray, phases: np.ndarray) -> np.ndarray:
    """The share (n,) of its length that a path has gone, even if it has none."""
    gone = np.append(0, np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))) + 0.001 * minimum_jerk(phases)
    return gone / gone[-1]


def _resampled(values: np.ndarray, phases: np.ndarray) -> np.ndarray:
    smooth = gaussian_filter1d(values, JITTER * len(values), axis=0, mode="nearest")
    return np.column_stack([np.interp(phases, np.linspace(0, 1, len(values)), column) for column in smooth.T])
