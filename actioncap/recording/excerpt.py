"""What one hand really did in one action, for a replay that follows it."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Sampled evenly in time, from the start of the reach to the moment of contact."""

    wrists: np.ndarray  # (n, 4, 4) in the recording's scene
    angles: np.ndarray  # (n, 22)
    held: np.ndarray  # (22,) the hand's usual shape while it had hold
