"""Gives finger bones to a skeleton that has none."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from actioncap.body.hand import DIGITS, JOINT_NAMES, Side
from actioncap.body.rig.armature import read_armature
from actioncap.body.rig.digits import digit_bones
from actioncap.body.rig.loading import mapped_bones, reading, rig_of
from actioncap.body.rig.model import Rig
from actioncap.body.rig.names import Bones, named_bones
from actioncap.geometry.transforms import apply
from actioncap.gltf.document import Document
from actioncap.simulation.handover.reweighting import joints_in_flesh, reweight
from actioncap.xmlio import Node

log = logging.getLogger(__name__)


def rig_with_fingers(
    path: Path, file: Document, sides: Sequence[Side], height: float | None, bones: Sequence[Node]
) -> tuple[Rig, tuple[Side, ...]]:
    """The rig of a file, and the sides on which fingers had to be added to that file."""
    rig = rig_of(path, _without_stubs(path, file, bones), height, mapped=bones)
    lacking, added = tuple(side for side in sides if not _has_digits(rig, side)), Bones()
    if rig.file is file and not lacking:
        return rig, ()
    for side in lacking:
        added |= _graft(file, rig, side)
    with _said_already():
        return rig_of(path, file, height, rig.sex, bones, added), lacking


def _has_digits(rig: Rig, side: Side) -> bool:
    wrist, *digits = (rig.nodes[name] for name in rig.hands[side].skeleton.names)
    return any(node != wrist for node in digits)


def _without_stubs(path: Path, file: Document, mapped: Sequence[Node]) -> Document:
    """A marker suit's skeleton has a bone or two that show where the hand points. They make no fingers."""
    with reading(path, "a rig"):
        armature = read_armature(file)
    bones = {} if len(armature.vertices) else named_bones(armature, mapped_bones(armature, mapped))
    stubbed = [
        bones[f"{prefix}wrist"]
        for prefix in ("r_", "l_")
        if f"{prefix}wrist" in bones and (digits := digit_bones(armature, bones, prefix))
        if sum(f"{prefix}{digit}2" in digits for digit in DIGITS[1:]) < 2
    ]
    pruned = file.copy() if stubbed else file
    for wrist in stubbed:
        del pruned.nodes[wrist]["children"]
    return pruned


def _graft(file: Document, rig: Rig, side: Side) -> Bones:
    """Five chains below the wrist, each bone with the wrist's own axes."""
    joints = rig.hands[side].skeleton.names
    wrist, places = rig.nodes[joints[0]], rig.skin.bind[[rig.skeleton.index[joint] for joint in joints], :3, 3]
    if not rig.bare:
        places = joints_in_flesh(rig, side)
    places, nodes = apply(np.linalg.inv(rig.armature.bound[wrist]), places), [wrist]
    parents = rig.hands[side].skeleton.linkage.parents
    for joint, name in enumerate(_names(rig, side), 1):
        nodes.append(file.add("nodes", name=name, translation=(places[joint] - places[parents[joint]]).tolist()))
        file.nodes[nodes[parents[joint]]].setdefault("children", []).append(nodes[joint])
    if not rig.bare and not reweight(file, rig, side, nodes, places):
        log.warning("%s: the %s hand's mesh is not skinned, so it won't follow its new fingers", rig.path, side)
    return {joint: node for joint, node in zip(joints, nodes, strict=True) if joint[-1].isdigit()}


def _names(rig: Rig, side: Side) -> list[str]:
    """As Mixamo would go on from `RightHand`, else H-Anim's, and never a name that the file has."""
    joints, taken = rig.hands[side].skeleton.names, set(rig.armature.names)
    wrist = rig.armature.names[rig.nodes[joints[0]]]
    mixamo = [wrist + name.replace("_distal_tip", "4").capitalize() for name in JOINT_NAMES[1:]]
    names = mixamo if wrist.endswith("Hand") and taken.isdisjoint(mixamo) else joints[1:]
    while not taken.isdisjoint(names):
        names = [f"{name}_added" for name in names]
    return names


@contextmanager
def _said_already() -> Iterator[None]:
    """Loading the rig again would repeat its warnings."""

    def never(_: logging.LogRecord) -> bool:
        return False

    loading = logging.getLogger(rig_of.__module__)
    loading.addFilter(never)
    try:
        yield
    finally:
        loading.removeFilter(never)
