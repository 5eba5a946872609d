"""What a rig's own words say about its bones: the VRM table, and the common naming schemes."""

import re
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from actioncap.body.hand import DIGITS
from actioncap.body.rig.armature import Armature

# Node indices, by H-Anim joint name.
Bones = dict[str, int]
# Mixamo, Unreal, Rigify, 3ds Max Biped, VRoid, H-Anim, MakeHuman, Daz and Character Creator. A name is judged by its
# last words, so prefixes don't matter. `shoulder`, `leg` and `hip` mean different bones in different schemes.
_WORDS = {
    "wrist": "hand wrist",
    "elbow": "forearm lowerarm lowarm elbow",
    "shoulder": "upperarm uparm arm shldr",
    "shoulder or collar": "shoulder",
    "ankle": "foot ankle talocrural",
    "knee": "calf shin knee lowerleg lowleg",
    "hip": "thigh upleg upperleg",
    "hip or knee": "leg",
    "hip or pelvis": "hip",
    "skullbase": "head skullbase",
    "eyeball_joint": "eye eyeballjoint",
}
_PARTS = {word: part for part, words in _WORDS.items() for word in words.split()}
# Each limb from its end upwards, with what may name each joint, the surest first.
_LIMBS = (
    {"wrist": (), "elbow": ("elbow",), "shoulder": ("shoulder", "shoulder or collar")},
    {"ankle": (), "knee": ("knee", "hip or knee"), "hip": ("hip", "hip or knee", "hip or pelvis")},
)
_SIDES = {"l": "l_", "left": "l_", "r": "r_", "right": "r_"}
_DIGITS = {digit: digit for digit in DIGITS} | {"mid": "middle", "little": "pinky", "pinkie": "pinky"}
_VRM_PARTS = {
    "Shoulder": "sternoclavicular",
    "UpperArm": "shoulder",
    "LowerArm": "elbow",
    "Hand": "wrist",
    "UpperLeg": "hip",
    "LowerLeg": "knee",
    "Foot": "ankle",
    "Eye": "eyeball_joint",
} | {
    f"{word.title()}{phalanx}": f"{_DIGITS[word]}{number}"
    for word in ("thumb", "index", "middle", "ring", "little")
    for number, phalanx in enumerate(("Proximal", "Intermediate", "Distal"), 1)
}
_VRM_1_THUMB = {"ThumbMetacarpal": "thumb1", "ThumbProximal": "thumb2"}


def vrm_bones(gltf: dict[str, Any]) -> Bones:
    """From the humanoid table of VRM 0.x or 1.0, if the file has one."""
    extensions, parts = gltf.get("extensions", {}), _VRM_PARTS
    table = extensions.get("VRMC_vrm", extensions.get("VRM", {})).get("humanoid", {}).get("humanBones", [])
    if isinstance(table, dict):
        table, parts = [{"bone": name} | entry for name, entry in table.items()], parts | _VRM_1_THUMB
    joints = {"hips": "humanoid_root", "neck": "vc7", "head": "skullbase"}
    joints |= {side + part: _SIDES[side] + joint for side in ("left", "right") for part, joint in parts.items()}
    nodes = range(len(gltf["nodes"]))
    return {joints[row["bone"]]: row["node"] for row in table if row.get("bone") in joints and row.get("node") in nodes}


def named_bones(armature: Armature, known: Bones) -> Bones:
    """The limbs, the head and the eyes, as far as names tell. What is known already is kept."""
    meanings, found = [_meaning(name) for name in armature.names], dict(known)

    def topmost(part: str, nodes: list[int]) -> list[int]:
        """Those that mean the part, but for the second halves of a split bone."""
        return [node for node in nodes if meanings[node] == part and meanings[armature.parents[node]] != part]

    def limb(side: str, joints: dict[str, tuple[str, ...]], node: int) -> Bones:
        """From a node that is the first of some joints upwards. A doubtful word counts only right above a find."""
        bones, sure = {side + next(iter(joints)): node}, True
        for joint, parts in list(joints.items())[1:]:
            line = armature.line(node)[-2::-1]
            above = [each for part in (parts if sure else parts[:1]) for each in topmost(side + part, line)]
            if sure := side + joint in known or bool(above):
                bones[side + joint] = node = known[side + joint] if side + joint in known else above[0]
        return bones

    by_weight = sorted(armature.order, key=lambda node: -armature.carried[node])
    for side, joints in product(("r_", "l_"), _LIMBS):
        for skipped, joint in enumerate(side + joint for joint in joints):
            ends = [known[joint]] if joint in known else topmost(joint, by_weight)
            if ends:  # the fullest limb wins, since an IK handle may be called a hand too
                limbs = [limb(side, dict(list(joints.items())[skipped:]), node) for node in ends]
                found.update(limbs[np.argmax([len(bones) for bones in limbs])])
                break
    for part in ("skullbase", "r_eyeball_joint", "l_eyeball_joint"):
        for node in topmost(part, armature.below(found["skullbase"]) if "skullbase" in found else by_weight)[:1]:
            found.setdefault(part, node)
    return found


def digit_named(name: str) -> str | None:
    return next((_DIGITS[word] for word in reversed(words_of(name)) if word in _DIGITS), None)


@cache
def words_of(name: str) -> tuple[str, ...]:
    """`mixamorig:LeftForeArm2` is mixamorig, left, fore, arm."""
    return tuple(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name))


def _meaning(name: str) -> str | None:
    """Such as `l_elbow`."""
    side = next((_SIDES[word] for word in reversed(words_of(name)) if word in _SIDES), "")
    words = [word for word in words_of(name) if word not in (*_SIDES, "bend", "bone", "jnt", "def", "bind")]
    endings = ("".join(words[start:]) for start in range(len(words)))
    return next((side + _PARTS[ending] for ending in endings if ending in _PARTS), None)
