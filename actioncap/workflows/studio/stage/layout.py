"""Moves objects in a scene's text, and turns such moves into a variant."""

import os
from collections.abc import Mapping
from functools import reduce
from pathlib import Path

import numpy as np

from actioncap.errors import InputError, Location, Problems, unknown
from actioncap.geometry.transforms import invert, pose_from_rpy
from actioncap.scene.mirroring import mirrored
from actioncap.scene.model import Scene
from actioncap.scene.reader import scene_from_xml, scene_node
from actioncap.scene.support import carried_by, standing_on
from actioncap.scene.variant import changed_pose
from actioncap.workflows.studio.stage.writing import Edit, Wanted, angles_text, differences, lengths_text, source_of
from actioncap.workflows.studio.workspace import EDITED, Drafts, Workspace
from actioncap.xmlio import Node, element, read_xml
from actioncap.xmlio.source import Source, Written
from actioncap.xmlio.writer import to_text

_PLACING = ("position", "rotation", "offset", "turn")


def move_object(
    workspace: Workspace, drafts: Drafts, scene: str | None, shown: Scene, name: str, wanted: Wanted
) -> Edit:
    """What stands on it goes along. `shown` is the scene as a person has adjusted it.

    Only the file that is played in changes, so in a variant an object of the base gets a `Change`.
    """
    with workspace.drafting(drafts):
        source = source_of(workspace, drafts, file := _scene_file(workspace, scene))
        written = _loaded(_scene(source).node)
        if name not in written.declared:
            raise InputError(unknown("object", str(name), written.declared))
        # What its carrier's adjustments do is taken off. Its own go with it, wherever it is put.
        carrier = written.objects[name].parent or standing_on(written).get(name)
        back = written.objects[carrier].pose @ invert(shown.objects[carrier].pose) if carrier else np.eye(4)
        now = shown.objects[name].pose
        move, along = back @ wanted.instead_of(now) @ invert(back @ now), carried_by(written, name)
        poses = {it: move @ pose if it in along else pose for it, pose in written.poses.items()}
        return Edit(file, _arranged(source, poses).text)


def save_variant(workspace: Workspace, drafts: Drafts, scene: str | None, name: str) -> tuple[str, Edit]:
    """Write a new file that makes the unsaved moves. Gives its name, and the scene's text without those moves."""
    taken = InputError("exists already; give the variant another name", Location(name))
    if (path := workspace.output(name, ".xml")).exists():
        raise taken
    path.parent.mkdir(parents=True, exist_ok=True)
    with workspace.drafting(drafts):
        file = _scene_file(workspace, scene)
        moved = _loaded(read_scene(workspace.path(file, *EDITED)))
    base = _moved_back(source_of(workspace, drafts, file), source_of(workspace, {}, file))
    extends = Path(os.path.relpath(base.path, path.parent) if base.path.drive == path.drive else base.path).as_posix()
    with workspace.drafting({**drafts, file: base.text}):
        variant = _arranged(Source(to_text(element("Scene", version="1", extends=extends)), path), moved.poses)
    if not workspace.save(name, variant.text, None):
        raise taken
    return workspace.name(path), Edit(file, base.text)


def read_scene(path: Path) -> Node:
    """A scene file's root, or an action file's scene."""
    root = read_xml(path, "Scene", "Actions")
    return root if root.tag == "Scene" else scene_node(root, Problems())


def _scene_file(workspace: Workspace, scene: str | None) -> str:
    return workspace.name(read_scene(workspace.path(scene, *EDITED) if scene else workspace.task).file)


def _scene(source: Source) -> Written:
    for written in source.elements[:2]:
        if written.node.tag == "Scene":
            return written
    raise InputError("has no <Scene> as it is saved; save it first", Location(str(source.path)))


def _placings(source: Source) -> dict[tuple[str, str], list[Written]]:
    """The scene's children by ("id", name) if they declare an object, and by ("object", name) if they change one."""
    root, found = _scene(source).node.element, dict[tuple[str, str], list[Written]]()
    for written in (it for it in source.elements if it.node.element.getparent() is root):
        attribute = "object" if written.node.tag == "Change" else "id"
        if name := written.node.get(attribute):
            found.setdefault((attribute, name), []).append(written)
    return found


def _loaded(node: Node) -> Scene:
    scene = scene_from_xml(node, problems := Problems())
    problems.raise_any()
    return scene


def _arranged(source: Source, poses: Mapping[str, np.ndarray]) -> Source:
    """With every object at its pose. Carriers come first, since what is on them may then be in place already."""
    scene = _loaded(_scene(source).node)
    supports = standing_on(scene)

    def depth(name: str) -> int:
        carrier = scene.objects[name].parent or supports.get(name)
        return 1 + depth(carrier) if carrier else 0

    for name in sorted(scene.declared, key=depth):
        if any(differences(now := scene.objects[name].pose, poses[name])):
            source = _placed(source, name, invert(now) @ poses[name])
            scene = _loaded(_scene(source).node)
    return source


def _placed(source: Source, name: str, step: np.ndarray) -> Source:
    """`step` is the move in the object's own frame, which is the same whatever frame its numbers are in."""
    if not _placings(source).keys() & {("id", name), ("object", name)}:
        source = source.append(_scene(source).index, to_text(element("Change", object=name)))
    root, placings = _scene(source), _placings(source)
    step = mirrored(step) if root.node.get("mirror") else step
    moves, turns = differences(np.eye(4), step)
    if declarations := placings.get(("id", name)):
        written = declarations[0]
        before = pose_from_rpy(written.node.place("position"), written.node.angles("rotation"))
    else:
        *_, written = changes = placings["object", name]
        before = reduce(changed_pose, (change.node for change in changes), _pose_in_base(root.node, name))
    node, after, attributes = written.node, before @ step, dict[str, str | None]()
    if moves and (declarations or (node.get("position") and not node.get("offset"))):
        attributes["position"] = lengths_text(after[:3, 3], node, "position")
    elif moves:
        offset = pose_from_rpy(node.place("offset"), None)[:3, 3] + (after - before)[:3, 3]
        attributes["offset"] = lengths_text(offset, node, "offset")
    if turns and (declarations or (node.get("rotation") and not node.get("turn"))):
        attributes["rotation"] = angles_text(after[:3, :3], node, "rotation")
    elif turns:
        turn = after[:3, :3] @ before[:3, :3].T @ pose_from_rpy(None, node.angles("turn"))[:3, :3]
        attributes["turn"] = angles_text(turn, node, "turn")
    return source.set(written.index, attributes)


def _pose_in_base(variant: Node, name: str) -> np.ndarray:
    """In its parent's frame."""
    objects = _loaded(read_scene(variant.path("extends"))).objects
    item = objects[name]
    return invert(objects[item.parent].pose) @ item.pose if item.parent else item.pose


def _moved_back(draft: Source, saved: Source) -> Source:
    """The draft with its objects placed as they are in the saved text. Its other edits stay."""
    if _scene(draft).node.metres_per_unit != _scene(saved).node.metres_per_unit:
        raise InputError("its units have changed; save it first", Location(str(draft.path)))
    earlier = _placings(saved)
    pairs = [
        (written, next(iter(earlier.get(key, [])[number:]), None))
        for key, group in _placings(draft).items()
        for number, written in enumerate(group)
    ]
    for written, was in sorted(pairs, key=lambda pair: -pair[0].index):  # so that a removal shifts no index
        node = written.node
        if was and was.node.get("parent") == node.get("parent"):
            changed = {name: was.node.get(name) for name in _PLACING if was.node.get(name) != node.get(name)}
            draft = draft.set(written.index, changed) if changed else draft
        elif node.tag == "Change" and not len(node.element) and set(node.element.attrib) <= {"object", *_PLACING}:
            draft = draft.remove(written.index)
    return draft
