"""Rapid Entire Body Assessment (Hignett and McAtamney 2000). An angle on a limit takes the lower score."""

from typing import NamedTuple

import numpy as np

from actioncap.ergonomics.angles import Angles, passed
from actioncap.ergonomics.exertion import Exertion
from actioncap.ergonomics.rula import lower_arm_base, upper_arm_base
from actioncap.ergonomics.settings import Settings

# By trunk, neck and legs.
TABLE_A = np.array(
    [
        [1, 2, 3, 4, 1, 2, 3, 4, 3, 3, 5, 6],
        [2, 3, 4, 5, 3, 4, 5, 6, 4, 5, 6, 7],
        [2, 4, 5, 6, 4, 5, 6, 7, 5, 6, 7, 8],
        [3, 5, 6, 7, 5, 6, 7, 8, 6, 7, 8, 9],
        [4, 6, 7, 8, 6, 7, 8, 9, 7, 8, 9, 9],
    ],
    np.int8,
).reshape(5, 3, 4)
# By upper arm, lower arm and wrist.
TABLE_B = np.array(
    [
        [1, 2, 2, 1, 2, 3],
        [1, 2, 3, 2, 3, 4],
        [3, 4, 5, 4, 5, 5],
        [4, 5, 5, 5, 6, 7],
        [6, 7, 8, 7, 8, 8],
        [7, 8, 8, 8, 9, 9],
    ],
    np.int8,
).reshape(6, 2, 3)
# By the body's score and the arm's.
TABLE_C = np.array(
    [
        [1, 1, 1, 2, 3, 3, 4, 5, 6, 7, 7, 7],
        [1, 2, 2, 3, 4, 4, 5, 6, 6, 7, 7, 8],
        [2, 3, 3, 3, 4, 5, 6, 7, 7, 8, 8, 8],
        [3, 4, 4, 4, 5, 6, 7, 8, 8, 9, 9, 9],
        [4, 4, 4, 5, 6, 7, 8, 8, 9, 9, 9, 9],
        [6, 6, 6, 7, 8, 8, 9, 9, 10, 10, 10, 10],
        [7, 7, 7, 8, 9, 9, 9, 10, 10, 11, 11, 11],
        [8, 8, 8, 9, 10, 10, 10, 10, 10, 11, 11, 11],
        [9, 9, 9, 10, 10, 10, 11, 11, 11, 12, 12, 12],
        [10, 10, 10, 11, 11, 11, 11, 12, 12, 12, 12, 12],
        [11, 11, 11, 11, 12, 12, 12, 12, 12, 12, 12, 12],
        [12, 12, 12, 12, 12, 12, 12, 12, 12, 12, 12, 12],
    ],
    np.int8,
)
# The highest score of each action level.
LEVELS = (1, 3, 7, 10, 15)


class Segments(NamedTuple):
    """Scores from 1 up."""

    trunk: np.ndarray
    neck: np.ndarray
    legs: np.ndarray
    upper_arm: np.ndarray
    lower_arm: np.ndarray
    wrist: np.ndarray


def score(angles: Angles, exertion: Exertion, settings: Settings) -> np.ndarray:
    """The final score (..., 2, frames) of each side."""
    load = load_points(exertion.forces.sum(axis=0), exertion.shock[0] | exertion.shock[1])
    static, unsteady = exertion.body_static | exertion.arm_static.any(axis=0), settings.unstable == "yes"
    activity = static.astype(np.int8) + exertion.repeated.any(axis=0) + (exertion.rapid | unsteady)
    return final_score(segments(angles, exertion, settings), load, exertion.coupling, activity)


def final_score(parts: Segments, load: np.ndarray, coupling: np.ndarray, activity: np.ndarray) -> np.ndarray:
    body = TABLE_A[parts.trunk - 1, parts.neck - 1, parts.legs - 1] + load
    arm = TABLE_B[parts.upper_arm - 1, parts.lower_arm - 1, parts.wrist - 1] + coupling
    return TABLE_C[body - 1, arm - 1] + activity


def load_points(kilograms: np.ndarray, shock: np.ndarray) -> np.ndarray:
    return passed(kilograms, 10) + (kilograms >= 5) + shock


def segments(angles: Angles, exertion: Exertion, settings: Settings) -> Segments:
    trunk = 1 + passed(abs(angles.trunk_flexion), settings.upright, 20) + (angles.trunk_flexion > 60)
    neck = 1 + passed(angles.neck_flexion, 20) + (angles.neck_flexion < -settings.neck_extended)
    knees = passed(angles.knee_flexion.max(axis=-2, keepdims=True), 30, 60) * (not exertion.seated)
    turned = (angles.arm_abduction > settings.abducted) | (abs(angles.arm_rotation) > settings.arm_rotated)
    # Gravity assists an arm that is forward of the trunk only because the trunk is bowed.
    assisted = (angles.arm_elevation <= settings.arm_hanging) & (angles.trunk_flexion > 20) & (angles.arm_flexion > 20)
    upper_arm = upper_arm_base(angles) + turned + (angles.shoulder_rise > settings.shoulder_raised)
    deviated = abs(angles.wrist_deviation) > settings.wrist_deviated
    trunk_askew = (abs(angles.trunk_twist) > settings.trunk_twisted) | (
        abs(angles.trunk_bend) > settings.trunk_side_bent
    )
    neck_askew = (abs(angles.neck_twist) > settings.neck_twisted) | (abs(angles.neck_bend) > settings.neck_side_bent)
    return Segments(
        trunk + trunk_askew,
        neck + neck_askew,
        1 + (settings.unstable == "yes") + knees,
        np.maximum(upper_arm - (exertion.arm_supported | assisted), 1),
        lower_arm_base(angles),
        1
        + passed(abs(angles.wrist_flexion), 15)
        + (deviated | (abs(angles.forearm_pronation) > settings.wrist_twisted)),
    )
