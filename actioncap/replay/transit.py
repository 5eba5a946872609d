"""A free hand's movement from one key to the next: it opens, follows a trajectory and closes, all at once."""

import math

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.ndimage import gaussian_filter1d

from actioncap.geometry.transforms import Z, minimum_jerk, rotation_about
from actioncap.recording.excerpt import Excerpt
from actioncap.replay.arms import LEVER
from actioncap.replay.behaviours.fingers import grasp_close, grasp_open
from actioncap.replay.behaviours.trajectory import PHASES, follow_trajectory, swing
from actioncap.replay.bending import bump
from actioncap.replay.manner import Manner
from actioncap.replay.steering import Steering
from actioncap.replay.track import Clip, Key

# Shares of the time: the wrist waits for fingers that have to let go, and arrives before those that have to close.
DEPARTURE, ARRIVAL = 0.06, 0.1
# In mid-flight a hand gives way to the other's work: its tolerance and its lever, in metres.
FREE_TOLERANCE, FREE_LEVER = 0.004, 0.02
# A hand with less than this far to go, in metres, backs off by that much less.
SHORT_WAY = 0.15
# A recording is smoothed over this share of its length, and takes over from the keys within this share.
JITTER, TAKING_OVER = 0.02, 0.15


def transit(
    start: Key,
    end: Key,
    frames: np.ndarray,
    steering: Steering,
    manner: Manner,
    random: np.random.Generator,
    excerpt: Excerpt | None = None,
) -> Clip:
    """Over two frames or more, with a key in the first and in the last."""
    waits = [share * (not np.allclose(key.angles, key.opened)) for share, key in ((DEPARTURE, start), (ARRIVAL, end))]
    travelling = [0.0, 1.0] if excerpt else [waits[0], 1 - waits[1]]

    def fingers(phases: np.ndarray) -> np.ndarray:
        model = manner.models.postures
        angles = start.angles + grasp_open(model, start, end, phases) + grasp_close(model, end, phases)
        return steering.flesh.hand.skeleton.clip(_recorded_fingers(excerpt, angles, phases) if excerpt else angles)

    path = _recorded_path(excerpt, start, end) if excerpt else _modelled_path(start, end, steering, manner, random)
    sampled, phases = np.interp(PHASES, [0, 1], travelling), np.linspace(0, 1, len(frames))
    moments = frames[np.round(sampled * (len(frames) - 1)).astype(int)]
    arm = follow_trajectory(steering, start, end, path, fingers(sampled), moments)
    postures = arm(np.interp(phases, travelling, [0, 1]))

    free = bump(phases)
    bound = start.tolerance * (end.tolerance / start.tolerance) ** minimum_jerk(phases)
    tolerances = bound * (FREE_TOLERANCE / bound) ** np.minimum(3 * free, 1)
    wrists = steering.bulk.frames(postures)[:, steering.wrist]
    return Clip(wrists, fingers(phases), postures, tolerances, LEVER + free * (FREE_LEVER - LEVER))


def _modelled_path(start: Key, end: Key, steering: Steering, manner: Manner, random: np.random.Generator) -> np.ndarray:
    """The wrist's (n, 3): as people reach, leaving and coming in along the keys' approaches."""
    model, here, there = manner.models.reaches, start.wrist[:3, 3], end.wrist[:3, 3]
    path = model.path(here, there, steering.side, PHASES, variation=manner.variation, random=random)
    # The model knows reaches from a bent arm to things in front. A longer one, or one from a hanging arm, is a swing.
    length, shares = math.dist(here, there), minimum_jerk(PHASES)
    hanging = (1 - shares) * (start.tolerance > FREE_TOLERANCE) + shares * (end.tolerance > FREE_TOLERANCE)
    swinging = np.maximum(hanging, np.interp(length, model.lengths[1] * np.array([1.0, 1.5]), [0.0, 1.0]))
    swung = steering.bulk.frames(swing(start, end, PHASES))[:, steering.wrist, :3, 3]
    path += swinging[:, None] * (swung - model.path(here, there, steering.side, PHASES))
    stand_off = np.outer(bump(PHASES, 0.33), start.approach) + np.outer(bump(PHASES, 0.67), end.approach)
    return path - min(length / SHORT_WAY, 1.0) * stand_off


def _recorded_path(excerpt: Excerpt, start: Key, end: Key) -> np.ndarray:
    """The wrist's (n, 3): turned about the vertical to the new heading, and stretched along its way to the new ends."""
    path, way = _resampled(excerpt.wrists[:, :3, 3], PHASES), end.wrist[:3, 3] - start.wrist[:3, 3]
    path -= path[0]
    turn = complex(*way[:2]) * complex(*path[-1, :2]).conjugate() + (SHORT_WAY / 3) ** 2  # a steep way has no heading
    path = path @ rotation_about(Z, float(np.angle(turn))).T
    gone = np.append(0, np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))) + 0.01 * minimum_jerk(PHASES)
    return start.wrist[:3, 3] + path + np.outer(gone / gone[-1], way - path[-1])


def _recorded_fingers(excerpt: Excerpt, modelled: np.ndarray, phases: np.ndarray) -> np.ndarray:
    """The recorded angles (n, 22), shifted towards the new grasp as they near it, and eased in and out."""
    recorded = _resampled(excerpt.angles, phases)
    recorded += np.outer(minimum_jerk(phases), modelled[-1] - recorded[-1])
    shares = minimum_jerk(phases / (2 * TAKING_OVER)) * minimum_jerk((1 - phases) / TAKING_OVER)
    return modelled + shares[:, None] * (recorded - modelled)


def _resampled(values: np.ndarray, phases: np.ndarray) -> np.ndarray:
    smooth = gaussian_filter1d(values, JITTER * len(values), axis=0, mode="nearest")
    return make_interp_spline(np.arange(len(values) + 1), np.vstack([smooth, smooth[-1]]), 1)(
        phases * (len(values) - 1)
    )
