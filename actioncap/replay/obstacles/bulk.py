"""The room that a body takes up: a convex hull of its own skin for each part, so any proportions will do."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from scipy.spatial import ConvexHull

from actioncap.body.character import Character
from actioncap.body.hand import SIDES, Side
from actioncap.body.skin import fit_skin
from actioncap.geometry.mesh import face_normals
from actioncap.geometry.shape import Shape, spread_directions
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
_HULL_DIRECTIONS = spread_directions(100)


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

    def frames(self, postures: np.ndarray) -> np.ndarray:
        """The poses (..., bones, 4, 4) that carry the parts, for postures of the whole skeleton."""
        return self.skeleton.frames(self.stance.root, postures[..., self._angles])

    def mechanism(self, postures: np.ndarray, free: np.ndarray) -> Mechanism:
        """For offsets from postures (n, angles), in the angles `free`."""
        own, is_free = postures[:, self._angles], self._angles[:, None] == free
        columns, root = np.where(is_free.any(axis=1), is_free.argmax(axis=1), -1), self.stance.root.copy()
        return lambda offsets: pose_with_twists(self.skeleton.linkage, root, offsets @ is_free.T + own, columns)

    def bone(self, name: str) -> int:
        return self.skeleton.index[_BONES[name][0]]

    def solids(self, names: Iterable[str], postures: np.ndarray) -> list[Solid]:
        frames = self.frames(postures)
        return [Solid(name, self._hulls[name], frames[:, self.bone(name)]) for name in names if name in self._hulls]

    def spheres(self, name: str) -> Spheres:
        if name not in self._hulls:
            return Spheres.on(0, np.zeros((0, 3)), np.zeros(0))
        return Spheres.on(self.bone(name), *filling(self._hulls[name], SPHERES_IN_A_PART))


@lru_cache(maxsize=16)
def _hulls(character: Character) -> dict[str, Shape]:
    """Each in the frame of its bone."""
    skin, index, hulls = fit_skin(character), character.skeleton.index, {}
    owners = np.take_along_axis(skin.joints, skin.weights.argmax(axis=1)[:, None], axis=1)[:, 0]
    for name, bones in _BONES.items():
        own = skin.vertices[np.isin(owners, [index[bone] for bone in bones if bone in index])]
        if len(own) > 3 and np.linalg.matrix_rank(own - own[0], tol=1e-4) == 3:
            hulls[name] = convex_hull(apply(invert(skin.bind[index[bones[0]]]), own))
    return hulls


def convex_hull(points: np.ndarray) -> Shape:
    """Of the points that lie furthest out once their cloud is made round, so that a long limb keeps its sides."""
    rounded = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[0]
    hull = ConvexHull(points[np.unique((_HULL_DIRECTIONS @ rounded.T).argmax(axis=1))])
    triangles = hull.points[hull.simplices]
    inside_out = np.vecdot(face_normals(triangles), hull.equations[:, :3]) < 0
    return Shape(np.where(inside_out[:, None, None], triangles[:, ::-1], triangles))
