"""Reads a scene (schemas/scene.xsd)."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import numpy as np

from actioncap.errors import Problems, unknown
from actioncap.geometry.transforms import pose_from_rpy
from actioncap.resources import OBJECT_LIBRARY
from actioncap.scene.actuator import Actuator
from actioncap.scene.annotation import Annotation
from actioncap.scene.model import CONTROL_CLASSES, Actor, Scene, SceneObject
from actioncap.scene.solids import solid_from_mesh
from actioncap.scene.xso import joint_values, load_annotation
from actioncap.xmlio import Node, load_xml

MAX_OBJECTS = 2000
_MESH_OPTIONS = ("meshUnits", "meshUp", "color")
_NEEDS = {"Shift": "one <Slider>", "Rotate": "one <Hinge>", "Switch": "a <State>", None: "a joint"}


def load_scene(path: Path) -> Scene:
    return load_xml(path, scene_from_xml, "Scene")


def scene_from_xml(root: Node, problems: Problems) -> Scene:
    """An object with a problem is left out, and its id is excused."""
    annotation_at = cache(load_annotation)
    objects: dict[str, SceneObject] = {}
    for node in (nodes := _parents_first(root, problems)):
        with problems.noting():
            item = _object(node, annotation_at)
            if item.parent in objects:
                item = replace(item, pose=objects[item.parent].pose @ item.pose)
            elif item.parent and not {item.parent, item.parent.rpartition(".")[0]} & problems.excused:
                problems.add(unknown("parent", item.parent, [*objects, *(other["id"] for other in nodes)]), node.where)
            pieces = {piece.id: piece for piece in _pieces(item, node)}
            for name in pieces.keys() & objects.keys():
                raise node.error(f"'{name}' is both an id and the name of a control's part")
            objects |= pieces
        if node["id"] not in objects:
            problems.excused.add(node["id"])
    actor = None
    with problems.noting():
        actor = _actor(root)
    return Scene(objects, actor, root.length("floor"))


def _parents_first(root: Node, problems: Problems) -> list[Node]:
    nodes: dict[str, Node] = {}
    for node in (child for child in root.children() if child.tag != "Actor"):
        if (first := nodes.setdefault(node["id"], node)) is not node:
            problems.add(f"the id '{node['id']}' is already used on line {first.where.line}", node.where)
    if len(nodes) > MAX_OBJECTS:
        raise root.error(f"{len(nodes)} objects are over the limit of {MAX_OBJECTS}")
    order = TopologicalSorter[str](dict.fromkeys(nodes, ()))
    for name, node in nodes.items():
        parent = node.get("parent") or ""
        order.add(name, *[owner for owner in (parent, parent.rpartition(".")[0]) if owner in nodes][:1])
    try:
        return [nodes[name] for name in order.static_order()]
    except CycleError as error:
        circle = error.args[1]
        raise nodes[circle[0]].error(f"parents go round in a circle: {' -> '.join(circle)}") from error


def _object(node: Node, annotation_at: Callable[[Path], Annotation]) -> SceneObject:
    """With its pose in its parent's frame."""
    if (node.get("annotation") is None) == (node.get("mesh") is None):
        raise node.error(f"'{node['id']}' needs either an annotation or a mesh")
    options = {name: node[name] for name in _MESH_OPTIONS if node.get(name)}
    placing = node["id"], node.tag, pose_from_rpy(node.place("position"), node.angles("rotation")), node.get("parent")
    if node.get("mesh") is not None:
        solids = (solid_from_mesh(node),)
        return SceneObject(*placing, Annotation(solids, solids), node.path("mesh").resolve(), options)
    if options:
        raise node.error(f"{', '.join(options)} goes with mesh; an annotation sets its own")
    file = node.path("annotation", OBJECT_LIBRARY)
    return SceneObject(*placing, annotation_at(file), file.resolve())


def _pieces(item: SceneObject, node: Node) -> list[SceneObject]:
    """A control's fitting and parts. Any other object is one piece, whatever joints its annotation has."""
    if item.kind in ("FixedObject", "MovableObject"):
        return [replace(item, annotation=item.annotation.rigid)]
    settings = {setting["actuator"]: setting for setting in node.children("Setting")}
    action, actuators = CONTROL_CLASSES.get(item.kind), list(_actuators(item.annotation))
    suited = [actuator for actuator in actuators if action is None or actuator.suits(action)]
    if not suited:
        raise node.error(f"a <{item.kind}> needs an <Actuator> with {_NEEDS[action]}, and {item.file.name} has none")
    for name in settings.keys() - (names := [actuator.name for actuator in actuators]):
        raise settings[name].error(unknown("actuator", name, names))
    settings.setdefault(suited[0].name, node)

    def mounted_on(base: SceneObject) -> Iterator[SceneObject]:
        yield base
        for actuator, annotation in base.annotation.moving:
            values = _start(actuator, settings.get(actuator.name))
            name, pose = f"{item.id}.{actuator.name}", base.pose @ actuator.pose(values)
            yield from mounted_on(
                SceneObject(name, item.kind, pose, base.id, annotation, item.file, None, actuator, values)
            )

    return list(mounted_on(item))


def _actuators(annotation: Annotation) -> Iterator[Actuator]:
    for actuator, part in annotation.moving:
        yield actuator
        yield from _actuators(part)


def _start(actuator: Actuator, setting: Node | None) -> np.ndarray:
    if setting and (state := setting.get("state")):
        if setting.get("value"):
            raise setting.error("give either state or value")
        if state not in actuator.states:
            raise setting.error(unknown("state", state, actuator.states))
        return actuator.states[state]
    if setting and setting.get("value"):
        return joint_values(setting, "value", actuator.joints, actuator.name)[0]
    return actuator.resting(np.zeros(len(actuator.joints)))


def _actor(root: Node) -> Actor | None:
    match list(root.children("Actor")):
        case []:
            return None
        case [node]:
            heading = math.radians(node.number("heading") or 0)
            return Actor(node.get("posture") != "standing", np.asarray(node.place("position")), heading)
        case several:
            raise several[1].error("a scene has only one <Actor>")
