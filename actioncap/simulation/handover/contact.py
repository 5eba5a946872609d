"""Puts grasps into a hand's free motion, and keeps its fingers on what it holds and out of everything else."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from actioncap.body.flesh import Flesh
from actioncap.body.hand import ANGLE_NAMES, DIGITS
from actioncap.body.solver import Prior
from actioncap.geometry.transforms import apply, invert, minimum_jerk
from actioncap.models.prototypes import FIST, FLAT
from actioncap.replay.grasp.closing import Hands, close
from actioncap.replay.stage import FRAME_RATE, Stage
from actioncap.simulation.handover.grips import FINELY, ROUGHLY, feeler_at
from actioncap.simulation.handover.holds import Hold
from actioncap.simulation.handover.movement import blurred

# Seconds before a hold, and after: the fingers leave their free motion at the first, and are widest at the second.
SHAPING, WIDEST = 0.85, 0.25
# Standard deviations with which a hand gives way: all digits together and each alone, as shares of closing to a fist;
# and in radians a joint of the thumb, a finger's flexion, and its spread.
TOGETHER, BY_DIGIT, BY_THUMB, BY_JOINT, BY_SPREAD = 0.2, 0.1, np.radians(12), np.radians(5), np.radians(1.5)
# It keeps this share of that from one frame to the next.
LINGERING = 0.7
# A hand that is in something first flattens by one of these shares, so that no finger comes out on the far side.
FLATTENINGS = np.linspace(0, 1, 5)
# Metres: a held object may shift by the first before the fingers follow, and skin may sink by the second.
SHIFT, SINKING = 0.001, 0.001
_NONE = np.zeros(0, int)
# Softer than a grasp, or a palm that the body has put into a table would wrench the fingers about.
_YIELDING, _FOLLOWING = ROUGHLY._replace(rounds=2, depth=0.002), FINELY._replace(rounds=2, slide=np.inf, depth=0.0008)


def with_grasps(free: np.ndarray, holds: Sequence[Hold]) -> np.ndarray:
    """Postures (frames, 22) that open before each of one hand's holds, close as it arrives, and open after it."""
    angles, frames = free.copy(), np.arange(len(free))
    for i, hold in enumerate(holds):
        # Between two holds that follow closely, both keep to their own half of the time, and overlap only in fading.
        before = hold.first - holds[i - 1].last if i else np.inf
        after = holds[i + 1].first - hold.last if i + 1 < len(holds) else np.inf
        coming, going = (np.clip(gap * 0.8, 1, SHAPING * FRAME_RATE) for gap in (before, after))
        phases = np.maximum((hold.first - frames) / coming, (frames - hold.last) / going)
        near, widest = phases < 1, WIDEST / SHAPING
        opening, fading = minimum_jerk(phases[near] / widest), minimum_jerk((phases[near] - widest) / (1 - widest))
        own = hold.grasp.angles + np.outer(opening, hold.grasp.opened - hold.grasp.angles)
        angles[near] = own + fading[:, None] * (angles[near] - own)
    return angles


def in_contact(wanted: np.ndarray, flesh: Flesh, wrists: np.ndarray, stage: Stage, holds: Sequence[Hold]) -> np.ndarray:
    """Twice over, so that what the first pass has to do all at once is seen coming."""
    held = {frame: hold for hold in holds for frame in range(hold.first, hold.last + 1)}
    nearest = _nearest(flesh, wrists, stage)

    def corrected(angles: np.ndarray) -> np.ndarray:
        angles, change, solved = angles.copy(), np.zeros(angles.shape[1]), np.array(np.inf)
        for frame, wrist in enumerate(wrists):
            hold, own = held.get(frame), angles[frame].copy()
            angles[frame] = flesh.hand.skeleton.clip(own + LINGERING * change)
            if hold and _is_as_taken(hold, frame, flesh, wrists, stage):
                angles[frame] = hold.grasp.angles
            elif name := hold.piece if hold else nearest[frame]:
                places = apply(invert(stage.pose(name, frame)) @ wrist, flesh.centres(own))
                if not hold and np.abs(places - solved).max() < SHIFT / 2:  # as when it rests on a table
                    angles[frame] = flesh.hand.skeleton.clip(own + change)
                else:
                    bearing, solved = hold.grasp.bearing if hold else _NONE, places
                    angles[frame] = _yielded(flesh, stage, name, frame, wrist, angles[frame], own, bearing)
            change = angles[frame] - own
        return angles

    return corrected(wanted + blurred(corrected(wanted) - wanted, 0.06))


def _is_as_taken(hold: Hold, frame: int, flesh: Flesh, wrists: np.ndarray, stage: Stage) -> bool:
    frames = np.array([hold.shaped, frame])
    then, now = apply(
        (invert(stage.pose(hold.piece, frames)) @ wrists[frames])[:, None], flesh.centres(hold.grasp.angles)
    )
    return bool(np.abs(now - then).max() < SHIFT)


def _yielded(
    flesh: Flesh,
    stage: Stage,
    name: str,
    frame: int,
    wrist: np.ndarray,
    start: np.ndarray,
    wanted: np.ndarray,
    bearing: np.ndarray,
) -> np.ndarray:
    feeler, wrist = feeler_at(flesh, stage, name, frame, wrist)
    hand, prior = Hands(wrist[None], start[None]), Prior(wanted[None], _stiffness())
    linkage = flesh.hand.skeleton.linkage
    if not len(bearing):
        flattened = Hands(np.tile(wrist, (len(FLATTENINGS), 1, 1)), start + np.outer(FLATTENINGS, FLAT - start))
        _, thing, (others, _) = feeler.roughly(*flattened)
        if min(thing.gaps[0].min(), others.gaps[0].min()) > SINKING:
            return start
        best = np.argmin((thing.sunk + others.sunk) / _YIELDING.depth**2 + (FLATTENINGS / TOGETHER) ** 2)
        hand = Hands(hand.wrists, flattened.angles[[best]])
        hand = close(linkage, feeler.roughly, hand, prior, bearing, _YIELDING)
    return close(linkage, feeler.finely, hand, prior, bearing, _FOLLOWING).angles[0]


@cache
def _stiffness() -> np.ndarray:
    """The precision (22, 22) of a hand's giving way."""
    closings = (FIST - FLAT) * [[name.startswith(digit) for name in ANGLE_NAMES] for digit in DIGITS[1:]]
    alone = [BY_THUMB if "thumb" in name else BY_SPREAD if "spread" in name else BY_JOINT for name in ANGLE_NAMES]
    ways = np.vstack([TOGETHER * closings.sum(axis=0), BY_DIGIT * closings, np.diag(alone)])
    return np.linalg.inv(ways.T @ ways)


def _nearest(flesh: Flesh, wrists: np.ndarray, stage: Stage) -> list[str | None]:
    """For each frame, the object that is nearest to the hand, if its fingers could reach any."""
    middles, reach = apply(wrists, flesh.hand.grip[:3, 3]), 0.65 * flesh.hand.length
    distances = [
        item.shape.distance(np.eye(4), apply(invert(stage.track(name)), middles), 2 * reach)[0]
        for name, item in stage.scene.objects.items()
    ]
    names = [None, *stage.scene.objects]
    return [names[i] for i in np.argmin([np.full(len(wrists), reach), *distances], axis=0)]
