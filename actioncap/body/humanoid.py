"""The H-Anim skeleton of a person with given ANSUR II measurements.

With all angles zero the body stands upright, arms hanging and palms to the thighs. Every frame above the wrists then
has X forward, Y left and Z up. The root lies between the hip joints. docs/bodies.md gives the sources of the limits.
"""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from actioncap.body.hand import Hand
from actioncap.body.skeleton import Hinge, Joint, Skeleton
from actioncap.geometry.transforms import X, Y, Z, frame_from_xy, make_pose

# ANSUR measured landmarks on the skin. These place the joint centres, as shares of stature.
SHOULDER_BELOW_ACROMION = 0.022
ELBOW_ABOVE_RADIALE = 0.006
HIP_ABOVE_TROCHANTER, HIP_ABOVE_SEAT = 0.004, 0.052
NECK_BELOW_CERVICALE = 0.006
# The shoulder joints lie this share of the biacromial breadth apart.
SHOULDERS_TO_BREADTH = 0.89
# Each vertebral joint: its height as a share of hip to neck, its depth as a share of stature, its share of a bend.
SPINE = {
    "vl5": (0.16, -0.016, 0.3),
    "vl2": (0.28, -0.010, 0.3),
    "vt11": (0.42, -0.008, 0.2),
    "vt6": (0.68, -0.01, 0.2),
}
# Degrees. Between these, a girdle rises as far as the person's overhead reach needs.
SHRUGS = (30, 50)
# Two helper bones spread the twist of the arm along the skin.
UPPERARM_TWIST, FOREARM_TWIST = -0.6, 0.55
# The right hand in the forearm's frame.
STRAIGHT_WRIST = frame_from_xy(-Z, X)

_PELVIS_TILT = Hinge("pelvis_tilt", Y, (-10, 45))
_TRUNK = (
    Hinge("trunk_flexion", Y, (-25, 80)),
    Hinge("trunk_bend", X, (-35, 35)),
    Hinge("trunk_rotation", Z, (-45, 45)),
)
_NECK = (Hinge("neck_rotation", Z, (-60, 60)), Hinge("neck_flexion", Y, (-45, 45)), Hinge("neck_bend", X, (-45, 45)))
_EYE = (Hinge("r_eye_adduction", Z, (-35, 35)), Hinge("r_eye_depression", Y, (-25, 35)))
_PROTRACTION = Hinge("r_girdle_protraction", Z, (-20, 25))
_SHOULDER = (
    Hinge("r_shoulder_flexion", -Y, (-60, 180)),
    Hinge("r_shoulder_abduction", -X, (-40, 150)),
    Hinge("r_shoulder_rotation", Z, (-90, 70)),
)
_ELBOW = (Hinge("r_elbow_flexion", -Y, (0, 150)),)
_WRIST = (
    Hinge("r_forearm_pronation", -X, (-80, 80)),
    Hinge("r_wrist_flexion", Y, (-70, 80)),
    Hinge("r_wrist_deviation", Z, (-30, 20)),
)
_HIP = (Hinge("r_hip_flexion", -Y, (-20, 120)), Hinge("r_hip_abduction", -X, (-30, 45)))
_KNEE = (Hinge("r_knee_flexion", Y, (0, 135)),)
_ANKLE = (Hinge("r_ankle_flexion", -Y, (-50, 20)),)


def hip_height(measurements: Mapping[str, float]) -> float:
    """Of the joints, barefoot. The trochanter is hard to find under flesh, so the sitting height has an equal say."""
    stature = measurements["stature"]
    standing = measurements["trochanterionheight"] + HIP_ABOVE_TROCHANTER * stature
    return (standing + stature - measurements["sittingheight"] + HIP_ABOVE_SEAT * stature) / 2


def humanoid(measurements: Mapping[str, float], right_hand: Hand) -> Skeleton:
    stature, hip = measurements["stature"], hip_height(measurements)
    neck = measurements["cervicaleheight"] - NECK_BELOW_CERVICALE * stature
    shoulder = measurements["acromialheight"] - SHOULDER_BELOW_ACROMION * stature
    elbow = measurements["acromialheight"] - measurements["acromionradialelength"] + ELBOW_ABOVE_RADIALE * stature
    wrist = elbow - measurements["radialestylionlength"]
    eye = stature - measurements["sittingheight"] + measurements["eyeheightsitting"]
    arm = np.array([0.007 * stature, -SHOULDERS_TO_BREADTH / 2 * measurements["biacromialbreadth"], 0.0])
    leg = np.array([0.0, -0.275 * measurements["hipbreadth"], 0.0])
    collar = np.array([0.009 * stature, -0.0135 * stature, shoulder + 0.013 * stature])
    overhead = hip - HIP_ABOVE_SEAT * stature + measurements["overheadfingertipreachsitting"]
    shrug = _shrug(arm + Z * shoulder - collar, overhead - right_hand.length - (shoulder - wrist) - collar[2])
    joints: list[Joint] = []
    places: dict[str | None, np.ndarray] = {None: Z * hip}

    def add(name: str, parent: str | None, place: np.ndarray, hinges: tuple[Hinge, ...] = (), gain: float = 1) -> None:
        places[name] = place
        shared = tuple(replace(hinge, gain=gain) for hinge in hinges)
        joints.append(Joint(name, parent, make_pose(place - places[parent]), shared))

    # The pelvis tilts over thighs that stay put.
    add("humanoid_root", None, Z * hip, (_PELVIS_TILT,))
    add("sacroiliac", "humanoid_root", Z * (hip + 0.03 * stature))
    below = "humanoid_root"
    for name, (height, depth, share) in SPINE.items():
        add(name, below, np.array([depth * stature, 0, hip + height * (neck - hip)]), _TRUNK, share)
        below = name
    add("vc7", below, Z * neck, _NECK, 0.5)
    add("skullbase", "vc7", np.array([0.022 * stature, 0, neck + 0.41 * (stature - neck)]), _NECK, 0.5)

    middle = len(joints)
    eyeball = np.array([0.067 * stature, -measurements["interpupillarybreadth"] / 2, eye])
    add("r_eyeball_joint", "skullbase", eyeball, _EYE)
    add("r_sternoclavicular", below, collar, (_PROTRACTION, Hinge("r_girdle_elevation", -X, (-10, shrug))))
    add("r_shoulder", "r_sternoclavicular", arm + Z * shoulder, _SHOULDER)
    add("r_upperarm_twist", "r_shoulder", arm + Z * (0.8 * shoulder + 0.2 * elbow), _SHOULDER[2:], UPPERARM_TWIST)
    add("r_elbow", "r_shoulder", arm + Z * elbow, _ELBOW)
    add("r_forearm_twist", "r_elbow", arm + Z * (elbow + wrist) / 2, (replace(_WRIST[0], axis=Z),), FOREARM_TWIST)
    joints.append(Joint("r_wrist", "r_elbow", make_pose(Z * (wrist - elbow), STRAIGHT_WRIST), _WRIST))
    joints.extend(right_hand.skeleton.joints[1:])
    add("r_hip", "sacroiliac", leg + Z * hip, _HIP)
    joints[-1] = replace(joints[-1], hinges=(replace(_PELVIS_TILT, gain=-1.0), *_HIP))
    add("r_knee", "r_hip", leg + Z * measurements["lateralfemoralepicondyleheight"], _KNEE)
    add("r_ankle", "r_knee", leg + Z * measurements["lateralmalleolusheight"], _ANKLE)
    return Skeleton(joints + [joint.mirrored() for joint in joints[middle:]])


def _shrug(girdle: np.ndarray, height: float) -> float:
    """The degrees of elevation that lift the shoulder, at `girdle` (3,) from its pivot, to `height` above the pivot."""
    _, across, up = girdle
    raised = math.asin(np.clip(height / math.hypot(across, up), -1, 1))
    return float(np.clip(math.degrees(raised - math.atan2(up, -across)), *SHRUGS))
