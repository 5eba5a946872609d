"""From a rig's file to the rig."""

import logging
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from actioncap.body.anthropometry import SEXES, Sex, survey
from actioncap.body.hand import DIGITS
from actioncap.body.rig import measuring
from actioncap.body.rig.armature import Armature, read_armature
from actioncap.body.rig.binding import Binding, faces_backwards, upright
from actioncap.body.rig.bones import MAPPABLE, PREFIXES, REQUIRED, UnfitRig, find_bones
from actioncap.body.rig.cal3d import read_cal3d
from actioncap.body.rig.model import Rig
from actioncap.body.rig.names import Bones, named_bones, vrm_bones
from actioncap.body.rig.props import props
from actioncap.body.rig.skinning import lent_skin, own_skin, share_with_stiff_joints
from actioncap.body.skeleton import Skeleton
from actioncap.errors import InputError, Location, unknown
from actioncap.gltf.document import Document
from actioncap.gltf.reader import read_gltf
from actioncap.xmlio import Node

_FORMATS = {".glb": read_gltf, ".gltf": read_gltf, ".vrm": read_gltf, ".xsf": read_cal3d, ".csf": read_cal3d}
# With the formats that animators are likely to try, so that they are told what to do.
READERS = _FORMATS | dict.fromkeys((".fbx", ".blend", ".dae", ".ma", ".mb", ".max", ".usd", ".usdz"))
# Metres: the statures that people have, those that may be asked for, and the one for a skeleton with no unit.
HUMAN_HEIGHTS, ALLOWED_HEIGHTS, USUAL_HEIGHT = (1.0, 2.3), (0.3, 10.0), 1.75
# Heights of the ankle and of the head's joint, as shares of stature, to size a skeleton that has no mesh.
ANKLE_HEIGHT, SKULL_HEIGHT = 0.04, 0.912
log = logging.getLogger(__name__)


def load_rig(path: Path, height: float | None = None, sex: Sex | None = None, mapped: Iterable[Node] = ()) -> Rig:
    """`height` scales it to a stature in metres, and the `mapped` <Bone> elements override what would be found."""
    if (read := READERS.get(path.suffix.lower())) is None:
        advice = "export this one as a GLB with its skin"
        raise InputError(f"a rig is one of {', '.join(_FORMATS)}; {advice}", Location(str(path)))
    with reading(path, "a rig"):
        file = read(path)
    return rig_of(path, file, height, sex, mapped)


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Words whatever error a fault in the file's structure first causes."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, RuntimeError, struct.error) as error:
        reason = f"it has no {error}" if isinstance(error, KeyError) else error
        raise InputError(f"can't be read as {kind}: {reason}", Location(str(path))) from error


def rig_of(
    path: Path,
    file: Document,
    height: float | None = None,
    sex: Sex | None = None,
    mapped: Iterable[Node] = (),
    known: Bones | None = None,
) -> Rig:
    """As `load_rig`, for a file that has been read. The `known` bones are taken as those of a VRM table are."""
    where = Location(str(path))
    with reading(path, "a rig"):
        armature, table = read_armature(file), vrm_bones(file.json) | (known or {})
    given = mapped_bones(armature, mapped)
    table = {joint: node for joint, node in table.items() if node in armature.order and node not in given.values()}
    try:
        bones = _right_way_round(path, armature, find_bones(armature, table | given), given)
        armature = _body(path, armature, bones).moved(upright(armature, bones))
        if not len(armature.vertices) and any("mesh" in node for node in file.nodes):
            raise UnfitRig("no triangle of its mesh is bound to its bones; export it with its skin weights")
    except UnfitRig as error:
        raise InputError(f"this rig won't do: {error}", where) from error
    named = named_bones(armature, table | given)
    if guessed := [f"{joint} = '{armature.names[bones[joint]]}'" for joint in REQUIRED if joint not in named]:
        log.info("%s: guessed from the hierarchy: %s. A character file can correct that.", path, ", ".join(guessed))
    stature = _extent(armature, bones)[1]
    if height is None and not HUMAN_HEIGHTS[0] <= stature <= HUMAN_HEIGHTS[1]:
        if READERS.get(path.suffix.lower()) is read_cal3d:
            height = USUAL_HEIGHT
            log.warning("%s: is %.3g units tall, and is scaled to %g m; --height sets another", path, stature, height)
        else:
            log.warning("%s: is %.3g m tall, which is no human size; --height scales it", path, stature)
    return _fitted(path, file, armature, bones, height / stature if height else 1.0, sex)


def check_height(height: float, where: Location | None = None) -> float:
    if not ALLOWED_HEIGHTS[0] <= height <= ALLOWED_HEIGHTS[1]:
        raise InputError(
            "a rig's height lies between {:g} and {:g} m, not {:g}".format(*ALLOWED_HEIGHTS, height), where
        )
    return height


def mapped_bones(armature: Armature, elements: Iterable[Node]) -> Bones:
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


def _right_way_round(path: Path, armature: Armature, bones: Bones, given: Bones) -> Bones:
    """A mirrored rig has its names on the wrong sides. The user's own map has the last word."""
    if not faces_backwards(armature, bones):
        return bones
    if any(joint.startswith(PREFIXES) for joint in given):
        log.warning("%s: its feet point backwards; see that each r_ <Bone> is on the character's own right", path)
        return bones
    log.warning("%s: the bones that it calls right are on its left, so the sides are swapped", path)
    other = dict(zip(PREFIXES, reversed(PREFIXES), strict=True))
    return {other.get(joint[:2], joint[:2]) + joint[2:]: node for joint, node in bones.items()}


def _body(path: Path, armature: Armature, bones: Bones) -> Armature:
    """Without what it holds, and without meshes that don't hang from it, such as a floor."""
    nodes = set(armature.below(bones["humanoid_root"]))
    for prop in props(armature, bones):
        log.warning(
            "%s: '%s' is taken for a prop: it moves with the hand, but touches nothing", path, armature.names[prop]
        )
        nodes -= set(armature.below(prop))
    return armature.part(nodes)


def _extent(armature: Armature, bones: Bones) -> tuple[float, float]:
    """The height of the soles, and the stature. Wings, a tail or a raised hand don't count."""
    ankle, skull = armature.places[[bones["r_ankle"], bones["skullbase"]], 2]
    feet = np.vstack([armature.flesh(bones[f"{side}knee"]) for side in PREFIXES])[:, 2]
    head, stature = armature.flesh(bones["vc7"])[:, 2], (skull - ankle) / (SKULL_HEIGHT - ANKLE_HEIGHT)
    sole = feet.min() if (feet < ankle).any() else ankle - ANKLE_HEIGHT * stature
    crown = head.max() if (head > skull).any() else skull + (1 - SKULL_HEIGHT) * stature
    return float(sole), float(crown - sole)


def _fitted(path: Path, file: Document, armature: Armature, bones: Bones, scale: float, sex: Sex | None) -> Rig:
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
    return Rig(path, file, scale, armature, nodes, follows, bare, sex, measurements, binding.hands, skeleton, skin)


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
