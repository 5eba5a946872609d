"""Joint angles against their ranges."""

import numpy as np

from actioncap.ergonomics.stretches import Stretch
from actioncap.replay.motion import Motion

_BODY = tuple(f"{part}_{motion}" for part in ("trunk", "neck") for motion in ("flexion", "bend", "rotation"))
_ARM = (
    *(f"shoulder_{motion}" for motion in ("flexion", "abduction", "rotation")),
    "elbow_flexion",
    "forearm_pronation",
    "wrist_flexion",
    "wrist_deviation",
)
# The skeleton's angles (2, k) that count on each side.
NAMES = np.array([[*_BODY, *(f"{side}_{name}" for name in _ARM)] for side in "rl"])


def ranges_used(motion: Motion) -> np.ndarray:
    """Shares (k, 2, frames) of the way from neutral to the limit that each angle is turned towards."""
    columns = motion.skeleton.indices(NAMES.T.flat)
    angles, (lower, upper) = motion.postures[:, columns], motion.skeleton.limits[columns].T
    limits = np.where(angles < 0, lower, upper)
    return np.divide(angles, limits, out=np.zeros_like(angles), where=limits != 0).T.reshape(-1, 2, len(angles))


def most_used(shares: np.ndarray, stretch: Stretch) -> tuple[float, str]:
    """The highest percentage, and its angle."""
    highest = stretch.cut(shares).max(axis=-1)
    return 100 * float(highest.max()), str(NAMES[stretch.sides].T.flat[highest.argmax()])
