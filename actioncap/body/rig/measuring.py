"""ANSUR II's measurements of a rig: from its joints and its skin where they tell, and to scale where they don't."""

from collections.abc import Iterable, Mapping

import numpy as np
from scipy.spatial import ConvexHull

from actioncap.body.anthropometry import Sex, survey
from actioncap.body.hand import STANDARD_BREADTH, Hand
from actioncap.body.humanoid import (
    ELBOW_ABOVE_RADIALE,
    HIP_ABOVE_SEAT,
    HIP_ABOVE_TROCHANTER,
    NECK_BELOW_CERVICALE,
    SHOULDER_BELOW_ACROMION,
    SHOULDERS_TO_BREADTH,
    SPINE,
)
from actioncap.body.skeleton import Skeleton
from actioncap.body.skin import Skin
from actioncap.geometry.transforms import Z, apply, invert, make_pose

# The survey speaks for these statures, in metres. Beyond them its nearest body is scaled.
SURVEYED = (1.4, 2.0)
# Heights of the tapes round the trunk, as shares of the way from the hips to the shoulders.
_TRUNK_TAPES = {"chest": 0.72, "waist": 0.27, "buttock": 0.0}
# Each tape round a limb: the segment's two ends, and how far down it lies.
_LIMB_TAPES = {
    "thighcircumference": ("r_hip", "r_knee", 0.33),
    "calfcircumference": ("r_knee", "r_ankle", 0.3),
    "bicepscircumferenceflexed": ("r_shoulder", "r_elbow", 0.55),
    "forearmcircumferenceflexed": ("r_elbow", "r_wrist", 0.25),
    "wristcircumference": ("r_elbow", "r_wrist", 0.93),
}
_TWISTS = {"r_shoulder": "r_upperarm_twist", "r_elbow": "r_forearm_twist"}


def from_joints(sex: Sex, stature: float, sole: float, poses: Mapping[str, np.ndarray], hand: Hand) -> dict[str, float]:
    """All measurements, with the limbs straightened. `sole` is the height of the soles in the frame of `poses`."""
    surveyed = float(np.clip(stature, *SURVEYED))
    usual, size = survey(sex).complete({"stature": surveyed}), stature / surveyed

    def span(first: str, second: str) -> float:
        return float(np.linalg.norm(poses[first][:3, 3] - poses[second][:3, 3]))

    ankle = float(poses["r_ankle"][2, 3] - sole)
    knee = ankle + span("r_knee", "r_ankle")
    hip = knee + span("r_hip", "r_knee")
    taller_seated = stature - hip + HIP_ABOVE_SEAT * stature - usual["sittingheight"] * size
    known = {
        "stature": stature,
        "lateralmalleolusheight": ankle,
        "lateralfemoralepicondyleheight": knee,
        "trochanterionheight": hip - HIP_ABOVE_TROCHANTER * stature,
        "acromialheight": hip + float(poses["r_shoulder"][2, 3]) + SHOULDER_BELOW_ACROMION * stature,
        "cervicaleheight": hip + float(poses["vc7"][2, 3]) + NECK_BELOW_CERVICALE * stature,
        "sittingheight": usual["sittingheight"] * size + taller_seated,
        "eyeheightsitting": usual["eyeheightsitting"] * size + taller_seated,
        "biacromialbreadth": span("r_shoulder", "l_shoulder") / SHOULDERS_TO_BREADTH,
        "acromionradialelength": span("r_shoulder", "r_elbow")
        + (SHOULDER_BELOW_ACROMION + ELBOW_ABOVE_RADIALE) * stature,
        "radialestylionlength": span("r_elbow", "r_wrist"),
        "handlength": hand.length,
    }
    if not hand.mitten:
        known["handbreadth"] = hand.girth * STANDARD_BREADTH
    return {name: value * size ** (3 if name == "weight" else 1) for name, value in usual.items()} | known


def from_skin(skin: Skin, skeleton: Skeleton) -> dict[str, float]:
    """Girths and breadths, as far as the skin goes round the body there."""
    bind, found = dict(zip(skeleton.names, skin.bind, strict=True)), {}

    def owned(joints: Iterable[str]) -> np.ndarray:
        return (skin.weights * np.isin(skin.joints, [skeleton.index[joint] for joint in joints])).sum(axis=1) > 0.5

    trunk = owned(["humanoid_root", *SPINE, "r_hip", "l_hip", "r_sternoclavicular", "l_sternoclavicular"])
    for part, share in _TRUNK_TAPES.items():
        if (ring := _section(skin, trunk, make_pose(Z * share * bind["r_shoulder"][2, 3]))) is not None:
            breadth = "hipbreadth" if part == "buttock" else f"{part}breadth"
            found[f"{part}depth"], found[breadth] = np.ptp(ring, axis=0).tolist()
            found[f"{part}circumference"] = float(ConvexHull(ring).area)  # in two dimensions, the perimeter
    for name, (near, far, share) in _LIMB_TAPES.items():
        plane = make_pose((1 - share) * bind[near][:3, 3] + share * bind[far][:3, 3], bind[near][:3, :3])
        if (ring := _section(skin, owned([near, _TWISTS.get(near, near), far]), plane)) is not None:
            found[name] = float(ConvexHull(ring).area)
    if len(foot := skin.vertices[owned(["r_ankle"])]) > 3:
        found["footlength"], found["footbreadthhorizontal"] = np.ptp(foot[:, :2], axis=0).tolist()
    return found


def _section(skin: Skin, owned: np.ndarray, plane: np.ndarray) -> np.ndarray | None:
    """Points (n, 2) where the edges at some vertices cross a pose's XY plane, if they span an area."""
    edges = np.vstack(list(skin.faces.values()))[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    start, end = apply(invert(plane), skin.vertices)[edges[owned[edges].any(axis=1)].T]
    cut = (start[:, 2] < 0) != (end[:, 2] < 0)
    ring = (start[cut] + (end - start)[cut] * (start[cut, 2:] / (start - end)[cut, 2:]))[:, :2]
    return ring if len(ring) > 2 and np.linalg.matrix_rank(ring - ring[0], tol=1e-5) == 2 else None
