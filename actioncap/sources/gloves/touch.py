"""The thumb's tip against a finger's. A fingertip is the sphere of its collision sensor; lengths are in metres."""

import numpy as np

from actioncap.body.hand import Hand
from actioncap.body.sensors import Sensors, default_sensors
from actioncap.geometry.transforms import unit

# Of a gap, the thumb makes up this share: gloves know least about it.
THUMB_SHARE = 0.65
# How firmly a tip goes to its place, and in radians how firmly an angle stays.
TIP_ERROR, ANGLE_ERROR = 0.0005, np.radians(10.0)
ROUNDS = 3


def fingertips(hand: Hand, *digits: str) -> Sensors:
    sensors, names = default_sensors().on(hand), tuple(f"{digit}-tip" for digit in digits)
    chosen = [sensors.names.index(name) for name in names]
    return Sensors(names, sensors.joints[chosen], sensors.offsets[chosen], sensors.radii[chosen])


def touching(hand: Hand, angles: np.ndarray, finger: str) -> np.ndarray:
    """A posture (22,) near this one in which the two tips meet."""
    from actioncap.body.solver import Goals, Prior, Root, isotropic, solve  # brings numba, which `check` does without

    tips, wrist, angles = fingertips(hand, "thumb", finger), np.eye(4), hand.skeleton.clip(angles)
    prior, metrics = Prior(angles, np.eye(len(angles)) / ANGLE_ERROR**2), isotropic(np.full(2, TIP_ERROR))
    for _ in range(ROUNDS):
        centres = tips.centres(hand.skeleton.frames(wrist, angles))
        gap = (across := centres[1] - centres[0]) - tips.radii.sum() * unit(across)
        goals = Goals(tips.joints, tips.offsets, centres + np.outer([THUMB_SHARE, THUMB_SHARE - 1], gap), metrics)
        angles = solve(hand.skeleton.linkage, goals, prior, Root(wrist), wrist, angles, 20)[1]
    return angles
