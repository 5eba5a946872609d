"""The one hand model: 21 joints in MediaPipe's order, turned by 22 angles.

The hand's frame has its origin at the wrist, X towards the middle knuckle and Z out of the back of the hand. Y points
to the thumb of a right hand; a left hand is its mirror image in Y, and the same angles give the mirrored posture.
Every finger bone has X along it and Z out of its back, the side of the nail.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from actioncap.body.skeleton import Hinge, Joint, Skeleton
from actioncap.geometry.transforms import X, Y, Z, frame_from_xy, make_pose

Side = Literal["right", "left"]
SIDES: tuple[Side, ...] = ("right", "left")
DIGITS = ("thumb", "index", "middle", "ring", "pinky")
JOINT_NAMES = ("wrist", *(f"{digit}{part}" for digit in DIGITS for part in ("1", "2", "3", "_distal_tip")))
DIGIT_JOINTS = np.arange(1, 21).reshape(5, 4)
BASES, TIPS = DIGIT_JOINTS[:, 0], DIGIT_JOINTS[:, 3]

# A hand of ANSUR II's mean size over both sexes, with joint centres placed to suit the skin.
STANDARD_LENGTH, STANDARD_BREADTH = 0.187, 0.083
_STANDARD_BASES = np.array([[30, 22, -7], [92, 25, -4], [91, 0, 0], [86, -19, 0], [77, -36, -4]]) / 1000
_STANDARD_BONES = np.array([[34, 33, 26], [36.5, 23.5, 24], [43, 27, 26], [38.5, 25, 25], [30, 17, 20.5]]) / 1000
# With its angles at zero, the thumb is half way through its range, nail outwards.
THUMB_NAIL = np.array([0.0, 1.0, 0.2])
_THUMB_AXIS = np.array([0.72, 0.5, -0.48])
THUMB_REST = frame_from_xy(_THUMB_AXIS, np.cross(THUMB_NAIL, _THUMB_AXIS))
# Where a held object's middle lies, in hand lengths. It makes one grasp pose serve hands of any size.
_GRIP_CENTRE = np.array([0.55, 0.05, -0.25])

# Limits are clinical norms (docs/bodies.md). The thumb's base spans them about its rest direction.
_THUMB_HINGES = (
    (("flexion", Y, (-35, 40)), ("abduction", Z, (-35, 30)), ("rotation", -X, (-20, 45))),
    (("spread", Z, (-15, 15)), ("flexion", Y, (-10, 55))),
    (("flexion", Y, (-15, 80)),),
)
_FINGER_HINGES = (
    (("flexion", Y, (-45, 90)), ("spread", Z, (-25, 25))),
    (("flexion", Y, (0, 100)),),
    (("flexion", Y, (0, 80)),),
)


def lateral_sign(side: Side) -> np.ndarray:
    """The factors (3,) that turn a right hand's coordinates into this side's."""
    return np.array([1.0, 1.0 if side == "right" else -1.0, 1.0])


@dataclass(frozen=True, eq=False)
class Hand:
    """One person's hand. Dimensions are in metres, and given as for a right hand on either side."""

    side: Side
    bases: np.ndarray  # (5, 3) the first joint of each digit, in the hand's frame
    bones: np.ndarray  # (5, 3) lengths, from base to tip
    stiff: frozenset[str] = frozenset()  # joints that a rig lacks, such as `index3`: their angles do nothing
    mitten: bool = False  # all fingers do as the index finger does

    @classmethod
    def of_size(cls, side: Side, length: float = STANDARD_LENGTH, breadth: float | None = None) -> "Hand":
        along = length / STANDARD_LENGTH
        across = along if breadth is None else breadth / STANDARD_BREADTH
        return cls(side, _STANDARD_BASES * [along, across, across], _STANDARD_BONES * along)

    @cached_property
    def length(self) -> float:
        """From the wrist to the tip of the straight middle finger."""
        return float(self.bases[2, 0] + self.bones[2].sum())

    @cached_property
    def girth(self) -> float:
        """How thick the hand is beside the standard one, judged by the distance across its knuckles."""
        return float((self.bases[1, 1] - self.bases[4, 1]) / (_STANDARD_BASES[1, 1] - _STANDARD_BASES[4, 1]))

    @cached_property
    def grip(self) -> np.ndarray:
        """The grip frame in the hand's: the same axes, at the middle of a held object."""
        return make_pose(_GRIP_CENTRE * lateral_sign(self.side) * self.length)

    @cached_property
    def skeleton(self) -> Skeleton:
        joints = [Joint("r_wrist", None, np.eye(4))]
        for digit, base, bones in zip(DIGITS, self.bases, self.bones, strict=True):
            thumb = digit == "thumb"
            parent, rest = "r_wrist", make_pose(base, THUMB_REST if thumb else None)
            for number, hinges in enumerate(_THUMB_HINGES if thumb else _FINGER_HINGES):
                name = f"r_{digit}{number + 1}"
                named = tuple(Hinge(f"{name}_{motion}", axis, limits) for motion, axis, limits in hinges)
                joints.append(Joint(name, parent, rest, self._as_rigged(named, digit, number + 1)))
                parent, rest = name, make_pose(X * bones[number])
            joints.append(Joint(f"r_{digit}_distal_tip", parent, rest))
        return Skeleton(joints if self.side == "right" else [joint.mirrored() for joint in joints])

    def _as_rigged(self, hinges: tuple[Hinge, ...], digit: str, number: int) -> tuple[Hinge, ...]:
        """Every hand has all the angles, whether or not they move it."""
        idle = tuple(replace(hinge, gain=0.0) for hinge in hinges)
        if f"{digit}{number}" in self.stiff:
            return idle
        if self.mitten and digit in DIGITS[2:]:
            return idle + tuple(replace(hinge, angle=hinge.angle.replace(digit, "index")) for hinge in hinges)
        return hinges

    def scales_from(self, other: "Hand") -> np.ndarray:
        """The factors (21, 3) that take points in each joint's frame from another hand's skin to this one's."""
        along = np.append(self.bases[2, 0] / other.bases[2, 0], (self.bones / other.bones)[:, [0, 1, 2, 2]])
        across = math.dist(*self.bases[[1, 4]]) / math.dist(*other.bases[[1, 4]])
        return np.column_stack([along, np.full((len(along), 2), across)])

    def keypoints(self, wrist: np.ndarray, angles: np.ndarray) -> np.ndarray:
        """Joint positions (..., 21, 3) for postures (..., 22)."""
        return self.skeleton.frames(wrist, angles)[..., :3, 3]


STANDARD_HAND = Hand.of_size("right")
ANGLE_NAMES = tuple(name.removeprefix("r_") for name in STANDARD_HAND.skeleton.angle_names)


def palm_pose(keypoints: np.ndarray, side: Side) -> np.ndarray:
    """The hand's frame (..., 4, 4) from keypoints (..., 21, 3), of which it needs the wrist and three knuckles."""
    wrist, index, middle, pinky = (keypoints[..., joint, :] for joint in (0, *BASES[[1, 2, 4]]))
    return make_pose(wrist, frame_from_xy(middle - wrist, (index - pinky) * lateral_sign(side)[1]))
