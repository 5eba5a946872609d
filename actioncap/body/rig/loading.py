"""From a rig's file to the rig."""

import logging
import struct
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from actioncap.body.anthropometry import SEXES, Sex, survey
from actioncap.body.hand import DIGITS
from actioncap.body.rig import measuring
from actioncap.body.rig.armature import Armature, read_armature
from actioncap.body.rig.binding import Binding, upright
from actioncap.body.rig.bones import MAPPABLE, UnfitRig, find_bones
from actioncap.body.rig.cal3d import read_cal3d
from actioncap.body.rig.model import Rig
from actioncap.body.rig.names import Bones, vrm_bones
from actioncap.body.rig.skinning import lent_skin, own_skin, share_with_stiff_joints
from actioncap.body.skeleton import Skeleton
from actioncap.errors import InputError, Location, unknown
from actioncap.gltf.document import Document
from actioncap.gltf.reader import read_gltf
from actioncap.xmlio import Node

READERS = {".glb": read_gltf, ".gltf": read_gltf, ".vrm": read_gltf, ".xsf": read_cal3d, ".csf": read_cal3d}
# Metres: the statures that people have, those that may be asked for, and the one for a skeleton with no unit.
HUMAN_HEIGHTS, ALLOWED_HEIGHTS, USUAL_HEIGHT = (1.0, 2.3), (0.3, 10.0), 1.75
# Heights of the ankle and of the head's joint, as shares of stature, to size a skeleton that has no mesh.
ANKLE_HEIGHT, SKULL_HEIGHT = 0.04, 0.912
log = logging.getLogger(__name__)


def load_rig(path: Path, height: float | None = None, sex: Sex | None = None, mapped: Iterable[Node] = ()) -> Rig:
    """`height` scales it to a stature in metres, and the `mapped` <Bone> elements override what would be found."""
    where = Location(str(path))
    if path.suffix.lower() not in READERS:
        raise InputError(f"a rig is one of {', '.join(READERS)}", where)
    try:
        file = READERS[path.suffix.lower()](path)
        armature, table = read_armature(file), vrm_bones(file.json)
    except (LookupError, TypeError, ValueError, AttributeError, RuntimeError, struct.error) as error:
        reason = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(f"can't be read as a rig: {reason}", where) from error
    given = _mapped_bones(armature, mapped)
    table = {joint: node for joint, node in table.items() if node in armature.order and node not in given.values()}
    try:
        bones = find_bones(armature, table | given)
        armature = armature.part(bones["humanoid_root"]).moved(upright(armature, bones))
    except UnfitRig as error:
        raise InputError(f"this rig won't do: {error}", where) from error
    stature = _extent(armature, bones)[1]
    if height is None and not HUMAN_HEIGHTS[0] <= stature <= HUMAN_HEIGHTS[1]:
        if READERS[path.suffix.lower()] is read_cal3d:
            height = USUAL_HEIGHT
            log.warning("%s: is %.3g units tall, and is scaled to %g m; --height sets another", path, stature, height)
        else:
            log.warning("%s: is %.3g m tall, which is no human size; --height scales it", path, stature)
    return _fitted(file, armature, bones, height / stature if height else 1.0, sex)


def check_height(height: float, where: Location | None = None) -> float:
    if not ALLOWED_HEIGHTS[0] <= height <= ALLOWED_HEIGHTS[1]:
        raise InputError(
            "a rig's height lies between {:g} and {:g} m, not {:g}".format(*ALLOWED_HEIGHTS, height), where
        )
    return height


def _mapped_bones(armature: Armature, elements: Iterable[Node]) -> Bones:
    bones: Bones = {}
    for element in elements:
        joint, name = element["joint"], element["name"]
        nodes = [node for node in armature.order if armature.names[node] == name]
        if joint not in MAPPABLE:
            raise element.error(unknown("joint", joint, MAPPABLE))
        if joint in bones:
            raise element.error(f"{joint} is given twice")
        if not nodes:
            raise element.error(unknown("bone", name, armature.names))
        bones[joint] = max(nodes, key=lambda node: armature.carried[node])  # a mesh may share a bone's name
    return bones


def _extent(armature: Armature, bones: Bones) -> tuple[float, float]:
    """The height of the soles, and the stature."""
    ankle, skull = armature.places[[bones["r_ankle"], bones["skullbase"]], 2]
    heights, stature = armature.vertices[:, 2], (skull - ankle) / (SKULL_HEIGHT - ANKLE_HEIGHT)
    sole = heights.min() if (heights < ankle).any() else ankle - ANKLE_HEIGHT * stature
    crown = heights.max() if (heights > skull).any() else skull + (1 - SKULL_HEIGHT) * stature
    return float(sole), float(crown - sole)


def _fitted(file: Document, armature: Armature, bones: Bones, scale: float, sex: Sex | None) -> Rig:
    armature = armature.moved(np.diag([scale, scale, scale, 1]))
    (sole, stature), binding = _extent(armature, bones), Binding(armature, bones)
    sex = sex or min(SEXES, key=lambda each: abs(survey(each).percentile("stature", 50) - stature))
    measurements = measuring.from_joints(sex, stature, sole, binding.poses, binding.hands["right"])
    skeleton, drivers = binding.skeleton(measurements), binding.drivers
    bind, follows = np.array([binding.poses[name] for name in skeleton.names]), np.full(len(armature.names), -1)
    for node in armature.below(bones["humanoid_root"]):
        follows[node] = skeleton.index[drivers[node]] if node in drivers else follows[armature.parents[node]]
    nodes, bare = _nodes(skeleton, binding), not len(armature.vertices)
    if bare:
        carriers = {joint: drivers[node] for joint, node in nodes.items()}
        skin = lent_skin(sex, measurements, skeleton, bind, carriers)
    else:
        skin = own_skin(armature, follows, bind)
    for hand in binding.hands.values():
        share_with_stiff_joints(skin, skeleton, hand)
    measurements |= measuring.from_skin(skin, skeleton)
    return Rig(file, scale, armature, nodes, follows, bare, sex, measurements, binding.hands, skeleton, skin)


def _nodes(skeleton: Skeleton, binding: Binding) -> dict[str, int]:
    """A missing finger goes with the one before it, and any other missing joint with its parent."""
    nodes = binding.bones | {joint: node for node, joint in binding.drivers.items()}
    for joint in skeleton.joints:
        side, digit, number = joint.name[:2], joint.name[2:-1], joint.name[-1]
        missing_finger = digit in DIGITS[2:] and f"{side}{digit}1" not in binding.bones
        beside = side + DIGITS[DIGITS.index(digit) - 1] + number if missing_finger else joint.parent
        if joint.name not in nodes and beside:
            nodes[joint.name] = nodes[beside]
    return nodes
