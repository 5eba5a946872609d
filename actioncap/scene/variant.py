"""What a design variant does to the objects of the scene that it extends."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from actioncap.errors import Problems, unknown
from actioncap.geometry.transforms import invert, make_pose, rotation_from_rpy
from actioncap.scene.adjust_xml import adjustments_of
from actioncap.scene.declaration import (
    MESH_OPTIONS,
    Annotations,
    Declaration,
    assembled,
    model_of,
    owner_among,
    settings_of,
)
from actioncap.scene.model import Scene
from actioncap.scene.support import standing_on
from actioncap.xmlio import Node

_PLACING = ("position", "rotation", "offset", "turn", "parent")


def varied(
    base: Mapping[str, Declaration], root: Node, annotations: Annotations, problems: Problems
) -> dict[str, Declaration]:
    """After the root's `Change` and `Remove` elements."""
    after, placed_anew = dict(base), set[str]()
    for node in root.children("Change", "Remove"):
        with problems.noting():
            if (name := node["object"]) in problems.excused:
                continue
            if name not in after:
                raise node.error(_why_missing(name, base, root))
            if node.tag == "Remove":
                del after[name]
            else:
                after[name] = _changed(after[name], node, annotations)
                placed_anew.update([name] if node.get("position") or node.get("parent") is not None else [])
    return _with_riders(base, after, placed_anew) if root.child("Change") else after


def check_removals(declarations: Mapping[str, Declaration], root: Node, problems: Problems) -> None:
    """Nothing may be left on an object that is gone, unless another has taken its id."""
    gone = {node["object"]: node for node in root.children("Remove") if node["object"] not in declarations}
    for name, declaration in declarations.items():
        if parent := owner_among(declaration.item.parent, gone):
            problems.excused.add(parent)
            message = f"'{parent}' is the parent of '{name}'; remove that too, or change its parent"
            problems.add(message, gone[parent].where)


def _why_missing(name: str, base: Mapping[str, Declaration], root: Node) -> str:
    if name in base:
        return f"'{name}' is removed already"
    if any(node.get("id") == name for node in root.children()):
        return f"'{name}' is added by this variant itself; edit it where it is declared"
    if name == "Actor":
        return "the actor is not an object; give the variant an <Actor> of its own"
    return unknown("object", name, base)


def _changed(declaration: Declaration, node: Node, annotations: Annotations) -> Declaration:
    item, settings = declaration.item, settings_of(node)
    swapped = [name for name in ("annotation", "mesh") if node.get(name) is not None]
    if len(swapped) > 1:
        raise node.error("give either an annotation or a mesh")
    if not swapped and (options := [name for name in MESH_OPTIONS if node.get(name)]):
        raise node.error(f"{', '.join(options)} goes with mesh, so name that again")
    placed = any(node.get(name) is not None for name in (*_PLACING, "mirrored"))
    if not (swapped or settings or placed or node.child("Adjust")):
        raise node.error("<Change> changes nothing; give it an offset, a turn, a position or an annotation")
    if None in settings:  # it takes the place of a <Setting> of the same actuator, whatever that is called
        declaration = replace(declaration, settings={} if len(declaration.settings) == 1 else declaration.settings)
    declaration = replace(declaration, node=node, settings={**declaration.settings, **settings})
    if swapped:
        annotation, file, mesh_options = model_of(node, annotations)
        declaration = declaration.but(annotation=annotation, file=file, mesh_options=mesh_options, mirrored=False)
    if node.flag("mirrored", default=item.mirrored) != declaration.item.mirrored:
        declaration = declaration.mirror_image()
    parent = item.parent if node.get("parent") is None else node["parent"] or None
    return declaration.but(
        pose=changed_pose(item.pose, node), parent=parent, adjustments=adjustments_of(node, item.adjustments)
    )


def changed_pose(pose: np.ndarray, node: Node) -> np.ndarray:
    position, offset = node.place("position"), node.place("offset")
    angles, turn = node.angles("rotation"), node.angles("turn")
    position = pose[:3, 3] if position is None else position
    rotation = pose[:3, :3] if angles is None else rotation_from_rpy(angles)
    return make_pose(
        position if offset is None else position + offset,
        rotation if turn is None else rotation_from_rpy(turn) @ rotation,
    )


def _with_riders(
    base: Mapping[str, Declaration], after: dict[str, Declaration], placed_anew: set[str]
) -> dict[str, Declaration]:
    """What stood on a moved object goes along, though it has no `parent`. Problems are told when all is assembled."""
    before = Scene(assembled(base, Problems()))
    now = assembled(after, Problems())
    carried: dict[str, np.ndarray] = {}
    for name, support in standing_on(before).items():
        if name in after and name not in placed_anew and support in now:
            root = support
            while now[root].parent in now:
                root = now[root].parent or ""
            carried[name] = carried.get(root, np.eye(4)) @ now[support].pose @ invert(before.objects[support].pose)
            after[name] = after[name].but(pose=carried[name] @ after[name].item.pose)
    return after
