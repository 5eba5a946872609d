"""How far someone who stands squats and steps for a hand's place as a matter of course. Only strain takes them further.

Lengths are in hip heights, and the rules are estimates.
"""

from typing import NamedTuple

import numpy as np

from actioncap.body.hand import Side
from actioncap.body.legs import Legs
from actioncap.body.standing import SLIDES
from actioncap.geometry.transforms import X, Z, apply, invert
from actioncap.replay.pushes import Pushes
from actioncap.replay.stance import Stance

# A hand works this far out to its own side, and this far across the body, without a step.
OUTWARDS, ACROSS = 0.68, 0.3
# A load in both hands is at most this far off centre.
OFF_CENTRE = 0.09
# For work below this height the hips sink by a share of the difference: with one hand, and with both.
LOW, SINKING, SINKING_FOR_BOTH = 0.78, 0.42, 0.52
# Each of those sets in over this length.
ONSET = 0.08
# Metres by which the hips may fall short, for one standard deviation.
GIVE = 0.005
# The hips from either side and from above; then two points of the chest from either side, which keep it square.
_JOINTS, _POINTS = ["humanoid_root"] * 3 + ["vt6"] * 4, np.outer([0, 0, 0, 0, 0, 0.2, 0.2], X)


class Poise(NamedTuple):
    pushes: Pushes
    cost: np.ndarray  # (frames,) of going so far, which no grasp can be blamed for


def poise(stance: Stance, legs: Legs, side: Side, places: np.ndarray, *, shared: bool) -> Poise:
    """For places (frames, 3) of a hand, or of the middle of a load that is `shared` by both.

    A shared load is faced squarely. Each hand is planned alone, and would otherwise twist and step its own way.
    """
    _, aside, up = apply(invert(stance.root), places).T / legs.height
    to_left, to_right = (OFF_CENTRE,) * 2 if shared else (OUTWARDS, ACROSS) if side == "left" else (ACROSS, OUTWARDS)
    sinking = (SINKING_FOR_BOTH if shared else SINKING) * _ramp(LOW - 1 - up)
    wanted = {"step_left": _ramp(aside - to_left), "step_right": _ramp(-aside - to_right), "squat": sinking}
    slides = np.minimum(np.column_stack(list(wanted.values())), [SLIDES[name][1] for name in wanted])
    own, left = stance.skeleton.indices(wanted), stance.root[:3, 1]
    cost = slides * (slides + 2 * stance.reluctances[own]) @ stance.deviations[own] ** -2

    hips = stance.root[:3, 3] + legs.height * slides @ np.array([left, -left, -Z])
    normals, count = np.array([left, -left, -Z, left, -left, left, -left]), len(_JOINTS) if shared else 3
    if not shared:
        normals = normals[:count] * (slides > 0)[..., None]
    return Poise(Pushes(_JOINTS[:count], _POINTS[:count], hips[:, None], normals, GIVE), cost)


def _ramp(excess: np.ndarray) -> np.ndarray:
    """Zero below zero, then rising without a kink."""
    return np.hypot(np.maximum(excess, 0), ONSET / 2) - ONSET / 2
