"""A hand on an object."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Grip:
    wrist: np.ndarray  # (4, 4) in the object's frame
    angles: np.ndarray  # (22,)
    opened: np.ndarray  # (22,) on the way in and out
    centre: np.ndarray  # (3,) the point of the hand that does the work, in its frame
    approach: np.ndarray  # (3,) the direction that the hand comes in along, in its frame
    too_large_by: float = 0.0  # metres, if the hand can't get round the object well enough to lift it
    may_slip: bool = False  # if no firm way of lifting it was found
