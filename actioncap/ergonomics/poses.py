"""The poses of the joints that the measures read, over a motion."""

from functools import cached_property

import numpy as np

from actioncap.body.hand import SIDES
from actioncap.ergonomics.surroundings import Surroundings
from actioncap.geometry.transforms import apply
from actioncap.replay.motion import Motion
from actioncap.scene.placement import staffed

_ENDS = tuple(f"{side}_{joint}" for side in "rl" for joint in ("eyeball_joint", "wrist", "ankle"))


class Poses:
    """In the scene's frame. Whatever comes in pairs has the right one first."""

    def __init__(self, motion: Motion) -> None:
        self.motion, self.count, chain = motion, len(motion.postures), motion.skeleton.chain_to(*_ENDS)
        self._frames = chain.frames(motion.root, motion.postures[:, motion.skeleton.indices(chain.angle_names)])
        self._upright, self._index = chain.frames(np.eye(4), chain.posture()), chain.index
        _, self.actor, self.floor = staffed(motion.scene, [])
        # (2, frames, 3) the middle of what each hand would hold
        self.grips = np.array([apply(self[f"{s[0]}_wrist"], motion.character.hands[s].grip[:3, 3]) for s in SIDES])

    @cached_property
    def surroundings(self) -> Surroundings:
        return Surroundings(self.motion)

    def __getitem__(self, joint: str) -> np.ndarray:
        """(frames, 4, 4)"""
        return self._frames[:, self._index[joint]]

    def pair(self, joint: str) -> np.ndarray:
        """(2, frames, 4, 4), for a name without its side."""
        right, left = (self._index[f"{side}_{joint}"] for side in "rl")
        return self._frames[:, right : left + 1 : left - right].swapaxes(0, 1)

    def place(self, joint: str) -> np.ndarray:
        """(frames, 3)"""
        return self[joint][:, :3, 3]

    def places(self, joint: str) -> np.ndarray:
        """(2, frames, 3), for a name without its side."""
        return self.pair(joint)[..., :3, 3]

    def upright(self, joint: str) -> np.ndarray:
        """(4, 4) with all angles zero, from between the hips."""
        return self._upright[self._index[joint]]
