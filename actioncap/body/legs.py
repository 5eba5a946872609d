"""A standing body's legs in closed form: soles flat and pointing ahead, and each knee over its foot's line.

Places are in metres in the standing skeleton's own frame, with the right leg first.
"""

import math

import numpy as np

from actioncap.body.character import Character
from actioncap.body.humanoid import hip_height
from actioncap.body.skeleton import Skeleton
from actioncap.geometry.transforms import Y, Z

# At ease each foot is this much further out than its hip, in hip heights.
STRADDLE = 0.035
# A knee that is straighter than this, in radians, would snap at the least movement of the hips.
STRAIGHTEST = math.radians(6)
ANGLES = ("hip_flexion", "hip_abduction", "hip_rotation", "knee_flexion", "ankle_flexion", "ankle_inversion")
_LEFTWARDS = np.array([-1.0, 1.0])


class Legs:
    def __init__(self, character: Character, skeleton: Skeleton) -> None:
        """`skeleton` is the character's standing one."""
        self.height, self._limits = hip_height(character.measurements), skeleton.limits
        self._chain = skeleton.chain_to("r_hip", "l_hip")
        self._carrying, self._steps = map(skeleton.indices, (self._chain.angle_names, ["step_left", "step_right"]))
        self._hips = [self._chain.index[f"{side}_hip"] for side in "rl"]
        self._angles = np.array([skeleton.indices(f"{side}_{name}" for side in "rl") for name in ANGLES])
        own = character.skeleton
        upright = own.frames(np.eye(4), own.posture())[:, :3, 3]
        hips, knees, ankles = (upright[[own.index[f"{s}_{joint}"] for s in "rl"]] for joint in ("hip", "knee", "ankle"))
        self._thigh, self._shank = np.linalg.norm([hips - knees, knees - ankles], axis=-1)
        self.home = ankles + np.outer(_LEFTWARDS, STRADDLE * self.height * Y)  # (2, 3) the ankles at ease

    def aside(self, postures: np.ndarray) -> np.ndarray:
        """How far (...) the hips are to the left of where they began."""
        return self.height * (postures[..., self._steps] @ [1.0, -1.0])

    def placed(self, postures: np.ndarray, ankles: np.ndarray | None = None) -> np.ndarray:
        """Postures (..., angles) whose legs go to ankles (..., 2, 3), as far as they can; or else to below the hips."""
        if ankles is None:
            ankles = self.home + self.aside(postures)[..., None, None] * Y
        x, y, z = np.moveaxis(ankles - self._hips_in(postures), -1, 0)
        thigh, shank, down = self._thigh, self._shank, np.hypot(y, z)
        knee = np.arccos(np.clip((x**2 + down**2 - thigh**2 - shank**2) / (2 * thigh * shank), -1, 1))
        # The leg bends in a plane that rolls about the foot's line. The hip's three hinges share that out.
        roll = np.arctan2(_LEFTWARDS * y, -z)
        swing = np.arctan2(x, down) + np.arctan2(shank * np.sin(knee), thigh + shank * np.cos(knee))
        flexion = np.arctan2(np.sin(swing), np.cos(swing) * np.cos(roll))
        abduction = np.arcsin(np.cos(swing) * np.sin(roll))
        rotation = np.arctan2(np.sin(swing) * np.sin(roll), np.cos(roll))
        angles = np.stack([flexion, abduction, rotation, knee, knee - swing, roll], axis=-2)
        placed = postures.copy()
        placed[..., self._angles] = np.clip(angles, self._limits[self._angles, 0], self._limits[self._angles, 1])
        return placed

    def too_high(self, postures: np.ndarray, ankles: np.ndarray) -> np.ndarray:
        """By how much (n,) the hips must sink for both legs to reach ankles (n, 2, 3); negative if they have room."""
        legs, thigh, shank = self._hips_in(postures) - ankles, self._thigh, self._shank
        longest = thigh**2 + shank**2 + 2 * thigh * shank * math.cos(STRAIGHTEST)
        return (legs @ Z - np.sqrt(np.maximum(longest - np.sum(legs[..., :2] ** 2, axis=-1), 0))).max(axis=-1)

    def _hips_in(self, postures: np.ndarray) -> np.ndarray:
        return self._chain.frames(np.eye(4), postures[..., self._carrying])[..., :3, 3][..., self._hips, :]
