"""Fits the template mesh to a character: its bones to the skeleton's, then its girths to the measurements."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
from scipy.spatial import ConvexHull

from actioncap.body.anthropometry import Sex
from actioncap.body.hand import DIGITS
from actioncap.body.humanoid import hip_height
from actioncap.body.shoes import shod
from actioncap.body.skeleton import Skeleton
from actioncap.body.template import Template, template
from actioncap.geometry.transforms import X, Z, apply, invert, make_pose

if TYPE_CHECKING:
    from actioncap.body.character import Character

_TRUNK_BONES = ("humanoid_root", "vl5", "vl2", "vt11", "vt6", "vc7", "r_sternoclavicular", "l_sternoclavicular")
# The joint at the far end of each limb bone, and the one at its near end.
_LIMB_SPANS = {
    "shoulder": ("shoulder", "elbow"),
    "upperarm_twist": ("shoulder", "elbow"),
    "elbow": ("elbow", "wrist"),
    "forearm_twist": ("elbow", "wrist"),
    "hip": ("hip", "knee"),
    "knee": ("knee", "ankle"),
}
# Where the tape goes. On the trunk: the measurement that gives its height. On a limb: its bones, and how far down.
_TRUNK_TAPES = {
    "chestcircumference": "chestheight",
    "waistcircumference": "waistheightomphalion",
    "buttockcircumference": "buttockheight",
}
_LIMB_TAPES = {
    "thighcircumference": (("r_hip",), 0.33),
    "calfcircumference": (("r_knee",), 0.3),
    "bicepscircumferenceflexed": (("r_shoulder", "r_upperarm_twist"), 0.55),
}
RELAXED_BICEPS = 0.94
MORPH_RANGE = (-1.5, 2.0)
# The body mass index of MakeHuman's average build, and the change that a whole step of its weight morph makes.
AVERAGE_BMI, BMI_PER_STEP = 22.0, 8.0


@dataclass(frozen=True, eq=False)
class Skin:
    """A skinned mesh in its bind pose, in the frame of the skeleton's root; metres."""

    vertices: np.ndarray  # (v, 3)
    faces: dict[str, np.ndarray]  # (f, 3) for skin, suit and eyes; a rig has only skin
    joints: np.ndarray  # (v, 4 or more) indices into the skeleton, the strongest first
    weights: np.ndarray  # likewise
    bind: np.ndarray  # (joints, 4, 4)

    def posed(self, frames: np.ndarray) -> np.ndarray:
        """The vertices (v, 3) under joint poses (joints, 4, 4)."""
        moves = frames @ invert(self.bind)
        return apply(np.einsum("vk,vkij->vij", self.weights, moves[self.joints]), self.vertices)


@lru_cache(maxsize=16)
def fit_skin(character: "Character") -> Skin:
    """A rig's own mesh, or else the template's."""
    rig = character.rig
    if rig:
        return rig.skin
    return shod(tailored_skin(character.sex, character.measurements, character.skeleton), character.shoe)


def tailored_skin(sex: Sex, measurements: Mapping[str, float], skeleton: Skeleton) -> Skin:
    source = template(sex)
    warp = _Warp(source, measurements, skeleton)
    bmi = measurements["weight"] / measurements["stature"] ** 2
    amounts = {"weight": float(np.clip((bmi - AVERAGE_BMI) / BMI_PER_STEP, -1, 1))}
    girths = [*_TRUNK_TAPES, *_LIMB_TAPES]
    wanted = np.array([measurements[name] * (RELAXED_BICEPS if "biceps" in name else 1) for name in girths])

    def shaped(steps: np.ndarray) -> np.ndarray:
        morphs = amounts | dict(zip(girths, steps, strict=True))
        return warp(source.vertices + sum(abs(n) * source.morphs[name][int(n > 0)] for name, n in morphs.items()))

    def measured(steps: np.ndarray) -> np.ndarray:
        vertices = shaped(steps)
        return np.array([_girth(name, vertices, source, warp.bind, measurements) for name in girths])

    # Each morph mostly changes its own girth, so one slope each is enough for Newton's method.
    steps = np.zeros(len(girths))
    slopes = np.maximum(measured(steps + 0.5) - measured(steps - 0.5), 0.01)
    for _ in range(5):
        steps = np.clip(steps + (wanted - measured(steps)) / slopes, *MORPH_RANGE)
    joints = np.array([skeleton.index[bone] for bone in source.bones])[source.influences]
    return Skin(shaped(steps), source.faces, joints, source.weights, np.array(list(warp.bind.values())))


class _Warp:
    """Takes points on the template to the character, bone by bone, keeping the template's spread limbs."""

    def __init__(self, source: Template, measurements: Mapping[str, float], skeleton: Skeleton) -> None:
        self._source, self._measurements = source, measurements
        self.bind: dict[str, np.ndarray] = {}
        for joint in skeleton.joints:
            place = apply(self.bind[joint.parent], joint.rest[:3, 3]) if joint.parent else np.zeros(3)
            self.bind[joint.name] = make_pose(place, source.frames.get(joint.name, np.eye(4))[:3, :3])
        self._sole, self._crown = source.vertices[:, 2].min(), source.vertices[:, 2].max()
        self._top = self._measurements["stature"] - hip_height(self._measurements)
        self._size = self._measurements["stature"] / (self._crown - self._sole)
        self._moves = np.array([self._move(bone) for bone in source.bones])
        self._on_trunk = np.isin(source.bones, _TRUNK_BONES)[source.influences]

    def __call__(self, points: np.ndarray) -> np.ndarray:
        by_bone = apply(self._moves[self._source.influences], points[:, None])
        moved = np.where(self._on_trunk[..., None], self._trunk(points)[:, None], by_bone)
        return np.einsum("vk,vki->vi", self._source.weights, moved)

    def _trunk(self, points: np.ndarray) -> np.ndarray:
        """One smooth map for the whole trunk, through the places of the hips, shoulders and neck."""
        marks = ("r_hip", "r_shoulder", "vc7", "skullbase")
        old, new = (np.array([frames[mark][:3, 3] for mark in marks]) for frames in (self._source.frames, self.bind))
        new[:, 2] = np.maximum.accumulate(new[:, 2])
        x, y, z = points.T
        return np.column_stack(
            [
                x * self._size + np.interp(z, old[:, 2], new[:, 0] - old[:, 0] * self._size),
                y * np.interp(z, old[:3, 2], [*new[:2, 1] / old[:2, 1], self._size]),
                z * self._size + np.interp(z, old[:, 2], new[:, 2] - old[:, 2] * self._size),
            ]
        )

    def _move(self, bone: str) -> np.ndarray:
        if bone in _TRUNK_BONES:
            return np.eye(4)
        return self.bind[bone] @ np.diag([*self._scale(bone), 1.0]) @ invert(self._source.frames[bone])

    def _scale(self, bone: str) -> np.ndarray:
        """Along the axes of the bone's frame."""
        frames, part = self._source.frames, bone[2:]

        def ratio(first: str, second: str) -> float:
            new, old = (poses[f"r_{first}"][:3, 3] - poses[f"r_{second}"][:3, 3] for poses in (self.bind, frames))
            return float(np.linalg.norm(new) / np.linalg.norm(old))

        if bone == "skullbase":
            height = (self._top - self.bind[bone][2, 3]) / (self._crown - frames[bone][2, 3])
            return np.full(3, height)
        if part in _LIMB_SPANS:
            return np.where(Z, ratio(*_LIMB_SPANS[part]), self._size)
        if part == "ankle":
            foot = self._source.vertices[self._source.vertices[:, 2] < frames[bone][2, 3]]
            length = self._measurements["footlength"] / np.ptp(foot[:, 0])
            height = self._measurements["lateralmalleolusheight"] / (frames[bone][2, 3] - self._sole)
            return np.where(Z, height, length)
        following = "middle1"
        if part.startswith(DIGITS):
            following = f"{part[:-1]}_distal_tip" if part.endswith("3") else f"{part[:-1]}{int(part[-1]) + 1}"
        return np.where(X, ratio(part, following), ratio("index1", "pinky1"))


def _girth(
    name: str, vertices: np.ndarray, source: Template, bind: dict[str, np.ndarray], measurements: Mapping[str, float]
) -> float:
    """What a tape round the suit would read, in metres."""
    if name in _TRUNK_TAPES:
        bones: tuple[str, ...] = (*_TRUNK_BONES, "r_hip", "l_hip")
        plane = make_pose(Z * (measurements[_TRUNK_TAPES[name]] - hip_height(measurements)))
    else:
        bones, share = _LIMB_TAPES[name]
        end = bind[f"r_{_LIMB_SPANS[bones[0][2:]][1]}"]
        plane = make_pose((1 - share) * bind[bones[0]][:3, 3] + share * end[:3, 3], bind[bones[0]][:3, :3])
    edges = source.faces["suit"][:, [0, 1, 1, 2]].reshape(-1, 2)
    owned = np.isin(source.bones, bones)[source.influences[:, 0]]
    start, end = apply(invert(plane), vertices)[edges[owned[edges].all(axis=1)].T]
    cut = start[:, 2] * end[:, 2] < 0
    start, end = start[cut], end[cut]
    ring = start + (end - start) * (start[:, 2:] / (start[:, 2:] - end[:, 2:]))
    return float(ConvexHull(ring[:, :2]).area)  # in two dimensions, the perimeter
