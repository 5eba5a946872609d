"""What a BVH skeleton's joints are, how large it is and which way is up. The file itself says none of that."""

import logging
from pathlib import Path

import numpy as np
from scipy import sparse

from actioncap.body.hand import DIGIT_JOINTS, DIGITS, JOINT_NAMES, SIDES, STANDARD_HAND
from actioncap.body.rig.armature import Armature
from actioncap.body.rig.digits import digit_bones
from actioncap.body.rig.names import Bones, named_bones
from actioncap.sources.mocap.bvh import Bvh
from actioncap.xmlio import LENGTH_UNITS

log = logging.getLogger(__name__)
USUAL_FOREARM = 0.255  # metres
# A skeleton may be this many times larger or smaller than usual. Centimetres and inches are 2.54 apart.
SIZE_FACTOR = 1.55
FRAMES_SAMPLED = 64
_TRUNK = ("shoulder", "hip")


def bvh_armature(bvh: Bvh) -> Armature:
    """The bare skeleton, with all its channels at rest."""
    count = len(bvh.names)
    children = [np.flatnonzero(bvh.parents == joint).tolist() for joint in range(count)]
    local, bound = np.tile(np.eye(4), (2, count, 1, 1))
    local[:, :3, 3] = bvh.offsets
    for joint, parent in enumerate(bvh.parents):
        bound[joint] = local[joint] if parent < 0 else bound[parent] @ local[joint]
    mesh = np.zeros((0, 3)), np.zeros((0, 3), int), sparse.csr_array((0, count))
    return Armature(bvh.names, children, bvh.parents, list(range(count)), local, bound, *mesh, np.zeros(count, bool))


def bvh_bones(bvh: Bvh) -> Bones:
    """The limbs, the head and the digits with their tips, by H-Anim names, as far as the skeleton has them."""
    armature = bvh_armature(bvh)
    bones = named_bones(armature, {})
    for prefix in (prefix for prefix in ("r_", "l_") if f"{prefix}wrist" in bones):
        bones |= digit_bones(armature, bones, prefix)
        for digit in DIGITS:
            if (last := bones.get(f"{prefix}{digit}3")) is not None and armature.children[last]:
                # An end site may be a mere stub, with no finger's length.
                tip, before = armature.children[last][0], np.linalg.norm(bvh.offsets[last])
                if 0.5 * before < np.linalg.norm(bvh.offsets[tip]) < 2 * before:
                    bones[f"{prefix}{digit}_distal_tip"] = tip
    return bones


def likely_unit(path: Path, bvh: Bvh, bones: Bones) -> float:
    """Metres in the file's unit of length: the common unit that makes a human of it, or else that of a usual body."""
    places = _sampled(bvh)
    spans = [("elbow", "wrist", USUAL_FOREARM)] + [
        ("wrist", JOINT_NAMES[joint], float(np.linalg.norm(base)))
        for joint, base in zip(DIGIT_JOINTS[1:, 0], STANDARD_HAND.bases[1:], strict=True)
    ]
    ratios = [
        usual / length
        for prefix in (f"{side[0]}_" for side in SIDES)
        for start, end, usual in spans
        if prefix + start in bones and prefix + end in bones
        if (length := np.linalg.norm(places[0, bones[prefix + end]] - places[0, bones[prefix + start]]))
    ]
    usual = float(np.median(ratios or [LENGTH_UNITS["cm"]]))
    for name, unit in LENGTH_UNITS.items():
        if 1 / SIZE_FACTOR < unit / usual < SIZE_FACTOR:
            log.info("%s: by the skeleton's size its unit is %s; --units says otherwise", path, name)
            return unit
    log.warning("%s: no common unit suits it, so it is scaled to a usual body: one unit is %.4g m", path, usual)
    return usual


def likely_up(bvh: Bvh, bones: Bones) -> str:
    """`y`, as is the format's habit, unless the shoulders are mostly above the hips along Z, as from Blender."""
    top, bottom = ([bones[prefix + part] for prefix in ("r_", "l_") if prefix + part in bones] for part in _TRUNK)
    if not (top and bottom):
        return "y"
    places = _sampled(bvh)
    _, y, z = np.median(places[:, top].mean(axis=1) - places[:, bottom].mean(axis=1), axis=0)
    return "z" if z > 2 * abs(y) else "y"


def _sampled(bvh: Bvh) -> np.ndarray:
    return bvh.world_poses(np.s_[:: max(1, len(bvh.values) // FRAMES_SAMPLED)])[..., :3, 3]
