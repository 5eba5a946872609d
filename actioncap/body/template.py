"""MakeHuman's mesh as baked at build time, and the frames of its bones."""

import math
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from actioncap.body.anthropometry import Sex
from actioncap.body.hand import BASES, DIGIT_JOINTS, JOINT_NAMES, THUMB_NAIL, palm_pose
from actioncap.body.humanoid import FOREARM_TWIST
from actioncap.geometry.transforms import MIRROR_Y, X, Y, Z, apply, frame_from_xy, invert, make_pose, rotation_about
from actioncap.resources import BUILT_ASSETS

PARTS = ("skin", "suit", "eyes")
TRUNK_BONES = ("humanoid_root", "vl5", "vl2", "vt11", "vt6", "vc7", "r_sternoclavicular", "l_sternoclavicular")
# The joint at the far end of each limb bone, and the one at its near end.
LIMB_SPANS = {
    "shoulder": ("shoulder", "elbow"),
    "upperarm_twist": ("shoulder", "elbow"),
    "elbow": ("elbow", "wrist"),
    "forearm_twist": ("elbow", "wrist"),
    "hip": ("hip", "knee"),
    "knee": ("knee", "ankle"),
}
# MakeHuman pivots its fingers near their webs. Real knuckles lie further back and deeper: shares of the palm's length.
_KNUCKLE_SHIFTS = np.array([[-0.07, -0.02, -0.03]] + [[-0.09, 0.0, -0.04]] * 4)


@dataclass(frozen=True, eq=False)
class Template:
    """One sex's body with its arms spread; metres, X forward, Z up, the hips' midpoint at the origin."""

    vertices: np.ndarray  # (v, 3)
    frames: dict[str, np.ndarray]  # the pose of each joint, with the axes that the skeleton gives it
    morphs: dict[str, np.ndarray]  # (2, v, 3) the offsets that shrink and that swell each girth
    faces: dict[str, np.ndarray]  # (f, 3) for each part
    bones: list[str]
    influences: np.ndarray  # (v, 4) indices into `bones`, strongest first
    weights: np.ndarray  # (v, 4)

    def part(self, vertices: np.ndarray) -> "Template":
        """With only some vertices (n,), and no faces."""
        own = {name: getattr(self, name)[vertices] for name in ("vertices", "influences", "weights")}
        return replace(self, morphs={name: own[:, vertices] for name, own in self.morphs.items()}, faces={}, **own)

    @cached_property
    def shares(self) -> np.ndarray:
        """The weights (v, bones)."""
        shares = np.zeros((len(self.vertices), len(self.bones)))
        np.add.at(shares, (np.arange(len(shares))[:, None], self.influences), self.weights)
        return shares

    @cached_property
    def unbinding(self) -> np.ndarray:
        """The inverse (bones, 4, 4) of each bone's frame."""
        return invert(np.array([self.frames.get(bone, np.eye(4)) for bone in self.bones]))

    @cached_property
    def places(self) -> dict[str, list[float]]:
        return {name: pose[:3, 3].tolist() for name, pose in self.frames.items()}

    @cached_property
    def sole(self) -> float:
        return float(self.vertices[:, 2].min())

    @cached_property
    def crown(self) -> float:
        return float(self.vertices[:, 2].max())

    @cached_property
    def foot_length(self) -> float:
        return float(np.ptp(self.vertices[self.vertices[:, 2] < self.places["r_ankle"][2], 0]))


@cache
def template(sex: Sex) -> Template:
    with np.load(BUILT_ASSETS / "human.npz", allow_pickle=False) as file:
        baked = dict(file)
    count, points = len(baked["weights"]), baked[sex].astype(float)
    names = baked["centres"].tolist()
    points -= points[count + names.index("r_hip")] * [1, 0, 1]
    centres = dict(zip(names, points[count:], strict=True))
    frames = {name: make_pose(centre) for name, centre in centres.items()} | _hand_frames(centres)
    frames |= _limb_frames(centres, frames["r_wrist"])
    frames |= {f"l_{name[2:]}": MIRROR_Y @ pose @ MIRROR_Y for name, pose in frames.items() if name.startswith("r_")}
    morphs = {name: baked[name][:, :count] for name in baked if "circumference" in name}
    morphs["weight"] = baked[f"{sex}_weight"][:, :count]
    faces = {part: baked[part].astype(int) for part in PARTS}
    return Template(
        points[:count], frames, morphs, faces, baked["bones"].tolist(), baked["influences"], baked["weights"]
    )


def _hand_frames(centres: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    points = np.array([centres[f"r_{name}"] for name in JOINT_NAMES])
    palm_length = np.linalg.norm(points[BASES[2]] - points[0])
    points[BASES] += palm_length * _KNUCKLE_SHIFTS @ palm_pose(points, "right")[:3, :3].T
    palm = palm_pose(points, "right")
    frames = {"r_wrist": palm}
    for digit, joints in enumerate(DIGIT_JOINTS):
        back = palm[:3, :3] @ (Z if digit else THUMB_NAIL)
        for joint in joints:
            along = points[min(joint + 1, joints[3])] - points[min(joint, joints[2])]
            rotation = frame_from_xy(along, np.cross(back, along))
            frames[f"r_{JOINT_NAMES[joint]}"] = make_pose(points[joint], rotation)
    return frames


def _limb_frames(centres: dict[str, np.ndarray], wrist: np.ndarray) -> dict[str, np.ndarray]:
    def hanging(joint: str, child: str, hinge: np.ndarray) -> np.ndarray:
        up = centres[joint] - centres[child]
        return make_pose(centres[joint], frame_from_xy(up, np.cross(hinge, up))[:, [1, 2, 0]])

    elbow_hinge = np.cross(centres["r_wrist"] - centres["r_elbow"], centres["r_elbow"] - centres["r_shoulder"])
    shoulder, elbow = hanging("r_shoulder", "r_elbow", elbow_hinge), hanging("r_elbow", "r_wrist", elbow_hinge)
    thumb_side = wrist[:3, 1] @ elbow[:3, :3]
    pronation = math.atan2(thumb_side @ Y, thumb_side @ X)

    def part_way(frame: np.ndarray, child: str, share: float, twist: float) -> np.ndarray:
        length = np.linalg.norm(centres[child] - frame[:3, 3])
        return make_pose(apply(frame, -Z * share * length), frame[:3, :3] @ rotation_about(Z, twist))

    return {
        "r_shoulder": shoulder,
        "r_upperarm_twist": part_way(shoulder, "r_elbow", 0.2, 0.0),
        "r_elbow": elbow,
        "r_forearm_twist": part_way(elbow, "r_wrist", 0.5, FOREARM_TWIST * pronation),
        "r_hip": hanging("r_hip", "r_knee", Y),
        "r_knee": hanging("r_knee", "r_ankle", Y),
    }
