"""Decides which of a rig's bones is which H-Anim joint, and says what is missing if the rig won't do."""

from itertools import pairwise

import numpy as np

from actioncap.body.hand import DIGITS
from actioncap.body.humanoid import SPINE
from actioncap.body.rig.armature import Armature
from actioncap.body.rig.digits import digit_bones
from actioncap.body.rig.names import Bones, named_bones
from actioncap.body.rig.outline import outlined_bones, outlined_head
from actioncap.geometry.transforms import unit

PREFIXES = ("r_", "l_")
ARM, LEG = ("shoulder", "elbow", "wrist"), ("hip", "knee", "ankle")
_LIMBS = tuple(side + joint for side in PREFIXES for joint in ARM + LEG)
REQUIRED = ("skullbase", *_LIMBS)
_OPTIONAL = ("sternoclavicular", "upperarm_twist", "forearm_twist", *(f"{d}{n}" for d in DIGITS for n in "123"))
MAPPABLE = (*REQUIRED, "humanoid_root", *SPINE, "vc7", *(side + joint for side in PREFIXES for joint in _OPTIONAL))
# A twist bone lies within this share of its limb segment's length from the segment's axis.
TWIST_OFF_AXIS = 0.1
# Bones this near each other, as a share of the body's size, lie at one place.
SAME_PLACE = 1e-4
# A bone's axes may differ in scale by this share. More would shear what turns below it.
UNEVEN_SCALE = 0.005


class UnfitRig(Exception):
    """Why a rig can't be driven."""


def find_bones(armature: Armature, given: Bones) -> Bones:
    """What is `given` comes first, then names, then the rig's outline. Several vertebrae may share one node."""
    bones = named_bones(armature, given)
    if set(_LIMBS) - set(bones):
        guess = outlined_bones(armature)
        if all(guess.get(joint, node) == node for joint, node in bones.items() if joint not in given):
            bones = guess | bones
    if set(_LIMBS) <= set(bones):
        bones = outlined_head(armature, bones) | bones
    if missing := [joint for joint in REQUIRED if joint not in bones]:
        raise UnfitRig(f"no bone was found for {', '.join(missing)}; a character file can name them with <Bone>")
    _check_rows(armature, bones)
    bones = _trunk(armature, bones) | bones
    for side in PREFIXES:
        bones = digit_bones(armature, bones, side) | _twists(armature, bones, side) | bones
    _check_rows(armature, bones)
    # The root takes along whatever else the skin is weighted to.
    skinned = [node for node in armature.below(armature.line(bones["skullbase"])[0]) if armature.skinned[node]]
    bones["humanoid_root"] = armature.fork([bones["humanoid_root"], *skinned])
    _check_scales(armature, bones)
    return bones


def _trunk(armature: Armature, bones: Bones) -> Bones:
    """The spine is what lies between the fork of the legs and the fork of the arms."""
    hips, shoulders = ([bones[side + joint] for side in PREFIXES] for joint in ("hip", "shoulder"))
    head, places = bones["skullbase"], armature.places
    root, chest = armature.fork([*hips, *shoulders, head]), armature.fork([*shoulders, head])
    spine = armature.between(root, chest)
    if root < 0 or not spine:
        raise UnfitRig("it has no spine: the arms and the head must hang from a bone that hangs from the legs' parent")
    found = {"humanoid_root": root, "vc7": armature.between(chest, head)[0]}
    base, neck = places[hips].mean(axis=0), places[found["vc7"]]
    heights = (places[spine] - base) @ (neck - base) / np.sum((neck - base) ** 2)
    found |= {name: spine[np.abs(heights - height).argmin()] for name, (height, *_) in SPINE.items()}
    for side, shoulder in zip(PREFIXES, shoulders, strict=True):
        if collar := armature.between(chest, shoulder)[:-1]:
            found[f"{side}sternoclavicular"] = collar[0]
    return found


def _twists(armature: Armature, bones: Bones, side: str) -> Bones:
    """Bones that lie along a segment of the arm, in its row or beside it. One of each segment spreads the twist."""
    found = {}
    for name, (near, far), share in zip(("upperarm_twist", "forearm_twist"), pairwise(ARM), (0.0, 0.75), strict=True):
        start, end = bones[side + near], bones[side + far]
        row, span = armature.between(start, end)[:-1], armature.places[end] - armature.places[start]
        nodes = row or [node for node in armature.live_children(start) if node not in (end, *doubles(armature, end))]
        offsets = (armature.places[nodes] - armature.places[start]) / np.linalg.norm(span)
        along, off = offsets @ unit(span), np.linalg.norm(np.cross(offsets, unit(span)), axis=1)
        if (fit := np.flatnonzero((off < TWIST_OFF_AXIS) & (along > -TWIST_OFF_AXIS) & (along < 1))).size:
            found[side + name] = nodes[fit[np.abs(along[fit] - share).argmin()]]
    return found


def doubles(armature: Armature, node: int) -> list[int]:
    """Its siblings that start where it does and have to turn with it, as 3ds Max's twist bones do."""
    siblings = armature.live_children(armature.parents[node])
    return [other for other in siblings if other != node and _coincide(armature, node, other)]


def _check_rows(armature: Armature, bones: Bones) -> None:
    trunk = ("humanoid_root", *SPINE)
    rows = [(*trunk, "vc7", "skullbase")]
    for side in PREFIXES:
        arm = (*trunk, *(side + joint for joint in ("sternoclavicular", *ARM)))
        rows += [("humanoid_root", *(side + joint for joint in LEG))]
        rows += [(side + "shoulder", side + "upperarm_twist"), (side + "elbow", side + "forearm_twist")]
        rows += [(*arm, *(f"{side}{digit}{number}" for number in "123")) for digit in DIGITS]
    for row in rows:
        for upper, lower in pairwise(joint for joint in row if joint in bones):
            above, below = (f"{joint} ('{armature.names[bones[joint]]}')" for joint in (upper, lower))
            if bones[upper] not in armature.line(bones[lower]):
                raise UnfitRig(f"{below} must hang from {above}, and doesn't")
            if upper[2:] in ARM + LEG and lower[2:] in ARM + LEG and _coincide(armature, bones[upper], bones[lower]):
                raise UnfitRig(f"{below} lies at the same place as {above}")
    owners: dict[int, str] = {}
    for joint, node in bones.items():
        if (other := owners.setdefault(node, joint)) != joint and not {joint, other} <= {*SPINE, "vc7", "skullbase"}:
            raise UnfitRig(f"'{armature.names[node]}' can't be both {other} and {joint}")


def _coincide(armature: Armature, first: int, second: int) -> bool:
    return bool(
        np.linalg.norm(armature.places[first] - armature.places[second])
        <= SAME_PLACE * np.ptp(armature.places[armature.below(armature.line(first)[0])], axis=0).max()
    )


def _check_scales(armature: Armature, bones: Bones) -> None:
    for node in dict.fromkeys(above for bone in bones.values() for above in armature.line(bone)[:-1]):
        scales = np.linalg.norm(armature.local[node, :3, :3], axis=0)
        if np.ptp(scales) >= UNEVEN_SCALE * scales.max():
            raise UnfitRig(
                f"'{armature.names[node]}' is scaled unevenly or to nothing; apply its scale and export again"
            )
