"""A rig's skin, weighted to the H-Anim joints that its bones follow."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product

import numpy as np
from scipy import sparse

from actioncap.body.anthropometry import Sex
from actioncap.body.hand import Hand
from actioncap.body.rig.armature import Armature
from actioncap.body.rig.bones import PREFIXES
from actioncap.body.skeleton import Skeleton
from actioncap.body.skin import Skin, tailored_skin
from actioncap.geometry.transforms import apply, invert, make_pose

FEWEST_SLOTS = 4
# Where our skin has its twist bones, wherever the rig has its own: the share of the way to a joint.
_TWIST_PLACES = {"upperarm_twist": ("elbow", 0.2), "forearm_twist": ("wrist", 0.5)}


def own_skin(armature: Armature, follows: np.ndarray, bind: np.ndarray) -> Skin:
    """`follows` (nodes,) gives each node's joint."""
    weights = armature.weights.tocoo()
    slots = _slots(weights.row, follows[weights.col], weights.data)
    return Skin(armature.vertices, {"skin": armature.faces}, *slots, bind)


def lent_skin(
    sex: Sex, measurements: Mapping[str, float], skeleton: Skeleton, bind: np.ndarray, carriers: Mapping[str, str]
) -> Skin:
    """Our own skin for a bare skeleton. `carriers` gives each joint's skin to one that the rig has a bone for."""
    tailors, frames = list(skeleton.joints), bind.copy()
    for side, (twist, (far, share)) in product(PREFIXES, _TWIST_PLACES.items()):
        index, rest = skeleton.index[side + twist], make_pose(share * tailors[skeleton.index[side + far]].rest[:3, 3])
        tailors[index], frames[index] = replace(tailors[index], rest=rest), bind[skeleton.linkage.parents[index]] @ rest
    ours = tailored_skin(sex, measurements, Skeleton(tailors))
    joints = np.array([skeleton.index[carriers[name]] for name in skeleton.names])[ours.joints]
    slots = _slots(np.indices(joints.shape)[0].ravel(), joints.ravel(), ours.weights.ravel())
    return Skin(ours.posed(frames), ours.faces, *slots, bind)


def share_with_stiff_joints(skin: Skin, skeleton: Skeleton, hand: Hand) -> None:
    """Give a stiff joint the skin beyond it. That moves nothing, but tells a fingertip's flesh from the rest."""
    for joint in hand.skeleton.joints:
        if joint.name[2:] in hand.stiff:
            index = skeleton.index[joint.name]
            beyond = apply(invert(skin.bind[index]), skin.vertices)[:, :1] > 0
            skin.joints[beyond & (skin.joints == skeleton.linkage.parents[index])] = index


def _slots(vertices: np.ndarray, joints: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each vertex's joints and weights (v, slots), the strongest first and none twice."""
    summed = sparse.csr_array((shares[shares > 0], (vertices[shares > 0], joints[shares > 0])))
    counts = np.diff(summed.indptr)
    used = np.arange(max(counts.max(), FEWEST_SLOTS)) < counts[:, None]
    indices, weights = np.zeros(used.shape, int), np.zeros(used.shape)
    indices[used], weights[used] = summed.indices, summed.data
    order = np.argsort(-weights, axis=1, kind="stable")
    return np.take_along_axis(indices, order, 1), np.take_along_axis(weights, order, 1)
