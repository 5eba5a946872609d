"""Posture zones after ISO 11226, for postures that are held, and EN 1005-4, for movements. Degrees and seconds."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from actioncap.ergonomics.angles import Angles
from actioncap.ergonomics.exertion import MINUTE, Exertion
from actioncap.ergonomics.settings import Settings
from actioncap.ergonomics.stretches import run_lengths
from actioncap.replay.stage import FRAME_RATE

ACCEPTABLE, CONDITIONAL, NOT_RECOMMENDED = range(3)
# A posture that lasts longer is held, and a movement that is made so many times in a minute is frequent.
HELD, FREQUENT = 4, 2
# To leave a zone for less than this is no new movement.
WAVERING = 1


class _Verdicts(NamedTuple):
    rare: int
    frequent: int
    held: int


_AWKWARD = _Verdicts(CONDITIONAL, NOT_RECOMMENDED, NOT_RECOMMENDED)


def zones(angles: Angles, exertion: Exertion, settings: Settings, slack: float = 0.0) -> np.ndarray:
    """The worst zone (2, frames) of the body and each arm, with every limit raised by `slack`."""
    trunk, head = angles.trunk_flexion - slack, angles.head_inclination - slack
    arm, askew = angles.arm_elevation - slack, np.maximum(abs(angles.trunk_twist), abs(angles.trunk_bend)) - slack
    backward = (angles.trunk_flexion + slack < -settings.upright) & ~exertion.back_supported
    raised = (arm > 20) & ~exertion.arm_supported
    found = [
        _judged(trunk > 20, _Verdicts(ACCEPTABLE, NOT_RECOMMENDED, CONDITIONAL), settings),
        _judged(head > 25, _Verdicts(ACCEPTABLE, ACCEPTABLE, CONDITIONAL), settings),
        _judged(head > 85, _Verdicts(ACCEPTABLE, ACCEPTABLE, NOT_RECOMMENDED), settings),
        _judged(raised, _Verdicts(ACCEPTABLE, CONDITIONAL, CONDITIONAL), settings),
        *(
            _judged(inside, _AWKWARD, settings)
            for inside in (trunk > 60, backward, askew > 10, arm > 60, angles.gaze_depression - slack > 40)
        ),
        _held_too_long(trunk > 20, trunk, (20, 60), 4),
        _held_too_long(head > 25, head, (25, 85), 8),
        _held_too_long(raised, arm, (20, 60), 4),
    ]
    return np.max([np.broadcast_to(zone, arm.shape) for zone in found], axis=0).astype(np.int8)


def _judged(inside: np.ndarray, verdicts: _Verdicts, settings: Settings) -> np.ndarray | int:
    """For the frames (rows, frames) that are `inside` a range of postures."""
    if not inside.any():
        return ACCEPTABLE
    gap = WAVERING * FRAME_RATE + 1
    steady = minimum_filter1d(maximum_filter1d(inside, gap), gap)
    rate = np.zeros(inside.shape)
    for row, flags in enumerate(steady):
        starts = np.flatnonzero(flags & ~np.append(False, flags[:-1]))
        soon = np.diff(starts, prepend=-np.inf, append=np.inf) < MINUTE * FRAME_RATE
        rates = np.maximum(1 + (soon[:-1] | soon[1:]), len(starts) * settings.repeats)
        rate[row] = np.append(0, rates)[np.searchsorted(starts, np.arange(len(flags)), side="right")]
    moving = np.where(rate >= FREQUENT, verdicts.frequent, verdicts.rare)
    return inside * np.maximum(moving, verdicts.held * (run_lengths(inside) > HELD * FRAME_RATE))


def _held_too_long(inside: np.ndarray, angle: np.ndarray, zone: tuple[int, int], minutes: int) -> np.ndarray | int:
    """The longest hold falls from so many minutes at the start of the zone to one at its end."""
    if inside.shape[-1] <= MINUTE * FRAME_RATE:
        return ACCEPTABLE
    # Each frame uses up a share of the allowance, so that one deep moment doesn't condemn a long, slight lean.
    used = np.cumsum(inside / (np.interp(angle, zone, (minutes, 1)) * MINUTE * FRAME_RATE), axis=-1)
    return NOT_RECOMMENDED * (used - np.maximum.accumulate(used * ~inside, axis=-1) > 1)
