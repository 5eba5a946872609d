"""The room that a body takes up: a convex hull of its own skin for each part, so any proportions will do."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from actioncap.body.character import Character
from actioncap.body.hand import SIDES, Side
from actioncap.body.skin import Fit, Skin, fit_skin, patch_of_skin
from actioncap.body.stand_ins import pattern_for
from actioncap.geometry.hull import Hull, outermost
from actioncap.geometry.transforms import apply, invert
from actioncap.replay.obstacles.bending import Mechanism
from actioncap.replay.obstacles.probing import pose_with_twists
from actioncap.replay.obstacles.solids import Solid, Spheres, filling
from actioncap.replay.stance import Stance

# The bones whose skin makes each part. The first carries it.
_BONES = {
    "head": ("skullbase",),
    "chest": ("vt6", "r_sternoclavicular", "l_sternoclavicular"),
    "belly": ("vl2", "vl5", "vt11"),
    "pelvis": ("humanoid_root", "sacroiliac"),
} | {
    f"{side} {part}": tuple(f"{side[0]}_{bone}" for bone in bones)
    for side in SIDES
    for part, bones in {
        "upper arm": ("shoulder", "upperarm_twist"),
        "forearm": ("elbow", "forearm_twist"),
        "hand": ("wrist",),
        "thigh": ("hip",),
        "shin": ("knee",),
        "foot": ("ankle",),
    }.items()
}
UPPER_BODY = ("head", "chest", "belly")
# What a hand, a forearm and what they carry have to go round.
CORE = (*UPPER_BODY, "pelvis", *(f"{side} {part}" for side in SIDES for part in ("thigh", "shin")))
_FEET = tuple(f"{side} foot" for side in SIDES)
SPHERES_IN_A_PART = 6


def limb(side: Side) -> tuple[str, str, str]:
    return f"{side} upper arm", f"{side} forearm", f"{side} hand"


class Bulk:
    """A part that has no skin, as some rigs' don't, takes up no room."""

    def __init__(self, stance: Stance) -> None:
        whole, self.stance, self._hulls = stance.skeleton, stance, _hulls(stance.character)
        self.moving = UPPER_BODY if stance.seated else CORE + _FEET  # the parts that do, besides the arms
        self.skeleton = whole.chain_to(
            *(_BONES[name][0] for name in (*CORE, *self.moving, *limb("right"), *limb("left")))
        )
        self._angles = whole.indices(self.skeleton.angle_names)
        self._spheres: dict[str, Spheres] = {}
        self.at_rest = self.frames(stance.posture[None])

    def frames(self, postures: np.ndarray) -> np.ndarray:
        """The poses (..., bones, 4, 4) that carry the parts, for postures of the whole skeleton."""
        return self.skeleton.frames(self.stance.root, postures[..., self._angles])

    def mechanism(self, postures: np.ndarray, free: np.ndarray) -> Mechanism:
        """For offsets from postures (n, angles), in the angles `free`."""
        own, is_free = postures[:, self._angles], self._angles[:, None] == free
        columns, root = np.where(is_free.any(axis=1), is_free.argmax(axis=1), -1), self.stance.root.copy()
        linkage, spreading = tuple(self.skeleton.linkage), is_free.T.astype(float)
        return lambda offsets: pose_with_twists(linkage, root, offsets @ spreading + own, columns)

    def bone(self, name: str) -> int:
        return self.skeleton.index[_BONES[name][0]]

    def solids(self, names: Iterable[str], postures: np.ndarray) -> list[Solid]:
        return self.solids_under(names, self.frames(postures))

    def solids_under(self, names: Iterable[str], poses: np.ndarray) -> list[Solid]:
        """For poses (n, bones, 4, 4) as `frames` gives them."""
        hulls = self._hulls
        return [Solid(name, hulls[name], poses[:, self.bone(name)].copy()) for name in names if name in hulls]

    def spheres(self, name: str) -> Spheres:
        if name not in self._hulls:
            return Spheres.on(0, np.zeros((0, 3)), np.zeros(0))
        if name not in self._spheres:
            self._spheres[name] = Spheres.on(self.bone(name), *self._filling(name))
        return self._spheres[name]

    def _filling(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """The spheres lie where they do in a pattern's hull, and are as large as this one has room for."""
        hull, pattern = self._hulls[name], pattern_for(self.stance.character)
        if pattern is None:
            return filling(hull, SPHERES_IN_A_PART)
        other = _from_skin(pattern)[name]
        centres = hull.centre + (filling(other, SPHERES_IN_A_PART)[0] - other.centre) * hull.box[1] / other.box[1]
        return centres, np.maximum(-hull.distance(np.eye(4), centres)[0], 0.0)


@lru_cache(maxsize=4)
def _hulls(character: Character) -> dict[str, Hull]:
    """Each in the frame of its bone. Where a pattern shows which vertices matter, only those are fitted."""
    if (pattern := pattern_for(character)) is None:
        return _from_skin(character)
    corners = {name: own for name, own in _corners(pattern).items() if not name.startswith("left")}
    skin = patch_of_skin(character, np.concatenate(list(corners.values())), _fit(pattern))
    hulls, end = {}, 0
    for name, own in corners.items():
        hulls[name] = Hull.round(_in_bone(character, skin, name, np.arange(end, end := end + len(own))))
        if name.startswith("right"):
            hulls[name.replace("right", "left")] = hulls[name].mirrored()
    return hulls


@lru_cache(maxsize=24)
def _fit(character: Character) -> Fit | None:
    return fit_skin(character).fit


@lru_cache(maxsize=24)
def _from_skin(character: Character) -> dict[str, Hull]:
    skin, corners = fit_skin(character), _corners(character)
    return {name: Hull.round(_in_bone(character, skin, name, own)) for name, own in corners.items()}


@lru_cache(maxsize=24)
def _corners(character: Character) -> dict[str, np.ndarray]:
    """For each part that has some bulk, the indices of the skin's vertices that span its hull."""
    skin, index, corners = fit_skin(character), character.skeleton.index, {}
    owners = np.take_along_axis(skin.joints, skin.weights.argmax(axis=1)[:, None], axis=1)[:, 0]
    for name, bones in _BONES.items():
        own = np.flatnonzero(np.isin(owners, [index[bone] for bone in bones if bone in index]))
        if len(own) > 3 and np.linalg.matrix_rank(skin.vertices[own] - skin.vertices[own[0]], tol=1e-4) == 3:
            corners[name] = own[outermost(_in_bone(character, skin, name, own))]
    return corners


def _in_bone(character: Character, skin: Skin, part: str, vertices: np.ndarray) -> np.ndarray:
    return apply(invert(skin.bind[character.skeleton.index[_BONES[part][0]]]), skin.vertices[vertices])
