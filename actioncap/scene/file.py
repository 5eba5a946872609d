"""Reads and writes scenes (schemas/scene.xsd)."""

import math
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import numpy as np

from actioncap.errors import unknown
from actioncap.geometry.transforms import invert, pose_from_rpy, rpy_from_rotation
from actioncap.resources import OBJECT_LIBRARY
from actioncap.scene.annotation import annotation_from_mesh, load_annotation
from actioncap.scene.model import Actor, Scene, SceneObject
from actioncap.xmlio import Element, Node, element, numbers, portable_path, read_xml

MAX_OBJECTS = 2000
# A position beyond this, in metres, is taken for a slip of the unit.
FURTHEST = 100.0
_MESH_OPTIONS = ("meshUnits", "meshUp", "color")


def load_scene(path: Path) -> Scene:
    return scene_from_xml(read_xml(path, "Scene"))


def scene_from_xml(root: Node) -> Scene:
    annotation_at = cache(load_annotation)
    objects: dict[str, SceneObject] = {}
    for node in _parents_first(root):
        if (node.get("annotation") is None) == (node.get("mesh") is None):
            raise node.error(f"'{node['id']}' needs either an annotation or a mesh")
        options = {name: node[name] for name in _MESH_OPTIONS if node.get(name)}
        plain = node.get("annotation") is None
        if options and not plain:
            raise node.error(f"{', '.join(options)} goes with mesh; an annotation sets its own")
        file = node.path("mesh") if plain else node.path("annotation", OBJECT_LIBRARY)
        pose = pose_from_rpy(_position(node), node.angles("rotation"))
        parent = node.get("parent")
        objects[node["id"]] = SceneObject(
            id=node["id"],
            movable=node.tag == "MovableObject",
            pose=objects[parent].pose @ pose if parent else pose,
            parent=parent,
            annotation=annotation_from_mesh(node) if plain else annotation_at(file),
            file=file.resolve(),
            mesh_options=options if plain else None,
        )
    return Scene(objects, _actor(root), root.length("floor"))


def _parents_first(root: Node) -> list[Node]:
    nodes: dict[str, Node] = {}
    for node in root.children("FixedObject", "MovableObject"):
        if (first := nodes.setdefault(node["id"], node)) is not node:
            raise node.error(f"the id '{node['id']}' is already used on line {first.where.line}")
    if len(nodes) > MAX_OBJECTS:
        raise root.error(f"{len(nodes)} objects are over the limit of {MAX_OBJECTS}")
    order = TopologicalSorter[str](dict.fromkeys(nodes, ()))
    for name, node in nodes.items():
        if parent := node.get("parent"):
            if parent not in nodes:
                raise node.error(unknown("parent", parent, nodes))
            order.add(name, parent)
    try:
        return [nodes[name] for name in order.static_order()]
    except CycleError as error:
        circle = error.args[1]
        raise nodes[circle[0]].error(f"parents go round in a circle: {' -> '.join(circle)}") from error


def _position(node: Node) -> np.ndarray:
    position = node.lengths("position")
    if position is not None and (distance := np.abs(position).max()) > FURTHEST:
        raise node.error(f'position is {distance:.0f} m out; if it is in millimetres, add units="mm" to <Scene>')
    return np.zeros(3) if position is None else position


def _actor(root: Node) -> Actor | None:
    match list(root.children("Actor")):
        case []:
            return None
        case [node]:
            return Actor(node.get("posture") != "standing", _position(node), math.radians(node.number("heading") or 0))
        case several:
            raise several[1].error("a scene has only one <Actor>")


def scene_to_xml(scene: Scene) -> Element:
    """The scene, naming its files in a way that holds wherever it is saved. `localise` shortens them."""
    children = [_object_to_xml(item, scene) for item in scene.objects.values()]
    if actor := scene.actor:
        posture, heading = "seated" if actor.seated else "standing", numbers(math.degrees(actor.heading), 1)
        children.insert(0, element("Actor", posture=posture, position=numbers(actor.position, 3), heading=heading))
    return element("Scene", children, floor=None if scene.floor is None else numbers(scene.floor, 3))


def localise(scene: Element, folder: Path) -> None:
    """Make the paths of files inside `folder` relative to it, so that the folder can be moved whole."""
    for item in scene:
        for attribute in ("mesh", "annotation"):
            if (path := Path(item.get(attribute, ""))).is_absolute():
                item.set(attribute, portable_path(path, folder))


def _object_to_xml(item: SceneObject, scene: Scene) -> Element:
    file = item.file.name if item.file.parent == OBJECT_LIBRARY else portable_path(item.file, None)
    source = {"annotation": file} if item.mesh_options is None else {"mesh": file, **item.mesh_options}
    pose = invert(scene.objects[item.parent].pose) @ item.pose if item.parent else item.pose
    rotation = numbers(np.degrees(rpy_from_rotation(pose)), 1)
    placing = {"position": numbers(pose[:3, 3], 4), "rotation": None if rotation == "0 0 0" else rotation}
    made = element("MovableObject" if item.movable else "FixedObject", id=item.id)
    made.attrib.update({name: text for name, text in (source | {"parent": item.parent} | placing).items() if text})
    return made
