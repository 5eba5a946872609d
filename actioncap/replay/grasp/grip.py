"""A hand on an object."""

from dataclasses import dataclass

import numpy as np

from actioncap.geometry.transforms import angle_between

# An object wider than this share of the hand's length may be too large for it.
BULKY = 0.5
# A search offers up to so many grips, whose wrists are at least these metres or radians apart.
OFFERED, DISTINCT = 6, (0.03, np.radians(14))


@dataclass(frozen=True, eq=False)
class Grip:
    wrist: np.ndarray  # (4, 4) in the object's frame
    angles: np.ndarray  # (22,)
    opened: np.ndarray  # (22,) on the way in and out
    centre: np.ndarray  # (3,) the point of the hand that does the work, in its frame
    approach: np.ndarray  # (3,) the direction that the hand comes in along, in its frame
    too_large_by: float = 0.0  # metres, if the hand can't get round the object well enough to lift it
    may_slip: bool = False  # if no firm way of lifting it was found
    effort: float = 0.0  # what it costs the arm that it was found for, in squared standard deviations
    flaws: float = 0.0  # all else that counts against it, in the same unit

    @property
    def cost(self) -> float:
        return self.effort + self.flaws


def distinct(wrists: np.ndarray) -> list[int]:
    """Of wrists (n, 4, 4) with the best first, the indices of the few that are worth offering."""
    chosen, left = list[int](), np.ones(len(wrists), bool)
    while left.any() and len(chosen) < OFFERED:
        chosen.append(int(left.argmax()))
        apart = np.linalg.norm((wrists - wrists[chosen[-1]])[:, :3, 3], axis=1)
        left &= (apart > DISTINCT[0]) | (angle_between(wrists, wrists[chosen[-1]]) > DISTINCT[1])
    return chosen
