"""A Unity humanoid's bones as keypoints and bodies. Unity is left-handed, with Y up and Z ahead."""

from collections.abc import Mapping

import numpy as np

from actioncap.body.hand import DIGIT_JOINTS, JOINT_NAMES, SIDES, STANDARD_HAND, Side
from actioncap.geometry.transforms import X, Y, Z, apply, make_pose, poses_from_rows, rotation_about

_MIRROR = make_pose(rotation=np.array([Z, -X, Y]))
_FINGERS, _PHALANGES = ("Thumb", "Index", "Middle", "Ring", "Little"), ("Proximal", "Intermediate", "Distal")
_ARM = ("Shoulder", "UpperArm", "LowerArm", "Hand")
_CHAINS = [
    ("Root", "Hips", "Spine", "Chest", "UpperChest", "Neck", "Head"),
    *(("Head", f"{side}Eye") for side in ("Left", "Right")),
    *(("UpperChest", *(side + bone for bone in _ARM)) for side in ("Left", "Right")),
    *(
        (f"{side}Hand", *(side + finger + phalanx for phalanx in _PHALANGES))
        for side in ("Left", "Right")
        for finger in _FINGERS
    ),
]
# Parents come before their children.
PARENTS = {child: chain[i] for chain in _CHAINS for i, child in enumerate(chain[1:])}
_OPTIONAL = {"Chest", "UpperChest", "Neck", "LeftShoulder", "RightShoulder"}
# At rest every bone has the avatar's axes, and the arms are stretched out sideways with the palms down.
_ALONG_THE_ARM = {"right": rotation_about(Z, -np.pi / 2), "left": rotation_about(Z, np.pi / 2)}
# From the head's bone to between the eyes of an avatar that has none, in metres.
EYES = np.array([0.08, 0.0, 0.06])


def poses_from_unity(rows: np.ndarray) -> np.ndarray:
    """Right-handed poses (n, 4, 4) from rows (n, 7). Both of a pose's frames are mirrored, so it stays a rotation."""
    return _MIRROR @ poses_from_rows(rows) @ _MIRROR.T


def parts_of(root: np.ndarray, bones: Mapping[str, np.ndarray]) -> tuple[dict[str, np.ndarray], dict[Side, np.ndarray]]:
    """The bodies and keypoints of a reading, from the poses of bones in their parents' frames."""
    placed = {"Root": root}
    for bone, parent in PARENTS.items():
        if parent in placed and (bone in bones or bone in _OPTIONAL):
            placed[bone] = placed[parent] @ bones[bone] if bone in bones else placed[parent]
    bodies, keypoints = {}, {}
    if "Head" in placed:
        eyes = [placed[eye][:3, 3] for eye in ("LeftEye", "RightEye") if eye in placed]
        between = np.mean(eyes, axis=0) if len(eyes) == 2 else apply(placed["Head"], EYES)
        bodies["head"] = make_pose(between, placed["Head"][:3, :3])
    for side in SIDES:
        parts = {"shoulder": "UpperArm", "elbow": "LowerArm"}
        if (points := _keypoints(side.title(), placed, bones)) is None:
            parts["wrist"] = "Hand"
        else:
            keypoints[side] = points
        for part, bone in parts.items():
            if (pose := placed.get(side.title() + bone)) is not None:
                bodies[f"{side[0]}_{part}"] = make_pose(pose[:3, 3], pose[:3, :3] @ _ALONG_THE_ARM[side])
    return bodies, keypoints


def _keypoints(side: str, placed: Mapping[str, np.ndarray], bones: Mapping[str, np.ndarray]) -> np.ndarray | None:
    """None for a hand with too few fingers to tell which way it is turned."""
    keypoints, fingers = np.full((len(JOINT_NAMES), 3), np.nan), 0
    for finger, joints, lengths in zip(_FINGERS, DIGIT_JOINTS, STANDARD_HAND.bones, strict=True):
        names = [side + finger + phalanx for phalanx in _PHALANGES]
        if names[-1] in placed:
            # No tip is sent. At rest the last bone goes on as the one before it, at the usual share of its length.
            tip = apply(placed[names[-1]], bones[names[-1]][:3, 3] * lengths[2] / lengths[1])
            keypoints[0], keypoints[joints] = placed[f"{side}Hand"][:3, 3], [*(placed[n][:3, 3] for n in names), tip]
            fingers += 1
    return keypoints if fingers > 1 else None
