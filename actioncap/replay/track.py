"""One hand's plan, frame by frame."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from actioncap.replay.arms import EXACT, LEVER, Aim


class Key(NamedTuple):
    """A state that a hand's free movements start and end in."""

    wrist: np.ndarray  # (4, 4) in the scene
    angles: np.ndarray  # (22,)
    opened: np.ndarray  # (22,) on the way in and out
    approach: np.ndarray  # (3,) in the scene, as long as the hand should stand off
    posture: np.ndarray  # of the whole skeleton
    tolerance: float = EXACT


@dataclass(frozen=True, eq=False)
class Track:
    wrists: np.ndarray  # (frames, 4, 4)
    angles: np.ndarray  # (frames, 22)
    postures: np.ndarray  # (frames, skeleton's angles) as if the other arm had nothing to do
    tolerances: np.ndarray  # (frames,)
    levers: np.ndarray  # (frames,)

    @classmethod
    def staying(cls, key: Key, frames: int) -> "Track":
        values = (key.wrist, key.angles, key.posture, key.tolerance, LEVER)
        return cls(*(np.repeat(np.array(value)[None], frames, axis=0) for value in values))

    def splice(self, first: int, part: "Track") -> None:
        """Put a part in from frame `first`, and stay in its last state from then on."""
        for name in ("wrists", "angles", "postures", "tolerances", "levers"):
            own, new = getattr(self, name)[first:], getattr(part, name)
            own[: len(new)], own[len(new) :] = new[: len(own)], new[-1]

    def aim(self, frame: int, centre: np.ndarray) -> Aim:
        return Aim(self.wrists[frame], centre, self.tolerances[frame], self.levers[frame])
