"""A free hand's movement from one key to the next."""

import numpy as np
from scipy.interpolate import PchipInterpolator

from actioncap.geometry.transforms import Z, apply, make_pose, minimum_jerk
from actioncap.models.reaches import reach_model
from actioncap.replay.arms import LEVER, Arms
from actioncap.replay.grip import Gripper
from actioncap.replay.stage import Obstacle, clearance
from actioncap.replay.track import Key, Track

# Phases: the fingers have let go by the first and are widest at the second; the wrist is there by the third.
LET_GO, WIDEST, ARRIVAL = 0.2, 0.7, 0.93
# The detours that are tried, mildest first: multiples of the keys' stand-off, and lifts in metres.
STAND_OFFS, LIFTS = (1.0, 2.0, 3.5), (0.0, 0.04, 0.09, 0.16)
# In mid-flight the arm's comfort counts for more than the path: its tolerance and its lever, in metres.
FREE_TOLERANCE, FREE_LEVER = 0.004, 0.02


def transit(start: Key, end: Key, frames: int, arms: Arms, gripper: Gripper, obstacles: list[Obstacle]) -> Track:
    """A track of `frames` steps, with both keys in it."""
    side, phases = gripper.hand.side, np.linspace(0, 1, max(frames, 1) + 1)
    travel = np.minimum(phases / ARRIVAL, 1)
    shares = minimum_jerk(travel)
    postures = start.posture + np.outer(shares, end.posture - start.posture)
    # The hand turns as its joints do, which is the short way round for the arm though not always for the hand.
    swing = arms.frames(postures, f"{side[0]}_wrist")
    rotations, length = swing[:, :3, :3], np.linalg.norm(end.wrist[:3, 3] - start.wrist[:3, 3])
    shapes = [start.angles, start.opened, end.opened, end.angles]
    angles = PchipInterpolator([-1, 0, LET_GO, WIDEST, 1, 2], [shapes[0], *shapes, shapes[-1]])(phases)
    direct = reach_model().path(start.wrist[:3, 3], end.wrist[:3, 3], side, travel)
    # The model knows reaches from a bent arm to things in front. A longer one, or one from a hanging arm, is a swing.
    hanging = (1 - shares) * (start.tolerance > FREE_TOLERANCE) + shares * (end.tolerance > FREE_TOLERANCE)
    swinging = np.maximum(hanging, np.interp(length, reach_model().lengths[1] * np.array([1.0, 1.5]), [0.0, 1.0]))
    direct += swinging[:, None] * (swing[:, :3, 3] - direct)

    # A hand that has next to nowhere to go doesn't back off first.
    scale = min(length / 0.15, 1.0)
    stand_off = -scale * (np.outer(_bump(travel, 0.33), start.approach) + np.outer(_bump(travel, 0.67), end.approach))
    detours = [more * stand_off + np.outer(_bump(travel, 0.5), lift * Z) for lift in LIFTS for more in STAND_OFFS]
    centres = apply(make_pose(direct, rotations)[:, None], gripper.centres(angles))

    def badness(detour: np.ndarray) -> float:
        gaps = clearance(obstacles, centres + detour[:, None], 0.03)[0] - gripper.sensors.radii
        return float(np.mean(np.minimum(gaps, 0).min(axis=1) ** 2) / 0.001**2 + np.mean(detour**2) / 0.02**2)

    free = _bump(phases, 0.5)
    bound = np.exp(np.log(start.tolerance) + shares * np.log(end.tolerance / start.tolerance))
    tolerances = np.exp(np.log(bound) + np.minimum(3 * free, 1) * np.log(FREE_TOLERANCE / bound))
    wrists = make_pose(direct + min(detours, key=badness), rotations)
    return Track(wrists, angles, postures, tolerances, LEVER + free * (FREE_LEVER - LEVER))


def _bump(phases: np.ndarray, peak: float) -> np.ndarray:
    """Rises smoothly from 0 to 1 at the peak, and falls back."""
    rise, fall = 6 * peak, 6 * (1 - peak)
    return (phases / peak) ** rise * ((1 - phases) / (1 - peak)) ** fall
