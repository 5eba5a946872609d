"""Posture zones after ISO 11226, for postures that are held, and EN 1005-4, for movements. Degrees and seconds."""

import numpy as np

from actioncap.ergonomics.angles import Angles
from actioncap.ergonomics.exertion import MINUTE, Exertion
from actioncap.ergonomics.settings import Settings
from actioncap.replay.stage import FRAME_RATE

ACCEPTABLE, CONDITIONAL, NOT_RECOMMENDED = range(3)
# A posture that lasts longer is held, and a movement that is made so many times in a minute is frequent.
HELD, FREQUENT = 4, 2
# To leave a range of postures for less than this is no new movement.
WAVERING = 1
# The zone of a range of postures if it is rare, if it is frequent, and if it is held.
_AWKWARD = (CONDITIONAL, NOT_RECOMMENDED, NOT_RECOMMENDED)


def zones(angles: Angles, exertion: Exertion, settings: Settings, slack: float = 0.0) -> np.ndarray:
    """The worst zone (2, frames) of the body and each arm, with every limit raised by `slack`."""
    trunk, head = angles.trunk_flexion - slack, angles.head_inclination - slack
    arm, askew = angles.arm_elevation - slack, np.maximum(abs(angles.trunk_twist), abs(angles.trunk_bend)) - slack
    backward = (angles.trunk_flexion + slack < -settings.upright) & ~exertion.back_supported
    raised = (arm > 20) & ~exertion.arm_supported
    # Each with the minutes for which it may be held in each frame, if there is such a limit.
    ranges = [
        (trunk > 20, (ACCEPTABLE, NOT_RECOMMENDED, CONDITIONAL), np.interp(trunk, (20, 60), (4, 1))),
        (head > 25, (ACCEPTABLE, ACCEPTABLE, CONDITIONAL), np.interp(head, (25, 85), (8, 1))),
        (raised, (ACCEPTABLE, CONDITIONAL, CONDITIONAL), np.interp(arm, (20, 60), (4, 1))),
        (head > 85, (ACCEPTABLE, ACCEPTABLE, NOT_RECOMMENDED), None),
        *(
            (it, _AWKWARD, None)
            for it in (trunk > 60, backward, askew > 10, arm > 60, angles.gaze_depression > 40 + slack)
        ),
    ]
    worst = np.zeros(arm.shape, np.int8)
    for inside, (rare, frequent, held), minutes in ranges:
        for row in np.flatnonzero(inside.any(axis=1)):
            for first, stop, rate in _spells(inside[row], settings):
                zone = max(frequent if rate >= FREQUENT else rare, held * (stop - first > HELD * FRAME_RATE))
                # Each frame uses up a share of the allowance, so one deep moment doesn't condemn a long, slight lean.
                if minutes is not None and np.sum(1 / minutes[row, first:stop]) > MINUTE * FRAME_RATE:
                    zone = NOT_RECOMMENDED
                own = worst[row if len(inside) == 2 else slice(None), first:stop]
                np.maximum(own, zone, out=own)
    return worst


def _spells(inside: np.ndarray, settings: Settings) -> list[tuple[int, int, float]]:
    """Each run of true frames: its first, the one after its last, and how often in a minute its movement is made."""
    edges = np.flatnonzero(np.diff(inside, prepend=False, append=False)).tolist()
    firsts, stops, movements, starts = edges[::2], edges[1::2], [], list[int]()
    for first, before in zip(firsts, [-np.inf, *stops], strict=False):
        if first - before > WAVERING * FRAME_RATE:
            starts.append(first)
        movements.append(len(starts) - 1)
    rates = [len(starts) * settings.repeats] * len(starts)
    for number in range(1, len(starts)):
        if starts[number] - starts[number - 1] < MINUTE * FRAME_RATE:
            rates[number - 1] = rates[number] = max(rates[number], FREQUENT)
    return [(first, stop, rates[movement]) for first, stop, movement in zip(firsts, stops, movements, strict=True)]
