"""A seated leg with the ball of its foot on a pedal. Metres and radians, in the actor's frame."""

import math

import numpy as np

from actioncap.body.character import Character
from actioncap.body.hand import Side

# The knee's flexion: at ease on a pedal, and the least and most at which it still works one.
EASY_KNEE, STRAIGHTEST_KNEE, TIGHTEST_KNEE = np.radians([60, 15, 125]).tolist()
# The ankle lies this share of the foot's length ahead of the heel.
ANKLE_ALONG_FOOT = 0.24
STEEPEST_SOLE = math.radians(55)


class Leg:
    def __init__(self, character: Character, side: Side) -> None:
        skeleton, sizes = character.skeleton, character.measurements
        rest = {
            end: skeleton.linkage.rest[skeleton.index[f"{side[0]}_{end}"], :3, 3] for end in ("hip", "knee", "ankle")
        }
        self.thigh, self.shank = math.hypot(*rest["knee"]), math.hypot(*rest["ankle"])
        self.hip, self._outward = rest["hip"] * [0, 1, 0], 1 if side == "left" else -1
        self._sole, self.ankle_height = sizes["balloffootlength"], sizes["lateralmalleolusheight"] + character.shoe
        self._ankle_to_ball = self._sole - ANKLE_ALONG_FOOT * sizes["footlength"]

    def span(self, knee_flexion: float) -> float:
        """From hip to ankle."""
        return math.sqrt(self.thigh**2 + self.shank**2 + 2 * self.thigh * self.shank * math.cos(knee_flexion))

    def to_ankle(self, pedals: np.ndarray, floor: np.ndarray | float) -> np.ndarray:
        """From the hip (..., 3), for pedals (..., 3) and a floor at these heights."""
        pitch = self._pitch(pedals, floor)
        cos, sin, ahead, up = np.cos(pitch), np.sin(pitch), self._ankle_to_ball, self.ankle_height
        return pedals - self.hip - np.stack([ahead * cos + up * sin, 0 * cos, ahead * sin - up * cos], axis=-1)

    def knee(self, to_ankle: np.ndarray) -> np.ndarray:
        """Where the knee is (..., 3), bent upwards."""
        length = np.linalg.norm(to_ankle, axis=-1, keepdims=True) + 1e-9
        line = to_ankle / length
        along = np.clip((self.thigh**2 - self.shank**2 + length**2) / (2 * length), -self.thigh, self.thigh)
        return self.hip + along * line + np.sqrt(self.thigh**2 - along**2) * line[..., ::-1] * [-1, 0, 1]

    def angles(self, pedal: np.ndarray, floor: float) -> dict[str, float]:
        """Degrees that put the foot on a pedal, or point the leg at one that is too far."""
        x, y, z = self.to_ankle(pedal, floor).tolist()
        cosine = (x * x + y * y + z * z - self.thigh**2 - self.shank**2) / (2 * self.thigh * self.shank)
        knee = math.acos(np.clip(cosine, math.cos(TIGHTEST_KNEE), math.cos(STRAIGHTEST_KNEE)))
        back, down = self.shank * math.sin(knee), self.thigh + self.shank * math.cos(knee)
        abduction = math.asin(np.clip(self._outward * y / down, -1, 1))
        hip = math.atan2(x, -z) + math.atan2(back, down * math.cos(abduction))
        ankle = float(self._pitch(pedal, floor)) - (hip - knee)
        radians = {"hip_flexion": hip, "hip_abduction": abduction, "knee_flexion": knee, "ankle_flexion": ankle}
        return {name: math.degrees(angle) for name, angle in radians.items()}

    def _pitch(self, pedals: np.ndarray, floor: np.ndarray | float) -> np.ndarray:
        """Of the sole. The heel stays on the floor unless the pedal is too high for that."""
        return np.arcsin(np.clip((pedals[..., 2] - floor) / self._sole, 0, math.sin(STEEPEST_SOLE)))
