"""A hand that holds a VR controller. Its curls are switches, not measurements, so they blend whole postures.

The open hand has its thumb out in front, ready to go round an object, and the fist is closed on a handle.
"""

import numpy as np

from actioncap.body.hand import ANGLE_NAMES, DIGITS
from actioncap.models.prototypes import posed

OPEN = posed((-6, 20, 20, 0, 0, 4), (6, 12, 6), (8, 14, 8), (8, 14, 8), (6, 14, 8), spread=5)
FIST = posed((22, 20, 30, 0, 34, 40), (58, 84, 46), (66, 88, 50), (70, 88, 50), (70, 82, 48), spread=-2)
PINCH = posed((12, 14, 30, 0, 14, 27), (46, 52, 30), (24, 30, 16), (18, 26, 14), (12, 22, 12), spread=4)
_DIGIT_OF_ANGLE = np.array([DIGITS.index(name.split("_")[0][:-1]) for name in ANGLE_NAMES])
_PINCHING = PINCH - np.where(_DIGIT_OF_ANGLE < 2, FIST, OPEN)


def controller_posture(curls: np.ndarray) -> np.ndarray:
    """From curls (5,) of 0 to 1. The thumb and the index finger together, with the others open, make a pinch."""
    curls = np.clip(curls, 0.0, 1.0)
    thumb, index, *others = curls.tolist()
    return OPEN + curls[_DIGIT_OF_ANGLE] * (FIST - OPEN) + thumb * index * (1 - sum(others) / 3) * _PINCHING
