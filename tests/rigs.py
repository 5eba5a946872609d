"""Rigs made from a built-in body, so that what is found in them can be held against the truth."""

import struct
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from actioncap.body.character import load_character
from actioncap.body.hand import DIGITS
from actioncap.body.skin import fit_skin
from actioncap.geometry.transforms import apply, make_pose
from actioncap.gltf.document import INDICES, TO_Y_UP, VERTICES, Document

MODEL = load_character("female-p50")
TRUNK = ("humanoid_root", "vl5", "vt11", "vt6", "vc7", "skullbase")
LIMBS = ("sternoclavicular", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
# For each scheme: its trunk, its limbs, its digits, and how it writes a side, a name and a finger's number.
SCHEMES = {
    "mixamo": (
        "Hips Spine Spine1 Spine2 Neck Head",
        "Shoulder Arm ForeArm Hand UpLeg Leg Foot",
        "HandThumb HandIndex HandMiddle HandRing HandPinky",
        "mixamorig1:{Side}{name}{n}",
    ),
    "unreal": (
        "pelvis spine_01 spine_02 spine_03 neck_01 head",
        "clavicle upperarm lowerarm hand thigh calf foot",
        "thumb_0 index_0 middle_0 ring_0 pinky_0",
        "{name}{n}_{s}",
    ),
    "rigify": (
        "hips spine.001 spine.002 spine.003 spine.004 spine.006",
        "shoulder upper_arm forearm hand thigh shin foot",
        "thumb.0 f_index.0 f_middle.0 f_ring.0 f_pinky.0",
        "DEF-{name}{n}.{S}",
    ),
    "biped": (
        "Pelvis Spine Spine1 Spine2 Neck Head",
        "Clavicle UpperArm Forearm Hand Thigh Calf Foot",
        "Finger0 Finger1 Finger2 Finger3 Finger4",
        "Bip01 {S} {name}{n}",
    ),
    "vroid": (
        "C_Hips C_Spine C_Chest C_UpperChest C_Neck C_Head",
        "Shoulder UpperArm LowerArm Hand UpperLeg LowerLeg Foot",
        "Thumb Index Middle Ring Little",
        "J_Bip_{S}_{name}{n}",
    ),
    "makehuman": (
        "root spine05 spine03 spine01 neck01 head",
        "clavicle upperarm01 lowerarm01 wrist upperleg01 lowerleg01 foot",
        "finger1- finger2- finger3- finger4- finger5-",
        "{name}{n}.{S}",
    ),
    "daz": (
        "hip abdomenLower abdomenUpper chestUpper neckLower head",
        "Collar ShldrBend ForearmBend Hand ThighBend Shin Foot",
        "Thumb Index Mid Ring Pinky",
        "{s}{name}{n}",
    ),
}


def scheme(which):
    """Its name for each H-Anim joint that it has."""
    *lists, pattern = SCHEMES[which]
    trunk, limbs, digits = map(str.split, lists)
    names = {
        joint: pattern.format(Side="", S="", s="", name=name, n="").strip("._")
        for joint, name in zip(TRUNK, trunk, strict=True)
    }
    for side in ("Right", "Left"):
        rows = [(joint, name, "") for joint, name in zip(LIMBS, limbs, strict=True)]
        rows += [(digit, name, n) for digit, name in zip(DIGITS, digits, strict=True) for n in "123"]
        for joint, name, n in rows:
            s = side[0].lower()
            names[f"{s}_{joint}{n}"] = pattern.format(Side=side, S=side[0], s=s, name=name, n=n)
    return names


def nonsense():
    return {name: f"b{(7 * i) % 101}" for i, name in enumerate(MODEL.skeleton.names)}


def without(names, *parts):
    return {joint: name for joint, name in names.items() if not any(part in joint for part in parts)}


def _layout(names, parents, extra, turn, unit):
    """For each bone its name, its parent's index, and its local and world matrices: an A-pose, the axes at random."""
    skeleton, random = MODEL.skeleton, np.random.default_rng(1)
    places = dict(zip(skeleton.names, fit_skin(MODEL).bind[:, :3, 3], strict=True))
    above = {joint.name: joint.parent for joint in skeleton.joints} | parents
    for name, (child, share) in extra.items():  # a little off the line, as real ones are
        places[name] = places[above[child]] + share * (places[child] - places[above[child]]) + 0.002
        above[name], above[child] = above[child], name
    kept = [*names, *extra]

    def carrier(joint):
        return -1 if joint is None else kept.index(joint) if joint in kept else carrier(above[joint])

    world = turn @ make_pose([places[joint] / unit for joint in kept], Rotation.random(len(kept), random).as_matrix())
    parents = [carrier(above[joint]) for joint in kept]
    local = np.linalg.inv(np.vstack([world, [np.eye(4)]]))[parents] @ world
    return [names.get(joint, joint) for joint in kept], parents, local, world, [*map(carrier, skeleton.names)]


def rig_file(names, path="rig.glb", parents=None, extra=None, turn=TO_Y_UP, unit=1.0, matrices=False):
    """A GLB with a bone for each of `names`. `extra` bones go in above a child, at a share of the way to it."""
    labels, above, local, world, carriers = _layout(names, parents or {}, extra or {}, turn, unit)
    file, skin = Document(), fit_skin(MODEL)
    for index, (label, pose) in enumerate(zip(labels, local, strict=True)):
        rest = {"translation": pose[:3, 3].tolist(), "rotation": Rotation.from_matrix(pose[:3, :3]).as_quat().tolist()}
        rest = {"matrix": pose.T.ravel().round(12).tolist()} if matrices else rest
        file.add("nodes", name=label, children=[i for i, parent in enumerate(above) if parent == index], **rest)
    dense = np.zeros((len(skin.vertices), len(labels)))
    np.add.at(dense, (np.arange(len(dense))[:, None], np.array(carriers)[skin.joints]), skin.weights)
    joints = np.argsort(-dense)[:, :4]
    weights = np.take_along_axis(dense, joints, 1).astype("f4")
    attributes = {
        "POSITION": file.accessor(apply(turn, skin.vertices / unit), target=VERTICES, bounds=True),
        "JOINTS_0": file.accessor(np.where(weights > 0, joints, 0), "u1", VERTICES),
        "WEIGHTS_0": file.accessor(weights / weights.sum(axis=1, keepdims=True), target=VERTICES),
    }
    faces = file.accessor(np.vstack(list(skin.faces.values())).ravel(), "<u2", INDICES)
    file.add("meshes", primitives=[{"attributes": attributes, "indices": faces}])
    unbind = np.linalg.inv(world).round(9)
    file.add("skins", joints=[*range(len(labels))], inverseBindMatrices=file.accessor(unbind.mT))
    file.roots.append(file.add("nodes", name="Armature", scale=[unit] * 3, children=[above.index(-1)]))
    file.roots.append(file.add("nodes", name="Mesh", mesh=0, skin=0))
    return save(file, path)


def save(file, path):
    Path(path).write_bytes(file.to_bytes())
    return Path(path)


def cal3d_file(names, path, parents=None, version=910):
    """In inches with Z up, as 3ds Max writes them. Cal3D's quaternions turn the other way."""
    labels, above, local, world, _ = _layout(names, parents or {}, {}, np.eye(4), 0.0254)
    xml = f'<HEADER MAGIC="XSF" VERSION="{version}" />\n<SKELETON NUMBONES="{len(labels)}">\n'
    lights = version >= 1300
    binary = struct.pack(f"<4s2i{12 * lights}x", b"CSF", version, len(labels))
    for index, label in enumerate(labels):
        children, numbers = [i for i, parent in enumerate(above) if parent == index], {}
        for prefix, pose in {"": local[index], "LOCAL": np.linalg.inv(world[index])}.items():
            numbers[f"{prefix}TRANSLATION"] = pose[:3, 3]
            numbers[f"{prefix}ROTATION"] = Rotation.from_matrix(pose[:3, :3]).as_quat() * [1, 1, 1, -1]
        tags = [*numbers.items(), ("PARENTID", [above[index]]), *(("CHILDID", [child]) for child in children)]
        lines = "".join(f"<{tag}>{' '.join(map(str, values))}</{tag}>\n" for tag, values in tags)
        xml += f'<BONE ID="{index}" NAME="{label}" NUMCHILDS="{len(children)}">\n{lines}</BONE>\n'
        layout = f"<i{len(label) + 1}s14fi{16 * lights}xi{len(children)}i"
        fields = len(label) + 1, label.encode(), *np.concatenate(list(numbers.values())), above[index], len(children)
        binary += struct.pack(layout, *fields, *children)
    Path(path).write_bytes(binary if path.endswith(".csf") else f"{xml}</SKELETON>\n".encode())
    return Path(path)
