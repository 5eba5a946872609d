"""Rapid Upper Limb Assessment (McAtamney and Corlett 1993). An angle on a limit takes the lower score."""

from typing import NamedTuple

import numpy as np

from actioncap.ergonomics.angles import Angles, passed
from actioncap.ergonomics.exertion import Exertion
from actioncap.ergonomics.settings import Settings

# By upper arm, lower arm, wrist and wrist twist.
TABLE_A = np.array(
    [
        [1, 2, 2, 2, 2, 3, 3, 3],
        [2, 2, 2, 2, 3, 3, 3, 3],
        [2, 3, 3, 3, 3, 3, 4, 4],
        [2, 3, 3, 3, 3, 4, 4, 4],
        [3, 3, 3, 3, 3, 4, 4, 4],
        [3, 4, 4, 4, 4, 4, 5, 5],
        [3, 3, 4, 4, 4, 4, 5, 5],
        [3, 4, 4, 4, 4, 4, 5, 5],
        [4, 4, 4, 4, 4, 5, 5, 5],
        [4, 4, 4, 4, 4, 5, 5, 5],
        [4, 4, 4, 4, 4, 5, 5, 5],
        [4, 4, 4, 5, 5, 5, 6, 6],
        [5, 5, 5, 5, 5, 6, 6, 7],
        [5, 6, 6, 6, 6, 7, 7, 7],
        [6, 6, 6, 7, 7, 7, 7, 8],
        [7, 7, 7, 7, 7, 8, 8, 9],
        [8, 8, 8, 8, 8, 9, 9, 9],
        [9, 9, 9, 9, 9, 9, 9, 9],
    ],
    np.int8,
).reshape(6, 3, 4, 2)
# By neck, trunk and legs.
TABLE_B = np.array(
    [
        [1, 3, 2, 3, 3, 4, 5, 5, 6, 6, 7, 7],
        [2, 3, 2, 3, 4, 5, 5, 5, 6, 7, 7, 7],
        [3, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 7],
        [5, 5, 5, 6, 6, 7, 7, 7, 7, 7, 8, 8],
        [7, 7, 7, 7, 7, 8, 8, 8, 8, 8, 8, 8],
        [8, 8, 8, 8, 8, 8, 8, 9, 9, 9, 9, 9],
    ],
    np.int8,
).reshape(6, 6, 2)
# By the arm's score and the body's.
TABLE_C = np.array(
    [
        [1, 2, 3, 3, 4, 5, 5],
        [2, 2, 3, 4, 4, 5, 5],
        [3, 3, 3, 4, 4, 5, 6],
        [3, 3, 3, 4, 5, 6, 6],
        [4, 4, 4, 5, 6, 7, 7],
        [4, 4, 5, 6, 6, 7, 7],
        [5, 5, 6, 6, 7, 7, 7],
        [5, 5, 6, 7, 7, 7, 7],
    ],
    np.int8,
)
# The highest score of each action level.
LEVELS = (2, 4, 6, 7)


class Segments(NamedTuple):
    """Scores from 1 up."""

    upper_arm: np.ndarray
    lower_arm: np.ndarray
    wrist: np.ndarray
    wrist_twist: np.ndarray
    neck: np.ndarray
    trunk: np.ndarray
    legs: np.ndarray


def score(angles: Angles, exertion: Exertion, settings: Settings) -> np.ndarray:
    """The grand score (..., 2, frames) of each side."""
    arm_used, body_used = exertion.arm_static | exertion.repeated, exertion.body_static | exertion.body_repeated
    on_arm = arm_used + force_points(exertion.forces, arm_used, exertion.shock)
    on_body = body_used + force_points(exertion.forces.sum(axis=0), body_used, exertion.shock[0] | exertion.shock[1])
    return grand_score(segments(angles, exertion, settings), on_arm, on_body)


def grand_score(parts: Segments, on_arm: np.ndarray, on_body: np.ndarray) -> np.ndarray:
    """With the points for muscle use and force that each group gets."""
    arm = TABLE_A[parts.upper_arm - 1, parts.lower_arm - 1, parts.wrist - 1, parts.wrist_twist - 1] + on_arm
    body = TABLE_B[parts.neck - 1, parts.trunk - 1, parts.legs - 1] + on_body
    return TABLE_C[np.minimum(arm, 8) - 1, np.minimum(body, 7) - 1]


def force_points(kilograms: np.ndarray, sustained: np.ndarray, shock: np.ndarray) -> np.ndarray:
    return np.where(shock, 3, (kilograms >= 2) * (1 + passed(kilograms, 10) + sustained)).astype(np.int8)


def segments(angles: Angles, exertion: Exertion, settings: Settings) -> Segments:
    upper_arm = upper_arm_base(angles) + passed(angles.shoulder_rise, settings.shoulder_raised)
    upper_arm = upper_arm + passed(angles.arm_abduction, settings.abducted) - exertion.arm_supported
    astray = (angles.hand_across > settings.across_midline) | (angles.hand_aside > settings.out_to_side)
    wrist = 1 + passed(abs(angles.wrist_flexion), settings.wrist_neutral, 15)
    neck = np.where(angles.neck_flexion < -settings.neck_extended, 4, 1 + passed(angles.neck_flexion, 10, 20))
    erect = (abs(angles.trunk_flexion) <= settings.upright) & (not exertion.seated)
    at_ease = erect | (exertion.back_supported & (angles.trunk_flexion <= settings.upright))
    trunk = np.where(at_ease, 1, 2 + passed(angles.trunk_flexion, 20, 60))
    return Segments(
        np.maximum(upper_arm, 1),
        lower_arm_base(angles) + astray,
        wrist + passed(abs(angles.wrist_deviation), settings.wrist_deviated),
        1 + passed(abs(angles.forearm_pronation), settings.wrist_twisted),
        neck + (abs(angles.neck_twist) > settings.neck_twisted) + (abs(angles.neck_bend) > settings.neck_side_bent),
        trunk
        + (abs(angles.trunk_twist) > settings.trunk_twisted)
        + (abs(angles.trunk_bend) > settings.trunk_side_bent),
        np.full(angles.trunk_flexion.shape[-1], 2 - (exertion.feet_supported and settings.unstable == "no")),
    )


def upper_arm_base(angles: Angles) -> np.ndarray:
    return 1 + passed(angles.arm_flexion, 20, 45, 90) + (angles.arm_flexion < -20)


def lower_arm_base(angles: Angles) -> np.ndarray:
    return 1 + passed(abs(angles.elbow_flexion - 80), 20)
