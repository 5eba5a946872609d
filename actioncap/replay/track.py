"""One hand's plan, frame by frame."""

from typing import NamedTuple

import numpy as np

from actioncap.replay.arms import EXACT, LEVER
from actioncap.replay.company import Presence
from actioncap.replay.reel import Reel


class Key(NamedTuple):
    """A state that a hand's free movements start and end in."""

    wrist: np.ndarray  # (4, 4) in the scene
    angles: np.ndarray  # (22,)
    opened: np.ndarray  # (22,) on the way in and out
    approach: np.ndarray  # (3,) in the scene, as long as the hand should stand off
    posture: np.ndarray  # of the whole skeleton
    tolerance: float = EXACT


class Clip(NamedTuple):
    wrists: np.ndarray  # (frames, 4, 4)
    angles: np.ndarray  # (frames, 22)
    postures: np.ndarray  # (frames, skeleton's angles) as if the other arm had nothing to do
    tolerances: np.ndarray  # (frames,)
    levers: np.ndarray  # (frames,)


class Track:
    """Clips end to end. Between them and after them, the hand stays as it is."""

    def __init__(self, key: Key, frames: int) -> None:
        self._reels = [Reel(value, frames) for value in (key.wrist, key.angles, key.posture, key.tolerance, LEVER)]
        self.wrists, _, self.postures, *_ = self._reels
        self.presences: list[Presence] = []

    def splice(self, first: int, clip: Clip) -> None:
        for reel, values in zip(self._reels, clip, strict=True):
            reel.write(first, values)

    def rewind(self, other: "Track", splices: int, presences: tuple[Presence, ...]) -> None:
        """Become what another track was after so many splices."""
        self._reels, self.presences = [reel.rewound(splices) for reel in other._reels], list(presences)
        self.wrists, _, self.postures, *_ = self._reels

    def until(self, frames: int) -> Clip:
        return Clip(*(reel.at(np.arange(frames)) for reel in self._reels))
