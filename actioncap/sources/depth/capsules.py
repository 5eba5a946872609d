"""The hand and its forearm as convex pieces: tapered capsules on the bones of the one hand model."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from actioncap.body.hand import JOINT_NAMES, STANDARD_HAND, Hand, lateral_sign
from actioncap.body.skeleton import Hinge, Joint, Skeleton
from actioncap.geometry.transforms import Y, Z

FOREARM = len(JOINT_NAMES)
_FOREARM = Joint(
    "r_forearm",
    "r_wrist",
    np.eye(4),
    (Hinge("r_forearm_flexion", Y, (-75, 75)), Hinge("r_forearm_deviation", Z, (-35, 35))),
)
# Each end's place in the joint's frame and its radius, in millimetres: least squares on the standard hand's skin.
_CAPSULES = (
    ("wrist", (11, 12.5, 0.5, 18), (88, 21.5, -6.5, 12.5)),
    ("wrist", (12, 4.5, 2, 18), (88, 2, -2.5, 13)),
    ("wrist", (10.5, -5, 1.5, 17.5), (84, -17.5, -3, 12)),
    ("wrist", (19, -13.5, -4, 19), (76.5, -32.5, -7, 10.5)),
    ("wrist", (23.5, 10, -9.5, 16.5), (61, 27, -9.5, 15)),
    ("wrist", (92.5, 22, -6.5, 11.5), (81.5, -30.5, -6.5, 10.5)),
    ("thumb1", (-3.5, 1.5, 0, 19), (34, -3, -3, 13)),
    ("thumb2", (0, -1, -2.5, 11), (32.5, -1.5, -3.5, 8)),
    ("thumb3", (0.5, -1.5, -4.5, 9), (19, -0.5, -2.5, 7.5)),
    ("index1", (0, -1.5, -1, 9.5), (36, -0.5, -4.5, 8.5)),
    ("index2", (0.5, -0.5, -5, 9), (23.5, 0, -4, 7.5)),
    ("index3", (0.5, 0, -3.5, 8), (17, 0, -1.5, 6.5)),
    ("middle1", (0, 0.5, -4.5, 13), (42.5, 1, -4, 7.5)),
    ("middle2", (0, 1, -5, 9), (27, 0.5, -4, 7)),
    ("middle3", (0.5, 0.5, -3.5, 7.5), (19, 0.5, -1.5, 6.5)),
    ("ring1", (0, 1, -2.5, 11.5), (38, 0.5, -4, 7.5)),
    ("ring2", (0.5, 0, -4.5, 8), (25, -0.5, -4, 7)),
    ("ring3", (0.5, -0.5, -3.5, 7), (18.5, 0.5, -1.5, 6)),
    ("pinky1", (0, 1.5, -1, 8), (29.5, 0, -2, 6.5)),
    ("pinky2", (0, 0, -2.5, 7), (17, -0.5, -2.5, 6)),
    ("pinky3", (0, -0.5, -2, 6), (15, 0, -2, 5)),
    # Between a bare arm and a sleeve.
    ("forearm", (-7, 7, 0, 20), (-200, 8, 0, 38)),
    ("forearm", (-7, -7, 0, 20), (-200, -8, 0, 38)),
)
JOINTS = np.array([(*JOINT_NAMES, "forearm").index(name) for name, *_ in _CAPSULES])
_ENDS = np.array([ends for _, *ends in _CAPSULES]) / 1000
# The digit of each capsule from 0 (thumb) to 4, or -1. The ball of the thumb is part of the palm.
DIGIT_OF = np.where((JOINTS > 1) & (JOINTS < FOREARM), (JOINTS - 1) // 4, -1)


class Capsules(NamedTuple):
    joints: np.ndarray  # (n,) indices
    ends: np.ndarray  # (n, 2, 4) a place in the joint's frame and a radius, metres
    pairs: np.ndarray  # (m, 2) those that can run into each other

    @classmethod
    def of(cls, hand: Hand) -> "Capsules":
        scales = hand.scales_from(STANDARD_HAND)[JOINTS % FOREARM][:, [0, 1, 2, 2]]
        return cls(JOINTS, np.ascontiguousarray(_ENDS * (scales * [*lateral_sign(hand.side), 1])[:, None]), _PAIRS)


def with_forearm(hand: Hand) -> Skeleton:
    """The hand's joints and angles, and then the forearm's, which hangs from the wrist."""
    return Skeleton([*hand.skeleton.joints, _FOREARM if hand.side == "right" else _FOREARM.mirrored()])


def _can_meet(first: int, second: int) -> bool:
    """Fingers meet their neighbours and the thumb, and the digits' last bones meet the palm."""
    (one, other), bones = DIGIT_OF[[first, second]], (JOINTS[[first, second]] - 1) % 4
    if one < 0:
        return bool(other >= 0 and bones[1] == 2)
    return bool(other > one and (one == 0 or (other == one + 1 and bones.any())))


_PAIRS = np.array([pair for pair in combinations(range(len(JOINTS)), 2) if _can_meet(*pair)])
